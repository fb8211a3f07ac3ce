//! Follows a packet's tree of rays, depth first, and sums what they bring.

use glam::Vec3;

use super::closest::closest_hit;
use super::inspect::RayKind;
use super::lights::sky;
use super::sampling::Sampler;
use super::shade::{Shaded, direct_light, fresnel, indirect_light, shares};
use super::simd::*;
use super::surface::{Material, surface_at};
use super::types::{Rays, Tracer};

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
    let mut branch = Branch { rays, weight, live, depth: 0, path: 1, kind: RayKind::Camera, straight: true };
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
    let (world, direction) = (tracer.world, branch.rays.direction);
    let hit = closest_hit(tracer, &branch.rays, branch.live);
    let (lanes, missed) = (hit.found(), branch.live & !hit.found());
    if missed.any_true() {
        let hidden = world.frame.hide_sky != 0 && branch.straight;
        let seen = branch.weight * sky(world.frame, direction);
        if hidden {
            sum.clear += only(missed, branch.weight.dot(1.0 / 3.0));
        } else {
            sum.color.set(missed, sum.color + seen);
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.missed(branch, if hidden { Vec3::ZERO } else { seen.lane(0) });
        }
    }
    if !lanes.any_true() {
        return;
    }

    let surface = surface_at(world, &branch.rays, &hit);
    let material = Material::gather(world, surface.material, lanes);
    let shares = shares(&surface, &material, direction);
    let shaded = Shaded { lanes, direction, surface: &surface, material: &material, shares: &shares, sampler };
    let indirect = indirect_light(tracer, &shaded);
    if let Some(recorder) = &mut tracer.recorder {
        recorder.hit(branch, &hit, &shaded, indirect.lane(0));
    }
    let direct = direct_light(tracer, &shaded);
    sum.color.set(lanes, branch.weight.mul_add(indirect + direct, sum.color));
    if (lanes & (shares.mirror + material.transparency).simd_gt(0.0)).any_true() {
        scatter(tracer, branch, &shaded, sum);
    }
}

/// Makes the reflected and the refracted rays.
#[inline(always)]
fn scatter<S: Simd>(tracer: &mut Tracer<S>, parent: &Branch<S>, hit: &Shaded<S>, sum: &mut Radiance<S>) {
    let (surface, material, cos) = (hit.surface, hit.material, hit.shares.cos);
    let child = Branch { live: hit.lanes, depth: parent.depth + 1, path: parent.path << 1, ..*parent };
    let mut reflected = hit.shares.sheen * hit.shares.mirror;
    if (hit.lanes & material.transparency.simd_gt(0.0)).any_true() {
        let eta = surface.entering.select(material.ior.recip(), material.ior);
        let fresnel = fresnel(cos, eta);
        if let Some(recorder) = &mut tracer.recorder {
            recorder.glass(fresnel.reflectance[0], fresnel.cos_refracted[0]);
        }
        reflected += material.transparency * fresnel.reflectance;
        let weight = parent.weight * surface.color * (material.transparency * (-fresnel.reflectance + 1.0));
        let direction =
            surface.normal.mul_add(eta.mul_sub(cos, fresnel.cos_refracted), hit.direction * eta).normalize();
        let rays = Rays { origin: surface.spawn_point(-1.0), direction };
        spawn(tracer, Branch { rays, weight, path: child.path | 1, kind: RayKind::Refraction, ..child }, sum);
    }
    let direction = surface.normal.mul_add(cos * 2.0, hit.direction).normalize();
    let rays = Rays { origin: surface.spawn_point(1.0), direction };
    spawn(
        tracer,
        Branch { rays, weight: parent.weight * reflected, kind: RayKind::Reflection, straight: false, ..child },
        sum,
    );
}

/// Queues the lanes of `branch` that matter. Those that are too deep or too faint see the sky instead.
#[inline(always)]
fn spawn<S: Simd>(tracer: &mut Tracer<S>, mut branch: Branch<S>, sum: &mut Radiance<S>) {
    let frame = tracer.world.frame;
    let heaviest = branch.weight.max_element();
    let weighty = branch.live & heaviest.simd_gt(0.0);
    let least = if branch.depth > DEEP { frame.min_weight.max(DEEP_WEIGHT) } else { frame.min_weight };
    branch.live = weighty & heaviest.simd_ge(least) & Mask::splat(tracer.simd, branch.depth < frame.max_depth);

    let ended = weighty & !branch.live;
    if ended.any_true() {
        let seen = branch.weight * sky(frame, branch.rays.direction);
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
