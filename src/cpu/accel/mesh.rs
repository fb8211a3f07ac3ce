//! What each query does with the triangles of a mesh: it keeps the closest, or multiplies their transmittance.

use glam::Vec3;

use super::closest_hit::tolerance;
use super::crossings::cross_triangles;
use super::intersect::local_magnitude;
use super::stream::mesh_traversal::TriangleQuery;
use super::stream::slabs::Slabs;
use super::transmittance::ShadowPacket;
use super::triangle::{CandidateHits, TriangleHit};
use crate::cpu::math::*;
use crate::cpu::shading::any_hit::{coverage, mesh_transmittance};
use crate::cpu::types::{PACKETS, World, packet_and_lane};
use crate::pack::layout::PackedMaterial;

/// Triangles whose cosines to a ray differ by less are taken to be parallel, and not the two sides of an edge.
const PARALLEL: f32 = 1e-3;

/// The closest visible triangle on each ray. Alpha cut-outs and the backs of one-sided triangles are not visible.
///
/// Of two coplanar triangles, the one whose vertices come earlier wins.
#[derive(Default)]
pub struct ClosestTriangles {
    /// For each packet, a bit for each lane that has one.
    pub found: [u32; PACKETS],
    /// Likewise for the lanes that do see the backs of one-sided triangles.
    pub sees_backs: [u32; PACKETS],
    pub triangle_hits: [[TriangleHit; LANES]; PACKETS],
    pub distances: [[f32; LANES]; PACKETS],
}

impl<S: Simd> TriangleQuery<S> for ClosestTriangles {
    #[inline(always)]
    fn cross(&mut self, world: &World, primitive: u32, hits: &CandidateHits<S>, slabs: &mut Slabs) {
        let material = world.material(primitive);
        let mut lanes = hits.lanes;
        if material.has(PackedMaterial::ONE_SIDED) {
            let backs = lanes & hits.facing.simd_ge(0.0);
            lanes &= !those(backs, |index| {
                let (packet, lane) = packet_and_lane(hits.candidates[index].ray);
                self.sees_backs[packet] >> lane & 1 == 0
            });
        }
        if material.has(PackedMaterial::MASK | PackedMaterial::BLEND) && lanes.any_true() {
            lanes &= coverage(lanes, world, primitive, &hits.triangle_hits).simd_gt(0.0);
        }
        let mesh = world.mesh(primitive);
        let simd = lanes.token();
        let magnitude = local_magnitude(mesh.magnitude, hits.origin_size, hits.distance);
        let tolerance = tolerance(hits.distance, hits.cos, magnitude);
        let rank = |triangle_hit: TriangleHit| mesh.triangles[triangle_hit.triangle as usize].iter().sum::<u32>();
        for index in ones(bits(lanes)) {
            let ray = hits.candidates[index].ray;
            let distance = hits.distance[index];
            let new = hits.triangle_hits[index];
            if distance >= slabs.limit(ray) {
                continue;
            }
            let (packet, lane) = packet_and_lane(ray);
            if self.found[packet] >> lane & 1 != 0 {
                let best = self.triangle_hits[packet][lane];
                let ahead = self.distances[packet][lane] - distance;
                let coincides = ahead.abs() <= tolerance[index] && (new.cos - best.cos).abs() < PARALLEL;
                if !(if coincides { rank(new) < rank(best) } else { ahead > 0.0 }) {
                    continue;
                }
            }
            slabs.set_limit(ray, slabs.limit(ray).min(distance + tolerance[index]));
            prefetch(simd, &mesh.triangles[new.triangle as usize]);
            self.triangle_hits[packet][lane] = new;
            self.distances[packet][lane] = distance;
            self.found[packet] |= 1 << lane;
        }
    }
}

/// Ends the shadow rays that the mesh occludes, and tints those that pass through it.
impl<S: Simd> TriangleQuery<S> for [ShadowPacket<S>] {
    #[inline(always)]
    fn cross(&mut self, world: &World, primitive: u32, hits: &CandidateHits<S>, slabs: &mut Slabs) {
        let material = world.material(primitive);
        let mut lanes = hits.lanes;
        // A shadow ray runs against the light. So this lets light through the back of a one-sided triangle, like camera
        // rays. Under the path tracer, light is stopped from either side.
        if material.has(PackedMaterial::ONE_SIDED) {
            let fronts = lanes & hits.facing.simd_le(0.0);
            lanes &=
                !those(fronts, |index| !self[packet_and_lane(hits.candidates[index].ray).0].transmittance.glass_blocks);
        }
        if !material.has(PackedMaterial::SEE_THROUGH | PackedMaterial::MASK) {
            for index in ones(bits(lanes)) {
                let ray = hits.candidates[index].ray;
                slabs.end_if(ray, hits.distance[index] < slabs.limit(ray));
            }
        } else if lanes.any_true() && !material.has(PackedMaterial::CATCHER) {
            if material.has(PackedMaterial::GHOST | PackedMaterial::ABSORBS) {
                let within = those(lanes, |index| hits.distance[index] < slabs.limit(hits.candidates[index].ray));
                cross_triangles(within, world, primitive, hits, self);
            }
            if material.has(PackedMaterial::GHOST) {
                return;
            }
            let direction = |index: usize| slabs.direction(hits.candidates[index].ray);
            let packet = |index: usize| &self[packet_and_lane(hits.candidates[index].ray).0];
            let glass_blocks = those(lanes, |index| packet(index).transmittance.glass_blocks);
            let passed = mesh_transmittance(lanes, world, primitive, &hits.triangle_hits, glass_blocks, direction);
            for index in ones(bits(lanes)) {
                let ray = hits.candidates[index].ray;
                let passed = passed.lane(index);
                if hits.distance[index] < slabs.limit(ray) {
                    let (packet, lane) = packet_and_lane(ray);
                    let tint = &mut self[packet].transmittance.tint;
                    tint.set_lane(lane, tint.lane(lane) * passed);
                    slabs.end_if(ray, passed == Vec3::ZERO);
                }
            }
        }
    }
}

/// Those of `lanes` for which a test holds.
#[inline(always)]
fn those<S: Simd>(lanes: Mask<S>, holds: impl Fn(usize) -> bool) -> Mask<S> {
    Mask::from_bitmask(lanes.token(), ones(bits(lanes)).fold(0, |found, lane| found | u64::from(holds(lane)) << lane))
}
