//! Lists the primitives in the cone from a point to an area light, so that its shadow rays need no traversal.

use arrayvec::ArrayVec;

use super::beam_traversal::{BeamVisitor, traverse_beam};
use super::cone::Cone;
use super::light_list::LightList;
use super::shortlist::{PrimitiveTest, test_primitive};
use crate::cpu::accel::transmittance::Transmittance;
use crate::cpu::math::*;
use crate::cpu::types::{INSTANCE, Rays, World};

/// With more occluders or candidates than these, a BVH traversal for each sample is cheaper than a list.
const MOST_OCCLUDERS: usize = 48;
const MOST_CANDIDATES: u32 = 160;
/// Among many primitives, fewer samples than this are traced faster than their occluders can be listed.
const FEWEST_SAMPLES_TO_LIST: u32 = 8;

/// The primitives in the cones from a packet's points to a light.
pub struct ConeOccluders<'a, S: Simd> {
    world: &'a World<'a>,
    cone: &'a Cone<S>,
    /// The lanes that are not known to be in full shadow.
    pub live: Mask<S>,
    /// The lanes that the occluders may shadow in part.
    pub touched: Mask<S>,
    occluders: ArrayVec<u32, MOST_OCCLUDERS>,
    candidates: u32,
}

impl<'a, S: Simd> ConeOccluders<'a, S> {
    #[inline(always)]
    pub fn new(world: &'a World<'a>, cone: &'a Cone<S>, live: Mask<S>) -> Self {
        Self { world, cone, live, touched: Mask::splat(live.token(), false), occluders: ArrayVec::new(), candidates: 0 }
    }

    /// Fills the list for one of the packets of `light_list`. Returns whether it is complete, and so of any use.
    #[inline(always)]
    pub fn list(&mut self, light_list: &LightList<S>, packet: usize) -> bool {
        let world = self.world;
        let axis = &self.cone.axis;
        if !light_list.is_crowded(packet) {
            light_list.test_packet(packet, world, axis, self);
            return !self.gave_up();
        }
        let is_worth_listing = world.uniforms.shadow_samples >= FEWEST_SAMPLES_TO_LIST;
        let Some(beam) = light_list.beams.of(packet).filter(|_| is_worth_listing) else { return false };
        for primitive in world.planes().chain(world.loose.iter().map(|loose| loose.primitive)) {
            self.test(world, axis, primitive);
        }
        for bvh in world.bvhs() {
            traverse_beam(axis.token(), bvh, &beam, self);
        }
        !self.gave_up()
    }

    /// The transmittance along rays within the cone. The list must be complete.
    #[inline(always)]
    pub fn transmittance(&self, rays: &Rays<S>, live: Mask<S>, limit: Float<S>) -> Vector<S> {
        let mut transmittance = Transmittance::new(live, limit);
        for &primitive in &self.occluders {
            test_primitive(self.world, rays, primitive, &mut transmittance);
        }
        transmittance.value()
    }

    #[inline(always)]
    fn gave_up(&self) -> bool {
        self.occluders.is_full() || self.candidates > MOST_CANDIDATES
    }
}

impl<S: Simd> BeamVisitor for ConeOccluders<'_, S> {
    #[inline(always)]
    fn horizon(&self) -> f32 {
        if self.live.any_true() && !self.gave_up() { f32::INFINITY } else { -1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, primitive: u32) {
        if primitive & INSTANCE == 0 {
            self.test(self.world, &self.cone.axis, primitive);
        } else if self.cone.overlap(self.world, primitive, self.live).touches.any_true() {
            // A mesh has too many triangles to list.
            self.candidates += MOST_CANDIDATES + 1;
        }
    }
}

impl<S: Simd> PrimitiveTest<S> for ConeOccluders<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, _: &Rays<S>, primitive: u32) {
        self.candidates += 1;
        let overlap = self.cone.overlap(world, primitive, self.live);
        if overlap.touches.any_true() {
            if !world.is_see_through(primitive) {
                self.live &= !overlap.covers;
            }
            if world.is_ghost_or_absorbs(primitive) {
                self.candidates += MOST_CANDIDATES + 1;
            }
            self.touched |= overlap.touches;
            // A full list counts as given up, so nothing is lost if this one does not fit.
            _ = self.occluders.try_push(primitive);
        }
    }
}
