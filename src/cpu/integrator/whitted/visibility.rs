//! How much of a light each hit sees.

use arrayvec::ArrayVec;

use super::direct_light::Site;
use super::tracer::Tracer;
use super::wave::Each;
use crate::cpu::accel::culling::beam_traversal::{Listing, traverse};
use crate::cpu::accel::culling::cone::Cone;
use crate::cpu::accel::culling::light_list::Occluders;
use crate::cpu::accel::culling::shortlist::{Query, show};
use crate::cpu::accel::transmittance::{Carried, Shot, transmittance};
use crate::cpu::sampling::{Disk, LIGHT_DIMENSION};
use crate::cpu::shading::lights::Incoming;
use crate::cpu::simd::*;
use crate::cpu::types::{INSTANCE, Rays, World};
use crate::pack::layout::PackedLight;

/// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH: f32 = 0.9999;
/// With more occluders or candidates than these, walking the trees for each sample is cheaper than a list.
const MOST_OCCLUDERS: usize = 48;
const MOST_CANDIDATES: u32 = 160;
/// In a crowd, fewer samples than this go through a stream faster than their occluders can be listed.
const FEWEST_SAMPLES_TO_LIST: u32 = 8;

/// Lists what is in the cone to a light.
struct Gather<'a, S: Simd> {
    world: &'a World<'a>,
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

impl<S: Simd> Listing for Gather<'_, S> {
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

impl<S: Simd> Query<S> for Gather<'_, S> {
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

/// From one site to a light.
pub struct Sightline<S: Simd> {
    pub site: usize,
    pub direction: Vector<S>,
    length: Float<S>,
    spread: Float<S>,
    pub live: Mask<S>,
    /// What the light would give with nothing in the way.
    pub unblocked: Vector<S>,
    /// The mean of what shadow rays carry to the light's points.
    pub visible: Vector<S>,
}

impl<S: Simd> Sightline<S> {
    #[inline(always)]
    pub fn new(simd: S, site: usize, incoming: &Incoming<S>, live: Mask<S>, unblocked: Vector<S>) -> Self {
        let (length, visible) = (incoming.distance * SHADOW_REACH, Vector::gray(splat(simd, 0.0)));
        Self { site, direction: incoming.direction, length, spread: incoming.spread, live, unblocked, visible }
    }
}

/// Works out how much of a light is `visible` along each sightline.
#[simd]
pub fn visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &PackedLight,
    occluders: &Occluders<S>,
    sites: &[Site<S>],
    sightlines: &mut [Sightline<S>],
) {
    if light.radius > 0.0 {
        return soft_visibility(tracer, light, occluders, sites, sightlines);
    }
    let (world, mut shots) = (tracer.world, Each::new());
    for (owner, line) in sightlines.iter_mut().enumerate() {
        let rays = Rays { origin: sites[line.site].origin, direction: line.direction };
        if occluders.is_crowded(line.site) {
            shots.push(Shot::new(rays, line.length, line.live, owner, 0));
        } else {
            let mut carried = Carried::new(line.live, line.length);
            occluders.traverse(line.site, world, &rays, &mut carried);
            line.visible = carried.arrived();
        }
    }
    if !shots.is_empty() {
        add_visible(tracer, &mut shots, 1.0, sightlines);
    }
}

/// Traces the shots, adds a `share` of what each carries to its sightline, and empties the list.
#[simd]
fn add_visible<S: Simd>(
    tracer: &mut Tracer<S>,
    shots: &mut Each<Shot<S>>,
    share: f32,
    sightlines: &mut [Sightline<S>],
) {
    transmittance(tracer, shots);
    for shot in shots.iter() {
        let visible = &mut sightlines[shot.owner].visible;
        *visible = shot.carried.arrived().mul_add(share, *visible);
    }
    shots.clear();
}

#[simd]
fn soft_visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &PackedLight,
    occluders: &Occluders<S>,
    sites: &[Site<S>],
    sightlines: &mut [Sightline<S>],
) {
    let (simd, world, count) = (tracer.simd, tracer.world, tracer.world.uniforms.shadow_samples);
    let (share, mut shots) = ((count as f32).recip(), Each::new());
    for owner in 0..sightlines.len() {
        let Sightline { site, direction, length, spread, live, .. } = sightlines[owner];
        let cone = Cone::new(Rays { origin: sites[site].origin, direction }, length, spread);
        let mut gather = Gather {
            world,
            cone: &cone,
            live,
            touched: Mask::splat(simd, false),
            occluders: ArrayVec::new(),
            candidates: 0,
        };
        let listed = list_occluders(world, occluders, site, &mut gather);
        let unsettled = if listed { gather.live & gather.touched } else { gather.live };
        sightlines[owner].visible = Vector::gray(only(gather.live & !unsettled, splat(simd, 1.0)));
        if !unsettled.any_true() {
            continue;
        }

        let mut points = LightPoints::new(&cone, sites[site].branch.sampler.disk(LIGHT_DIMENSION + light.index, count));
        if listed {
            let mut sum = Vector::gray(splat(simd, 0.0));
            for _ in 0..count {
                let (rays, length) = points.next_ray();
                let mut carried = Carried::new(unsettled, length);
                for &primitive in &gather.occluders {
                    show(world, &rays, primitive, &mut carried);
                }
                sum += carried.arrived();
            }
            sightlines[owner].visible = sum.mul_add(share, sightlines[owner].visible);
            continue;
        }
        for turn in 0..count {
            let (rays, length) = points.next_ray();
            shots.push(Shot::new(rays, length, unsettled, owner, turn));
            if shots.is_full() {
                add_visible(tracer, &mut shots, share, sightlines);
            }
        }
    }
    if !shots.is_empty() {
        add_visible(tracer, &mut shots, share, sightlines);
    }
}

/// Returns whether `gather` now has all that may shadow a site.
#[inline(always)]
fn list_occluders<S: Simd>(world: &World, occluders: &Occluders<S>, site: usize, gather: &mut Gather<S>) -> bool {
    let axis = &gather.cone.axis;
    if !occluders.is_crowded(site) {
        occluders.traverse(site, world, axis, gather);
        return !gather.gave_up();
    }
    let Some(beam) = occluders.beams.of(site).filter(|_| world.uniforms.shadow_samples >= FEWEST_SAMPLES_TO_LIST)
    else {
        return false;
    };
    for primitive in world.planes().chain(world.loose.iter().map(|loose| loose.primitive)) {
        gather.test(world, axis, primitive);
    }
    for tree in world.trees() {
        traverse(axis.token(), tree, &beam, gather);
    }
    !gather.gave_up()
}

/// Rays to the points of a light's disk.
struct LightPoints<'a, S: Simd> {
    cone: &'a Cone<S>,
    disk: Disk<S>,
    /// The disk's axes, at distance 1.
    axes: (Vector<S>, Vector<S>),
}

impl<'a, S: Simd> LightPoints<'a, S> {
    #[inline(always)]
    fn new(cone: &'a Cone<S>, disk: Disk<S>) -> Self {
        let (u, v) = cone.axis.direction.tangents();
        Self { cone, disk, axes: (u * cone.spread, v * cone.spread) }
    }

    /// With its length.
    #[inline(always)]
    fn next_ray(&mut self) -> (Rays<S>, Float<S>) {
        let ((x, y), (u, v), axis) = (self.disk.next_point(), self.axes, &self.cone.axis);
        let toward = u.mul_add(x, v.mul_add(y, axis.direction));
        let stretch = toward.length_squared().sqrt();
        (Rays { origin: axis.origin, direction: toward * stretch.recip() }, self.cone.length * stretch)
    }
}
