//! Shadow rays: how much of a light each shading point sees.

use super::direct_light::ShadingPoint;
use super::tracer::Tracer;
use crate::cpu::accel::culling::cone::Cone;
use crate::cpu::accel::culling::light_list::LightList;
use crate::cpu::accel::culling::occluders::ConeOccluders;
use crate::cpu::accel::transmittance::{ShadowPacket, trace_transmittance};
use crate::cpu::math::*;
use crate::cpu::sampling::LIGHT_DIMENSION;
use crate::cpu::shading::lights::{LightDirection, LightDisk};
use crate::cpu::types::{PerPacket, Rays};
use crate::pack::layout::PackedLight;

/// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
pub const SHADOW_REACH: f32 = 0.9999;

/// One light as seen from one shading point.
pub struct LightSample<S: Simd> {
    /// The shading point's index.
    pub point: usize,
    pub direction: Vector<S>,
    length: Float<S>,
    spread: Float<S>,
    pub live: Mask<S>,
    /// The light's contribution with nothing in the way.
    pub unshadowed: Vector<S>,
    /// The mean transmittance of the shadow rays.
    pub visibility: Vector<S>,
}

impl<S: Simd> LightSample<S> {
    #[inline(always)]
    pub fn new(point: usize, to_light: &LightDirection<S>, live: Mask<S>, unshadowed: Vector<S>) -> Self {
        let &LightDirection { direction, distance, spread } = to_light;
        let visibility = Vector::gray(splat(live.token(), 0.0));
        Self { point, direction, length: distance * SHADOW_REACH, spread, live, unshadowed, visibility }
    }
}

/// Fills in the `visibility` of each sample.
#[simd]
pub fn visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &PackedLight,
    list: &LightList<S>,
    points: &[ShadingPoint<S>],
    samples: &mut [LightSample<S>],
) {
    if light.radius > 0.0 {
        return soft_visibility(tracer, light, list, points, samples);
    }
    let world = tracer.world;
    let mut packets = PerPacket::new();
    for (owner, sample) in samples.iter_mut().enumerate() {
        let rays = Rays { origin: points[sample.point].shadow_origin, direction: sample.direction };
        tracer.counts.shadow_traced += u64::from(count_lanes(sample.live));
        if list.is_crowded(sample.point) || world.has_ghosts_or_absorption {
            packets.push(ShadowPacket::new(rays, sample.length, sample.live, owner, 0));
        } else {
            sample.visibility = list.transmittance(sample.point, world, &rays, sample.live, sample.length);
        }
    }
    if !packets.is_empty() {
        flush(tracer, &mut packets, 1.0, samples);
    }
}

/// Traces the packets, adds `weight` times their transmittance to their samples, and empties the list.
#[simd]
pub fn flush<S: Simd>(
    tracer: &mut Tracer<S>,
    packets: &mut PerPacket<ShadowPacket<S>>,
    weight: f32,
    samples: &mut [LightSample<S>],
) {
    trace_transmittance(tracer.simd, tracer.world, &mut tracer.scratch, packets);
    for packet in packets.iter() {
        let visibility = &mut samples[packet.owner].visibility;
        *visibility = packet.transmittance.value().mul_add(weight, *visibility);
    }
    packets.clear();
}

#[simd]
fn soft_visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &PackedLight,
    list: &LightList<S>,
    points: &[ShadingPoint<S>],
    samples: &mut [LightSample<S>],
) {
    let simd = tracer.simd;
    let world = tracer.world;
    let count = world.uniforms.shadow_samples;
    let weight = (count as f32).recip();
    let mut packets = PerPacket::new();
    for owner in 0..samples.len() {
        // Lanes that are fully lit, or in the umbra of one sphere, need no rays.
        let LightSample { point, direction, length, spread, live, .. } = samples[owner];
        let origin = points[point].shadow_origin;
        let cone = Cone::new(Rays { origin, direction }, length, spread);
        let mut occluders = ConeOccluders::new(world, &cone, live);
        let listed = occluders.list(list, point);
        let penumbra = if listed { occluders.live & occluders.touched } else { occluders.live };
        samples[owner].visibility = Vector::gray(only(occluders.live & !penumbra, splat(simd, 1.0)));
        if !penumbra.any_true() {
            continue;
        }

        // The others are tested against the listed occluders or, failing that, against the whole scene.
        tracer.counts.shadow_traced += u64::from(count * count_lanes(penumbra));
        let mut disk =
            LightDisk::new(direction, spread, points[point].sampler.disk(LIGHT_DIMENSION + light.index, count));
        if listed {
            let sum = sum_transmittance(penumbra, &occluders, &origin, length, disk, count);
            samples[owner].visibility = sum.mul_add(weight, samples[owner].visibility);
            continue;
        }
        for index in 0..count {
            let (direction, stretch) = disk.sample();
            packets.push(ShadowPacket::new(Rays { origin, direction }, length * stretch, penumbra, owner, index));
            if packets.is_full() {
                flush(tracer, &mut packets, weight, samples);
            }
        }
    }
    if !packets.is_empty() {
        flush(tracer, &mut packets, weight, samples);
    }
}

/// The transmittance to `count` points of a light, past listed occluders. Apart, its loop keeps its values in registers.
#[simd]
#[inline(never)]
fn sum_transmittance<S: Simd>(
    lanes: Mask<S>,
    occluders: &ConeOccluders<S>,
    origin: &Vector<S>,
    length: Float<S>,
    mut disk: LightDisk<S>,
    count: u32,
) -> Vector<S> {
    let mut sum = Vector::gray(splat(lanes.token(), 0.0));
    for _ in 0..count {
        let (direction, stretch) = disk.sample();
        sum += occluders.transmittance(&Rays { origin: *origin, direction }, lanes, length * stretch);
    }
    sum
}
