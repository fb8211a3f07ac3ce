//! The glossy part of a PBR material: GGX facets under Schlick's Fresnel term.

use std::f32::consts::FRAC_1_PI;

use crate::cpu::sampling::{GLOSS_DIMENSION, Sampler, cos_sin};
use crate::cpu::simd::*;

/// The least GGX width. Smoother surfaces are perfect mirrors, and keep a highlight this wide.
pub const LEAST_ALPHA: f32 = 1e-3;

/// The GGX lobe of each lane, as the ray sees it.
#[derive(Clone, Copy)]
pub struct Gloss<S: Simd> {
    pub normal: Vector<S>,
    pub to_eye: Vector<S>,
    pub cos_eye: Float<S>,
    pub alpha: Float<S>,
    pub color: Vector<S>,
    pub metallic: Float<S>,
    /// What the dielectric reflects head-on.
    pub head_on: Float<S>,
    /// The lanes whose view of the sky is split between the reflected ray and the rays to the sky's bright places.
    pub shares_sky: Mask<S>,
}

/// The lobe in one direction.
pub struct Lobe<S: Simd> {
    /// The BRDF times the cosine, without Fresnel.
    pub value: Float<S>,
    /// With which the direction is sampled.
    pub density: Float<S>,
    /// Between the direction and the facet that mirrors it to the eye.
    pub cos_half: Float<S>,
}

impl<S: Simd> Gloss<S> {
    #[inline(always)]
    pub fn lobe(&self, direction: Vector<S>) -> Lobe<S> {
        let half = (direction + self.to_eye).normalize();
        let (alpha, cos, along) = (self.alpha.max(LEAST_ALPHA), self.normal.dot(direction), self.normal.dot(half));
        // The part across the normal is measured itself: `1 − along²` would be all rounding in a tight lobe.
        let spread = self.normal.mul_add(-along, half).length_squared() + (alpha * along) * (alpha * along);
        let facets = (alpha / spread) * (alpha / spread) * FRAC_1_PI;
        let density = only(cos.simd_gt(0.0), facets * self.unmasked(self.cos_eye) / (self.cos_eye * 4.0));
        Lobe { value: density * self.unmasked(cos.max(0.0)), density, cos_half: saturate(half.dot(self.to_eye)) }
    }

    /// Smith's G₁.
    #[inline(always)]
    pub fn unmasked(&self, cos: Float<S>) -> Float<S> {
        let alpha_squared = self.alpha * self.alpha;
        cos * 2.0 / (cos + (cos * cos).mul_add(-alpha_squared + 1.0, alpha_squared).sqrt()).max(1e-20)
    }

    /// Schlick's Fresnel term of the dielectric; none where the index is 1.
    #[inline(always)]
    pub fn coat(&self, cos_half: Float<S>) -> Float<S> {
        only(self.head_on.simd_gt(0.0), (-self.head_on + 1.0).mul_add(schlick(cos_half), self.head_on))
    }

    #[inline(always)]
    pub fn reflectance(&self, cos_half: Float<S>) -> Vector<S> {
        self.with_metal(self.coat(cos_half), cos_half)
    }

    #[inline(always)]
    pub fn with_metal(&self, coat: Float<S>, cos_half: Float<S>) -> Vector<S> {
        let metal = (-self.color + 1.0).mul_add(schlick(cos_half), self.color);
        (metal - coat).mul_add(self.metallic, coat)
    }

    /// The normal of a facet that the eye sees, by sampling a spherical cap (Dupuy and Benyoub 2023).
    #[inline(always)]
    pub fn visible_facet(&self, sampler: &Sampler<S>) -> Vector<S> {
        let (u, v) = self.normal.tangents();
        let eye = Vector { x: self.to_eye.dot(u) * self.alpha, y: self.to_eye.dot(v) * self.alpha, z: self.cos_eye }
            .normalize();
        let (height, turn) = sampler.square(GLOSS_DIMENSION);
        let ((cos, sin), z) = (cos_sin(turn), -height * (eye.z + 1.0) + 1.0);
        let radius = safe_sqrt(-z * z + 1.0);
        let (x, y) = (cos.mul_add(radius, eye.x) * self.alpha, sin.mul_add(radius, eye.y) * self.alpha);
        u.mul_add(x, v.mul_add(y, self.normal * (z + eye.z).max(1e-6))).normalize()
    }
}

#[inline(always)]
fn schlick<S: Simd>(cos: Float<S>) -> Float<S> {
    let grazing = -cos + 1.0;
    (grazing * grazing) * (grazing * grazing) * grazing
}
