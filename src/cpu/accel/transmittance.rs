//! The any-hit query for shadow rays: whether anything opaque occludes them, and their transmittance through the rest.

use super::crossings::{ShadowCrossings, cross_primitive};
use super::culling::beam_traversal::used_slots;
use super::culling::shortlist::{PrimitiveTest, test_primitive};
use super::intersect::{SphereChord, crosses, intersect};
use super::scratch::Scratch;
use super::stream::entries::RayList;
use super::stream::mesh_traversal::{MeshScratch, traverse_mesh};
use super::stream::slabs::{ENDED, Slabs};
use super::traversal::{RayQuery, single_ray, traverse_stream};
use crate::cpu::math::*;
use crate::cpu::shading::any_hit::glass_transmittance;
use crate::cpu::types::{INDEX, OTHER, Rays, World};
use crate::pack::bvh::Bvh16Link;
use crate::pack::layout::PackedMaterial;

/// The state of a packet's any-hit query.
pub struct Transmittance<S: Simd> {
    /// The lanes that nothing opaque has blocked.
    pub unoccluded: Mask<S>,
    pub limit: Float<S>,
    /// The product of the transparent surfaces that they have crossed.
    pub tint: Vector<S>,
    /// Whether only light that goes straight on gets through, so that glass which bends light is opaque.
    pub glass_blocks: bool,
}

impl<S: Simd> Transmittance<S> {
    #[inline(always)]
    pub fn new(live: Mask<S>, limit: Float<S>) -> Self {
        Self { unoccluded: live, limit, tint: Vector::gray(splat(limit.simd, 1.0)), glass_blocks: false }
    }

    #[inline(always)]
    pub(super) fn is_blocked_by(&self, world: &World, primitive: u32) -> bool {
        !world.is_see_through(primitive)
            || self.glass_blocks && !world.material(primitive).has(PackedMaterial::UNBENDING)
    }

    #[inline(always)]
    pub fn value(&self) -> Vector<S> {
        Vector::select(self.unoccluded, self.tint, Vector::gray(splat(self.limit.simd, 0.0)))
    }
}

/// Ghosts and glass that absorbs need a whole [`ShadowPacket`].
impl<S: Simd> PrimitiveTest<S> for Transmittance<S> {
    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        if self.is_blocked_by(world, primitive) {
            self.unoccluded &= !crosses(world, primitive, rays, self.unoccluded, self.limit);
        } else if let Some(span) = intersect(world, primitive, rays, self.unoccluded, self.limit) {
            let [at_near, at_far] = span.crossings_within(self.limit);
            let crossings = [(at_near, span.near_cos), (at_far, span.far_cos)];
            self.tint = self.tint * glass_transmittance(self.limit.simd, world, primitive, rays, span.near, &crossings);
        }
    }
}

/// A packet of shadow rays.
pub struct ShadowPacket<S: Simd> {
    pub rays: Rays<S>,
    pub transmittance: Transmittance<S>,
    /// The lanes that were live at the start.
    pub sent: Mask<S>,
    /// The sender's own labels: the index of the shading point, and of the sample there.
    pub owner: usize,
    pub sample: u32,
    pub(super) crossings: Option<Box<ShadowCrossings<S>>>,
}

impl<S: Simd> ShadowPacket<S> {
    #[inline(always)]
    pub fn new(rays: Rays<S>, limit: Float<S>, live: Mask<S>, owner: usize, sample: u32) -> Self {
        Self { rays, transmittance: Transmittance::new(live, limit), sent: live, owner, sample, crossings: None }
    }
}

impl<S: Simd> RayQuery<S> for ShadowPacket<S> {
    #[inline(always)]
    fn rays(&self) -> &Rays<S> {
        &self.rays
    }

    #[inline(always)]
    fn limit(&self) -> Float<S> {
        self.transmittance.unoccluded.select(self.transmittance.limit, splat(self.rays.token(), ENDED))
    }

    #[inline(always)]
    fn test(&mut self, world: &World, primitive: u32) {
        if world.is_ghost_or_absorbs(primitive) {
            return cross_primitive(self.rays.token(), world, primitive, self);
        }
        self.transmittance.test(world, &self.rays, primitive);
    }

    /// Tests the opaque spheres ray by ray, and returns the transparent ones.
    #[inline(always)]
    fn test_spheres(packets: &[Self], world: &World, leaf: Bvh16Link, rays: &[u8], slabs: &mut Slabs) -> u32 {
        let simd = packets[0].rays.token();
        let mut clear = 0;
        if world.has_glass {
            clear = leaf
                .primitives()
                .rev()
                .fold(0, |slots, sphere| slots << 1 | u32::from(world.is_see_through(sphere & INDEX)));
        }
        let (centers, radii) = world.spheres.leaf_spheres(simd, leaf);
        let opaque = used_slots(simd, leaf) & !Mask::from_bitmask(simd, clear.into());
        for &ray in rays {
            let (origin, direction) = single_ray(packets, ray);
            let chord = SphereChord::new(centers - origin, radii * radii, Vector::splat(simd, direction));
            slabs.end_if(ray, (opaque & chord.ends_within(splat(simd, slabs.limit(ray)))).any_true());
        }
        clear
    }

    #[inline(always)]
    fn test_mesh(packets: &mut [Self], world: &World, primitive: u32, rays: &RayList, scratch: &mut MeshScratch) {
        let simd = packets[0].rays.token();
        traverse_mesh(simd, world, primitive, rays, scratch, packets);
        for index in ones(scratch.packets) {
            packets[index].transmittance.unoccluded &= scratch.slabs.limits(simd, index).simd_ge(0.0);
        }
    }
}

/// Traces shadow packets through the whole scene, and fills in their occlusion and transmittance.
#[simd]
pub fn trace_transmittance<S: Simd>(simd: S, world: &World, scratch: &mut Scratch, packets: &mut [ShadowPacket<S>]) {
    for plane in world.planes() {
        for packet in packets.iter_mut() {
            packet.test(world, plane);
        }
    }
    for loose in &world.loose {
        if world.is_ghost_or_absorbs(loose.primitive) {
            for packet in packets.iter_mut() {
                cross_primitive(simd, world, loose.primitive, packet);
            }
            continue;
        }
        for packet in packets.iter_mut() {
            // Other shapes cost several times as much to test as the sphere around them.
            if loose.primitive & OTHER == 0
                || (packet.transmittance.unoccluded & SphereChord::through(&loose.bounds, &packet.rays).is_ahead())
                    .any_true()
            {
                test_primitive(world, &packet.rays, loose.primitive, &mut packet.transmittance);
            }
        }
    }
    if world.has_bvhs && !packets.is_empty() {
        let (stream, _) = scratch.split();
        traverse_stream(simd, world, packets, 0.0, stream);
        for (index, packet) in packets.iter_mut().enumerate() {
            packet.transmittance.unoccluded &= stream.slabs.limits(simd, index).simd_ge(0.0);
        }
    }
    if world.has_ghosts_or_absorption {
        for ShadowPacket { transmittance, crossings, .. } in packets {
            if let Some(crossings) = crossings.take() {
                transmittance.tint = transmittance.tint * crossings.unabsorbed(transmittance.limit);
            }
        }
    }
}
