//! BVH traversal. A wave's rays go down a 16-wide BVH together as one ray stream (Barringer and Akenine-Möller 2014),
//! nearer children first.
//!
//! This file traverses the scene's own BVHs. At an instance, `stream::mesh_traversal` takes over for the mesh's BVH.

use fearless_simd::u8x32;
use glam::Vec3;

use super::culling::beam_traversal::used_slots;
use super::stream::entries::{Entries, RayList};
use super::stream::mesh_traversal::MeshScratch;
use super::stream::slabs::Slabs;
use crate::cpu::math::*;
use crate::cpu::types::{GroupBvh, INDEX, INSTANCE, OTHER, Rays, World, packet_and_lane};
use crate::pack::bvh::{Bvh16Link, Bvh16Node};

/// One packet's query, which the traversal calls at each leaf: closest hit, or transmittance.
pub trait RayQuery<S: Simd>: Sized {
    /// How far past its limit it searches a mesh, relative to the size of that mesh's coordinates.
    const OVERSHOOT: f32 = 0.0;

    fn rays(&self) -> &Rays<S>;

    /// The distance up to which each lane still searches (its `t_max`), or `ENDED`.
    fn limit(&self) -> Float<S>;

    fn test(&mut self, world: &World, primitive: u32);

    /// May test some of a leaf's spheres ray by ray. Returns a bit for each sphere that is left to `test`.
    #[inline(always)]
    fn test_spheres(packets: &[Self], _world: &World, leaf: Bvh16Link, _rays: &[u8], _slabs: &mut Slabs) -> u32 {
        bits(used_slots(packets[0].rays().token(), leaf))
    }

    /// Traverses an instance's mesh. `scratch` already holds the packets of `rays`, in the mesh's space.
    fn test_mesh(packets: &mut [Self], world: &World, primitive: u32, rays: &RayList, scratch: &mut MeshScratch);
}

/// A wave's rays in the scene's space, and the scratch memory for them in a mesh's space.
pub struct Stream {
    pub slabs: Slabs,
    in_mesh: MeshScratch,
}

impl Stream {
    pub fn new() -> Box<Self> {
        Box::new(Self { slabs: Slabs::new(), in_mesh: MeshScratch::new() })
    }
}

/// Runs the packets' queries on the scene's BVHs. A ray whose limit is below `horizon` has been tested against a view
/// list already, and traverses only the instances.
#[simd]
pub fn traverse_stream<S: Simd, T: RayQuery<S>>(
    simd: S,
    world: &World,
    packets: &mut [T],
    horizon: f32,
    stream: &mut Stream,
) {
    let Stream { slabs, in_mesh } = stream;
    for (index, packet) in packets.iter().enumerate() {
        slabs.set(index, packet.rays(), packet.limit());
    }
    for bvh in world.bvhs() {
        let Some(root) = bvh.root else { continue };
        let mut rays = RayList::EMPTY;
        let horizon = if bvh.family == INSTANCE { 0.0 } else { horizon };
        for index in 0..packets.len() {
            let lanes = slabs.entering(simd, index, bvh.bounds) & slabs.limits(simd, index).simd_ge(horizon);
            rays.extend(u8x32::from_fn(simd, |lane| lane as u8) + (index * LANES) as u8, bits(lanes));
        }
        if !rays.as_slice().is_empty() {
            visit(simd, &mut Traversal { world, bvh, packets, slabs, in_mesh }, root, &rays);
        }
    }
}

/// One ray's origin and direction.
#[inline(always)]
pub fn single_ray<S: Simd>(packets: &[impl RayQuery<S>], ray: u8) -> (Vec3, Vec3) {
    let (packet, lane) = packet_and_lane(ray);
    let rays = packets[packet].rays();
    (rays.origin.lane(lane), rays.direction.lane(lane))
}

/// The traversal of one of the scene's BVHs by one stream.
struct Traversal<'a, T> {
    world: &'a World<'a>,
    bvh: &'a GroupBvh<'a>,
    packets: &'a mut [T],
    slabs: &'a mut Slabs,
    in_mesh: &'a mut MeshScratch,
}

#[inline(always)]
fn visit<S: Simd, T: RayQuery<S>>(simd: S, traversal: &mut Traversal<T>, child: Bvh16Link, rays: &RayList) {
    match traversal.bvh.family {
        _ if !child.is_leaf() => visit_node(simd, traversal, &traversal.bvh.nodes[child.node()], rays),
        0 => match T::test_spheres(traversal.packets, traversal.world, child, rays.as_slice(), traversal.slabs) {
            0 => {}
            slots => test_packets::<S, T, 0>(simd, traversal, child, slots, rays.as_slice()),
        },
        OTHER => test_packets::<S, T, OTHER>(simd, traversal, child, bits(used_slots(simd, child)), rays.as_slice()),
        _ => enter_mesh(simd, traversal, child.primitives().start | INSTANCE, rays),
    }
}

#[simd]
fn visit_node<S: Simd, T: RayQuery<S>>(simd: S, traversal: &mut Traversal<T>, node: &Bvh16Node, rays: &RayList) {
    let mut entries = Entries::new(simd, rays);
    let mut picked = RayList::EMPTY;
    let entered = entries.test(node, traversal.slabs);
    let mut order = entries.order(entered);
    for _ in 0..count_lanes(entered) {
        let (slot, near) = order.take_nearest();
        entries.pick(slot, &mut picked);
        picked.keep_reaching(near, traversal.slabs);
        if !picked.as_slice().is_empty() {
            visit(simd, traversal, node.children[slot], &picked);
        }
    }
}

/// Finds the packets that come near each of a leaf's `slots`, and tests those whole.
#[simd]
fn test_packets<S: Simd, T: RayQuery<S>, const FAMILY: u32>(
    simd: S,
    traversal: &mut Traversal<T>,
    leaf: Bvh16Link,
    slots: u32,
    rays: &[u8],
) {
    let (centers, radii) = traversal.bvh.leaf_spheres(simd, leaf);
    let mut near_packets = Uint::splat(simd, 0);
    for &ray in rays {
        let (origin, direction) = single_ray(traversal.packets, ray);
        let offset = centers - origin;
        let along = offset.dot(direction).max(0.0).min(traversal.slabs.limit(ray));
        let near = Vector::gray(-along).mul_add(direction, offset).length_squared().simd_le(radii * radii);
        near_packets = near.select(near_packets | 1 << packet_and_lane(ray).0, near_packets);
    }
    for slot in ones(bits(near_packets.simd_ne(0)) & slots) {
        for index in ones(near_packets[slot]) {
            let packet = &mut traversal.packets[index];
            packet.test(traversal.world, (leaf.primitives().start + slot as u32) & INDEX | FAMILY);
            traversal.slabs.set_limits(index, traversal.slabs.limits(simd, index).min(packet.limit()));
        }
    }
}

#[simd]
fn enter_mesh<S: Simd, T: RayQuery<S>>(simd: S, traversal: &mut Traversal<T>, primitive: u32, rays: &RayList) {
    let scratch = &mut *traversal.in_mesh;
    let instance = traversal.world.instance(primitive);
    scratch.packets = rays.as_slice().iter().fold(0, |packets, &ray| packets | 1 << packet_and_lane(ray).0);
    for index in ones(scratch.packets) {
        let limit = traversal.slabs.limits(simd, index);
        let overshoot = only(limit.simd_ge(0.0), splat(simd, instance.magnitude * T::OVERSHOOT));
        scratch.enter(instance, index, traversal.packets[index].rays(), limit + overshoot);
    }
    T::test_mesh(traversal.packets, traversal.world, primitive, rays, scratch);
    for index in ones(scratch.packets) {
        traversal.slabs.set_limits(index, traversal.slabs.limits(simd, index).min(traversal.packets[index].limit()));
    }
}
