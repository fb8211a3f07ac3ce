//! The GPU's BVH: small leaves, and four children to a node, whose boxes are quantised to bytes (Ylitie et al. 2017).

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
    /// On the traversal stack, a node's index shares its word with this many bits, which order its unvisited children.
    pub const QUEUE_BITS: u32 = 7;

    /// An unused slot is an empty leaf in a box that is inside out.
    fn new(bounds: Aabb32, children: &[Bvh4Child]) -> Self {
        let padding = bounds.padding();
        let corner = bounds.min - 2.0 * padding;
        let step = ((bounds.max + 2.0 * padding - corner) / 255.0).max(Vec3A::splat(1e-36));
        let mut low = UVec3::MAX;
        let mut high = UVec3::ZERO;
        let mut links = [Self::LEAF; WIDTH];
        let byte = |steps: Vec3A| steps.as_uvec3().min(UVec3::splat(255));
        for (slot, child) in children.iter().enumerate().rev() {
            low = low << 8 | byte((child.bounds.min - padding - corner) / step);
            high = high << 8 | byte((child.bounds.max + padding - corner) / step + 1.0);
            links[slot] = child.link;
        }
        Self { corner: corner.into(), step_x: step.x, low, step_y: step.y, high, step_z: step.z, links }
    }
}

/// A leaf, or a node that is stored.
#[derive(Clone, Copy, Debug)]
pub struct Bvh4Child {
    bounds: Aabb32,
    pub link: u32,
    /// The most entries that a traversal from here puts on its stack.
    pub depth: u32,
}

/// Children that no node holds yet.
#[derive(Debug)]
pub struct Subtree {
    bounds: Aabb32,
    children: ArrayVec<Bvh4Child, WIDTH>,
}

impl From<Bvh4Child> for Subtree {
    fn from(child: Bvh4Child) -> Self {
        Self { bounds: child.bounds, children: ArrayVec::from_iter([child]) }
    }
}

/// Collapses any number of binary BVHs into one array of nodes, from the leaves up.
#[derive(Debug, Default)]
pub struct Bvh4Builder {
    pub nodes: Vec<Bvh4Node>,
    /// The nodes that will come before these.
    first_node: u32,
}

/// A binary BVH whose leaves are split further.
pub struct RefinedBvh<'a> {
    coarse: &'a [Bvh2Node],
    /// The BVH under each of its leaves, in their order.
    leaves: Vec<Vec<Bvh2Node>>,
    primitives: Vec<BvhPrimitive<u32>>,
}

impl<'a> RefinedBvh<'a> {
    /// Splits the leaves of `coarse` to at most `leaf_size` primitives, which is below 7. `bounds` takes an index
    /// into `spheres`.
    pub fn new(
        coarse: &'a [Bvh2Node],
        spheres: &[Sphere],
        leaf_size: usize,
        bounds: impl Fn(usize) -> Aabb32 + Sync,
    ) -> Self {
        let primitive = |(index, &sphere)| BvhPrimitive { sphere: bytemuck::cast(sphere), payload: index as u32 };
        let mut primitives: Vec<_> = spheres.par_iter().enumerate().map(primitive).collect();
        let mut rest = &mut primitives[..];
        let leaves = coarse.iter().filter(|node| node.is_leaf());
        let runs: Vec<_> = leaves.filter_map(|leaf| rest.split_off_mut(..leaf.count as usize)).collect();
        let leaves =
            runs.into_par_iter().map(|run| build(run, leaf_size, |primitive| bounds(primitive.payload as usize)));
        Self { coarse, leaves: leaves.collect(), primitives }
    }

    /// `values`, one for each primitive of the coarse BVH, in the order of this one's leaves.
    pub fn reorder<T: Copy + Send + Sync>(&self, values: &[T]) -> Vec<T> {
        self.primitives.par_iter().map(|primitive| values[primitive.payload as usize]).collect()
    }
}

impl Bvh4Builder {
    /// For nodes that will follow `first_node` others in their buffer.
    pub fn after(first_node: u32) -> Self {
        Self { nodes: Vec::new(), first_node }
    }

    /// Adds a top-level BVH, which has one instance in each leaf. Their meshes are at most `depth` deep.
    pub fn add_instances(&mut self, nodes: &[Bvh2Node], first: u32, depth: u32) -> Option<Subtree> {
        self.add_binary(nodes, 0, &mut |_, leaf| {
            Some(Bvh4Child { bounds: leaf.bounds, link: Bvh4Node::INSTANCE | (first + leaf.first), depth }.into())
        })
    }

    /// Adds a BVH whose primitives are numbered from `first` on, unless it is empty.
    pub fn add(&mut self, bvh: &RefinedBvh, first: u32) -> Option<Subtree> {
        let mut leaves = bvh.leaves.iter();
        let mut add_leaf = |builder: &mut Self, coarse: &Bvh2Node| {
            builder.add_binary(leaves.next()?, 0, &mut |_, fine| {
                let link = Bvh4Node::LEAF | fine.count << Bvh4Node::COUNT_SHIFT | (first + coarse.first + fine.first);
                Some(Bvh4Child { bounds: fine.bounds, link, depth: 0 }.into())
            })
        };
        self.add_binary(bvh.coarse, 0, &mut add_leaf)
    }

    /// Merges two subtrees. A node is stored only when its children overflow, so the many low nodes are full.
    pub fn join(&mut self, left: Subtree, right: Subtree) -> Subtree {
        let by_count = left.children.len().cmp(&right.children.len());
        let by_smallness = right.bounds.half_area().total_cmp(&left.bounds.half_area());
        let [fuller, other] = if by_count.then(by_smallness).is_lt() { [right, left] } else { [left, right] };
        if fuller.children.len() + other.children.len() > WIDTH {
            let stored = self.store(fuller);
            return self.join(stored.into(), other);
        }
        Subtree {
            bounds: fuller.bounds.union(other.bounds),
            children: fuller.children.into_iter().chain(other.children).collect(),
        }
    }

    /// Puts a subtree's children under one node, unless there is just one.
    pub fn store(&mut self, Subtree { bounds, children }: Subtree) -> Bvh4Child {
        if let [only] = children[..] {
            return only;
        }
        let link = self.first_node + self.nodes.len() as u32;
        self.nodes.push(Bvh4Node::new(bounds, &children));
        Bvh4Child { bounds, link, depth: children.iter().map(|child| child.depth + 1).fold(0, u32::max) }
    }

    fn add_binary(
        &mut self,
        nodes: &[Bvh2Node],
        index: usize,
        add_leaf: &mut impl FnMut(&mut Self, &Bvh2Node) -> Option<Subtree>,
    ) -> Option<Subtree> {
        let node = nodes.get(index)?;
        let Some([left, right]) = node.children(index) else { return add_leaf(self, node) };
        let left = self.add_binary(nodes, left, add_leaf)?;
        let right = self.add_binary(nodes, right, add_leaf)?;
        Some(self.join(left, right))
    }
}
