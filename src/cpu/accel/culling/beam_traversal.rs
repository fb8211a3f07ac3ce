//! Finds what a beam may touch in a tree.

use arrayvec::ArrayVec;

use super::beam::Beam;
use crate::cpu::simd::*;
use crate::cpu::types::Tree;
use crate::pack::bvh::{Bvh16Link, MAX_DEPTH};

/// Hears of primitives.
pub trait Listing {
    /// How far along the beam it still looks: below 0 once it has heard enough.
    fn horizon(&self) -> f32;

    fn offer(&mut self, primitive: u32);
}

/// Offers each primitive at most once, the nearer ones mostly first.
#[simd]
pub fn traverse<S: Simd>(simd: S, tree: &Tree, beam: &Beam, listing: &mut impl Listing) {
    let Some(mut child) = tree.root.filter(|_| listing.horizon() >= 0.0) else { return };
    let (inverse_axis, mut stack) = (beam.inverse_axis(), ArrayVec::<_, MAX_DEPTH>::new());
    loop {
        if child.is_leaf() {
            let (centers, radii) = tree.leaf_balls(simd, child);
            for place in ones(bits(beam.balls(centers, radii) & used_slots(simd, child))) {
                listing.offer((child.primitives().start + place as u32) | tree.family);
            }
        } else {
            let node = &tree.nodes[child.node()];
            let (touched, near) = beam.boxes(simd, inverse_axis, node);
            stack.push((Order::new(touched, near), node));
        }
        child = loop {
            let Some((order, node)) = stack.last_mut() else { return };
            let (slot, near) = order.take_nearest();
            if near <= listing.horizon() {
                break node.children[slot];
            }
            stack.pop();
        };
    }
}

/// Hands out a node's children from the nearest on.
#[derive(Clone, Copy)]
pub struct Order<S: Simd> {
    /// For each child, its distance with its slot in the low four bits, or all ones once it is of no interest.
    keys: Uint<S>,
}

impl<S: Simd> Order<S> {
    #[inline(always)]
    pub fn new(slots: Mask<S>, distance: Float<S>) -> Self {
        let keys = distance.to_bits() & 0x7fff_fff0 | Uint::load_array(distance.simd, LANE_NUMBERS);
        Self { keys: slots.select(keys, Uint::splat(distance.simd, u32::MAX)) }
    }

    /// A slot, and its distance rounded down, which is NaN once none is left.
    #[inline(always)]
    pub fn take_nearest(&mut self) -> (usize, f32) {
        let key = self.keys.reduce_min();
        self.keys = self.keys.simd_eq(key).select(Uint::splat(self.keys.simd, u32::MAX), self.keys);
        (key as usize % LANES, f32::from_bits(key & !15))
    }
}

#[inline(always)]
pub fn used_slots<S: Simd>(simd: S, leaf: Bvh16Link) -> Mask<S> {
    first_lanes(simd, leaf.primitives().len())
}
