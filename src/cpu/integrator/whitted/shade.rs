//! Shades the hits of a wave, on either kind of material. Scenes that need no meshes, PBR materials or history take a
//! shorter way, in `trace`.

use super::history::{Arrival, History, arrive};
use super::pbr::{PbrHit, shade_pbr};
use super::phong::PhongHits;
use super::trace::{Offspring, Spawner};
use super::tracer::Tracer;
use super::wave::{Branch, Wave};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::counts::RayKind;
use crate::cpu::math::*;
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::shading::surface::{Surface, prefetch_corners, surface_and_material};
use crate::cpu::types::{PerPacket, Rays};
use crate::pack::layout::{FAR, PackedMaterial};

#[simd]
pub fn shade_general<S: Simd>(
    tracer: &mut Tracer<S>,
    wave: &mut Wave<S>,
    hits: &[Hit<S>],
    offspring: &mut Offspring<S>,
) {
    let Wave { branches, sums, cones, scattered_cones, histories, scattered_histories, .. } = wave;
    let Offspring { of_phong, of_pbr, passing, repeated } = offspring;
    let world = tracer.world;
    for (hit, triangle_hits) in hits.iter().zip(&tracer.scratch.triangle_hits) {
        prefetch_corners(world, hit, triangle_hits);
    }
    if world.has_textures {
        for (packet, branch) in branches.iter().enumerate() {
            if cones.len() == packet {
                cones.push(RayCone::from_camera(world.uniforms, branch.rays.direction));
            }
            scattered_cones.push([cones[packet].advance(hits[packet].distance); 2]);
        }
    }
    if world.needs_history {
        histories.resize(branches.len(), History::none(tracer.simd));
        scattered_histories.extend(histories.iter().map(|history| [*history; 2]));
    }
    let mut phongs = PhongHits::new();
    let mut pbrs = PerPacket::new();
    for (packet, (branch, hit)) in branches.iter_mut().zip(hits).enumerate() {
        if !hit.found().any_true() {
            continue;
        }
        let (surface, mut material) = surface_and_material(
            &branch.rays,
            world,
            hit,
            &tracer.scratch.triangle_hits[packet],
            scattered_cones.get_mut(packet),
        );
        let mut lanes = hit.found();
        let mut arrival = None;
        if let Some(histories) = scattered_histories.get_mut(packet) {
            let arrival = arrival.insert(arrive(lanes, world, branch, hit, &surface, &mut material, histories));
            lanes = arrival.real;
            if let Some([_, refracted]) = scattered_cones.get_mut(packet) {
                refracted.spread = arrival.unbent.select(cones[packet].spread, refracted.spread);
            }
            let live = hit.found() & arrival.other_colors.max_element().simd_gt(0.0);
            if live.any_true() {
                let again = Branch { throughput: arrival.other_colors, live, ..*branch };
                repeated.get_or_insert_with(|| tracer.waves.take()).add_child(again, packet);
            }
        }

        let branch = &*branch;
        let histories = scattered_histories.get(packet);
        let pbr_lanes = lanes & material.has(PackedMaterial::PBR);
        let phong_lanes = lanes & !pbr_lanes;
        if phong_lanes.any_true() {
            let mut spawner = Spawner { packet, sum: &mut sums[packet], children: of_phong, histories };
            phongs.add(tracer, branch, hit, &surface, histories.map(|_| &material), phong_lanes, &mut spawner);
        }
        if pbr_lanes.any_true() {
            pbrs.push(PbrHit::new(tracer, packet, branch, hit, &surface, material, pbr_lanes));
        }
        if let Some(arrival) = &arrival {
            let mut spawner = Spawner { packet, sum: &mut sums[packet], children: passing, histories };
            pass_through(tracer, branch, hit, &surface, arrival, &mut spawner);
        }
    }
    phongs.light(tracer, sums);
    shade_pbr(tracer, &pbrs, sums, scattered_histories, of_pbr);
}

/// Spawns what goes straight on at a false boundary or a Blinn-Phong ghost.
#[inline(always)]
fn pass_through<S: Simd>(
    tracer: &mut Tracer<S>,
    parent: &Branch<S>,
    hit: &Hit<S>,
    surface: &Surface<S>,
    arrival: &Arrival<S>,
    spawner: &mut Spawner<S>,
) {
    if let Some(recorder) = &mut tracer.recorder {
        if !arrival.real.any_true() {
            recorder.hit(parent, hit, surface, glam::Vec3::ZERO);
        }
        recorder.set_throughput(arrival.throughput.first());
    }
    let lanes = hit.found() & arrival.passing.max_element().simd_gt(0.0);
    if lanes.any_true() {
        let rays = Rays { origin: surface.spawn_point(-1.0), direction: parent.rays.direction };
        let is_undimmed = (arrival.throughput - arrival.passing).max_element().simd_le(0.0);
        let pdf = is_undimmed.select(parent.pdf, splat(tracer.simd, FAR));
        spawner.spawn(tracer, Branch { pdf, ..parent.child(RayKind::Refraction, rays, arrival.passing, lanes) });
    }
}
