//! What all materials share: Fresnel reflectance, and the sum over lights.

use super::tracer::Tracer;
use super::visibility::{Sightline, visibility};
use super::wave::{Branch, Each};
use crate::cpu::accel::culling::light_list::{Neighbourhood, Occluders};
use crate::cpu::shading::lights::{incoming, strength};
use crate::cpu::shading::surface::Surface;
use crate::cpu::simd::*;
use crate::pack::layout::PackedLight;

pub struct Fresnel<S: Simd> {
    pub reflectance: Float<S>,
    /// The cosine of the refracted ray's angle.
    pub cos_refracted: Float<S>,
}

/// Exact and unpolarised. `eta` is the index on the ray's side over the index beyond.
#[inline(always)]
pub fn fresnel<S: Simd>(cos: Float<S>, eta: Float<S>) -> Fresnel<S> {
    let cos_squared = (eta * eta).mul_add(cos.mul_sub(cos, 1.0), 1.0);
    let cos_refracted = safe_sqrt(cos_squared);
    let across = eta.mul_sub(cos, cos_refracted) / eta.mul_add(cos, cos_refracted);
    let parallel = eta.mul_sub(cos_refracted, cos) / eta.mul_add(cos_refracted, cos);
    let partial = across.mul_add(across, parallel * parallel) * 0.5;
    let reflectance = cos_squared.simd_gt(0.0).select(partial, splat(cos.simd, 1.0));
    Fresnel { reflectance: only(eta.simd_ne(1.0), reflectance), cos_refracted }
}

/// The hits of one packet, as lights see them.
pub struct Site<'a, S: Simd> {
    /// On a smooth mesh this is the curved surface's point, so that shadow rays aim at the light from where they start.
    point: Vector<S>,
    /// Towards the side that is lit.
    normal: Vector<S>,
    /// Of shadow rays.
    pub origin: Vector<S>,
    pub lanes: Mask<S>,
    pub branch: &'a Branch<S>,
}

impl<'a, S: Simd> Site<'a, S> {
    /// The side that the rays came from.
    #[inline(always)]
    pub fn front(branch: &'a Branch<S>, surface: &Surface<S>, lanes: Mask<S>) -> Self {
        let origin = surface.shadow_origin;
        Self { point: origin - surface.clearance, normal: surface.normal, origin, lanes, branch }
    }

    #[inline(always)]
    pub fn back(branch: &'a Branch<S>, surface: &Surface<S>, lanes: Mask<S>) -> Self {
        Self { normal: -surface.normal, origin: surface.spawn_point(-1.0), ..Self::front(branch, surface, lanes) }
    }
}

/// A material at one site.
pub trait Reflector<S: Simd> {
    /// What the `lit` lanes show of a white light of strength 1. `facing` is its cosine to the normal.
    fn response(&self, to_light: Vector<S>, facing: Float<S>, lit: Mask<S>) -> Vector<S>;

    /// Takes what a light gives, and what it would give with nothing in the way.
    fn receive(&mut self, lanes: Mask<S>, given: Vector<S>, unblocked: Vector<S>);
}

/// Gives each site's reflector the point, spot and directional lights.
#[simd]
pub fn direct_light<S: Simd>(tracer: &mut Tracer<S>, sites: &[Site<S>], reflectors: &mut [impl Reflector<S>]) {
    let (world, floor) = (tracer.world, tracer.world.uniforms.shadow_floor);
    if sites.is_empty() || world.lights.is_empty() {
        return;
    }
    let near = Neighbourhood::new(tracer.simd, world, sites);
    let mut sightlines = Each::new();
    for (index, light) in world.lights.iter().enumerate() {
        let rays = if light.radius > 0.0 { world.uniforms.shadow_samples } else { 1 };
        if !near.footprints.reached_by(light).any_true() {
            tracer.counts.shadow += u64::from(rays * count_facing(light, sites));
            continue;
        }
        let occluders = Occluders::new(&near, world, index);
        // The inspector hears of every light below.
        let doubtful = if tracer.recorder.is_some() { u32::MAX } else { occluders.doubtful() };
        tracer.counts.shadow +=
            u64::from(rays * shine(tracer.simd, *light, sites, reflectors, doubtful, &mut sightlines));
        if sightlines.is_empty() {
            continue;
        }
        visibility(tracer, light, &occluders, sites, &mut sightlines);
        for sightline in &sightlines {
            let &Sightline { site, live, unblocked, visible, direction, .. } = sightline;
            let given = unblocked * visible.mul_add(1.0 - floor, floor);
            reflectors[site].receive(live, given, unblocked);
            if let Some(recorder) = &mut tracer.recorder {
                let facing = first(sites[site].normal.dot(direction));
                recorder.light(light, facing, unblocked.first(), visible.first(), given.first());
            }
        }
        sightlines.clear();
    }
}

/// The lanes that face a light which has a position. Their shadow rays count even where it does not reach.
#[inline(always)]
fn count_facing<S: Simd>(light: &PackedLight, sites: &[Site<S>]) -> u32 {
    let mut count = 0;
    for site in sites {
        count += bits(site.lanes & (site.point - light.position).dot(site.normal).simd_lt(0.0)).count_ones();
    }
    count
}

/// Lights the sites that nothing can shadow, and makes sightlines of the `doubtful`. Counts the lanes that face it.
#[inline(always)]
fn shine<S: Simd>(
    simd: S,
    light: PackedLight,
    sites: &[Site<S>],
    reflectors: &mut [impl Reflector<S>],
    doubtful: u32,
    sightlines: &mut Each<Sightline<S>>,
) -> u32 {
    let mut count = 0;
    for (place, (site, reflector)) in sites.iter().zip(reflectors).enumerate() {
        let incoming = incoming(&light, site.point);
        let facing = site.normal.dot(incoming.direction);
        let lit = site.lanes & facing.simd_gt(0.0);
        if !lit.any_true() {
            continue;
        }
        count += bits(lit).count_ones();
        let unblocked = reflector.response(incoming.direction, facing, lit) * strength(&light, &incoming) * light.color;
        if doubtful >> place & 1 == 0 {
            reflector.receive(lit, unblocked, unblocked);
            continue;
        }
        let live = lit & unblocked.max_element().simd_gt(0.0);
        if live.any_true() {
            sightlines.push(Sightline::new(simd, place, &incoming, live, unblocked));
        }
    }
    count
}
