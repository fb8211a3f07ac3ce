//! The glass that a ray is in, and what happens at its boundaries (Schmidt and Budge 2002).
//!
//! Overlapping bodies of one medium are counted and not listed, so any number of glass atoms takes one slot.

use std::f32::consts::LOG2_E;

use super::surface::take_equal_lanes;
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::math::*;
use crate::cpu::types::World;
use crate::pack::layout::PackedMaterial;

const SLOTS: usize = 4;
/// A slot holds a medium's number above these bits, and in them how many of its bodies the ray is in.
const COUNT_BITS: u32 = 7;
const MOST_BODIES: u32 = (1 << COUNT_BITS) - 1;
const AIR: u32 = 0;

/// The media that each ray is in. All is zero in the air.
#[derive(Clone, Copy)]
pub struct Interior<S: Simd> {
    /// The one that was entered last comes first.
    pub words: [Uint<S>; SLOTS],
}

/// What a ray meets at a surface.
#[derive(Clone, Copy)]
pub struct Boundary<S: Simd> {
    /// A boundary is false where one medium fills both its sides. Rays go straight through it.
    pub is_real: Mask<S>,
    /// The refractive index on the ray's side over the index beyond. It is 1 unless the surface bounds glass.
    pub eta: Float<S>,
}

impl<S: Simd> Interior<S> {
    #[inline(always)]
    pub fn air(simd: S) -> Self {
        Self { words: [Uint::splat(simd, 0); SLOTS] }
    }

    /// Copies `lanes` from `other`.
    #[inline(always)]
    pub fn set_lanes(&mut self, lanes: Mask<S>, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(other.words) {
            *word = lanes.select(other, *word);
        }
    }

    /// The absorption coefficient of the medium that fills the space.
    #[inline(always)]
    pub fn absorption(&self, world: &World, lanes: Mask<S>) -> Vector<S> {
        let mut absorption = Vector::gray(splat(lanes.token(), 0.0));
        let mut left = lanes & self.words[0].simd_ne(0);
        while world.has_ghosts_or_absorption && left.any_true() {
            let (stack, alike) = self.take_equal_stacks(&mut left);
            absorption.set(alike, material_of(world, stack.filling(world)).absorption);
        }
        absorption
    }

    /// A ray that is about to leave glass that it never entered started inside it. This notes so, for `absorption`.
    #[inline(always)]
    pub fn note_start(&mut self, world: &World, appearance: Uint<S>, entering: Mask<S>, lanes: Mask<S>) {
        let mut left = lanes & !entering;
        while left.any_true() {
            let (index, mut on_it) = take_equal_lanes(appearance, &mut left);
            let Some(medium) = medium_of(world, index) else { continue };
            while on_it.any_true() {
                let (stack, alike) = self.take_equal_stacks(&mut on_it);
                self.set(alike, stack.within(medium));
            }
        }
    }

    #[inline(always)]
    fn boundary(
        &self,
        world: &World,
        appearance: Uint<S>,
        entering: Mask<S>,
        wavelength: Float<S>,
        lanes: Mask<S>,
    ) -> Boundary<S> {
        let simd = lanes.token();
        let mut boundary = Boundary { is_real: Mask::splat(simd, true), eta: splat(simd, 1.0) };
        let mut left = lanes;
        while left.any_true() {
            let (index, mut on_it) = take_equal_lanes(appearance, &mut left);
            let own = &world.materials[world.appearances[index as usize].material as usize];
            let Some(medium) = medium_of(world, index) else {
                if own.transparency > 0.0 && !own.has(PackedMaterial::THIN) {
                    let eta = entering.select(splat(simd, own.ior.recip()), splat(simd, own.ior));
                    boundary.eta = on_it.select(eta, boundary.eta);
                }
                continue;
            };
            while on_it.any_true() {
                let (stack, enters, alike) = self.take_equal_crossings(entering, &mut on_it);
                let before = if enters { stack } else { stack.within(medium) };
                let from = before.filling(world);
                let to = before.crossed(medium, enters).filling(world);
                if from != to {
                    let eta = refractive_index(world, from, wavelength) / refractive_index(world, to, wavelength);
                    boundary.eta = alike.select(eta, boundary.eta);
                } else if own.ior != 1.0 || material_of(world, from).ior != 1.0 {
                    // Where nothing bends light, every surface counts, as it does for a shadow ray.
                    boundary.is_real &= !alike;
                }
            }
        }
        boundary
    }

    /// Takes `lanes` through the glass that they hit, and any that lies against it. Returns the boundary that they met.
    /// `wavelength` is in nanometres, or 0 for light that is not dispersed.
    #[inline(always)]
    pub fn cross_hit(
        &mut self,
        world: &World,
        hit: &Hit<S>,
        entering: Mask<S>,
        wavelength: Float<S>,
        lanes: Mask<S>,
    ) -> Boundary<S> {
        let simd = lanes.token();
        let own = appearances_at(world, hit, lanes);
        let mut twin = own;
        let mut enters_twin = Mask::splat(simd, false);
        let mut leaves_twin = enters_twin;
        for lane in ones(bits(lanes & hit.has_twin())) {
            twin[lane] = world.info(hit.twin[lane]).appearance;
            let Some((medium, other)) = medium_of(world, own[lane]).zip(medium_of(world, twin[lane])) else { continue };
            let (stack, _) = self.take_equal_stacks(&mut lane_mask(simd, lane));
            let left_in = if entering.test(lane) { stack } else { stack.crossed(medium, false) };
            *(if left_in.find(other).is_some() { &mut leaves_twin } else { &mut enters_twin }) |= lane_mask(simd, lane);
        }

        // Entering comes before leaving, so that no air lies between the two.
        let mut whole = Boundary { is_real: !lanes, eta: splat(simd, 1.0) };
        for (appearance, entering, lanes) in
            [(twin, enters_twin, enters_twin), (own, entering, lanes), (twin, enters_twin, leaves_twin)]
        {
            if lanes.any_true() {
                let part = self.boundary(world, appearance, entering, wavelength, lanes);
                whole = Boundary { is_real: whole.is_real | lanes & part.is_real, eta: whole.eta * part.eta };
                self.cross(world, appearance, entering, lanes);
            }
        }
        whole
    }

    /// Takes `lanes` through their surface, whether its boundary is real or false.
    #[inline(always)]
    fn cross(&mut self, world: &World, appearance: Uint<S>, entering: Mask<S>, lanes: Mask<S>) {
        let mut left = lanes;
        while left.any_true() {
            let (index, mut on_it) = take_equal_lanes(appearance, &mut left);
            let Some(medium) = medium_of(world, index) else { continue };
            while on_it.any_true() {
                let (stack, enters, alike) = self.take_equal_crossings(entering, &mut on_it);
                self.set(alike, stack.crossed(medium, enters));
            }
        }
    }

    /// Removes from `lanes` all those in the same media as its first. Returns those media and those lanes.
    #[inline(always)]
    fn take_equal_stacks(&self, lanes: &mut Mask<S>) -> (Stack, Mask<S>) {
        let lane = bits(*lanes).trailing_zeros() as usize % LANES;
        let mut stack = Stack([0; SLOTS]);
        let mut alike = *lanes;
        for (slot, word) in stack.0.iter_mut().zip(&self.words) {
            *slot = word[lane];
            alike &= word.simd_eq(*slot);
        }
        *lanes &= !alike;
        (stack, alike)
    }

    /// Likewise, for lanes that also agree in whether they enter.
    #[inline(always)]
    fn take_equal_crossings(&self, entering: Mask<S>, lanes: &mut Mask<S>) -> (Stack, bool, Mask<S>) {
        let enters = (*lanes & entering).any_true();
        let (stack, alike) = self.take_equal_stacks(&mut if enters { *lanes & entering } else { *lanes });
        *lanes &= !alike;
        (stack, enters, alike)
    }

    #[inline(always)]
    fn set(&mut self, lanes: Mask<S>, stack: Stack) {
        for (word, slot) in self.words.iter_mut().zip(stack.0) {
            *word = lanes.select(Uint::splat(lanes.token(), slot), *word);
        }
    }
}

/// One ray's media.
#[derive(Clone, Copy)]
struct Stack([u32; SLOTS]);

impl Stack {
    /// The medium with the highest priority, and among equals the one that was entered last.
    fn filling(self, world: &World) -> u32 {
        let mut best = self.0[0] >> COUNT_BITS;
        for medium in self.0[1..].iter().map(|slot| slot >> COUNT_BITS).take_while(|&medium| medium != AIR) {
            if material_of(world, medium).priority > material_of(world, best).priority {
                best = medium;
            }
        }
        best
    }

    fn find(self, medium: u32) -> Option<usize> {
        self.0.iter().position(|slot| slot >> COUNT_BITS == medium)
    }

    /// With `medium` as the first that was entered, if it is missing and there is room.
    fn within(mut self, medium: u32) -> Self {
        if let (None, Some(free)) = (self.find(medium), self.find(AIR)) {
            self.0[free] = medium << COUNT_BITS | 1;
        }
        self
    }

    /// A full stack forgets the medium that was entered first.
    fn crossed(mut self, medium: u32, enters: bool) -> Self {
        let [first, second, third, last] = self.0;
        match self.find(medium) {
            Some(slot) if enters && (slot == 0 || last != 0) => {
                self.0[slot] += u32::from(self.0[slot] & MOST_BODIES < MOST_BODIES);
            }
            _ if enters => self.0 = [medium << COUNT_BITS | 1, first, second, third],
            Some(slot) if self.0[slot] & MOST_BODIES > 1 => self.0[slot] -= 1,
            Some(slot) => {
                self.0[slot] = 0;
                self.0[slot..].rotate_left(1);
            }
            None => {}
        }
        self
    }
}

/// The number of the medium that an appearance bounds. Numbers too large for a slot are not kept count of.
#[inline(always)]
fn medium_of(world: &World, appearance: u32) -> Option<u32> {
    let material = &world.materials[world.appearances[appearance as usize].material as usize];
    let medium = material.has(PackedMaterial::MEDIUM).then(|| world.groups[appearance as usize]);
    medium.filter(|medium| medium.leading_zeros() >= COUNT_BITS)
}

/// `medium` must not be the air.
#[inline(always)]
fn material_of<'a>(world: &World<'a>, medium: u32) -> &'a PackedMaterial {
    &world.materials[world.appearances[medium as usize - 1].material as usize]
}

/// Cauchy's equation, with the constants of glTF's `KHR_materials_dispersion`.
#[inline(always)]
fn refractive_index<S: Simd>(world: &World, medium: u32, wavelength: Float<S>) -> Float<S> {
    if medium == AIR {
        return splat(wavelength.simd, 1.0);
    }
    let &PackedMaterial { ior, dispersion, .. } = material_of(world, medium);
    if dispersion == 0.0 {
        return splat(wavelength.simd, ior);
    }
    let shift = only(wavelength.simd_gt(0.0), (wavelength * wavelength).recip().mul_sub(523_655.0, 1.5168));
    shift.mul_add((ior - 1.0) * dispersion / 20.0, ior).max(1.0)
}

/// The index of the appearance at each of `lanes`, which must have hit something.
#[inline(always)]
pub fn appearances_at<S: Simd>(world: &World, hit: &Hit<S>, mut lanes: Mask<S>) -> Uint<S> {
    let mut appearances = Uint::splat(lanes.token(), 0);
    while lanes.any_true() {
        let (primitive, alike) = take_equal_lanes(hit.primitive, &mut lanes);
        appearances = alike.select(Uint::splat(lanes.token(), world.info(primitive).appearance), appearances);
    }
    appearances
}

/// The Beer-Lambert law: the share of light that is left after an optical depth, which is absorption times distance.
#[inline(always)]
pub fn beer_lambert<S: Simd>(optical_depth: Vector<S>) -> Vector<S> {
    let exponent = optical_depth * -LOG2_E;
    Vector { x: exp2(exponent.x), y: exp2(exponent.y), z: exp2(exponent.z) }
}
