//! Bounding volume hierarchies: one binary BVH is built, and each back end collapses it to its own width.
//!
//! `build` makes the binary BVH, `bvh16` the CPU's form, and `bvh4` the GPU's. They are traversed in `accel`.

mod build;
mod bvh16;
mod bvh4;

use glam::{Vec3, Vec3A};

pub use build::{BvhPrimitive, build};
pub use bvh4::{Bvh4Builder, Bvh4Node, RefinedBvh};
pub use bvh16::{Bvh16, Bvh16Link, Bvh16Node};

use crate::math::Aabb32;

/// The most primitives in a leaf: as many as the CPU back end tests at once.
pub const LEAF_SIZE: usize = 16;

/// Subtrees with more primitives than this are worth another thread.
const PARALLEL_NODE: usize = 4_096;
/// No BVH is deeper.
pub const MAX_DEPTH: usize = 64;

/// A node of a binary BVH that is stored depth first, so that the left child follows its parent.
#[derive(Clone, Copy, Debug)]
pub struct Bvh2Node {
    pub bounds: Aabb32,
    /// The first of the primitives under it, which are contiguous.
    pub first: u32,
    pub count: u32,
    /// How many nodes further on the right child is; 0 in a leaf.
    pub right_offset: u32,
}

impl Bvh2Node {
    pub fn is_leaf(&self) -> bool {
        self.right_offset == 0
    }

    /// The indices of the children of this node, which is at `index`.
    pub fn children(&self, index: usize) -> Option<[usize; 2]> {
        (!self.is_leaf()).then_some([index + 1, index + self.right_offset as usize])
    }
}

/// The support function of a BVH's primitives: the greatest `direction · p` over their points `p`.
///
/// `of_primitive` gives that of one primitive.
pub fn support(nodes: &[Bvh2Node], direction: Vec3, of_primitive: &dyn Fn(usize) -> f32) -> f32 {
    let mut search = SupportSearch { nodes, direction: direction.into(), of_primitive, best: f32::NEG_INFINITY };
    if !nodes.is_empty() {
        search.visit(0);
    }
    search.best
}

/// Branch and bound: a node is opened only if its box reaches farther than the best primitive so far.
struct SupportSearch<'a> {
    nodes: &'a [Bvh2Node],
    direction: Vec3A,
    of_primitive: &'a dyn Fn(usize) -> f32,
    best: f32,
}

impl SupportSearch<'_> {
    fn of_box(&self, index: usize) -> f32 {
        let bounds = self.nodes[index].bounds;
        (bounds.min * self.direction).max(bounds.max * self.direction).element_sum()
    }

    fn visit(&mut self, index: usize) {
        let Some(node) = (self.of_box(index) > self.best).then(|| &self.nodes[index]) else { return };
        if let Some([left, right]) = node.children(index) {
            for child in if self.of_box(left) > self.of_box(right) { [left, right] } else { [right, left] } {
                self.visit(child);
            }
        } else {
            let primitives = node.first as usize..(node.first + node.count) as usize;
            self.best = primitives.map(self.of_primitive).fold(self.best, f32::max);
        }
    }
}
