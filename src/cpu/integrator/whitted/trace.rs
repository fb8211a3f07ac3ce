//! Follows a wave's trees of rays, depth first, and sums what they bring.

use glam::Vec3;

use super::inspect::{Outcome, RayKind};
use super::phong::PhongHits;
use super::shade::shade_in_detail;
use super::tracer::Tracer;
use super::wave::{Branch, Each, Radiance, Wave};
use crate::cpu::accel::closest_hit::{Hit, closest_hits};
use crate::cpu::accel::culling::view_list::View;
use crate::cpu::camera::is_beyond_far_plane;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::sky::sky;
use crate::cpu::shading::surface::surface_at;
use crate::cpu::simd::*;
use crate::cpu::types::{Rays, World};
use crate::pack::layout::FAR;

/// Glass doubles the rays at every hit. Past this depth, branches lighter than `DEEP_WEIGHT` end whatever the
/// settings say, which bounds a sample's work.
const DEEP: u32 = 12;
const DEEP_WEIGHT: f32 = 1e-4;

/// The reflected and the refracted rays that leave one kind of material.
pub type Children<S> = [Option<Box<Wave<S>>>; 2];

#[inline(always)]
pub fn camera_branch<S: Simd>(rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>) -> Branch<S> {
    let simd = rays.token();
    let (weight, blur, density) = (Vector::splat(simd, Vec3::ONE), splat(simd, 0.0), splat(simd, FAR));
    Branch { rays, weight, blur, density, sampler, live, depth: 0, kind: RayKind::Camera, straight: true }
}

/// Fills in the wave's sums.
#[simd]
pub fn trace<S: Simd>(tracer: &mut Tracer<S>, wave: &mut Wave<S>, view: Option<&View<S>>) {
    let mut children = [[None, None], [None, None]];
    follow(tracer, wave, view, &mut children);
    for mut child in children.into_iter().flatten().flatten() {
        if tracer.world.has_textures {
            child.inherit_cones(&wave.scattered_cones);
        }
        trace(tracer, &mut child, None);
        child.deliver(&mut wave.sums);
        tracer.buffers.give_back(child);
    }
}

/// One step of each ray. It is apart from `trace`, so that its large frame is not on the stack once for each bounce.
#[simd]
#[inline(never)]
fn follow<S: Simd>(
    tracer: &mut Tracer<S>,
    wave: &mut Wave<S>,
    view: Option<&View<S>>,
    children: &mut [Children<S>; 2],
) {
    let (world, mut hits) = (tracer.world, Each::new());
    closest_hits(tracer, &wave.branches, view, &mut hits);
    if world.uniforms.far < FAR {
        for (branch, hit) in wave.branches.iter().zip(&mut hits).filter(|(branch, _)| branch.straight) {
            hit.discard(is_beyond_far_plane(world.uniforms, &branch.rays, hit.distance));
        }
    }
    for (branch, hit) in wave.branches.iter().zip(&hits) {
        tracer.counts.add_branch(branch.kind, branch.live);
        wave.sums.push(miss(tracer, branch, hit));
    }
    if world.has_detail {
        return shade_in_detail(tracer, wave, &hits, children);
    }
    let mut phongs = PhongHits::new();
    for (packet, ((branch, hit), sum)) in wave.branches.iter().zip(&hits).zip(&mut wave.sums).enumerate() {
        let lanes = hit.found();
        if lanes.any_true() {
            let mut spawner = Spawner { packet, sum, children: &mut children[0] };
            phongs.add(tracer, branch, hit, &surface_at(world, &branch.rays, hit, lanes), lanes, &mut spawner);
        }
    }
    phongs.light(tracer, &mut wave.sums);
}

/// What the rays that hit nothing bring.
#[inline(always)]
fn miss<S: Simd>(tracer: &mut Tracer<S>, branch: &Branch<S>, hit: &Hit<S>) -> Radiance<S> {
    let (missed, mut sum) = (branch.live & !hit.found(), Radiance::none(tracer.simd));
    if missed.any_true() {
        if tracer.world.uniforms.hide_sky != 0 && branch.straight {
            sum.clear = only(missed, branch.weight.dot(1.0 / 3.0));
        } else {
            sum.color.set(missed, seen_sky(tracer.world, branch, missed));
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.ray(branch, sum.color.first(), Outcome::Sky);
        }
    }
    sum
}

/// What the sky adds to the pixel, less the part that rays to a map's bright places have brought already.
#[inline(always)]
fn seen_sky<S: Simd>(world: &World, branch: &Branch<S>, lanes: Mask<S>) -> Vector<S> {
    let seen = sky(world, branch.rays.direction, lanes);
    let weighted = branch.weight * seen.color;
    if world.sky.is_some() {
        weighted * (branch.density / (branch.density + seen.density).max(1e-30))
    } else {
        weighted
    }
}

/// Where one packet's children go.
pub struct Spawner<'a, S: Simd> {
    pub packet: usize,
    pub sum: &'a mut Radiance<S>,
    pub children: &'a mut Children<S>,
}

impl<S: Simd> Spawner<'_, S> {
    /// Queues the lanes of `branch` that matter. Those that are too deep or too faint see the sky instead.
    #[inline(always)]
    pub fn spawn(&mut self, tracer: &mut Tracer<S>, mut branch: Branch<S>) {
        let uniforms = tracer.world.uniforms;
        let heaviest = branch.weight.max_element();
        let weighty = branch.live & heaviest.simd_gt(0.0);
        let least = if branch.depth > DEEP { uniforms.min_weight.max(DEEP_WEIGHT) } else { uniforms.min_weight };
        branch.live = weighty & heaviest.simd_ge(least) & Mask::splat(tracer.simd, branch.depth < uniforms.max_depth);

        let ended = weighty & !branch.live;
        if ended.any_true() {
            let seen = seen_sky(tracer.world, &branch, ended);
            self.sum.color.set(ended, self.sum.color + seen);
            if let Some(recorder) = &mut tracer.recorder {
                recorder.ray(&branch, seen.first(), Outcome::Ended);
            }
        }
        if branch.live.any_true() {
            let wave = &mut self.children[usize::from(branch.kind == RayKind::Refraction)];
            wave.get_or_insert_with(|| tracer.buffers.empty_wave()).adopt(branch, self.packet);
        }
    }
}
