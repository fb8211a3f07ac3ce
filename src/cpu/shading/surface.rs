//! From a hit to the surface there: its position, normals, colour and material.

use glam::{Vec3, Vec4};

use super::material::SurfaceMaterial;
use super::mesh_point::{MeshPoints, NormalMapPoint, varies};
use super::pattern::pattern_color;
use super::ray_cone::{RayCone, footprint, sample_share, triangle_curvature};
use super::shading_frame::{shading_frame, upright_axes};
use super::texture_mapping::texture_color;
use super::triangles::Triangles;
use crate::cpu::accel::closest_hit::{Hit, SPAWN_OFFSET};
use crate::cpu::accel::intersect::{flat_normal, height_above, solid_crossing};
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::{FAMILY, INSTANCE, OTHER, Rays, World};
use crate::pack::layout::{PackedMaterial, PackedShape};

/// If more lanes than this differ from the first, reading each lane's primitive is quicker than a loop over primitives.
const MOST_STRAY_LANES: u32 = 8;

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

/// The surface for `lanes`, none of which is on a mesh.
#[inline(always)]
pub fn surface_at<S: Simd>(world: &World, rays: &Rays<S>, hit: &Hit<S>, lanes: Mask<S>) -> Surface<S> {
    let mut points = ShapePoints::new(rays, hit);
    points.add_by_primitive(world, rays, hit, lanes);
    points.surface(rays, hit)
}

/// What the primitives say of a packet's hits. Of a mesh, that is only its colour and material.
struct ShapePoints<S: Simd> {
    point: Vector<S>,
    normal: Vector<S>,
    color: Vector<S>,
    material: Uint<S>,
    /// A sphere or a solid is, near the hit, the plane `normal · (p − center) = level`.
    center: Vector<S>,
    level: Float<S>,
    spheres: Mask<S>,
}

impl<S: Simd> ShapePoints<S> {
    #[inline(always)]
    fn new(rays: &Rays<S>, hit: &Hit<S>) -> Self {
        let simd = rays.token();
        let zero = Vector::splat(simd, Vec3::ZERO);
        Self {
            point: rays.direction.mul_add(hit.distance, rays.origin),
            normal: zero,
            color: zero,
            material: Uint::splat(simd, 0),
            center: zero,
            level: zero.x,
            spheres: Mask::splat(simd, false),
        }
    }

    /// This is the quicker way for rays that stay together, since they meet few primitives.
    #[inline(always)]
    fn add_by_primitive(&mut self, world: &World, rays: &Rays<S>, hit: &Hit<S>, mut left: Mask<S>) {
        let simd = rays.token();
        while left.any_true() {
            let (primitive, lanes) = take_equal_lanes(hit.primitive, &mut left);
            let appearance = world.appearance(primitive);
            self.color.set(lanes, appearance.color);
            self.material = lanes.select(Uint::splat(simd, appearance.material), self.material);
            if primitive & FAMILY == 0 {
                let sphere = world.bounding_sphere(primitive);
                self.center.set(lanes, sphere.center);
                self.level = lanes.select(splat(simd, sphere.radius), self.level);
                self.spheres |= lanes;
                continue;
            }
            if primitive & INSTANCE != 0 {
                continue;
            }
            let shape = world.shape(primitive);
            if shape.kind < PackedShape::TRIANGLE {
                let crossing = solid_crossing(simd, shape, rays);
                self.normal.set(lanes, solid_normal(shape, crossing.normal));
                self.center.set(lanes, shape.a);
                self.level = lanes.select(crossing.level, self.level);
                continue;
            }
            self.normal.set(lanes, flat_normal(shape));
            let height = height_above(shape, self.point);
            self.point.set(lanes, Vector::gray(-height).mul_add(flat_normal(shape), self.point));
            if shape.kind > PackedShape::PLANE {
                let uniforms = world.uniforms;
                let spread = if uniforms.orthographic != 0 { splat(simd, 1.0) } else { hit.distance + uniforms.near };
                let width = spread * (uniforms.pixel_size * uniforms.sample_size);
                self.color.set(lanes, pattern_color(simd, world, primitive, self.point, rays.direction, width));
            }
        }
    }

    /// This is the quicker way for scattered rays, and must come first. Returns the lanes that it leaves to the other:
    /// those on boxes, cylinders and patterns.
    #[inline(always)]
    fn add_by_lane(&mut self, world: &World, hit: &Hit<S>, lanes: Mask<S>) -> Mask<S> {
        let simd = lanes.token();
        let mut appearances = [Vec4::ZERO; LANES];
        // A sphere's centre and radius, or a plane's normal and level.
        let mut places = [Vec4::ZERO; LANES];
        let mut left = 0;
        for lane in ones(bits(lanes)) {
            let primitive = hit.primitive[lane];
            appearances[lane] = bytemuck::cast(*world.appearance(primitive));
            if primitive & FAMILY == 0 {
                places[lane] = bytemuck::cast(*world.bounding_sphere(primitive));
            } else if primitive & INSTANCE == 0 {
                let shape = world.shape(primitive);
                places[lane] = flat_normal(shape).extend(shape.size_x);
                left |= u64::from(!matches!(shape.kind, PackedShape::TRIANGLE | PackedShape::PLANE)) << lane;
            }
        }
        let left = Mask::from_bitmask(simd, left);
        let (color, material) = Vector::from_records(simd, &appearances);
        let (place, size) = Vector::from_records(simd, &places);
        self.color = color;
        self.material = material.to_bits();
        self.spheres = lanes & (hit.primitive & FAMILY).simd_eq(0);
        self.center = place;
        self.level = only(self.spheres, size);
        self.normal = place;
        let flats = lanes & !left & (hit.primitive & OTHER).simd_ne(0);
        self.point.set(flats, place.mul_add(size - self.point.dot(place), self.point));
        left
    }

    #[inline(always)]
    fn surface(&self, rays: &Rays<S>, hit: &Hit<S>) -> Surface<S> {
        let Self { mut point, mut normal, color, material, center, level, spheres } = *self;
        // Far along a ray the hit point is inexact, so it is projected back onto the surface.
        let solids = level.simd_gt(0.0);
        if solids.any_true() {
            let offset = point - center;
            normal.set(spheres, offset.normalize());
            let mut aside = normal.mul_add(-offset.dot(normal), offset);
            aside.set(spheres, 0.0);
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
    let mut points = ShapePoints::new(rays, hit);
    let mut left = hit.found();
    let mut strays = left;
    take_equal_lanes(hit.primitive, &mut strays);
    if count_lanes(strays) > MOST_STRAY_LANES {
        left = points.add_by_lane(world, hit, left);
    }
    points.add_by_primitive(world, rays, hit, left);
    let mut surface = points.surface(rays, hit);
    let mut material = SurfaceMaterial::gather(world, &surface, hit.found());

    let mut curvature = splat(rays.token(), 0.0);
    if cones.is_some() {
        let outside = only(points.spheres, finite_recip(points.level));
        curvature = surface.entering.select(outside, -outside);
    }
    let lanes = on_mesh(hit);
    let mut lacks_tangents = hit.found();
    if lanes.any_true() {
        let width = cones.as_ref().map(|[cone, _]| &cone.width);
        let of_meshes = add_meshes(rays, world, hit, triangle_hits, width, &mut surface, &mut material);
        curvature = lanes.select(of_meshes.curvature, curvature);
        lacks_tangents &= !of_meshes.has_tangents;
    }
    let textured = material.has(PackedMaterial::TEXTURED);
    if textured.any_true() {
        let width = cones.as_ref().map(|[cone, _]| cone.width);
        surface.color = surface.color * texture_color(textured, world, rays, hit, triangle_hits, &surface, width);
        material.params.color = surface.color;
    }
    if let Some(layers) = &mut material.layers {
        let outward = Vector::select(surface.entering, surface.smooth_normal, -surface.smooth_normal);
        layers.orient(lacks_tangents, upright_axes(outward));
    }
    if let Some(cones) = cones {
        let cos = saturate(-surface.shading_normal.dot(rays.direction));
        *cones = cones[0].scatter(cos, material.eta(surface.entering), curvature);
    }
    (surface, material)
}

struct MeshLanes<S: Simd> {
    /// It is found only where there are ray cones.
    curvature: Float<S>,
    has_tangents: Mask<S>,
}

/// Completes the lanes that are on meshes. `width` is that of their ray cones.
#[simd]
fn add_meshes<S: Simd>(
    rays: &Rays<S>,
    world: &World,
    hit: &Hit<S>,
    triangle_hits: &[TriangleHit; LANES],
    width: Option<&Float<S>>,
    surface: &mut Surface<S>,
    material: &mut SurfaceMaterial<S>,
) -> MeshLanes<S> {
    let lanes = on_mesh(hit);
    let triangles = Triangles::gather(world, hit.primitive, triangle_hits, lanes);
    let mut normal_map: Option<NormalMapPoint<S>> = None;
    let mut left = lanes;
    while left.any_true() {
        let (primitive, alike) = take_equal_lanes(hit.primitive, &mut left);
        if !varies(world, primitive) {
            continue;
        }
        let mut points = MeshPoints::new(world, primitive, triangle_hits, alike);
        if points.has_textures() {
            if let Some(&width) = width {
                points.widen(footprint(&triangles, rays.direction, width), sample_share(world.uniforms));
            }
            let own = world.material(primitive).layers as usize;
            if let Some(layers) = material.layers.as_mut().filter(|_| own != 0) {
                points.texture_layers(rays.token(), &world.layers[own], layers);
            }
        }
        if let Some(own) = points.normal_map() {
            normal_map.get_or_insert(own).set(alike, &own);
        }
        material.params.set(alike, &points.params());
    }

    let frame = shading_frame(&triangles, normal_map.as_ref(), rays, hit.distance);
    let spawn_offset = frame.geometric_normal * (hit.magnitude.max(frame.magnitude) * SPAWN_OFFSET);
    surface.color = material.params.color;
    surface.point.set(lanes, frame.point);
    surface.spawn_offset.set(lanes, spawn_offset);
    surface.smooth_normal.set(lanes, frame.smooth_normal);
    surface.shading_normal.set(lanes, frame.shading_normal);
    surface.shadow_origin.set(lanes, frame.point + spawn_offset + frame.bulge);
    surface.entering = lanes.select(frame.entering, surface.entering);
    if let Some(layers) = &mut material.layers {
        frame.orient_layers(lanes, normal_map.as_ref(), rays.direction, layers);
    }
    MeshLanes {
        curvature: if width.is_some() {
            triangle_curvature(&triangles, rays.direction)
        } else {
            splat(rays.token(), 0.0)
        },
        has_tangents: normal_map.as_ref().map_or(Mask::splat(rays.token(), false), |map| map.lanes),
    }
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
