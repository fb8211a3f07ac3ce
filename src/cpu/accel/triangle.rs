//! The watertight ray-triangle test of Woop et al. (2013), for meshes.
//!
//! It has two stages. First one ray is tested against a leaf's sixteen triangles, only to find candidates. There are
//! few, and their distances are then computed sixteen at a time. A distance comes from the triangle's plane, because
//! interpolating the vertices' depths loses all precision in a sliver or a huge triangle.

use fearless_simd::f64x8;
use glam::{Vec2, Vec3, Vec4};

use super::intersect::{edge_functions, extremes, twice_areas};
use crate::cpu::math::*;
use crate::cpu::types::{RAYS, Rays};
use crate::pack::mesh::{PackedInstance, TriangleBlock};

/// Where a ray hits a triangle of a mesh.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct TriangleHit {
    pub triangle: u32,
    /// The barycentric coordinates of the second and third vertices.
    pub barycentrics: Vec2,
    /// The cosine between the ray and the geometric normal, in the mesh's space.
    pub cos: f32,
}

/// Transforms a packet into a mesh's space. Also returns the length there of one unit of the scene, along each ray.
#[inline(always)]
pub fn into_mesh<S: Simd>(instance: &PackedInstance, rays: &Rays<S>) -> (Rays<S>, Float<S>) {
    let transform = &instance.mesh_from_packed;
    let direction = rays.direction.transform(&transform.matrix3);
    let stretch = direction.length_squared().max(1e-37).sqrt();
    let origin = rays.origin.transform(&transform.matrix3) + Vec3::from(transform.translation);
    (Rays { origin, direction: direction * stretch.recip() }, stretch)
}

/// The shear of Woop's test for each ray of a wave. The axes are permuted so that the ray's dominant axis comes last.
pub struct Shears {
    /// The bytes of `w` hold the permutation.
    origins: [Vec4; RAYS],
    /// The two slopes that shear the ray onto the last axis, its direction's component along that axis, and the
    /// reciprocal.
    slopes: [Vec4; RAYS],
}

/// A triangle that one ray may pass through.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub block: u32,
    pub slot: u8,
    pub ray: u8,
}

/// The full test of one candidate in each lane.
pub struct CandidateHits<'a, S: Simd> {
    pub candidates: &'a [Candidate],
    /// The candidates that are hit, ahead of the ray's origin.
    pub lanes: Mask<S>,
    pub distance: Float<S>,
    /// The size of the origin's coordinates, along the triangle's normal.
    pub origin_size: Float<S>,
    /// The dot product of the ray's direction and the geometric normal.
    pub facing: Float<S>,
    pub cos: Float<S>,
    pub triangle_hits: [TriangleHit; LANES],
}

impl Shears {
    pub fn new() -> Self {
        Self { origins: [Vec4::ZERO; RAYS], slopes: [Vec4::ZERO; RAYS] }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, packet: usize, rays: &Rays<S>) {
        let simd = rays.token();
        let speed = rays.direction.abs();
        let x_last = speed.x.simd_ge(speed.y.max(speed.z));
        let y_last = !x_last & speed.y.simd_ge(speed.z);
        let [x_order, y_order, z_order] = [[1, 2, 0, 0], [2, 0, 1, 0], [0, 1, 2, 0]].map(u32::from_le_bytes);
        let order = x_last
            .select(Uint::splat(simd, x_order), y_last.select(Uint::splat(simd, y_order), Uint::splat(simd, z_order)));
        let origin = reorder(rays.origin, x_last, y_last);
        let direction = reorder(rays.direction, x_last, y_last);
        let inverse = direction.z.recip();
        store_records(
            [origin.x, origin.y, origin.z, Float::from_bits(order)],
            &mut self.origins.as_chunks_mut().0[packet],
        );
        store_records(
            [-direction.x * inverse, -direction.y * inverse, direction.z, inverse],
            &mut self.slopes.as_chunks_mut().0[packet],
        );
    }

    /// A bit for each of a block's triangles that a ray's line passes through or touches.
    ///
    /// It works in the processor's own width, since twice that would not fit in its registers.
    #[inline(always)]
    pub fn touched<S: Simd>(&self, simd: S, block: &TriangleBlock, ray: u8) -> u32 {
        let origin = &self.origins[usize::from(ray)];
        let slopes = &self.slopes[usize::from(ray)];
        let mut touched = 0;
        let rows = corner_rows(block, origin);
        let width = S::f32s::LEN;
        let origin = origin.as_ref();
        let slopes = slopes.as_ref();
        let origin =
            [S::f32s::splat(simd, origin[0]), S::f32s::splat(simd, origin[1]), S::f32s::splat(simd, origin[2])];
        let slopes = [S::f32s::splat(simd, slopes[0]), S::f32s::splat(simd, slopes[1])];
        for start in (0..LANES).step_by(width) {
            let mut corners = [slopes; 3];
            for (corner, [x, y, z]) in corners.iter_mut().zip(rows) {
                let [x, y, z] = [&x[start..][..width], &y[start..][..width], &z[start..][..width]];
                let position =
                    [S::f32s::from_slice(simd, x), S::f32s::from_slice(simd, y), S::f32s::from_slice(simd, z)];
                *corner = project(position, origin, slopes).0;
            }
            let (least, most) = extremes(twice_areas(corners));
            touched |= ((least.simd_ge(0.0) | most.simd_le(0.0)).to_bitmask() as u32) << start;
        }
        touched
    }

    /// Runs the full test on at most sixteen candidates.
    #[inline(always)]
    pub fn cross<'a, S: Simd>(
        &self,
        simd: S,
        blocks: &[TriangleBlock],
        candidates: &'a [Candidate],
    ) -> CandidateHits<'a, S> {
        let mut corners = [[[0.0; LANES]; 3]; 3];
        let mut triangles = [0; LANES];
        let mut origins = [Vec4::ZERO; LANES];
        let mut slopes = [Vec4::ZERO; LANES];
        for (lane, candidate) in candidates.iter().enumerate().take(LANES) {
            let block = &blocks[candidate.block as usize];
            let slot = usize::from(candidate.slot) % LANES;
            let ray = usize::from(candidate.ray);
            origins[lane] = self.origins[ray];
            slopes[lane] = self.slopes[ray];
            for (column, row) in
                corners.as_flattened_mut().iter_mut().zip(corner_rows(block, &self.origins[ray]).as_flattened())
            {
                column[lane] = row[slot];
            }
            triangles[lane] = block.first() + slot as u32;
        }

        let (origin, _) = Vector::from_records(simd, &origins);
        let corners =
            [Vector::load(simd, &corners[0]), Vector::load(simd, &corners[1]), Vector::load(simd, &corners[2])];
        let (slopes, inverse_speed) = Vector::from_records(simd, &slopes);
        let mut projected = [([origin.x; 2], origin.x); 3];
        for (projected, &Vector { x, y, z }) in projected.iter_mut().zip(&corners) {
            *projected = project([x, y, z], [origin.x, origin.y, origin.z], [slopes.x, slopes.y]);
        }
        let [a, b, c] = projected;
        let used = first_lanes(simd, candidates.len());
        let ([of_a, of_b, of_c], inside) = edge_functions([a.0, b.0, c.0], used);
        let share = (of_a + of_b + of_c).recip();

        let (normal, level) = planes_through(&corners);
        let rise = normal.z - normal.x.mul_add(slopes.x, normal.y * slopes.y);
        let along = (level - normal.dot(origin)) * finite_recip(rise);
        // A ray that runs nearly in the plane may meet it anywhere, but the triangle lies between its corners.
        let (nearest, farthest) = extremes([a.1, b.1, c.1]);
        let distance = along.max(nearest).min(farthest) * inverse_speed;

        let facing = rise * slopes.z;
        let cos = facing.abs();
        let triangles = Uint::load_array(simd, triangles);
        let mut triangle_hits = [TriangleHit::default(); LANES];
        store_records([Float::from_bits(triangles), of_b * share, of_c * share, cos], &mut triangle_hits);
        let lanes = inside & distance.simd_gt(0.0);
        CandidateHits {
            candidates,
            lanes,
            distance,
            origin_size: normal.abs().dot(origin.abs()),
            facing,
            cos,
            triangle_hits,
        }
    }
}

/// Each triangle's plane: its unit normal, and the dot product of that with any of its points, as the packer's
/// `plane_through` gives them. Stored planes were measured to be slower, since they miss the cache.
#[inline(always)]
pub fn planes_through<S: Simd>([a, b, c]: &[Vector<S>; 3]) -> (Vector<S>, Float<S>) {
    let [a, b, c] = [widen(a), widen(b), widen(c)];
    let low = exact_planes([a[0], b[0], c[0]]);
    let high = exact_planes([a[1], b[1], c[1]]);
    (Vector { x: low[0].narrow(high[0]), y: low[1].narrow(high[1]), z: low[2].narrow(high[2]) }, low[3].narrow(high[3]))
}

/// The lower and the upper half of the lanes.
#[inline(always)]
fn widen<S: Simd>(vector: &Vector<S>) -> [[f64x8<S>; 3]; 2] {
    let [x, y, z] = [vector.x.widen(), vector.y.widen(), vector.z.widen()];
    [[x.0, y.0, z.0], [x.1, y.1, z.1]]
}

#[inline(always)]
fn exact_planes<S: Simd>([a, b, c]: [[f64x8<S>; 3]; 3]) -> [f64x8<S>; 4] {
    let to_b = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    let to_c = [c[0] - a[0], c[1] - a[1], c[2] - a[2]];
    let x = to_b[1].mul_sub(to_c[2], to_b[2] * to_c[1]);
    let y = to_b[2].mul_sub(to_c[0], to_b[0] * to_c[2]);
    let z = to_b[0].mul_sub(to_c[1], to_b[1] * to_c[0]);
    let length = x.mul_add(x, y.mul_add(y, z * z)).max(f64::MIN_POSITIVE).sqrt();
    let scale = f64x8::splat(x.simd, 1.0) / length;
    [x * scale, y * scale, z * scale, x.mul_add(a[0], y.mul_add(a[1], z * a[2])) * scale]
}

/// For each corner, its coordinates in the order that `origin` holds.
#[inline(always)]
fn corner_rows<'a>(block: &'a TriangleBlock, origin: &Vec4) -> [[&'a [f32; LANES]; 3]; 3] {
    let [x, y, z, _] = bytemuck::cast_ref::<_, [[u8; 4]; 4]>(origin)[3];
    let of_corner = |corner| [block.coordinates(corner, x), block.coordinates(corner, y), block.coordinates(corner, z)];
    [of_corner(0), of_corner(1), of_corner(2)]
}

/// Where a corner is across the ray, and how far along the ray's main axis.
#[inline(always)]
fn project<S: Simd, F: SimdFloat<S>>([x, y, z]: [F; 3], origin: [F; 3], slopes: [F; 2]) -> ([F; 2], F) {
    let along = z - origin[2];
    ([along.mul_add(slopes[0], x - origin[0]), along.mul_add(slopes[1], y - origin[1])], along)
}

/// Rotates the axes so that X, or Y, or else Z comes last.
#[inline(always)]
fn reorder<S: Simd>(vector: Vector<S>, x_last: Mask<S>, y_last: Mask<S>) -> Vector<S> {
    let Vector { x, y, z } = vector;
    Vector::select(x_last, Vector { x: y, y: z, z: x }, Vector::select(y_last, Vector { x: z, y: x, z: y }, vector))
}
