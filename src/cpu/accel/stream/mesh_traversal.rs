//! Ray-stream traversal of a mesh's BVH.
//!
//! Low in a large BVH few rays share a node, and a step for so few would mostly wait for cache misses and mispredicted
//! branches. So those rays go on as pairs of a ray and a child, which are queued and tested in batches.

use super::entries::{CHUNK, Entries, RayList};
use super::slabs::Slabs;
use crate::cpu::accel::triangle::{Candidate, CandidateHits, Shears, into_mesh};
use crate::cpu::math::*;
use crate::cpu::types::{PACKETS, RAYS, Rays, World};
use crate::pack::bvh::{Bvh16Link, Bvh16Node};
use crate::pack::layout::FAR;
use crate::pack::mesh::{PackedInstance, TriangleBlock};

/// If no more than this many rays enter a node, they go on as pairs.
const FEW_RAYS: usize = 8;
/// Pairs are queued until there are this many, which gives their prefetches time to arrive.
const BATCH: usize = 24;

/// What a query does at the triangles that its rays hit.
pub trait TriangleQuery<S: Simd> {
    /// Shortens the limits of the rays that end.
    fn cross(&mut self, world: &World, primitive: u32, hits: &CandidateHits<S>, slabs: &mut Slabs);
}

/// A queue of rays, each with a child that it enters. The vectors are longer than the queue, so that whole chunks can
/// be written.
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
        for (chunk, index) in rays.chunks().iter().zip((self.length..).step_by(CHUNK)) {
            self.rays[index..][..CHUNK].copy_from_slice(chunk);
            self.children[index..][..CHUNK].fill(child);
        }
        self.length += rays.as_slice().len();
    }

    /// The caller must have called `reserve`.
    #[inline(always)]
    fn add_children<S: Simd>(&mut self, children: Uint<S>, chosen: Mask<S>, ray: u8) {
        store_chosen(children, bits(chosen), bytemuck::cast_slice_mut(&mut self.children[self.length..]));
        self.rays[self.length..][..LANES].fill(ray);
        self.length += count_lanes(chosen) as usize;
    }
}

/// The memory that a stream works in while it is in a mesh.
pub struct MeshScratch {
    /// A bit for each packet that has a ray in the mesh's box.
    pub packets: u32,
    pub slabs: Slabs,
    shears: Shears,
    stretches: [[f32; LANES]; PACKETS],
    /// Empty between meshes.
    at_nodes: Pairs,
    at_leaves: Pairs,
}

impl MeshScratch {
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

struct MeshTraversal<'a, T: ?Sized> {
    world: &'a World<'a>,
    primitive: u32,
    nodes: &'a [Bvh16Node],
    blocks: &'a [TriangleBlock],
    scratch: &'a mut MeshScratch,
    query: &'a mut T,
}

impl<T: ?Sized> MeshTraversal<'_, T> {
    #[inline(always)]
    fn prefetch_leaf<S: Simd>(&self, simd: S, leaf: Bvh16Link) {
        prefetch(simd, &self.blocks[leaf.primitives().start as usize]);
    }
}

#[inline(always)]
pub fn traverse_mesh<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    rays: &RayList,
    scratch: &mut MeshScratch,
    query: &mut (impl TriangleQuery<S> + ?Sized),
) {
    let mesh = world.mesh(primitive).bvh16();
    let mut traversal =
        MeshTraversal { world, primitive, nodes: &mesh.bvh.nodes, blocks: &mesh.blocks, scratch, query };
    match mesh.bvh.root {
        Some(root) if root.is_leaf() => traversal.scratch.at_leaves.add_rays(root, rays),
        Some(root) => visit_node(simd, &mut traversal, &mesh.bvh.nodes[root.node()], rays),
        None => {}
    }
    while traversal.scratch.at_nodes.length > 0 {
        visit_pairs(simd, &mut traversal);
    }
    visit_leaves(simd, &mut traversal);
}

/// A node's children, and which of them are leaves.
#[inline(always)]
fn children<S: Simd>(simd: S, node: &Bvh16Node) -> (Uint<S>, Mask<S>) {
    let children = Uint::load_array_ref(simd, bytemuck::cast_ref(&node.children));
    (children, children.simd_ge(Bvh16Link::LEAF))
}

#[simd]
fn visit_node<S: Simd>(
    simd: S,
    traversal: &mut MeshTraversal<impl TriangleQuery<S> + ?Sized>,
    node: &Bvh16Node,
    rays: &RayList,
) {
    let mut entries = Entries::new(simd, rays);
    let mut picked = RayList::EMPTY;
    let entered = entries.test(node, &traversal.scratch.slabs);
    let is_leaf = children(simd, node).1;
    for slot in ones(bits(entered & is_leaf)) {
        traversal.prefetch_leaf(simd, node.children[slot]);
        entries.pick(slot, &mut picked);
        traversal.scratch.at_leaves.add_rays(node.children[slot], &picked);
    }
    if traversal.scratch.at_leaves.length >= BATCH {
        visit_leaves(simd, traversal);
    }

    let mut order = entries.order(entered & !is_leaf);
    for _ in 0..count_lanes(entered & !is_leaf) {
        let (slot, near) = order.take_nearest();
        let child = &traversal.nodes[node.children[slot].node()];
        prefetch(simd, child);
        entries.pick(slot, &mut picked);
        picked.keep_reaching(near, &traversal.scratch.slabs);
        if picked.as_slice().len() > FEW_RAYS {
            visit_node(simd, traversal, child, &picked);
            continue;
        }
        traversal.scratch.at_nodes.add_rays(node.children[slot], &picked);
        while traversal.scratch.at_nodes.length >= BATCH {
            visit_pairs(simd, traversal);
        }
    }
}

/// Takes the newest pairs one level down. They are the deepest, which keeps the queue short.
#[simd]
#[inline(never)]
fn visit_pairs<S: Simd>(simd: S, traversal: &mut MeshTraversal<impl TriangleQuery<S> + ?Sized>) {
    let MeshScratch { at_nodes, at_leaves, slabs, .. } = traversal.scratch;
    let count = at_nodes.length.min(CHUNK);
    let earlier_leaves = at_leaves.length;
    at_nodes.length -= count;
    at_nodes.reserve(CHUNK * LANES);
    at_leaves.reserve(CHUNK * LANES);
    let start = at_nodes.length;
    let mut nodes = [Bvh16Link::default(); CHUNK];
    let mut rays = [0; CHUNK];
    nodes.copy_from_slice(&at_nodes.children[start..][..CHUNK]);
    rays.copy_from_slice(&at_nodes.rays[start..][..CHUNK]);
    for (node, &ray) in nodes[..count].iter().zip(&rays) {
        let node = &traversal.nodes[node.node()];
        let enters = slabs.enter_boxes(ray, [Vector::load(simd, &node.center), Vector::load(simd, &node.half_size)]).0;
        let (children, is_leaf) = children(simd, node);
        at_nodes.add_children(children, enters & !is_leaf, ray);
        at_leaves.add_children(children, enters & is_leaf, ray);
    }
    for child in &at_nodes.children[start..at_nodes.length] {
        prefetch(simd, &traversal.nodes[child.node()]);
    }
    let at_leaves = &traversal.scratch.at_leaves;
    for &leaf in &at_leaves.children[earlier_leaves..at_leaves.length] {
        traversal.prefetch_leaf(simd, leaf);
    }
    if at_leaves.length >= BATCH {
        visit_leaves(simd, traversal);
    }
}

#[simd]
#[inline(never)]
fn visit_leaves<S: Simd>(simd: S, traversal: &mut MeshTraversal<impl TriangleQuery<S> + ?Sized>) {
    let mut candidates = [Candidate { block: 0, slot: 0, ray: 0 }; 2 * LANES];
    let mut count = 0;
    for index in 0..std::mem::take(&mut traversal.scratch.at_leaves.length) {
        let leaf = traversal.scratch.at_leaves.children[index].primitives();
        let ray = traversal.scratch.at_leaves.rays[index];
        let mut slots = traversal.scratch.shears.touched(simd, &traversal.blocks[leaf.start as usize], ray)
            & ((1 << leaf.len()) - 1);
        // Whether there is a candidate is unpredictable, so one is always written. A second is rare.
        loop {
            candidates[count % (2 * LANES)] = Candidate { block: leaf.start, slot: slots.trailing_zeros() as u8, ray };
            count += usize::from(slots != 0);
            slots &= slots.wrapping_sub(1);
            if slots == 0 {
                break;
            }
        }
        if count >= LANES {
            cross(simd, traversal, &candidates[..std::mem::take(&mut count)]);
        }
    }
    cross(simd, traversal, &candidates[..count]);
}

#[simd]
#[inline(never)]
fn cross<S: Simd>(simd: S, traversal: &mut MeshTraversal<impl TriangleQuery<S> + ?Sized>, candidates: &[Candidate]) {
    for candidates in candidates.chunks(LANES) {
        let hits = traversal.scratch.shears.cross(simd, traversal.blocks, candidates);
        traversal.query.cross(traversal.world, traversal.primitive, &hits, &mut traversal.scratch.slabs);
    }
}
