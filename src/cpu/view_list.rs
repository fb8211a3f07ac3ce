//! The nearest primitives behind a block of pixels. Most camera rays end on one of them, and never enter a tree.

use arrayvec::ArrayVec;

use super::beam::Beam;
use super::nearby::Shortlist;
use super::simd::*;
use super::traverse::{Query, Search, traverse};
use super::types::{OTHER, Rays, World};
use crate::pack::layout::Sphere;

const CAPACITY: usize = 6 * LANES;
/// When the list fills up, this many of the nearest stay.
const KEPT: usize = 4 * LANES;

/// Where primitives are no larger than pixels, a list would be too short to help, and slow to make.
const MOST_OFFERS: u32 = 4 * CAPACITY as u32;

/// All that one packet's camera rays may meet before `horizon`.
pub struct InView {
    pub primitives: Shortlist,
    pub horizon: f32,
}

pub struct ViewList {
    /// Each with the least distance at which a ray can meet it. Planes are left out.
    primitives: ArrayVec<(f32, u32), CAPACITY>,
    balls: [Sphere; CAPACITY],
    horizon: f32,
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
        if !world.is_plane(primitive) {
            self.offers += 1;
            self.list.offer(self.beam.least_distance(world.ball(primitive)), primitive);
        }
    }

    #[inline(always)]
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32, _: Mask<S>) {
        self.test(world, rays, primitive);
    }
}

impl ViewList {
    pub fn new() -> Self {
        Self { primitives: ArrayVec::new(), balls: [Sphere::default(); CAPACITY], horizon: 0.0 }
    }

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

    /// The part of the list that is behind the packet whose first pixel is at `left` and `top`.
    #[inline(always)]
    pub fn narrow<S: Simd>(&self, simd: S, world: &World, left: u32, top: u32) -> Option<InView> {
        let mut primitives = Shortlist::new();
        for plane in world.planes.clone() {
            primitives.try_push(plane | OTHER).ok()?;
        }
        let beam = if self.primitives.len() > 3 {
            Beam::through_pixels(world.frame, left, top, PACKET_SIDE as u32)
        } else {
            None
        };
        for (listed, balls) in self.primitives.chunks(LANES).zip(bytemuck::cast_slice(&self.balls)) {
            let mut touched = (1 << listed.len()) - 1;
            if let Some(beam) = &beam {
                let [x, y, z, radii] = columns(simd, balls);
                touched &= bits(beam.balls(Vector { x, y, z }, radii));
            }
            for place in ones(touched) {
                primitives.try_push(listed[place].1).ok()?;
            }
        }
        Some(InView { primitives, horizon: self.horizon })
    }
}

/// Returns whether the list is of use.
#[simd]
pub fn list_view<S: Simd>(simd: S, world: &World, beam: &Beam, list: &mut ViewList) -> bool {
    list.primitives.clear();
    list.horizon = f32::INFINITY;
    let mut listing = Listing { simd, beam, list, offers: 0 };
    traverse(world, &beam.axis(simd), Some(beam), &mut listing);
    let finished = listing.offers <= MOST_OFFERS;
    for (ball, &(_, primitive)) in list.balls.iter_mut().zip(&list.primitives) {
        *ball = *world.ball(primitive);
    }
    finished
}
