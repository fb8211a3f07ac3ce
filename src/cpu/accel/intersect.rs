//! Ray intersection with the analytic shapes: spheres, planes, single triangles, boxes and cylinders.

use glam::Vec3;

use crate::cpu::math::*;
use crate::cpu::types::{OTHER, Rays, WITHIN_EDGES, World};
use crate::pack::layout::{PackedShape, Sphere};

/// A triangle's coordinates count towards its rounding error up to this many times the hit's distance. So triangles
/// that were meant to be coplanar still coincide, however their vertices were rounded.
const DISTANCE_WEIGHT: f32 = 4.0;

/// The part of each ray's line that is inside a primitive. A flat one has no `far` crossing: it is negative.
pub struct Span<S: Simd> {
    pub lanes: Mask<S>,
    pub near: Float<S>,
    pub far: Float<S>,
    /// The cosines of the angles to the normal, never negative.
    pub near_cos: Float<S>,
    pub far_cos: Float<S>,
    /// The size of the primitive's coordinates, which sets their rounding error.
    pub magnitude: Float<S>,
}

impl<S: Simd> Span<S> {
    /// The lanes that cross the surface at `near`, and at `far`, between their origin and `limit`.
    #[inline(always)]
    pub fn crossings_within(&self, limit: Float<S>) -> [Mask<S>; 2] {
        [self.lanes & is_within(self.near, limit), self.lanes & is_within(self.far, limit)]
    }
}

/// Where a line crosses a solid's surface, which there is the plane `normal · (p − centre) = level`.
#[derive(Clone, Copy)]
pub struct Crossing<S: Simd> {
    pub distance: Float<S>,
    pub normal: Vector<S>,
    pub level: Float<S>,
}

/// `None` if no ray in `live` meets the primitive ahead of its origin. Hits well past `limit` may be left out.
#[inline(always)]
pub fn intersect<S: Simd>(
    world: &World,
    primitive: u32,
    rays: &Rays<S>,
    live: Mask<S>,
    limit: Float<S>,
) -> Option<Span<S>> {
    if primitive & OTHER == 0 {
        return intersect_sphere(world.bounding_sphere(primitive), rays, live, limit);
    }
    let shape = world.shape(primitive);
    if shape.kind >= PackedShape::TRIANGLE {
        return intersect_flat(shape, rays, live, limit, primitive & WITHIN_EDGES != 0);
    }
    let [near, far, near_cos, far_cos] = solid_span(rays.token(), shape, rays);
    let lanes = live & near.simd_lt(far) & far.simd_gt(0.0);
    let magnitude = splat(rays.token(), shape.magnitude);
    lanes.any_true().then_some(Span { lanes, near, far, near_cos, far_cos, magnitude })
}

/// The occlusion test: the lanes that cross a primitive's surface within `limit`. It needs no normals, so it is much
/// cheaper than `intersect` for a box or cylinder.
#[inline(always)]
pub fn crosses<S: Simd>(world: &World, primitive: u32, rays: &Rays<S>, live: Mask<S>, limit: Float<S>) -> Mask<S> {
    if primitive & OTHER == 0 {
        return live & SphereChord::through(world.bounding_sphere(primitive), rays).ends_within(limit);
    }
    let shape = world.shape(primitive);
    if shape.kind >= PackedShape::TRIANGLE {
        return match intersect_flat(shape, rays, live, limit, false) {
            Some(span) => span.crossings_within(limit)[0],
            None => Mask::splat(limit.simd, false),
        };
    }
    let [near, far] = solid_distances(rays.token(), shape, rays, splat(limit.simd, 0.0));
    live & near.simd_lt(far) & (is_within(near, limit) | is_within(far, limit))
}

#[inline(always)]
fn is_within<S: Simd>(distance: Float<S>, limit: Float<S>) -> Mask<S> {
    distance.simd_gt(0.0) & distance.simd_lt(limit)
}

/// A line through a sphere, measured from its nearest point to the centre, which stays exact far away (Ray Tracing
/// Gems, chapter 7).
pub struct SphereChord<S: Simd> {
    middle: Float<S>,
    half_length_squared: Float<S>,
}

impl<S: Simd> SphereChord<S> {
    #[inline(always)]
    pub fn new(to_center: Vector<S>, radius_squared: Float<S>, direction: Vector<S>) -> Self {
        let middle = to_center.dot(direction);
        let Vector { x, y, z } = direction.mul_add(-middle, to_center);
        Self { middle, half_length_squared: (-x).mul_add(x, (-y).mul_add(y, (-z).mul_add(z, radius_squared))) }
    }

    #[inline(always)]
    pub fn through(sphere: &Sphere, rays: &Rays<S>) -> Self {
        let to_center = Vector::splat(rays.token(), sphere.center) - rays.origin;
        Self::new(to_center, splat(rays.token(), sphere.radius * sphere.radius), rays.direction)
    }

    /// Whether there is a chord, and some of it is ahead of the origin.
    #[inline(always)]
    pub fn is_ahead(&self) -> Mask<S> {
        let behind = self.middle.min(0.0);
        self.half_length_squared.simd_gt(behind * behind)
    }

    /// Whether one of its ends is between the origin and `limit`.
    #[inline(always)]
    pub fn ends_within(&self, limit: Float<S>) -> Mask<S> {
        let nearest = self.middle - self.middle.max(0.0).min(limit);
        let farthest = self.middle.max(-self.middle + limit);
        self.half_length_squared.simd_gt(nearest * nearest) & self.half_length_squared.simd_lt(farthest * farthest)
    }
}

#[inline(always)]
fn intersect_sphere<S: Simd>(sphere: &Sphere, rays: &Rays<S>, live: Mask<S>, limit: Float<S>) -> Option<Span<S>> {
    let chord = SphereChord::through(sphere, rays);
    let lanes = live & chord.is_ahead() & chord.middle.simd_le(limit + sphere.radius * 1.01);
    if !lanes.any_true() {
        return None;
    }
    let half_length = chord.half_length_squared.sqrt();
    let near = chord.middle - half_length;
    let far = chord.middle + half_length;
    let cos = half_length * sphere.radius.recip();
    Some(Span {
        lanes,
        near,
        far,
        near_cos: cos,
        far_cos: cos,
        magnitude: splat(rays.token(), sphere.center.abs().max_element() + sphere.radius),
    })
}

/// The unit normal of a plane or triangle.
#[inline(always)]
pub fn flat_normal(shape: &PackedShape) -> Vec3 {
    if shape.kind == PackedShape::TRIANGLE { shape.d } else { shape.b }
}

/// How far `point` is above a plane, or a triangle's plane.
#[inline(always)]
pub fn height_above<S: Simd>(shape: &PackedShape, point: Vector<S>) -> Float<S> {
    point.dot(flat_normal(shape)) - shape.size_x
}

#[inline(always)]
fn intersect_flat<S: Simd>(
    shape: &PackedShape,
    rays: &Rays<S>,
    live: Mask<S>,
    limit: Float<S>,
    within_edges: bool,
) -> Option<Span<S>> {
    let height = height_above(shape, rays.origin);
    let slope = rays.direction.dot(flat_normal(shape));
    let cos = slope.abs();
    let within_reach = (height.abs() - shape.magnitude * 1e-5).simd_lt(cos * limit);
    let mut lanes = live & (height * slope).simd_lt(0.0) & within_reach;
    if lanes.any_true() && shape.kind == PackedShape::TRIANGLE && !within_edges {
        lanes = hits_triangle(lanes, [shape.a, shape.b, shape.c], rays);
    }
    if !lanes.any_true() {
        return None;
    }
    let near = -height / slope;
    let far = splat(height.simd, -1.0);
    let mut magnitude = splat(height.simd, shape.magnitude);
    if shape.kind == PackedShape::TRIANGLE {
        magnitude = local_magnitude(shape.magnitude, rays.origin.abs().dot(shape.d.abs()), near);
    }
    Some(Span { lanes, near, far, near_cos: cos, far_cos: cos, magnitude })
}

/// The size of coordinates that sets a triangle's error at a hit. A huge triangle's plane is no less exact there than
/// the ray, whose origin has coordinates of size `origin_size`.
#[inline(always)]
pub fn local_magnitude<S: Simd>(magnitude: f32, origin_size: Float<S>, distance: Float<S>) -> Float<S> {
    distance.mul_add(DISTANCE_WEIGHT, origin_size).min(magnitude)
}

/// Projects the vertices along the ray, so that adjacent triangles compute the same projected edge.
#[simd]
fn hits_triangle<S: Simd>(lanes: Mask<S>, [a, b, c]: [Vec3; 3], rays: &Rays<S>) -> Mask<S> {
    let axes = rays.direction.tangents();
    edge_functions([project(a, rays, &axes), project(b, rays, &axes), project(c, rays, &axes)], lanes).1
}

#[inline(always)]
fn project<S: Simd>(vertex: Vec3, rays: &Rays<S>, axes: &(Vector<S>, Vector<S>)) -> [Float<S>; 2] {
    let (u, v) = axes;
    let offset = rays.origin - vertex;
    [offset.dot(*u), offset.dot(*v)]
}

/// The edge functions of a projected triangle at the origin, which are its unnormalised barycentrics, and those of
/// `lanes` where the origin is inside it.
///
/// Swapping an edge's ends negates its function exactly, so no ray slips between adjacent triangles (Woop et al. 2013).
/// A ray exactly on an edge is given to just one of them.
#[inline(always)]
pub fn edge_functions<S: Simd>([a, b, c]: [[Float<S>; 2]; 3], lanes: Mask<S>) -> ([Float<S>; 3], Mask<S>) {
    let areas = twice_areas([a, b, c]);
    let (mut least, mut most) = extremes(areas);
    if (lanes & (least.simd_eq(0.0) | most.simd_eq(0.0))).any_true() {
        (least, most) = extremes([break_tie(areas[0], b, c), break_tie(areas[1], c, a), break_tie(areas[2], a, b)]);
    }
    (areas, lanes & (least.simd_gt(0.0) | most.simd_lt(0.0)))
}

/// Twice the signed areas of the triangles between the origin and the edge opposite each vertex.
#[inline(always)]
pub fn twice_areas<S: Simd, F: SimdFloat<S>>([a, b, c]: [[F; 2]; 3]) -> [F; 3] {
    [b[0] * c[1] - b[1] * c[0], c[0] * a[1] - c[1] * a[0], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub fn extremes<S: Simd, F: SimdFloat<S>>([a, b, c]: [F; 3]) -> (F, F) {
    (a.min(b).min(c), a.max(b).max(c))
}

/// Gives an edge function of 0 the sign that it would have if the ray moved a little.
#[inline(always)]
fn break_tie<S: Simd>(area: Float<S>, [ax, ay]: [Float<S>; 2], [bx, by]: [Float<S>; 2]) -> Float<S> {
    area.simd_eq(0.0).select(ay.simd_eq(by).select(bx - ax, ay - by), area)
}

/// The distances of [`cross_solid`], and the cosines of their angles to the normals.
#[simd]
fn solid_span<S: Simd>(simd: S, shape: &PackedShape, rays: &Rays<S>) -> [Float<S>; 4] {
    let [near, far] = cross_solid(shape, rays, splat(simd, 0.0));
    [near.distance, far.distance, near.normal.dot(rays.direction).abs(), far.normal.dot(rays.direction).abs()]
}

#[simd]
pub fn solid_distances<S: Simd>(_: S, shape: &PackedShape, rays: &Rays<S>, margin: Float<S>) -> [Float<S>; 2] {
    let [near, far] = cross_solid(shape, rays, margin);
    [near.distance, far.distance]
}

/// Where the rays first cross a box or cylinder, ahead of their origins.
#[simd]
pub fn solid_crossing<S: Simd>(simd: S, shape: &PackedShape, rays: &Rays<S>) -> Crossing<S> {
    let [near, far] = cross_solid(shape, rays, splat(simd, 0.0));
    choose(near.distance.simd_gt(0.0), near, far)
}

/// Where the lines enter and leave a box or cylinder that is grown by `margin`. They miss if they leave first.
#[inline(always)]
fn cross_solid<S: Simd>(shape: &PackedShape, rays: &Rays<S>, margin: Float<S>) -> [Crossing<S>; 2] {
    let local = Rays { origin: rays.origin - shape.a, direction: rays.direction };
    if shape.kind == PackedShape::CYLINDER {
        return overlap(
            cross_slab(shape.b, margin + shape.size_x, &local),
            cross_tube(shape.b, margin + shape.size_y, &local),
        );
    }
    let [x, y, z] = shape.slabs();
    let across_x_and_y = overlap(cross_slab(x.0, margin + x.1, &local), cross_slab(y.0, margin + y.1, &local));
    overlap(across_x_and_y, cross_slab(z.0, margin + z.1, &local))
}

#[inline(always)]
fn overlap<S: Simd>([a_near, a_far]: [Crossing<S>; 2], [b_near, b_far]: [Crossing<S>; 2]) -> [Crossing<S>; 2] {
    [
        choose(a_near.distance.simd_gt(b_near.distance), a_near, b_near),
        choose(a_far.distance.simd_lt(b_far.distance), a_far, b_far),
    ]
}

#[inline(always)]
fn choose<S: Simd>(mask: Mask<S>, if_set: Crossing<S>, if_clear: Crossing<S>) -> Crossing<S> {
    Crossing {
        distance: mask.select(if_set.distance, if_clear.distance),
        normal: Vector::select(mask, if_set.normal, if_clear.normal),
        level: mask.select(if_set.level, if_clear.level),
    }
}

/// The space within `level` of the plane through the origin that is perpendicular to `axis`.
#[inline(always)]
fn cross_slab<S: Simd>(axis: Vec3, level: Float<S>, rays: &Rays<S>) -> [Crossing<S>; 2] {
    let inverse = finite_recip(rays.direction.dot(axis));
    let sign = splat(level.simd, 1.0).copysign(inverse);
    let height = rays.origin.dot(axis);
    let normal = Vector::gray(sign) * axis;
    [
        Crossing { distance: -(level.mul_add(sign, height)) * inverse, normal: -normal, level },
        Crossing { distance: level.mul_sub(sign, height) * inverse, normal, level },
    ]
}

/// The space within `level` of the line through the origin along `axis`.
#[inline(always)]
fn cross_tube<S: Simd>(axis: Vec3, level: Float<S>, rays: &Rays<S>) -> [Crossing<S>; 2] {
    let origin = Vector::gray(-rays.origin.dot(axis)).mul_add(axis, rays.origin);
    let direction = Vector::gray(-rays.direction.dot(axis)).mul_add(axis, rays.direction);
    let inverse_speed = direction.length_squared().max(1e-30).sqrt().recip();
    let heading = direction * inverse_speed;
    let middle = -origin.dot(heading);
    let nearest = heading.mul_add(middle, origin);
    // Rounding leaves a part along the axis, which would tilt the normal of a long, thin tube.
    let nearest = Vector::gray(-nearest.dot(axis)).mul_add(axis, nearest);
    // On a miss this is 0, so the line leaves as it enters.
    let half_chord = safe_sqrt(level.mul_sub(level, nearest.length_squared()));
    let inverse_level = level.recip();
    [
        Crossing {
            distance: (middle - half_chord) * inverse_speed,
            normal: heading.mul_add(-half_chord, nearest) * inverse_level,
            level,
        },
        Crossing {
            distance: (middle + half_chord) * inverse_speed,
            normal: heading.mul_add(half_chord, nearest) * inverse_level,
            level,
        },
    ]
}
