//! Rays against one instance of a mesh. In a leaf, each ray meets sixteen triangles at once.

use glam::{Vec2, Vec3};

use super::beam::Beams;
use super::intersect::edge_weights;
use super::mesh_surface::MeshPoint;
use super::shade::fresnel;
use super::simd::*;
use super::traverse::{Leaves, Search, descend, used_slots};
use super::types::{Rays, World};
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::Material;
use crate::pack::mesh::TriangleBlock;

/// One ray through one triangle.
#[derive(Clone, Copy, Default)]
pub struct Piercing {
    pub triangle: u32,
    /// The weights of the second and third corners.
    pub weights: Vec2,
    /// Of the angle to the normal, in the mesh's space.
    pub cos: f32,
}

/// The nearest triangle on each ray.
pub struct Nearest<S: Simd> {
    pub found: Mask<S>,
    pub distance: Float<S>,
    pub piercings: [Piercing; LANES],
}

/// The nearest triangles within `limit` that are there for a camera ray: not cut away, and not the back of a one-sided one.
#[simd]
pub fn closest_triangles<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    rays: &Rays<S>,
    live: Mask<S>,
    limit: Float<S>,
) -> Nearest<S> {
    let walk = MeshWalk::new(world, primitive, rays);
    let mut search = Closest { live, limit: limit * walk.stretch, found: 0, piercings: Default::default() };
    walk.run(&mut search);
    Nearest {
        found: Mask::from_bitmask(simd, search.found.into()),
        distance: search.limit / walk.stretch,
        piercings: search.piercings,
    }
}

struct Closest<S: Simd> {
    live: Mask<S>,
    limit: Float<S>,
    found: u32,
    piercings: [Piercing; LANES],
}

impl<S: Simd> Search<S> for Closest<S> {
    const ORDERED: bool = true;
    const COSTLY_LEAVES: bool = true;

    #[inline(always)]
    fn reach(&self) -> (Mask<S>, Float<S>) {
        (self.live, self.limit)
    }
}

impl<S: Simd> Closest<S> {
    /// Hears of the `slots` that a ray passes through.
    #[inline(always)]
    fn pierced(
        &mut self,
        walk: &MeshWalk<S>,
        ray: usize,
        block: &TriangleBlock,
        crossings: &Crossings<S>,
        mut slots: Mask<S>,
    ) {
        if walk.material.has(Material::ONE_SIDED) {
            slots &= crossings.facing.simd_lt(0.0);
        }
        let mut nearest = f32::INFINITY;
        for slot in ones(bits(slots)) {
            let (distance, piercing) = (crossings.distance[slot], crossings.piercing(block, slot));
            if distance < nearest
                && (!walk.material.has(Material::MASK | Material::BLEND) || walk.point(piercing).coverage() > 0.0)
            {
                nearest = distance;
                self.limit = lane_mask(slots.token(), ray).select(splat(slots.token(), distance), self.limit);
                prefetch(slots.token(), &walk.world.mesh(walk.primitive).triangles[piercing.triangle as usize]);
                self.piercings[ray] = piercing;
                self.found |= 1 << ray;
            }
        }
    }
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
pub struct MeshWalk<'a, S: Simd> {
    world: &'a World<'a>,
    primitive: u32,
    material: &'a Material,
    blocks: &'a [TriangleBlock],
    pub rays: Rays<S>,
    /// The mesh's units in one of the scene's, along each ray.
    pub stretch: Float<S>,
    /// The axes in an order that ends with the one along which the ray moves fastest.
    axes: [Uint<S>; 3],
    /// In that order: the origin; the slopes that shear the ray onto the last axis, and its speed along that.
    origin: Vector<S>,
    shear: Vector<S>,
}

impl<'a, S: Simd> MeshWalk<'a, S> {
    #[inline(always)]
    pub fn new(world: &'a World, primitive: u32, rays: &Rays<S>) -> Self {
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
            world,
            primitive,
            material: world.material(primitive),
            blocks: &world.mesh(primitive).wide().blocks,
            rays,
            stretch,
            axes: [numbers.x.to_bits(), numbers.y.to_bits(), numbers.z.to_bits()],
            origin: reorder(origin, along_x, along_y),
            shear: Vector { x: -direction.x * inverse, y: -direction.y * inverse, z: direction.z },
        }
    }

    #[inline(always)]
    fn run(&self, search: &mut Closest<S>) {
        let (tree, live) = (&self.world.mesh(self.primitive).wide().tree, search.reach().0);
        match tree.root {
            Some(root) if root.is_leaf() => self.leaf(root, bits(live), search),
            Some(root) => {
                let beam = Beams::around(live.token(), [(&self.rays, live)].into_iter()).of(0);
                descend(&self.rays, beam.as_ref(), &tree.nodes, root, self, search);
            }
            None => {}
        }
    }

    #[inline(always)]
    fn point(&self, piercing: Piercing) -> MeshPoint<'a> {
        MeshPoint::new(self.world, self.primitive, piercing)
    }

    /// Whether any triangle of a leaf is on one ray.
    #[inline(always)]
    pub fn blocks(&self, leaf: Child, ray: usize, limit: f32) -> bool {
        let (crossings, slots) = self.cross(&self.blocks[leaf.primitives().start as usize], ray, limit);
        self.shading(&crossings, slots).any_true()
    }

    /// What one shadow ray keeps as it crosses a leaf's triangles, which may be clear or have holes.
    #[inline(always)]
    pub fn passes(&self, leaf: Child, ray: usize, limit: f32) -> Vec3 {
        let (simd, block) = (self.stretch.simd, &self.blocks[leaf.primitives().start as usize]);
        let (crossings, slots) = self.cross(block, ray, limit);
        let mut passed = Vec3::ONE;
        for slot in ones(bits(self.shading(&crossings, slots & used_slots(simd, leaf)))) {
            let point = self.point(crossings.piercing(block, slot));
            let cos = point.smooth_cos(self.rays.direction.lane(ray));
            passed *= point.passes(fresnel(splat(simd, cos), splat(simd, self.material.ior.recip())).reflectance[0]);
        }
        passed
    }

    /// Those of `slots` that cast a shadow. Light passes through the back of a one-sided triangle, as sight does.
    #[inline(always)]
    fn shading(&self, crossings: &Crossings<S>, slots: Mask<S>) -> Mask<S> {
        if self.material.has(Material::ONE_SIDED) { slots & crossings.facing.simd_gt(0.0) } else { slots }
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

impl<S: Simd> Leaves<Closest<S>> for MeshWalk<'_, S> {
    #[inline(always)]
    fn expect(&self, nodes: &[WideNode], node: usize, slots: u32) {
        ones(slots).for_each(|slot| prefetch_child(self, nodes, nodes[node].children[slot]));
    }

    #[inline(always)]
    fn leaf(&self, leaf: Child, rays: u32, search: &mut Closest<S>) {
        let block = &self.blocks[leaf.primitives().start as usize];
        let (used, limit) = (used_slots(self.stretch.simd, leaf), search.reach().1);
        for ray in ones(rays) {
            let (crossings, slots) = self.cross(block, ray, limit[ray]);
            if slots.any_true() {
                search.pierced(self, ray, block, &crossings, slots & used);
            }
        }
    }
}

#[inline(always)]
pub fn prefetch_child<S: Simd>(walk: &MeshWalk<S>, nodes: &[WideNode], child: Child) {
    if child.is_leaf() {
        prefetch(walk.stretch.simd, &walk.blocks[child.primitives().start as usize].vertices);
    } else {
        prefetch(walk.stretch.simd, &nodes[child.node()]);
    }
}

/// Rotates the axes so that X, or Y, or else Z comes last.
#[inline(always)]
fn reorder<S: Simd>(vector: Vector<S>, x_last: Mask<S>, y_last: Mask<S>) -> Vector<S> {
    let Vector { x, y, z } = vector;
    Vector::select(x_last, Vector { x: y, y: z, z: x }, Vector::select(y_last, Vector { x: z, y: x, z: y }, vector))
}
