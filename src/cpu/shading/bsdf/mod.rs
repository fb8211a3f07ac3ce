//! BSDFs: how a surface scatters light.
//!
//! glTF's material is a diffuse lobe, a microfacet lobe (`specular`) and `layers` over them. `scattering` joins those
//! for an integrator that follows one ray, and `pbr` for one that follows two. `phong` is Blinn-Phong's material.
//!
//! A BSDF is made for one hit, so it already knows the direction to the eye. All directions are unit vectors in packed
//! space that point away from the surface.

mod albedo;
pub mod fresnel;
pub mod ggx;
mod highlight;
pub mod layers;
pub mod pbr;
pub mod phong;
pub mod scattering;
pub mod specular;
#[cfg(test)]
pub mod tests;
mod thin_film;

use super::bsdf::fresnel::Fresnel;
use super::lights::LightExtent;
use super::surface::Surface;
use crate::cpu::math::*;

pub trait Bsdf<S: Simd> {
    /// `π · f · |cos θ|`, without perfect mirrors and smooth glass. The π is there because a light's colour is its
    /// irradiance over π. Microfacet reflections are averaged over the light's `extent`.
    fn eval(&self, incident: &Incident<S>, extent: Option<&LightExtent<S>>) -> Vector<S>;

    /// Samples the specular lobes of `lanes` with a `point` of the unit square. The diffuse lobe is left to the
    /// integrator, which samples it by the cosine.
    fn sample(&self, surface: &Surface<S>, point: (Float<S>, Float<S>), lanes: Mask<S>) -> BsdfSample<S>;

    /// The pdf, per solid angle, with which `sample` reflects into `direction`. It does not describe a perfect
    /// mirror, whose lobe is a delta.
    fn pdf(&self, direction: Vector<S>) -> Float<S>;
}

/// Where light comes from.
pub struct Incident<S: Simd> {
    pub direction: Vector<S>,
    /// The cosine to the shading normal on the light's own side, which is positive.
    pub cos: Float<S>,
    /// Whether the light and the eye are on opposite sides of the surface.
    pub behind: bool,
    /// The result in other lanes is not used.
    pub lanes: Mask<S>,
}

/// A reflected and a transmitted direction from the same (micro)facet. An integrator may follow both, or choose one.
pub struct BsdfSample<S: Simd> {
    pub reflection: LobeSample<S>,
    /// The alpha of the lobe that reflected: 0 for a delta.
    pub reflection_alpha: Float<S>,
    /// `None` if all the lanes are opaque.
    pub transmission: Option<Transmission<S>>,
    /// The share of the light that the facet lets through to the diffuse lobe.
    pub diffuse_share: Float<S>,
}

pub struct Transmission<S: Simd> {
    pub lobe: LobeSample<S>,
    /// At the facet. It means nothing in a thin wall.
    pub fresnel: Fresnel<S>,
}

/// A direction whose weight, `f · |cos θ| / pdf`, is `color · scale`.
pub struct LobeSample<S: Simd> {
    pub direction: Vector<S>,
    pub color: Vector<S>,
    pub scale: Float<S>,
}

impl<S: Simd> LobeSample<S> {
    /// The throughput of a path that had `before`, and goes on this way.
    #[inline(always)]
    pub fn throughput(&self, before: Vector<S>) -> Vector<S> {
        before * self.color * self.scale
    }
}
