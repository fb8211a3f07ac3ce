//! Bounding volume hierarchies: one plain binary tree, which each back end converts to the form it walks best.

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
/// No tree is deeper.
pub const MAX_DEPTH: usize = 64;

/// A node of a binary tree that is stored depth first, so that the left child follows its parent.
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
    /// The indices of the children of this node, which is at `index`.
    pub fn children(&self, index: usize) -> Option<[usize; 2]> {
        (self.right_offset != 0).then_some([index + 1, index + self.right_offset as usize])
    }
}

/// The greatest `direction · p` over a tree's primitives, given that of each one.
pub fn reach_along(nodes: &[Bvh2Node], direction: Vec3, of_primitive: &dyn Fn(usize) -> f32) -> f32 {
    let mut reach = f32::NEG_INFINITY;
    extend_reach(nodes, 0, direction.into(), of_primitive, &mut reach);
    reach
}

/// Branch and bound: a node is opened only if its box reaches farther than the best primitive so far.
fn extend_reach(
    nodes: &[Bvh2Node],
    index: usize,
    direction: Vec3A,
    of_primitive: &dyn Fn(usize) -> f32,
    reach: &mut f32,
) {
    let of_box =
        |index: usize| (nodes[index].bounds.min * direction).max(nodes[index].bounds.max * direction).element_sum();
    let Some(node) = nodes.get(index).filter(|_| of_box(index) > *reach) else { return };
    if let Some([left, right]) = node.children(index) {
        for child in if of_box(left) > of_box(right) { [left, right] } else { [right, left] } {
            extend_reach(nodes, child, direction, of_primitive, reach);
        }
    } else {
        *reach = (node.first..node.first + node.count)
            .map(|primitive| of_primitive(primitive as usize))
            .fold(*reach, f32::max);
    }
}
