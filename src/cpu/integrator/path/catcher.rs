//! The shadow catcher. It dims what is behind it by the share of its direct light that shadows take away.
//!
//! That share is a ratio estimate from a few shadow rays, so open ground has no noise.

use std::f32::consts::FRAC_1_PI;

use super::next_event::SHADOW_REACH;
use super::state::{Path, power_heuristic};
use super::trace::PathTracer;
use crate::cpu::accel::transmittance::{ShadowPacket, trace_transmittance};
use crate::cpu::math::*;
use crate::cpu::sampling::{CHOICE_DIMENSION, LIGHT_DIMENSION, Sampler, sample_cone};
use crate::cpu::shading::emitters::distant::Sun;
use crate::cpu::shading::emitters::{Receiver, sample_emitter};
use crate::cpu::shading::sky::{eval_sky, sample_sky_map};
use crate::cpu::types::{PACKETS, PerPacket, Rays, World};
use crate::pack::layout::FAR;
use crate::pack::lighting::Lighting;

/// After the ray to an emitter come one to the sky by the cosine, one to the sky map by its brightness, and one for each
/// directional light.
const TO_EMITTER: usize = 0;
const TO_SKY: usize = 1;
const TO_SKY_MAP: usize = 2;
const TO_FIRST_LIGHT: usize = 3;

pub struct CatcherHit<S: Simd> {
    pub packet: usize,
    pub lanes: Mask<S>,
    pub receiver: Receiver<S>,
    pub sampler: Sampler<S>,
}

/// A shadow ray, and the light that it stands for on a white floor.
struct CatcherRay<S: Simd> {
    direction: Vector<S>,
    distance: Float<S>,
    light: Vector<S>,
}

#[simd]
#[inline(never)]
pub fn shade_catchers<S: Simd>(tracer: &mut PathTracer<S>, hits: &[CatcherHit<S>], wave: &mut [Path<S>]) {
    let PathTracer { simd, world, lighting, .. } = *tracer;
    let mut shadowed = [splat(simd, 1e-20); PACKETS];
    let mut unshadowed = shadowed;
    for number in 0..TO_FIRST_LIGHT + world.lights.len() {
        let mut packets = PerPacket::new();
        let mut lights = PerPacket::new();
        for (index, hit) in hits.iter().enumerate() {
            let Some(ray) = catcher_ray(world, lighting, hit, number) else { break };
            let lanes = hit.lanes & ray.light.max_element().simd_gt(0.0);
            let rays = Rays { origin: hit.receiver.point, direction: ray.direction };
            packets.push(ShadowPacket::new(rays, ray.distance * SHADOW_REACH, lanes, index, 0));
            lights.push(ray.light);
        }
        trace_transmittance(simd, world, &mut tracer.scratch, &mut packets);
        for (packet, &light) in packets.iter().zip(&lights) {
            tracer.counts.add_traced_shadows(packet.sent);
            shadowed[packet.owner] += only(packet.sent, light.dot(packet.transmittance.value()));
            unshadowed[packet.owner] += only(packet.sent, light.dot(1.0));
        }
    }
    for (index, hit) in hits.iter().enumerate() {
        let path = &mut wave[hit.packet];
        path.throughput.set(hit.lanes, path.throughput * (shadowed[index] / unshadowed[index]).min(1.0));
    }
}

/// `None` if the scene has no light for a ray of this number.
#[inline(always)]
fn catcher_ray<S: Simd>(
    world: &World,
    lighting: &Lighting,
    hit: &CatcherHit<S>,
    number: usize,
) -> Option<CatcherRay<S>> {
    let simd = hit.lanes.token();
    let uniforms = world.uniforms;
    let normal = hit.receiver.normal;
    let map = world.sky.filter(|_| lighting.settings.sky_probability > 0.0);
    let point = hit.sampler.sample_2d(LIGHT_DIMENSION + number as u32);
    let mut distance = splat(simd, FAR);
    let direction;
    let mut light;
    if number == TO_SKY || number == TO_SKY_MAP {
        direction = match number {
            TO_SKY => hit.sampler.hemisphere(normal, 1).next_direction(),
            _ => sample_sky_map(uniforms, map?, point, 0, 1),
        };
        let seen = eval_sky(world, direction, hit.lanes);
        let by_cosine = direction.dot(normal).max(0.0) * FRAC_1_PI;
        let by_map = if map.is_some() { seen.pdf } else { splat(simd, 0.0) };
        light = seen.radiance * uniforms.sky_light;
        if number == TO_SKY {
            return Some(CatcherRay {
                direction,
                distance,
                light: light.mul_add(power_heuristic(by_cosine, by_map), uniforms.ambient_light),
            });
        }
        light = light * (power_heuristic(by_map, by_cosine) / by_map.max(1e-30));
    } else if number == TO_EMITTER {
        lighting.emitters.list.first()?;
        let (_, pick) = hit.sampler.sample_2d(CHOICE_DIMENSION);
        let sample = sample_emitter(hit.lanes, world, &lighting.emitters, &hit.receiver, pick, point);
        direction = sample.direction;
        distance = sample.distance;
        light = sample.radiance * only(sample.pdf.simd_gt(0.0), sample.pdf.recip());
    } else {
        let packed = Some(&world.lights[number - TO_FIRST_LIGHT]).filter(|light| light.is_directional())?;
        let sun = Sun::new(packed);
        direction = sample_cone(Vector::splat(simd, packed.position), splat(simd, sun.height), point);
        light = Vector::splat(simd, sun.radiance / sun.pdf);
    }
    Some(CatcherRay { direction, distance, light: light * (direction.dot(normal).max(0.0) * FRAC_1_PI) })
}
