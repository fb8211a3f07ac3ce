//! Follows a packet's tree of rays, depth first, and sums what they bring.

use glam::Vec3;

use super::closest::closest_hit;
use super::detail::shade_in_detail;
use super::inspect::RayKind;
use super::phong::shade_phong;
use super::sampling::Sampler;
use super::simd::*;
use super::sky::sky;
use super::surface::surface_at;
use super::types::{Rays, Tracer, World};
use crate::pack::layout::FAR;

/// Glass doubles the rays at every hit. Past this depth, branches lighter than `DEEP_WEIGHT` end whatever the
/// settings say, which bounds a sample's work.
const DEEP: u32 = 12;
const DEEP_WEIGHT: f32 = 1e-4;

/// Rays that are yet to be traced.
#[derive(Clone, Copy)]
pub struct Branch<S: Simd> {
    pub rays: Rays<S>,
    /// The share of what they bring that reaches the pixel.
    pub weight: Vector<S>,
    /// The GGX width of the lobe that they were drawn from.
    pub blur: Float<S>,
    /// The density with which they were drawn, for each ray that also sampled the sky; `FAR` if none did.
    pub density: Float<S>,
    pub live: Mask<S>,
    /// Surfaces hit before them.
    pub depth: u32,
    pub path: u32,
    pub kind: RayKind,
    /// Whether they came from the camera without a reflection.
    pub straight: bool,
}

/// Premultiplied colour, and the share of the pixel through which hidden sky would show.
#[derive(Clone, Copy)]
pub struct Radiance<S: Simd> {
    pub color: Vector<S>,
    pub clear: Float<S>,
}

impl<S: Simd> Radiance<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { color: Vector::splat(simd, Vec3::ZERO), clear: splat(simd, 0.0) }
    }
}

/// Adds one sample to `sum`.
#[simd]
pub fn trace<S: Simd>(
    tracer: &mut Tracer<S>,
    rays: Rays<S>,
    live: Mask<S>,
    mut sampler: Sampler<S>,
    sum: &mut Radiance<S>,
) {
    let weight = Vector::splat(tracer.simd, Vec3::ONE);
    let (blur, density) = (splat(tracer.simd, 0.0), splat(tracer.simd, FAR));
    let mut branch =
        Branch { rays, weight, blur, density, live, depth: 0, path: 1, kind: RayKind::Camera, straight: true };
    tracer.counts.camera += u64::from(bits(live).count_ones());
    loop {
        sampler.path = branch.path;
        follow(tracer, &branch, &sampler, sum);
        let Some(next) = tracer.branches.pop() else { return };
        branch = next;
    }
}

#[inline(always)]
fn follow<S: Simd>(tracer: &mut Tracer<S>, branch: &Branch<S>, sampler: &Sampler<S>, sum: &mut Radiance<S>) {
    let world = tracer.world;
    let hit = closest_hit(tracer, &branch.rays, branch.live, branch.depth == 0);
    let (lanes, missed) = (hit.found(), branch.live & !hit.found());
    if missed.any_true() {
        let hidden = world.frame.hide_sky != 0 && branch.straight;
        let mut seen = Vector::splat(tracer.simd, Vec3::ZERO);
        if hidden {
            sum.clear += only(missed, branch.weight.dot(1.0 / 3.0));
        } else {
            seen = seen_sky(world, branch, missed);
            sum.color.set(missed, sum.color + seen);
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.missed(branch, seen.lane(0));
        }
    }
    if !lanes.any_true() {
        return;
    }

    if world.has_detail {
        shade_in_detail(tracer, branch, &hit, sampler, sum);
    } else {
        shade_phong(tracer, branch, &hit, &surface_at(world, &branch.rays, &hit, lanes), lanes, sampler, sum);
    }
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

/// Queues the lanes of `branch` that matter. Those that are too deep or too faint see the sky instead.
#[inline(always)]
pub fn spawn<S: Simd>(tracer: &mut Tracer<S>, mut branch: Branch<S>, sum: &mut Radiance<S>) {
    let frame = tracer.world.frame;
    let heaviest = branch.weight.max_element();
    let weighty = branch.live & heaviest.simd_gt(0.0);
    let least = if branch.depth > DEEP { frame.min_weight.max(DEEP_WEIGHT) } else { frame.min_weight };
    branch.live = weighty & heaviest.simd_ge(least) & Mask::splat(tracer.simd, branch.depth < frame.max_depth);

    let ended = weighty & !branch.live;
    if ended.any_true() {
        let seen = seen_sky(tracer.world, &branch, ended);
        sum.color.set(ended, sum.color + seen);
        if let Some(recorder) = &mut tracer.recorder {
            recorder.ended(&branch, seen.lane(0));
        }
    }
    if branch.live.any_true() {
        let counter = if branch.kind == RayKind::Refraction {
            &mut tracer.counts.refraction
        } else {
            &mut tracer.counts.reflection
        };
        *counter += u64::from(bits(branch.live).count_ones());
        tracer.branches.push(branch);
    }
}
