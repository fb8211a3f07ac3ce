//! Hits in scenes that have meshes or PBR materials. Other scenes never come here.

use glam::{Vec3A, Vec4};

use super::closest::{Hit, SPAWN_OFFSET};
use super::mesh_surface::{Finish, MeshPoint};
use super::pbr::{Pbr, shade_pbr};
use super::phong::shade_phong;
use super::sampling::Sampler;
use super::simd::*;
use super::surface::{Surface, surface_at};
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
    let (mut finishes, mut pbr_lanes) = ([Finish::default(); LANES], 0);
    let mut records = [[Vec4::ZERO; LANES]; 6];
    for lane in ones(bits(on_mesh)) {
        let packed = world.mesh(hit.primitive[lane]);
        for vertex in packed.triangles[tracer.piercings[lane].triangle as usize] {
            prefetch(simd, &packed.mesh().positions[vertex as usize]);
            packed.mesh().normals.get(vertex as usize).inspect(|normal| prefetch(simd, *normal));
        }
    }
    for lane in ones(bits(hit.found())) {
        let primitive = hit.primitive[lane];
        let material = world.material(primitive);
        pbr_lanes |= u64::from(material.has(Material::PBR)) << lane;
        if primitive & INSTANCE == 0 {
            finishes[lane] = Finish::plain(material, surface.color.lane(lane));
            continue;
        }
        let point = MeshPoint::new(world, primitive, tracer.piercings[lane]);
        let lie = point.lie(Vec3A::from(rays.direction.lane(lane)));
        finishes[lane] = point.finish();
        records[0][lane] = lie.point.extend(f32::from(u8::from(lie.entering)));
        records[1][lane] = lie.flat.extend(f32::from_bits(world.paint(primitive).material));
        for (column, value) in
            records[2..].iter_mut().zip([lie.smooth, lie.normal, lie.bulge, finishes[lane].color.into()])
        {
            column[lane] = value.extend(0.0);
        }
    }
    if on_mesh.any_true() {
        let ((point, entering), (flat, material)) =
            (Vector::from_records(simd, &records[0]), Vector::from_records(simd, &records[1]));
        let clearance = flat * (hit.magnitude * SPAWN_OFFSET);
        surface.point.set(on_mesh, point);
        surface.clearance.set(on_mesh, clearance);
        surface.smooth.set(on_mesh, Vector::from_records(simd, &records[2]).0);
        surface.normal.set(on_mesh, Vector::from_records(simd, &records[3]).0);
        surface.shadow_origin.set(on_mesh, point + clearance + Vector::from_records(simd, &records[4]).0);
        surface.color.set(on_mesh, Vector::from_records(simd, &records[5]).0);
        surface.entering = on_mesh.select(entering.simd_gt(0.0), surface.entering);
        surface.material = on_mesh.select(material.to_bits(), surface.material);
    }
    (surface, finishes, Mask::from_bitmask(simd, pbr_lanes))
}
