//! The few spheres, out of all a trajectory's frames, that decide its framing.

use std::array::from_fn;

use fearless_simd::Level;
use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::represent::ModelShapes;

/// Spheres that stay in the cache while every direction is tried on them.
const BATCH: usize = 2048;
/// Directions that are tried side by side.
const LANES: usize = 32;

/// For each of some directions, the sphere that reaches farthest that way. All is in a file's own axes.
pub(super) struct Extremes(Vec<(Vec3, Option<(DVec3, f32)>)>);

impl Extremes {
    pub fn new(directions: impl Iterator<Item = DVec3>) -> Self {
        Self(directions.map(|direction| (direction.normalize().as_vec3(), None)).collect())
    }

    pub fn include(&mut self, shapes: &ModelShapes) {
        let rods = shapes.rods.iter().enumerate().filter(|(index, _)| !shapes.strays.has_rod(*index));
        let ends: Vec<_> = rods.flat_map(|(_, rod)| [rod.from, rod.to].map(|end| end.extend(rod.radius))).collect();
        let strays = || shapes.strays.spheres.iter().map(|&sphere| sphere as usize);
        let starts = [0].into_iter().chain(strays().map(|sphere| sphere + 1));
        let runs = starts.zip(strays().chain([shapes.spheres.len()])).map(|(start, end)| &shapes.spheres[start..end]);
        let batches = Vec::from_iter(runs.chain([&ends[..]]).flat_map(|run| run.chunks(BATCH))).into_par_iter();
        let directions: Vec<_> = self.0.iter().map(|(direction, _)| *direction).collect();
        let of_batch = |batch| {
            let of_group = |group| fearless_simd::dispatch!(Level::new(), _simd => farthest_each(batch, group));
            Vec::from_iter(directions.chunks(LANES).flat_map(of_group))
        };
        let candidates: Vec<_> = batches.map(of_batch).collect();
        for (index, (direction, best)) in self.0.iter_mut().enumerate() {
            let found = candidates.iter().map(|of_batch| of_batch[index]);
            let found = found.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, sphere)| sphere);
            let found = found.map(|sphere| (shapes.origin + sphere.truncate().as_dvec3(), sphere.w));
            let reach = |(center, radius): &(DVec3, f32)| center.dot(direction.as_dvec3()) + f64::from(*radius);
            *best = best.iter().copied().chain(found).max_by(|a, b| reach(a).total_cmp(&reach(b)));
        }
    }

    /// Shapes that need the same framing as all that were included.
    pub fn shapes(&self) -> ModelShapes {
        let spheres = || self.0.iter().filter_map(|(_, sphere)| *sphere);
        let origin = spheres().next().map_or(DVec3::ZERO, |(center, _)| center);
        let spheres: Vec<_> = spheres().map(|(center, radius)| (center - origin).as_vec3().extend(radius)).collect();
        ModelShapes { origin, sphere_swatches: vec![0; spheres.len()], spheres, ..ModelShapes::default() }
    }
}

/// The first sphere that reaches farthest in each direction, and how far. Inlined, it takes the caller's instruction set.
#[inline(always)]
fn farthest_each(spheres: &[Vec4], directions: &[Vec3]) -> [(f32, Vec4); LANES] {
    let along = |axis| -> [f32; LANES] { from_fn(|lane| directions.get(lane).map_or(0.0, |it: &Vec3| it[axis])) };
    let (xs, ys, zs) = (along(0), along(1), along(2));
    let (mut reaches, mut indices) = ([f32::NEG_INFINITY; LANES], [0u32; LANES]);
    for (sphere, index) in spheres.iter().zip(0..) {
        let [x, y, z, radius] = sphere.to_array();
        for lane in 0..LANES {
            let reach = (xs[lane] * x + zs[lane] * z) + (ys[lane] * y + radius);
            indices[lane] = if reach > reaches[lane] { index } else { indices[lane] };
            reaches[lane] = if reach > reaches[lane] { reach } else { reaches[lane] };
        }
    }
    from_fn(|lane| (reaches[lane], spheres[indices[lane] as usize]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_direction_keeps_the_sphere_that_reaches_farthest() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut point = || Vec3::from_array(from_fn(|_| random.f32() - 0.5));
        let directions = Vec::from_iter((0..LANES + 5).map(|_| point().normalize()));
        let spheres = Vec::from_iter((0..2 * BATCH + 9).map(|_| point().extend(point().x.abs())));
        let mut extremes = Extremes::new(directions.iter().map(|direction| direction.as_dvec3()));
        extremes.include(&ModelShapes { spheres: spheres.clone(), ..ModelShapes::default() });
        for (direction, (_, found)) in directions.iter().zip(extremes.0) {
            let reach = |sphere: &&Vec4| sphere.dot(direction.extend(1.0));
            let farthest = spheres.iter().max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap();
            assert_eq!(found, Some((farthest.truncate().as_dvec3(), farthest.w)));
        }
    }
}
