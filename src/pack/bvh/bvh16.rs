//! The CPU's BVH: sixteen children to a node, so that one SIMD slab test covers them all.

use std::ops::Range;

use super::{Bvh2Node, PARALLEL_NODE};

const WIDTH: usize = 16;

/// A node's index, or a leaf's range of primitives.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Bvh16Link(u32);

impl Bvh16Link {
    pub const LEAF: u32 = 1 << 31;

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn primitives(self) -> Range<u32> {
        let first = (self.0 & !Self::LEAF) >> 4;
        first..first + (self.0 & 15) + 1
    }
}

/// The boxes of up to sixteen children, axis by axis.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Bvh16Node {
    pub center: [[f32; WIDTH]; 3],
    /// Hugely negative in an unused slot, which nothing then hits.
    pub half_size: [[f32; WIDTH]; 3],
    pub children: [Bvh16Link; WIDTH],
}

/// A BVH of 16-wide nodes. With few primitives its root is a leaf, and with none it has no root.
#[derive(Debug, Default)]
pub struct Bvh16 {
    pub root: Option<Bvh16Link>,
    pub nodes: Vec<Bvh16Node>,
}

impl Bvh16 {
    pub fn new(binary: &[Bvh2Node]) -> Self {
        Self::with_leaves(binary, &mut |leaf| leaf.first)
    }

    /// `number` gives what to store as each leaf's first primitive.
    pub fn with_leaves(binary: &[Bvh2Node], number: &mut dyn FnMut(&Bvh2Node) -> u32) -> Self {
        if binary.is_empty() {
            return Self::default();
        }
        let kept = nodes_to_keep(binary);
        let nodes = Vec::with_capacity(kept.iter().filter(|&&kept| kept).count());
        let mut collapser = Collapser { binary, kept, number, nodes };
        Self { root: Some(collapser.convert(0)), nodes: collapser.nodes }
    }
}

/// Collapses a binary BVH by leaving out the nodes that are not kept.
struct Collapser<'a> {
    binary: &'a [Bvh2Node],
    kept: Vec<bool>,
    number: &'a mut dyn FnMut(&Bvh2Node) -> u32,
    nodes: Vec<Bvh16Node>,
}

impl Collapser<'_> {
    fn convert(&mut self, index: usize) -> Bvh16Link {
        let node = &self.binary[index];
        if node.is_leaf() {
            return Bvh16Link(Bvh16Link::LEAF | (self.number)(node) << 4 | (node.count - 1));
        }
        let parent = self.nodes.len();
        let children = [Bvh16Link::default(); WIDTH];
        self.nodes.push(Bvh16Node { center: [[0.0; WIDTH]; 3], half_size: [[f32::MIN; WIDTH]; 3], children });
        self.adopt_children(index, parent, &mut 0);
        Bvh16Link(parent as u32)
    }

    /// Fills the slots of the wide node `parent` with the nearest kept nodes and leaves under `index`.
    fn adopt_children(&mut self, index: usize, parent: usize, slot: &mut usize) {
        for child in self.binary[index].children(index).into_iter().flatten() {
            let bounds = self.binary[child].bounds;
            if !self.binary[child].is_leaf() && !self.kept[child] {
                self.adopt_children(child, parent, slot);
                continue;
            }
            self.nodes[parent].children[*slot] = self.convert(child);
            for axis in 0..3 {
                self.nodes[parent].center[axis][*slot] = bounds.center()[axis];
                self.nodes[parent].half_size[axis][*slot] = bounds.padded_half_size()[axis];
            }
            *slot += 1;
        }
    }
}

/// For a subtree, the least area of wide nodes with which it fits in 1, 2, … slots of its parent.
type Costs = [f32; WIDTH];

/// Marks the binary nodes that become wide ones, so that their total area is least (Ylitie et al. 2017).
fn nodes_to_keep(binary: &[Bvh2Node]) -> Vec<bool> {
    let mut costs = vec![[0.0; WIDTH]; binary.len()];
    fill_costs(binary, &mut costs);
    let mut kept = vec![false; binary.len()];
    let mut pending = vec![(0, 1)];
    while let Some((index, mut slots)) = pending.pop() {
        let Some([left, right]) = binary[index].children(index) else { continue };
        if slots == 1 || costs[index][0] < costs[index][slots - 1].next_up() {
            kept[index] = true;
            slots = WIDTH;
        }
        let cost = |for_left: &usize| costs[left][for_left - 1] + costs[right][slots - for_left - 1];
        let for_left = (1..slots).map(|for_left| (cost(&for_left).to_bits(), for_left)).min().map_or(1, |best| best.1);
        pending.extend([(right, slots - for_left), (left, for_left)]);
    }
    kept
}

/// The dynamic programme over a subtree. Both slices start at the subtree's root.
fn fill_costs(subtree: &[Bvh2Node], costs: &mut [Costs]) {
    let Some([_, right]) = subtree[0].children(0) else { return };
    let [own, below @ ..] = costs else { return };
    let (left_costs, right_costs) = below.split_at_mut(right - 1);
    let mut fill_left = || fill_costs(&subtree[1..], left_costs);
    let mut fill_right = || fill_costs(&subtree[right..], right_costs);
    if subtree[0].count > PARALLEL_NODE as u32 {
        rayon::join(fill_left, fill_right);
    } else {
        fill_left();
        fill_right();
    }

    // The left subtree has no use for more slots than it has leaves.
    let mut opened = [f32::INFINITY; 2 * WIDTH];
    for (for_left, left) in left_costs[0].iter().enumerate().take((right / 2).min(WIDTH - 1)) {
        for (total, right) in opened[for_left + 1..].iter_mut().zip(&right_costs[0]) {
            *total = if left + right < *total { left + right } else { *total };
        }
    }
    let closed = subtree[0].bounds.half_area() + opened[WIDTH - 1];
    *own = std::array::from_fn(|slots| opened[slots].min(closed));
}
