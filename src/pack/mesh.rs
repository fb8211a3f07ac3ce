//! A mesh's bottom-level BVH, which all its instances share.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, DVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::bvh::{self, Bvh2Node, Bvh16, BvhPrimitive, LEAF_SIZE};
use super::geometry::cached;
use super::geometry::shapes::{area_vector, plane_through};
use super::mipmap::PackedTextures;
use crate::data::{Mesh, MeshMaterial, MeshModel};
use crate::math::Aabb32;

/// One placement of a mesh.
#[derive(Clone, Copy, Debug)]
pub struct PackedInstance {
    pub mesh_from_packed: Affine3A,
    pub packed_from_mesh: Affine3A,
    /// An index into `Instances::meshes`.
    pub mesh: u32,
    /// The size of its coordinates, which sets their rounding error.
    pub magnitude: f32,
}

#[derive(Debug)]
pub struct PackedMesh {
    pub model: Arc<MeshModel>,
    /// Its index among the model's meshes.
    pub index: usize,
    /// The textures of its material, unless no model shows them.
    pub textures: Arc<PackedTextures>,
    /// The triangles that have an area, in the order of the BVH's leaves.
    pub triangles: Vec<[u32; 3]>,
    pub nodes: Vec<Bvh2Node>,
    /// The size of its own coordinates.
    pub magnitude: f32,
    bvh16: OnceLock<MeshBvh16>,
}

/// The CPU's form of a mesh. A leaf's `first` is its index in `blocks`.
#[derive(Debug)]
pub struct MeshBvh16 {
    pub bvh: Bvh16,
    pub blocks: Vec<TriangleBlock>,
}

/// A leaf's triangles as a structure of arrays. Unused slots repeat the last one.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct TriangleBlock {
    /// The vertices by corner, then axis. The last row starts with the bits of [`Self::first`].
    rows: [[f32; LEAF_SIZE]; 10],
}

impl TriangleBlock {
    /// One coordinate of one corner of each triangle. The tenth row keeps `axis & 3` in range without a bounds check.
    #[inline(always)]
    pub fn coordinates(&self, corner: usize, axis: u8) -> &[f32; LEAF_SIZE] {
        &self.rows[3 * corner + usize::from(axis & 3)]
    }

    /// The first triangle's index in `PackedMesh::triangles`.
    #[inline(always)]
    pub fn first(&self) -> u32 {
        self.rows[9][0].to_bits()
    }
}

impl PackedMesh {
    pub fn new(model: &Arc<MeshModel>, index: usize, textures: Arc<PackedTextures>) -> Self {
        let mesh = &model.meshes[index];
        // A triangle with no area gets a negative radius and is removed afterwards: a parallel filter would copy twice.
        let primitive = |(triangle, &vertices): (usize, &[u32; 3])| {
            let bounds = bounds(mesh, vertices);
            let has_area = area_vector(exact_corners(mesh, vertices)).length_squared() > 0.0;
            let radius = if has_area { bounds.min.distance(bounds.max) } else { -1.0 };
            BvhPrimitive { sphere: bounds.center().extend(radius).into(), payload: triangle as u32 }
        };
        let mut primitives: Vec<_> = mesh.triangles.par_iter().enumerate().map(primitive).collect();
        primitives.retain(|primitive| primitive.sphere[3] >= 0.0);
        let nodes = bvh::build(&mut primitives, LEAF_SIZE, |primitive| {
            bounds(mesh, mesh.triangles[primitive.payload as usize])
        });
        let triangles = primitives.par_iter().map(|primitive| mesh.triangles[primitive.payload as usize]).collect();
        let magnitude = nodes.first().map_or(0.0, |root| root.bounds.magnitude());
        Self { model: Arc::clone(model), index, textures, triangles, nodes, magnitude, bvh16: OnceLock::new() }
    }

    /// Whether its BVH serves `other` too.
    pub fn has_triangles_of(&self, other: &Mesh) -> bool {
        let own = self.mesh();
        std::ptr::eq(own, other) || own.positions == other.positions && own.triangles == other.triangles
    }

    /// The same triangles as a mesh of `model`, which may have other colours and textures. The BVH is only copied.
    pub fn rebound(&self, model: &Arc<MeshModel>, index: usize, textures: Arc<PackedTextures>) -> Self {
        Self {
            model: Arc::clone(model),
            index,
            textures,
            triangles: self.triangles.clone(),
            nodes: self.nodes.clone(),
            bvh16: OnceLock::new(),
            ..*self
        }
    }

    pub fn mesh(&self) -> &Mesh {
        &self.model.meshes[self.index]
    }

    pub fn material(&self) -> &MeshMaterial {
        &self.model.materials[self.mesh().material as usize]
    }

    pub fn has_textures(&self) -> bool {
        self.textures.iter().any(Option::is_some)
    }

    /// The box around one of `triangles`.
    pub fn bounds_of(&self, triangle: usize) -> Aabb32 {
        bounds(self.mesh(), self.triangles[triangle])
    }

    /// The plane of a triangle with these vertices, as [`plane_through`] gives it.
    pub fn plane_of(&self, vertices: [u32; 3]) -> Vec4 {
        plane_through(exact_corners(self.mesh(), vertices)).unwrap_or(Vec4::Z)
    }

    pub fn bvh16(&self) -> &MeshBvh16 {
        cached(&self.bvh16, || {
            let mut leaves = Vec::new();
            let bvh = Bvh16::with_leaves(&self.nodes, &mut |leaf| {
                leaves.push(*leaf);
                leaves.len() as u32 - 1
            });
            MeshBvh16 { bvh, blocks: leaves.par_iter().map(|leaf| self.block(leaf)).collect() }
        })
    }

    fn block(&self, leaf: &Bvh2Node) -> TriangleBlock {
        let mesh = self.mesh();
        let triangles = &self.triangles[leaf.first as usize..][..leaf.count as usize];
        let mut vertices = [[[0.0; LEAF_SIZE]; 3]; 3];
        for slot in 0..LEAF_SIZE {
            for (axes, corner) in vertices.iter_mut().zip(corners(mesh, triangles[slot.min(triangles.len() - 1)])) {
                (axes[0][slot], axes[1][slot], axes[2][slot]) = corner.into();
            }
        }
        let mut rows = [[f32::from_bits(leaf.first); LEAF_SIZE]; 10];
        rows[..9].copy_from_slice(vertices.as_flattened());
        TriangleBlock { rows }
    }

    /// The greatest `direction · p` over an instance's points `p` in packed space.
    pub fn support(&self, packed_from_mesh: &Affine3A, direction: Vec3) -> f32 {
        let local = packed_from_mesh.matrix3.transpose() * direction;
        let of_triangle = |index: usize| corners(self.mesh(), self.triangles[index]).map(|corner| corner.dot(local));
        let support = bvh::support(&self.nodes, local, &|index| Vec3::from(of_triangle(index)).max_element());
        support + Vec3::from(packed_from_mesh.translation).dot(direction)
    }
}

#[inline]
fn corners(mesh: &Mesh, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
    [mesh.positions[a as usize], mesh.positions[b as usize], mesh.positions[c as usize]]
}

#[inline]
fn exact_corners(mesh: &Mesh, triangle: [u32; 3]) -> [DVec3; 3] {
    let [a, b, c] = corners(mesh, triangle);
    [a.into(), b.into(), c.into()]
}

#[inline]
fn bounds(mesh: &Mesh, triangle: [u32; 3]) -> Aabb32 {
    let [a, b, c] = corners(mesh, triangle);
    Aabb32::of_point(Vec3A::from(a)).including(b.into()).including(c.into())
}
