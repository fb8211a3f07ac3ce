//! Takes a wave's rays down one tree together. Each node is loaded once, and tested against all the rays that reach it.
//!
//! Here the lanes of a vector are a node's sixteen children, not rays, so no lane idles however the rays scatter.

use std::ops::Range;

use super::simd::*;
use super::slabs::{Slabs, enter_box};
use super::traverse::Order;
use super::wave::RAYS;
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::FAR;

/// Rays whose entries into a node's children fit in one vector of bits.
const CHUNK: usize = 32;
const LONGEST_WAIT: usize = 64;

/// What a tree's leaves hold, and what the rays do there.
pub trait Leaves<S: Simd> {
    /// Whether to visit nearer children first.
    const ORDERED: bool;
    /// Leaves wait until this many rays have come to them, so that their memory is there in time.
    const WAIT: usize = 1;

    #[inline(always)]
    fn prefetch(&self, _leaf: Child) {}

    /// Shortens the limits of the rays that hit something.
    fn visit(&mut self, arrivals: &Arrivals, slabs: &mut Slabs);
}

/// Rays that have come to leaves.
pub struct Arrivals {
    rays: [u8; 2 * RAYS],
    /// Each leaf, and where its rays end.
    leaves: [(Child, u32); LONGEST_WAIT + 1],
    leaf_count: usize,
    ray_count: usize,
}

impl Arrivals {
    #[inline(always)]
    pub fn by_leaf(&self) -> impl Iterator<Item = (Child, &[u8])> {
        let mut rays: Range<usize> = 0..0;
        self.leaves[..self.leaf_count].iter().map(move |&(leaf, end)| {
            rays = rays.end..end as usize;
            (leaf, &self.rays[rays.clone()])
        })
    }

    /// One loop over them all, whose end is its only branch.
    #[inline(always)]
    pub fn by_ray(&self) -> impl Iterator<Item = (Child, u8)> {
        let mut place = 0;
        self.rays[..self.ray_count].iter().zip(1..).map(move |(&ray, count)| {
            let (leaf, end) = self.leaves[place % LONGEST_WAIT];
            place += usize::from(count == end);
            (leaf, ray)
        })
    }
}

struct Flow<'a, S: Simd, L> {
    simd: S,
    nodes: &'a [WideNode],
    slabs: &'a mut Slabs,
    leaves: &'a mut L,
    arrivals: Arrivals,
}

/// `rays` are numbers in `slabs`.
#[inline(always)]
pub fn flow<S: Simd, L: Leaves<S>>(simd: S, nodes: &[WideNode], root: Child, rays: &[u8], slabs: &mut Slabs, leaves: &mut L) {
    const { assert!(L::WAIT <= LONGEST_WAIT) };
    let arrivals = Arrivals { rays: [0; _], leaves: [(root, rays.len() as u32); _], leaf_count: 0, ray_count: 0 };
    let mut flow = Flow { simd, nodes, slabs, leaves, arrivals };
    if root.is_leaf() {
        flow.arrivals.rays[..rays.len()].copy_from_slice(rays);
        (flow.arrivals.leaf_count, flow.arrivals.ray_count) = (1, rays.len());
    } else {
        visit_node(simd, &mut flow, &nodes[root.node()], rays);
    }
    if flow.arrivals.ray_count > 0 {
        visit_leaves(simd, &mut flow);
    }
}

#[simd]
fn visit_leaves<S: Simd, L: Leaves<S>>(_: S, flow: &mut Flow<S, L>) {
    flow.leaves.visit(&flow.arrivals, flow.slabs);
    (flow.arrivals.leaf_count, flow.arrivals.ray_count) = (0, 0);
}

#[simd]
fn visit_node<S: Simd, L: Leaves<S>>(simd: S, flow: &mut Flow<S, L>, node: &WideNode, rays: &[u8]) {
    let (center, half_size) = (Vector::load(simd, &node.center), Vector::load(simd, &node.half_size));
    // For each chunk of the rays and each child, a bit for each ray that enters it.
    let (mut entries, mut entered) = ([Uint::splat(simd, 0); RAYS / CHUNK], Mask::splat(simd, false));
    let mut nearest = splat(simd, FAR);
    for (chunk, entering) in rays.chunks(CHUNK).zip(&mut entries) {
        let mut found = Uint::splat(simd, 0);
        for &ray in chunk.iter().rev() {
            let (enters, near) = enter_box(center, half_size, flow.slabs.of(ray), flow.slabs.limit(ray));
            found += found;
            found = enters.select(found | 1, found);
            nearest = enters.select(nearest.min(near), nearest);
        }
        *entering = found;
        entered |= found.simd_ne(0);
    }

    let is_leaf = Uint::load_array_ref(simd, bytemuck::cast_ref(&node.children)).simd_ge(Child::LEAF);
    let (leaves, nodes) = (entered & is_leaf, entered & !is_leaf);
    for slot in ones(bits(leaves)) {
        flow.leaves.prefetch(node.children[slot]);
    }
    let (mut order, mut left) = (Order::new(leaves, nearest), bits(leaves));
    while left != 0 {
        let (slot, near) = if rays.len() > 8 { order.take_nearest() } else { (left.trailing_zeros() as usize % LANES, 0.0) };
        left &= !(1 << slot);
        let arrivals = &mut flow.arrivals;
        let picked = pick(rays, &entries, (slot, near), flow.slabs, &mut arrivals.rays[arrivals.ray_count..]);
        arrivals.ray_count += picked;
        arrivals.leaves[arrivals.leaf_count] = (node.children[slot], arrivals.ray_count as u32);
        arrivals.leaf_count += usize::from(picked > 0);
        if arrivals.ray_count >= L::WAIT {
            visit_leaves(simd, flow);
        }
    }

    let (mut order, mut left, mut picked) = (Order::new(nodes, nearest), bits(nodes), [0; RAYS]);
    while left != 0 {
        let (slot, near) = order.take_nearest();
        left &= !(1 << slot);
        let child = &flow.nodes[node.children[slot].node()];
        prefetch(simd, child);
        let count = pick(rays, &entries, (slot, near), flow.slabs, &mut picked);
        if count > 0 {
            visit_node(flow.simd, flow, child, &picked[..count]);
        }
    }
}

/// Lists those of `rays` that enter `slot` and still look as far as `near`. It writes them all, so as not to branch.
#[inline(always)]
fn pick<S: Simd>(rays: &[u8], entries: &[Uint<S>], (slot, near): (usize, f32), slabs: &Slabs, picked: &mut [u8]) -> usize {
    let (mut length, picked) = (0, &mut picked[..RAYS]);
    for (chunk, entering) in rays.chunks(CHUNK).zip(entries) {
        let mut entering = entering[slot % LANES];
        while entering != 0 {
            let ray = chunk[entering.trailing_zeros() as usize];
            picked[length % RAYS] = ray;
            length += usize::from(slabs.limit(ray).to_bits().cast_signed() >= near.to_bits().cast_signed());
            entering &= entering - 1;
        }
    }
    length
}
