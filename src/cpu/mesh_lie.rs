//! Where points of a mesh are in the scene, and which way they face.

use glam::{Mat3A, Vec3, Vec4};

use super::mesh::Piercing;
use super::mesh_surface::{Finish, MeshPoint};
use super::simd::*;
use super::types::World;

/// A mirrored ray leaves a triangle at no less than this sine, however the normal leans.
const LEAST_RISE: f32 = 0.01;

/// In packed space. The normals face the ray.
pub struct Lie<S: Simd> {
    pub point: Vector<S>,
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

/// For `lanes`, which are all on one instance. It also looks up their `finishes`.
#[inline(always)]
pub fn lie<S: Simd>(
    world: &World,
    primitive: u32,
    piercings: &[Piercing; LANES],
    lanes: Mask<S>,
    direction: Vector<S>,
    finishes: &mut [Finish; LANES],
) -> Lie<S> {
    let (simd, mesh, instance) = (lanes.token(), world.mesh(primitive).mesh(), world.instance(primitive));
    let (mut corners, mut normals, mut bumps) =
        ([[Vec4::ZERO; LANES]; 3], [[Vec4::ZERO; LANES]; 3], [[Vec4::ZERO; LANES]; 2]);
    let mut has_bumps = false;
    for lane in ones(bits(lanes)) {
        let point = MeshPoint::new(world, primitive, piercings[lane]);
        set_lane(&mut corners, lane, point.at_corners(&mesh.positions));
        if !mesh.normals.is_empty() {
            set_lane(&mut normals, lane, point.at_corners(&mesh.normals));
        }
        if let Some(bump) = point.bump() {
            set_lane(&mut bumps, lane, bump);
            has_bumps = true;
        }
        finishes[lane] = point.finish();
    }

    let (to_packed, normal_to_packed) =
        (instance.packed_from_mesh.matrix3, instance.mesh_from_packed.matrix3.transpose());
    let [(a, of_a), (b, of_b), (c, of_c)] = by_corner(simd, &corners);
    let local = (b - a).mul_add(of_b, (c - a).mul_add(of_c, a));
    let point = local.transform(&to_packed) + Vec3::from(instance.packed_from_mesh.translation);
    let outward = unit(unit((b - a).cross(c - a), Vec3::Z).transform(&normal_to_packed), -direction);
    let entering = outward.dot(direction).simd_lt(0.0);
    let flat = Vector::select(entering, outward, -outward);
    if mesh.normals.is_empty() {
        return Lie { point, flat, smooth: flat, normal: flat, bulge: Vector::splat(simd, Vec3::ZERO), entering };
    }

    let [(at_a, _), (at_b, _), (at_c, _)] = by_corner(simd, &normals);
    let blended = at_a.mul_add(of_a, at_b.mul_add(of_b, at_c * of_c));
    // Some files' normals disagree with their winding, so the side is taken from the triangle.
    let smooth = unit(blended.transform(&normal_to_packed), flat);
    let side = splat(simd, 1.0).copysign(smooth.dot(flat));
    // Shadow rays start above each corner's tangent plane, which hides the facets at the terminator (Hanika 2021).
    let mut bulge = Vector::splat(simd, Vec3::ZERO);
    for (corner, weight, normal) in [(a, of_a, at_a * side), (b, of_b, at_b * side), (c, of_c, at_c * side)] {
        bulge = normal.mul_add(weight * (corner - local).dot(normal).max(0.0), bulge);
    }
    let normal = if has_bumps { bumped(&bumps, blended, smooth, &to_packed) } else { smooth };
    let normal = keep_mirror_above(normal * side, flat, direction);
    Lie { point, flat, smooth: smooth * side, normal, bulge: bulge.transform(&to_packed), entering }
}

#[inline(always)]
fn set_lane<const N: usize>(columns: &mut [[Vec4; LANES]; N], lane: usize, values: [Vec4; N]) {
    columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value);
}

#[inline(always)]
fn by_corner<S: Simd>(simd: S, [a, b, c]: &[[Vec4; LANES]; 3]) -> [(Vector<S>, Float<S>); 3] {
    [Vector::from_records(simd, a), Vector::from_records(simd, b), Vector::from_records(simd, c)]
}

/// The normal texture's normal. `blended` is the vertices' in the mesh's space, and `smooth` the same in packed space.
#[inline(always)]
fn bumped<S: Simd>(
    [tangents, texels]: &[[Vec4; LANES]; 2],
    blended: Vector<S>,
    smooth: Vector<S>,
    to_packed: &Mat3A,
) -> Vector<S> {
    let simd = smooth.x.simd;
    let ((along, handedness), (texel, _)) = (Vector::from_records(simd, tangents), Vector::from_records(simd, texels));
    let across = blended.cross(along) * splat(simd, 1.0).copysign(handedness);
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
