//! The metallic-roughness BSDF of glTF 2.0 (appendix B of its specification) with its extensions, for an integrator
//! that lights the diffuse lobes itself, and follows both a reflected and a transmitted ray.

use std::f32::consts::PI;

use super::fresnel::{fresnel, schlick};
use super::highlight::size_gain;
use super::layers::{Coat, Layers};
use super::specular::SpecularLobe;
use super::{Bsdf, BsdfSample, Incident, LobeSample, Transmission};
use crate::cpu::math::*;
use crate::cpu::shading::lights::LightExtent;
use crate::cpu::shading::material::SurfaceMaterial;
use crate::cpu::shading::surface::Surface;
use crate::pack::layout::FAR;

/// Neither the coat nor the base gets a smaller share of the reflected rays, unless it reflects nothing.
const LEAST_CHANCE: f32 = 0.25;
/// Two unit vectors with a greater dot product count as one direction.
const SAME_DIRECTION: f32 = 0.999_999;

pub struct PbrBsdf<S: Simd> {
    pub material: SurfaceMaterial<S>,
    pub specular: SpecularLobe<S>,
    layers: Option<Box<Layers<S>>>,
    diffuse_albedo: Vector<S>,
    /// How often the reflected ray is the coat's.
    coat_chance: Float<S>,
}

impl<S: Simd> PbrBsdf<S> {
    /// An integrator may widen the lobes to `min_alpha`, which trades noise for blur.
    #[inline(always)]
    pub fn new(material: SurfaceMaterial<S>, surface: &Surface<S>, to_eye: Vector<S>, min_alpha: Float<S>) -> Self {
        let simd = min_alpha.simd;
        let all = Mask::splat(simd, true);
        let alpha = (material.params.roughness * material.params.roughness).max(min_alpha);
        let eta = material.eta(surface.entering);
        let specular = SpecularLobe::new(all, &material, surface.shading_normal, to_eye, eta, alpha);
        let mut layers = None;
        let mut coat_chance = splat(simd, 0.0);
        if let Some(params) = &material.layers {
            let alpha = (params.clearcoat_roughness * params.clearcoat_roughness).max(min_alpha);
            let above = Box::new(Layers::new(params.lanes, params, &specular.ggx, alpha, material.reflection_tint()));
            let of_coat = -above.eye.coat + 1.0;
            let of_base = lerp(schlick(specular.eye.cos).max(0.04), splat(simd, 1.0), specular.metallic);
            let chance = (of_coat / (of_coat + of_base)).max(LEAST_CHANCE).min(1.0 - LEAST_CHANCE);
            coat_chance = only(params.clearcoat.simd_gt(0.0), chance);
            layers = Some(above);
        }
        Self { diffuse_albedo: material.diffuse_albedo(FAR), material, specular, layers, coat_chance }
    }

    #[inline(always)]
    fn coat(&self) -> Option<&Coat<S>> {
        self.layers.as_ref()?.coat.as_ref()
    }

    /// Whether a reflection is more than a perfect mirror's.
    #[inline(always)]
    pub fn is_rough(&self) -> Mask<S> {
        let base = self.specular.ggx.alpha.simd_gt(0.0);
        let Some(coat) = self.coat() else { return base };
        base | (coat.ggx.alpha * self.coat_chance).simd_gt(0.0)
    }

    /// Whether lights behind the surface count: it is a rough thin wall, or has diffuse transmission.
    #[inline(always)]
    pub fn is_backlit(&self) -> Mask<S> {
        let frosted = !self.specular.solid & (self.specular.clear * self.specular.ggx.alpha).simd_gt(0.0);
        frosted | self.material.diffuse_transmission_albedo().max_element().simd_gt(0.0)
    }

    /// Whether it shows ambient and sky light.
    #[inline(always)]
    pub fn has_diffuse(&self) -> Mask<S> {
        self.ambient_albedo(splat(self.coat_chance.simd, 1.0)).max_element().simd_gt(0.0)
    }

    /// What the diffuse lobes and the sheen show of even light, with a sample's `diffuse_share`. The light behind the
    /// surface is taken to be as that in front.
    #[inline(always)]
    pub fn ambient_albedo(&self, diffuse_share: Float<S>) -> Vector<S> {
        let Some(layers) = &self.layers else { return self.diffuse_albedo * diffuse_share };
        let both_sides = self.diffuse_albedo + self.material.diffuse_transmission_albedo();
        both_sides.mul_add(diffuse_share * layers.eye.both, layers.sheen_albedo)
    }

    /// The `f · cos θ` of the reflections that `pdf` describes.
    #[simd]
    pub fn eval_specular(&self, lanes: Mask<S>, direction: Vector<S>) -> Vector<S> {
        let cos = saturate(self.specular.ggx.normal.dot(direction));
        let slant = self.specular.ggx.slant(direction, cos);
        let facet = self.specular.facet_towards(direction, cos);
        let scale = only(lanes & self.specular.ggx.alpha.simd_gt(0.0), facet.pdf * slant.g1);
        let mut value = self.specular.split(facet.cos, &slant).reflected * scale;
        if let Some(layers) = &self.layers {
            value = value * layers.eye.both;
            if let Some(coat) = &layers.coat {
                value.set(lanes & coat.ggx.alpha.simd_gt(0.0), value + coat.eval(direction).0);
            }
        }
        value
    }

    /// Replaces the base's reflection with the coat's, in the lanes that `takes_coat`.
    #[simd]
    #[inline(never)]
    fn sample_coat(&self, takes_coat: Mask<S>, coat: &Coat<S>, point: (Float<S>, Float<S>), out: &mut BsdfSample<S>) {
        let base = &mut out.reflection;
        let (direction, cos_facet) = coat.ggx.reflect(coat.ggx.sample_visible_normal(point));
        let of_coat = coat.weight(cos_facet, direction.dot(coat.ggx.normal));
        let of_base = base.color * base.scale;
        let chance = takes_coat.select(self.coat_chance, -self.coat_chance + 1.0);
        base.color = Vector::select(takes_coat, of_coat, of_base) * chance.recip();
        // One ray serves two mirrors, without noise.
        let are_mirrors = (coat.ggx.alpha + out.reflection_alpha).simd_eq(0.0);
        base.color.set(are_mirrors & direction.dot(base.direction).simd_gt(SAME_DIRECTION), of_coat + of_base);
        base.scale = splat(chance.simd, 1.0);
        base.direction.set(takes_coat, direction);
        out.reflection_alpha = takes_coat.select(coat.ggx.alpha, out.reflection_alpha);
    }
}

impl<S: Simd> Bsdf<S> for PbrBsdf<S> {
    /// Light from behind is only evaluated where the surface `is_backlit`.
    #[inline(always)]
    fn eval(&self, incident: &Incident<S>, extent: Option<&LightExtent<S>>) -> Vector<S> {
        let &Incident { direction, cos, behind, .. } = incident;
        let specular = &self.specular;
        let mirrored = if behind { specular.ggx.normal.mul_add(cos * 2.0, direction) } else { direction };
        let slant = specular.ggx.slant(direction, saturate(cos));
        let facet = specular.facet_towards(mirrored, slant.cos);
        // Shadow rays are not bent, so a light outside glass must not seem to be reflected wholly inside it.
        let split = specular.split_with(facet.cos, &slant, false);
        let scale = facet.pdf * slant.g1 * PI;
        let base = if behind {
            let frosted = split.transmitted * only(!specular.solid & specular.ggx.alpha.simd_gt(0.0), scale);
            self.material.diffuse_transmission_albedo().mul_add(split.diffuse_share * cos, frosted)
        } else {
            let scale = scale * size_gain(&specular.ggx, direction, extent);
            self.diffuse_albedo.mul_add(split.diffuse_share * cos, split.reflected * scale)
        };
        match &self.layers {
            Some(layers) => layers.cover(cos.simd, &specular.ggx, incident, extent, base),
            None => base,
        }
    }

    /// The diffuse lobe gets just what the sampled microfacet does not reflect, so every sample conserves energy.
    #[inline(always)]
    fn sample(&self, _: &Surface<S>, mut point: (Float<S>, Float<S>), lanes: Mask<S>) -> BsdfSample<S> {
        let specular = &self.specular;
        let ggx = &specular.ggx;
        let takes_coat = point.0.simd_lt(self.coat_chance);
        if self.coat().is_some() {
            let beyond = (point.0 - self.coat_chance) / (-self.coat_chance + 1.0);
            point.0 = takes_coat.select(point.0 / self.coat_chance, beyond);
        }
        let facet = ggx.sample_visible_normal(point);
        let (reflected, cos_facet) = ggx.reflect(facet);
        let slant = ggx.slant(reflected, saturate(reflected.dot(ggx.normal)));
        let split = specular.split(cos_facet, &slant);
        let passed = self.layers.as_ref().map_or(splat(lanes.token(), 1.0), |layers| layers.eye.both);

        let mut transmission = None;
        if specular.has_glass() && (lanes & specular.clear.simd_gt(0.0)).any_true() {
            let direction = specular.transmit(facet, cos_facet, reflected);
            let scale = ggx.slant(direction, saturate(-direction.dot(ggx.normal))).g1 * passed;
            let lobe = LobeSample { direction, color: split.transmitted, scale };
            transmission = Some(Transmission { lobe, fresnel: fresnel(cos_facet, specular.eta) });
        }
        let mut sample = BsdfSample {
            reflection: LobeSample { direction: reflected, color: split.reflected, scale: slant.g1 * passed },
            reflection_alpha: slant.alpha,
            transmission,
            diffuse_share: (split.diffuse_share - 1.0).mul_add(slant.g1, 1.0),
        };
        if let Some(coat) = self.coat() {
            self.sample_coat(takes_coat, coat, point, &mut sample);
        }
        sample
    }

    #[inline(always)]
    fn pdf(&self, direction: Vector<S>) -> Float<S> {
        let ggx = &self.specular.ggx;
        let cos = ggx.normal.dot(direction);
        let base = only((cos * ggx.alpha).simd_gt(0.0), self.specular.facet_towards(direction, cos.max(0.0)).pdf);
        let Some(coat) = self.coat() else { return base };
        lerp(base, only(coat.ggx.alpha.simd_gt(0.0), coat.eval(direction).1), self.coat_chance)
    }
}
