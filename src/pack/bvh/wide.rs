//! The CPU's form of a tree: sixteen children a node, so that one vector operation tests them all.

use std::ops::Range;

use super::Node;

const WIDTH: usize = 16;

/// A node's index, or a leaf's range of primitives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Child(u32);

impl Child {
    const LEAF: u32 = 1 << 31;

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
        Self::with_leaves(binary, &mut |leaf| leaf.first)
    }

    /// `number` gives what to store as each leaf's first primitive.
    pub fn with_leaves(binary: &[Node], number: &mut dyn FnMut(&Node) -> u32) -> Self {
        if binary.is_empty() {
            return Self::default();
        }
        let kept = nodes_to_keep(binary);
        let nodes = Vec::with_capacity(kept.iter().filter(|&&kept| kept).count());
        let mut widener = Widener { binary, kept, number, nodes };
        Self { root: Some(widener.convert(0)), nodes: widener.nodes }
    }
}

struct Widener<'a> {
    binary: &'a [Node],
    kept: Vec<bool>,
    number: &'a mut dyn FnMut(&Node) -> u32,
    nodes: Vec<WideNode>,
}

impl Widener<'_> {
    fn convert(&mut self, index: usize) -> Child {
        let node = &self.binary[index];
        if node.right_offset == 0 {
            return Child(Child::LEAF | (self.number)(node) << 4 | (node.count - 1));
        }
        let place = self.nodes.len();
        let children = [Child::default(); WIDTH];
        self.nodes.push(WideNode { center: [[0.0; WIDTH]; 3], half_size: [[f32::MIN; WIDTH]; 3], children });
        self.adopt_children(index, place, &mut 0);
        Child(place as u32)
    }

    /// Fills the slots of the wide node at `place` with the nearest kept nodes and leaves under `index`.
    fn adopt_children(&mut self, index: usize, place: usize, slot: &mut usize) {
        for child in self.binary[index].children(index).into_iter().flatten() {
            let Node { bounds, right_offset, .. } = self.binary[child];
            if right_offset != 0 && !self.kept[child] {
                self.adopt_children(child, place, slot);
                continue;
            }
            self.nodes[place].children[*slot] = self.convert(child);
            for axis in 0..3 {
                self.nodes[place].center[axis][*slot] = bounds.center()[axis];
                self.nodes[place].half_size[axis][*slot] = bounds.padded_half_size()[axis];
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
