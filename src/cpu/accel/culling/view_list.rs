//! Lists the nearest primitives behind a block of pixels. Most camera rays end on one of them, and need no traversal.

use arrayvec::ArrayVec;

use super::beam::{Beam, Beams};
use super::beam_traversal::{BeamVisitor, traverse_beam};
use crate::cpu::math::*;
use crate::cpu::types::World;

/// Together with `World::loose`, whose triangles may each be listed twice, this many fit in a shortlist.
const CAPACITY: usize = super::shortlist::LONGEST_LIST - 3 * crate::pack::bvh::LEAF_SIZE;
/// When the list fills up, this many of the nearest stay.
const KEPT: usize = 4 * LANES;

/// The search gives up after this many primitives. They are then about as small as pixels, and a list would not help.
const MOST_OFFERS: u32 = 384;

/// What culling knows about a wave of camera rays.
pub struct CameraCulling<'a, S: Simd> {
    pub beams: Beams<S>,
    pub list: &'a ViewList,
}

/// Every primitive of the BVHs, meshes apart, that the rays may hit before `horizon`.
#[derive(Default)]
pub struct ViewList {
    /// Each with the least distance at which a ray can meet it.
    pub primitives: ArrayVec<(f32, u32), CAPACITY>,
    pub horizon: f32,
}

struct ViewVisitor<'a> {
    world: &'a World<'a>,
    beam: &'a Beam,
    list: &'a mut ViewList,
    offers: u32,
}

impl BeamVisitor for ViewVisitor<'_> {
    #[inline(always)]
    fn horizon(&self) -> f32 {
        if self.offers <= MOST_OFFERS { self.list.horizon } else { -1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, primitive: u32) {
        self.offers += 1;
        self.list.offer(self.beam.least_distance(self.world.bounding_sphere(primitive)), primitive);
    }
}

impl ViewList {
    #[inline(always)]
    fn offer(&mut self, distance: f32, primitive: u32) {
        if distance >= self.horizon {
            return;
        }
        self.primitives.push((distance, primitive));
        if self.primitives.is_full() {
            self.horizon = self.primitives.select_nth_unstable_by(KEPT, |a, b| a.0.total_cmp(&b.0)).1.0;
            self.primitives.truncate(KEPT);
        }
    }
}

/// Leaves `list` empty, with no horizon, where it would be of no use.
#[simd]
pub fn list_view<S: Simd>(simd: S, world: &World, beam: &Beam, list: &mut ViewList) {
    list.horizon = f32::INFINITY;
    let mut visitor = ViewVisitor { world, beam, list, offers: 0 };
    traverse_beam(simd, &world.others, beam, &mut visitor);
    traverse_beam(simd, &world.spheres, beam, &mut visitor);
    if visitor.offers > MOST_OFFERS {
        *list = ViewList::default();
    }
}
