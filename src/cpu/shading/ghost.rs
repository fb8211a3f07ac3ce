//! Ghosts: objects that show only their nearest surface, blended over what lies behind them.

use super::surface::take_equal_lanes;
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::math::*;
use crate::cpu::types::World;
use crate::pack::layout::PackedMaterial;

/// The last eight ghosts whose nearest surface each ray has passed. All is zero at the start of a ray.
#[derive(Clone, Copy)]
pub struct Ghosts<S: Simd> {
    /// Two ghosts' numbers in each, the latest first.
    pub words: [Uint<S>; 4],
}

impl<S: Simd> Ghosts<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { words: [Uint::splat(simd, 0); 4] }
    }

    /// The lanes that have passed the ghost that a primitive is part of.
    #[inline(always)]
    pub fn hides(&self, world: &World, primitive: u32) -> Mask<S> {
        let number = if world.material(primitive).has(PackedMaterial::GHOST) { world.group(primitive) } else { 0 };
        self.contains(Uint::splat(self.words[0].simd, number))
    }

    /// Notes the ghosts that `lanes` go through at their hit. Other surfaces change nothing.
    #[inline(always)]
    pub fn pass(&mut self, world: &World, hit: &Hit<S>, lanes: Mask<S>) {
        self.insert(numbers(world, hit, lanes & hit.found()));
    }

    #[inline(always)]
    fn contains(&self, number: Uint<S>) -> Mask<S> {
        let mut found = Mask::splat(number.simd, false);
        for word in self.words {
            found |= (word & 0xffff).simd_eq(number) | (word >> 16).simd_eq(number);
        }
        found & number.simd_ne(0)
    }

    /// Adds each lane's ghost, unless its number is 0. Returns the lanes to which it is new.
    #[inline(always)]
    pub fn insert(&mut self, number: Uint<S>) -> Mask<S> {
        let new = number.simd_ne(0) & !self.contains(number);
        let mut carry = number;
        for word in &mut self.words {
            let shifted = *word << 16 | carry;
            carry = *word >> 16;
            *word = new.select(shifted, *word);
        }
        new
    }
}

/// The number of the ghost that each lane has hit, or 0.
#[inline(always)]
fn numbers<S: Simd>(world: &World, hit: &Hit<S>, mut left: Mask<S>) -> Uint<S> {
    let mut numbers = Uint::splat(left.token(), 0);
    while world.has_ghosts_or_absorption && left.any_true() {
        let (primitive, lanes) = take_equal_lanes(hit.primitive, &mut left);
        if world.material(primitive).has(PackedMaterial::GHOST) {
            numbers = lanes.select(Uint::splat(left.token(), world.group(primitive)), numbers);
        }
    }
    numbers
}
