//! Takes a wave's packets through the scene's trees, as one stream of rays.

use fearless_simd::{mask8x16, u8x16};
use glam::Vec3;

use super::flow::{Arrivals, Leaves, flow};
use super::mesh::{MeshWalk, MeshWalks};
use super::simd::*;
use super::slabs::{ENDED, Slabs};
use super::traverse::used_slots;
use super::types::{INDEX, INSTANCE, OTHER, Rays, Tree, World};
use super::wave::{PACKETS, RAYS, packet_and_lane};
use crate::pack::bvh::Child;

/// A packet, and what it is looking for.
pub trait Traveller<S: Simd>: Sized {
    /// Whether it needs the nearest hit, and not just any.
    const ORDERED: bool;
    /// How far past its limit it looks in a mesh, as a share of the size of that mesh's coordinates.
    const OVERSHOOT: f32 = 0.0;

    fn rays(&self) -> &Rays<S>;

    /// How far each lane still looks, or `ENDED`.
    fn limit(&self) -> Float<S>;

    fn test(&mut self, world: &World, primitive: u32);

    /// May deal with some of a leaf's spheres ray by ray. Returns a bit for each that is left to test.
    #[inline(always)]
    fn meet_spheres(packets: &[Self], _world: &World, leaf: Child, _rays: &[u8], _slabs: &mut Slabs) -> u32 {
        bits(used_slots(packets[0].rays().token(), leaf))
    }

    /// Takes `rays` through a mesh. `slabs` are in its space.
    fn meet_mesh(packets: &mut [Self], walks: &MeshWalks<S>, rays: &[u8], slabs: &mut Slabs);
}

/// A wave's rays in the scene's space, and room for them in a mesh's.
pub struct Stream {
    pub slabs: Slabs,
    in_mesh: Slabs,
}

impl Stream {
    pub fn new() -> Box<Self> {
        Box::new(Self { slabs: Slabs::new(), in_mesh: Slabs::new() })
    }
}

/// Rays that look less far than `horizon` go only to meshes.
#[simd]
pub fn through_trees<S: Simd, T: Traveller<S>>(simd: S, world: &World, packets: &mut [T], horizon: f32, stream: &mut Stream) {
    let (Stream { slabs, in_mesh }, mut list) = (stream, [0; RAYS]);
    for (place, packet) in packets.iter().enumerate() {
        slabs.set(place, packet.rays(), packet.limit());
    }
    for tree in world.trees() {
        let Some(root) = tree.root else { continue };
        let (mut length, horizon) = (0, if tree.family == INSTANCE { 0.0 } else { horizon });
        for place in 0..packets.len() {
            let lanes = slabs.entering(simd, place, tree.bounds) & slabs.limits(simd, place).simd_ge(horizon);
            length += list_rays(place, lanes, &mut list[length..]);
        }
        if length > 0 {
            flow(simd, tree.nodes, root, &list[..length], slabs, &mut SceneLeaves { simd, world, tree, packets, in_mesh });
        }
    }
}

/// Writes the numbers of a packet's `lanes` at the start of `list`, and counts them.
#[inline(always)]
fn list_rays<S: Simd>(packet: usize, lanes: Mask<S>, list: &mut [u8]) -> usize {
    let simd = lanes.token();
    let numbers = u8x16::from_fn(simd, |lane| lane as u8) + (packet * LANES) as u8;
    numbers.compress(mask8x16::from_bitmask(simd, lanes.to_bitmask())).store_slice(&mut list[..LANES]);
    bits(lanes).count_ones() as usize
}

/// One ray's origin and direction.
#[inline(always)]
pub fn one_ray<S: Simd>(packets: &[impl Traveller<S>], ray: u8) -> (Vec3, Vec3) {
    let (packet, lane) = packet_and_lane(ray);
    let rays = packets[packet].rays();
    (rays.origin.lane(lane), rays.direction.lane(lane))
}

struct SceneLeaves<'a, S: Simd, T> {
    simd: S,
    world: &'a World<'a>,
    tree: &'a Tree<'a>,
    packets: &'a mut [T],
    in_mesh: &'a mut Slabs,
}

impl<S: Simd, T: Traveller<S>> Leaves<S> for SceneLeaves<'_, S, T> {
    const ORDERED: bool = T::ORDERED;

    #[inline(always)]
    fn visit(&mut self, arrivals: &Arrivals, slabs: &mut Slabs) {
        for (leaf, rays) in arrivals.by_leaf() {
            match self.tree.family {
                0 => {
                    let slots = T::meet_spheres(self.packets, self.world, leaf, rays, slabs);
                    if slots != 0 {
                        test_packets::<S, T, 0>(self.simd, self, leaf, slots, rays, slabs);
                    }
                }
                OTHER => test_packets::<S, T, OTHER>(self.simd, self, leaf, bits(used_slots(self.simd, leaf)), rays, slabs),
                _ => enter_mesh(self.simd, self, leaf.primitives().start | INSTANCE, rays, slabs),
            }
        }
    }
}

/// Finds the packets that come near each of a leaf's `slots`, and tests those whole.
#[simd]
fn test_packets<S: Simd, T: Traveller<S>, const FAMILY: u32>(
    simd: S,
    leaves: &mut SceneLeaves<S, T>,
    leaf: Child,
    slots: u32,
    rays: &[u8],
    slabs: &mut Slabs,
) {
    let ((centers, radii), mut near_packets) = (leaves.tree.leaf_balls(simd, leaf), Uint::splat(simd, 0));
    for &ray in rays {
        let (origin, direction) = one_ray(leaves.packets, ray);
        let offset = centers - origin;
        let along = offset.dot(direction).max(0.0).min(slabs.limit(ray));
        let near = Vector::gray(-along).mul_add(direction, offset).length_squared().simd_le(radii * radii);
        near_packets = near.select(near_packets | 1 << packet_and_lane(ray).0, near_packets);
    }
    for slot in ones(bits(near_packets.simd_ne(0)) & slots) {
        for place in ones(near_packets[slot]) {
            let packet = &mut leaves.packets[place];
            packet.test(leaves.world, (leaf.primitives().start + slot as u32) & INDEX | FAMILY);
            slabs.set_limits(place, slabs.limits(simd, place).min(packet.limit()));
        }
    }
}

#[simd]
fn enter_mesh<S: Simd, T: Traveller<S>>(simd: S, leaves: &mut SceneLeaves<S, T>, primitive: u32, rays: &[u8], slabs: &mut Slabs) {
    let (world, mut walks) = (leaves.world, [const { None }; PACKETS]);
    let overshoot = world.instance(primitive).magnitude * T::OVERSHOOT;
    let entered = rays.iter().fold(0, |packets, &ray| packets | 1 << packet_and_lane(ray).0);
    for place in ones(entered) {
        let (walk, limit) = (walks[place].insert(MeshWalk::new(world, primitive, leaves.packets[place].rays())), slabs.limits(simd, place));
        leaves.in_mesh.set(place, &walk.rays, limit.simd_ge(0.0).select((limit + overshoot) * walk.stretch, splat(simd, ENDED)));
    }
    T::meet_mesh(leaves.packets, &MeshWalks::new(simd, world, primitive, &walks), rays, leaves.in_mesh);
    for place in ones(entered) {
        slabs.set_limits(place, slabs.limits(simd, place).min(leaves.packets[place].limit()));
    }
}
