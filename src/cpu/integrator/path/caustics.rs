//! Estimates the light of caustics at a vertex from the photons around it (Jensen 1996).
//!
//! The cost is bounded. A crowded cell is read only in part, and the BSDF is evaluated once, for a photon that is
//! chosen by its flux. Neither changes the mean.

use std::f32::consts::FRAC_2_PI;

use glam::{Vec3, Vec4};

use super::state::{AFTER_BROAD, Path};
use super::vertex::Vertex;
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::scattering::Scattering;
use crate::cpu::types::World;
use crate::pack::lighting::layout::PhotonGrid;
use crate::pack::lighting::photon_map::{CELL_FACTORS, GRIDS, INDIRECT_GRID, PhotonMap, THICKNESS};

/// The most photons of one cell that are read, for a caustic that is seen and for one that only lights something.
const MOST_SEEN: u32 = 64;
const MOST_INDIRECT: u32 = 16;
/// A photon counts only on a surface that lies much like its own.
const LEAST_COS: f32 = 0.7;

/// The radiance that the vertex's broad lobes scatter of the photons. `choice` is a number from 0 to 1.
#[simd]
#[inline(never)]
pub fn caustic_light<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    map: &PhotonMap,
    path: &Path<S>,
    vertex: &Vertex<S>,
    bsdf: &Scattering<S>,
    choice: Float<S>,
) -> Vector<S> {
    let simd = lanes.token();
    let surface = &vertex.surface;
    let mut buckets = [Uint::splat(simd, 0); GRIDS];
    let mut in_grids = [0; GRIDS];
    for (index, grid) in map.grids.iter().enumerate().filter(|(_, grid)| grid.radius > 0.0) {
        let wanted = if index == INDIRECT_GRID { path.has(AFTER_BROAD) } else { !path.has(AFTER_BROAD) };
        let is_within = (surface.point - grid.low).min_element().simd_gt(0.0)
            & (surface.point - grid.high).max_element().simd_lt(0.0);
        buckets[index] = bucket_at(grid, surface.point);
        for lane in ones(bits(lanes & wanted & is_within)) {
            let bucket = buckets[index][lane] as usize;
            let start = map.starts[bucket] as usize;
            in_grids[index] |= u32::from(start != map.starts[bucket + 1] as usize) << lane;
            prefetch(simd, &map.places[start]);
        }
    }

    let mut found = [Vec4::ZERO; LANES];
    for lane in ones(in_grids.into_iter().fold(0, |all, lanes| all | lanes)) {
        let mut gather = Gather::new(simd, surface.point.lane(lane), surface.smooth_normal.lane(lane), choice[lane]);
        gather.most_depth = world.uniforms.max_depth - 1 - path.depth[lane];
        for index in (0..GRIDS).filter(|&index| in_grids[index] >> lane & 1 != 0) {
            let most = if index == INDIRECT_GRID { MOST_INDIRECT } else { MOST_SEEN };
            gather.read_bucket(map, map.grids[index].radius, buckets[index][lane] as usize, most);
        }
        found[lane] = gather.finish();
    }

    let (irradiance, packed_direction) = Vector::from_records(simd, &found);
    let lanes = irradiance.max_element().simd_gt(0.0);
    if !lanes.any_true() {
        return irradiance;
    }
    let direction = unpack(packed_direction.to_bits(), 10).normalize();
    let cos = direction.dot(surface.smooth_normal);
    let scale = vertex.index_scale(cos.simd_lt(0.0)) / cos.abs().max(0.02);
    Vector::select(lanes, bsdf.eval(direction, lanes).broad.value * irradiance * scale, irradiance)
}

#[inline(always)]
fn bucket_at<S: Simd>(grid: &PhotonGrid, point: Vector<S>) -> Uint<S> {
    let Vector { x, y, z } = point * (0.5 / grid.radius);
    let mixed =
        whole(x.floor()) * CELL_FACTORS[0] + whole(y.floor()) * CELL_FACTORS[1] + whole(z.floor()) * CELL_FACTORS[2];
    ((mixed ^ (mixed >> 15)) & grid.bucket_mask) + grid.first_bucket
}

/// A unit vector in the lowest `3 · bits` bits of a word.
#[inline(always)]
pub fn pack<S: Simd>(vector: Vector<S>, bits: u32) -> Uint<S> {
    let half = ((1 << bits) - 1) as f32 / 2.0;
    let Vector { x, y, z } = vector.mul_add(half, half + 0.5);
    whole(x) | whole(y) << bits | whole(z) << (2 * bits)
}

#[inline(always)]
fn unpack<S: Simd>(word: Uint<S>, bits: u32) -> Vector<S> {
    let most = (1 << bits) - 1;
    let steps =
        Vector { x: float(word & most), y: float((word >> bits) & most), z: float((word >> (2 * bits)) & most) };
    steps.mul_add(2.0 / most as f32, -1.0)
}

/// The estimate at one point. Here the lanes are photons.
struct Gather<S: Simd> {
    point: Vec3,
    normal: Vec3,
    choice: f32,
    /// Photons that bounced more often would make the path too long.
    most_depth: u32,
    irradiance: Vector<S>,
    /// The sum of its channels, with the photons that a layer hides.
    weights: Float<S>,
    /// Each lane keeps the direction of one of its photons, by reservoir sampling.
    direction: Uint<S>,
    reservoir_choice: f32,
}

impl<S: Simd> Gather<S> {
    #[inline(always)]
    fn new(simd: S, point: Vec3, normal: Vec3, choice: f32) -> Self {
        let irradiance = Vector::splat(simd, Vec3::ZERO);
        Self {
            point,
            normal,
            choice,
            most_depth: 0,
            irradiance,
            weights: splat(simd, 0.0),
            direction: Uint::splat(simd, 0),
            reservoir_choice: choice,
        }
    }

    #[inline(always)]
    fn read_bucket(&mut self, map: &PhotonMap, radius: f32, bucket: usize, most: u32) {
        let simd = self.direction.simd;
        let count = map.starts[bucket + 1] - map.starts[bucket];
        let parts = count.div_ceil(most);
        let part = ((self.choice * parts as f32) as u32).min(parts - 1);
        let length = count.div_ceil(parts);
        let start = (map.starts[bucket] + part * length) as usize;
        let end = (start + length as usize).min(map.starts[bucket + 1] as usize);
        let inverse_area = (radius * radius).recip();

        for first in (start..end).step_by(LANES) {
            let [x, y, z, word] = columns(simd, &bytemuck::cast_slice(&map.places[first..][..LANES])[0]);
            // Epanechnikov's kernel.
            let offset = Vector { x, y, z } - self.point;
            let nearness = -offset.length_squared() * inverse_area + 1.0;
            let counts = first_lanes(simd, (end - first).min(LANES))
                & nearness.simd_gt(0.0)
                & offset.dot(self.normal).abs().simd_lt(THICKNESS * radius)
                & unpack(word.to_bits(), 8).dot(self.normal).abs().simd_gt(LEAST_COS)
                & (word.to_bits() >> 24).simd_le(self.most_depth);
            let [x, y, z, direction] = columns(simd, &bytemuck::cast_slice(&map.lights[first..][..LANES])[0]);
            let share = Vector { x, y, z } * only(counts, nearness * (FRAC_2_PI * inverse_area * parts as f32));
            let weight = share.dot(1.0);
            self.irradiance.set(weight.simd_gt(0.0), self.irradiance + share);
            self.weights += weight.abs();
            self.reservoir_choice = (self.reservoir_choice * 37.0 + 0.618_034).fract();
            let replaces = weight.abs().simd_gt(self.weights * self.reservoir_choice);
            self.direction = replaces.select(direction.to_bits(), self.direction);
        }
    }

    /// The irradiance, and the bits of one photon's direction.
    #[inline(always)]
    fn finish(self) -> Vec4 {
        let Vector { x, y, z } = self.irradiance;
        let irradiance = Vec3::new(x.reduce_sum(), y.reduce_sum(), z.reduce_sum());
        let weights = self.weights;
        let mut left = (self.choice * 1_021.0).fract() * weights.reduce_sum();
        let mut direction = 0;
        for lane in ones(bits(weights.simd_gt(0.0))) {
            direction = if left >= 0.0 { self.direction[lane] } else { direction };
            left -= weights[lane];
        }
        irradiance.extend(f32::from_bits(direction))
    }
}
