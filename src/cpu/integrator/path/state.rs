//! The state of a path between two vertices. A photon is a path too.

use glam::Vec3;

use crate::cpu::integrator::Radiance;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::emitters::Receiver;
use crate::cpu::shading::ghost::Ghosts;
use crate::cpu::shading::medium::Interior;
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::types::{Rays, World};
use crate::pack::layout::FAR;
use crate::pack::lighting::layout::PathSettings;

/// It has scattered at least once. Surfaces that light goes straight through do not count.
pub const SCATTERED: u32 = 1;
/// It has done more than pass through glass.
pub const REFLECTED: u32 = 2;
/// It has left a broad lobe.
pub const AFTER_BROAD: u32 = 4;
/// It has scattered again since then, so any light that it runs into is indirect.
pub const INDIRECT: u32 = 8;
/// It last left a sharp lobe of a surface that photons are aimed at.
pub const FROM_CASTER: u32 = 16;
/// It started at a light.
pub const PHOTON: u32 = 32;

#[derive(Clone, Copy)]
pub struct Path<S: Simd> {
    pub rays: Rays<S>,
    pub live: Mask<S>,
    /// The share of the radiance ahead that reaches the pixel; for a photon, its flux.
    pub throughput: Vector<S>,
    /// The part of `throughput` that comes from radiance changing with the refractive index. Roulette ignores it.
    pub index_scale: Float<S>,
    /// The last vertex at which it scattered, and the pdf of its direction from there: `FAR` for a delta lobe.
    pub previous: Receiver<S>,
    pub pdf: Float<S>,
    /// What it has brought so far.
    pub sum: Radiance<S>,
    /// Its `pixel` changes at each step, which gives each its own sample points.
    pub sampler: Sampler<S>,
    /// Its pixel within the block.
    pub owner: Uint<S>,
    pub flags: Uint<S>,
    /// How often it has scattered, and how many surfaces it has met.
    pub depth: Uint<S>,
    pub steps: Uint<S>,
    pub cone: RayCone<S>,
    /// In nanometres, or 0 until dispersion has split it from white light.
    pub wavelength: Float<S>,
    pub interior: Interior<S>,
    pub ghosts: Ghosts<S>,
}

impl<S: Simd> Path<S> {
    #[inline(always)]
    pub fn new(rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>) -> Self {
        let simd = rays.token();
        let zero = splat(simd, 0.0);
        let none = Uint::splat(simd, 0);
        Self {
            rays,
            live,
            throughput: Vector::splat(simd, Vec3::ONE),
            index_scale: splat(simd, 1.0),
            previous: Receiver { point: rays.origin, normal: Vector::gray(zero) },
            pdf: splat(simd, FAR),
            sum: Radiance::none(simd),
            sampler,
            owner: none,
            flags: none,
            depth: none,
            steps: none,
            cone: RayCone { width: zero, spread: zero },
            wavelength: zero,
            interior: Interior::air(simd),
            ghosts: Ghosts::none(simd),
        }
    }

    #[inline(always)]
    pub fn from_camera(world: &World, rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>) -> Self {
        Self { cone: RayCone::from_camera(world.uniforms, rays.direction), ..Self::new(rays, live, sampler) }
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> Mask<S> {
        (self.flags & flag).simd_ne(0)
    }

    #[inline(always)]
    pub fn mark(&mut self, lanes: Mask<S>, flag: u32) {
        self.flags = lanes.select(self.flags | flag, self.flags);
    }

    /// Whether photons carry the light of small emitters along this path: from a broad lobe on, it has met only sharp
    /// ones.
    #[inline(always)]
    pub fn is_caustic(&self) -> Mask<S> {
        self.has(AFTER_BROAD) & self.has(FROM_CASTER)
    }

    /// Only the camera looks through the back of a one-sided triangle. Light must be stopped alike from either side,
    /// or shadow rays and paths would disagree.
    #[inline(always)]
    pub fn sees_backs(&self) -> Mask<S> {
        self.has(SCATTERED | PHOTON)
    }

    /// Adds light that has been weighted by the throughput. The `indirect` lanes are clamped.
    #[inline(always)]
    pub fn add_light(&mut self, settings: &PathSettings, lanes: Mask<S>, mut light: Vector<S>, indirect: Mask<S>) {
        let largest = light.max_element();
        if settings.clamp < FAR {
            light.set(indirect & largest.simd_gt(settings.clamp), light * (largest.recip() * settings.clamp));
        }
        // One overflow, among thousands of samples, must not spoil a pixel.
        self.sum.color.set(lanes & light.dot(1.0).simd_lt(FAR), self.sum.color + light);
    }
}

/// The weight of a sample by the power heuristic, where the other technique would have given it with `other_pdf`.
#[inline(always)]
pub fn power_heuristic<S: Simd>(pdf: Float<S>, other_pdf: Float<S>) -> Float<S> {
    let ratio = other_pdf / pdf.max(1e-30);
    ratio.mul_add(ratio, 1.0).recip()
}
