//! Follows the tree of reflected and refracted rays, depth first, and sums their radiance.

use glam::Vec3;

use super::history::History;
use super::inspect::Outcome;
use super::phong::PhongHits;
use super::shade::shade_general;
use super::tracer::Tracer;
use super::wave::{Branch, Radiance, Wave};
use crate::cpu::accel::closest_hit::{Hit, LiveRays, closest_hits_beyond};
use crate::cpu::accel::culling::view_list::CameraCulling;
use crate::cpu::camera::is_beyond_far_plane;
use crate::cpu::counts::RayKind;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::sky::eval_sky;
use crate::cpu::shading::surface::{surface_at, take_equal_lanes};
use crate::cpu::types::{PerPacket, Rays, World};
use crate::pack::layout::FAR;

/// Glass doubles the rays at every hit. Past this depth, rays with a throughput below `DEEP_THROUGHPUT` are dropped
/// whatever the settings say, so that scenes full of glass finish.
const DEEP: u32 = 12;
const DEEP_THROUGHPUT: f32 = 1e-4;

/// The reflected and the refracted rays that leave one kind of material.
pub type Children<S> = [Option<Box<Wave<S>>>; 2];

/// The waves that follow one wave's hits.
pub struct Offspring<S: Simd> {
    pub of_phong: Children<S>,
    pub of_pbr: Children<S>,
    /// Rays that go straight on and that no BSDF carries. Their first place is never used.
    pub passing: Children<S>,
    /// The wave's own rays again, for the colours that dispersion left out.
    pub repeated: Option<Box<Wave<S>>>,
}

#[inline(always)]
pub fn camera_branch<S: Simd>(rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>) -> Branch<S> {
    let simd = rays.token();
    let throughput = Vector::splat(simd, Vec3::ONE);
    let lobe_alpha = splat(simd, 0.0);
    let pdf = splat(simd, FAR);
    Branch { rays, throughput, lobe_alpha, pdf, sampler, live, depth: 0, kind: RayKind::Camera, unreflected: true }
}

/// Traces a wave and all its descendants, and fills in its sums.
#[simd]
pub fn trace<S: Simd>(tracer: &mut Tracer<S>, wave: &mut Wave<S>, culling: Option<&CameraCulling<S>>) {
    let mut offspring =
        Offspring { of_phong: [None, None], of_pbr: [None, None], passing: [None, None], repeated: None };
    trace_step(tracer, wave, culling, &mut offspring);
    let Offspring { of_phong, of_pbr, passing, repeated } = &mut offspring;
    for mut child in of_phong.iter_mut().chain(of_pbr).chain(passing).chain([repeated]).filter_map(Option::take) {
        if tracer.world.has_textures || tracer.world.needs_history {
            child.inherit(wave);
        }
        trace(tracer, &mut child, None);
        child.add_to_parents(&mut wave.sums);
        tracer.waves.give_back(child);
    }
}

/// Finds and shades the closest hit of each ray. It is a function of its own so that its large stack frame is not
/// repeated for each level of `trace`'s recursion.
#[simd]
#[inline(never)]
fn trace_step<S: Simd>(
    tracer: &mut Tracer<S>,
    wave: &mut Wave<S>,
    culling: Option<&CameraCulling<S>>,
    offspring: &mut Offspring<S>,
) {
    let world = tracer.world;
    let mut hits = PerPacket::new();
    let mut packets = PerPacket::new();
    for branch in &wave.branches {
        packets.push(LiveRays { rays: &branch.rays, live: branch.live });
    }
    let mut passed = PerPacket::new();
    if world.has_ghosts_or_absorption {
        passed.extend(wave.histories.iter().map(|history| &history.ghosts));
    }
    closest_hits_beyond(tracer.simd, world, &mut tracer.scratch, &packets, &passed, culling, &mut hits);
    drop(packets);
    drop(passed);
    if world.uniforms.far < FAR {
        for (branch, hit) in wave.branches.iter().zip(&mut hits).filter(|(branch, _)| branch.unreflected) {
            hit.discard(is_beyond_far_plane(world.uniforms, &branch.rays, hit.distance));
        }
    }
    if world.has_meshes_or_pbr && wave.branches.first().is_some_and(|first| first.depth >= world.uniforms.max_depth) {
        end_last_rays(tracer, wave, &mut hits);
    }
    for (branch, hit) in wave.branches.iter().zip(&hits) {
        tracer.counts.add_branch(branch.kind, branch.live);
        wave.sums.push(miss(tracer, branch, hit));
    }
    if world.has_meshes_or_pbr || world.needs_history {
        return shade_general(tracer, wave, &hits, offspring);
    }
    let mut phongs = PhongHits::new();
    for (packet, ((branch, hit), sum)) in wave.branches.iter().zip(&hits).zip(&mut wave.sums).enumerate() {
        let lanes = hit.found();
        if lanes.any_true() {
            let mut spawner = Spawner { packet, sum, children: &mut offspring.of_phong, histories: None };
            phongs.add(tracer, branch, hit, &surface_at(world, &branch.rays, hit, lanes), None, lanes, &mut spawner);
        }
    }
    phongs.light(tracer, &mut wave.sums);
}

/// Rays past the greatest depth only look for the sky. Those that something opaque stops bring nothing.
#[simd]
#[inline(never)]
fn end_last_rays<S: Simd>(tracer: &mut Tracer<S>, wave: &mut Wave<S>, hits: &mut [Hit<S>]) {
    for (packet, (branch, hit)) in wave.branches.iter_mut().zip(hits).enumerate() {
        let mut left = hit.found() & !is_within_depth(tracer.world, branch, wave.histories.get(packet));
        while left.any_true() {
            let (primitive, lanes) = take_equal_lanes(hit.primitive, &mut left);
            hit.discard(lanes);
            if !tracer.world.is_see_through(primitive) {
                tracer.counts.add_branch(branch.kind, lanes);
                branch.live &= !lanes;
                if let Some(recorder) = &mut tracer.recorder {
                    recorder.ray(branch, Vec3::ZERO, Outcome::Ended);
                }
            }
        }
    }
}

#[inline(always)]
fn is_within_depth<S: Simd>(world: &World, branch: &Branch<S>, history: Option<&History<S>>) -> Mask<S> {
    match history {
        Some(history) => (history.free_crossings + world.uniforms.max_depth).simd_gt(branch.depth),
        None => Mask::splat(branch.live.token(), branch.depth < world.uniforms.max_depth),
    }
}

/// The contribution of the rays that hit nothing.
#[inline(always)]
fn miss<S: Simd>(tracer: &mut Tracer<S>, branch: &Branch<S>, hit: &Hit<S>) -> Radiance<S> {
    let missed = branch.live & !hit.found();
    let mut sum = Radiance::none(tracer.simd);
    if missed.any_true() {
        if tracer.world.uniforms.hide_sky != 0 && branch.unreflected {
            sum.clear = only(missed, branch.throughput.dot(1.0 / 3.0));
        } else {
            sum.color.set(missed, sky_contribution(tracer.world, branch, missed));
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.ray(branch, sum.color.first(), Outcome::Sky);
        }
    }
    sum
}

/// What the sky adds to the pixel. The balance heuristic (Veach and Guibas 1995) weighs it against the samples of the
/// sky map that the previous hit took.
#[inline(always)]
fn sky_contribution<S: Simd>(world: &World, branch: &Branch<S>, lanes: Mask<S>) -> Vector<S> {
    let seen = eval_sky(world, branch.rays.direction, lanes);
    let contribution = branch.throughput * seen.radiance;
    if world.sky.is_some() { contribution * (branch.pdf / (branch.pdf + seen.pdf).max(1e-30)) } else { contribution }
}

/// The destination of the rays that one packet spawns.
pub struct Spawner<'a, S: Simd> {
    pub packet: usize,
    pub sum: &'a mut Radiance<S>,
    pub children: &'a mut Children<S>,
    /// Those of its reflected and its refracted rays, in a scene that needs them.
    pub histories: Option<&'a [History<S>; 2]>,
}

impl<S: Simd> Spawner<'_, S> {
    /// Queues the lanes of `branch` that are worth tracing. Those that are too deep or too faint take the sky's
    /// radiance.
    #[inline(always)]
    pub fn spawn(&mut self, tracer: &mut Tracer<S>, branch: Branch<S>) {
        self.spawn_or_look(tracer, branch, Mask::splat(tracer.simd, false));
    }

    /// Likewise, but where the lanes of `looks` are too deep they are still traced, to find whether they see the sky.
    #[inline(always)]
    pub fn spawn_or_look(&mut self, tracer: &mut Tracer<S>, mut branch: Branch<S>, looks: Mask<S>) {
        let kind = usize::from(branch.kind == RayKind::Refraction);
        let is_within = is_within_depth(tracer.world, &branch, self.histories.map(|histories| &histories[kind]));
        let uniforms = tracer.world.uniforms;
        let largest = branch.throughput.max_element();
        let nonzero = branch.live & largest.simd_gt(0.0);
        let least = if branch.depth > DEEP { uniforms.min_weight.max(DEEP_THROUGHPUT) } else { uniforms.min_weight };
        branch.live = nonzero & largest.simd_ge(least) & (is_within | looks);

        let ended = nonzero & !branch.live;
        if ended.any_true() {
            let seen = sky_contribution(tracer.world, &branch, ended);
            self.sum.color.set(ended, self.sum.color + seen);
            if let Some(recorder) = &mut tracer.recorder {
                recorder.ray(&branch, seen.first(), Outcome::Ended);
            }
        }
        if branch.live.any_true() {
            let wave = &mut self.children[kind];
            wave.get_or_insert_with(|| tracer.waves.take()).add_child(branch, self.packet);
        }
    }
}

/// The `pdf` of a ray that goes through a surface with this `weight`. Samples of the sky map count only where nothing
/// dims them, so only there is the ray still weighed against them.
#[inline(always)]
pub fn pdf_beyond<S: Simd>(parent: &Branch<S>, weight: Vector<S>) -> Float<S> {
    weight.min_element().simd_ge(1.0).select(parent.pdf, splat(parent.pdf.simd, FAR))
}
