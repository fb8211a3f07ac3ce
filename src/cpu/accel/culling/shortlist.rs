//! A list of the primitives that a wave may hit, which also records the packets that may hit each. Most packets then
//! test almost nothing.

use arrayvec::ArrayVec;

use crate::cpu::math::*;
use crate::cpu::types::{FAMILY, OTHER, Rays, World};

const WORD: usize = u32::BITS as usize;
pub const LONGEST_LIST: usize = 4 * WORD;

/// A query's test of one packet against one primitive that is not a mesh.
pub trait PrimitiveTest<S: Simd> {
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32);
}

pub struct Shortlist<S: Simd> {
    primitives: ArrayVec<u32, LONGEST_LIST>,
    /// For each packet, a bit for each primitive.
    members: [Uint<S>; LONGEST_LIST / WORD],
    /// The packets that may hit any of the primitives.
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
            let index = self.primitives.len();
            self.primitives.push(primitive);
            let members = &mut self.members[index / WORD];
            *members = packets.select(*members | 1 << (index % WORD), *members);
            self.packets |= packets;
        }
    }

    /// Tests one packet against the primitives that it may hit.
    #[inline(always)]
    pub fn test_packet(&self, packet: usize, world: &World, rays: &Rays<S>, query: &mut impl PrimitiveTest<S>) {
        for (primitives, members) in self.primitives.chunks(WORD).zip(&self.members) {
            let mut members = members[packet % LANES];
            while members != 0 {
                test_primitive(world, rays, primitives[members.trailing_zeros() as usize], query);
                members &= members - 1;
            }
        }
    }
}

/// Calls the query's test. Each arm sets the family's bits again, so that the compiler specialises its inlined copy of
/// the test to that family.
#[inline(always)]
pub fn test_primitive<S: Simd>(world: &World, rays: &Rays<S>, primitive: u32, query: &mut impl PrimitiveTest<S>) {
    if primitive & OTHER == 0 {
        query.test(world, rays, primitive & !FAMILY);
    } else {
        query.test(world, rays, primitive & !FAMILY | OTHER);
    }
}
