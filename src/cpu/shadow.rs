//! How much light gets past the things in the way.

use arrayvec::ArrayVec;

use super::beam::{Beam, Footprint};
use super::cone::Cone;
use super::defer::{Later, defer};
use super::intersect::intersect;
use super::lights::Incoming;
use super::mesh::through_mesh;
use super::nearby::traverse_list;
use super::sampling::{LIGHT_DIMENSION, Sampler};
use super::shade::fresnel;
use super::simd::*;
use super::surface::pattern_color;
use super::traverse::{Query, Search, traverse, traverse_loose};
use super::types::{OTHER, Rays, World};
use crate::pack::layout::{Light, Material, Shape};

/// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH: f32 = 0.9999;
/// With more occluders or candidates than these, walking the trees for each sample is cheaper than a list.
const MOST_OCCLUDERS: usize = 48;
const MOST_CANDIDATES: u32 = 160;
/// In a crowd, fewer samples than this go through a stream faster than their occluders can be listed.
const FEWEST_SAMPLES_TO_LIST: u32 = 8;

/// What shadow rays still carry.
struct Carried<S: Simd> {
    live: Mask<S>,
    limit: Float<S>,
    light: Vector<S>,
}

impl<S: Simd> Carried<S> {
    #[inline(always)]
    fn new(live: Mask<S>, limit: Float<S>) -> Self {
        Self { live, limit, light: Vector::gray(splat(limit.simd, 1.0)) }
    }

    #[inline(always)]
    fn arrived(&self) -> Vector<S> {
        Vector::select(self.live, self.light, Vector::gray(splat(self.limit.simd, 0.0)))
    }
}

impl<S: Simd> Search<S> for Carried<S> {
    #[inline(always)]
    fn reach(&self) -> (Mask<S>, Float<S>) {
        (self.live, self.limit)
    }
}

impl<S: Simd> Query<S> for Carried<S> {
    #[inline(always)]
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32, lanes: Mask<S>) {
        let (through, passed) = through_mesh(rays.token(), world, primitive, rays, lanes, self.limit);
        (self.live, self.light) = (self.live & (through | !lanes), self.light * passed);
    }

    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let Some(span) = intersect(world, primitive, rays, self.live, self.limit) else { return };
        let [at_near, at_far] = span.crossings_within(self.limit);
        if !world.is_see_through(primitive) {
            self.live &= !(at_near | at_far);
        } else {
            let crossings = [(at_near, span.near_cos), (at_far, span.far_cos)];
            self.light = self.light * through_glass(self.limit.simd, world, primitive, rays, span.near, &crossings);
        }
    }
}

/// The product of `T · C · (1 − F)` over the crossings that happen.
#[simd]
fn through_glass<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    rays: &Rays<S>,
    near: Float<S>,
    crossings: &[(Mask<S>, Float<S>); 2],
) -> Vector<S> {
    let paint = world.paint(primitive);
    let material = &world.materials[paint.material as usize];
    let mut passed = Vector::gray(splat(simd, 1.0));
    if material.has(Material::CATCHER) {
        return passed;
    }
    let mut color = Vector::splat(simd, paint.color);
    if primitive & OTHER != 0 && world.shape(primitive).kind > Shape::PLANE {
        color = pattern_color(
            simd,
            world,
            primitive,
            rays.direction.mul_add(near, rays.origin),
            rays.direction,
            splat(simd, 0.0),
        );
    }
    let mut reflectance = splat(simd, 0.0);
    for (index, &(lanes, cos)) in crossings.iter().enumerate() {
        // A line leaves a sphere at the angle at which it entered.
        if index == 0 || primitive & OTHER != 0 {
            reflectance = fresnel(cos.min(1.0), splat(simd, material.ior.recip())).reflectance;
        }
        passed
            .set(lanes, passed * color * ((-reflectance + 1.0) * (material.transparency * (1.0 - material.metallic))));
    }
    passed
}

/// What shadow rays of length `limit` carry: 1 in the open, 0 behind anything opaque.
#[simd]
pub fn transmittance<S: Simd>(
    rays: &Rays<S>,
    limit: Float<S>,
    live: Mask<S>,
    world: &World,
    beam: Option<&Beam>,
) -> Vector<S> {
    let mut carried = Carried::new(live, limit);
    traverse(world, rays, beam, &mut carried);
    carried.arrived()
}

/// The lanes that none of the primitives outside the streams' trees blocks.
#[inline(always)]
pub fn past_loose_primitives<S: Simd>(world: &World, rays: &Rays<S>, limit: Float<S>, live: Mask<S>) -> Mask<S> {
    let mut carried = Carried::new(live, limit);
    traverse_loose(world, rays, &mut carried);
    carried.live
}

/// Lists what is in the cone to a light.
struct Gather<'a, S: Simd> {
    cone: &'a Cone<S>,
    /// The lanes that are not known to be in full shadow.
    live: Mask<S>,
    /// Those that the occluders may shadow in part.
    touched: Mask<S>,
    occluders: ArrayVec<u32, MOST_OCCLUDERS>,
    candidates: u32,
}

impl<S: Simd> Gather<'_, S> {
    #[inline(always)]
    fn gave_up(&self) -> bool {
        self.occluders.is_full() || self.candidates > MOST_CANDIDATES
    }
}

impl<S: Simd> Search<S> for Gather<'_, S> {
    const WHOLE_BEAM: bool = true;

    #[inline(always)]
    fn reach(&self) -> (Mask<S>, Float<S>) {
        (self.live & Mask::splat(self.cone.length.simd, !self.gave_up()), self.cone.length)
    }
}

impl<S: Simd> Query<S> for Gather<'_, S> {
    /// A mesh has too many triangles to list.
    #[inline(always)]
    fn test_instance(&mut self, world: &World, _: &Rays<S>, primitive: u32, _: Mask<S>) {
        if self.cone.overlap(world, primitive, self.live).touches.any_true() {
            self.candidates += MOST_CANDIDATES + 1;
        }
    }

    #[inline(always)]
    fn test(&mut self, world: &World, _: &Rays<S>, primitive: u32) {
        self.candidates += 1;
        let overlap = self.cone.overlap(world, primitive, self.live);
        if overlap.touches.any_true() {
            if !world.is_see_through(primitive) {
                self.live &= !overlap.covers;
            }
            self.touched |= overlap.touches;
            // A full list counts as given up, so what no longer fits is not missed.
            _ = self.occluders.try_push(primitive);
        }
    }
}

/// From a packet's points to one light.
pub struct Sightline<'a, S: Simd> {
    pub light: &'a Light,
    pub origin: Vector<S>,
    pub incoming: &'a Incoming<S>,
    pub live: Mask<S>,
    /// All that may be in the way, if it is known.
    pub shortlist: Option<&'a [u32]>,
}

impl<S: Simd> Sightline<'_, S> {
    #[inline(always)]
    fn beam(&self) -> Option<Beam> {
        Beam::to_light(Footprint::around(&self.origin, self.live), self.light)
    }
}

/// The mean of what shadow rays carry to the points of a light. Those that are left for `later` count as 0 here.
#[inline(always)]
pub fn visibility<S: Simd>(
    world: &World,
    sightline: &Sightline<S>,
    sampler: &Sampler<S>,
    later: Option<Later<S>>,
) -> Vector<S> {
    let Sightline { light, origin, incoming, live, shortlist } = *sightline;
    let (axis, length) = (Rays { origin, direction: incoming.direction }, incoming.distance * SHADOW_REACH);
    if light.radius > 0.0 {
        soft_visibility(live, world, &Cone::new(axis, length, incoming.spread), sightline, sampler, later)
    } else if let Some(list) = shortlist {
        let mut carried = Carried::new(live, length);
        traverse_list(world, &axis, list, &mut carried);
        carried.arrived()
    } else if let Some(mut later) = later {
        defer(&axis, length, live, world, &mut later);
        Vector::gray(splat(length.simd, 0.0))
    } else {
        transmittance(&axis, length, live, world, sightline.beam().as_ref())
    }
}

#[simd]
fn soft_visibility<S: Simd>(
    live: Mask<S>,
    world: &World,
    cone: &Cone<S>,
    sightline: &Sightline<S>,
    sampler: &Sampler<S>,
    mut later: Option<Later<S>>,
) -> Vector<S> {
    let (simd, count) = (live.token(), world.frame.shadow_samples);
    let mut gather =
        Gather { cone, live, touched: Mask::splat(simd, false), occluders: ArrayVec::new(), candidates: 0 };
    let mut listed = true;
    if let Some(list) = sightline.shortlist {
        traverse_list(world, &cone.axis, list, &mut gather);
    } else if later.is_some() && count < FEWEST_SAMPLES_TO_LIST {
        listed = false;
    } else {
        let beam = sightline.beam();
        listed = beam.is_some() || !world.has_nodes;
        if listed {
            traverse(world, &cone.axis, beam.as_ref(), &mut gather);
        }
    }
    let listed = listed && !gather.gave_up();
    let unsettled = if listed { gather.live & gather.touched } else { gather.live };
    let settled = Vector::gray(only(gather.live, splat(simd, 1.0)));
    if !unsettled.any_true() {
        return settled;
    }

    let share = (count as f32).recip();
    if let Some(later) = &mut later {
        later.worth = later.worth * share;
    }
    let (u, v) = cone.axis.direction.tangents();
    let (u, v) = (u * cone.spread, v * cone.spread);
    let mut disk = sampler.disk(LIGHT_DIMENSION + sightline.light.index, count);
    let mut sum = Vector::gray(splat(simd, 0.0));
    for _ in 0..count {
        let (x, y) = disk.next_point();
        let toward = u.mul_add(x, v.mul_add(y, cone.axis.direction));
        let stretch = toward.length_squared().sqrt();
        let (rays, length) =
            (Rays { origin: cone.axis.origin, direction: toward * stretch.recip() }, cone.length * stretch);
        if listed {
            let mut carried = Carried::new(unsettled, length);
            traverse_list(world, &rays, &gather.occluders, &mut carried);
            sum += carried.arrived();
        } else if let Some(later) = &mut later {
            defer(&rays, length, unsettled, world, later);
        } else {
            sum += transmittance(&rays, length, unsettled, world, None);
        }
    }
    Vector::select(unsettled, sum * share, settled)
}
