//! What may stand between a wave's hits and a light.

use super::beam::{Beams, Footprints};
use super::beam_traversal::{Listing, traverse};
use super::shortlist::{Query, Shortlist};
use crate::cpu::accel::intersect::{flat_normal, height_above};
use crate::cpu::integrator::whitted::direct_light::Site;
use crate::cpu::simd::*;
use crate::cpu::types::{INSTANCE, Rays, World};
use crate::pack::layout::{PackedLight, PackedShape};

/// With more of the trees' primitives than this near the way to a light, a stream is faster than a list.
const MOST_OFFERS: u32 = 32;

/// The flats that something is wholly above, and wholly below, as bits by their places in `World::flats`.
#[derive(Clone, Copy, Default)]
pub struct Sides {
    above: u64,
    below: u64,
}

impl Sides {
    #[inline(always)]
    fn of_sites<S: Simd>(simd: S, world: &World, sites: &[Site<S>]) -> Self {
        let mut sides = Self::default();
        for (place, &flat) in world.flats.iter().enumerate() {
            let (mut low, mut high) = (Mask::splat(simd, false), Mask::splat(simd, false));
            for site in sites {
                let height = height_above(flat, site.origin);
                (low, high) = (low | site.lanes & height.simd_le(0.0), high | site.lanes & height.simd_ge(0.0));
            }
            sides.above |= u64::from(!low.any_true()) << place;
            sides.below |= u64::from(!high.any_true()) << place;
        }
        sides
    }

    pub fn of_light(flats: &[&PackedShape], light: &PackedLight) -> Self {
        let mut sides = Self::default();
        for (place, shape) in flats.iter().enumerate() {
            let height = light.position.dot(flat_normal(shape))
                - if light.flags & PackedLight::DIRECTIONAL == 0 { shape.size_x } else { 0.0 };
            sides.above |= u64::from(height > light.radius) << place;
            sides.below |= u64::from(height < -light.radius) << place;
        }
        sides
    }
}

/// Where a wave's hits are.
pub struct Neighbourhood<S: Simd> {
    pub footprints: Footprints<S>,
    /// Around them all, if there are trees to look in.
    whole: Footprints<S>,
    sides: Sides,
}

impl<S: Simd> ExtractToken for Neighbourhood<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.whole.center.x.simd
    }
}

impl<S: Simd> Neighbourhood<S> {
    #[inline(always)]
    pub fn new(simd: S, world: &World, sites: &[Site<S>]) -> Self {
        let footprints = Footprints::around(simd, sites.iter().map(|site| (&site.origin, site.lanes)));
        let whole = if world.has_trees { footprints.union() } else { footprints };
        Self { footprints, whole, sides: Sides::of_sites(simd, world, sites) }
    }
}

/// What may shadow each site.
pub struct Occluders<S: Simd> {
    pub beams: Beams<S>,
    pub list: Shortlist<S>,
    /// Whether a plane may.
    pub planes: bool,
    /// The sites whose part of the list is of no use, because too much of the trees is in their way.
    crowded: Mask<S>,
}

impl<S: Simd> Occluders<S> {
    /// `light` is an index into the world's lights.
    #[inline(always)]
    pub fn new(near: &Neighbourhood<S>, world: &World, light: usize) -> Self {
        let (simd, sides, light) = (near.token(), world.light_sides[light], &world.lights[light]);
        let cleared = near.sides.above & sides.above | near.sides.below & sides.below;
        let mut occluders = Self {
            beams: Beams::to_light(&near.footprints, light),
            list: Shortlist::new(simd),
            planes: world.plane_bits.is_none_or(|planes| planes & !cleared != 0),
            crowded: Mask::splat(simd, false),
        };
        for loose in world.loose.iter().filter(|loose| loose.flat_bit & cleared == 0) {
            occluders.list.add(loose.primitive, occluders.beams.touch(&loose.ball));
        }
        if world.has_trees {
            list_trees(near, world, light, &mut occluders);
        }
        occluders
    }

    /// A bit for each site that anything may shadow.
    #[inline(always)]
    pub fn doubtful(&self) -> u32 {
        bits(if self.planes { self.beams.used } else { self.list.packets | self.crowded })
    }

    #[inline(always)]
    pub fn is_crowded(&self, site: usize) -> bool {
        bits(self.crowded) >> site & 1 != 0
    }

    /// Shows `query` all that may shadow a site that is not crowded.
    #[inline(always)]
    pub fn traverse(&self, site: usize, world: &World, rays: &Rays<S>, query: &mut impl Query<S>) {
        if self.planes {
            for plane in world.planes() {
                query.test(world, rays, plane);
            }
        }
        self.list.traverse(site, world, rays, query);
    }
}

#[simd]
fn list_trees<S: Simd>(near: &Neighbourhood<S>, world: &World, light: &PackedLight, occluders: &mut Occluders<S>) {
    let mut listing = InTheWay { world, occluders, offers: 0 };
    let beam = Beams::to_light(&near.whole, light).of(0);
    if let Some(beam) = &beam {
        for tree in world.trees() {
            traverse(near.token(), tree, beam, &mut listing);
        }
    }
    if beam.is_none() || listing.offers > MOST_OFFERS {
        occluders.crowded = occluders.beams.used;
    }
}

struct InTheWay<'a, S: Simd> {
    world: &'a World<'a>,
    occluders: &'a mut Occluders<S>,
    offers: u32,
}

impl<S: Simd> Listing for InTheWay<'_, S> {
    #[inline(always)]
    fn horizon(&self) -> f32 {
        if self.offers <= MOST_OFFERS { f32::INFINITY } else { -1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, primitive: u32) {
        self.offers += 1;
        let sites = self.occluders.beams.touch(self.world.ball(primitive));
        // A mesh is a crowd by itself.
        if primitive & INSTANCE != 0 {
            self.occluders.crowded |= sites;
        } else {
            self.occluders.list.add(primitive, sites);
        }
    }
}
