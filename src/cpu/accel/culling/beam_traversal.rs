//! Finds the primitives of a BVH that a beam may touch.

use arrayvec::ArrayVec;

use super::beam::Beam;
use crate::cpu::math::*;
use crate::cpu::types::GroupBvh;
use crate::pack::bvh::{Bvh16Link, MAX_DEPTH};

/// Receives the primitives that a beam may touch.
pub trait BeamVisitor {
    /// How far along the beam the traversal should still search. A negative value ends it.
    fn horizon(&self) -> f32;

    fn offer(&mut self, primitive: u32);
}

/// Offers each primitive at most once, the nearer ones mostly first.
#[simd]
pub fn traverse_beam<S: Simd>(simd: S, bvh: &GroupBvh, beam: &Beam, visitor: &mut impl BeamVisitor) {
    let Some(mut child) = bvh.root.filter(|_| visitor.horizon() >= 0.0) else { return };
    let inverse_axis = beam.inverse_axis();
    let mut stack = ArrayVec::<_, MAX_DEPTH>::new();
    loop {
        if child.is_leaf() {
            let (centers, radii) = bvh.leaf_spheres(simd, child);
            for slot in ones(bits(beam.spheres(centers, radii) & used_slots(simd, child))) {
                visitor.offer((child.primitives().start + slot as u32) | bvh.family);
            }
        } else {
            let node = &bvh.nodes[child.node()];
            let (touched, near) = beam.boxes(simd, inverse_axis, node);
            stack.push((Order::new(touched, near), node));
        }
        child = loop {
            let Some((order, node)) = stack.last_mut() else { return };
            let (slot, near) = order.take_nearest();
            if near <= visitor.horizon() {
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
