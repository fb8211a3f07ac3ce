//! Shades hits on PBR materials, and on the shadow catcher.

use glam::Vec3;

use super::direct_light::{LightReceiver, ShadingPoint, direct_light};
use super::environment_light::{EnvironmentLight, EnvironmentQuery, SpecularMis, environment_light};
use super::history::History;
use super::trace::{Children, Spawner, pdf_beyond};
use super::tracer::Tracer;
use super::wave::{Branch, Radiance};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::counts::RayKind;
use crate::cpu::math::*;
use crate::cpu::sampling::BSDF_DIMENSION;
use crate::cpu::shading::bsdf::pbr::PbrBsdf;
use crate::cpu::shading::bsdf::{Bsdf, BsdfSample, Incident, Transmission};
use crate::cpu::shading::lights::LightExtent;
use crate::cpu::shading::material::SurfaceMaterial;
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::{PACKETS, PerPacket, Rays};
use crate::pack::layout::{FAR, PackedMaterial, Uniforms};

/// Some lanes of one packet's hits.
pub struct PbrHit<'a, S: Simd> {
    parent: &'a Branch<S>,
    packet: usize,
    lanes: Mask<S>,
    /// The lanes that light has any effect on.
    lit: Mask<S>,
    /// The lanes whose reflection of the sky map uses multiple importance sampling.
    sky_mis: Mask<S>,
    surface: Surface<S>,
    bsdf: PbrBsdf<S>,
}

impl<'a, S: Simd> PbrHit<'a, S> {
    #[inline(always)]
    pub fn new(
        tracer: &mut Tracer<S>,
        packet: usize,
        parent: &'a Branch<S>,
        hit: &Hit<S>,
        surface: &Surface<S>,
        material: SurfaceMaterial<S>,
        lanes: Mask<S>,
    ) -> Self {
        let uniforms = tracer.world.uniforms;
        let catcher = material.has(PackedMaterial::CATCHER);
        let lit = lanes & !material.has(PackedMaterial::UNLIT) & (!catcher | surface.entering);

        if let Some(recorder) = &mut tracer.recorder {
            recorder.hit(parent, hit, surface, (parent.throughput * only(!catcher, material.params.coverage)).first());
        }

        // Path regularisation (Kaplanyan and Dachsbacher 2013): after a rough bounce, sharp glints would only be noise.
        let bsdf = PbrBsdf::new(material, surface, -parent.rays.direction, parent.lobe_alpha * 0.5);
        let samples_sky = uniforms.sky_light > 0.0 && uniforms.ao_distance == FAR && tracer.world.sky.is_some();
        let sky_mis =
            bsdf.is_rough() & Mask::splat(tracer.simd, samples_sky) & (surface.entering | !bsdf.material.is_solid());
        Self { parent, packet, lanes, lit, sky_mis, surface: *surface, bsdf }
    }

    #[inline(always)]
    fn catchers(&self) -> Mask<S> {
        self.bsdf.material.has(PackedMaterial::CATCHER)
    }
}

#[derive(Clone, Copy)]
struct DirectLight<S: Simd> {
    contribution: Vector<S>,
    /// The contribution with nothing in the way.
    unshadowed: Vector<S>,
}

/// One side of a hit, while it gathers direct light.
struct PbrReceiver<'a, S: Simd> {
    bsdf: &'a PbrBsdf<S>,
    behind: bool,
    /// The hit's index.
    hit: usize,
    light: DirectLight<S>,
}

impl<S: Simd> LightReceiver<S> for PbrReceiver<'_, S> {
    const SHOWS_SIZE: bool = true;

    #[inline(always)]
    fn eval(&self, incident: &Incident<S>, extent: Option<&LightExtent<S>>) -> Vector<S> {
        self.bsdf.eval(incident, extent)
    }

    #[inline(always)]
    fn is_behind(&self) -> bool {
        self.behind
    }

    #[inline(always)]
    fn add(&mut self, lanes: Mask<S>, contribution: Vector<S>, unshadowed: Vector<S>) {
        self.light.contribution.set(lanes, self.light.contribution + contribution);
        self.light.unshadowed.set(lanes, self.light.unshadowed + unshadowed);
    }
}

/// All the light that a hit has gathered.
struct Lighting<'a, S: Simd> {
    direct: &'a DirectLight<S>,
    environment: &'a EnvironmentLight<S>,
    /// Ambient and sky light, as a white diffuse surface would show them.
    ambient: Vector<S>,
}

/// Lights a wave's hits, adds them to their packets' sums, and spawns their rays.
#[simd]
pub fn shade_pbr<S: Simd>(
    tracer: &mut Tracer<S>,
    hits: &[PbrHit<S>],
    sums: &mut [Radiance<S>],
    histories: &[[History<S>; 2]],
    children: &mut Children<S>,
) {
    let uniforms = tracer.world.uniforms;
    let Some(first) = hits.first() else { return };

    // Gather environment light. After a reflection, a hit counts for less and gets fewer rays.
    let sky_rays = if first.parent.unreflected { uniforms.ao_samples } else { uniforms.ao_samples / 4 }.max(1);
    let mut queries = PerPacket::new();
    for hit in hits {
        let lanes = hit.lit
            & (hit.bsdf.has_diffuse() | hit.sky_mis)
            & Mask::splat(tracer.simd, uniforms.ao_samples > 0 || uniforms.sky_light > 0.0);
        tracer.counts.ao += u64::from(sky_rays * count_lanes(lanes));
        let reflects_sky = (lanes & hit.sky_mis & !hit.catchers()).any_true();
        let specular = reflects_sky.then_some(SpecularMis { bsdf: &hit.bsdf, lanes: &hit.sky_mis });
        queries.push(EnvironmentQuery::new(&hit.parent.sampler, &hit.surface, lanes, specular));
    }
    environment_light(tracer, &mut queries, sky_rays);

    // Gather direct light.
    let zero = Vector::splat(tracer.simd, Vec3::ZERO);
    let mut lights = [DirectLight { contribution: zero, unshadowed: zero }; PACKETS];
    if !tracer.world.lights.is_empty() {
        light_side(tracer, hits, false, &mut lights);
        light_side(tracer, hits, true, &mut lights);
    }

    // Sample the BSDF, and go on.
    for ((hit, query), direct) in hits.iter().zip(&queries).zip(&lights) {
        let histories = histories.get(hit.packet);
        let mut spawner = Spawner { packet: hit.packet, sum: &mut sums[hit.packet], children, histories };
        let lighting = Lighting { direct, environment: &query.light, ambient: ambient_light(uniforms, query) };
        let gap = gap(uniforms, hit, &lighting);
        if !(hit.lanes & !hit.catchers()).any_true() {
            let rays = Rays { origin: hit.surface.spawn_point(-1.0), direction: hit.parent.rays.direction };
            spawner.spawn(tracer, hit.parent.child(RayKind::Refraction, rays, hit.parent.throughput * gap, hit.lanes));
            continue;
        }
        let sample = hit.bsdf.sample(&hit.surface, hit.parent.sampler.sample_2d(BSDF_DIMENSION), hit.lanes);
        add_radiance(tracer, hit, &lighting, &sample, spawner.sum);
        if (hit.lanes & (gap + hit.bsdf.material.params.transparency).simd_gt(0.0)).any_true() {
            spawner.spawn(tracer, transmitted_branch(hit, &sample, gap));
        }
        // In a crevice between opaque things, the last ray must not see the sky.
        let opaque = hit.bsdf.material.params.transparency.simd_eq(0.0);
        spawner.spawn_or_look(tracer, reflected_branch(hit, &sample, sky_rays), opaque);
    }
}

/// Adds the direct light on the side that the rays came from or, if `behind`, on the far side of walls that pass it.
#[simd]
fn light_side<S: Simd>(
    tracer: &mut Tracer<S>,
    hits: &[PbrHit<S>],
    behind: bool,
    lights: &mut [DirectLight<S>; PACKETS],
) {
    let mut points = PerPacket::new();
    let mut receivers = PerPacket::new();
    for (index, PbrHit { parent, lit, surface, bsdf, .. }) in hits.iter().enumerate() {
        let point = if behind {
            ShadingPoint::back(&parent.sampler, surface, *lit & bsdf.is_backlit())
        } else {
            ShadingPoint::front(&parent.sampler, surface, *lit)
        };
        if point.lanes.any_true() {
            points.push(point);
            receivers.push(PbrReceiver { bsdf, behind, hit: index, light: lights[index] });
        }
    }
    direct_light(tracer, &points, &mut receivers);
    receivers.iter().for_each(|receiver| lights[receiver.hit] = receiver.light);
}

#[inline(always)]
fn ambient_light<S: Simd>(uniforms: &Uniforms, query: &EnvironmentQuery<S>) -> Vector<S> {
    let mut ambient = Vector::splat(query.lanes.token(), Vec3::ZERO) + uniforms.ambient_light;
    let occluded = if uniforms.ao_samples > 0 { ambient * query.light.ambient_occlusion } else { ambient };
    ambient.set(query.lanes, query.light.skylight.mul_add(uniforms.sky_light, occluded));
    ambient
}

/// The share of a ray that goes straight on, as if the surface were not there: what alpha leaves uncovered.
///
/// A shadow catcher is all gap, but dims what is behind it as much as shadows would dim a white floor.
#[inline(always)]
fn gap<S: Simd>(uniforms: &Uniforms, hit: &PbrHit<S>, lighting: &Lighting<S>) -> Float<S> {
    let Lighting { direct, environment, ambient } = *lighting;
    let unshadowed = environment.unshadowed.mul_add(uniforms.sky_light, direct.unshadowed + uniforms.ambient_light);
    let brightness = ((ambient + direct.contribution).dot(1.0) + 1e-20) / (unshadowed.dot(1.0) + 1e-20);
    let of_catcher = hit.surface.entering.select(brightness.min(1.0), splat(brightness.simd, 1.0));
    hit.catchers().select(of_catcher, -hit.bsdf.material.params.coverage + 1.0)
}

/// Adds what the hit emits, and what it scatters of the gathered light.
#[inline(always)]
fn add_radiance<S: Simd>(
    tracer: &mut Tracer<S>,
    hit: &PbrHit<S>,
    lighting: &Lighting<S>,
    sample: &BsdfSample<S>,
    sum: &mut Radiance<S>,
) {
    let material = &hit.bsdf.material;
    let params = &material.params;
    let ambient = lighting.ambient * params.occlusion;
    let albedo = hit.bsdf.ambient_albedo(sample.diffuse_share);
    let indirect = albedo.mul_add(ambient, lighting.environment.specular + params.emission);
    let indirect = Vector::select(material.has(PackedMaterial::UNLIT), params.color, indirect);
    let radiance = indirect + lighting.direct.contribution;
    sum.color.set(hit.lanes & !hit.catchers(), (hit.parent.throughput * params.coverage).mul_add(radiance, sum.color));
    if let Some(recorder) = &mut tracer.recorder {
        recorder.indirect(Some(first(sample.reflection.color.dot(1.0 / 3.0))), indirect.first());
        if let Some(Transmission { fresnel, .. }) = &sample.transmission
            && material.is_solid().test(0)
        {
            recorder.glass(first(fresnel.reflectance), first(fresnel.cos_refracted));
        }
    }
}

/// One ray carries both the BSDF's transmission and the `gap`. The larger of the two gives its direction.
#[inline(always)]
fn transmitted_branch<S: Simd>(hit: &PbrHit<S>, sample: &BsdfSample<S>, gap: Float<S>) -> Branch<S> {
    let parent = hit.parent;
    let coverage = hit.bsdf.material.params.coverage;
    let (direction, weight) = match &sample.transmission {
        Some(Transmission { lobe, .. }) => (lobe.direction, lobe.color * lobe.scale),
        None => (parent.rays.direction, Vector::splat(gap.simd, Vec3::ZERO)),
    };
    let through_gap = gap.simd_gt(weight.max_element() * coverage);
    let direction = Vector::select(through_gap, parent.rays.direction, direction);
    let rays = Rays { origin: hit.surface.spawn_point(-1.0), direction };
    let weight = weight.mul_add(coverage, gap);
    let pdf = hit.bsdf.material.has(PackedMaterial::ABSORBS).select(splat(gap.simd, FAR), pdf_beyond(parent, weight));
    Branch {
        lobe_alpha: through_gap.select(parent.lobe_alpha, hit.bsdf.specular.eye.alpha),
        pdf: hit.catchers().select(parent.pdf, pdf),
        ..parent.child(RayKind::Refraction, rays, hit.parent.throughput * weight, hit.lanes)
    }
}

/// The hit has also sent `sky_rays` samples of the sky map, which this ray is weighed against if it escapes.
#[inline(always)]
fn reflected_branch<S: Simd>(hit: &PbrHit<S>, sample: &BsdfSample<S>, sky_rays: u32) -> Branch<S> {
    let lobe = &sample.reflection;
    let is_weighed = hit.sky_mis & sample.reflection_alpha.simd_gt(0.0);
    let rays = Rays { origin: hit.surface.spawn_point(1.0), direction: lobe.direction };
    let throughput = lobe.throughput(hit.parent.throughput * hit.bsdf.material.params.coverage);
    Branch {
        lobe_alpha: sample.reflection_alpha,
        pdf: is_weighed.select(hit.bsdf.pdf(lobe.direction) / sky_rays as f32, splat(rays.token(), FAR)),
        ..hit.parent.child(RayKind::Reflection, rays, throughput, hit.lit & !hit.catchers())
    }
}
