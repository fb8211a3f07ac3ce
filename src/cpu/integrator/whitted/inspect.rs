//! The ray inspector: one sample's tree of rays, as the kernel traced it.

use std::hint::black_box;

use glam::{DVec3, Vec3};

use super::trace::{camera_branch, trace};
use super::tracer::Tracer;
use super::wave::{Branch, Radiance};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::camera::camera_ray;
use crate::cpu::cast::RayHit;
use crate::cpu::counts::RayKind;
use crate::cpu::integrator::path::inspect::inspect_path;
use crate::cpu::level::{SimdLevel, SimdTask};
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::World;
use crate::math::Color;
use crate::pack::layout::PackedLight;
use crate::pack::{PackedScene, Ray};

/// Every ray of one sample of one pixel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayTree {
    /// The sample as a film holds it. The rays' contributions add up to its colour.
    pub sample: [f32; 4],
    /// The camera ray first, and each other one after its parent. A ray that meets glass with `dispersion` is listed
    /// once for each of red, green and blue.
    pub rays: Vec<TracedRay>,
}

/// One ray of a tree, and how its hit was shaded. Radiances are what reaches the pixel, so they include the throughput.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TracedRay {
    /// The index of the ray whose hit made it.
    pub parent: Option<usize>,
    /// Surfaces hit before it.
    pub depth: u32,
    /// Why it was made.
    pub kind: RayKind,
    /// Where it starts, and its unit direction.
    pub ray: Ray,
    /// The share of its radiance that reaches the pixel.
    pub throughput: Color,
    /// What it adds to the pixel, its children apart.
    pub contribution: Color,
    /// Whether it was too deep or too faint to trace, and took the sky's colour. Off an opaque PBR material, it was
    /// too deep and did not see the sky.
    pub is_terminated: bool,
    /// The surface that it met. Without one, the fields below are zero or empty.
    pub hit: Option<RayHit>,
    /// Degrees between the ray and the normal.
    pub incidence: f32,
    /// The share of the surface that acts as a mirror at this angle.
    pub mirror: f32,
    /// On a transparent surface, the Fresnel reflectance.
    pub fresnel: Option<f32>,
    /// Degrees between the refracted ray and the normal; none on an opaque surface or in total internal reflection.
    pub refraction: Option<f32>,
    /// Emission, ambient light and sky light.
    pub indirect: Color,
    /// The lights that face the surface and reach it.
    pub lights: Vec<LightShare>,
    /// The path tracer's direct light: what its shadow rays brought.
    pub sampled_light: Color,
    /// What the path tracer's photons brought.
    pub caustics: Color,
    /// The lobe of the BSDF that the path tracer sampled for this ray, such as `diffuse` or `clearcoat`. There is none
    /// for a ray that went straight on.
    pub lobe: Option<&'static str>,
    /// The pdf, per solid angle, of that sample. There is none for a perfect mirror or smooth glass.
    pub pdf: Option<f32>,
}

impl TracedRay {
    /// A ray that has brought nothing yet.
    pub(crate) fn new(kind: RayKind) -> Self {
        Self {
            parent: None,
            depth: 0,
            kind,
            ray: Ray { origin: DVec3::ZERO, direction: DVec3::ZERO },
            throughput: Color::BLACK,
            contribution: Color::BLACK,
            is_terminated: false,
            hit: None,
            incidence: 0.0,
            mirror: 0.0,
            fresnel: None,
            refraction: None,
            indirect: Color::BLACK,
            lights: Vec::new(),
            sampled_light: Color::BLACK,
            caustics: Color::BLACK,
            lobe: None,
            pdf: None,
        }
    }
}

/// What one light gave at one hit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LightShare {
    /// An index into [`PackedScene::lights`].
    pub light: usize,
    /// Degrees between the normal and the way to the light.
    pub angle: f32,
    /// What it would give with nothing in the way.
    pub unshadowed: Color,
    /// The share of it that is not blocked.
    pub visibility: Color,
    /// What it gave.
    pub contribution: Color,
}

impl PackedScene {
    /// Traces one sample of a pixel and reports every ray. A pixel is the mean of its samples, numbered from 0.
    pub fn inspect(&self, x: u32, y: u32, sample: u32) -> RayTree {
        if let Some(lighting) = &self.lighting {
            return inspect_path(self, lighting, [x, y], sample);
        }
        Inspection { scene: self, world: &World::new(self), x, y, sample }.run_at(SimdLevel::best(None))
    }
}

struct Inspection<'a> {
    scene: &'a PackedScene,
    world: &'a World<'a>,
    x: u32,
    y: u32,
    sample: u32,
}

impl SimdTask for Inspection<'_> {
    type Output = RayTree;

    fn run<S: Simd>(self, simd: S) -> RayTree {
        let mut tracer = Tracer::new(simd, self.world);
        tracer.recorder =
            Some(Recorder { scene: self.scene, world: self.world, rays: Vec::new(), hit_throughput: Vec3::ZERO });
        let sum = trace_first_lane(&mut tracer, &self);
        let rays = tracer.recorder.take().map(|recorder| recorder.rays).unwrap_or_default();
        tracer.finish();
        RayTree { sample: sum.color.first().extend(1.0 - sum.clear[0]).into(), rays }
    }
}

#[simd]
fn trace_first_lane<S: Simd>(tracer: &mut Tracer<S>, pixel: &Inspection) -> Radiance<S> {
    let simd = tracer.simd;
    let uniforms = tracer.world.uniforms;
    let x = Uint::splat(simd, pixel.x);
    let y = Uint::splat(simd, pixel.y);
    let sampler = Sampler::new(x, y, uniforms.seed, pixel.sample);
    let mut wave = tracer.waves.take();
    wave.branches.push(camera_branch(camera_ray(uniforms, x, y, &sampler), lane_mask(simd, 0), sampler));
    trace(tracer, &mut wave, None);
    let sum = wave.sums[0];
    tracer.waves.give_back(wave);
    sum
}

/// Why a ray has no hit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    /// It met nothing.
    Sky,
    /// It was too deep or too faint to trace.
    Ended,
}

/// Records what happens to the first lane, which is the only live one.
pub(crate) struct Recorder<'a> {
    scene: &'a PackedScene,
    world: &'a World<'a>,
    rays: Vec<TracedRay>,
    /// The share of the latest hit's light that reaches the pixel.
    hit_throughput: Vec3,
}

/// The methods that take a packet are inlined and read only copies, so that the kernel can keep packets in registers.
impl Recorder<'_> {
    #[inline(always)]
    pub fn ray<S: Simd>(&mut self, branch: &Branch<S>, contribution: Vec3, outcome: Outcome) {
        let origin = branch.rays.origin.first();
        let direction = branch.rays.direction.first();
        self.push(TracedRay {
            depth: branch.depth,
            ray: Ray { origin: self.scene.geometry.origin + origin.as_dvec3(), direction: direction.as_dvec3() },
            throughput: branch.throughput.first().into(),
            contribution: contribution.into(),
            is_terminated: outcome == Outcome::Ended,
            ..TracedRay::new(branch.kind)
        });
    }

    #[inline(always)]
    pub fn hit<S: Simd>(&mut self, branch: &Branch<S>, hit: &Hit<S>, surface: &Surface<S>, hit_throughput: Vec3) {
        self.hit_throughput = hit_throughput;
        self.ray(branch, Vec3::ZERO, Outcome::Sky);
        if let Some(ray) = self.rays.last_mut() {
            ray.hit = Some(RayHit::of_lane(self.scene, self.world, &black_box(*hit), &black_box(*surface), 0));
            ray.incidence = degrees(-surface.shading_normal.first().dot(branch.rays.direction.first()));
        }
    }

    /// Gives the latest hit's ray the throughput that it had before absorption and opacity dimmed it.
    #[cold]
    pub fn set_throughput(&mut self, throughput: Vec3) {
        if let Some(ray) = self.add_to_latest_hit(Vec3::ZERO) {
            ray.throughput = throughput.into();
        }
    }

    #[cold]
    pub fn indirect(&mut self, mirror: Option<f32>, indirect: Vec3) {
        let indirect = indirect * self.hit_throughput;
        if let Some(ray) = self.add_to_latest_hit(indirect) {
            ray.mirror = mirror.unwrap_or(ray.mirror);
            ray.indirect = (Vec3::from(ray.indirect) + indirect).into();
        }
    }

    #[cold]
    pub fn light(&mut self, light: &PackedLight, cos: f32, unshadowed: Vec3, visibility: Vec3, contribution: Vec3) {
        let throughput = self.hit_throughput;
        if let Some(ray) = self.add_to_latest_hit(contribution * throughput) {
            ray.lights.push(LightShare {
                light: light.index as usize,
                angle: degrees(cos),
                unshadowed: (unshadowed * throughput).into(),
                visibility: visibility.into(),
                contribution: (contribution * throughput).into(),
            });
        }
    }

    #[cold]
    pub fn glass(&mut self, reflectance: f32, cos_refracted: f32) {
        if let Some(ray) = self.add_to_latest_hit(Vec3::ZERO) {
            ray.fresnel = Some(reflectance);
            ray.refraction = (reflectance < 1.0).then(|| degrees(cos_refracted));
        }
    }

    fn add_to_latest_hit(&mut self, more: Vec3) -> Option<&mut TracedRay> {
        let ray = self.rays.iter_mut().rfind(|ray| ray.hit.is_some())?;
        ray.contribution = (Vec3::from(ray.contribution) + more).into();
        Some(ray)
    }

    #[cold]
    fn push(&mut self, ray: TracedRay) {
        // The kernel goes depth first, so a parent is the latest hit one level up.
        let is_parent = |earlier: &TracedRay| earlier.depth + 1 == ray.depth && earlier.hit.is_some();
        self.rays.push(TracedRay { parent: self.rays.iter().rposition(is_parent), ..ray });
    }
}

fn degrees(cos: f32) -> f32 {
    cos.clamp(-1.0, 1.0).acos().to_degrees()
}
