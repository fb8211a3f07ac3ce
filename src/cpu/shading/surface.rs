//! From a hit to the surface there: its position, normals, colour and material.

use bytemuck::Zeroable;
use glam::Vec3;

use super::material::{PbrParams, SurfaceMaterial};
use super::mesh_point::MeshPoints;
use super::pattern::pattern_color;
use super::ray_cone::{RayCone, footprint, sample_share, triangle_curvature};
use super::shading_frame::shading_frame;
use crate::cpu::accel::closest_hit::{Hit, SPAWN_OFFSET};
use crate::cpu::accel::intersect::{flat_normal, height_above, solid_crossing};
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::{INSTANCE, OTHER, Rays, World};
use crate::pack::layout::{PackedMaterial, PackedShape};

#[derive(Clone, Copy)]
pub struct Surface<S: Simd> {
    pub point: Vector<S>,
    /// The unit normal that BSDFs use, turned to face the ray.
    pub shading_normal: Vector<S>,
    /// Whether the ray came from outside.
    pub entering: Mask<S>,
    /// The shading normal without a mesh's normal map.
    pub smooth_normal: Vector<S>,
    /// From `point` to where reflected rays start, along the geometric normal.
    pub spawn_offset: Vector<S>,
    /// Where shadow rays start.
    pub shadow_origin: Vector<S>,
    pub color: Vector<S>,
    pub material: Uint<S>,
}

impl<S: Simd> Surface<S> {
    /// Where rays start that leave on the side that the ray came from (`side` 1), or on the other (−1).
    #[inline(always)]
    pub fn spawn_point(&self, side: f32) -> Vector<S> {
        self.spawn_offset.mul_add(side, self.point)
    }
}

/// Removes from `lanes` all those that hold the same value as its first. Returns that value and those lanes.
#[inline(always)]
pub fn take_equal_lanes<S: Simd>(values: Uint<S>, lanes: &mut Mask<S>) -> (u32, Mask<S>) {
    let value = values[bits(*lanes).trailing_zeros() as usize % LANES];
    let alike = *lanes & values.simd_eq(value);
    *lanes &= !alike;
    (value, alike)
}

/// The surface for the lanes in `left`, none of which is on a mesh.
///
/// A packet meets few primitives, so looping over them is cheaper than gathering by lane.
#[inline(always)]
pub fn surface_at<S: Simd>(world: &World, rays: &Rays<S>, hit: &Hit<S>, mut left: Mask<S>) -> Surface<S> {
    let simd = hit.distance.simd;
    let mut point = rays.direction.mul_add(hit.distance, rays.origin);
    let zero = Vector::splat(simd, Vec3::ZERO);
    let mut normal = zero;
    let mut color = zero;
    let mut material = Uint::splat(simd, 0);
    // Each surface is, near the hit, the plane `normal · (p − center) = level`.
    let mut center = zero;
    let mut level = zero.x;
    let mut spheres = Mask::splat(simd, false);

    while left.any_true() {
        let (primitive, lanes) = take_equal_lanes(hit.primitive, &mut left);
        let appearance = world.appearance(primitive);
        color.set(lanes, appearance.color);
        material = lanes.select(Uint::splat(simd, appearance.material), material);
        if primitive & OTHER == 0 {
            let sphere = world.bounding_sphere(primitive);
            center.set(lanes, sphere.center);
            level = lanes.select(splat(simd, sphere.radius), level);
            spheres |= lanes;
            continue;
        }
        let shape = world.shape(primitive);
        if shape.kind < PackedShape::TRIANGLE {
            let crossing = solid_crossing(simd, shape, rays);
            normal.set(lanes, solid_normal(shape, crossing.normal));
            center.set(lanes, shape.a);
            level = lanes.select(crossing.level, level);
            continue;
        }
        normal.set(lanes, flat_normal(shape));
        point.set(lanes, Vector::gray(-height_above(shape, point)).mul_add(flat_normal(shape), point));
        if shape.kind > PackedShape::PLANE {
            let uniforms = world.uniforms;
            let spread = if uniforms.orthographic != 0 { splat(simd, 1.0) } else { hit.distance + uniforms.near };
            let width = spread * (uniforms.pixel_size * uniforms.sample_size);
            color.set(lanes, pattern_color(simd, world, primitive, point, rays.direction, width));
        }
    }

    // Far along a ray the hit point is inexact, so it is projected back onto the surface.
    let solids = level.simd_gt(0.0);
    if solids.any_true() {
        let offset = point - center;
        normal.set(spheres, offset.normalize());
        let aside = Vector::select(spheres, zero, normal.mul_add(-offset.dot(normal), offset));
        point.set(solids, normal.mul_add(level, aside) + center);
    }
    let entering = normal.dot(rays.direction).simd_lt(0.0);
    let normal = Vector::select(entering, normal, -normal);
    let spawn_offset = normal * (hit.magnitude.max(normal.abs().dot(point.abs())) * SPAWN_OFFSET);
    Surface {
        point,
        shading_normal: normal,
        smooth_normal: normal,
        entering,
        spawn_offset,
        shadow_origin: point + spawn_offset,
        color,
        material,
    }
}

/// Rounding tilts the normal of a thin tube along its axis, which over its length would put points inside it.
#[inline(always)]
fn solid_normal<S: Simd>(solid: &PackedShape, rough: Vector<S>) -> Vector<S> {
    let tilt = rough.dot(solid.b);
    Vector::gray(only(tilt.abs().simd_lt(0.5), -tilt)).mul_add(solid.b, rough).normalize()
}

/// The surface at any kind of hit, and its material's PBR parameters.
///
/// With `cones`, textures are filtered. Both come in as the arriving ray's cone, and go out as the reflected and the
/// refracted ray's.
#[simd]
pub fn surface_and_material<S: Simd>(
    rays: &Rays<S>,
    world: &World,
    hit: &Hit<S>,
    triangle_hits: &[TriangleHit; LANES],
    cones: Option<&mut [RayCone<S>; 2]>,
) -> (Surface<S>, SurfaceMaterial<S>) {
    let simd = rays.token();
    let nothing = PackedMaterial { ior: 1.0, ..PackedMaterial::zeroed() };
    let mut surface = surface_at(world, rays, hit, hit.found() & !on_mesh(hit));
    let mut materials = SurfaceMaterial::new(&nothing, PbrParams::untextured(&nothing, surface.color));
    let mut left = hit.found();
    let mut curvature = splat(simd, 0.0);
    while left.any_true() {
        let (primitive, lanes) = take_equal_lanes(hit.primitive, &mut left);
        let material = world.material(primitive);
        if primitive & INSTANCE == 0 {
            materials.set(lanes, &SurfaceMaterial::new(material, PbrParams::untextured(material, surface.color)));
            if cones.is_some() && primitive & OTHER == 0 {
                let outside = finite_recip(splat(simd, world.bounding_sphere(primitive).radius));
                curvature = lanes.select(surface.entering.select(outside, -outside), curvature);
            }
            continue;
        }
        let instance = world.instance(primitive);
        let mut points = MeshPoints::new(world, primitive, triangle_hits, lanes);
        let corners = points.corners();
        if let Some([cone, _]) = &cones {
            curvature = lanes.select(triangle_curvature(&corners, instance, rays.direction), curvature);
            if points.has_textures() {
                points.widen(footprint(&corners, instance, rays.direction, cone.width), sample_share(world.uniforms));
            }
        }
        let params = points.params();
        materials.set(lanes, &SurfaceMaterial::new(material, params));
        surface.color.set(lanes, params.color);
        let frame = shading_frame(&points, &corners, instance, rays, hit.distance);
        let spawn_offset = frame.geometric_normal * (hit.magnitude.max(frame.magnitude) * SPAWN_OFFSET);
        surface.point.set(lanes, frame.point);
        surface.spawn_offset.set(lanes, spawn_offset);
        surface.smooth_normal.set(lanes, frame.smooth_normal);
        surface.shading_normal.set(lanes, frame.shading_normal);
        surface.shadow_origin.set(lanes, frame.point + spawn_offset + frame.bulge);
        surface.entering = lanes.select(frame.entering, surface.entering);
        surface.material = lanes.select(Uint::splat(simd, world.appearance(primitive).material), surface.material);
    }
    if let Some(cones) = cones {
        let cos = saturate(-surface.shading_normal.dot(rays.direction));
        *cones = cones[0].scatter(cos, materials.eta(surface.entering), curvature);
    }
    (surface, materials)
}

#[inline(always)]
fn on_mesh<S: Simd>(hit: &Hit<S>) -> Mask<S> {
    hit.found() & (hit.primitive & INSTANCE).simd_ne(0)
}

#[inline(always)]
pub fn prefetch_corners<S: Simd>(world: &World, hit: &Hit<S>, triangle_hits: &[TriangleHit; LANES]) {
    for lane in ones(bits(on_mesh(hit))) {
        let simd = hit.distance.simd;
        let packed = world.mesh(hit.primitive[lane]);
        for vertex in packed.triangles[triangle_hits[lane].triangle as usize] {
            prefetch(simd, &packed.mesh().positions[vertex as usize]);
            packed.mesh().normals.get(vertex as usize).inspect(|normal| prefetch(simd, *normal));
        }
    }
}
