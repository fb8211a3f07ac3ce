//! One step of a wave of camera paths: find their hits, add the light there, and scatter.

use super::catcher::{CatcherHit, shade_catchers};
use super::caustics::caustic_light;
use super::emission::{add_distant_light, add_lights_on_the_way, add_surface_emission};
use super::inspect::WatchedVertex;
use super::next_event::Connections;
use super::state::{AFTER_BROAD, Path, REFLECTED, SCATTERED};
use super::vertex::Vertex;
use crate::cpu::accel::closest_hit::{Hit, LiveRays, closest_hits_beyond};
use crate::cpu::accel::culling::view_list::CameraCulling;
use crate::cpu::accel::scratch::Scratch;
use crate::cpu::camera::is_beyond_far_plane;
use crate::cpu::counts::{RayCounts, RayKind};
use crate::cpu::math::*;
use crate::cpu::sampling::{CHOICE_DIMENSION, LIGHT_DIMENSION, ROULETTE_DIMENSION};
use crate::cpu::shading::emitters::distant::sample_distant;
use crate::cpu::shading::emitters::sample_emitter;
use crate::cpu::shading::surface::prefetch_corners;
use crate::cpu::types::{PerPacket, World};
use crate::pack::layout::{FAR, PackedMaterial};
use crate::pack::lighting::Lighting;
use crate::pack::lighting::photon_map::PhotonMap;

/// A path whose throughput is below this goes on by chance, in proportion.
const ROULETTE_THROUGHPUT: f32 = 0.5;

/// The state that one thread integrates with.
pub struct PathTracer<'a, S: Simd> {
    pub simd: S,
    pub world: &'a World<'a>,
    pub lighting: &'a Lighting,
    photons: Option<&'a PhotonMap>,
    pub scratch: Scratch,
    /// To an emitter, and to a distant light.
    connections: Box<[Connections<S>; 2]>,
    pub counts: RayCounts,
    /// Whether the ray inspector wants the latest vertex, and that vertex.
    pub is_watched: bool,
    pub watched: Option<Box<WatchedVertex<S>>>,
}

impl<'a, S: Simd> PathTracer<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>, lighting: &'a Lighting, photons: Option<&'a PhotonMap>) -> Self {
        Self {
            simd,
            world,
            lighting,
            photons,
            scratch: Scratch::new(),
            connections: Box::new([Connections::new(), Connections::new()]),
            counts: RayCounts::default(),
            is_watched: false,
            watched: None,
        }
    }
}

impl<S: Simd> ExtractToken for PathTracer<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

/// The closest hits of a wave's paths.
#[inline(always)]
pub fn find_hits<S: Simd>(
    simd: S,
    world: &World,
    scratch: &mut Scratch,
    wave: &[Path<S>],
    culling: Option<&CameraCulling<S>>,
    hits: &mut PerPacket<Hit<S>>,
) {
    let mut packets = PerPacket::new();
    for (path, sees_backs) in wave.iter().zip(&mut scratch.sees_backs) {
        packets.push(LiveRays { rays: &path.rays, live: path.live });
        *sees_backs = bits(path.sees_backs());
    }
    let mut passed = PerPacket::new();
    if world.has_ghosts_or_absorption {
        passed.extend(wave.iter().map(|path| &path.ghosts));
    }
    closest_hits_beyond(simd, world, scratch, &packets, &passed, culling, hits);
    if world.instances.root.is_some() {
        for (hit, triangle_hits) in hits.iter().zip(&scratch.triangle_hits) {
            prefetch_corners(world, hit, triangle_hits);
        }
    }
}

#[simd]
#[inline(never)]
pub fn trace_step<S: Simd>(tracer: &mut PathTracer<S>, wave: &mut [Path<S>], culling: Option<&CameraCulling<S>>) {
    let world = tracer.world;
    let mut hits = PerPacket::new();
    find_hits(tracer.simd, world, &mut tracer.scratch, wave, culling, &mut hits);

    let mut catchers = PerPacket::new();
    for (packet, (path, hit)) in wave.iter_mut().zip(&mut hits).enumerate() {
        tracer.counts.add_branch(RayKind::Camera, path.live & path.steps.simd_eq(0));
        if (path.live & path.has(SCATTERED)).any_true() {
            add_lights_on_the_way(world, tracer.lighting, path, hit);
        }
        if world.uniforms.far < FAR {
            hit.discard(!path.has(REFLECTED) & is_beyond_far_plane(world.uniforms, &path.rays, hit.distance));
        }
        let missed = path.live & !hit.found();
        if missed.any_true() {
            add_distant_light(missed, world, tracer.lighting, path);
        }
        path.live = hit.found();
        if path.live.any_true() {
            shade(tracer, packet, path, hit, &mut catchers);
        }
    }

    for connections in tracer.connections.iter_mut() {
        connections.trace(tracer.simd, world, &tracer.lighting.settings, &mut tracer.scratch, wave, &mut tracer.counts);
    }
    if !catchers.is_empty() {
        shade_catchers(tracer, &catchers, wave);
    }
}

#[simd]
#[inline(never)]
fn shade<S: Simd>(
    tracer: &mut PathTracer<S>,
    packet: usize,
    path: &mut Path<S>,
    hit: &Hit<S>,
    catchers: &mut PerPacket<CatcherHit<S>>,
) {
    let PathTracer { world, lighting, .. } = *tracer;
    let triangle_hits = &tracer.scratch.triangle_hits[packet];
    let vertex = Vertex::new(world, path, hit, triangle_hits);
    add_surface_emission(world, lighting, path, hit, triangle_hits, &vertex);
    let with_emission = path.sum.color;

    let caught = vertex.material.has(PackedMaterial::CATCHER) & vertex.surface.entering & !path.has(AFTER_BROAD);
    if (vertex.lanes & caught).any_true() {
        catchers.push(CatcherHit {
            packet,
            lanes: vertex.lanes & caught,
            receiver: vertex.receiver(),
            sampler: path.sampler,
        });
    }

    // Sample the lights.
    let bsdf = vertex.scattering(path, lighting.settings.min_alpha);
    let (lobe_choice, light_choice) = path.sampler.sample_2d(CHOICE_DIMENSION);
    let (survival, photon_choice) = path.sampler.sample_2d(ROULETTE_DIMENSION);
    let lit = vertex.scatters() & !bsdf.is_all_delta() & path.depth.simd_lt(world.uniforms.max_depth);
    if lit.any_true() {
        let point = path.sampler.sample_2d(LIGHT_DIMENSION);
        let [to_emitter, to_distant] = &mut *tracer.connections;
        if !lighting.emitters.list.is_empty() {
            let sample = sample_emitter(lit, world, &lighting.emitters, &vertex.receiver(), light_choice, point);
            to_emitter.add(world, packet, path, &vertex, &bsdf, &sample);
        }
        if lighting.settings.has_distant_lights != 0 {
            to_distant.add(
                world,
                packet,
                path,
                &vertex,
                &bsdf,
                &sample_distant(lit, world, lighting, light_choice, point),
            );
        }
        if let Some(photons) = tracer.photons {
            let lanes = lit & bsdf.has_broad();
            let light = caustic_light(lanes, world, photons, path, &vertex, &bsdf, photon_choice);
            path.add_light(&lighting.settings, lanes, path.throughput * light, path.has(AFTER_BROAD));
        }
    }

    // Sample the BSDF.
    let bounce = vertex.bounce(world, path, hit, &bsdf, lobe_choice);
    if world.has_glass {
        let scale = vertex.index_scale(bounce.transmitted);
        path.throughput = path.throughput * scale;
        path.index_scale *= scale;
    }

    // Play Russian roulette.
    let chance = (path.throughput.max_element() / (path.index_scale * ROULETTE_THROUGHPUT)).min(1.0);
    let plays = bounce.turned & path.has(AFTER_BROAD);
    path.live &= !plays | survival.simd_lt(chance);
    path.throughput.set(plays & path.live, path.throughput * chance.recip());

    tracer.counts.add_branch(RayKind::Reflection, path.live & bounce.turned & !bounce.transmitted);
    tracer.counts.add_branch(RayKind::Refraction, path.live & (!bounce.turned | bounce.transmitted));
    if tracer.is_watched {
        let with_caustics = path.sum.color;
        tracer.watched =
            Some(Box::new(WatchedVertex { hit: *hit, surface: vertex.surface, bounce, with_emission, with_caustics }));
    }
}
