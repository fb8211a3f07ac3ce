//! What a shadow ray remembers of ghosts and of glass that absorbs, whose surfaces it meets in no order.

use glam::Vec3;

use super::intersect::{flat_normal, intersect};
use super::transmittance::ShadowPacket;
use super::triangle::CandidateHits;
use crate::cpu::math::*;
use crate::cpu::shading::any_hit::{coverage, glass_transmittance};
use crate::cpu::shading::ghost::Ghosts;
use crate::cpu::shading::medium::beer_lambert;
use crate::cpu::types::{OTHER, World, packet_and_lane};
use crate::pack::layout::{FAR, PackedMaterial, PackedShape};

pub struct ShadowCrossings<S: Simd> {
    ghosts: Ghosts<S>,
    /// Absorption times distance: added where the ray leaves glass, and taken away where it enters.
    optical_depth: Vector<S>,
    /// The absorption of the glass that it has entered, less that of the glass that it has left.
    entered: Vector<S>,
}

impl<S: Simd> ShadowCrossings<S> {
    /// A packet's crossings. Most packets have none, so they are made when first needed.
    #[inline(always)]
    fn of(packet: &mut ShadowPacket<S>) -> &mut Self {
        let simd = packet.rays.token();
        let zero = Vector::splat(simd, Vec3::ZERO);
        packet
            .crossings
            .get_or_insert_with(|| Box::new(Self { ghosts: Ghosts::none(simd), optical_depth: zero, entered: zero }))
    }

    /// Crosses a flat boundary. `entering` is the absorption beyond it, less that before it.
    #[inline(always)]
    fn add_boundary(&mut self, lanes: Mask<S>, distance: Float<S>, entering: Vector<S>) {
        self.optical_depth.set(lanes, entering.mul_add(-distance, self.optical_depth));
        self.entered.set(lanes, self.entered + entering);
    }

    /// The share of the light that is not absorbed. A ray that never leaves glass ends at a light within it, unless it
    /// has no end: then the glass was an open sheet.
    #[inline(always)]
    pub fn unabsorbed(&self, limit: Float<S>) -> Vector<S> {
        let Vector { x, y, z } = self.entered;
        let at_end = Vector { x: x.max(0.0), y: y.max(0.0), z: z.max(0.0) };
        beer_lambert(at_end.mul_add(only(limit.simd_lt(0.5 * FAR), limit), self.optical_depth))
    }
}

/// Takes a packet through a ghost, or glass that absorbs, that is not a mesh.
#[simd]
#[inline(never)]
pub fn cross_primitive<S: Simd>(simd: S, world: &World, primitive: u32, packet: &mut ShadowPacket<S>) {
    let rays = packet.rays;
    let limit = packet.transmittance.limit;
    let Some(span) = intersect(world, primitive, &rays, packet.transmittance.unoccluded, limit) else { return };
    let [at_near, at_far] = span.crossings_within(limit);
    let material = world.material(primitive);
    if material.has(PackedMaterial::GHOST) {
        return cross_ghost(world, primitive, packet, at_near | at_far);
    }
    if packet.transmittance.is_blocked_by(world, primitive) {
        packet.transmittance.unoccluded &= !(at_near | at_far);
    }
    let surfaces = [(at_near, span.near_cos), (at_far, span.far_cos)];
    let tint = &mut packet.transmittance.tint;
    *tint = *tint * glass_transmittance(simd, world, primitive, &rays, span.near, &surfaces);

    let absorption = Vector::splat(simd, material.absorption);
    if primitive & OTHER != 0 && world.shape(primitive).kind >= PackedShape::TRIANGLE {
        let from_front = rays.direction.dot(flat_normal(world.shape(primitive))).simd_lt(0.0);
        ShadowCrossings::of(packet).add_boundary(
            at_near,
            span.near,
            Vector::select(from_front, absorption, -absorption),
        );
    } else {
        let chord = only(span.lanes, (span.far.min(limit) - span.near.max(0.0)).max(0.0));
        *tint = *tint * beer_lambert(absorption * chord);
    }
}

/// Takes the rays of `hits` through a mesh that is a ghost, or adds their depth in one that absorbs. `lanes` are the
/// hits that lie within their rays' limits.
#[simd]
#[inline(never)]
pub fn cross_triangles<S: Simd>(
    mut lanes: Mask<S>,
    world: &World,
    primitive: u32,
    hits: &CandidateHits<S>,
    packets: &mut [ShadowPacket<S>],
) {
    let simd = lanes.token();
    let material = world.material(primitive);
    if material.has(PackedMaterial::MASK) && material.has(PackedMaterial::GHOST) {
        lanes &= coverage(lanes, world, primitive, &hits.triangle_hits).simd_gt(0.0);
    }
    for index in ones(bits(lanes)) {
        let (packet, lane) = packet_and_lane(hits.candidates[index].ray);
        let packet = &mut packets[packet];
        if material.has(PackedMaterial::GHOST) {
            cross_ghost(world, primitive, packet, lane_mask(simd, lane));
            continue;
        }
        let in_mesh = world.instance(primitive).mesh_from_packed.transform_vector3(packet.rays.direction.lane(lane));
        let distance = splat(simd, hits.distance[index] / in_mesh.length());
        let entering = Vector::splat(simd, material.absorption * -hits.facing[index].signum());
        ShadowCrossings::of(packet).add_boundary(lane_mask(simd, lane), distance, entering);
    }
}

#[inline(always)]
fn cross_ghost<S: Simd>(world: &World, primitive: u32, packet: &mut ShadowPacket<S>, lanes: Mask<S>) {
    let simd = lanes.token();
    let number = lanes.select(Uint::splat(simd, world.group(primitive)), Uint::splat(simd, 0));
    let new = ShadowCrossings::of(packet).ghosts.insert(number);
    let tint = &mut packet.transmittance.tint;
    tint.set(new, *tint * (1.0 - world.material(primitive).opacity));
}
