//! The shading frame at a hit on a mesh: its exact position, and its geometric, interpolated and shading normals.

use glam::Vec3;

use super::material::LayerParams;
use super::mesh_point::{MeshPoints, NormalMapPoint};
use super::triangles::{Transform, Triangles};
use crate::cpu::accel::closest_hit::SPAWN_OFFSET;
use crate::cpu::accel::triangle::planes_through;
use crate::cpu::math::*;
use crate::cpu::types::Rays;

/// A reflected ray leaves a triangle at no less than this sine, however the shading normal leans.
const MIN_RISE: f32 = 0.01;

/// All is in packed space, and the normals face the ray.
pub struct ShadingFrame<S: Simd> {
    pub point: Vector<S>,
    /// The size of the numbers that give the point's height above its triangle, which sets that height's error.
    pub magnitude: Float<S>,
    /// The normal of the triangle's plane.
    pub geometric_normal: Vector<S>,
    /// Interpolated from the vertices.
    pub smooth_normal: Vector<S>,
    /// The smooth normal after normal mapping.
    pub shading_normal: Vector<S>,
    /// From the point to the curved surface that the vertices' normals imply.
    pub bulge: Vector<S>,
    pub entering: Mask<S>,
    /// A normal map's right and up, in the lanes that have tangents.
    axes: Option<[Vector<S>; 2]>,
}

impl<S: Simd> ShadingFrame<S> {
    /// Gives the layers in `lanes` their normal, and their tangent where the mesh has one.
    #[simd]
    #[inline(never)]
    pub fn orient_layers(
        &self,
        lanes: Mask<S>,
        normal_map: Option<&NormalMapPoint<S>>,
        direction: Vector<S>,
        layers: &mut LayerParams<S>,
    ) {
        let mut normal = self.smooth_normal;
        if let (Some(map), Some(axes)) = (normal_map, self.axes) {
            normal.set(map.lanes, mapped_normal(map.clearcoat_texel, axes, normal));
            layers.orient(map.lanes, axes);
        }
        layers.clearcoat_normal.set(lanes, ensure_valid_reflection(normal, self.geometric_normal, direction));
    }
}

/// The right and up of a picture that hangs upright on a surface. On a floor, right is +X.
#[inline(always)]
pub fn upright_axes<S: Simd>(outward: Vector<S>) -> [Vector<S>; 2] {
    let level = Vector { x: outward.z, y: splat(outward.x.simd, 0.0), z: -outward.x };
    let right = Vector::select(level.length_squared().simd_gt(1e-8), level.normalize(), Vec3::X.vector(level.y.simd));
    [right, outward.cross(right)]
}

#[inline(always)]
pub fn shading_frame<S: Simd>(
    triangles: &Triangles<S>,
    normal_map: Option<&NormalMapPoint<S>>,
    rays: &Rays<S>,
    distance: Float<S>,
) -> ShadingFrame<S> {
    let direction = rays.direction;
    let simd = direction.x.simd;
    let Triangles { packed_from_mesh: to_packed, mesh_from_packed: to_mesh, .. } = triangles;
    let [a, b, c] = triangles.positions;
    let [of_a, of_b, of_c] = triangles.barycentrics;
    let local = (b - a).mul_add(of_b, (c - a).mul_add(of_c, a));
    let near_point = onto_ray(to_packed.point(local), rays, distance);

    // The height is measured just as the next ray's test will measure it. Its error is bounded axis by axis, and
    // projected on the normal (pbrt-v4, section 6.8).
    let (own_normal, level) = planes_through(&triangles.positions);
    let gradient = to_mesh.normal_back(own_normal);
    let outward = unit(gradient, -direction);
    let packed_per_own = finite_recip(gradient.dot(outward));
    let height = (to_mesh.point(near_point).dot(own_normal) - level) * packed_per_own;
    let point = outward.mul_add(-height, near_point);
    let magnitude = to_mesh.abs().point(near_point.abs()).dot(own_normal.abs()) * packed_per_own;

    let entering = outward.dot(direction).simd_lt(0.0);
    let geometric_normal = Vector::select(entering, outward, -outward);
    let Some([at_a, at_b, at_c]) = triangles.normals else {
        let bulge = Vector::splat(simd, Vec3::ZERO);
        return ShadingFrame {
            point,
            magnitude,
            geometric_normal,
            smooth_normal: geometric_normal,
            shading_normal: geometric_normal,
            bulge,
            entering,
            axes: None,
        };
    };

    let turn = (at_b - at_a).mul_add(of_b, (at_c - at_a) * of_c);
    let blended = at_a + turn;
    // Some files' normals disagree with their winding, so the side is taken from the triangle.
    let smooth_normal = unit(to_mesh.normal_back(blended), geometric_normal);
    let side = splat(simd, 1.0).copysign(smooth_normal.dot(geometric_normal));
    // Shadow rays start above each vertex's tangent plane, which hides the facets at the shadow terminator (Hanika
    // 2021). Only the differences between the normals count, so a flat triangle has no bulge, however large it is.
    let mut bulge = Vector::splat(simd, Vec3::ZERO);
    for (corner, weight, normal) in [(a, of_a, at_a), (b, of_b, at_b), (c, of_c, at_c)] {
        let lift = ((corner - local).dot(normal - at_a - turn) * side).max(0.0);
        bulge = normal.mul_add(weight * lift * side, bulge);
    }
    let smooth_normal = smooth_normal * side;
    let mut normal = smooth_normal;
    let mut axes = None;
    if let Some(map) = normal_map {
        let [right, up] = tangent_axes(map, blended, to_packed);
        normal.set(map.lanes, mapped_normal(map.texel, *axes.insert([right * side, up * side]), normal));
    }
    let normal = ensure_valid_reflection(normal, geometric_normal, direction);
    ShadingFrame {
        point,
        magnitude,
        geometric_normal,
        smooth_normal,
        shading_normal: Vector::select(triangles.smooth, normal, geometric_normal),
        bulge: to_packed.vector(bulge),
        entering,
        axes,
    }
}

/// Clamps a point that was interpolated from a triangle's vertices to within rounding error of the point on the ray.
/// Interpolation is better in a small triangle, since it never leaves it, but is inexact in a long one.
#[inline(always)]
fn onto_ray<S: Simd>(blended: Vector<S>, rays: &Rays<S>, distance: Float<S>) -> Vector<S> {
    let on_ray = rays.direction.mul_add(distance, rays.origin);
    let error = (rays.origin.abs() + distance) * SPAWN_OFFSET;
    blended.clamp(on_ray - error, on_ray + error)
}

/// The cosine between the smooth normal and a direction in the mesh's space.
#[inline(always)]
pub fn cos_to_smooth_normal<S: Simd>(points: &MeshPoints<S>, direction: Vector<S>) -> Float<S> {
    unit(points.normal(), planes_through(&points.positions()).0).dot(direction).abs().min(1.0)
}

/// A normal map's right and up, in packed space. `blended` is the interpolated normal in the mesh's space.
#[inline(always)]
fn tangent_axes<S: Simd>(map: &NormalMapPoint<S>, blended: Vector<S>, to_packed: &Transform<S>) -> [Vector<S>; 2] {
    let bitangent = blended.cross(map.tangent) * splat(map.handedness.simd, 1.0).copysign(map.handedness);
    [unit(to_packed.vector(map.tangent), 0.0), unit(to_packed.vector(bitangent), 0.0)]
}

#[inline(always)]
fn mapped_normal<S: Simd>(texel: Vector<S>, [right, up]: [Vector<S>; 2], smooth_normal: Vector<S>) -> Vector<S> {
    unit(smooth_normal.mul_add(texel.z, right.mul_add(texel.x, up * texel.y)), smooth_normal)
}

/// Normalises a vector, or returns `otherwise` if it is zero. It scales by the largest coordinate first, so that a tiny
/// triangle's normal does not underflow.
#[inline(always)]
fn unit<S: Simd>(vector: Vector<S>, otherwise: impl IntoVector<S>) -> Vector<S> {
    let largest = vector.abs().max_element();
    Vector::select(largest.simd_gt(1e-36), (vector * largest.recip()).normalize(), otherwise.vector(largest.simd))
}

/// Turns the shading normal just enough that a ray reflected in it leaves the triangle (Keller et al. 2017, A.3).
#[inline(always)]
fn ensure_valid_reflection<S: Simd>(normal: Vector<S>, geometric_normal: Vector<S>, direction: Vector<S>) -> Vector<S> {
    let slope = normal.dot(direction);
    let mirrored = normal.mul_add(slope * -2.0, direction);
    let rise = mirrored.dot(geometric_normal);
    let turned = unit(
        unit(geometric_normal.mul_add((-rise + MIN_RISE).max(0.0), mirrored), geometric_normal) - direction,
        geometric_normal,
    );
    Vector::select(rise.simd_ge(MIN_RISE) & slope.simd_lt(0.0), normal, turned)
}
