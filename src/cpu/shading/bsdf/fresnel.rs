//! Fresnel reflectance, exact and approximate.

use crate::cpu::math::*;

pub struct Fresnel<S: Simd> {
    pub reflectance: Float<S>,
    /// The cosine of the refracted ray's angle.
    pub cos_refracted: Float<S>,
}

/// The exact Fresnel reflectance of a dielectric for unpolarised light. `eta` is the refractive index on the ray's side
/// over the index beyond.
#[inline(always)]
pub fn fresnel<S: Simd>(cos: Float<S>, eta: Float<S>) -> Fresnel<S> {
    let cos_squared = (eta * eta).mul_add(cos.mul_sub(cos, 1.0), 1.0);
    let cos_refracted = safe_sqrt(cos_squared);
    let perpendicular = eta.mul_sub(cos, cos_refracted) / eta.mul_add(cos, cos_refracted);
    let parallel = eta.mul_sub(cos_refracted, cos) / eta.mul_add(cos_refracted, cos);
    let partial = perpendicular.mul_add(perpendicular, parallel * parallel) * 0.5;
    let reflectance = cos_squared.simd_gt(0.0).select(partial, splat(cos.simd, 1.0));
    Fresnel { reflectance: only(eta.simd_ne(1.0), reflectance), cos_refracted }
}

/// The factor `(1 − cos θ)⁵` of Schlick's approximation (Schlick 1994).
#[inline(always)]
pub fn schlick<S: Simd>(cos: Float<S>) -> Float<S> {
    let grazing = -cos + 1.0;
    (grazing * grazing) * (grazing * grazing) * grazing
}

/// A Fresnel term by Schlick's approximation, from its values at normal and at grazing incidence.
#[derive(Clone, Copy)]
pub struct Schlick<S: Simd> {
    pub f0: Float<S>,
    pub f90: Float<S>,
}

impl<S: Simd> Schlick<S> {
    #[inline(always)]
    pub fn at(&self, cos: Float<S>) -> Float<S> {
        lerp(self.f0, self.f90, schlick(cos))
    }
}
