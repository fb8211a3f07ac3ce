//! Rays against one instance of a mesh. In a leaf, each ray meets sixteen triangles at once.

use glam::{Vec2, Vec3};

use super::flow::RayList;
use super::intersect::edge_weights;
use super::mesh_flow::{Triangles, Waiting, through_mesh};
use super::simd::*;
use super::slabs::Slabs;
use super::types::{Rays, World};
use super::wave::{PACKETS, packet_and_lane};
use crate::pack::bvh::Child;
use crate::pack::layout::Material;
use crate::pack::mesh::{PackedMesh, TriangleBlock, WideMesh};

/// One ray through one triangle.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Piercing {
    pub triangle: u32,
    /// The weights of the second and third corners.
    pub weights: Vec2,
    /// Of the angle to the normal, in the mesh's space.
    pub cos: f32,
}

/// What a stream needs while it is in a mesh.
pub struct MeshRoom {
    /// In the mesh's space.
    pub slabs: Slabs,
    pub waiting: Waiting,
}

/// One instance, and those of a wave's packets that have come to it.
pub struct MeshWalks<'a, S: Simd> {
    pub simd: S,
    pub world: &'a World<'a>,
    pub primitive: u32,
    pub material: &'a Material,
    pub packed: &'a PackedMesh,
    mesh: &'a WideMesh,
    pub walks: &'a [Option<MeshWalk<S>>; PACKETS],
}

impl<'a, S: Simd> MeshWalks<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, world: &'a World, primitive: u32, walks: &'a [Option<MeshWalk<S>>; PACKETS]) -> Self {
        let packed = world.mesh(primitive);
        Self { simd, world, primitive, material: world.material(primitive), packed, mesh: packed.wide(), walks }
    }

    #[inline(always)]
    pub fn search(&self, rays: &RayList, room: &mut MeshRoom, triangles: impl Triangles) {
        through_mesh(self.simd, &self.mesh.tree, rays, &mut room.slabs, &mut room.waiting, triangles);
    }

    #[inline(always)]
    pub fn block(&self, leaf: Child) -> &'a TriangleBlock {
        &self.mesh.blocks[leaf.primitives().start as usize]
    }

    /// Also returns the triangles that the ray passes through within `limit`.
    #[inline(always)]
    pub fn cross(&self, block: &TriangleBlock, ray: u8, limit: f32) -> Option<(Crossings<S>, Mask<S>)> {
        let (packet, lane) = packet_and_lane(ray);
        Some(self.walks[packet].as_ref()?.cross(block, lane, limit))
    }
}

/// One ray's crossings of the planes of a block's triangles.
pub struct Crossings<S: Simd> {
    pub distance: Float<S>,
    weights: [Float<S>; 2],
    /// The ray's direction times the triangle's normal, which is as long as twice its area.
    pub facing: Float<S>,
}

impl<S: Simd> Crossings<S> {
    #[inline(always)]
    pub fn piercing(&self, block: &TriangleBlock, slot: usize) -> Piercing {
        Piercing {
            triangle: block.first + slot as u32,
            weights: Vec2::new(self.weights[0][slot], self.weights[1][slot]),
            cos: self.facing[slot].abs() * block.inverse_span[slot],
        }
    }
}

/// A packet in a mesh's own space, set up for the watertight test of Woop et al. (2013).
pub struct MeshWalk<S: Simd> {
    pub rays: Rays<S>,
    /// The mesh's units in one of the scene's, along each ray.
    pub stretch: Float<S>,
    /// The axes in an order that ends with the one along which the ray moves fastest.
    axes: [Uint<S>; 3],
    /// In that order: the origin; the slopes that shear the ray onto the last axis, and its speed along that.
    origin: Vector<S>,
    shear: Vector<S>,
}

impl<S: Simd> MeshWalk<S> {
    #[inline(always)]
    pub fn new(world: &World, primitive: u32, rays: &Rays<S>) -> Self {
        let (instance, simd) = (world.instance(primitive), rays.origin.x.simd);
        let direction = rays.direction.transform(&instance.mesh_from_packed.matrix3);
        let stretch = direction.length_squared().max(1e-37).sqrt();
        let origin = rays.origin.transform(&instance.mesh_from_packed.matrix3)
            + Vec3::from(instance.mesh_from_packed.translation);
        let rays = Rays { origin, direction: direction * stretch.recip() };

        let speed = rays.direction.abs();
        let along_x = speed.x.simd_ge(speed.y.max(speed.z));
        let along_y = !along_x & speed.y.simd_ge(speed.z);
        let numbers = reorder(Vector::splat(simd, Vec3::from([0, 1, 2].map(f32::from_bits))), along_x, along_y);
        let direction = reorder(rays.direction, along_x, along_y);
        let inverse = direction.z.recip();
        Self {
            rays,
            stretch,
            axes: [numbers.x.to_bits(), numbers.y.to_bits(), numbers.z.to_bits()],
            origin: reorder(origin, along_x, along_y),
            shear: Vector { x: -direction.x * inverse, y: -direction.y * inverse, z: direction.z },
        }
    }

    #[inline(always)]
    fn cross(&self, block: &TriangleBlock, ray: usize, limit: f32) -> (Crossings<S>, Mask<S>) {
        let [a, b, c] = &block.vertices;
        let (a, b, c) = (self.project(a, ray), self.project(b, ray), self.project(c, ray));
        let ([of_a, of_b, of_c], inside) = edge_weights([a.0, b.0, c.0]);
        let facing = (of_a + of_b + of_c) * self.shear.z[ray];
        let inverse = facing.recip();
        let (distance, share) =
            (of_a.mul_add(a.1, of_b.mul_add(b.1, of_c * c.1)) * inverse, inverse * self.shear.z[ray]);
        (
            Crossings { distance, weights: [of_b * share, of_c * share], facing },
            inside & distance.simd_gt(0.0) & distance.simd_lt(limit),
        )
    }

    /// A corner of each triangle across the ray, and how far it is along the ray's main axis.
    #[inline(always)]
    fn project(&self, corner: &[[f32; LANES]; 3], ray: usize) -> ([Float<S>; 2], Float<S>) {
        let simd = self.stretch.simd;
        let x = Float::load_array_ref(simd, &corner[(self.axes[0][ray] as usize).min(2)]) - self.origin.x[ray];
        let y = Float::load_array_ref(simd, &corner[(self.axes[1][ray] as usize).min(2)]) - self.origin.y[ray];
        let z = Float::load_array_ref(simd, &corner[(self.axes[2][ray] as usize).min(2)]) - self.origin.z[ray];
        ([z.mul_add(self.shear.x[ray], x), z.mul_add(self.shear.y[ray], y)], z)
    }
}

/// Rotates the axes so that X, or Y, or else Z comes last.
#[inline(always)]
fn reorder<S: Simd>(vector: Vector<S>, x_last: Mask<S>, y_last: Mask<S>) -> Vector<S> {
    let Vector { x, y, z } = vector;
    Vector::select(x_last, Vector { x: y, y: z, z: x }, Vector::select(y_last, Vector { x: z, y: x, z: y }, vector))
}
