//! The triangle that each lane has hit, and where its instance stands. Lanes may be on any number of meshes.

use glam::{Affine3A, Vec3, Vec4};

use super::surface::take_equal_lanes;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::World;
use crate::pack::mesh::PackedInstance;

/// An affine transform for each lane.
#[derive(Clone, Copy)]
pub struct Transform<S: Simd> {
    axes: [Vector<S>; 3],
    shift: Vector<S>,
}

impl<S: Simd> Transform<S> {
    #[inline(always)]
    fn gather(instances: &Gathered<S, PackedInstance>, pick: impl Fn(&PackedInstance) -> &Affine3A) -> Self {
        let x = Vector::gather(instances, |instance| (pick(instance).x_axis.into(), 0.0)).0;
        let y = Vector::gather(instances, |instance| (pick(instance).y_axis.into(), 0.0)).0;
        let z = Vector::gather(instances, |instance| (pick(instance).z_axis.into(), 0.0)).0;
        let shift = Vector::gather(instances, |instance| (pick(instance).translation.into(), 0.0)).0;
        Self { axes: [x, y, z], shift }
    }

    #[inline(always)]
    pub fn vector(&self, vector: Vector<S>) -> Vector<S> {
        let [x, y, z] = self.axes;
        x.mul_add(vector.x, y.mul_add(vector.y, z * vector.z))
    }

    #[inline(always)]
    pub fn point(&self, point: Vector<S>) -> Vector<S> {
        self.vector(point) + self.shift
    }

    /// Takes a normal the opposite way to points, by the transpose.
    #[inline(always)]
    pub fn normal_back(&self, normal: Vector<S>) -> Vector<S> {
        let [x, y, z] = self.axes;
        Vector { x: normal.dot(x), y: normal.dot(y), z: normal.dot(z) }
    }

    #[inline(always)]
    pub fn abs(&self) -> Self {
        let [x, y, z] = self.axes;
        Self { axes: [x.abs(), y.abs(), z.abs()], shift: self.shift.abs() }
    }
}

pub struct Triangles<S: Simd> {
    /// In the mesh's space.
    pub positions: [Vector<S>; 3],
    /// `None` if no lane is `smooth`, and zero in those that are not.
    pub normals: Option<[Vector<S>; 3]>,
    /// The lanes whose mesh has normals.
    pub smooth: Mask<S>,
    pub barycentrics: [Float<S>; 3],
    pub packed_from_mesh: Transform<S>,
    pub mesh_from_packed: Transform<S>,
}

impl<S: Simd> Triangles<S> {
    /// `lanes` must not be empty.
    #[inline(always)]
    pub fn gather(world: &World, primitives: Uint<S>, triangle_hits: &[TriangleHit; LANES], lanes: Mask<S>) -> Self {
        let simd = lanes.token();
        let mut positions = CornerRecords::new();
        let mut normals = CornerRecords::new();
        let mut smooth = Mask::splat(simd, false);
        let mut left = lanes;
        while left.any_true() {
            let (primitive, alike) = take_equal_lanes(primitives, &mut left);
            let packed = world.mesh(primitive);
            let mesh = packed.mesh();
            positions.fill(&mesh.positions, &packed.triangles, triangle_hits, bits(alike));
            if !mesh.normals.is_empty() {
                normals.fill(&mesh.normals, &packed.triangles, triangle_hits, bits(alike));
                smooth |= alike;
            }
        }
        let [_, second, third, _] = columns(simd, bytemuck::cast_ref(triangle_hits));
        let instances = Gathered::new(primitives, lanes, |primitive| world.instance(primitive));
        Self {
            positions: positions.vectors(simd),
            normals: if smooth.any_true() { Some(normals.vectors(simd)) } else { None },
            smooth,
            barycentrics: [-(second + third) + 1.0, second, third],
            packed_from_mesh: Transform::gather(&instances, |instance| &instance.packed_from_mesh),
            mesh_from_packed: Transform::gather(&instances, |instance| &instance.mesh_from_packed),
        }
    }
}

/// A vertex attribute at the three corners of each lane's triangle.
pub struct CornerRecords([[Vec4; LANES]; 3]);

impl CornerRecords {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[Vec4::ZERO; LANES]; 3])
    }

    #[inline(always)]
    pub fn fill(&mut self, values: &[Vec3], triangles: &[[u32; 3]], hits: &[TriangleHit; LANES], lanes: u32) {
        for lane in ones(lanes) {
            for (corner, vertex) in self.0.iter_mut().zip(triangles[hits[lane].triangle as usize]) {
                corner[lane] = values[vertex as usize].extend(0.0);
            }
        }
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self, simd: S) -> [Vector<S>; 3] {
        let [a, b, c] = &self.0;
        [Vector::from_records(simd, a).0, Vector::from_records(simd, b).0, Vector::from_records(simd, c).0]
    }
}
