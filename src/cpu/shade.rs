//! A surface's answer to light, and the weights of the rays that leave it.

use glam::Vec3;

use super::beam::{Beam, Footprint};
use super::lights::{incoming, strength};
use super::sampling::Sampler;
use super::shadow::{surroundings, visibility};
use super::simd::*;
use super::surface::{Material, Surface};
use super::types::Tracer;

/// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF: f32 = 16.0;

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

/// How a surface divides what it shows among its body, its mirror and its glass.
pub struct Shares<S: Simd> {
    /// Of the angle between the ray and the normal.
    pub cos: Float<S>,
    pub body: Float<S>,
    pub mirror: Float<S>,
    /// The colour of reflections and highlights.
    pub sheen: Vector<S>,
}

#[inline(always)]
pub fn shares<S: Simd>(surface: &Surface<S>, material: &Material<S>, direction: Vector<S>) -> Shares<S> {
    let cos = saturate(-surface.normal.dot(direction));
    let (grazing, reflectivity) = (-cos + 1.0, material.reflectivity);
    let mirrored =
        only(reflectivity.simd_gt(0.0), (-reflectivity + 1.0).mul_add(grazing * grazing * grazing, reflectivity));
    let opacity = -material.transparency + 1.0;
    Shares {
        cos,
        body: opacity * (-mirrored + 1.0),
        mirror: opacity * mirrored,
        sheen: (surface.color - 1.0).mul_add(material.tint, 1.0),
    }
}

/// A hit with all that shading needs to know of it.
pub struct Shaded<'a, S: Simd> {
    pub lanes: Mask<S>,
    pub direction: Vector<S>,
    pub surface: &'a Surface<S>,
    pub material: &'a Material<S>,
    pub shares: &'a Shares<S>,
    pub sampler: &'a Sampler<S>,
}

/// Emission, ambient light and sky light: what a surface shows with no light that has a direction.
#[inline(always)]
pub fn indirect_light<S: Simd>(tracer: &mut Tracer<S>, hit: &Shaded<S>) -> Vector<S> {
    let (frame, surface, material) = (tracer.world.frame, hit.surface, hit.material);
    let mut lighting = Vector::gray(material.ambient) + frame.ambient_light;
    if frame.ao_samples > 0 || frame.sky_light > 0.0 {
        tracer.counts.ao += u64::from(frame.ao_samples.max(1) * bits(hit.lanes).count_ones());
        let live = hit.lanes & hit.shares.body.simd_gt(0.0);
        if live.any_true() {
            let around = surroundings(tracer, surface.spawn_point(1.0), surface.normal, live, hit.sampler);
            lighting = lighting.mul_add(around.openness, around.skylight * (material.diffuse * frame.sky_light));
        }
    }
    (surface.color * hit.shares.body).mul_add(lighting, material.emission)
}

/// The matte and highlight terms of every point, spot and directional light.
#[inline(always)]
pub fn direct_light<S: Simd>(tracer: &mut Tracer<S>, hit: &Shaded<S>) -> Vector<S> {
    let (world, surface) = (tracer.world, hit.surface);
    let mut sum = Vector::splat(tracer.simd, Vec3::ZERO);
    let origin = surface.spawn_point(1.0);
    let footprint = Footprint::around(&origin, hit.lanes);
    let matte = surface.color * (hit.shares.body * hit.material.diffuse);
    for light in world.lights {
        let incoming = incoming(light, surface.point);
        let facing = surface.normal.dot(incoming.direction);
        let lit = hit.lanes & facing.simd_gt(0.0);
        if !lit.any_true() {
            continue;
        }
        let samples = if light.radius > 0.0 { world.frame.shadow_samples } else { 1 };
        tracer.counts.shadow += u64::from(samples * bits(lit).count_ones());

        let response = matte.mul_add(facing, hit.shares.sheen * highlight(hit, incoming.direction, lit));
        let unshadowed = response * strength(light, &incoming) * light.color;
        let live = lit & unshadowed.max_element().simd_gt(0.0);
        if !live.any_true() {
            continue;
        }
        let beam = Beam::to_light(footprint, light);
        let visible = visibility(tracer, light, origin, &incoming, live, beam.as_ref(), hit.sampler);
        let given = unshadowed * visible.mul_add(1.0 - world.frame.shadow_floor, world.frame.shadow_floor);
        sum.set(live, sum + given);
        if let Some(recorder) = &mut tracer.recorder {
            recorder.light(light, facing[0], unshadowed.lane(0), visible.lane(0), given.lane(0));
        }
    }
    sum
}

/// `specular · max(0, n·h)^shininess`.
#[inline(always)]
fn highlight<S: Simd>(hit: &Shaded<S>, to_light: Vector<S>, lit: Mask<S>) -> Float<S> {
    let material = hit.material;
    let glossy = lit & material.specular.simd_gt(0.0);
    if !glossy.any_true() {
        return splat(to_light.x.simd, 0.0);
    }
    let alignment = hit.surface.normal.dot((to_light - hit.direction).normalize()).max(1e-20).min(1.0);
    let bright = glossy & ((-alignment + 1.0) * material.shininess).simd_lt(HIGHLIGHT_CUTOFF);
    if !bright.any_true() {
        return splat(to_light.x.simd, 0.0);
    }
    only(bright, power(alignment, material.shininess) * material.specular)
}
