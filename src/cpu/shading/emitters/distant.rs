//! Samples the light from infinitely far away: directional lights and the sky map.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::LightSample;
use crate::cpu::math::*;
use crate::cpu::sampling::sample_cone;
use crate::cpu::shading::sky::{eval_sky, sample_sky_map};
use crate::cpu::types::World;
use crate::pack::layout::{FAR, PackedLight};
use crate::pack::lighting::Lighting;

/// A directional light as a disk in the sky.
pub struct Sun {
    /// `1 − cos θ` of its angular radius, which is 0 for a delta light.
    pub height: f32,
    /// As in a `LightSample`.
    pub radiance: Vec3,
    pub pdf: f32,
}

impl Sun {
    #[inline(always)]
    pub fn new(light: &PackedLight) -> Self {
        let sin_squared = light.radius * light.radius / (1.0 + light.radius * light.radius);
        let height = sin_squared / (1.0 + (1.0 - sin_squared).sqrt());
        if height > 1e-12 {
            Self { height, radiance: light.color / sin_squared, pdf: (TAU * height).recip() }
        } else {
            Self { height: 0.0, radiance: light.color * PI, pdf: 1.0 }
        }
    }
}

/// Chooses one of them with `pick`, by its brightness, and a direction to it with `point`.
#[simd]
#[inline(never)]
pub fn sample_distant<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    lighting: &Lighting,
    pick: Float<S>,
    point: (Float<S>, Float<S>),
) -> LightSample<S> {
    let simd = lanes.token();
    let none = Mask::splat(simd, false);
    let zero = Vector::splat(simd, Vec3::ZERO);
    let mut sample = LightSample {
        direction: Vector::splat(simd, Vec3::Z),
        distance: splat(simd, FAR),
        radiance: zero,
        pdf: zero.x,
        is_delta: none,
        is_sky: none,
        sends_photons: none,
    };

    let mut left = lanes;
    let mut height = zero.x;
    let mut total = 0.0;
    for (light, choice) in world.lights.iter().zip(&lighting.choices).filter(|(_, choice)| choice.probability > 0.0) {
        total += choice.probability;
        let chosen = left & pick.simd_lt(total);
        left &= !chosen;
        let sun = Sun::new(light);
        height = chosen.select(splat(simd, sun.height), height);
        sample.direction.set(chosen, light.position);
        sample.radiance.set(chosen, sun.radiance);
        sample.pdf = chosen.select(splat(simd, sun.pdf * choice.probability), sample.pdf);
        sample.is_delta |= chosen & Mask::splat(simd, sun.height == 0.0);
        sample.sends_photons |= chosen & Mask::splat(simd, choice.sends_photons != 0);
    }
    if height.simd_gt(0.0).any_true() {
        sample.direction = sample_cone(sample.direction, height, point);
    }

    if let Some(map) = world.sky.filter(|_| lighting.settings.sky_probability > 0.0 && left.any_true()) {
        let direction = sample_sky_map(world.uniforms, map, point, 0, 1);
        let seen = eval_sky(world, direction, left);
        sample.direction.set(left, direction);
        sample.radiance.set(left, seen.radiance);
        sample.pdf = left.select(seen.pdf * lighting.settings.sky_probability, sample.pdf);
        sample.is_sky = left;
    }
    sample
}
