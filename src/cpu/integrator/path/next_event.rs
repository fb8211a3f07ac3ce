//! Next-event estimation: connects a vertex to a sampled light by a shadow ray.

use super::state::{AFTER_BROAD, Path, REFLECTED, power_heuristic};
use super::vertex::Vertex;
use crate::cpu::accel::scratch::Scratch;
use crate::cpu::accel::transmittance::{ShadowPacket, trace_transmittance};
use crate::cpu::counts::RayCounts;
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::scattering::Scattering;
use crate::cpu::shading::emitters::LightSample;
use crate::cpu::types::{PerPacket, Rays, World};
use crate::pack::layout::PackedMaterial;
use crate::pack::lighting::layout::PathSettings;

/// Shadow rays stop just short, so that a glowing surface does not hide itself.
pub const SHADOW_REACH: f32 = 0.999;

/// A wave's shadow rays, which are traced together once all its vertices have one.
pub struct Connections<S: Simd> {
    packets: PerPacket<ShadowPacket<S>>,
    lights: PerPacket<UnshadowedLight<S>>,
}

/// What a packet's shadow rays add to their pixels, if nothing is in the way.
struct UnshadowedLight<S: Simd> {
    light: Vector<S>,
    is_indirect: Mask<S>,
}

impl<S: Simd> Connections<S> {
    pub fn new() -> Self {
        Self { packets: PerPacket::new(), lights: PerPacket::new() }
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        world: &World,
        packet: usize,
        path: &Path<S>,
        vertex: &Vertex<S>,
        bsdf: &Scattering<S>,
        sample: &LightSample<S>,
    ) {
        let Vertex { surface, material, .. } = vertex;
        let is_behind = sample.direction.dot(surface.shading_normal).simd_lt(0.0);
        let mut lanes = sample.pdf.simd_gt(0.0) & (!is_behind | material.transmits());
        if world.uniforms.hide_sky != 0 {
            // What shows through rough glass is then alpha.
            lanes &= !(sample.is_sky & is_behind & !path.has(REFLECTED) & material.params.transparency.simd_gt(0.0));
        }
        if !lanes.any_true() {
            return;
        }

        let value = bsdf.eval(sample.direction, lanes);
        let one = splat(lanes.token(), 1.0);
        let after_broad = path.has(AFTER_BROAD);
        let sky_light = sample.is_sky.select(one * world.uniforms.sky_light, one);
        let by_photons = after_broad & sample.sends_photons & material.has(PackedMaterial::CASTS_CAUSTICS);
        let of_broad = power_heuristic(sample.pdf, only(!sample.is_delta, value.broad.pdf)) * sky_light;
        let of_sharp = power_heuristic(sample.pdf, only(!sample.is_delta, value.sharp.pdf));
        let of_sharp = only(!by_photons, after_broad.select(of_sharp * sky_light, of_sharp));
        let scattered = value.broad.value.mul_add(of_broad, value.sharp.value * of_sharp);
        let light = path.throughput * scattered * sample.radiance * (vertex.index_scale(is_behind) / sample.pdf);

        lanes &= light.max_element().simd_gt(0.0);
        if lanes.any_true() {
            let origin = Vector::select(is_behind, surface.spawn_point(-1.0), surface.shadow_origin);
            let rays = Rays { origin, direction: sample.direction };
            let mut shadow = ShadowPacket::new(rays, sample.distance * SHADOW_REACH, lanes, packet, 0);
            shadow.transmittance.glass_blocks = true;
            self.packets.push(shadow);
            self.lights.push(UnshadowedLight { light, is_indirect: after_broad });
        }
    }

    /// Adds the light that gets through to the paths of `wave`, and is empty afterwards.
    #[inline(always)]
    pub fn trace(
        &mut self,
        simd: S,
        world: &World,
        settings: &PathSettings,
        scratch: &mut Scratch,
        wave: &mut [Path<S>],
        counts: &mut RayCounts,
    ) {
        trace_transmittance(simd, world, scratch, &mut self.packets);
        for (packet, unshadowed) in self.packets.iter().zip(&self.lights) {
            counts.add_traced_shadows(packet.sent);
            let light = unshadowed.light * packet.transmittance.value();
            wave[packet.owner].add_light(settings, packet.sent, light, unshadowed.is_indirect);
        }
        self.packets.clear();
        self.lights.clear();
    }
}
