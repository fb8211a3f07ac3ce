//! The GGX distribution of microfacet normals (Walter et al. 2007), with Smith's separable masking (Heitz 2014).

use std::f32::consts::FRAC_1_PI;

use crate::cpu::math::*;
use crate::cpu::sampling::cos_sin;

/// Smoother surfaces are perfect mirrors, but keep a highlight this wide so that point lights still show in them.
pub const MIN_ALPHA: f32 = 1e-3;

/// The distribution in each lane, as the eye sees it.
#[derive(Clone, Copy)]
pub struct Ggx<S: Simd> {
    pub normal: Vector<S>,
    pub to_eye: Vector<S>,
    pub cos_eye: Float<S>,
    /// The square of the roughness, or 0 for a perfect mirror.
    pub alpha: Float<S>,
    pub anisotropy: Option<Anisotropy<S>>,
}

/// A direction along which a surface is rougher than `Ggx::alpha` says.
#[derive(Clone, Copy)]
pub struct Anisotropy<S: Simd> {
    /// A unit vector at right angles to the normal.
    pub tangent: Vector<S>,
    pub alpha: Float<S>,
}

/// How a direction meets the microfacets, from either side.
#[derive(Clone, Copy)]
pub struct Slant<S: Simd> {
    pub cos: Float<S>,
    /// Smith's `G₁`: the share of the facets that are not masked.
    pub g1: Float<S>,
    /// From 0 to 1: one less the cosine, in the space where alpha is 1.
    pub grazing: Float<S>,
    /// With anisotropy, the root mean square of the two, which has about the same albedo.
    pub alpha: Float<S>,
}

impl<S: Simd> Slant<S> {
    #[inline(always)]
    pub fn isotropic(cos: Float<S>, alpha: Float<S>) -> Self {
        Self::new(cos, alpha * alpha * (-cos * cos + 1.0), alpha)
    }

    /// `sideways` is the square of the direction's part along the surface, stretched by alpha.
    #[inline(always)]
    fn new(cos: Float<S>, sideways: Float<S>, alpha: Float<S>) -> Self {
        let stretched = cos / cos.mul_add(cos, sideways).max(1e-30).sqrt();
        Self { cos, g1: stretched * 2.0 / (stretched + 1.0), grazing: -stretched + 1.0, alpha }
    }
}

impl<S: Simd> Ggx<S> {
    #[inline(always)]
    pub fn new(normal: Vector<S>, to_eye: Vector<S>, alpha: Float<S>) -> Self {
        let cos_eye = normal.dot(to_eye).max(1e-4).min(1.0);
        Self { normal, to_eye, cos_eye, alpha: only(alpha.simd_ge(MIN_ALPHA), alpha), anisotropy: None }
    }

    /// `cos` is the size of the direction's cosine to the normal.
    #[inline(always)]
    pub fn slant(&self, direction: Vector<S>, cos: Float<S>) -> Slant<S> {
        let Some(Anisotropy { tangent, alpha }) = self.anisotropy else { return Slant::isotropic(cos, self.alpha) };
        let along = direction.dot(tangent) * alpha;
        let across = direction.dot(self.normal.cross(tangent)) * self.alpha;
        let mean = (alpha.mul_add(alpha, self.alpha * self.alpha) * 0.5).sqrt();
        Slant::new(cos, along.mul_add(along, across * across), mean)
    }

    /// `D`, the density of microfacets whose normal is `half`.
    #[inline(always)]
    pub fn distribution(&self, half: Vector<S>) -> Float<S> {
        let alpha = self.alpha.max(MIN_ALPHA);
        let cos = self.normal.dot(half);
        if let Some(Anisotropy { tangent, alpha: wider }) = self.anisotropy {
            let wider = wider.max(MIN_ALPHA);
            let along = half.dot(tangent) / wider;
            let across = half.dot(self.normal.cross(tangent)) / alpha;
            let squared = along.mul_add(along, across.mul_add(across, cos * cos));
            return (wider * alpha * squared * squared).recip() * FRAC_1_PI;
        }
        // The sine comes from the vectors, because `1 − cos²` would be all rounding error in a narrow lobe.
        let sin_squared = self.normal.mul_add(-cos, half).length_squared();
        let ratio = alpha / (sin_squared + (alpha * cos) * (alpha * cos));
        ratio * ratio * FRAC_1_PI
    }

    /// The direction in which a facet reflects the eye's ray, and that direction's cosine to the facet.
    #[inline(always)]
    pub fn reflect(&self, facet: Vector<S>) -> (Vector<S>, Float<S>) {
        let cos = saturate(facet.dot(self.to_eye));
        (facet.mul_add(cos * 2.0, -self.to_eye).normalize(), cos)
    }

    /// Samples the microfacet normals that the eye sees, by way of a spherical cap (Dupuy and Benyoub 2023).
    #[inline(always)]
    pub fn sample_visible_normal(&self, point: (Float<S>, Float<S>)) -> Vector<S> {
        // Stretch the eye's direction into the space where alpha is 1.
        let ((u, v), along_u) = match self.anisotropy {
            Some(Anisotropy { tangent, alpha }) => ((tangent, self.normal.cross(tangent)), alpha),
            None => (self.normal.tangents(), self.alpha),
        };
        let eye =
            Vector { x: self.to_eye.dot(u) * along_u, y: self.to_eye.dot(v) * self.alpha, z: self.cos_eye }.normalize();

        // Sample the cap of the unit sphere above `−eye.z`.
        let (height, turn) = point;
        let (cos, sin) = cos_sin(turn);
        let z = -height * (eye.z + 1.0) + 1.0;
        let radius = safe_sqrt(-z * z + 1.0);

        // Take the half vector, and undo the stretch.
        let x = cos.mul_add(radius, eye.x) * along_u;
        let y = sin.mul_add(radius, eye.y) * self.alpha;
        u.mul_add(x, v.mul_add(y, self.normal * (z + eye.z).max(1e-6))).normalize()
    }
}
