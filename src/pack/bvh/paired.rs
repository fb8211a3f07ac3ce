//! The tree that a GPU walks: siblings side by side, so that one read gives both boxes, and small leaves.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rayon::prelude::*;

use super::{Aabb, Item, Node, build};
use crate::pack::layout::Sphere;

/// One of a node's two children.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Sibling {
    pub center: Vec3,
    /// The index of the first of its own children, or [`Self::LEAF`] with a count and the first primitive.
    pub link: u32,
    pub half_size: Vec3,
    pub padding: u32,
}

impl Sibling {
    pub const LEAF: u32 = 1 << 31;
    pub const COUNT_SHIFT: u32 = 28;
    pub const NO_LINK: u32 = u32::MAX;
}

/// A tree within a [`PairedTrees`].
#[derive(Clone, Copy, Debug)]
pub struct Subtree {
    pub bounds: Aabb,
    pub link: u32,
    /// The most links that a walk has pending.
    pub depth: u32,
}

/// Any number of trees in one array.
#[derive(Debug, Default)]
pub struct PairedTrees {
    pub nodes: Vec<Sibling>,
    /// The nodes that will come before these.
    first_node: u32,
}

/// A plain tree whose leaves are split further.
pub struct FinerTree<'a> {
    coarse: &'a [Node],
    /// The tree under each of its leaves, in their order.
    leaves: Vec<Vec<Node>>,
    items: Vec<Item<u32>>,
}

impl<'a> FinerTree<'a> {
    /// Splits the leaves of `coarse` to at most `leaf_size` primitives, which is below 7. `bounds` takes an index
    /// into `balls`.
    pub fn new(coarse: &'a [Node], balls: &[Sphere], leaf_size: usize, bounds: impl Fn(usize) -> Aabb + Sync) -> Self {
        let item = |(index, &ball)| Item { ball: bytemuck::cast(ball), payload: index as u32 };
        let mut items: Vec<_> = balls.par_iter().enumerate().map(item).collect();
        let mut rest = &mut items[..];
        let leaves = coarse.iter().filter(|node| node.right_offset == 0);
        let runs: Vec<_> = leaves.filter_map(|leaf| rest.split_off_mut(..leaf.count as usize)).collect();
        let leaves = runs.into_par_iter().map(|run| build(run, leaf_size, |item| bounds(item.payload as usize)));
        Self { coarse, leaves: leaves.collect(), items }
    }

    /// `values`, one for each primitive of the plain tree, in this tree's order.
    pub fn reorder<T: Copy + Send + Sync>(&self, values: &[T]) -> Vec<T> {
        self.items.par_iter().map(|item| values[item.payload as usize]).collect()
    }
}

impl PairedTrees {
    pub fn after(first_node: u32) -> Self {
        Self { nodes: Vec::new(), first_node }
    }

    /// Adds a tree with one instance in each leaf. Their links have a count of 0, and lead `depth` further.
    pub fn add_instances(&mut self, nodes: &[Node], first: u32, depth: u32) -> Option<Subtree> {
        self.add_plain(nodes, 0, &mut |_, leaf| {
            Some(Subtree { bounds: leaf.bounds, link: Sibling::LEAF | (first + leaf.first), depth })
        })
    }

    /// Adds a tree whose primitives are numbered from `first` on, unless it is empty.
    pub fn add(&mut self, tree: &FinerTree, first: u32) -> Option<Subtree> {
        let mut leaves = tree.leaves.iter();
        let mut add_leaf = |trees: &mut Self, coarse: &Node| {
            trees.add_plain(leaves.next()?, 0, &mut |_, fine| {
                let link = Sibling::LEAF | fine.count << Sibling::COUNT_SHIFT | (first + coarse.first + fine.first);
                Some(Subtree { bounds: fine.bounds, link, depth: 0 })
            })
        };
        self.add_plain(tree.coarse, 0, &mut add_leaf)
    }

    /// Puts two trees under one node.
    pub fn join(&mut self, left: Subtree, right: Subtree) -> Subtree {
        let link = self.first_node + self.nodes.len() as u32;
        self.nodes.extend([left, right].map(|child| Sibling {
            center: child.bounds.center().into(),
            link: child.link,
            half_size: child.bounds.padded_half_size().into(),
            padding: 0,
        }));
        Subtree { bounds: left.bounds.union(right.bounds), link, depth: left.depth.max(right.depth) + 1 }
    }

    fn add_plain(
        &mut self,
        nodes: &[Node],
        index: usize,
        add_leaf: &mut impl FnMut(&mut Self, &Node) -> Option<Subtree>,
    ) -> Option<Subtree> {
        let node = nodes.get(index)?;
        let Some([left, right]) = node.children(index) else { return add_leaf(self, node) };
        let (left, right) = (self.add_plain(nodes, left, add_leaf)?, self.add_plain(nodes, right, add_leaf)?);
        Some(self.join(left, right))
    }
}
