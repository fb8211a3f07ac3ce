//! The terms of a picture: one for each light, and one for all the rest.

use std::sync::Arc;

use glam::Vec3;

use super::layout::{PackedLight, PackedMaterial, Uniforms};
use super::{MaterialTable, PackedScene, uniforms};

/// One term of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
        let is_shown = |light: &PackedLight| layer == Layer::Light(light.index as usize);
        if let Some(lighting) = &mut masked.lighting {
            // Paths go on choosing among all the lights, or the layers would not add up.
            *lighting = lighting.for_layer(|slot| {
                slot.map_or(layer == Layer::Base, |slot| is_shown(&self.packed_lights[slot as usize]))
            });
            masked.packed_lights.iter_mut().filter(|light| !is_shown(light)).for_each(|light| light.color = Vec3::ZERO);
        } else {
            masked.packed_lights.retain(is_shown);
        }
        masked.uniforms.light_count = masked.packed_lights.len() as u32;
        let Layer::Light(index) = layer else {
            masked.uniforms.ambient_light = Vec3::ZERO;
            return masked;
        };
        let ambient_light = uniforms::ambient_light(self.lights.get(index));
        masked.uniforms = Uniforms {
            ambient_light,
            // Occlusion dims nothing but ambient light here.
            ao_samples: if ambient_light == Vec3::ZERO { 0 } else { self.uniforms.ao_samples },
            sky_level: Vec3::ZERO,
            sky_rise: Vec3::ZERO,
            sky_light: 0.0,
            sky_intensity: 0.0,
            ..masked.uniforms
        };
        masked.material_table = Arc::new(without_emission(&self.material_table));
        masked.overlay = masked.overlay.map(|overlay| overlay.in_black());
        masked
    }

    /// Whether a surface shows only the shadows on it. Those are a ratio of the lights, and not a sum.
    pub fn catches_shadows(&self) -> bool {
        self.material_table.has(PackedMaterial::CATCHER)
    }
}

/// The materials with nothing that shows without a light.
fn without_emission(material_table: &MaterialTable) -> MaterialTable {
    let mut dark = material_table.clone();
    for material in &mut dark.materials {
        material.emission = Vec3::ZERO;
        material.ambient = 0.0;
    }
    let unlit = dark
        .appearances
        .iter_mut()
        .filter(|appearance| material_table.materials[appearance.material as usize].has(PackedMaterial::UNLIT));
    unlit.for_each(|appearance| appearance.color = Vec3::ZERO);
    dark
}
