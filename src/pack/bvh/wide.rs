//! The CPU's form of a tree: sixteen children a node, so that one vector operation tests them all.

use std::ops::Range;

use super::Node;

const WIDTH: usize = 16;

/// A node's index, or a leaf's range of primitives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Child(u32);

impl Child {
    const LEAF: u32 = 1 << 31;

    fn leaf(node: &Node) -> Self {
        Self(Self::LEAF | node.first << 4 | (node.count - 1))
    }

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
pub struct WideNode {
    pub center: [[f32; WIDTH]; 3],
    /// Hugely negative in an unused slot, which nothing then hits.
    pub half_size: [[f32; WIDTH]; 3],
    pub children: [Child; WIDTH],
}

/// A tree of wide nodes. With few primitives its root is a leaf, and with none it has no root.
#[derive(Debug, Default)]
pub struct WideTree {
    pub root: Option<Child>,
    pub nodes: Vec<WideNode>,
}

impl WideTree {
    pub fn new(binary: &[Node]) -> Self {
        let mut tree = Self::default();
        if !binary.is_empty() {
            let kept = nodes_to_keep(binary);
            tree.nodes.reserve_exact(kept.iter().filter(|&&kept| kept).count());
            tree.root = Some(tree.convert(binary, &kept, 0));
        }
        tree
    }

    fn convert(&mut self, binary: &[Node], kept: &[bool], index: usize) -> Child {
        if binary[index].right_offset == 0 {
            return Child::leaf(&binary[index]);
        }
        let place = self.nodes.len();
        let children = [Child::default(); WIDTH];
        self.nodes.push(WideNode { center: [[0.0; WIDTH]; 3], half_size: [[f32::MIN; WIDTH]; 3], children });
        self.adopt_children(binary, kept, index, place, &mut 0);
        Child(place as u32)
    }

    /// Fills the slots of the wide node at `place` with the nearest kept nodes and leaves under `index`.
    fn adopt_children(&mut self, binary: &[Node], kept: &[bool], index: usize, place: usize, slot: &mut usize) {
        for child in binary[index].children(index).into_iter().flatten() {
            if binary[child].right_offset != 0 && !kept[child] {
                self.adopt_children(binary, kept, child, place, slot);
                continue;
            }
            self.nodes[place].children[*slot] = self.convert(binary, kept, child);
            let (center, half_size) = (binary[child].bounds.center(), binary[child].bounds.padded_half_size());
            for axis in 0..3 {
                self.nodes[place].center[axis][*slot] = center[axis];
                self.nodes[place].half_size[axis][*slot] = half_size[axis];
            }
            *slot += 1;
        }
    }
}

/// Marks the binary nodes that become wide ones. Working from the leaves up keeps the many low nodes full.
fn nodes_to_keep(binary: &[Node]) -> Vec<bool> {
    let mut kept = vec![false; binary.len()];
    let mut slots = vec![1_u8; binary.len()];
    for (index, node) in binary.iter().enumerate().rev() {
        let Some([left, right]) = node.children(index) else { continue };
        while usize::from(slots[left] + slots[right]) > WIDTH {
            let wider = if slots[left] >= slots[right] { left } else { right };
            (kept[wider], slots[wider]) = (true, 1);
        }
        slots[index] = slots[left] + slots[right];
    }
    kept[0] = true;
    kept
}
