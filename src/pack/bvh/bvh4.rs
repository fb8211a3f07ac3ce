//! The tree that a GPU walks: small leaves, and four children a node with their boxes in bytes (Ylitie et al. 2017).

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::{Bvh2Node, BvhPrimitive, build};
use crate::math::Aabb32;
use crate::pack::layout::Sphere;

const WIDTH: usize = 4;

/// A node. Its children's boxes are on a grid of 255 steps from `corner`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Bvh4Node {
    pub corner: Vec3,
    pub step_x: f32,
    /// A word for each axis, with a byte for each child.
    pub low: UVec3,
    pub step_y: f32,
    pub high: UVec3,
    pub step_z: f32,
    /// A node's index, [`Self::LEAF`] with a count and the first primitive, or [`Self::INSTANCE`] with a primitive.
    pub links: [u32; WIDTH],
}

impl Bvh4Node {
    pub const LEAF: u32 = 1 << 31;
    pub const COUNT_SHIFT: u32 = 28;
    pub const INSTANCE: u32 = Self::LEAF | 7 << Self::COUNT_SHIFT;
    pub const NO_LINK: u32 = u32::MAX;
    /// On a walk's stack, a node's index shares its word with this many bits.
    pub const QUEUE_BITS: u32 = 7;

    /// An unused slot is an empty leaf in a box that is inside out.
    fn new(bounds: Aabb32, children: &[Child]) -> Self {
        let room = bounds.padding();
        let corner = bounds.min - 2.0 * room;
        let step = ((bounds.max + 2.0 * room - corner) / 255.0).max(Vec3A::splat(1e-36));
        let (mut low, mut high, mut links) = (UVec3::MAX, UVec3::ZERO, [Self::LEAF; WIDTH]);
        let byte = |steps: Vec3A| steps.as_uvec3().min(UVec3::splat(255));
        for (slot, child) in children.iter().enumerate().rev() {
            low = low << 8 | byte((child.bounds.min - room - corner) / step);
            high = high << 8 | byte((child.bounds.max + room - corner) / step + 1.0);
            links[slot] = child.link;
        }
        Self { corner: corner.into(), step_x: step.x, low, step_y: step.y, high, step_z: step.z, links }
    }
}

/// A leaf, or a node that is stored.
#[derive(Clone, Copy, Debug)]
pub struct Child {
    bounds: Aabb32,
    pub link: u32,
    /// The most entries that a walk from here puts on its stack.
    pub depth: u32,
}

/// Children that no node holds yet.
#[derive(Debug)]
pub struct Subtree {
    bounds: Aabb32,
    children: ArrayVec<Child, WIDTH>,
}

impl From<Child> for Subtree {
    fn from(child: Child) -> Self {
        Self { bounds: child.bounds, children: ArrayVec::from_iter([child]) }
    }
}

/// Any number of trees in one array.
#[derive(Debug, Default)]
pub struct Bvh4Builder {
    pub nodes: Vec<Bvh4Node>,
    /// The nodes that will come before these.
    first_node: u32,
}

/// A plain tree whose leaves are split further.
pub struct RefinedBvh<'a> {
    coarse: &'a [Bvh2Node],
    /// The tree under each of its leaves, in their order.
    leaves: Vec<Vec<Bvh2Node>>,
    items: Vec<BvhPrimitive<u32>>,
}

impl<'a> RefinedBvh<'a> {
    /// Splits the leaves of `coarse` to at most `leaf_size` primitives, which is below 7. `bounds` takes an index
    /// into `balls`.
    pub fn new(
        coarse: &'a [Bvh2Node],
        balls: &[Sphere],
        leaf_size: usize,
        bounds: impl Fn(usize) -> Aabb32 + Sync,
    ) -> Self {
        let item = |(index, &ball)| BvhPrimitive { ball: bytemuck::cast(ball), payload: index as u32 };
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

impl Bvh4Builder {
    pub fn after(first_node: u32) -> Self {
        Self { nodes: Vec::new(), first_node }
    }

    /// Adds a tree with one instance in each leaf. Their meshes are at most `depth` deep.
    pub fn add_instances(&mut self, nodes: &[Bvh2Node], first: u32, depth: u32) -> Option<Subtree> {
        self.add_plain(nodes, 0, &mut |_, leaf| {
            Some(Child { bounds: leaf.bounds, link: Bvh4Node::INSTANCE | (first + leaf.first), depth }.into())
        })
    }

    /// Adds a tree whose primitives are numbered from `first` on, unless it is empty.
    pub fn add(&mut self, tree: &RefinedBvh, first: u32) -> Option<Subtree> {
        let mut leaves = tree.leaves.iter();
        let mut add_leaf = |trees: &mut Self, coarse: &Bvh2Node| {
            trees.add_plain(leaves.next()?, 0, &mut |_, fine| {
                let link = Bvh4Node::LEAF | fine.count << Bvh4Node::COUNT_SHIFT | (first + coarse.first + fine.first);
                Some(Child { bounds: fine.bounds, link, depth: 0 }.into())
            })
        };
        self.add_plain(tree.coarse, 0, &mut add_leaf)
    }

    /// Makes two trees one. Nodes are stored only when their children overflow, which keeps the many low ones full.
    pub fn join(&mut self, left: Subtree, right: Subtree) -> Subtree {
        let (fuller, other) = match left
            .children
            .len()
            .cmp(&right.children.len())
            .then_with(|| right.bounds.half_area().total_cmp(&left.bounds.half_area()))
        {
            std::cmp::Ordering::Less => (right, left),
            _ => (left, right),
        };
        if fuller.children.len() + other.children.len() > WIDTH {
            let stored = self.store(fuller);
            return self.join(stored.into(), other);
        }
        Subtree {
            bounds: fuller.bounds.union(other.bounds),
            children: fuller.children.into_iter().chain(other.children).collect(),
        }
    }

    /// Puts a tree's children under one node, unless there is just one.
    pub fn store(&mut self, Subtree { bounds, children }: Subtree) -> Child {
        if let [only] = children[..] {
            return only;
        }
        let link = self.first_node + self.nodes.len() as u32;
        self.nodes.push(Bvh4Node::new(bounds, &children));
        Child { bounds, link, depth: children.iter().map(|child| child.depth + 1).fold(0, u32::max) }
    }

    fn add_plain(
        &mut self,
        nodes: &[Bvh2Node],
        index: usize,
        add_leaf: &mut impl FnMut(&mut Self, &Bvh2Node) -> Option<Subtree>,
    ) -> Option<Subtree> {
        let node = nodes.get(index)?;
        let Some([left, right]) = node.children(index) else { return add_leaf(self, node) };
        let (left, right) = (self.add_plain(nodes, left, add_leaf)?, self.add_plain(nodes, right, add_leaf)?);
        Some(self.join(left, right))
    }
}
