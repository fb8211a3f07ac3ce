//! The classic ray tracer's BSDF: Lambert's term and an unnormalised highlight (Blinn 1977), with a perfect mirror and
//! smooth glass (Whitted 1980).

use super::fresnel::fresnel;
use super::{Bsdf, BsdfSample, Incident, LobeSample, Transmission};
use crate::cpu::math::*;
use crate::cpu::shading::lights::LightExtent;
use crate::cpu::shading::material::PhongParams;
use crate::cpu::shading::surface::Surface;

/// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF: f32 = 16.0;

/// How the opaque part of a surface divides between its diffuse body and a mirror, at the eye's angle.
pub struct PhongLayers<S: Simd> {
    cos_eye: Float<S>,
    pub body: Float<S>,
    pub mirror: Float<S>,
}

impl<S: Simd> PhongLayers<S> {
    #[inline(always)]
    pub fn new(params: &PhongParams<S>, surface: &Surface<S>, ray_direction: Vector<S>) -> Self {
        let cos_eye = saturate(-surface.shading_normal.dot(ray_direction));
        let grazing = -cos_eye + 1.0;
        let at_angle = (-params.reflectivity + 1.0).mul_add(grazing * grazing * grazing, params.reflectivity);
        let reflectance = only(params.reflectivity.simd_gt(0.0), at_angle);
        let opacity = -params.transparency + 1.0;
        Self { cos_eye, body: opacity * (-reflectance + 1.0), mirror: opacity * reflectance }
    }
}

/// The diffuse term and the highlight. A wave keeps only these for its direct light, so that it stays in the L1 cache.
#[derive(Clone, Copy)]
pub struct BlinnPhongLobes<'a, S: Simd> {
    ray_direction: &'a Vector<S>,
    cos_eye: Float<S>,
    pub diffuse_albedo: Vector<S>,
    highlight: Vector<S>,
    shininess: Float<S>,
    has_highlight: Mask<S>,
    /// The square of the least `n·h` that gives a highlight.
    cutoff_squared: Float<S>,
}

impl<S: Simd> BlinnPhongLobes<'_, S> {
    #[inline(always)]
    pub fn eval(&self, incident: &Incident<S>) -> Vector<S> {
        let diffuse = self.diffuse_albedo * incident.cos;
        let glossy = incident.lanes & self.has_highlight;
        if !glossy.any_true() {
            return diffuse;
        }
        // `n·h` is `along / length`. Most lanes can be ruled out by its square, before any root or division.
        let along = incident.cos + self.cos_eye;
        let length_squared = (incident.direction - *self.ray_direction).length_squared();
        let bright = glossy & (along * along).simd_gt(self.cutoff_squared * length_squared);
        if !bright.any_true() {
            return diffuse;
        }
        let cos_half_squared = (along * along / length_squared.max(1e-30)).max(1e-30).min(1.0);
        self.highlight.mul_add(only(bright, power(cos_half_squared, self.shininess * 0.5)), diffuse)
    }
}

pub struct PhongBsdf<'a, S: Simd> {
    pub lobes: BlinnPhongLobes<'a, S>,
    mirror: Vector<S>,
    transparency: Float<S>,
    ior: Float<S>,
}

impl<'a, S: Simd> PhongBsdf<'a, S> {
    #[inline(always)]
    pub fn new(
        params: &PhongParams<S>,
        layers: &PhongLayers<S>,
        color: Vector<S>,
        ray_direction: &'a Vector<S>,
    ) -> Self {
        let specular_color = (color - 1.0).mul_add(params.tint, 1.0);
        let cutoff = (-params.shininess.recip() * HIGHLIGHT_CUTOFF + 1.0).max(0.0);
        let lobes = BlinnPhongLobes {
            ray_direction,
            cos_eye: layers.cos_eye,
            diffuse_albedo: color * (layers.body * params.diffuse),
            highlight: specular_color * params.specular,
            shininess: params.shininess,
            has_highlight: params.specular.simd_gt(0.0),
            cutoff_squared: cutoff * cutoff,
        };
        Self { lobes, mirror: specular_color * layers.mirror, transparency: params.transparency, ior: params.ior }
    }
}

impl<S: Simd> Bsdf<S> for PhongBsdf<'_, S> {
    #[inline(always)]
    fn eval(&self, incident: &Incident<S>, _: Option<&LightExtent<S>>) -> Vector<S> {
        self.lobes.eval(incident)
    }

    /// Both lobes are deltas, so the point is not needed. The highlight shows only lights, and is never sampled.
    #[inline(always)]
    fn sample(&self, surface: &Surface<S>, _: (Float<S>, Float<S>), lanes: Mask<S>) -> BsdfSample<S> {
        let BlinnPhongLobes { ray_direction, cos_eye, .. } = self.lobes;
        let normal = surface.shading_normal;
        let mut reflectance = self.mirror;
        let mut transmission = None;
        if (lanes & self.transparency.simd_gt(0.0)).any_true() {
            let eta = surface.entering.select(self.ior.recip(), self.ior);
            let fresnel = fresnel(cos_eye, eta);
            reflectance += self.transparency * fresnel.reflectance;
            let bend = eta.mul_sub(cos_eye, fresnel.cos_refracted);
            let direction = normal.mul_add(bend, *ray_direction * eta).normalize();
            let scale = self.transparency * (-fresnel.reflectance + 1.0);
            transmission = Some(Transmission { lobe: LobeSample { direction, color: surface.color, scale }, fresnel });
        }
        let one = splat(lanes.token(), 1.0);
        let direction = normal.mul_add(cos_eye * 2.0, *ray_direction).normalize();
        BsdfSample {
            reflection: LobeSample { direction, color: reflectance, scale: one },
            reflection_alpha: splat(lanes.token(), 0.0),
            transmission,
            diffuse_share: one,
        }
    }

    #[inline(always)]
    fn pdf(&self, direction: Vector<S>) -> Float<S> {
        splat(direction.x.simd, 0.0)
    }
}
