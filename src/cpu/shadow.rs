//! How much light gets past the things in the way.

use super::beam::Beam;
use super::cone::Cone;
use super::intersect::intersect;
use super::lights::Incoming;
use super::mesh::through_mesh;
use super::sampling::{LIGHT_DIMENSION, Sampler};
use super::shade::fresnel;
use super::simd::*;
use super::surface::pattern_color;
use super::traverse::{Query, Search, traverse};
use super::types::{OTHER, Rays, Tracer, World};
use crate::pack::layout::{Light, Material, Shape};

/// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH: f32 = 0.9999;
/// With more occluders or candidates than these, walking the trees for each sample is cheaper than a list.
const MOST_OCCLUDERS: usize = 48;
const MOST_CANDIDATES: u32 = 160;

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
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let (live, passed) = through_mesh(rays.token(), world, primitive, rays, self.live, self.limit);
        (self.live, self.light) = (live, self.light * passed);
    }

    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let Some(span) = intersect(world, primitive, rays, self.live, self.limit) else { return };
        let at_near = span.lanes & span.near.simd_gt(0.0) & span.near.simd_lt(self.limit);
        let at_far = span.lanes & span.far.simd_gt(0.0) & span.far.simd_lt(self.limit);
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
    for &(lanes, cos) in crossings {
        let reflectance = fresnel(cos.min(1.0), splat(simd, material.ior.recip())).reflectance;
        passed
            .set(lanes, passed * color * ((-reflectance + 1.0) * (material.transparency * (1.0 - material.metallic))));
    }
    passed
}

/// What shadow rays of length `limit` carry: 1 in the open, 0 behind anything opaque.
#[simd]
pub fn transmittance<S: Simd>(
    tracer: &mut Tracer<S>,
    rays: &Rays<S>,
    limit: Float<S>,
    live: Mask<S>,
    beam: Option<&Beam>,
) -> Vector<S> {
    let mut carried = Carried::new(live, limit);
    traverse(tracer.world, rays, beam, &mut carried);
    carried.arrived()
}

/// A primitive that may hide part of a light from some lanes.
pub struct Occluder<S: Simd> {
    primitive: u32,
    lanes: Mask<S>,
}

/// Lists what is in the cone to a light.
struct Gather<'a, S: Simd> {
    cone: &'a Cone<S>,
    /// The lanes that are not known to be in full shadow.
    live: Mask<S>,
    occluders: &'a mut Vec<Occluder<S>>,
    candidates: u32,
}

impl<S: Simd> Gather<'_, S> {
    #[inline(always)]
    fn gave_up(&self) -> bool {
        self.occluders.len() > MOST_OCCLUDERS || self.candidates > MOST_CANDIDATES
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
    fn test_instance(&mut self, world: &World, _: &Rays<S>, primitive: u32) {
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
            self.occluders.push(Occluder { primitive, lanes: overlap.touches });
        }
    }
}

/// The mean of what shadow rays from `origin` carry to the points of a light. `beam` holds them all.
#[inline(always)]
pub fn visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &Light,
    origin: Vector<S>,
    incoming: &Incoming<S>,
    live: Mask<S>,
    beam: Option<&Beam>,
    sampler: &Sampler<S>,
) -> Vector<S> {
    let axis = Rays { origin, direction: incoming.direction };
    let length = incoming.distance * SHADOW_REACH;
    if light.radius > 0.0 {
        soft_visibility(
            tracer,
            &Cone::new(axis, length, incoming.spread),
            live,
            beam,
            sampler,
            LIGHT_DIMENSION + light.index,
        )
    } else {
        transmittance(tracer, &axis, length, live, beam)
    }
}

#[simd]
fn soft_visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    cone: &Cone<S>,
    live: Mask<S>,
    beam: Option<&Beam>,
    sampler: &Sampler<S>,
    dimension: u32,
) -> Vector<S> {
    let (world, simd) = (tracer.world, tracer.simd);
    tracer.occluders.clear();
    let mut gather = Gather { cone, live, occluders: &mut tracer.occluders, candidates: 0 };
    let mut listed = beam.is_some() || !world.has_nodes;
    if listed {
        traverse(world, &cone.axis, beam, &mut gather);
        listed = !gather.gave_up();
    }
    let live = gather.live;
    let mut unsettled = Mask::splat(simd, !listed);
    for occluder in &tracer.occluders {
        unsettled |= occluder.lanes;
    }
    unsettled &= live;
    let settled = Vector::gray(only(live, splat(simd, 1.0)));
    if !unsettled.any_true() {
        return settled;
    }

    let count = world.frame.shadow_samples;
    let (u, v) = cone.axis.direction.tangents();
    let (u, v) = (u * cone.spread, v * cone.spread);
    let mut disk = sampler.disk(dimension, count);
    let mut sum = Vector::gray(splat(simd, 0.0));
    for _ in 0..count {
        let (x, y) = disk.next_point();
        let toward = u.mul_add(x, v.mul_add(y, cone.axis.direction));
        let stretch = toward.length_squared().sqrt();
        let rays = Rays { origin: cone.axis.origin, direction: toward * stretch.recip() };
        if listed {
            let mut carried = Carried::new(unsettled, cone.length * stretch);
            for occluder in &tracer.occluders {
                carried.test(world, &rays, occluder.primitive);
            }
            sum += carried.arrived();
        } else {
            sum += transmittance(tracer, &rays, cone.length * stretch, unsettled, None);
        }
    }
    Vector::select(unsettled, sum * (count as f32).recip(), settled)
}
