//! The nearest of the trees' primitives behind a block of pixels. Most camera rays end on one, and never enter a tree.

use arrayvec::ArrayVec;

use super::beam::{Beam, Beams};
use super::simd::*;
use super::traverse::{Query, Search, traverse};
use super::types::{Rays, World};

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

/// All that the rays may meet in the trees before `horizon`.
#[derive(Default)]
pub struct ViewList {
    /// Each with the least distance at which a ray can meet it.
    pub primitives: ArrayVec<(f32, u32), CAPACITY>,
    pub horizon: f32,
}

struct Listing<'a, S: Simd> {
    simd: S,
    beam: &'a Beam,
    list: &'a mut ViewList,
    offers: u32,
}

impl<S: Simd> Search<S> for Listing<'_, S> {
    const ORDERED: bool = true;
    const WHOLE_BEAM: bool = true;

    #[inline(always)]
    fn reach(&self) -> (Mask<S>, Float<S>) {
        (Mask::splat(self.simd, self.offers <= MOST_OFFERS), splat(self.simd, self.list.horizon))
    }
}

impl<S: Simd> Query<S> for Listing<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, _: &Rays<S>, primitive: u32) {
        self.offers += 1;
        self.list.offer(self.beam.least_distance(world.ball(primitive)), primitive);
    }

    #[inline(always)]
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32, _: Mask<S>) {
        self.test(world, rays, primitive);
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
    let mut listing = Listing { simd, beam, list, offers: 0 };
    traverse(world, &beam.axis(simd), Some(beam), &mut listing);
    if listing.offers > MOST_OFFERS {
        *list = ViewList::default();
    }
}
