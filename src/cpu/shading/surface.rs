//! From a hit to the surface there: its place, normal, colour and material.

use glam::Vec3;

use crate::cpu::accel::closest_hit::{Hit, SPAWN_OFFSET};
use crate::cpu::accel::intersect::{flat_normal, height_above, solid_crossing};
use crate::cpu::simd::*;
use crate::cpu::types::{OTHER, Rays, World};
use crate::pack::layout::PackedShape;

/// A grid's lines take up this share of a square's side.
const GRID_LINE: f32 = 0.04;
/// The narrowest filter on a pattern, in periods. Narrower ones drown in rounding.
pub const SHARPEST_FILTER: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct Surface<S: Simd> {
    pub point: Vector<S>,
    /// A unit vector, turned to face the ray.
    pub normal: Vector<S>,
    /// Whether the ray came from outside.
    pub entering: Mask<S>,
    /// The normal without a mesh's normal texture.
    pub smooth: Vector<S>,
    /// From `point` to where reflected rays start.
    pub clearance: Vector<S>,
    pub shadow_origin: Vector<S>,
    pub color: Vector<S>,
    pub material: Uint<S>,
}

impl<S: Simd> Surface<S> {
    /// Where rays start that leave on the side that the ray came from (`side` 1), or on the other (−1).
    #[inline(always)]
    pub fn spawn_point(&self, side: f32) -> Vector<S> {
        self.clearance.mul_add(side, self.point)
    }
}

/// Takes the lanes that hold the same value as the first of `lanes` out of them, and returns both.
#[inline(always)]
pub fn take_alike<S: Simd>(values: Uint<S>, lanes: &mut Mask<S>) -> (u32, Mask<S>) {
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
    let (mut normal, mut color, mut material) = (zero, zero, Uint::splat(simd, 0));
    // Each surface is, near the hit, the plane `normal · (p − center) = level`.
    let (mut center, mut level) = (zero, zero.x);
    let mut spheres = Mask::splat(simd, false);

    while left.any_true() {
        let (primitive, lanes) = take_alike(hit.primitive, &mut left);
        let appearance = world.appearance(primitive);
        color.set(lanes, appearance.color);
        material = lanes.select(Uint::splat(simd, appearance.material), material);
        if primitive & OTHER == 0 {
            let sphere = world.ball(primitive);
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

    // Far along a ray the point is inexact, so it is put back on the surface.
    let solids = level.simd_gt(0.0);
    if solids.any_true() {
        let offset = point - center;
        normal.set(spheres, offset.normalize());
        let aside = Vector::select(spheres, zero, normal.mul_add(-offset.dot(normal), offset));
        point.set(solids, normal.mul_add(level, aside) + center);
    }
    let entering = normal.dot(rays.direction).simd_lt(0.0);
    let normal = Vector::select(entering, normal, -normal);
    let clearance = normal * (hit.magnitude.max(normal.abs().dot(point.abs())) * SPAWN_OFFSET);
    Surface { point, normal, smooth: normal, entering, clearance, shadow_origin: point + clearance, color, material }
}

/// Rounding tilts the normal of a thin tube along its axis, which over its length would put points inside it.
#[inline(always)]
fn solid_normal<S: Simd>(solid: &PackedShape, rough: Vector<S>) -> Vector<S> {
    let tilt = rough.dot(solid.b);
    Vector::gray(only(tilt.abs().simd_lt(0.5), -tilt)).mul_add(solid.b, rough).normalize()
}

/// A patterned plane's colour, averaged over where a ray `width` wide lands, so that the horizon does not shimmer.
#[simd]
pub fn pattern_color<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    point: Vector<S>,
    direction: Vector<S>,
    width: Float<S>,
) -> Vector<S> {
    let shape = world.shape(primitive);
    let (period, duty, shift) =
        if shape.kind == PackedShape::GRID { (1.0, GRID_LINE, GRID_LINE / 2.0) } else { (2.0, 0.5, 0.5) };
    let stretch = finite_recip(direction.dot(shape.b));
    let mut covered = [width; 2];
    for (covered, axis) in covered.iter_mut().zip([shape.c, shape.d]) {
        let frequency = (shape.size_y * period).recip();
        let slant = direction.dot(axis) * stretch;
        let filter = (width * frequency * slant.mul_add(slant, 1.0).sqrt()).max(SHARPEST_FILTER).min(1e3);
        *covered = pulses((point - shape.a).dot(axis).mul_add(frequency, shift), duty, filter);
    }
    let [across, along] = covered;
    let share = saturate(across + along - across * along * period);
    let appearance = world.info(primitive).appearance as usize;
    let (base, second) = (world.appearances[appearance].color, world.appearances[appearance + 1].color);
    Vector::splat(simd, second - base).mul_add(share, base)
}

/// The mean, over `filter` around `x`, of a wave that is 1 for the first `duty` of each unit and 0 for the rest.
#[inline(always)]
fn pulses<S: Simd>(x: Float<S>, duty: f32, filter: Float<S>) -> Float<S> {
    let phase = x - x.floor();
    let (from, to) = (filter.mul_add(-0.5, phase), filter.mul_add(0.5, phase));
    let (from_floor, to_floor) = (from.floor(), to.floor());
    (to_floor - from_floor).mul_add(duty, (to - to_floor).min(duty) - (from - from_floor).min(duty)) / (to - from)
}
