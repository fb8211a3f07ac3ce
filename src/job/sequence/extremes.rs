//! The few spheres, out of all a trajectory's frames, that decide its framing.

use std::array::from_fn;

use fearless_simd::Level;
use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::data::MeshModel;
use crate::represent::ModelShapes;

/// Spheres that stay in the cache while every direction is tried on them.
const BATCH: usize = 2048;
/// About this many vertices stand for a frame's meshes. What sticks out between them fits in the margin.
const SAMPLED_VERTICES: usize = 100_000;
/// Directions that are tried side by side.
const LANES: usize = 32;

/// The support points of a set of spheres: for each of some directions, the sphere that reaches farthest that way.
///
/// Everything is in the axes of the model's file.
pub(super) struct Extremes(Vec<Support>);

struct Support {
    direction: Vec3,
    farthest: Option<SupportSphere>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct SupportSphere {
    center: DVec3,
    radius: f32,
}

impl Extremes {
    pub fn new(directions: impl Iterator<Item = DVec3>) -> Self {
        let support = |direction: DVec3| Support { direction: direction.normalize().as_vec3(), farthest: None };
        Self(directions.map(support).collect())
    }

    /// Takes in a frame's spheres and the ends of its rods, but not its strays.
    pub fn include(&mut self, shapes: &ModelShapes) {
        let rods = shapes.rods.iter().enumerate().filter(|(index, _)| !shapes.strays.has_rod(*index));
        let ends: Vec<_> = rods.flat_map(|(_, rod)| [rod.from, rod.to].map(|end| end.extend(rod.radius))).collect();
        let strays = || shapes.strays.spheres.iter().map(|&sphere| sphere as usize);
        let starts = [0].into_iter().chain(strays().map(|sphere| sphere + 1));
        let runs = starts.zip(strays().chain([shapes.spheres.len()])).map(|(start, end)| &shapes.spheres[start..end]);
        let batches = Vec::from_iter(runs.chain([&ends[..]]).flat_map(|run| run.chunks(BATCH))).into_par_iter();
        let directions: Vec<_> = self.0.iter().map(|support| support.direction).collect();
        let of_batch = |batch| {
            let of_group = |group| fearless_simd::dispatch!(Level::new(), _simd => farthest_each(batch, group));
            Vec::from_iter(directions.chunks(LANES).flat_map(of_group))
        };
        let candidates: Vec<_> = batches.map(of_batch).collect();
        for (index, Support { direction, farthest }) in self.0.iter_mut().enumerate() {
            let found = candidates.iter().map(|of_batch| of_batch[index]);
            let found = found.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, sphere)| sphere);
            let found = found
                .map(|sphere| SupportSphere { center: shapes.origin + sphere.truncate().as_dvec3(), radius: sphere.w });
            let reach = |sphere: &SupportSphere| sphere.center.dot(direction.as_dvec3()) + f64::from(sphere.radius);
            *farthest = farthest.iter().copied().chain(found).max_by(|a, b| reach(a).total_cmp(&reach(b)));
        }
    }

    /// Takes in a sample of the vertices of a frame's cartoons and surfaces.
    pub fn include_meshes(&mut self, model: &MeshModel) {
        let origin = model.bounds.center();
        let vertices = model.instances.iter().flat_map(|instance| {
            model.meshes[instance.mesh as usize].positions.iter().map(move |position| (instance, position))
        });
        let step = (vertices.clone().count() / SAMPLED_VERTICES) | 1;
        let points =
            vertices.step_by(step).map(|(instance, it)| instance.file_from_mesh.transform_point3(it.as_dvec3()));
        // A sphere needs some size to be packed.
        let radius = (model.bounds.diagonal() * 1e-4) as f32;
        let spheres = points.map(|point| (point - origin).as_vec3().extend(radius)).collect();
        self.include(&ModelShapes { origin, spheres, ..ModelShapes::default() });
    }

    /// Shapes that need the same framing as all that were included.
    pub fn shapes(&self) -> ModelShapes {
        let spheres = || self.0.iter().filter_map(|support| support.farthest);
        let origin = spheres().next().map_or(DVec3::ZERO, |sphere| sphere.center);
        let spheres: Vec<_> =
            spheres().map(|SupportSphere { center, radius }| (center - origin).as_vec3().extend(radius)).collect();
        ModelShapes { origin, sphere_swatches: vec![0; spheres.len()], spheres, ..ModelShapes::default() }
    }
}

/// The first sphere that reaches farthest in each direction, and how far.
///
/// It is inlined so that it is compiled for the caller's instruction set.
#[inline(always)]
fn farthest_each(spheres: &[Vec4], directions: &[Vec3]) -> [(f32, Vec4); LANES] {
    let along = |axis| -> [f32; LANES] { from_fn(|lane| directions.get(lane).map_or(0.0, |it: &Vec3| it[axis])) };
    let [xs, ys, zs] = [0, 1, 2].map(along);
    let mut reaches = [f32::NEG_INFINITY; LANES];
    let mut indices = [0u32; LANES];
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
        for (direction, support) in directions.iter().zip(extremes.0) {
            let reach = |sphere: &&Vec4| sphere.dot(direction.extend(1.0));
            let farthest = spheres.iter().max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap();
            assert_eq!(
                support.farthest,
                Some(SupportSphere { center: farthest.truncate().as_dvec3(), radius: farthest.w })
            );
        }
    }
}
