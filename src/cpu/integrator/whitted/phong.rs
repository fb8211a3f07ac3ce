//! Shades hits on Blinn-Phong materials.

use super::direct_light::{LightReceiver, ShadingPoint, direct_light};
use super::environment_light::{EnvironmentQuery, environment_light};
use super::trace::{Spawner, pdf_beyond};
use super::tracer::Tracer;
use super::wave::{Branch, Radiance};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::counts::RayKind;
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::phong::{BlinnPhongLobes, PhongBsdf, PhongLayers};
use crate::cpu::shading::bsdf::{Bsdf, BsdfSample, Incident, Transmission};
use crate::cpu::shading::lights::LightExtent;
use crate::cpu::shading::material::{PhongParams, SurfaceMaterial};
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::{PerPacket, Rays};
use crate::pack::layout::{FAR, PackedMaterial};

/// Some lanes of one packet's hits, and the radiance that they send back along their rays so far.
struct PhongHit<'a, S: Simd> {
    parent: &'a Branch<S>,
    packet: usize,
    lobes: BlinnPhongLobes<'a, S>,
    radiance: Vector<S>,
}

impl<S: Simd> LightReceiver<S> for PhongHit<'_, S> {
    const SHOWS_SIZE: bool = false;

    #[inline(always)]
    fn eval(&self, incident: &Incident<S>, _: Option<&LightExtent<S>>) -> Vector<S> {
        self.lobes.eval(incident)
    }

    #[inline(always)]
    fn is_behind(&self) -> bool {
        false
    }

    #[inline(always)]
    fn add(&mut self, lanes: Mask<S>, contribution: Vector<S>, _: Vector<S>) {
        self.radiance.set(lanes, self.radiance + contribution);
    }
}

/// The ambient term of a hit, before ambient occlusion scales it.
struct Ambient<S: Simd> {
    /// The hit's index.
    hit: usize,
    radiance: Vector<S>,
}

/// A wave's hits on these materials, which are collected so that their shadow rays are traced together.
pub struct PhongHits<'a, S: Simd> {
    points: PerPacket<ShadingPoint<'a, S>>,
    hits: PerPacket<PhongHit<'a, S>>,
    /// These two have an entry for each hit that needs environment light.
    queries: PerPacket<EnvironmentQuery<'a, S>>,
    ambients: PerPacket<Ambient<S>>,
}

impl<'a, S: Simd> PhongHits<'a, S> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { points: PerPacket::new(), hits: PerPacket::new(), queries: PerPacket::new(), ambients: PerPacket::new() }
    }

    /// Collects `lanes` of a hit, and spawns their reflected and refracted rays. A scene that needs its rays' history
    /// also gives the `material`, whose index is relative to what is around.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "the material is absent in most scenes, and compiled away")]
    pub fn add(
        &mut self,
        tracer: &mut Tracer<S>,
        parent: &'a Branch<S>,
        hit: &Hit<S>,
        surface: &Surface<S>,
        material: Option<&SurfaceMaterial<S>>,
        lanes: Mask<S>,
        spawner: &mut Spawner<S>,
    ) {
        let uniforms = tracer.world.uniforms;
        let mut params = PhongParams::gather(tracer.world, surface.material, lanes);
        if let Some(material) = material {
            params.ior = material.ior;
        }
        let layers = PhongLayers::new(&params, surface, parent.rays.direction);

        // With ambient occlusion, the ambient term must wait for its rays.
        let ambient = surface.color * layers.body * (Vector::gray(params.ambient) + uniforms.ambient_light);
        let radiance = if uniforms.ao_samples > 0 { params.emission } else { params.emission + ambient };
        if uniforms.ao_samples > 0 || uniforms.sky_light > 0.0 {
            tracer.counts.ao += u64::from(uniforms.ao_samples.max(1) * count_lanes(lanes));
            let diffuse = lanes & layers.body.simd_gt(0.0);
            if diffuse.any_true() {
                self.queries.push(EnvironmentQuery::new(&parent.sampler, surface, diffuse, None));
                self.ambients.push(Ambient { hit: self.hits.len(), radiance: ambient });
            }
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.hit(parent, hit, surface, parent.throughput.first());
            recorder.indirect(Some(first(layers.mirror)), radiance.first());
        }

        self.points.push(ShadingPoint::front(&parent.sampler, surface, lanes));
        let bsdf = PhongBsdf::new(&params, &layers, surface.color, &parent.rays.direction);
        self.hits.push(PhongHit { parent, packet: spawner.packet, lobes: bsdf.lobes, radiance });
        if (lanes & (layers.mirror + params.transparency).simd_gt(0.0)).any_true() {
            spawn_rays(tracer, parent, &bsdf, surface, material, lanes, spawner);
        }
    }

    /// Lights the hits, and adds them to their packets' sums.
    #[inline(always)]
    pub fn light(&mut self, tracer: &mut Tracer<S>, sums: &mut [Radiance<S>]) {
        let uniforms = tracer.world.uniforms;
        if !self.queries.is_empty() {
            environment_light(tracer, &mut self.queries, uniforms.ao_samples.max(1));
        }
        for (query, ambient) in self.queries.iter().zip(&self.ambients) {
            let hit = &mut self.hits[ambient.hit];
            let mut indirect = hit.lobes.diffuse_albedo * query.light.skylight * uniforms.sky_light;
            if uniforms.ao_samples > 0 {
                indirect = ambient.radiance.mul_add(query.light.ambient_occlusion, indirect);
            }
            hit.add(query.lanes, indirect, indirect);
            if let Some(recorder) = &mut tracer.recorder {
                recorder.indirect(None, indirect.first());
            }
        }
        direct_light(tracer, &self.points, &mut self.hits);
        for (point, hit) in self.points.iter().zip(&self.hits) {
            let sum = &mut sums[hit.packet].color;
            sum.set(point.lanes, hit.parent.throughput.mul_add(hit.radiance, *sum));
        }
    }
}

#[inline(always)]
fn spawn_rays<S: Simd>(
    tracer: &mut Tracer<S>,
    parent: &Branch<S>,
    bsdf: &PhongBsdf<S>,
    surface: &Surface<S>,
    material: Option<&SurfaceMaterial<S>>,
    lanes: Mask<S>,
    spawner: &mut Spawner<S>,
) {
    let unused = splat(tracer.simd, 0.0);
    let BsdfSample { reflection, transmission, .. } = bsdf.sample(surface, (unused, unused), lanes);
    let pdf = splat(tracer.simd, FAR);
    if let Some(Transmission { mut lobe, fresnel }) = transmission {
        let mut pdf = pdf;
        if let Some(material) = material {
            lobe.color.set(material.has(PackedMaterial::UNTINTED), 1.0);
            pdf = material.has(PackedMaterial::ABSORBS).select(pdf, pdf_beyond(parent, lobe.color * lobe.scale));
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.glass(first(fresnel.reflectance), first(fresnel.cos_refracted));
        }
        let rays = Rays { origin: surface.spawn_point(-1.0), direction: lobe.direction };
        let throughput = lobe.throughput(parent.throughput);
        spawner.spawn(tracer, Branch { pdf, ..parent.child(RayKind::Refraction, rays, throughput, lanes) });
    }
    let rays = Rays { origin: surface.spawn_point(1.0), direction: reflection.direction };
    let throughput = reflection.throughput(parent.throughput);
    spawner.spawn(tracer, Branch { pdf, ..parent.child(RayKind::Reflection, rays, throughput, lanes) });
}
