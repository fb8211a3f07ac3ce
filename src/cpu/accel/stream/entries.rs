//! One step of ray-stream traversal: a BVH node is loaded once, and tested against all the rays that reach it.
//!
//! Here the lanes are the node's sixteen children, not rays, so no lane idles however incoherent the rays are.

use arrayvec::ArrayVec;
use fearless_simd::u8x32;

use super::slabs::Slabs;
use crate::cpu::accel::culling::beam_traversal::Order;
use crate::cpu::math::*;
use crate::cpu::types::RAYS;
use crate::pack::bvh::Bvh16Node;

/// Rays are tested in chunks of this many, so that a child's results are the bits of one lane.
pub const CHUNK: usize = 32;

/// The numbers of some of a wave's rays, with room to write a whole chunk after them.
pub struct RayList {
    numbers: [u8; RAYS + CHUNK],
    length: usize,
}

impl RayList {
    pub const EMPTY: Self = Self { numbers: [0; _], length: 0 };

    #[inline(always)]
    pub fn as_slice(&self) -> &[u8] {
        &self.numbers[..self.length]
    }

    /// The last chunk may run past the end of the list.
    #[inline(always)]
    pub fn chunks(&self) -> &[[u8; CHUNK]] {
        &self.numbers.as_chunks().0[..self.length.div_ceil(CHUNK)]
    }

    /// Adds those of `numbers` that have a bit in `chosen`.
    #[inline(always)]
    pub fn extend<S: Simd>(&mut self, numbers: u8x32<S>, chosen: u32) {
        store_chosen(numbers, chosen, &mut self.numbers[self.length..]);
        self.length += chosen.count_ones() as usize;
    }

    /// Keeps the rays whose limit reaches `near`. It writes every ray, to avoid a branch.
    #[inline(always)]
    pub fn keep_reaching(&mut self, near: f32, slabs: &Slabs) {
        let numbers = &mut self.numbers[..self.length];
        let mut kept = 0;
        for index in 0..numbers.len() {
            let ray = numbers[index];
            numbers[kept] = ray;
            kept += usize::from(slabs.limit(ray).to_bits().cast_signed() >= near.to_bits().cast_signed());
        }
        self.length = kept;
    }
}

/// Which of some rays enter each of a node's children.
pub struct Entries<'a, S: Simd> {
    rays: &'a RayList,
    /// For each chunk of the rays and each child, a bit for each ray that enters it.
    bits: ArrayVec<Uint<S>, { RAYS / CHUNK }>,
    /// For each child, the least distance at which any ray enters it.
    nearest: Float<S>,
}

impl<'a, S: Simd> Entries<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rays: &'a RayList) -> Self {
        Self { rays, bits: ArrayVec::new(), nearest: splat(simd, f32::INFINITY) }
    }

    /// Returns the children that any ray enters.
    #[inline(always)]
    pub fn test(&mut self, node: &Bvh16Node, slabs: &Slabs) -> Mask<S> {
        let simd = self.nearest.simd;
        let mut nearest = self.nearest;
        let boxes = [Vector::load(simd, &node.center), Vector::load(simd, &node.half_size)];
        for chunk in self.rays.as_slice().chunks(CHUNK) {
            let mut found = Uint::splat(simd, 0);
            for &ray in chunk.iter().rev() {
                let (enters, near) = slabs.enter_boxes(ray, boxes);
                found += found;
                found = enters.select(found | 1, found);
                nearest = enters.select(in_order(nearest, near).0, nearest);
            }
            self.bits.push(found);
        }
        self.nearest = nearest;
        nearest.simd_lt(f32::INFINITY)
    }

    /// Orders the children from near to far, so that rays which end in one skip the rest.
    #[inline(always)]
    pub fn order(&self, slots: Mask<S>) -> Order<S> {
        Order::new(slots, self.nearest)
    }

    /// Makes `picked` the rays that enter one child.
    #[inline(always)]
    pub fn pick(&self, slot: usize, picked: &mut RayList) {
        picked.length = 0;
        for (chunk, entering) in self.rays.numbers.as_chunks().0.iter().zip(&self.bits) {
            picked.extend(u8x32::load_array_ref(entering.simd, chunk), entering[slot % LANES]);
        }
    }
}
