//! An area light, as the mean of a few of its points. The same points give its light and its shadow.

use super::direct_light::{LightReceiver, ShadingPoint};
use super::tracer::Tracer;
use super::visibility::{LightSample, SHADOW_REACH, flush};
use crate::cpu::accel::culling::light_list::LightList;
use crate::cpu::accel::transmittance::ShadowPacket;
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::Incident;
use crate::cpu::shading::lights::{AreaPoints, LightDirection, LightExtent, light_direction};
use crate::cpu::types::{PerPacket, Rays};
use crate::pack::layout::PackedLight;

/// Evaluates an area light at every point. Those with a bit in `maybe_shadowed` go to `samples`, with their visibility,
/// and the rest straight to their receivers.
#[simd]
#[inline(never)]
pub fn sample_area_light<S: Simd, R: LightReceiver<S>>(
    tracer: &mut Tracer<S>,
    light: &PackedLight,
    list: &LightList<S>,
    points: &[ShadingPoint<S>],
    receivers: &mut [R],
    maybe_shadowed: u32,
    samples: &mut PerPacket<LightSample<S>>,
) {
    let world = tracer.world;
    let count = if light.radius > 0.0 { world.uniforms.shadow_samples } else { 1 };
    let mut packets = PerPacket::new();
    for (index, (point, receiver)) in points.iter().zip(receivers).enumerate() {
        // To a matte surface, the points together are one light along the sum of their vectors.
        let &ShadingPoint { shadow_origin: origin, normal, .. } = point;
        let area = AreaPoints::new(light, point.sampler, count);
        let mut sum = Vector::gray(splat(tracer.simd, 0.0));
        for number in 0..count {
            let sample = area.sample(number, origin, normal);
            sum = sample.direction.mul_add(sample.strength, sum);
        }
        let total = sum.dot(normal);
        let lanes = point.lanes & total.simd_gt(0.0);
        if !lanes.any_true() {
            continue;
        }
        tracer.counts.shadow += u64::from(count * count_lanes(lanes));
        let direction = (sum * total.recip()).normalize();
        let strength = sum.dot(direction) * (count as f32).recip();

        let to_center = light_direction(light, origin);
        let shows_size = R::SHOWS_SIZE && light.radius > 0.0;
        let extent = if shows_size { Some(LightExtent::flat(light, &to_center, strength)) } else { None };
        let incident = Incident { direction, cos: direction.dot(normal), behind: receiver.is_behind(), lanes };
        let unshadowed = receiver.eval(&incident, extent.as_ref()) * strength * light.color;
        if maybe_shadowed >> index & 1 == 0 {
            receiver.add(lanes, unshadowed, unshadowed);
            continue;
        }
        let live = lanes & unshadowed.max_element().simd_gt(0.0);
        if !live.any_true() {
            continue;
        }

        // Each shadow ray counts for its point's share of the light.
        let owner = samples.len();
        samples.push(LightSample::new(index, &LightDirection { direction, ..to_center }, live, unshadowed));
        for number in 0..count {
            let sample = area.sample(number, origin, normal);
            let live = live & sample.strength.simd_gt(0.0);
            let share = only(live, sample.strength * sample.direction.dot(normal) / total);
            let rays = Rays { origin, direction: sample.direction };
            let limit = sample.distance * SHADOW_REACH;
            tracer.counts.shadow_traced += u64::from(count_lanes(live));
            if !list.is_crowded(index) && !world.has_ghosts_or_absorption {
                samples[owner].visibility += list.transmittance(index, world, &rays, live, limit) * share;
                continue;
            }
            let mut packet = ShadowPacket::new(rays, limit, live, owner, number);
            packet.transmittance.tint = Vector::gray(share);
            packets.push(packet);
            if packets.is_full() {
                flush(tracer, &mut packets, 1.0, samples);
            }
        }
    }
    if !packets.is_empty() {
        flush(tracer, &mut packets, 1.0, samples);
    }
}
