//! How the image of a scene's material lies on each kind of shape, and on meshes.

use std::f32::consts::FRAC_1_PI;

use glam::{Vec2, Vec3, Vec4};

use super::ray_cone::sample_share;
use super::shading_frame::upright_axes;
use super::sky::arc_tangent;
use super::surface::{Surface, take_equal_lanes};
use super::texture::{Footprint, sample_texture};
use super::triangles::Triangles;
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::{FAMILY, INSTANCE, OTHER, Rays, World};
use crate::pack::layout::PackedShape;

/// One texture coordinate, and its gradient in packed space.
#[derive(Clone, Copy)]
struct Coordinate<S: Simd> {
    value: Float<S>,
    gradient: Vector<S>,
}

/// Across the image, and down it.
type Mapping<S> = [Coordinate<S>; 2];

impl<S: Simd> Coordinate<S> {
    #[inline(always)]
    fn linear(offset: Vector<S>, gradient: Vector<S>, start: f32) -> Self {
        Self { value: offset.dot(gradient) + start, gradient }
    }

    /// Turns about an axis, from the back by way of the left. `offset` starts on the axis.
    #[inline(always)]
    fn around(offset: Vector<S>, right: Vector<S>, front: Vector<S>) -> Self {
        let x = offset.dot(right);
        let z = offset.dot(front);
        let rate = x.mul_add(x, z * z).max(1e-30).recip() * (0.5 * FRAC_1_PI);
        Self { value: arc_tangent(x, z).mul_add(0.5 * FRAC_1_PI, 0.5), gradient: (right * z - front * x) * rate }
    }

    #[inline(always)]
    fn select(mask: Mask<S>, if_set: Self, if_clear: Self) -> Self {
        let gradient = Vector::select(mask, if_set.gradient, if_clear.gradient);
        Self { value: mask.select(if_set.value, if_clear.value), gradient }
    }
}

/// The colour of each lane's texture. With the `width` of their ray cones, it is filtered.
#[simd]
#[inline(never)]
pub fn texture_color<S: Simd>(
    mut left: Mask<S>,
    world: &World,
    rays: &Rays<S>,
    hit: &Hit<S>,
    triangle_hits: &[TriangleHit; LANES],
    surface: &Surface<S>,
    width: Option<Float<S>>,
) -> Vector<S> {
    let mut color = Vector::splat(left.token(), Vec3::ONE);
    // These steps along the surface span a ray's width.
    let normal = surface.smooth_normal;
    let slide = rays.direction * finite_recip(-rays.direction.dot(normal));
    let (across, up) = rays.direction.tangents();
    let steps = [slide.mul_add(across.dot(normal), across), slide.mul_add(up.dot(normal), up)];
    while left.any_true() {
        let (primitive, lanes) = take_equal_lanes(hit.primitive, &mut left);
        let material = world.material(primitive);
        let texture = &world.textures[material.texture as usize];
        let image = texture.mipmap.level(0);
        let aspect = image.width as f32 / image.height as f32;
        let [u, v] = match primitive & FAMILY {
            INSTANCE => on_mesh(world, hit, primitive, triangle_hits, lanes, surface, aspect),
            OTHER => on_shape(world.shape(primitive), surface, aspect),
            _ => on_sphere(surface.point - world.bounding_sphere(primitive).center),
        };
        let repeats = material.texture_repeats;
        let mut footprint = None;
        if let Some(width) = width {
            let [first, second] = [steps[0] * (width * repeats), steps[1] * (width * repeats)];
            let gradients =
                [[u.gradient.dot(first), v.gradient.dot(first)], [u.gradient.dot(second), v.gradient.dot(second)]];
            footprint = Some(Footprint { gradients, sample_share: sample_share(world.uniforms) });
        }
        let uv = [u.value * repeats, v.value * repeats];
        color.set(lanes, sample_texture(lanes, texture, texture.mipmap.encoding, &uv, footprint.as_ref()).0);
    }
    color
}

/// As on a globe whose north is +Y, with the middle of the image towards +Z.
#[inline(always)]
fn on_sphere<S: Simd>(offset: Vector<S>) -> Mapping<S> {
    let simd = offset.x.simd;
    let level = offset.x.mul_add(offset.x, offset.z * offset.z).sqrt();
    let gradient = upright_axes(offset.normalize())[1] * (offset.length_squared().sqrt().recip() * -FRAC_1_PI);
    [
        Coordinate::around(offset, Vector::splat(simd, Vec3::X), Vector::splat(simd, Vec3::Z)),
        Coordinate { value: arc_tangent(level, offset.y) * FRAC_1_PI, gradient },
    ]
}

/// A flat shape is tiled from its first point. A box has the image on each face, and a cylinder on each end and around
/// its side.
#[inline(always)]
fn on_shape<S: Simd>(shape: &PackedShape, surface: &Surface<S>, aspect: f32) -> Mapping<S> {
    let offset = surface.point - shape.a;
    let normal = surface.smooth_normal;
    if shape.kind >= PackedShape::TRIANGLE {
        return tiled(offset, upright_axes(normal), aspect);
    }
    let outward = Vector::select(surface.entering, normal, -normal);
    if shape.kind == PackedShape::BOX {
        let packed_from_box = glam::Mat3A::from_cols(shape.b.into(), shape.c.into(), shape.b.cross(shape.c).into());
        let [right, up] = upright_axes(outward.transform(&packed_from_box.transpose()));
        let per_edge = 0.5 / shape.d;
        return centered(
            offset,
            [(right * per_edge).transform(&packed_from_box), (up * per_edge).transform(&packed_from_box)],
        );
    }
    let axis = Vector::splat(offset.x.simd, shape.b);
    let [right, up] = upright_axes(outward);
    let [end_u, end_v] = centered(offset, [right * (0.5 / shape.size_y), up * (0.5 / shape.size_y)]);
    let [right, back] = upright_axes(axis);
    let is_end = outward.dot(axis).abs().simd_gt(0.5);
    [
        Coordinate::select(is_end, end_u, Coordinate::around(offset, right, -back)),
        Coordinate::select(is_end, end_v, Coordinate::linear(offset, axis * (-0.5 / shape.size_x), 0.5)),
    ]
}

/// By the mesh's first set of coordinates. A mesh that has none is tiled from the nearest of its own axes.
#[inline(always)]
fn on_mesh<S: Simd>(
    world: &World,
    hit: &Hit<S>,
    primitive: u32,
    triangle_hits: &[TriangleHit; LANES],
    lanes: Mask<S>,
    surface: &Surface<S>,
    aspect: f32,
) -> Mapping<S> {
    let simd = lanes.token();
    let triangles = Triangles::gather(world, hit.primitive, triangle_hits, lanes);
    let Triangles { packed_from_mesh: to_packed, mesh_from_packed: to_mesh, .. } = &triangles;
    let packed = world.mesh(primitive);
    let uvs = &packed.mesh().uvs[0];
    if uvs.is_empty() {
        let normal = to_packed.normal_back(surface.smooth_normal);
        let size = normal.abs();
        let is_x = size.x.simd_ge(size.y.max(size.z));
        let is_y = !is_x & size.y.simd_ge(size.z);
        let nearest = Vector { x: only(is_x, normal.x), y: only(is_y, normal.y), z: only(!(is_x | is_y), normal.z) };
        let [right, up] = upright_axes(nearest.normalize());
        let lengths = [to_packed.vector(right).length_squared().sqrt(), to_packed.vector(up).length_squared().sqrt()];
        let [u, v] = tiled(to_mesh.point(surface.point), [right * lengths[0], up * lengths[1]], aspect);
        let u = Coordinate { gradient: to_mesh.normal_back(u.gradient), ..u };
        return [u, Coordinate { gradient: to_mesh.normal_back(v.gradient), ..v }];
    }

    let mut starts = [Vec4::ZERO; LANES];
    let mut edges = [Vec4::ZERO; LANES];
    for lane in ones(bits(lanes)) {
        let [a, b, c] = packed.triangles[triangle_hits[lane].triangle as usize].map(|vertex| uvs[vertex as usize]);
        starts[lane] = (a, Vec2::ZERO).into();
        edges[lane] = (b - a, c - a).into();
    }
    let [u_at_a, v_at_a, ..] = columns(simd, bytemuck::cast_ref(&starts));
    let [u_to_b, v_to_b, u_to_c, v_to_c] = columns(simd, bytemuck::cast_ref(&edges));
    let [a, b, c] = triangles.positions;
    let [to_b, to_c] = [to_packed.vector(b - a), to_packed.vector(c - a)];
    let normal = to_b.cross(to_c).normalize();
    let scale = finite_recip(to_b.dot(to_c.cross(normal)));
    // The gradients of the last two barycentrics.
    let [towards_b, towards_c] = [to_c.cross(normal) * scale, normal.cross(to_b) * scale];
    let [_, of_b, of_c] = triangles.barycentrics;
    [
        Coordinate {
            value: u_to_b.mul_add(of_b, u_to_c.mul_add(of_c, u_at_a)),
            gradient: towards_b.mul_add(u_to_b, towards_c * u_to_c),
        },
        Coordinate {
            value: v_to_b.mul_add(of_b, v_to_c.mul_add(of_c, v_at_a)),
            gradient: towards_b.mul_add(v_to_b, towards_c * v_to_c),
        },
    ]
}

/// The image keeps its `aspect`, and has its lower left corner where `offset` starts.
#[inline(always)]
fn tiled<S: Simd>(offset: Vector<S>, [right, up]: [Vector<S>; 2], aspect: f32) -> Mapping<S> {
    [Coordinate::linear(offset, right, 0.0), Coordinate::linear(offset, up * -aspect, 0.0)]
}

/// The image has its middle where `offset` starts. The axes are divided by its sides.
#[inline(always)]
fn centered<S: Simd>(offset: Vector<S>, [right, up]: [Vector<S>; 2]) -> Mapping<S> {
    [Coordinate::linear(offset, right, 0.5), Coordinate::linear(offset, -up, 0.5)]
}
