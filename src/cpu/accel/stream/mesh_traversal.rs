//! Takes a stream down a mesh's tree.
//!
//! Low in a large tree few rays share a node, and a step for them would mostly wait: for memory, and for branches that
//! no processor can guess. So they go on as pairs of a ray and a node or leaf, which one loop takes many of at a time.

use super::entries::{CHUNK, Entries, RayList};
use super::slabs::Slabs;
use crate::cpu::accel::triangle::{Candidate, Crossings, Shears, into_mesh};
use crate::cpu::integrator::whitted::wave::{PACKETS, RAYS};
use crate::cpu::simd::*;
use crate::cpu::types::{Rays, World};
use crate::pack::bvh::{Bvh16Link, Bvh16Node};
use crate::pack::layout::FAR;
use crate::pack::mesh::{PackedInstance, TriangleBlock};

/// A node that no more rays than this enter gets them one by one.
const FEW_RAYS: usize = 8;
/// Pairs wait until there are this many, so that their memory is there in time.
const BATCH: usize = 24;

/// What rays do at the triangles that they pass through.
pub trait Search<S: Simd> {
    /// Shortens the limits of the rays that end.
    fn cross(&mut self, world: &World, primitive: u32, crossings: &Crossings<S>, slabs: &mut Slabs);
}

/// Rays, each with a child that it enters. The vectors are longer, so that whole chunks can be written.
#[derive(Default)]
struct Pairs {
    children: Vec<Bvh16Link>,
    rays: Vec<u8>,
    length: usize,
}

impl Pairs {
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.length + more + CHUNK;
        if self.children.len() < needed {
            self.children.resize(2 * needed, Bvh16Link::default());
            self.rays.resize(2 * needed, 0);
        }
    }

    #[inline(always)]
    fn add_rays(&mut self, child: Bvh16Link, rays: &RayList) {
        self.reserve(RAYS);
        for (chunk, place) in rays.chunks().iter().zip((self.length..).step_by(CHUNK)) {
            self.rays[place..][..CHUNK].copy_from_slice(chunk);
            self.children[place..][..CHUNK].fill(child);
        }
        self.length += rays.as_slice().len();
    }

    /// There must be room.
    #[inline(always)]
    fn add_children<S: Simd>(&mut self, children: Uint<S>, chosen: Mask<S>, ray: u8) {
        store_chosen(children, bits(chosen), bytemuck::cast_slice_mut(&mut self.children[self.length..]));
        self.rays[self.length..][..LANES].fill(ray);
        self.length += bits(chosen).count_ones() as usize;
    }
}

/// What a stream needs while it is in a mesh.
pub struct MeshRoom {
    /// A bit for each packet that has come in.
    pub packets: u32,
    pub slabs: Slabs,
    shears: Shears,
    stretches: [[f32; LANES]; PACKETS],
    /// Empty between meshes.
    at_nodes: Pairs,
    at_leaves: Pairs,
}

impl MeshRoom {
    pub fn new() -> Self {
        let (stretches, at_nodes, at_leaves) = Default::default();
        Self { packets: 0, slabs: Slabs::new(), shears: Shears::new(), stretches, at_nodes, at_leaves }
    }

    #[inline(always)]
    pub fn enter<S: Simd>(&mut self, instance: &PackedInstance, packet: usize, rays: &Rays<S>, limit: Float<S>) {
        let (rays, stretch) = into_mesh(instance, rays);
        // An infinite limit could let a ray into the unused slots of a node.
        self.slabs.set(packet, &rays, (limit * stretch).min(FAR));
        self.shears.set(packet, &rays);
        stretch.store_array(&mut self.stretches[packet]);
    }

    #[inline(always)]
    pub fn in_scene_units<S: Simd>(&self, packet: usize, distances: Float<S>) -> Float<S> {
        distances / Float::load_array_ref(distances.simd, &self.stretches[packet])
    }
}

struct Flow<'a, T: ?Sized> {
    world: &'a World<'a>,
    primitive: u32,
    nodes: &'a [Bvh16Node],
    blocks: &'a [TriangleBlock],
    room: &'a mut MeshRoom,
    search: &'a mut T,
}

impl<T: ?Sized> Flow<'_, T> {
    #[inline(always)]
    fn prefetch_leaf<S: Simd>(&self, simd: S, leaf: Bvh16Link) {
        prefetch(simd, &self.blocks[leaf.primitives().start as usize]);
    }
}

#[inline(always)]
pub fn through_mesh<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    rays: &RayList,
    room: &mut MeshRoom,
    search: &mut (impl Search<S> + ?Sized),
) {
    let mesh = world.mesh(primitive).bvh16();
    let mut flow = Flow { world, primitive, nodes: &mesh.bvh.nodes, blocks: &mesh.blocks, room, search };
    match mesh.bvh.root {
        Some(root) if root.is_leaf() => flow.room.at_leaves.add_rays(root, rays),
        Some(root) => visit_node(simd, &mut flow, &mesh.bvh.nodes[root.node()], rays),
        None => {}
    }
    while flow.room.at_nodes.length > 0 {
        visit_pairs(simd, &mut flow);
    }
    visit_leaves(simd, &mut flow);
}

/// A node's children, and which of them are leaves.
#[inline(always)]
fn children<S: Simd>(simd: S, node: &Bvh16Node) -> (Uint<S>, Mask<S>) {
    let children = Uint::load_array_ref(simd, bytemuck::cast_ref(&node.children));
    (children, children.simd_ge(Bvh16Link::LEAF))
}

#[simd]
fn visit_node<S: Simd>(simd: S, flow: &mut Flow<impl Search<S> + ?Sized>, node: &Bvh16Node, rays: &RayList) {
    let (mut entries, mut picked) = (Entries::new(simd, rays), RayList::EMPTY);
    let (entered, is_leaf) = (entries.test(node, &flow.room.slabs), children(simd, node).1);
    for slot in ones(bits(entered & is_leaf)) {
        flow.prefetch_leaf(simd, node.children[slot]);
        entries.pick(slot, &mut picked);
        flow.room.at_leaves.add_rays(node.children[slot], &picked);
    }
    if flow.room.at_leaves.length >= BATCH {
        visit_leaves(simd, flow);
    }

    let mut order = entries.order(entered & !is_leaf);
    for _ in 0..bits(entered & !is_leaf).count_ones() {
        let (slot, near) = order.take_nearest();
        let child = &flow.nodes[node.children[slot].node()];
        prefetch(simd, child);
        entries.pick(slot, &mut picked);
        picked.keep_reaching(near, &flow.room.slabs);
        if picked.as_slice().len() > FEW_RAYS {
            visit_node(simd, flow, child, &picked);
            continue;
        }
        flow.room.at_nodes.add_rays(node.children[slot], &picked);
        while flow.room.at_nodes.length >= BATCH {
            visit_pairs(simd, flow);
        }
    }
}

/// Takes the latest pairs one step down. They are the deepest, so few are ever left waiting.
#[simd]
#[inline(never)]
fn visit_pairs<S: Simd>(simd: S, flow: &mut Flow<impl Search<S> + ?Sized>) {
    let MeshRoom { at_nodes, at_leaves, slabs, .. } = flow.room;
    let (count, earlier_leaves) = (at_nodes.length.min(CHUNK), at_leaves.length);
    at_nodes.length -= count;
    at_nodes.reserve(CHUNK * LANES);
    at_leaves.reserve(CHUNK * LANES);
    let start = at_nodes.length;
    let (mut nodes, mut rays) = ([Bvh16Link::default(); CHUNK], [0; CHUNK]);
    nodes.copy_from_slice(&at_nodes.children[start..][..CHUNK]);
    rays.copy_from_slice(&at_nodes.rays[start..][..CHUNK]);
    for (node, &ray) in nodes[..count].iter().zip(&rays) {
        let node = &flow.nodes[node.node()];
        let enters = slabs.enter_boxes(ray, [Vector::load(simd, &node.center), Vector::load(simd, &node.half_size)]).0;
        let (children, is_leaf) = children(simd, node);
        at_nodes.add_children(children, enters & !is_leaf, ray);
        at_leaves.add_children(children, enters & is_leaf, ray);
    }
    for child in &at_nodes.children[start..at_nodes.length] {
        prefetch(simd, &flow.nodes[child.node()]);
    }
    let at_leaves = &flow.room.at_leaves;
    for &leaf in &at_leaves.children[earlier_leaves..at_leaves.length] {
        flow.prefetch_leaf(simd, leaf);
    }
    if at_leaves.length >= BATCH {
        visit_leaves(simd, flow);
    }
}

#[simd]
#[inline(never)]
fn visit_leaves<S: Simd>(simd: S, flow: &mut Flow<impl Search<S> + ?Sized>) {
    let (mut candidates, mut count) = ([Candidate { block: 0, slot: 0, ray: 0 }; 2 * LANES], 0);
    for place in 0..std::mem::take(&mut flow.room.at_leaves.length) {
        let (leaf, ray) = (flow.room.at_leaves.children[place].primitives(), flow.room.at_leaves.rays[place]);
        let mut slots =
            flow.room.shears.touched(simd, &flow.blocks[leaf.start as usize], ray) & ((1 << leaf.len()) - 1);
        // Whether there is a first cannot be guessed, so it is written in any case. A second is rare.
        loop {
            candidates[count % (2 * LANES)] = Candidate { block: leaf.start, slot: slots.trailing_zeros() as u8, ray };
            count += usize::from(slots != 0);
            slots &= slots.wrapping_sub(1);
            if slots == 0 {
                break;
            }
        }
        if count >= LANES {
            cross(simd, flow, &candidates[..std::mem::take(&mut count)]);
        }
    }
    cross(simd, flow, &candidates[..count]);
}

#[simd]
#[inline(never)]
fn cross<S: Simd>(simd: S, flow: &mut Flow<impl Search<S> + ?Sized>, candidates: &[Candidate]) {
    for candidates in candidates.chunks(LANES) {
        let crossings = flow.room.shears.cross(simd, flow.blocks, candidates);
        flow.search.cross(flow.world, flow.primitive, &crossings, &mut flow.room.slabs);
    }
}
