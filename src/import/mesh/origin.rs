//! Measures positions from a point amid them, so that 32 bits are enough far from a file's origin.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::BATCH;
use crate::data::check;
use crate::error::mesh::Result;
use crate::io::memory;
use crate::math::Aabb;

/// The middle of `count` points, and each as measured from there.
pub(super) fn recentre(count: usize, point: impl Fn(usize) -> DVec3 + Sync) -> Result<(DVec3, Vec<Vec3>)> {
    memory::claim(count * size_of::<Vec3>(), "the vertices")?;
    let bounds_of_batch = |start: usize| (start..count.min(start + BATCH)).map(&point).map(check::position).collect();
    // Collected in order, so that the first bad point is the one reported.
    let batches: Vec<Result<Aabb, _>> = (0..count).into_par_iter().step_by(BATCH).map(bounds_of_batch).collect();
    let origin = batches.into_iter().collect::<Result<Aabb, _>>()?.center();
    let indices = (0..count).into_par_iter().with_min_len(BATCH);
    Ok((origin, indices.map(|index| (point(index) - origin).as_vec3()).collect()))
}
