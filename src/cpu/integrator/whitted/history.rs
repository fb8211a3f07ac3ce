//! What a ray has been through, and what that does at its hit: glass inside glass, absorption, dispersion and ghosts.
//!
//! Only scenes that need it keep a history, and they keep it apart from `Branch`.

use glam::Vec3;

use super::wave::{Branch, Inherited};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::math::*;
use crate::cpu::sampling::SURFACE_DIMENSION;
use crate::cpu::shading::ghost::Ghosts;
use crate::cpu::shading::material::SurfaceMaterial;
use crate::cpu::shading::medium::{Interior, appearances_at, beer_lambert};
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::World;
use crate::pack::layout::PackedMaterial;

/// A path crosses this many surfaces unbent before they count towards its depth.
const MOST_FREE_CROSSINGS: u32 = 256;
/// The middles of the red, green and blue bands, and their width, in nanometres.
const BAND_MIDDLES: Vec3 = Vec3::new(620.0, 540.0, 460.0);
const BAND_WIDTH: f32 = 80.0;

#[derive(Clone, Copy)]
pub struct History<S: Simd> {
    interior: Interior<S>,
    pub ghosts: Ghosts<S>,
    /// The surfaces that it has crossed unbent, which do not count towards its depth.
    pub free_crossings: Uint<S>,
    /// In nanometres, or 0 until it meets glass that disperses.
    wavelength: Float<S>,
}

impl<S: Simd> History<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self {
            interior: Interior::air(simd),
            ghosts: Ghosts::none(simd),
            free_crossings: Uint::splat(simd, 0),
            wavelength: splat(simd, 0.0),
        }
    }
}

impl<S: Simd> Inherited for History<S> {
    #[inline(always)]
    fn copy_lane(&mut self, to: usize, other: &Self, from: usize) {
        for (word, other) in self.interior.words.iter_mut().zip(&other.interior.words) {
            word[to] = other[from];
        }
        for (word, other) in self.ghosts.words.iter_mut().zip(&other.ghosts.words) {
            word[to] = other[from];
        }
        self.free_crossings[to] = other.free_crossings[from];
        self.wavelength[to] = other.wavelength[from];
    }
}

/// What a packet's history has made of its hits.
pub struct Arrival<S: Simd> {
    /// The lanes to shade. The others are at a false boundary.
    pub real: Mask<S>,
    /// The lanes whose transmitted rays go straight on.
    pub unbent: Mask<S>,
    /// The throughput that goes straight on and that no BSDF carries: at a false boundary, or a Blinn-Phong ghost.
    pub passing: Vector<S>,
    /// The throughput of the colours that dispersion has left for another ray like this one.
    pub other_colors: Vector<S>,
    /// The branch's throughput before absorption and opacity.
    pub throughput: Vector<S>,
}

/// Leaves in `branch` the throughput that its hits are shaded with, and in `material` the index relative to what is
/// around. Both `histories` come in as the arriving ray's, and go out as the reflected and the refracted ray's.
#[simd]
#[inline(never)]
pub fn arrive<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    branch: &mut Branch<S>,
    hit: &Hit<S>,
    surface: &Surface<S>,
    material: &mut SurfaceMaterial<S>,
    histories: &mut [History<S>; 2],
) -> Arrival<S> {
    let simd = lanes.token();
    let [reflected, refracted] = histories;
    let splits = lanes & material.has(PackedMaterial::DISPERSES) & reflected.wavelength.simd_eq(0.0);
    let mut other_colors = Vector::splat(simd, Vec3::ZERO);
    if splits.any_true() {
        other_colors = take_one_color(world, branch, &mut reflected.wavelength, splits);
        refracted.wavelength = reflected.wavelength;
    }
    let throughput = branch.throughput;

    let glass = lanes & material.is_solid();
    if world.has_ghosts_or_absorption {
        reflected.interior.note_start(world, appearances_at(world, hit, glass), surface.entering, glass);
        let absorption = reflected.interior.absorption(world, lanes);
        let absorbs = absorption.max_element().simd_gt(0.0);
        branch.throughput.set(absorbs, throughput * beer_lambert(absorption * hit.distance));
        refracted.ghosts.pass(world, hit, lanes & material.has(PackedMaterial::GHOST));
        reflected.ghosts = Ghosts::none(simd);
    }

    let mut real = lanes;
    let mut unbent = lanes & material.has(PackedMaterial::UNBENDING) & !material.has(PackedMaterial::CATCHER);
    if glass.any_true() {
        let boundary = refracted.interior.cross_hit(world, hit, surface.entering, refracted.wavelength, glass);
        material.ior = glass.select(surface.entering.select(boundary.eta.recip(), boundary.eta), material.ior);
        real &= boundary.is_real;
        unbent = glass.select(boundary.eta.simd_eq(1.0), unbent);
    }
    let is_free = unbent & refracted.free_crossings.simd_lt(MOST_FREE_CROSSINGS);
    refracted.free_crossings = is_free.select(refracted.free_crossings + 1, refracted.free_crossings);

    let one = splat(simd, 1.0);
    let shaded = only(real, material.has(PackedMaterial::PBR).select(one, material.params.coverage));
    let passing = branch.throughput * only(lanes, one - shaded);
    branch.throughput.set(real, branch.throughput * shaded);
    Arrival { real, unbent, passing, other_colors, throughput }
}

/// Leaves `lanes` the first of their three colours, with a wavelength from its band. Returns the other colours.
///
/// Each colour gets a ray of its own, so where all three see the same there is no noise.
#[inline(always)]
fn take_one_color<S: Simd>(
    world: &World,
    branch: &mut Branch<S>,
    wavelength: &mut Float<S>,
    lanes: Mask<S>,
) -> Vector<S> {
    let simd = lanes.token();
    let all = branch.throughput;
    let mut chosen = Vector::splat(simd, Vec3::Z);
    chosen.set(all.y.simd_gt(0.0), Vec3::Y);
    chosen.set(all.x.simd_gt(0.0), Vec3::X);
    let width = if world.uniforms.jitter != 0 { BAND_WIDTH } else { 0.0 };
    let within_band = branch.sampler.sample_2d(SURFACE_DIMENSION).1 - 0.5;
    *wavelength = lanes.select(within_band.mul_add(width, chosen.dot(BAND_MIDDLES)), *wavelength);
    branch.throughput.set(lanes, all * chosen);
    all - branch.throughput
}
