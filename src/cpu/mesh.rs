//! Rays against one instance of a mesh. In a leaf, each ray meets sixteen triangles at once.

use glam::{Vec2, Vec3};

use super::flow::RayList;
use super::intersect::edge_weights;
use super::mesh_flow::{Triangles, Waiting, through_mesh};
use super::mesh_surface::MeshPoint;
use super::shade::fresnel;
use super::shadow::Shot;
use super::simd::*;
use super::slabs::Slabs;
use super::traverse::used_slots;
use super::types::{Rays, World};
use super::wave::{PACKETS, packet_and_lane};
use crate::pack::bvh::Child;
use crate::pack::layout::Material;
use crate::pack::mesh::{TriangleBlock, WideMesh};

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
    simd: S,
    pub world: &'a World<'a>,
    pub primitive: u32,
    material: &'a Material,
    mesh: &'a WideMesh,
    pub walks: &'a [Option<MeshWalk<S>>; PACKETS],
}

impl<'a, S: Simd> MeshWalks<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, world: &'a World, primitive: u32, walks: &'a [Option<MeshWalk<S>>; PACKETS]) -> Self {
        Self { simd, world, primitive, material: world.material(primitive), mesh: world.mesh(primitive).wide(), walks }
    }

    /// The nearest triangles that are there for a camera ray: not cut away, and not the back of a one-sided one. Their
    /// distances become the rays' limits.
    #[inline(always)]
    pub fn closest(&self, rays: &RayList, room: &mut MeshRoom, nearest: &mut Nearest) {
        through_mesh(
            self.simd,
            &self.mesh.tree,
            rays,
            &mut room.slabs,
            &mut room.waiting,
            Closest { walks: self, nearest },
        );
    }

    /// Ends the shadow rays that it blocks, and dims those that it dims.
    #[inline(always)]
    pub fn shade(&self, rays: &RayList, room: &mut MeshRoom, shots: &mut [Shot<S>]) {
        through_mesh(
            self.simd,
            &self.mesh.tree,
            rays,
            &mut room.slabs,
            &mut room.waiting,
            Shadow { walks: self, shots },
        );
    }

    #[inline(always)]
    fn block(&self, leaf: Child) -> &'a TriangleBlock {
        &self.mesh.blocks[leaf.primitives().start as usize]
    }

    #[inline(always)]
    fn point(&self, piercing: Piercing) -> MeshPoint<'a> {
        MeshPoint::new(self.world, self.primitive, piercing)
    }
}

/// The nearest triangle on each ray of a wave.
#[derive(Default)]
pub struct Nearest {
    /// For each packet, a bit for each lane that has one.
    pub found: [u32; PACKETS],
    pub piercings: [[Piercing; LANES]; PACKETS],
}

struct Closest<'a, S: Simd> {
    walks: &'a MeshWalks<'a, S>,
    nearest: &'a mut Nearest,
}

impl<S: Simd> Triangles for Closest<'_, S> {
    #[inline(always)]
    fn prefetch(&self, leaf: Child) {
        prefetch(self.walks.simd, self.walks.block(leaf));
    }

    #[inline(always)]
    fn meet(&mut self, leaf: Child, ray: u8, slabs: &mut Slabs) {
        let (walks, material) = (self.walks, self.walks.material);
        let ((packet, lane), block) = (packet_and_lane(ray), walks.block(leaf));
        let Some(walk) = &walks.walks[packet] else { return };
        let (crossings, mut slots) = walk.cross(block, lane, slabs.limit(ray));
        if material.has(Material::ONE_SIDED) {
            slots &= crossings.facing.simd_lt(0.0);
        }
        for slot in ones(bits(slots & used_slots(walks.simd, leaf))) {
            let (distance, piercing) = (crossings.distance[slot], crossings.piercing(block, slot));
            if distance < slabs.limit(ray)
                && (!material.has(Material::MASK | Material::BLEND) || walks.point(piercing).coverage() > 0.0)
            {
                slabs.set_limit(ray, distance);
                prefetch(walks.simd, &walks.world.mesh(walks.primitive).triangles[piercing.triangle as usize]);
                self.nearest.piercings[packet][lane] = piercing;
                self.nearest.found[packet] |= 1 << lane;
            }
        }
    }
}

struct Shadow<'a, S: Simd> {
    walks: &'a MeshWalks<'a, S>,
    shots: &'a mut [Shot<S>],
}

impl<S: Simd> Triangles for Shadow<'_, S> {
    #[inline(always)]
    fn prefetch(&self, leaf: Child) {
        prefetch(self.walks.simd, &self.walks.block(leaf).vertices);
    }

    #[inline(always)]
    fn meet(&mut self, leaf: Child, ray: u8, slabs: &mut Slabs) {
        let (walks, material) = (self.walks, self.walks.material);
        let (one_sided, opaque) =
            (material.has(Material::ONE_SIDED), !material.has(Material::SEE_THROUGH | Material::MASK));
        let ((packet, lane), block) = (packet_and_lane(ray), walks.block(leaf));
        let Some(walk) = &walks.walks[packet] else { return };
        let (crossings, mut slots) = walk.cross(block, lane, slabs.limit(ray));
        // Light passes through the back of a one-sided triangle, as sight does.
        if one_sided {
            slots &= crossings.facing.simd_gt(0.0);
        }
        if opaque {
            slabs.end_if(ray, slots.any_true());
        } else if slots.any_true() {
            let passed = passes(walks.simd, walks, leaf, ray, bits(slots & used_slots(walks.simd, leaf)));
            let light = &mut self.shots[packet].carried.light;
            light.set_lane(lane, light.lane(lane) * passed);
            slabs.end_if(ray, passed == Vec3::ZERO);
        }
    }
}

/// What a shadow ray keeps as it crosses some of a leaf's triangles, which are clear or have holes.
#[simd]
#[inline(never)]
fn passes<S: Simd>(simd: S, walks: &MeshWalks<S>, leaf: Child, ray: u8, slots: u32) -> Vec3 {
    let ((packet, lane), block, mut passed) = (packet_and_lane(ray), walks.block(leaf), Vec3::ONE);
    let Some(walk) = &walks.walks[packet] else { return passed };
    let crossings = walk.cross(block, lane, 0.0).0;
    for slot in ones(slots) {
        let point = walks.point(crossings.piercing(block, slot));
        let cos = point.smooth_cos(walk.rays.direction.lane(lane));
        passed *= point.passes(first(fresnel(splat(simd, cos), splat(simd, walks.material.ior.recip())).reflectance));
    }
    passed
}

/// One ray's crossings of the planes of a block's triangles.
struct Crossings<S: Simd> {
    distance: Float<S>,
    weights: [Float<S>; 2],
    /// The ray's direction times the triangle's normal, which is as long as twice its area.
    facing: Float<S>,
}

impl<S: Simd> Crossings<S> {
    #[inline(always)]
    fn piercing(&self, block: &TriangleBlock, slot: usize) -> Piercing {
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

    /// Also returns the triangles that the ray passes through within `limit`.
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
