//! Takes a wave's packets through the scene's trees, as one stream of rays.

use fearless_simd::u8x32;
use glam::Vec3;

use super::culling::beam_traversal::used_slots;
use super::stream::entries::{Entries, RayList};
use super::stream::mesh_traversal::MeshRoom;
use super::stream::slabs::Slabs;
use crate::cpu::integrator::whitted::wave::packet_and_lane;
use crate::cpu::simd::*;
use crate::cpu::types::{INDEX, INSTANCE, OTHER, Rays, Tree, World};
use crate::pack::bvh::{Bvh16Link, Bvh16Node};

/// A packet, and what it is looking for.
pub trait Traveller<S: Simd>: Sized {
    /// How far past its limit it looks in a mesh, as a share of the size of that mesh's coordinates.
    const OVERSHOOT: f32 = 0.0;

    fn rays(&self) -> &Rays<S>;

    /// How far each lane still looks, or `ENDED`.
    fn limit(&self) -> Float<S>;

    fn test(&mut self, world: &World, primitive: u32);

    /// May deal with some of a leaf's spheres ray by ray. Returns a bit for each that is left to test.
    #[inline(always)]
    fn meet_spheres(packets: &[Self], _world: &World, leaf: Bvh16Link, _rays: &[u8], _slabs: &mut Slabs) -> u32 {
        bits(used_slots(packets[0].rays().token(), leaf))
    }

    /// The `room` holds the packets that `rays` are in.
    fn meet_mesh(packets: &mut [Self], world: &World, primitive: u32, rays: &RayList, room: &mut MeshRoom);
}

/// A wave's rays in the scene's space, and room for them in a mesh's.
pub struct Stream {
    pub slabs: Slabs,
    in_mesh: MeshRoom,
}

impl Stream {
    pub fn new() -> Box<Self> {
        Box::new(Self { slabs: Slabs::new(), in_mesh: MeshRoom::new() })
    }
}

/// Rays that look less far than `horizon` go only to meshes.
#[simd]
pub fn through_trees<S: Simd, T: Traveller<S>>(
    simd: S,
    world: &World,
    packets: &mut [T],
    horizon: f32,
    stream: &mut Stream,
) {
    let Stream { slabs, in_mesh } = stream;
    for (place, packet) in packets.iter().enumerate() {
        slabs.set(place, packet.rays(), packet.limit());
    }
    for tree in world.trees() {
        let Some(root) = tree.root else { continue };
        let (mut rays, horizon) = (RayList::EMPTY, if tree.family == INSTANCE { 0.0 } else { horizon });
        for place in 0..packets.len() {
            let lanes = slabs.entering(simd, place, tree.bounds) & slabs.limits(simd, place).simd_ge(horizon);
            rays.extend(u8x32::from_fn(simd, |lane| lane as u8) + (place * LANES) as u8, bits(lanes));
        }
        if !rays.as_slice().is_empty() {
            visit(simd, &mut Flow { world, tree, packets, slabs, in_mesh }, root, &rays);
        }
    }
}

/// One ray's origin and direction.
#[inline(always)]
pub fn one_ray<S: Simd>(packets: &[impl Traveller<S>], ray: u8) -> (Vec3, Vec3) {
    let (packet, lane) = packet_and_lane(ray);
    let rays = packets[packet].rays();
    (rays.origin.lane(lane), rays.direction.lane(lane))
}

/// One stream in one of the scene's trees.
struct Flow<'a, T> {
    world: &'a World<'a>,
    tree: &'a Tree<'a>,
    packets: &'a mut [T],
    slabs: &'a mut Slabs,
    in_mesh: &'a mut MeshRoom,
}

#[inline(always)]
fn visit<S: Simd, T: Traveller<S>>(simd: S, flow: &mut Flow<T>, child: Bvh16Link, rays: &RayList) {
    match flow.tree.family {
        _ if !child.is_leaf() => visit_node(simd, flow, &flow.tree.nodes[child.node()], rays),
        0 => match T::meet_spheres(flow.packets, flow.world, child, rays.as_slice(), flow.slabs) {
            0 => {}
            slots => test_packets::<S, T, 0>(simd, flow, child, slots, rays.as_slice()),
        },
        OTHER => test_packets::<S, T, OTHER>(simd, flow, child, bits(used_slots(simd, child)), rays.as_slice()),
        _ => enter_mesh(simd, flow, child.primitives().start | INSTANCE, rays),
    }
}

#[simd]
fn visit_node<S: Simd, T: Traveller<S>>(simd: S, flow: &mut Flow<T>, node: &Bvh16Node, rays: &RayList) {
    let (mut entries, mut picked) = (Entries::new(simd, rays), RayList::EMPTY);
    let entered = entries.test(node, flow.slabs);
    let mut order = entries.order(entered);
    for _ in 0..bits(entered).count_ones() {
        let (slot, near) = order.take_nearest();
        entries.pick(slot, &mut picked);
        picked.keep_reaching(near, flow.slabs);
        if !picked.as_slice().is_empty() {
            visit(simd, flow, node.children[slot], &picked);
        }
    }
}

/// Finds the packets that come near each of a leaf's `slots`, and tests those whole.
#[simd]
fn test_packets<S: Simd, T: Traveller<S>, const FAMILY: u32>(
    simd: S,
    flow: &mut Flow<T>,
    leaf: Bvh16Link,
    slots: u32,
    rays: &[u8],
) {
    let ((centers, radii), mut near_packets) = (flow.tree.leaf_balls(simd, leaf), Uint::splat(simd, 0));
    for &ray in rays {
        let (origin, direction) = one_ray(flow.packets, ray);
        let offset = centers - origin;
        let along = offset.dot(direction).max(0.0).min(flow.slabs.limit(ray));
        let near = Vector::gray(-along).mul_add(direction, offset).length_squared().simd_le(radii * radii);
        near_packets = near.select(near_packets | 1 << packet_and_lane(ray).0, near_packets);
    }
    for slot in ones(bits(near_packets.simd_ne(0)) & slots) {
        for place in ones(near_packets[slot]) {
            let packet = &mut flow.packets[place];
            packet.test(flow.world, (leaf.primitives().start + slot as u32) & INDEX | FAMILY);
            flow.slabs.set_limits(place, flow.slabs.limits(simd, place).min(packet.limit()));
        }
    }
}

#[simd]
fn enter_mesh<S: Simd, T: Traveller<S>>(simd: S, flow: &mut Flow<T>, primitive: u32, rays: &RayList) {
    let (room, instance) = (&mut *flow.in_mesh, flow.world.instance(primitive));
    room.packets = rays.as_slice().iter().fold(0, |packets, &ray| packets | 1 << packet_and_lane(ray).0);
    for place in ones(room.packets) {
        let limit = flow.slabs.limits(simd, place);
        let overshoot = only(limit.simd_ge(0.0), splat(simd, instance.magnitude * T::OVERSHOOT));
        room.enter(instance, place, flow.packets[place].rays(), limit + overshoot);
    }
    T::meet_mesh(flow.packets, flow.world, primitive, rays, room);
    for place in ones(room.packets) {
        flow.slabs.set_limits(place, flow.slabs.limits(simd, place).min(flow.packets[place].limit()));
    }
}
