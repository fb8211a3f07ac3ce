//! The nearest of the trees' primitives behind a block of pixels. Most camera rays end on one, and never enter a tree.

use arrayvec::ArrayVec;

use super::beam::{Beam, Beams};
use super::beam_traversal::{Listing, traverse};
use crate::cpu::simd::*;
use crate::cpu::types::World;

/// With `World::loose`, whose triangles may stand twice, they fit in a shortlist.
const CAPACITY: usize = super::shortlist::LONGEST_LIST - 3 * crate::pack::bvh::LEAF_SIZE;
/// When the list fills up, this many of the nearest stay.
const KEPT: usize = 4 * LANES;

/// Where primitives are no larger than pixels, a list would be too short to help, and slow to make.
const MOST_OFFERS: u32 = 384;

/// What is known beforehand of a wave of camera rays.
pub struct View<'a, S: Simd> {
    pub beams: Beams<S>,
    pub list: &'a ViewList,
}

/// All that the rays may meet in the trees before `horizon`, but for meshes.
#[derive(Default)]
pub struct ViewList {
    /// Each with the least distance at which a ray can meet it.
    pub primitives: ArrayVec<(f32, u32), CAPACITY>,
    pub horizon: f32,
}

struct InView<'a> {
    world: &'a World<'a>,
    beam: &'a Beam,
    list: &'a mut ViewList,
    offers: u32,
}

impl Listing for InView<'_> {
    #[inline(always)]
    fn horizon(&self) -> f32 {
        if self.offers <= MOST_OFFERS { self.list.horizon } else { -1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, primitive: u32) {
        self.offers += 1;
        self.list.offer(self.beam.least_distance(self.world.ball(primitive)), primitive);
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
    let mut listing = InView { world, beam, list, offers: 0 };
    traverse(simd, &world.others, beam, &mut listing);
    traverse(simd, &world.spheres, beam, &mut listing);
    if listing.offers > MOST_OFFERS {
        *list = ViewList::default();
    }
}
