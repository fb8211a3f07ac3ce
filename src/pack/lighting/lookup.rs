//! A hash table from a ray's hit to its emitter, which multiple importance sampling needs for the light's pdf.
//!
//! Keys hold ids and vertices, because each back end numbers primitives and triangles in its own order.

use super::layout::Emitter;

/// Open addressing with linear probing. Its twin is `find_emitter` in `shaders/shading/emitters/mod.wgsl`.
#[derive(Debug)]
pub struct EmitterLookup {
    /// Indices of emitters. Their number is a power of two, and at least half of them are `Emitter::NONE`.
    pub slots: Vec<u32>,
}

impl EmitterLookup {
    pub fn new(emitters: &[Emitter]) -> Self {
        let mut slots = vec![Emitter::NONE; (2 * emitters.len()).next_power_of_two().max(4)];
        let mask = slots.len() - 1;
        for (emitter, index) in emitters.iter().zip(0..) {
            let mut slot = hash(emitter.key) as usize & mask;
            while slots[slot] != Emitter::NONE {
                slot = (slot + 1) & mask;
            }
            slots[slot] = index;
        }
        Self { slots }
    }

    #[inline]
    pub fn find(&self, emitters: &[Emitter], key: [u32; 4]) -> Option<u32> {
        let probes = (hash(key) as usize..).map(|slot| self.slots[slot & (self.slots.len() - 1)]);
        probes.take_while(|&index| index != Emitter::NONE).find(|&index| emitters[index as usize].key == key)
    }
}

#[inline]
fn hash(key: [u32; 4]) -> u32 {
    key.into_iter().fold(0, |hash, word| {
        let mixed = (hash ^ word).wrapping_mul(0x9e37_79b1);
        mixed ^ (mixed >> 15)
    })
}
