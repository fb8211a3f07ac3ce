//! Short lists of what is in a beam. Neighbouring packets look through nearly the same space, so one list serves many.

use arrayvec::ArrayVec;

use super::beam::{Beam, Footprint};
use super::intersect::{flat_normal, height_above};
use super::simd::*;
use super::traverse::{Query, Search, traverse};
use super::types::{INDEX, OTHER, Rays, World};
use crate::pack::layout::{Light, Shape};

/// Past this many primitives, the trees are faster than a list.
const LONGEST_LIST: usize = 24;
/// After a list proves too long, this many more are not attempted: crowded places are large.
const RESTS_AFTER_CROWD: u32 = 12;

pub type Shortlist = ArrayVec<u32, LONGEST_LIST>;

struct Listing<'a, S: Simd> {
    simd: S,
    beam: &'a Beam,
    /// Flat primitives that are known to be out of the way, as bits of `World::flats`.
    cleared: u32,
    list: &'a mut Shortlist,
    overflowed: bool,
}

impl<S: Simd> Search<S> for Listing<'_, S> {
    const WHOLE_BEAM: bool = true;

    #[inline(always)]
    fn reach(&self) -> (Mask<S>, Float<S>) {
        (Mask::splat(self.simd, !self.overflowed), splat(self.simd, 0.0))
    }
}

impl<S: Simd> Query<S> for Listing<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, _: &Rays<S>, primitive: u32) {
        if primitive & OTHER == 0
            || world.flats.iter().position(|&flat| flat == primitive).is_none_or(|place| self.cleared >> place & 1 == 0)
        {
            self.overflowed |= self.list.try_push(primitive).is_err();
        }
    }

    #[inline(always)]
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32, _: Mask<S>) {
        let ball = world.ball(primitive);
        if self.beam.balls(Vector::splat(self.simd, ball.center), splat(self.simd, ball.radius)).any_true() {
            // A mesh is a crowd by itself.
            self.overflowed |= world.suits_streams;
            self.test(world, rays, primitive);
        }
    }
}

/// Fills `list` with everything that `beam` may touch, but for the `cleared` flats. Returns whether it all fitted.
#[simd]
fn list_beam<S: Simd>(simd: S, world: &World, beam: &Beam, cleared: u32, list: &mut Shortlist) -> bool {
    list.clear();
    let mut listing = Listing { simd, beam, cleared, list, overflowed: false };
    traverse(world, &beam.axis(simd), Some(beam), &mut listing);
    !listing.overflowed
}

/// Shows `query` the primitives of a list.
#[inline(always)]
pub fn traverse_list<S: Simd>(world: &World, rays: &Rays<S>, list: &[u32], query: &mut impl Query<S>) {
    for &primitive in list {
        match primitive & !INDEX {
            0 => query.test(world, rays, primitive & INDEX),
            OTHER => query.test(world, rays, primitive & INDEX | OTHER),
            _ => query.test_instance(world, rays, primitive, query.reach().0),
        }
    }
}

/// The flats of `World::flats` that something is wholly above, and wholly below.
#[derive(Clone, Copy, Default, PartialEq)]
struct Sides {
    above: u32,
    below: u32,
}

impl Sides {
    #[inline(always)]
    fn of_points<S: Simd>(world: &World, points: Vector<S>, lanes: Mask<S>) -> Self {
        let mut sides = Self::default();
        for (place, &flat) in world.flats.iter().enumerate() {
            let height = height_above(world.shape(flat), points);
            sides.above |= u32::from(!(lanes & height.simd_le(0.0)).any_true()) << place;
            sides.below |= u32::from(!(lanes & height.simd_ge(0.0)).any_true()) << place;
        }
        sides
    }

    fn of_light(world: &World, light: &Light) -> Self {
        let mut sides = Self::default();
        for (place, shape) in world.flats.iter().map(|&flat| world.shape(flat)).enumerate() {
            let level = if shape.kind == Shape::TRIANGLE { shape.a.dot(shape.d) } else { shape.size_x };
            let height = light.position.dot(flat_normal(shape))
                - if light.flags & Light::DIRECTIONAL == 0 { level } else { 0.0 };
            sides.above |= u32::from(height > light.radius) << place;
            sides.below |= u32::from(height < -light.radius) << place;
        }
        sides
    }
}

/// What may stand between a region and one light.
#[derive(Default)]
struct LightList {
    sides: Sides,
    list: Shortlist,
    complete: bool,
    /// The number of the region that the list was made for.
    region: u32,
    rests: u32,
}

/// A region around recent hits, and what may shadow it.
pub struct Neighbourhood {
    /// How much larger than a packet's hits a region is made, so that the next packets' fall in it too.
    growth: f32,
    ball: Footprint,
    sides: Sides,
    region: u32,
    lights: Vec<LightList>,
}

impl Neighbourhood {
    pub fn new(world: &World, growth: f32) -> Self {
        let lights =
            world.lights.iter().map(|light| LightList { sides: Sides::of_light(world, light), ..LightList::default() });
        Self {
            growth,
            ball: Footprint::new(glam::Vec3::NAN, 0.0),
            sides: Sides::default(),
            region: 0,
            lights: lights.collect(),
        }
    }

    /// Moves the region to the points, unless it holds them already and is not far too large.
    #[inline(always)]
    pub fn cover<S: Simd>(&mut self, world: &World, points: &Vector<S>, lanes: Mask<S>) {
        let sides = Sides::of_points(world, *points, lanes);
        let radius_squared = self.ball.radius * self.ball.radius;
        let inside = (*points - self.ball.center).length_squared().simd_le(radius_squared);
        let [first, last] = Footprint::corners(points, lanes);
        let fits = first.distance_squared(last) * (4.0 * self.growth * self.growth) >= radius_squared;
        if (lanes & !inside).any_true() || !fits || sides != self.sides {
            let tight = Footprint::around(points, lanes);
            (self.ball, self.sides) = (Footprint { radius: tight.radius * self.growth, ..tight }, sides);
            self.region = self.region.wrapping_add(1);
        }
    }

    /// All that may stand between the region and a light, unless that is too much to list.
    #[inline(always)]
    pub fn shortlist<S: Simd>(&mut self, simd: S, world: &World, light: usize) -> Option<&[u32]> {
        let known = &mut self.lights[light];
        if known.region != self.region {
            known.region = self.region;
            known.complete = false;
            if known.rests > 0 {
                known.rests -= 1;
            } else if let Some(beam) = Beam::to_light(self.ball, &world.lights[light]) {
                let cleared = self.sides.above & known.sides.above | self.sides.below & known.sides.below;
                known.complete = list_beam(simd, world, &beam, cleared, &mut known.list);
                known.rests = if known.complete { 0 } else { RESTS_AFTER_CROWD };
            }
        }
        known.complete.then_some(&known.list)
    }
}
