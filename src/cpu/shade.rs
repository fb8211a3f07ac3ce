//! What all materials share: Fresnel reflectance, and the sum over lights.

use glam::Vec3;

use super::defer::{Later, Queue};
use super::lights::{incoming, strength};
use super::sampling::Sampler;
use super::shadow::{Sightline, visibility};
use super::simd::*;
use super::surface::Surface;
use super::types::Tracer;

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

/// A material's answer to one light.
pub trait Reflector<S: Simd> {
    /// What the `lit` lanes show of a white light of strength 1. `facing` is its cosine to the normal.
    fn response(&self, to_light: Vector<S>, facing: Float<S>, lit: Mask<S>) -> Vector<S>;

    /// The share of the response that reaches the pixel, if light may be added there later instead of returned.
    #[inline(always)]
    fn weight(&self) -> Option<Vector<S>> {
        None
    }
}

pub struct DirectLight<S: Simd> {
    pub given: Vector<S>,
    /// What the lights would give with nothing in the way.
    pub unblocked: Vector<S>,
}

/// Sums the point, spot and directional lights on the side that the ray came from (`side` 1), or on the other (−1).
#[inline(always)]
pub fn direct_light<S: Simd>(
    tracer: &mut Tracer<S>,
    surface: &Surface<S>,
    side: f32,
    reflector: &impl Reflector<S>,
    lanes: Mask<S>,
    sampler: &Sampler<S>,
) -> DirectLight<S> {
    let (world, zero) = (tracer.world, Vector::splat(tracer.simd, Vec3::ZERO));
    let mut sum = DirectLight { given: zero, unblocked: zero };
    let origin = if side > 0.0 { surface.shadow_origin } else { surface.spawn_point(side) };
    // On a smooth mesh this is the curved surface's point, so that shadow rays aim at the light from where they start.
    let point = surface.shadow_origin - surface.clearance;
    let paths = if world.has_nodes { sampler.path } else { sampler.path.min(tracer.neighbourhoods.len() as u32) };
    let mut neighbourhood = tracer.neighbourhoods.get_mut((paths as usize).wrapping_sub(1));
    if let Some(neighbourhood) = &mut neighbourhood {
        neighbourhood.cover(world, &origin, lanes);
    }
    for (index, light) in world.lights.iter().enumerate() {
        let incoming = incoming(light, point);
        let facing = surface.normal.dot(incoming.direction) * side;
        let lit = lanes & facing.simd_gt(0.0);
        if !lit.any_true() {
            continue;
        }
        let samples = if light.radius > 0.0 { world.frame.shadow_samples } else { 1 };
        tracer.counts.shadow += u64::from(samples * bits(lit).count_ones());

        let unblocked = reflector.response(incoming.direction, facing, lit) * strength(light, &incoming) * light.color;
        let live = lit & unblocked.max_element().simd_gt(0.0);
        if !live.any_true() {
            continue;
        }
        let shortlist = match &mut neighbourhood {
            Some(neighbourhood) => neighbourhood.shortlist(tracer.simd, world, index),
            None => None,
        };
        let visible = if shortlist.is_some_and(<[u32]>::is_empty) {
            zero + 1.0
        } else {
            let later = match (&mut tracer.deferred, Queue::to_light(index), reflector.weight()) {
                (Some(deferred), Some(queue), Some(weight)) => {
                    Some(Later { deferred, queue, worth: unblocked * weight * (1.0 - world.frame.shadow_floor) })
                }
                _ => None,
            };
            visibility(world, &Sightline { light, origin, incoming: &incoming, live, shortlist }, sampler, later)
        };
        let given = unblocked * visible.mul_add(1.0 - world.frame.shadow_floor, world.frame.shadow_floor);
        sum.given.set(live, sum.given + given);
        sum.unblocked.set(live, sum.unblocked + unblocked);
        if let Some(recorder) = &mut tracer.recorder {
            recorder.light(light, facing[0], unblocked.lane(0), visible.lane(0), given.lane(0));
        }
    }
    sum
}
