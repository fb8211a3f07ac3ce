//! Hits in scenes that have meshes or PBR materials. Other scenes never come here.

use super::closest::{Hit, SPAWN_OFFSET};
use super::mesh_lie::lie;
use super::mesh_surface::Finish;
use super::pbr::{Pbr, shade_pbr};
use super::phong::shade_phong;
use super::sampling::Sampler;
use super::simd::*;
use super::surface::{Surface, surface_at, take_alike};
use super::trace::{Branch, Radiance};
use super::types::{INSTANCE, Rays, Tracer};
use crate::pack::layout::Material;

#[simd]
pub fn shade_in_detail<S: Simd>(
    tracer: &mut Tracer<S>,
    branch: &Branch<S>,
    hit: &Hit<S>,
    sampler: &Sampler<S>,
    sum: &mut Radiance<S>,
) {
    let (surface, finishes, pbr_lanes) = detailed_surface(tracer, &branch.rays, hit);
    let phong_lanes = hit.found() & !pbr_lanes;
    if phong_lanes.any_true() {
        shade_phong(tracer, branch, hit, &surface, phong_lanes, sampler, sum);
    }
    if pbr_lanes.any_true() {
        let pbr = Pbr::gather(tracer.world, surface.material, &finishes, pbr_lanes);
        shade_pbr(tracer, branch, hit, &surface, &pbr, pbr_lanes, sampler, sum);
    }
}

/// The surface at any kind of hit, with the finish of each lane that has a PBR material, and those lanes.
#[simd]
pub fn detailed_surface<S: Simd>(
    tracer: &Tracer<S>,
    rays: &Rays<S>,
    hit: &Hit<S>,
) -> (Surface<S>, [Finish; LANES], Mask<S>) {
    let (world, simd) = (tracer.world, tracer.simd);
    let on_mesh = hit.found() & (hit.primitive & INSTANCE).simd_ne(0);
    let mut surface = surface_at(world, rays, hit, hit.found() & !on_mesh);
    let (mut finishes, mut pbr_lanes) = ([Finish::default(); LANES], Mask::splat(simd, false));
    for lane in ones(bits(on_mesh)) {
        let packed = world.mesh(hit.primitive[lane]);
        for vertex in packed.triangles[tracer.piercings[lane].triangle as usize] {
            prefetch(simd, &packed.mesh().positions[vertex as usize]);
            packed.mesh().normals.get(vertex as usize).inspect(|normal| prefetch(simd, *normal));
        }
    }

    let mut left = hit.found();
    while left.any_true() {
        let (primitive, lanes) = take_alike(hit.primitive, &mut left);
        let material = world.material(primitive);
        pbr_lanes |= lanes & Mask::splat(simd, material.has(Material::PBR));
        if primitive & INSTANCE == 0 {
            ones(bits(lanes)).for_each(|lane| finishes[lane] = Finish::plain(material, surface.color.lane(lane)));
            continue;
        }
        let lie = lie(world, primitive, &tracer.piercings, lanes, rays.direction, &mut finishes);
        let clearance = lie.flat * (hit.magnitude * SPAWN_OFFSET);
        surface.point.set(lanes, lie.point);
        surface.clearance.set(lanes, clearance);
        surface.smooth.set(lanes, lie.smooth);
        surface.normal.set(lanes, lie.normal);
        surface.shadow_origin.set(lanes, lie.point + clearance + lie.bulge);
        surface.color.set(lanes, Vector::from_records(simd, &finishes.map(|finish| finish.color.extend(0.0))).0);
        surface.entering = lanes.select(lie.entering, surface.entering);
        surface.material = lanes.select(Uint::splat(simd, world.paint(primitive).material), surface.material);
    }
    (surface, finishes, pbr_lanes)
}
