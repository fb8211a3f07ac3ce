//! A union-find forest in which each particle also knows which of its periodic images belongs with its parent.

use glam::IVec3;

/// Two particles that belong together, if the second is moved by so many of the cell's edges.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub pair: [u32; 2],
    pub steps: IVec3,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// The steps that take it to its parent's image.
    steps: IVec3,
    /// This and the next two hold at a root, for its whole tree.
    size: u32,
    /// Some particles must move to meet the others.
    is_broken: bool,
    /// Its links lead to its own images.
    is_endless: bool,
}

/// A particle's tree, and its place in it.
#[derive(Clone, Copy)]
pub struct Member {
    pub root: u32,
    /// The steps that take it to the root's image.
    pub steps: IVec3,
    pub is_broken: bool,
    pub is_endless: bool,
}

pub struct Forest(Vec<Node>);

impl Forest {
    pub const NODE_BYTES: usize = size_of::<Node>();

    pub fn new(count: usize) -> Self {
        let node = |parent| Node { parent, steps: IVec3::ZERO, size: 1, is_broken: false, is_endless: false };
        Self((0..count as u32).map(node).collect())
    }

    /// Smaller trees go under larger ones, so the way to a root is short.
    pub fn member(&self, particle: u32) -> Member {
        let mut root = particle;
        let mut steps = IVec3::ZERO;
        loop {
            let node = self.0[root as usize];
            if node.parent == root {
                return Member { root, steps, is_broken: node.is_broken, is_endless: node.is_endless };
            }
            steps = steps.wrapping_add(node.steps);
            root = node.parent;
        }
    }

    /// Adds a bond. One that contradicts the others shows that they form an endless network.
    pub fn bond(&mut self, link: Link) {
        let [first, second] = link.pair.map(|particle| self.member(particle));
        let steps = first.steps.wrapping_add(link.steps).wrapping_sub(second.steps);
        if first.root == second.root {
            self.0[first.root as usize].is_endless |= steps != IVec3::ZERO;
            return;
        }
        let sizes = [first, second].map(|member| self.0[member.root as usize].size);
        let (root, child, steps) = match sizes[0] >= sizes[1] {
            true => (first.root, second.root, steps),
            false => (second.root, first.root, IVec3::ZERO.wrapping_sub(steps)),
        };
        self.0[child as usize].parent = root;
        self.0[child as usize].steps = steps;
        let root = &mut self.0[root as usize];
        root.size = sizes[0] + sizes[1];
        root.is_broken = first.is_broken || second.is_broken || steps != IVec3::ZERO;
        root.is_endless = first.is_endless || second.is_endless;
    }

    /// Adds a link that is only a guess. It counts between two molecules that nothing else has joined.
    pub fn suggest(&mut self, link: Link) {
        let [first, second] = link.pair.map(|particle| self.member(particle));
        if first.root != second.root && !first.is_endless && !second.is_endless {
            self.bond(link);
        }
    }
}
