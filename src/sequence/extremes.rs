//! The few spheres, out of all a trajectory's frames, that decide its framing.

use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::import::ModelShapes;

/// Spheres that stay in the cache while every direction is tried on them.
const BATCH: usize = 2048;

/// For each of some directions, the sphere that reaches farthest that way. All is in a file's own axes.
pub(super) struct Extremes(Vec<(Vec3, Option<(DVec3, f32)>)>);

impl Extremes {
    pub fn new(directions: impl Iterator<Item = DVec3>) -> Self {
        Self(directions.map(|direction| (direction.normalize().as_vec3(), None)).collect())
    }

    pub fn include(&mut self, shapes: &ModelShapes) {
        let ends: Vec<_> =
            shapes.rods.iter().flat_map(|rod| [rod.from, rod.to].map(|end| end.extend(rod.radius))).collect();
        let batches = shapes.spheres.par_chunks(BATCH).chain(ends.par_chunks(BATCH));
        let of_batch = |batch| self.0.iter().map(move |(direction, _)| farthest(batch, *direction));
        let candidates: Vec<Vec4> = batches.flat_map_iter(of_batch).flatten_iter().collect();
        for (direction, best) in &mut self.0 {
            let found = farthest(&candidates, *direction);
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

fn farthest(spheres: &[Vec4], direction: Vec3) -> Option<Vec4> {
    let reaches = spheres.iter().map(|sphere| (sphere.dot(direction.extend(1.0)), sphere));
    reaches.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, sphere)| *sphere)
}
