//! The metallic-roughness BSDF of glTF 2.0 (appendix B of its specification), with its transmission and volume
//! extensions: a GGX lobe over a base that is metal, diffuse or transparent.

use std::f32::consts::PI;

use super::fresnel::{fresnel, schlick};
use super::ggx::Ggx;
use super::{Bsdf, BsdfSample, Incident, LobeSample, Transmission};
use crate::cpu::math::*;
use crate::cpu::shading::material::{PbrParams, SurfaceMaterial};
use crate::cpu::shading::surface::Surface;

pub struct PbrBsdf<S: Simd> {
    pub material: SurfaceMaterial<S>,
    pub ggx: Ggx<S>,
    pub diffuse_albedo: Vector<S>,
    /// The dielectric's reflectance at normal incidence.
    f0: Float<S>,
}

impl<S: Simd> PbrBsdf<S> {
    /// An integrator may widen the lobe to `min_alpha`, which trades noise for blur.
    #[inline(always)]
    pub fn new(material: SurfaceMaterial<S>, normal: Vector<S>, to_eye: Vector<S>, min_alpha: Float<S>) -> Self {
        let alpha = (material.params.roughness * material.params.roughness).max(min_alpha);
        let amplitude = (material.ior - 1.0) / (material.ior + 1.0);
        let diffuse_albedo = material.diffuse_albedo();
        Self { material, ggx: Ggx::new(normal, to_eye, alpha), diffuse_albedo, f0: amplitude * amplitude }
    }

    /// The specular reflection alone. Its `f · cos θ` is the product of the Fresnel term and the scalar.
    #[inline(always)]
    pub fn eval_specular(&self, direction: Vector<S>) -> (Vector<S>, Float<S>) {
        let lobe = self.ggx.reflection(direction);
        (self.mix_with_metal(self.dielectric_fresnel(lobe.cos_half), lobe.cos_half), lobe.value)
    }

    /// Schlick's approximation, but 0 at every angle where the index is 1.
    #[inline(always)]
    fn dielectric_fresnel(&self, cos_half: Float<S>) -> Float<S> {
        only(self.f0.simd_gt(0.0), (-self.f0 + 1.0).mul_add(schlick(cos_half), self.f0))
    }

    /// Blends the dielectric's Fresnel term with that of a metal whose `f0` is the base colour.
    #[inline(always)]
    fn mix_with_metal(&self, dielectric: Float<S>, cos_half: Float<S>) -> Vector<S> {
        let PbrParams { color, metallic, .. } = self.material.params;
        let metal = (-color + 1.0).mul_add(schlick(cos_half), color);
        (metal - dielectric).mul_add(metallic, dielectric)
    }
}

impl<S: Simd> Bsdf<S> for PbrBsdf<S> {
    /// Light from behind is only evaluated for thin walls, whose transmission is the reflected lobe's mirror image.
    #[inline(always)]
    fn eval(&self, incident: &Incident<S>) -> Vector<S> {
        let &Incident { direction, cos, behind, .. } = incident;
        let lobe = self.ggx.reflection(if behind { self.ggx.normal.mul_add(cos * 2.0, direction) } else { direction });
        let dielectric = self.dielectric_fresnel(lobe.cos_half);
        let base_share = -dielectric + 1.0;
        if behind {
            return self.material.transmission_color() * (base_share * lobe.value * PI);
        }
        let specular = self.mix_with_metal(dielectric, lobe.cos_half) * (lobe.value * PI);
        self.diffuse_albedo.mul_add(base_share * cos, specular)
    }

    /// The base gets only what the sampled microfacet does not reflect, so every sample conserves energy.
    #[inline(always)]
    fn sample(&self, surface: &Surface<S>, point: (Float<S>, Float<S>), lanes: Mask<S>) -> BsdfSample<S> {
        let Self { material, ggx, .. } = self;
        let facet = ggx.sample_visible_normal(point);
        let cos_facet = saturate(facet.dot(ggx.to_eye));

        // A solid needs the exact Fresnel term, for its total internal reflection.
        let solid = material.is_solid();
        let eta = material.eta(surface.entering);
        let exact = fresnel(cos_facet, eta);
        let dielectric = solid.select(exact.reflectance, self.dielectric_fresnel(cos_facet));
        let base_share = -dielectric + 1.0;

        // With visible normals, all of `f · cos θ / pdf` cancels but `F · G₁` (Heitz 2018).
        let reflected = facet.mul_add(cos_facet * 2.0, -ggx.to_eye).normalize();
        let cos_reflected = reflected.dot(ggx.normal);
        let reflection = LobeSample {
            direction: reflected,
            color: self.mix_with_metal(dielectric, cos_facet),
            scale: ggx.smith_g1(cos_reflected.max(0.0)),
        };

        let mut transmission = None;
        if (lanes & material.params.transparency.simd_gt(0.0)).any_true() {
            let refracted = facet.mul_add(eta.mul_sub(cos_facet, exact.cos_refracted), -ggx.to_eye * eta).normalize();
            let direction = Vector::select(solid, refracted, ggx.normal.mul_add(cos_reflected * -2.0, reflected));
            let scale = base_share * ggx.smith_g1((-direction.dot(ggx.normal)).max(0.0));
            let lobe = LobeSample { direction, color: material.transmission_color(), scale };
            transmission = Some(Transmission { lobe, fresnel: exact });
        }
        BsdfSample { reflection, transmission, diffuse_share: base_share }
    }

    #[inline(always)]
    fn pdf(&self, direction: Vector<S>) -> Float<S> {
        self.ggx.reflection(direction).pdf
    }
}
