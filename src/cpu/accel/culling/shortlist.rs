//! A list of what a wave may meet, with each packet's own part of it. Most packets then test next to nothing.

use arrayvec::ArrayVec;

use crate::cpu::simd::*;
use crate::cpu::types::{FAMILY, OTHER, Rays, World};

const WORD: usize = u32::BITS as usize;
pub const LONGEST_LIST: usize = 4 * WORD;

/// What a packet's rays do with a primitive that is not a mesh.
pub trait Query<S: Simd> {
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32);
}

pub struct Shortlist<S: Simd> {
    primitives: ArrayVec<u32, LONGEST_LIST>,
    /// For each packet, a bit for each primitive.
    members: [Uint<S>; LONGEST_LIST / WORD],
    /// The packets whose part is not empty.
    pub packets: Mask<S>,
}

impl<S: Simd> Shortlist<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let members = [Uint::splat(simd, 0); LONGEST_LIST / WORD];
        Self { primitives: ArrayVec::new(), members, packets: Mask::splat(simd, false) }
    }

    #[inline(always)]
    pub fn add(&mut self, primitive: u32, packets: Mask<S>) {
        if packets.any_true() {
            let place = self.primitives.len();
            self.primitives.push(primitive);
            let members = &mut self.members[place / WORD];
            *members = packets.select(*members | 1 << (place % WORD), *members);
            self.packets |= packets;
        }
    }

    /// Shows `query` one packet's part.
    #[inline(always)]
    pub fn traverse(&self, packet: usize, world: &World, rays: &Rays<S>, query: &mut impl Query<S>) {
        for (primitives, members) in self.primitives.chunks(WORD).zip(&self.members) {
            let mut members = members[packet % LANES];
            while members != 0 {
                show(world, rays, primitives[members.trailing_zeros() as usize], query);
                members &= members - 1;
            }
        }
    }
}

/// Each arm repeats the family's bits, so that its copy of the test has only that family's code.
#[inline(always)]
pub fn show<S: Simd>(world: &World, rays: &Rays<S>, primitive: u32, query: &mut impl Query<S>) {
    if primitive & OTHER == 0 {
        query.test(world, rays, primitive & !FAMILY);
    } else {
        query.test(world, rays, primitive & !FAMILY | OTHER);
    }
}
