//! Environment light: ambient occlusion and the light of the sky.

use std::f32::consts::PI;

use super::tracer::Tracer;
use crate::cpu::accel::transmittance::{ShadowPacket, trace_transmittance};
use crate::cpu::math::*;
use crate::cpu::sampling::{SKY_DIMENSION, Sampler};
use crate::cpu::shading::bsdf::Bsdf;
use crate::cpu::shading::bsdf::pbr::PbrBsdf;
use crate::cpu::shading::sky::{SkySample, eval_sky, irradiance, sample_sky_map};
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::{PerPacket, Rays};

/// The light from all around a point, as means over cosine-weighted directions.
pub struct EnvironmentLight<S: Simd> {
    /// The mean transmittance, which is 1 in the open.
    pub ambient_occlusion: Vector<S>,
    /// The mean of the transmittance times the sky's radiance.
    pub skylight: Vector<S>,
    /// The mean of the sky's radiance alone.
    pub unshadowed: Vector<S>,
    /// The part of the sky's specular reflection that MIS gives to the samples of the sky map.
    pub specular: Vector<S>,
}

/// A BSDF whose reflection of the sky map is shared, in `lanes`, between its own sample and the map's samples.
#[derive(Clone, Copy)]
pub struct SpecularMis<'a, S: Simd> {
    pub bsdf: &'a PbrBsdf<S>,
    pub lanes: &'a Mask<S>,
}

/// Some lanes of one packet's hits, and the environment light that they gather.
pub struct EnvironmentQuery<'a, S: Simd> {
    sampler: &'a Sampler<S>,
    origin: Vector<S>,
    smooth_normal: Vector<S>,
    normal: Vector<S>,
    specular: Option<SpecularMis<'a, S>>,
    pub lanes: Mask<S>,
    pub light: EnvironmentLight<S>,
}

impl<'a, S: Simd> EnvironmentQuery<'a, S> {
    #[inline(always)]
    pub fn new(
        sampler: &'a Sampler<S>,
        surface: &Surface<S>,
        lanes: Mask<S>,
        specular: Option<SpecularMis<'a, S>>,
    ) -> Self {
        let Surface { shadow_origin: origin, smooth_normal, shading_normal: normal, .. } = *surface;
        let zero = Vector::gray(splat(lanes.token(), 0.0));
        let light = EnvironmentLight { ambient_occlusion: zero, skylight: zero, unshadowed: zero, specular: zero };
        Self { sampler, origin, smooth_normal, normal, specular, lanes, light }
    }
}

/// Traces `count` cosine-weighted rays from each hit and, under a sky map, as many importance samples of the map.
#[simd]
pub fn environment_light<S: Simd>(tracer: &mut Tracer<S>, queries: &mut [EnvironmentQuery<S>], count: u32) {
    let uniforms = tracer.world.uniforms;
    let limit = splat(tracer.simd, tracer.world.uniforms.ao_distance);
    let map = tracer.world.sky.filter(|_| uniforms.sky_light > 0.0);
    let sampled_map = map.filter(|map| !map.slots.is_empty());
    let ray_count = if sampled_map.is_some() { 2 * count } else { count };
    let mut packets = PerPacket::new();
    for owner in 0..queries.len() {
        let EnvironmentQuery { sampler, origin, smooth_normal, lanes, .. } = queries[owner];
        if !lanes.any_true() {
            continue;
        }
        let mut hemisphere = sampler.hemisphere(smooth_normal, count);
        let start = if sampled_map.is_some() { sampler.sample_2d(SKY_DIMENSION) } else { (limit, limit) };
        for sample in 0..ray_count {
            let (direction, live) = match sampled_map.filter(|_| sample >= count) {
                Some(map) => {
                    let direction = sample_sky_map(uniforms, map, start, sample - count, count);
                    let live = lanes & direction.dot(smooth_normal).simd_gt(0.0);
                    tracer.counts.ao += u64::from(count_lanes(live));
                    (direction, live)
                }
                None => (hemisphere.next_direction(), lanes),
            };
            packets.push(ShadowPacket::new(Rays { origin, direction }, limit, live, owner, sample));
            if packets.is_full() {
                flush(tracer, &mut packets, queries, count, ray_count);
            }
        }
    }
    flush(tracer, &mut packets, queries, count, ray_count);

    let weight = (count as f32).recip();
    for EnvironmentQuery { light, normal, lanes, .. } in queries {
        light.ambient_occlusion = light.ambient_occlusion * weight;
        let Some(map) = map.filter(|_| lanes.any_true()) else {
            light.skylight = light.skylight * weight;
            light.unshadowed = light.unshadowed * weight;
            continue;
        };
        // Ratio estimator (Heitz et al. 2018): rays estimate visibility, which scales the exact unshadowed irradiance.
        // So open ground has no noise.
        let tiny = 1e-20;
        let shadowed = light.ambient_occlusion.mul_add(tiny, light.skylight);
        let all = light.unshadowed + tiny;
        light.unshadowed = irradiance(uniforms, map, *normal, *lanes);
        light.skylight =
            light.unshadowed * Vector { x: shadowed.x / all.x, y: shadowed.y / all.y, z: shadowed.z / all.z };
    }
}

/// Traces the packets, adds the sky that they see to their queries, and empties the list. Each query has `ray_count`
/// packets in all.
#[simd]
fn flush<S: Simd>(
    tracer: &mut Tracer<S>,
    packets: &mut PerPacket<ShadowPacket<S>>,
    queries: &mut [EnvironmentQuery<S>],
    count: u32,
    ray_count: u32,
) {
    let world = tracer.world;
    trace_transmittance(tracer.simd, world, &mut tracer.scratch, packets);
    for own in packets.chunk_by(|a, b| a.owner == b.owner) {
        let EnvironmentQuery { smooth_normal, specular, lanes, ref mut light, .. } = queries[own[0].owner];
        let mut least = splat(tracer.simd, 1.0);
        let mut most = splat(tracer.simd, 0.0);
        for packet in own {
            let transmittance = packet.transmittance.value();
            least = packet.sent.select(least.min(transmittance.min_element()), least);
            most = most.max(transmittance.max_element());
            if packet.sample < count {
                light.ambient_occlusion += transmittance;
            }
        }
        if world.uniforms.sky_light == 0.0 {
            continue;
        }
        // If all of a point's rays escape, or none does, the ratio equals its ambient occlusion, and the map need not
        // be read.
        let has_all_rays = world.sky.is_some() && own.len() as u32 == ray_count;
        let partly_occluded = if has_all_rays { least.simd_lt(1.0) & most.simd_gt(0.0) } else { lanes };
        for packet in own {
            let direction = packet.rays.direction;
            let transmittance = packet.transmittance.value();
            // The sky behind glass is left to the BSDF's sample, which refracts there.
            let specular = specular.filter(|_| packet.sample >= count);
            let specular_lanes = match specular {
                Some(specular) => transmittance.min_element().simd_eq(1.0) & *specular.lanes,
                None => Mask::splat(tracer.simd, false),
            };
            if !(packet.sent & partly_occluded | specular_lanes).any_true() {
                continue;
            }
            let seen = eval_sky(world, direction, packet.sent & partly_occluded | specular_lanes);
            light.add_sky(&seen, direction.dot(smooth_normal), transmittance, packet.sent & partly_occluded);
            if let Some(specular) = specular {
                // The balance heuristic, between `count` samples of the map and one of the BSDF.
                let value = specular.bsdf.eval_specular(specular_lanes, direction);
                let bsdf_pdf = specular.bsdf.pdf(direction);
                let weight = seen.pdf.mul_add(count as f32, bsdf_pdf).recip();
                let more = (seen.radiance * value).mul_add(weight, light.specular);
                light.specular.set(specular_lanes & bsdf_pdf.simd_gt(0.0), more);
            }
        }
    }
    packets.clear();
}

impl<S: Simd> EnvironmentLight<S> {
    /// Adds one ray, weighted by the balance heuristic between cosine sampling and sampling of the map.
    #[inline(always)]
    fn add_sky(&mut self, seen: &SkySample<S>, cos: Float<S>, transmittance: Vector<S>, lanes: Mask<S>) {
        let cos = cos.max(1e-6);
        let weighted = seen.radiance * only(lanes, cos / seen.pdf.mul_add(PI, cos));
        self.skylight = weighted.mul_add(transmittance, self.skylight);
        self.unshadowed += weighted;
    }
}
