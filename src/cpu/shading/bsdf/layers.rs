//! The layers over a PBR material's base: sheen, and a clear coat over that. Each withholds its own albedo from what
//! lies below.

use std::f32::consts::{PI, TAU};

use super::Incident;
use super::albedo::{schlick_albedo, sheen_albedo};
use super::fresnel::Schlick;
use super::ggx::{Ggx, Slant};
use super::highlight::size_gain;
use crate::cpu::math::*;
use crate::cpu::shading::lights::LightExtent;
use crate::cpu::shading::material::LayerParams;
use crate::pack::layout::PackedLayers;

/// Smoother sheen would be a rim too thin to sample.
const LEAST_SHEEN_ROUGHNESS: f32 = 0.09;

#[derive(Clone, Copy)]
pub struct Coat<S: Simd> {
    pub ggx: Ggx<S>,
    eye: Slant<S>,
    fresnel: Schlick<S>,
    tint: Vector<S>,
}

impl<S: Simd> Coat<S> {
    /// Its `f · cos θ` for a direction above it, and that direction's pdf when visible normals are sampled.
    #[inline(always)]
    pub fn eval(&self, direction: Vector<S>) -> (Vector<S>, Float<S>) {
        let Ggx { normal, to_eye, cos_eye, .. } = self.ggx;
        let half = (direction + to_eye).normalize();
        let cos = normal.dot(direction);
        let pdf = only(cos.simd_gt(0.0), self.ggx.distribution(half) * self.eye.g1 / (cos_eye * 4.0));
        (self.weight(saturate(half.dot(to_eye)), cos) * pdf, pdf)
    }

    /// `f · cos θ / pdf`, from the cosines between the facet and the eye, and between the direction and the normal.
    #[inline(always)]
    pub fn weight(&self, cos_facet: Float<S>, cos: Float<S>) -> Vector<S> {
        self.tint * (self.fresnel.at(cos_facet) * Slant::isotropic(cos.max(0.0), self.ggx.alpha).g1)
    }
}

/// Fibres that stand on the surface: the distribution of Conty and Kulla (2017), with Smith's masking.
#[derive(Clone, Copy)]
struct Sheen<S: Simd> {
    color: Vector<S>,
    roughness: Float<S>,
}

impl<S: Simd> Sheen<S> {
    /// `f · cos θ`.
    #[inline(always)]
    fn eval(&self, cos_eye: Float<S>, cos: Float<S>, cos_half: Float<S>) -> Vector<S> {
        let exponent = (self.roughness * self.roughness).recip();
        let sin_squared = (-cos_half * cos_half + 1.0).max(1e-20);
        let distribution = (exponent + 2.0) * power(sin_squared, exponent * 0.5) * (1.0 / TAU);
        let masking = self.area(cos_eye).mul_add(cos, (self.area(cos) - cos) * cos_eye);
        self.color * (distribution * cos * 0.25 / masking.max(1e-8))
    }

    /// About the fibres' projected area, from a direction with this cosine.
    #[inline(always)]
    fn area(&self, cos: Float<S>) -> Float<S> {
        self.roughness.recip().mul_add(0.4, 0.25).mul_add(-cos * cos + 1.0, cos)
    }
}

/// The shares of the light from one direction that get through the coat, and through the sheen as well.
#[derive(Clone, Copy)]
pub struct Passed<S: Simd> {
    pub coat: Float<S>,
    pub both: Float<S>,
}

#[derive(Clone, Copy)]
pub struct Layers<S: Simd> {
    pub coat: Option<Coat<S>>,
    sheen: Option<Sheen<S>>,
    pub eye: Passed<S>,
    /// What the eye sees of the sheen, under an even sky.
    pub sheen_albedo: Vector<S>,
}

impl<S: Simd> Layers<S> {
    /// `base` is the distribution below. The coat has `coat_alpha`, and reflects in `tint`.
    #[simd]
    pub fn new(lanes: Mask<S>, params: &LayerParams<S>, base: &Ggx<S>, coat_alpha: Float<S>, tint: Vector<S>) -> Self {
        let one = splat(lanes.token(), 1.0);
        let eye = Passed { coat: one, both: one };
        let mut layers = Self { coat: None, sheen: None, eye, sheen_albedo: Vector::gray(splat(one.simd, 0.0)) };
        if (lanes & params.clearcoat.simd_gt(0.0)).any_true() {
            let ggx = Ggx::new(params.clearcoat_normal, base.to_eye, coat_alpha);
            let fresnel = Schlick { f0: params.clearcoat * params.clearcoat_f0, f90: params.clearcoat };
            layers.coat = Some(Coat { ggx, eye: Slant::isotropic(ggx.cos_eye, ggx.alpha), fresnel, tint });
        }
        if (lanes & params.sheen.max_element().simd_gt(0.0)).any_true() {
            let roughness = params.sheen_roughness.max(LEAST_SHEEN_ROUGHNESS);
            layers.sheen = Some(Sheen { color: params.sheen, roughness });
            layers.sheen_albedo = params.sheen * sheen_albedo(base.cos_eye, roughness);
        }
        layers.eye = layers.passed(base.cos_eye, Some(base.to_eye));
        layers.sheen_albedo = layers.sheen_albedo * layers.eye.coat;
        layers
    }

    /// For light at this cosine to the base's normal. With its `direction`, the coat's own normal counts.
    #[simd]
    pub fn passed(&self, cos: Float<S>, direction: Option<Vector<S>>) -> Passed<S> {
        let mut coat = splat(cos.simd, 1.0);
        if let Some(Coat { ggx, fresnel, .. }) = &self.coat {
            let cos = match direction {
                Some(direction) => ggx.normal.dot(direction).abs().min(1.0),
                None => cos,
            };
            coat -= schlick_albedo(fresnel, &Slant::isotropic(cos, ggx.alpha));
        }
        let Some(Sheen { color, roughness }) = self.sheen else { return Passed { coat, both: coat } };
        Passed { coat, both: coat * (-color.max_element() * sheen_albedo(cos, roughness) + 1.0) }
    }

    /// Puts the layers over the base's `π · f · |cos θ|`.
    #[simd]
    #[inline(never)]
    pub fn cover(
        &self,
        _: S,
        base: &Ggx<S>,
        incident: &Incident<S>,
        extent: Option<&LightExtent<S>>,
        below: Vector<S>,
    ) -> Vector<S> {
        let &Incident { direction, cos, behind, .. } = incident;
        if behind {
            return below * self.eye.both;
        }
        let light = self.passed(saturate(cos), Some(direction));
        let mut above = self.eval_sheen(base, direction, cos, &light);
        if let Some(coat) = &self.coat {
            above += coat.eval(direction).0 * size_gain(&coat.ggx, direction, extent);
        }
        below.mul_add(self.eye.both.min(light.both), above * PI)
    }

    /// The factor on the base's specular lobe. The lesser of the two shares is reciprocal, and exact for a mirror.
    /// Transmitted light meets the layers only once.
    #[inline(always)]
    pub fn specular_share(&self, light: &Passed<S>, behind: Mask<S>) -> Float<S> {
        behind.select(self.eye.both, self.eye.both.min(light.both))
    }

    /// The sheen's `f · cos θ`, under the coat. `cos` is the direction's cosine to the base's normal.
    #[inline(always)]
    pub fn eval_sheen(&self, base: &Ggx<S>, direction: Vector<S>, cos: Float<S>, light: &Passed<S>) -> Vector<S> {
        let Some(sheen) = &self.sheen else { return Vector::gray(splat(cos.simd, 0.0)) };
        let cos_half = (direction + base.to_eye).normalize().dot(base.normal);
        sheen.eval(base.cos_eye, cos.max(0.0), cos_half) * self.eye.coat.min(light.coat)
    }
}

/// The share of a shadow ray at this cosine that a material's layers let through. Their textures do not count.
#[simd]
#[inline(never)]
pub fn layers_transmittance<S: Simd>(cos: Float<S>, layers: &PackedLayers) -> Float<S> {
    let simd = cos.simd;
    let fresnel =
        Schlick { f0: splat(simd, layers.clearcoat * layers.clearcoat_f0), f90: splat(simd, layers.clearcoat) };
    let coat = schlick_albedo(&fresnel, &Slant::isotropic(cos, splat(simd, layers.clearcoat_roughness.powi(2))));
    let sheen = sheen_albedo(cos, splat(simd, layers.sheen_roughness.max(LEAST_SHEEN_ROUGHNESS)));
    (-coat + 1.0) * sheen.mul_add(-layers.sheen.max_element(), 1.0)
}
