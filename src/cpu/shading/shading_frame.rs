//! Where points of a mesh are in the scene, and which way they face.

use glam::{Mat3A, Vec3};

use super::mesh_point::{Corners, MeshPoints};
use crate::cpu::accel::closest_hit::SPAWN_OFFSET;
use crate::cpu::accel::triangle::planes_through;
use crate::cpu::simd::*;
use crate::cpu::types::Rays;
use crate::pack::mesh::PackedInstance;

/// A mirrored ray leaves a triangle at no less than this sine, however the normal leans.
const LEAST_RISE: f32 = 0.01;

/// In packed space. The normals face the ray.
pub struct Lie<S: Simd> {
    pub point: Vector<S>,
    /// The size of the numbers that give the point's height above its triangle, which sets that height's error.
    pub magnitude: Float<S>,
    /// The triangle's own normal.
    pub flat: Vector<S>,
    /// Blended from the vertices.
    pub smooth: Vector<S>,
    /// With the normal texture.
    pub normal: Vector<S>,
    /// From the point to the curved surface that the vertices' normals imply.
    pub bulge: Vector<S>,
    pub entering: Mask<S>,
}

#[inline(always)]
pub fn lie<S: Simd>(
    points: &MeshPoints<S>,
    corners: &Corners<S>,
    instance: &PackedInstance,
    rays: &Rays<S>,
    distance: Float<S>,
) -> Lie<S> {
    let direction = rays.direction;
    let simd = direction.x.simd;
    let (to_packed, normal_to_packed) =
        (instance.packed_from_mesh.matrix3, instance.mesh_from_packed.matrix3.transpose());
    let [a, b, c] = corners.positions;
    let [of_a, of_b, of_c] = points.weights();
    let local = (b - a).mul_add(of_b, (c - a).mul_add(of_c, a));
    let blended_point = local.transform(&to_packed) + Vec3::from(instance.packed_from_mesh.translation);
    let near_point = onto_ray(blended_point, rays, distance);

    // The height is measured just as the next ray's test will measure it. Its error is bounded axis by axis, and
    // projected on the normal (pbrt-v4, section 6.8).
    let (own_normal, level) = planes_through(&corners.positions);
    let (to_mesh, shift) = (instance.mesh_from_packed.matrix3, Vec3::from(instance.mesh_from_packed.translation));
    let gradient = own_normal.transform(&normal_to_packed);
    let outward = unit(gradient, -direction);
    let packed_per_own = finite_recip(gradient.dot(outward));
    let height = ((near_point.transform(&to_mesh) + shift).dot(own_normal) - level) * packed_per_own;
    let point = outward.mul_add(-height, near_point);
    let magnitude = (near_point.abs().transform(&to_mesh.abs()) + shift.abs()).dot(own_normal.abs()) * packed_per_own;

    let entering = outward.dot(direction).simd_lt(0.0);
    let flat = Vector::select(entering, outward, -outward);
    let Some([at_a, at_b, at_c]) = corners.normals else {
        let bulge = Vector::splat(simd, Vec3::ZERO);
        return Lie { point, magnitude, flat, smooth: flat, normal: flat, bulge, entering };
    };

    let turn = (at_b - at_a).mul_add(of_b, (at_c - at_a) * of_c);
    let blended = at_a + turn;
    // Some files' normals disagree with their winding, so the side is taken from the triangle.
    let smooth = unit(blended.transform(&normal_to_packed), flat);
    let side = splat(simd, 1.0).copysign(smooth.dot(flat));
    // Shadow rays start above each corner's tangent plane, which hides the facets at the terminator (Hanika 2021).
    // Only how the normals differ counts, so a flat triangle has no bulge, however large it is.
    let mut bulge = Vector::splat(simd, Vec3::ZERO);
    for (corner, weight, normal) in [(a, of_a, at_a), (b, of_b, at_b), (c, of_c, at_c)] {
        let lift = ((corner - local).dot(normal - at_a - turn) * side).max(0.0);
        bulge = normal.mul_add(weight * lift * side, bulge);
    }
    let normal = match points.bump() {
        Some(bump) => bumped(bump, blended, smooth, &to_packed),
        None => smooth,
    };
    let normal = keep_mirror_above(normal * side, flat, direction);
    Lie { point, magnitude, flat, smooth: smooth * side, normal, bulge: bulge.transform(&to_packed), entering }
}

/// Moves a blend of a triangle's corners to within rounding of the ray's own point.
///
/// The blend is the better in a small triangle, since it is never outside. In a long one it is far from exact.
#[inline(always)]
fn onto_ray<S: Simd>(blended: Vector<S>, rays: &Rays<S>, distance: Float<S>) -> Vector<S> {
    let on_ray = rays.direction.mul_add(distance, rays.origin);
    let error = (rays.origin.abs() + distance) * SPAWN_OFFSET;
    blended.clamp(on_ray - error, on_ray + error)
}

/// The cosine between the smooth normal and a direction in the mesh's space.
#[inline(always)]
pub fn smooth_cos<S: Simd>(points: &MeshPoints<S>, direction: Vector<S>) -> Float<S> {
    unit(points.normal(), planes_through(&points.positions()).0).dot(direction).abs().min(1.0)
}

/// The normal texture's normal. `blended` is the vertices' in the mesh's space, and `smooth` the same in packed space.
#[inline(always)]
fn bumped<S: Simd>(
    (along, handedness, texel): (Vector<S>, Float<S>, Vector<S>),
    blended: Vector<S>,
    smooth: Vector<S>,
    to_packed: &Mat3A,
) -> Vector<S> {
    let across = blended.cross(along) * splat(handedness.simd, 1.0).copysign(handedness);
    let sideways =
        unit(along.transform(to_packed), 0.0).mul_add(texel.x, unit(across.transform(to_packed), 0.0) * texel.y);
    unit(smooth.mul_add(texel.z, sideways), smooth)
}

/// Scales by the largest coordinate first, so that a tiny triangle's normal does not underflow.
#[inline(always)]
fn unit<S: Simd>(vector: Vector<S>, otherwise: impl IntoVector<S>) -> Vector<S> {
    let largest = vector.abs().max_element();
    Vector::select(largest.simd_gt(1e-36), (vector * largest.recip()).normalize(), otherwise.vector(largest.simd))
}

/// Turns `normal` just enough that a ray mirrored in it leaves the triangle (Keller et al. 2017, A.3).
#[inline(always)]
fn keep_mirror_above<S: Simd>(normal: Vector<S>, flat: Vector<S>, direction: Vector<S>) -> Vector<S> {
    let slope = normal.dot(direction);
    let mirrored = normal.mul_add(slope * -2.0, direction);
    let rise = mirrored.dot(flat);
    let turned = unit(unit(flat.mul_add((-rise + LEAST_RISE).max(0.0), mirrored), flat) - direction, flat);
    Vector::select(rise.simd_ge(LEAST_RISE) & slope.simd_lt(0.0), normal, turned)
}
