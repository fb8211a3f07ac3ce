//! Shades the hits of a wave, on either kind of material. Scenes without meshes or PBR materials take a shorter way, in
//! `trace`.

use super::pbr::{PbrHit, shade_pbr};
use super::phong::PhongHits;
use super::trace::{Children, Spawner};
use super::tracer::Tracer;
use super::wave::Wave;
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::math::*;
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::shading::surface::{prefetch_corners, surface_and_material};
use crate::cpu::types::PerPacket;
use crate::pack::layout::PackedMaterial;

#[simd]
pub fn shade_general<S: Simd>(
    tracer: &mut Tracer<S>,
    wave: &mut Wave<S>,
    hits: &[Hit<S>],
    children: &mut [Children<S>; 2],
) {
    let Wave { branches, sums, cones, scattered_cones, .. } = wave;
    let [of_phong, of_pbr] = children;
    let world = tracer.world;
    for (hit, triangle_hits) in hits.iter().zip(&tracer.scratch.triangle_hits) {
        prefetch_corners(world, hit, triangle_hits);
    }
    if world.has_textures {
        for (packet, branch) in branches.iter().enumerate() {
            if branch.depth == 0 {
                cones.push(RayCone::from_camera(world.uniforms, branch.rays.direction));
            }
            scattered_cones.push([cones[packet].advance(hits[packet].distance); 2]);
        }
    }
    let mut phongs = PhongHits::new();
    let mut pbrs = PerPacket::new();
    for (packet, (branch, hit)) in branches.iter().zip(hits).enumerate() {
        if !hit.found().any_true() {
            continue;
        }
        let (surface, material) = surface_and_material(
            &branch.rays,
            world,
            hit,
            &tracer.scratch.triangle_hits[packet],
            scattered_cones.get_mut(packet),
        );
        let pbr_lanes = material.has(PackedMaterial::PBR);
        let phong_lanes = hit.found() & !pbr_lanes;
        if phong_lanes.any_true() {
            let mut spawner = Spawner { packet, sum: &mut sums[packet], children: of_phong };
            phongs.add(tracer, branch, hit, &surface, phong_lanes, &mut spawner);
        }
        if pbr_lanes.any_true() {
            pbrs.push(PbrHit::new(tracer, packet, branch, hit, &surface, material, pbr_lanes));
        }
    }
    phongs.light(tracer, sums);
    shade_pbr(tracer, &pbrs, sums, of_pbr);
}
