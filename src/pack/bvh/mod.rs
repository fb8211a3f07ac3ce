//! Bounding volume hierarchies: one plain binary tree, which each back end converts to the form it walks best.

mod build;
mod paired;
mod wide;

use glam::Vec3A;

pub use build::{Item, build};
pub use paired::{FinerTree, PairedTrees, Sibling};
pub use wide::{Child, WideNode, WideTree};

/// The most primitives in a leaf: as many as the CPU back end tests at once.
pub const LEAF_SIZE: usize = 16;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn around(center: Vec3A, reach: Vec3A) -> Self {
        Self { min: center - reach, max: center + reach }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    /// Half of each edge, grown by more than a box test and a primitive test can disagree through rounding.
    pub fn padded_half_size(self) -> Vec3A {
        (self.max - self.min) * 0.5 + self.min.abs().max(self.max.abs()).max_element() * 1e-6
    }

    fn half_area(self) -> f32 {
        let size = self.max - self.min;
        size.dot(Vec3A::new(size.y, size.z, size.x))
    }
}

/// A node of a binary tree that is stored depth first, so that the left child follows its parent.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub bounds: Aabb,
    /// The first of the primitives under it, which are contiguous.
    pub first: u32,
    pub count: u32,
    /// How many nodes further on the right child is; 0 in a leaf.
    pub right_offset: u32,
}

impl Node {
    /// The indices of the children of this node, which is at `index`.
    pub fn children(&self, index: usize) -> Option<[usize; 2]> {
        (self.right_offset != 0).then_some([index + 1, index + self.right_offset as usize])
    }
}
