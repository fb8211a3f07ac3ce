//! Hits in scenes that have meshes or PBR materials. Other scenes never come here.

use super::closest::{Hit, SPAWN_OFFSET};
use super::mesh::Piercing;
use super::mesh_lie::lie;
use super::mesh_surface::Finish;
use super::pbr::{Pbr, PbrHit, shade_pbr};
use super::phong::PhongHits;
use super::simd::*;
use super::surface::{Surface, surface_at, take_alike};
use super::trace::{Children, Spawner};
use super::types::{INSTANCE, Rays, Tracer, World};
use super::wave::{Branch, Each, Radiance};
use crate::pack::layout::Material;

#[simd]
pub fn shade_in_detail<S: Simd>(
    tracer: &mut Tracer<S>,
    branches: &[Branch<S>],
    hits: &[Hit<S>],
    sums: &mut [Radiance<S>],
    [of_phong, of_pbr]: &mut [Children<S>; 2],
) {
    let world = tracer.world;
    for (hit, piercings) in hits.iter().zip(&tracer.piercings) {
        prefetch_corners(world, hit, piercings);
    }
    let (mut phongs, mut pbrs) = (PhongHits::new(), Each::new());
    for (packet, (branch, hit)) in branches.iter().zip(hits).enumerate() {
        if !hit.found().any_true() {
            continue;
        }
        let (surface, finishes, pbr_lanes) = detailed_surface(&branch.rays, world, hit, &tracer.piercings[packet]);
        let phong_lanes = hit.found() & !pbr_lanes;
        if phong_lanes.any_true() {
            let mut spawner = Spawner { packet, sum: &mut sums[packet], children: of_phong };
            phongs.add(tracer, branch, hit, &surface, phong_lanes, &mut spawner);
        }
        if pbr_lanes.any_true() {
            let pbr = Pbr::gather(world, surface.material, &finishes, pbr_lanes);
            pbrs.push(PbrHit::new(tracer, (packet, branch), hit, &surface, pbr, pbr_lanes));
        }
    }
    phongs.light(tracer, sums);
    shade_pbr(tracer, &pbrs, sums, of_pbr);
}

#[inline(always)]
fn on_mesh<S: Simd>(hit: &Hit<S>) -> Mask<S> {
    hit.found() & (hit.primitive & INSTANCE).simd_ne(0)
}

#[inline(always)]
fn prefetch_corners<S: Simd>(world: &World, hit: &Hit<S>, piercings: &[Piercing; LANES]) {
    for lane in ones(bits(on_mesh(hit))) {
        let (simd, packed) = (hit.distance.simd, world.mesh(hit.primitive[lane]));
        for vertex in packed.triangles[piercings[lane].triangle as usize] {
            prefetch(simd, &packed.mesh().positions[vertex as usize]);
            packed.mesh().normals.get(vertex as usize).inspect(|normal| prefetch(simd, *normal));
        }
    }
}

/// The surface at any kind of hit, with the finish of each lane that has a PBR material, and those lanes.
#[simd]
pub fn detailed_surface<S: Simd>(
    rays: &Rays<S>,
    world: &World,
    hit: &Hit<S>,
    piercings: &[Piercing; LANES],
) -> (Surface<S>, [Finish; LANES], Mask<S>) {
    let simd = rays.token();
    let mut surface = surface_at(world, rays, hit, hit.found() & !on_mesh(hit));
    let (mut finishes, mut pbr_lanes) = ([Finish::default(); LANES], Mask::splat(simd, false));
    let mut left = hit.found();
    while left.any_true() {
        let (primitive, lanes) = take_alike(hit.primitive, &mut left);
        let material = world.material(primitive);
        pbr_lanes |= lanes & Mask::splat(simd, material.has(Material::PBR));
        if primitive & INSTANCE == 0 {
            ones(bits(lanes)).for_each(|lane| finishes[lane] = Finish::plain(material, surface.color.lane(lane)));
            continue;
        }
        let lie = lie(world, primitive, piercings, lanes, rays.direction, &mut finishes);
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
