//! The microfacet lobe of a PBR material's base. Each facet is part metal, part an opaque dielectric's gloss, and part
//! glass, which is a solid (Walter et al. 2007) or a thin wall.

use super::albedo::{facet_tilt, ggx_albedo, glass_albedo, mean_schlick_albedo, mirror_gain, schlick_albedo};
use super::fresnel::{Schlick, fresnel, schlick};
use super::ggx::{Anisotropy, Ggx, MIN_ALPHA, Slant};
use super::thin_film::ThinFilm;
use crate::cpu::math::*;
use crate::cpu::shading::material::SurfaceMaterial;

/// Glass whose `eta` is this near 1 does not bend light, however rough it is.
const MATCHED_INDEX: f32 = 1e-3;

#[derive(Clone, Copy)]
pub struct SpecularLobe<S: Simd> {
    pub ggx: Ggx<S>,
    pub eye: Slant<S>,
    /// The shares of the three parts.
    pub metallic: Float<S>,
    pub opaque: Float<S>,
    pub clear: Float<S>,
    pub solid: Mask<S>,
    pub eta: Float<S>,
    color: Vector<S>,
    /// The colour of transmitted light, times `clear`.
    transmission: Vector<S>,
    /// The dielectric's reflectance at normal and at grazing incidence.
    f0: Vector<S>,
    f90: Vector<S>,
    /// The same without colour: what the dielectric's gloss withholds from the diffuse lobe.
    gloss: Schlick<S>,
    film: Option<ThinFilm<S>>,
    /// The eye's `mirror_gain`, if any lane is rough metal or a rough thin wall.
    eye_gain: Option<Float<S>>,
    /// One over `glass_albedo`, if any lane is clear.
    glass_gain: Option<Float<S>>,
}

/// What one facet does with light.
pub struct Split<S: Simd> {
    pub reflected: Vector<S>,
    pub transmitted: Vector<S>,
    /// How often a sampler that takes one of the two should reflect.
    pub reflect_chance: Float<S>,
    /// The share that the facet lets through to the diffuse lobe.
    pub diffuse_share: Float<S>,
}

/// The facet that sends light from one direction to the eye.
pub struct Facet<S: Simd> {
    /// The cosine between its normal and the eye.
    pub cos: Float<S>,
    /// The pdf of the direction, if every visible facet sent light its way.
    pub pdf: Float<S>,
}

impl<S: Simd> SpecularLobe<S> {
    /// `eta` is the index on the eye's side over the index beyond. Only solids use it.
    #[simd]
    pub fn new(
        lanes: Mask<S>,
        material: &SurfaceMaterial<S>,
        normal: Vector<S>,
        to_eye: Vector<S>,
        eta: Float<S>,
        alpha: Float<S>,
    ) -> Self {
        let one = splat(lanes.token(), 1.0);
        let params = &material.params;
        let solid = material.is_solid();
        let is_matched = solid & (eta - 1.0).abs().simd_lt(MATCHED_INDEX);
        let mut ggx = Ggx::new(normal, to_eye, only(!is_matched, alpha));
        let mut f0 = Vector::gray(material.reflectivity);
        let mut film = None;
        if let Some(layers) = &material.layers {
            f0 = (f0 * layers.specular_color).min(1.0);
            let stretched = lanes & !is_matched & layers.anisotropy.simd_gt(0.0);
            if stretched.any_true() {
                ggx.alpha = stretched.select(ggx.alpha.max(MIN_ALPHA), ggx.alpha);
                let alpha = lerp(ggx.alpha, one, only(stretched, layers.anisotropy * layers.anisotropy));
                let tangent = normal.mul_add(-normal.dot(layers.tangent), layers.tangent).normalize();
                let tangent = Vector::select(stretched, tangent, normal.tangents().0);
                ggx.anisotropy = Some(Anisotropy { tangent, alpha });
            }
            let weight = only(layers.iridescence_thickness.simd_gt(0.0), layers.iridescence);
            if (lanes & weight.simd_gt(0.0)).any_true() {
                let thickness = layers.iridescence_thickness;
                film = Some(ThinFilm { weight, ior: layers.iridescence_ior, thickness });
            }
        }

        let eye = ggx.slant(to_eye, ggx.cos_eye);
        let clear = (-params.metallic + 1.0) * params.transparency;
        let rough = lanes & ggx.alpha.simd_gt(0.0);
        let mut eye_gain = None;
        if (rough & (params.metallic + only(!solid, clear)).simd_gt(0.0)).any_true() {
            eye_gain = Some(mirror_gain(&eye));
        }
        let mut glass_gain = None;
        if (lanes & clear.simd_gt(0.0)).any_true() {
            glass_gain = Some(if (rough & solid).any_true() { glass_albedo(&eye, eta).recip() } else { one });
        }
        let f90 = material.reflection_tint() * params.specular;
        Self {
            ggx,
            eye,
            metallic: params.metallic,
            opaque: (-params.metallic + 1.0) * (-params.transparency + 1.0),
            clear,
            solid,
            eta,
            color: params.color,
            transmission: material.transmission_color(),
            f0: f0 * f90,
            f90,
            gloss: Schlick { f0: f0.max_element() * params.specular, f90: params.specular },
            film,
            eye_gain,
            glass_gain,
        }
    }

    /// Whether any lane transmits.
    #[inline(always)]
    pub fn has_glass(&self) -> bool {
        self.glass_gain.is_some()
    }

    /// What the facet at `cos` to the eye does, with the light that other facets would pass on to a direction at
    /// `slant`. With visible normals, these times `slant.g1` are the weights of a sample (Heitz 2018).
    #[inline(always)]
    pub fn split(&self, cos: Float<S>, slant: &Slant<S>) -> Split<S> {
        self.split_with(cos, slant, true)
    }

    /// Unless `is_exact`, solid glass takes Schlick's approximation too, which has no total internal reflection.
    #[simd]
    pub fn split_with(&self, cos: Float<S>, slant: &Slant<S>, is_exact: bool) -> Split<S> {
        let one = splat(cos.simd, 1.0);
        let rise = schlick(cos);
        let mut dielectric = self.f0.lerp(self.f90, rise);
        let mut metal = self.color.lerp(one, rise);
        let mut gloss = self.gloss.at(cos);
        let mut glass = dielectric;
        let mut cos_in_air = cos;
        let mut is_trapped = Mask::splat(cos.simd, false);
        if self.has_glass() && is_exact {
            let exact = fresnel(cos, self.eta);
            glass.set(self.solid, exact.reflectance);
            cos_in_air = (self.solid & self.eta.simd_gt(1.0)).select(exact.cos_refracted, cos);
            is_trapped = self.solid & exact.reflectance.simd_ge(1.0);
        }
        if let Some(film) = &self.film {
            if self.metallic.simd_gt(0.0).any_true() {
                metal = metal.lerp(film.reflectance(cos_in_air, self.color), film.weight);
            }
            if self.metallic.simd_lt(1.0).any_true() {
                let colors = film.reflectance(cos_in_air, self.f0);
                dielectric = dielectric.lerp(colors, film.weight);
                glass = glass.lerp(colors, only(!is_trapped, film.weight));
                gloss = lerp(gloss, colors.max_element(), film.weight);
            }
        }

        // Light that bounces between a metal's facets takes its mean colour once more.
        let mut gain = one;
        if let Some(eye_gain) = self.eye_gain {
            gain = eye_gain * mirror_gain(slant);
            metal = metal * self.color.lerp(one, 1.0 / 21.0).mul_add(gain - 1.0, 1.0);
        }
        let mut split = Split {
            reflected: metal.mul_add(self.metallic, dielectric * self.opaque),
            transmitted: Vector::gray(splat(cos.simd, 0.0)),
            reflect_chance: one,
            diffuse_share: -gloss + 1.0,
        };
        if let Some(glass_gain) = self.glass_gain {
            let gain = self.solid.select(glass_gain, gain);
            let transmitted = self.transmission * (-glass + 1.0);
            split.reflected = glass.mul_add(self.clear * gain, split.reflected);
            split.transmitted = transmitted * gain;
            let back = glass.max_element().mul_add(self.clear, gloss.mul_add(self.opaque, self.metallic));
            let through = transmitted.max_element();
            split.reflect_chance = through.simd_gt(0.0).select(back / (back + through), one);
        }
        split
    }

    /// `cos` is the direction's cosine to the normal. A thin wall's transmission is its reflection's mirror image.
    #[inline(always)]
    pub fn facet_towards(&self, direction: Vector<S>, cos: Float<S>) -> Facet<S> {
        let Ggx { normal, to_eye, cos_eye, .. } = self.ggx;
        let refracts = self.solid & cos.simd_lt(0.0);
        let mut half = (normal.mul_add(cos.min(0.0) * -2.0, direction) + to_eye).normalize();
        let mut cos_half = saturate(half.dot(to_eye));
        // The change of variable from the facet's normal to the direction, times `cos_half`.
        let mut spread = splat(cos.simd, 0.25);
        if self.has_glass() && refracts.any_true() {
            let sum = to_eye.mul_add(self.eta, direction);
            let bent = sum.normalize() * splat(cos.simd, 1.0).copysign(sum.dot(normal));
            half.set(refracts, bent);
            cos_half = saturate(half.dot(to_eye));
            let beyond = (-bent.dot(direction)).max(0.0);
            spread = refracts.select(cos_half * beyond / sum.length_squared().max(1e-12), spread);
        }
        Facet { cos: cos_half, pdf: self.ggx.distribution(half) * self.eye.g1 * spread / cos_eye }
    }

    /// The direction in which a facet lets the eye's ray through. `reflected` is the one in which it reflects it.
    #[inline(always)]
    pub fn transmit(&self, facet: Vector<S>, cos: Float<S>, reflected: Vector<S>) -> Vector<S> {
        let Ggx { normal, to_eye, .. } = self.ggx;
        let bend = self.eta.mul_sub(cos, fresnel(cos, self.eta).cos_refracted);
        let refracted = facet.mul_add(bend, -to_eye * self.eta).normalize();
        Vector::select(self.solid, refracted, normal.mul_add(reflected.dot(normal) * -2.0, reflected))
    }

    /// The share of the light at `slant` that the dielectric's gloss withholds from the diffuse lobe.
    #[simd]
    pub fn gloss_albedo(&self, _: S, slant: &Slant<S>) -> Float<S> {
        let plain = schlick_albedo(&self.gloss, slant);
        let Some(film) = &self.film else { return plain };
        let colors = film.reflectance(-facet_tilt(slant) + 1.0, self.f0);
        lerp(plain, colors.max_element() * ggx_albedo(slant), film.weight)
    }

    /// The cosine-weighted mean of `gloss_albedo`, where there is no film.
    #[inline(always)]
    pub fn mean_gloss_albedo(&self) -> Float<S> {
        mean_schlick_albedo(&self.gloss, self.eye.alpha)
    }

    /// About what the lobe scatters in all. `gloss` is the eye's `gloss_albedo`.
    #[inline(always)]
    pub fn albedo(&self, gloss: Float<S>) -> Vector<S> {
        let metal = self.color.lerp(1.0, schlick(self.eye.cos).max(0.01));
        let glass = self.transmission.lerp(self.clear, 0.05);
        let tint = self.f90 * finite_recip(self.gloss.f90);
        metal.mul_add(self.metallic, tint.mul_add(gloss * self.opaque, glass))
    }
}
