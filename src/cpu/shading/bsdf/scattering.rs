//! A PBR material as one BSDF with one sample, for tracing paths. It conserves energy, and its reflection is reciprocal.
//!
//! Its lobes fall into two groups. The *sharp* ones are deltas and microfacet lobes narrower than `SHARP_ALPHA`, whose
//! caustics photons carry. The rest are *broad*. Refraction has no factor of `1 / η²`: camera paths must add it.

use std::f32::consts::FRAC_1_PI;

use super::ggx::Slant;
use super::layers::Layers;
use super::specular::SpecularLobe;
use crate::cpu::math::*;
use crate::cpu::sampling::cos_sin;
use crate::cpu::shading::material::SurfaceMaterial;
use crate::cpu::shading::surface::Surface;
use crate::pack::layout::{FAR, SHARP_ALPHA};

pub const LOBE_DIFFUSE: u32 = 0;
pub const LOBE_SPECULAR: u32 = 1;
pub const LOBE_TRANSMISSION: u32 = 2;
pub const LOBE_CLEARCOAT: u32 = 3;
pub const LOBE_SHEEN: u32 = 4;
pub const LOBE_DIFFUSE_TRANSMISSION: u32 = 5;

/// Gloss is sampled this much more often than its albedo asks, because what it reflects varies more than diffuse light.
const GLOSS_EMPHASIS: f32 = 2.0;
/// The cosines and weights of Gauss's quadrature for a cosine-weighted mean.
const QUADRATURE: [[f32; 2]; 3] = [[0.212_34, 0.139_65], [0.590_53, 0.458_48], [0.911_41, 0.401_87]];

pub struct Scattering<S: Simd> {
    normal: Vector<S>,
    /// What the eye sees of the diffuse lobe, under an even sky.
    diffuse: Vector<S>,
    /// `None` if every lane is Lambert's.
    glossy: Option<Glossy<S>>,
}

/// All but Lambert's lobe.
struct Glossy<S: Simd> {
    specular: SpecularLobe<S>,
    layers: Option<Box<Layers<S>>>,
    /// Like `Scattering::diffuse`, for the far side.
    diffuse_transmission: Vector<S>,
    /// One over the mean share of light that reaches the diffuse lobes, if any lane has one.
    diffuse_scale: Option<Float<S>>,
    chances: Chances<S>,
    sharp_specular: Mask<S>,
    sharp_coat: Mask<S>,
}

/// How often each lobe is sampled.
struct Chances<S: Simd> {
    diffuse: Float<S>,
    sheen: Float<S>,
    diffuse_transmission: Float<S>,
    coat: Float<S>,
    specular: Float<S>,
}

/// One group of lobes, for one direction.
#[derive(Clone, Copy)]
pub struct LobesValue<S: Simd> {
    /// `f · |cos θ|`.
    pub value: Vector<S>,
    /// Per solid angle. It includes the chance of choosing these lobes.
    pub pdf: Float<S>,
}

#[derive(Clone, Copy)]
pub struct ScatteringValue<S: Simd> {
    pub broad: LobesValue<S>,
    pub sharp: LobesValue<S>,
}

#[derive(Clone, Copy)]
pub struct Scatter<S: Simd> {
    pub direction: Vector<S>,
    /// The value over the pdf of the chosen group, or 0 if sampling failed.
    pub weight: Vector<S>,
    /// The group's, or `FAR` for a delta.
    pub pdf: Float<S>,
    pub sharp: Mask<S>,
    pub transmitted: Mask<S>,
    /// One of the `LOBE_` constants.
    pub lobe: Uint<S>,
}

impl<S: Simd> Scattering<S> {
    /// `eta` is the index on the eye's side over the index beyond, which only solid glass uses. Broad microfacet lobes
    /// are widened to `min_alpha`. Results in other lanes than `lanes` mean nothing.
    #[inline(always)]
    pub fn new(
        material: &SurfaceMaterial<S>,
        surface: &Surface<S>,
        to_eye: Vector<S>,
        eta: Float<S>,
        min_alpha: Float<S>,
        lanes: Mask<S>,
    ) -> Self {
        let mut scattering =
            Self { normal: surface.shading_normal, diffuse: material.diffuse_albedo(1.0), glossy: None };
        let params = &material.params;
        if material.layers.is_some()
            || (lanes & (params.specular + params.metallic + params.transparency).simd_gt(0.0)).any_true()
        {
            scattering.add_gloss(lanes, material, to_eye, eta, min_alpha);
        }
        scattering
    }

    #[simd]
    #[inline(never)]
    fn add_gloss(
        &mut self,
        lanes: Mask<S>,
        material: &SurfaceMaterial<S>,
        to_eye: Vector<S>,
        eta: Float<S>,
        min_alpha: Float<S>,
    ) {
        let simd = lanes.token();
        let zero = splat(simd, 0.0);
        let alpha = widened(material.params.roughness, min_alpha);
        let specular = SpecularLobe::new(lanes, material, self.normal, to_eye, eta, alpha);
        let gloss = specular.gloss_albedo(simd, &specular.eye);
        let mut of_specular =
            (gloss * specular.opaque).mul_add(GLOSS_EMPHASIS - 1.0, specular.albedo(gloss).max_element());
        let mut eye_share = -gloss + 1.0;
        let mut mean_share = -specular.mean_gloss_albedo() + 1.0;
        let mut diffuse_transmission = Vector::gray(zero);
        let mut layers = None;
        let mut of_sheen = zero;
        let mut of_coat = zero;
        let mut sharp_coat = Mask::splat(simd, false);
        if let Some(params) = &material.layers {
            let coat_alpha = widened(params.clearcoat_roughness, min_alpha);
            let above = Box::new(Layers::new(lanes, params, &specular.ggx, coat_alpha, material.reflection_tint()));
            let mut layered_mean = zero;
            for [cos, weight] in QUADRATURE {
                let slant = Slant::isotropic(splat(simd, cos), specular.eye.alpha);
                let share = above.passed(slant.cos, None).both * (-specular.gloss_albedo(simd, &slant) + 1.0);
                layered_mean = share.mul_add(weight, layered_mean);
            }
            mean_share = params.lanes.select(layered_mean, mean_share);
            eye_share *= above.eye.both;
            diffuse_transmission = material.diffuse_transmission_albedo() * eye_share;
            of_specular *= above.eye.both;
            // The fit of the sheen's albedo may reach 0 where the sheen does not.
            of_sheen = above.sheen_albedo.max_element().max(params.sheen.max_element() * 0.01);
            of_coat = (-above.eye.coat + 1.0) * GLOSS_EMPHASIS;
            sharp_coat = coat_alpha.simd_lt(SHARP_ALPHA);
            layers = Some(above);
        }
        self.diffuse = self.diffuse * eye_share;

        let of_diffuse = self.diffuse.max_element();
        let of_transmission = diffuse_transmission.max_element();
        let total = (of_diffuse + of_sheen + of_transmission + of_coat + of_specular).max(1e-20);
        let has_diffuse = (lanes & (of_diffuse + of_transmission).simd_gt(0.0)).any_true();
        self.glossy = Some(Glossy {
            layers,
            diffuse_transmission,
            diffuse_scale: has_diffuse.then_some(mean_share.max(1e-6).recip()),
            chances: Chances {
                diffuse: of_diffuse / total,
                sheen: of_sheen / total,
                diffuse_transmission: of_transmission / total,
                coat: of_coat / total,
                specular: of_specular / total,
            },
            sharp_specular: specular.eye.alpha.simd_lt(SHARP_ALPHA),
            sharp_coat,
            specular,
        });
    }

    /// For a direction in either hemisphere. Deltas are left out.
    #[inline(always)]
    pub fn eval(&self, direction: Vector<S>, lanes: Mask<S>) -> ScatteringValue<S> {
        if let Some(glossy) = &self.glossy {
            return self.eval_glossy(lanes, glossy, direction);
        }
        let pdf = self.normal.dot(direction).max(0.0) * FRAC_1_PI;
        ScatteringValue { broad: LobesValue { value: self.diffuse * pdf, pdf }, sharp: LobesValue::none(pdf.simd) }
    }

    #[simd]
    #[inline(never)]
    fn eval_glossy(&self, lanes: Mask<S>, glossy: &Glossy<S>, direction: Vector<S>) -> ScatteringValue<S> {
        let simd = lanes.token();
        let Glossy { specular, chances, .. } = glossy;
        let cos = self.normal.dot(direction);
        let behind = cos.simd_lt(0.0);
        let slant = specular.ggx.slant(direction, cos.abs().min(1.0));
        let cosine_pdf = slant.cos * FRAC_1_PI;
        let mut sum = ScatteringValue { broad: LobesValue::none(simd), sharp: LobesValue::none(simd) };
        sum.broad.pdf = cosine_pdf * behind.select(chances.diffuse_transmission, chances.diffuse + chances.sheen);

        let mut diffuse_share = splat(simd, 1.0);
        let mut specular_share = diffuse_share;
        if let Some(layers) = &glossy.layers {
            let light = layers.passed(slant.cos, Some(direction));
            diffuse_share = light.both;
            specular_share = layers.specular_share(&light, behind);
            sum.broad.value = layers.eval_sheen(&specular.ggx, direction, cos, &light);
            if let Some(coat) = &layers.coat {
                let (value, pdf) = coat.eval(direction);
                let lobe = LobesValue { value, pdf: pdf * chances.coat };
                sum.add(!behind & coat.ggx.alpha.simd_gt(0.0), glossy.sharp_coat, &lobe);
            }
        }

        // The diffuse lobes get what the layers above leave, on the way in and on the way out (Kelemen and
        // Szirmay-Kalos 2001).
        if let Some(scale) = glossy.diffuse_scale {
            diffuse_share *= -specular.gloss_albedo(simd, &slant) + 1.0;
            let albedo = Vector::select(behind, glossy.diffuse_transmission, self.diffuse);
            sum.broad.value = albedo.mul_add(diffuse_share * scale * cosine_pdf, sum.broad.value);
        }

        let rough = specular.ggx.alpha.simd_gt(0.0) & chances.specular.simd_gt(0.0);
        let rough = rough & (!behind | specular.clear.simd_gt(0.0));
        if (lanes & rough).any_true() {
            let facet = specular.facet_towards(direction, cos);
            let split = specular.split(facet.cos, &slant);
            let color = Vector::select(behind, split.transmitted, split.reflected);
            let chance = chances.specular * behind.select(-split.reflect_chance + 1.0, split.reflect_chance);
            let lobe = LobesValue { value: color * (facet.pdf * slant.g1 * specular_share), pdf: facet.pdf * chance };
            sum.add(rough, glossy.sharp_specular, &lobe);
        }
        sum
    }

    /// `choice`, from 0 to 1, picks a lobe, and `point`, in the unit square, a direction.
    #[inline(always)]
    pub fn sample(&self, choice: Float<S>, point: (Float<S>, Float<S>), lanes: Mask<S>) -> Scatter<S> {
        // Malley's method: a point of the disk, lifted onto the hemisphere.
        let (cos_turn, sin_turn) = cos_sin(point.1);
        let radius = point.0.sqrt();
        let cos = (-point.0 + 1.0).max(1e-8).sqrt();
        let (u, v) = self.normal.tangents();
        let no_lanes = Mask::splat(cos.simd, false);
        let mut scatter = Scatter {
            direction: u.mul_add(cos_turn * radius, v.mul_add(sin_turn * radius, self.normal * cos)),
            weight: self.diffuse,
            pdf: cos * FRAC_1_PI,
            sharp: no_lanes,
            transmitted: no_lanes,
            lobe: Uint::splat(cos.simd, LOBE_DIFFUSE),
        };
        if let Some(glossy) = &self.glossy {
            self.sample_glossy(lanes, glossy, choice, point, &mut scatter);
        }
        scatter
    }

    /// `scatter` comes in as a sample of Lambert's lobe.
    #[simd]
    #[inline(never)]
    fn sample_glossy(
        &self,
        lanes: Mask<S>,
        glossy: &Glossy<S>,
        choice: Float<S>,
        point: (Float<S>, Float<S>),
        scatter: &mut Scatter<S>,
    ) {
        let simd = lanes.token();
        let Glossy { specular, chances, .. } = glossy;
        let mut delta = Mask::splat(simd, false);
        let mut delta_weight = Vector::gray(splat(simd, 0.0));

        let takes_specular = lanes & choice.simd_lt(chances.specular);
        if takes_specular.any_true() {
            let facet = specular.ggx.sample_visible_normal(point);
            let (mut direction, cos) = specular.ggx.reflect(facet);
            delta = takes_specular & specular.ggx.alpha.simd_eq(0.0);
            if specular.has_glass() || delta.any_true() {
                let split = specular.split(cos, &specular.eye);
                let to_reflect = chances.specular * split.reflect_chance;
                scatter.transmitted = takes_specular & choice.simd_ge(to_reflect);
                if scatter.transmitted.any_true() {
                    direction.set(scatter.transmitted, specular.transmit(facet, cos, direction));
                }
                let chance = scatter.transmitted.select(chances.specular - to_reflect, to_reflect);
                delta_weight = Vector::select(scatter.transmitted, split.transmitted, split.reflected) * chance.recip();
            }
            scatter.take(takes_specular, LOBE_SPECULAR, direction);
            scatter.take(scatter.transmitted, LOBE_TRANSMISSION, direction);
            scatter.sharp = takes_specular & glossy.sharp_specular;
        }

        if let Some(layers) = &glossy.layers {
            delta_weight = delta_weight * layers.eye.both;
            let past_coat = chances.specular + chances.coat;
            let past_sheen = past_coat + chances.sheen;
            let takes_coat = lanes & !takes_specular & choice.simd_lt(past_coat);
            if let Some(coat) = layers.coat.as_ref().filter(|_| takes_coat.any_true()) {
                let (direction, cos) = coat.ggx.reflect(coat.ggx.sample_visible_normal(point));
                scatter.take(takes_coat, LOBE_CLEARCOAT, direction);
                scatter.sharp |= takes_coat & glossy.sharp_coat;
                delta |= takes_coat & coat.ggx.alpha.simd_eq(0.0);
                delta_weight.set(takes_coat, coat.weight(cos, cos) * chances.coat.recip());
            }
            scatter.take(choice.simd_ge(past_coat) & choice.simd_lt(past_sheen), LOBE_SHEEN, scatter.direction);
            let through = choice.simd_ge(past_sheen) & choice.simd_lt(past_sheen + chances.diffuse_transmission);
            scatter.take(through, LOBE_DIFFUSE_TRANSMISSION, -scatter.direction);
            scatter.transmitted |= through;
        }

        // A facet may send a ray to the wrong side of the surface.
        let cos = self.normal.dot(scatter.direction);
        let found = lanes & !delta & scatter.transmitted.select(-cos, cos).simd_gt(0.0);
        scatter.weight = Vector::select(delta, delta_weight, Vector::gray(splat(simd, 0.0)));
        scatter.pdf = only(delta, splat(simd, FAR));
        if found.any_true() {
            let ScatteringValue { broad, sharp } = self.eval_glossy(found, glossy, scatter.direction);
            let pdf = scatter.sharp.select(sharp.pdf, broad.pdf);
            let found = found & pdf.simd_gt(1e-20);
            scatter.weight.set(found, Vector::select(scatter.sharp, sharp.value, broad.value) * pdf.recip());
            scatter.pdf = found.select(pdf, scatter.pdf);
        }
    }

    #[inline(always)]
    pub fn has_broad(&self) -> Mask<S> {
        let Some(glossy) = &self.glossy else { return self.diffuse.max_element().simd_gt(0.0) };
        glossy.has_any(!glossy.sharp_specular, !glossy.sharp_coat)
    }

    /// Whether `eval` is 0 in every direction, so that sampling a light is of no use.
    #[inline(always)]
    pub fn is_all_delta(&self) -> Mask<S> {
        let Some(glossy) = &self.glossy else { return !self.has_broad() };
        let rough_coat = match glossy.layers.as_ref().and_then(|layers| layers.coat.as_ref()) {
            Some(coat) => coat.ggx.alpha.simd_gt(0.0),
            None => Mask::splat(self.normal.x.simd, false),
        };
        !glossy.has_any(glossy.specular.ggx.alpha.simd_gt(0.0), rough_coat)
    }
}

/// The alpha of a lobe of this roughness.
#[inline(always)]
fn widened<S: Simd>(roughness: Float<S>, min_alpha: Float<S>) -> Float<S> {
    let alpha = roughness * roughness;
    alpha.simd_lt(SHARP_ALPHA).select(alpha, alpha.max(min_alpha))
}

impl<S: Simd> Glossy<S> {
    /// Whether a lane has a diffuse lobe, or a microfacet lobe that counts in it.
    #[inline(always)]
    fn has_any(&self, specular: Mask<S>, coat: Mask<S>) -> Mask<S> {
        let chances = &self.chances;
        let diffuse = chances.diffuse + chances.sheen + chances.diffuse_transmission;
        (diffuse + only(specular, chances.specular) + only(coat, chances.coat)).simd_gt(0.0)
    }
}

impl<S: Simd> LobesValue<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        Self { value: Vector::gray(splat(simd, 0.0)), pdf: splat(simd, 0.0) }
    }

    #[inline(always)]
    fn add(&mut self, lanes: Mask<S>, lobe: &Self) {
        self.value.set(lanes, self.value + lobe.value);
        self.pdf += only(lanes, lobe.pdf);
    }
}

impl<S: Simd> ScatteringValue<S> {
    /// Adds a lobe to its group, in `lanes`.
    #[inline(always)]
    fn add(&mut self, lanes: Mask<S>, sharp: Mask<S>, lobe: &LobesValue<S>) {
        self.broad.add(lanes & !sharp, lobe);
        self.sharp.add(lanes & sharp, lobe);
    }
}

impl<S: Simd> Scatter<S> {
    #[inline(always)]
    fn take(&mut self, lanes: Mask<S>, lobe: u32, direction: Vector<S>) {
        self.direction.set(lanes, direction);
        self.lobe = lanes.select(Uint::splat(lanes.token(), lobe), self.lobe);
    }
}
