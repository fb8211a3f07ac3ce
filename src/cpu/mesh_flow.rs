//! Takes a stream down a mesh's tree.
//!
//! Low in a large tree few rays share a node, and a step for them would mostly wait: for memory, and for branches that
//! no processor can guess. So they go on as pairs of a ray and a node or leaf, which one loop takes many of at a time.

use super::flow::{CHUNK, Entries, RayList};
use super::simd::*;
use super::slabs::Slabs;
use super::wave::RAYS;
use crate::pack::bvh::{Child, WideNode, WideTree};

/// A node that no more rays than this enter gets them one by one.
const FEW_RAYS: usize = 8;
/// Pairs wait until there are this many, so that their memory is there in time.
const BATCH: usize = 24;

/// What rays do at a mesh's triangles.
pub trait Triangles {
    fn prefetch(&self, leaf: Child);

    /// Shortens the ray's limit if it hits something, at once or when it settles.
    fn meet(&mut self, leaf: Child, ray: u8, slabs: &mut Slabs);

    fn settle(&mut self, slabs: &mut Slabs);
}

/// Rays, each with a child that it enters. The vectors are longer, so that whole chunks can be written.
#[derive(Default)]
struct Pairs {
    children: Vec<Child>,
    rays: Vec<u8>,
    length: usize,
}

impl Pairs {
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.length + more + CHUNK;
        if self.children.len() < needed {
            self.children.resize(2 * needed, Child::default());
            self.rays.resize(2 * needed, 0);
        }
    }

    #[inline(always)]
    fn add_rays(&mut self, child: Child, rays: &RayList) {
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
        children.compress(chosen).store_slice(bytemuck::cast_slice_mut(&mut self.children[self.length..][..LANES]));
        self.rays[self.length..][..LANES].fill(ray);
        self.length += bits(chosen).count_ones() as usize;
    }
}

/// Empty between meshes.
#[derive(Default)]
pub struct Waiting {
    at_nodes: Pairs,
    at_leaves: Pairs,
}

struct Flow<'a, T> {
    nodes: &'a [WideNode],
    slabs: &'a mut Slabs,
    waiting: &'a mut Waiting,
    triangles: T,
}

#[inline(always)]
pub fn through_mesh<S: Simd>(
    simd: S,
    tree: &WideTree,
    rays: &RayList,
    slabs: &mut Slabs,
    waiting: &mut Waiting,
    triangles: impl Triangles,
) {
    let mut flow = Flow { nodes: &tree.nodes, slabs, waiting, triangles };
    match tree.root {
        Some(root) if root.is_leaf() => flow.waiting.at_leaves.add_rays(root, rays),
        Some(root) => visit_node(simd, &mut flow, &tree.nodes[root.node()], rays),
        None => {}
    }
    while flow.waiting.at_nodes.length > 0 {
        visit_pairs(simd, &mut flow);
    }
    visit_leaves(simd, &mut flow);
}

/// A node's children, and which of them are leaves.
#[inline(always)]
fn children<S: Simd>(simd: S, node: &WideNode) -> (Uint<S>, Mask<S>) {
    let children = Uint::load_array_ref(simd, bytemuck::cast_ref(&node.children));
    (children, children.simd_ge(Child::LEAF))
}

#[simd]
fn visit_node<S: Simd>(simd: S, flow: &mut Flow<impl Triangles>, node: &WideNode, rays: &RayList) {
    let (mut entries, mut picked) = (Entries::new(simd, rays), RayList::EMPTY);
    let (entered, is_leaf) = (entries.test(node, flow.slabs), children(simd, node).1);
    for slot in ones(bits(entered & is_leaf)) {
        flow.triangles.prefetch(node.children[slot]);
        entries.pick(slot, &mut picked);
        flow.waiting.at_leaves.add_rays(node.children[slot], &picked);
    }
    if flow.waiting.at_leaves.length >= BATCH {
        visit_leaves(simd, flow);
    }

    let mut order = entries.order(entered & !is_leaf);
    for _ in 0..bits(entered & !is_leaf).count_ones() {
        let (slot, near) = order.take_nearest();
        let child = &flow.nodes[node.children[slot].node()];
        prefetch(simd, child);
        entries.pick(slot, &mut picked);
        picked.keep_reaching(near, flow.slabs);
        if picked.as_slice().len() > FEW_RAYS {
            visit_node(simd, flow, child, &picked);
            continue;
        }
        flow.waiting.at_nodes.add_rays(node.children[slot], &picked);
        while flow.waiting.at_nodes.length >= BATCH {
            visit_pairs(simd, flow);
        }
    }
}

/// Takes the latest pairs one step down. They are the deepest, so few are ever left waiting.
#[simd]
#[inline(never)]
fn visit_pairs<S: Simd>(simd: S, flow: &mut Flow<impl Triangles>) {
    let Waiting { at_nodes, at_leaves } = flow.waiting;
    let (count, earlier_leaves) = (at_nodes.length.min(CHUNK), at_leaves.length);
    at_nodes.length -= count;
    at_nodes.reserve(CHUNK * LANES);
    at_leaves.reserve(CHUNK * LANES);
    let start = at_nodes.length;
    let (mut nodes, mut rays) = ([Child::default(); CHUNK], [0; CHUNK]);
    nodes.copy_from_slice(&at_nodes.children[start..][..CHUNK]);
    rays.copy_from_slice(&at_nodes.rays[start..][..CHUNK]);
    for (node, &ray) in nodes[..count].iter().zip(&rays) {
        let node = &flow.nodes[node.node()];
        let enters =
            flow.slabs.enter_boxes(ray, [Vector::load(simd, &node.center), Vector::load(simd, &node.half_size)]).0;
        let (children, is_leaf) = children(simd, node);
        at_nodes.add_children(children, enters & !is_leaf, ray);
        at_leaves.add_children(children, enters & is_leaf, ray);
    }
    for child in &at_nodes.children[start..at_nodes.length] {
        prefetch(simd, &flow.nodes[child.node()]);
    }
    for &leaf in &at_leaves.children[earlier_leaves..at_leaves.length] {
        flow.triangles.prefetch(leaf);
    }
    if at_leaves.length >= BATCH {
        visit_leaves(simd, flow);
    }
}

#[simd]
#[inline(never)]
fn visit_leaves<S: Simd>(_: S, flow: &mut Flow<impl Triangles>) {
    let pairs = &mut flow.waiting.at_leaves;
    for (&leaf, &ray) in pairs.children[..pairs.length].iter().zip(&pairs.rays) {
        flow.triangles.meet(leaf, ray, flow.slabs);
    }
    pairs.length = 0;
    flow.triangles.settle(flow.slabs);
}
