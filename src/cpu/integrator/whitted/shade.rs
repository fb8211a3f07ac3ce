//! Hits in scenes that have meshes or PBR materials. Other scenes never come here.

use bytemuck::Zeroable;

use super::pbr::{Pbr, PbrHit, shade_pbr};
use super::phong::PhongHits;
use super::trace::{Children, Spawner};
use super::tracer::Tracer;
use super::wave::{Each, Wave};
use crate::cpu::accel::closest_hit::{Hit, SPAWN_OFFSET};
use crate::cpu::accel::triangle::Piercing;
use crate::cpu::shading::mesh_point::{Finish, MeshPoints};
use crate::cpu::shading::ray_cone::{RayCone, footprint, sample_share, triangle_curvature};
use crate::cpu::shading::shading_frame::lie;
use crate::cpu::shading::surface::{Surface, surface_at, take_alike};
use crate::cpu::simd::*;
use crate::cpu::types::{INSTANCE, OTHER, Rays, World};
use crate::pack::layout::PackedMaterial;

#[simd]
pub fn shade_in_detail<S: Simd>(
    tracer: &mut Tracer<S>,
    Wave { branches, sums, cones, scattered_cones, .. }: &mut Wave<S>,
    hits: &[Hit<S>],
    [of_phong, of_pbr]: &mut [Children<S>; 2],
) {
    let world = tracer.world;
    for (hit, piercings) in hits.iter().zip(&tracer.piercings) {
        prefetch_corners(world, hit, piercings);
    }
    if world.has_textures {
        for (packet, branch) in branches.iter().enumerate() {
            if branch.depth == 0 {
                cones.push(RayCone::from_camera(world.uniforms, branch.rays.direction));
            }
            scattered_cones.push([cones[packet].advance(hits[packet].distance); 2]);
        }
    }
    let (mut phongs, mut pbrs) = (PhongHits::new(), Each::new());
    for (packet, (branch, hit)) in branches.iter().zip(hits).enumerate() {
        if !hit.found().any_true() {
            continue;
        }
        let (surface, pbr) =
            detailed_surface(&branch.rays, world, hit, &tracer.piercings[packet], scattered_cones.get_mut(packet));
        let pbr_lanes = pbr.has(PackedMaterial::PBR);
        let phong_lanes = hit.found() & !pbr_lanes;
        if phong_lanes.any_true() {
            let mut spawner = Spawner { packet, sum: &mut sums[packet], children: of_phong };
            phongs.add(tracer, branch, hit, &surface, phong_lanes, &mut spawner);
        }
        if pbr_lanes.any_true() {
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

/// The surface at any kind of hit, and its material as far as that is PBR.
///
/// With `cones`, textures are filtered. Both come as the arriving cone, and leave as the reflected and the refracted.
#[simd]
pub fn detailed_surface<S: Simd>(
    rays: &Rays<S>,
    world: &World,
    hit: &Hit<S>,
    piercings: &[Piercing; LANES],
    cones: Option<&mut [RayCone<S>; 2]>,
) -> (Surface<S>, Pbr<S>) {
    let (simd, nothing) = (rays.token(), PackedMaterial { ior: 1.0, ..PackedMaterial::zeroed() });
    let mut surface = surface_at(world, rays, hit, hit.found() & !on_mesh(hit));
    let (mut pbr, mut left) = (Pbr::new(&nothing, Finish::plain(&nothing, surface.color)), hit.found());
    let mut curvature = splat(simd, 0.0);
    while left.any_true() {
        let (primitive, lanes) = take_alike(hit.primitive, &mut left);
        let material = world.material(primitive);
        if primitive & INSTANCE == 0 {
            pbr.set(lanes, &Pbr::new(material, Finish::plain(material, surface.color)));
            if cones.is_some() && primitive & OTHER == 0 {
                let outside = finite_recip(splat(simd, world.ball(primitive).radius));
                curvature = lanes.select(surface.entering.select(outside, -outside), curvature);
            }
            continue;
        }
        let instance = world.instance(primitive);
        let mut points = MeshPoints::new(world, primitive, piercings, lanes);
        let corners = points.corners();
        if let Some([cone, _]) = &cones {
            curvature = lanes.select(triangle_curvature(&corners, instance, rays.direction), curvature);
            if points.has_textures() {
                points.widen(footprint(&corners, instance, rays.direction, cone.width), sample_share(world.uniforms));
            }
        }
        let finish = points.finish();
        pbr.set(lanes, &Pbr::new(material, finish));
        surface.color.set(lanes, finish.color);
        let lie = lie(&points, &corners, instance, rays, hit.distance);
        let clearance = lie.flat * (hit.magnitude.max(lie.magnitude) * SPAWN_OFFSET);
        surface.point.set(lanes, lie.point);
        surface.clearance.set(lanes, clearance);
        surface.smooth.set(lanes, lie.smooth);
        surface.normal.set(lanes, lie.normal);
        surface.shadow_origin.set(lanes, lie.point + clearance + lie.bulge);
        surface.entering = lanes.select(lie.entering, surface.entering);
        surface.material = lanes.select(Uint::splat(simd, world.appearance(primitive).material), surface.material);
    }
    if let Some(cones) = cones {
        let cos = saturate(-surface.normal.dot(rays.direction));
        *cones = cones[0].scatter(cos, pbr.relative_index(surface.entering), curvature);
    }
    (surface, pbr)
}
