//! The ray inspector for the path tracer: one sample's path, bounce by bounce.

use glam::Vec3;

use super::photons::photon_map;
use super::state::Path;
use super::trace::{PathTracer, trace_step};
use super::vertex::Bounce;
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::camera::camera_ray;
use crate::cpu::level::{SimdLevel, SimdTask};
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::bsdf::scattering::*;
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::World;
use crate::cpu::{RayHit, RayKind, RayTree, TracedRay};
use crate::pack::layout::FAR;
use crate::pack::lighting::Lighting;
use crate::pack::lighting::photon_map::PhotonMap;
use crate::pack::{PackedScene, Ray};

/// What the kernel tells the inspector of a vertex.
pub struct WatchedVertex<S: Simd> {
    pub hit: Hit<S>,
    pub surface: Surface<S>,
    pub bounce: Bounce<S>,
    /// The path's sum once it has what it ran into.
    pub with_emission: Vector<S>,
    /// And once it has the caustics too. Sampled light comes last.
    pub with_caustics: Vector<S>,
}

pub fn inspect_path(scene: &PackedScene, lighting: &Lighting, pixel: [u32; 2], sample: u32) -> RayTree {
    let level = SimdLevel::best(None);
    let photons = photon_map(scene, level, sample);
    PathInspection { scene, world: &World::new(scene), lighting, photons: photons.as_deref(), pixel, sample }
        .run_at(level)
}

struct PathInspection<'a> {
    scene: &'a PackedScene,
    world: &'a World<'a>,
    lighting: &'a Lighting,
    photons: Option<&'a PhotonMap>,
    pixel: [u32; 2],
    sample: u32,
}

impl SimdTask for PathInspection<'_> {
    type Output = RayTree;

    fn run<S: Simd>(self, simd: S) -> RayTree {
        follow_first_lane(simd, &self)
    }
}

#[simd]
fn follow_first_lane<S: Simd>(simd: S, inspection: &PathInspection) -> RayTree {
    let PathInspection { scene, world, .. } = *inspection;
    let x = Uint::splat(simd, inspection.pixel[0]);
    let y = Uint::splat(simd, inspection.pixel[1]);
    let sampler = Sampler::new(x, y, world.uniforms.seed, inspection.sample);
    let mut path = Path::from_camera(world, camera_ray(world.uniforms, x, y, &sampler), lane_mask(simd, 0), sampler);
    let mut tracer = PathTracer::new(simd, world, inspection.lighting, inspection.photons);
    tracer.is_watched = true;

    let mut rays = Vec::new();
    let mut next = TracedRay::new(RayKind::Camera);
    while path.live.test(0) {
        let before = path.sum.color.first();
        let direction = path.rays.direction.first();
        let origin = scene.geometry.origin + path.rays.origin.first().as_dvec3();
        let mut ray = TracedRay {
            parent: rays.len().checked_sub(1),
            depth: rays.len() as u32,
            ray: Ray { origin, direction: direction.as_dvec3() },
            throughput: path.throughput.first().into(),
            ..next
        };
        trace_step(&mut tracer, std::slice::from_mut(&mut path), None);
        let after = path.sum.color.first();
        ray.contribution = (after - before).into();

        next = TracedRay::new(RayKind::Refraction);
        if let Some(vertex) = tracer.watched.take() {
            ray.hit = Some(RayHit::of_lane(scene, world, &vertex.hit, &vertex.surface, 0));
            ray.incidence = vertex.surface.shading_normal.first().angle_between(-direction).to_degrees();
            ray.indirect = (vertex.with_emission.first() - before).into();
            ray.caustics = (vertex.with_caustics.first() - vertex.with_emission.first()).into();
            ray.sampled_light = (after - vertex.with_caustics.first()).max(Vec3::ZERO).into();
            if vertex.bounce.turned.test(0) {
                next.kind = if vertex.bounce.transmitted.test(0) { RayKind::Refraction } else { RayKind::Reflection };
                next.lobe = Some(lobe_name(first(vertex.bounce.lobe)));
                next.pdf = Some(first(path.pdf)).filter(|&pdf| pdf < FAR);
            }
        }
        rays.push(ray);
    }
    RayTree { sample: path.sum.color.first().extend(1.0 - first(path.sum.clear)).into(), rays }
}

fn lobe_name(lobe: u32) -> &'static str {
    match lobe {
        LOBE_DIFFUSE => "diffuse",
        LOBE_SPECULAR => "specular",
        LOBE_TRANSMISSION => "transmission",
        LOBE_CLEARCOAT => "clearcoat",
        LOBE_SHEEN => "sheen",
        _ => "diffuse transmission",
    }
}
