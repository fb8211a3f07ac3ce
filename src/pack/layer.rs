//! The terms of a picture: one for each light, and one for all the rest.

use std::sync::Arc;

use glam::Vec3;

use super::layout::{Frame, Material};
use super::{PackedScene, Palette, frame};

/// One term of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// What `lights = []` gives: the sky and its light, emission, and the materials' own `ambient`.
    Base,
    /// What one light adds. This is an index into [`PackedScene::lights`].
    Light(usize),
}

impl PackedScene {
    /// The scene that shows one term of this one's picture. It shares the geometry, and draws the same samples.
    ///
    /// The terms add up to the picture, unless [`PackedScene::catches_shadows`].
    pub fn layer(&self, layer: Layer) -> Self {
        let mut masked = self.clone();
        masked.packed_lights.retain(|light| layer == Layer::Light(light.index as usize));
        masked.frame.light_count = masked.packed_lights.len() as u32;
        let Layer::Light(index) = layer else {
            masked.frame.ambient_light = Vec3::ZERO;
            return masked;
        };
        let ambient_light = frame::ambient_light(self.lights.get(index));
        masked.frame = Frame {
            ambient_light,
            // Occlusion dims nothing but ambient light here.
            ao_samples: if ambient_light == Vec3::ZERO { 0 } else { self.frame.ao_samples },
            sky_level: Vec3::ZERO,
            sky_rise: Vec3::ZERO,
            sky_light: 0.0,
            sky_intensity: 0.0,
            ..masked.frame
        };
        masked.palette = Arc::new(without_own_light(&self.palette));
        masked.overlay = masked.overlay.map(|overlay| overlay.in_black());
        masked
    }

    /// Whether a surface shows only the shadows on it. Those are a ratio of the lights, and not a sum.
    pub fn catches_shadows(&self) -> bool {
        self.palette.materials.iter().any(|material| material.has(Material::CATCHER))
    }
}

fn without_own_light(palette: &Palette) -> Palette {
    let mut dark = palette.clone();
    dark.materials.iter_mut().for_each(|material| (material.emission, material.ambient) = (Vec3::ZERO, 0.0));
    let unlit = dark.paints.iter_mut().filter(|paint| palette.materials[paint.material as usize].has(Material::UNLIT));
    unlit.for_each(|paint| paint.color = Vec3::ZERO);
    dark
}
