//! The extensions that refine a material's reflection, or put layers over it.

use glam::Vec3;
use serde::Deserialize;

use super::{bounded, unit_factor};
use crate::data::{Material, MeshMaterial};
use crate::import::mesh::gltf::material_schema::TextureInfo;
use crate::math::Color;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(in crate::import::mesh::gltf) struct LayerExtensions {
    #[serde(rename = "KHR_materials_anisotropy")]
    anisotropy: Anisotropy,
    #[serde(rename = "KHR_materials_clearcoat")]
    clearcoat: Clearcoat,
    #[serde(rename = "KHR_materials_diffuse_transmission")]
    diffuse_transmission: DiffuseTransmission,
    #[serde(rename = "KHR_materials_dispersion")]
    dispersion: Dispersion,
    #[serde(rename = "KHR_materials_iridescence")]
    iridescence: Iridescence,
    #[serde(rename = "KHR_materials_sheen")]
    sheen: Sheen,
    #[serde(rename = "KHR_materials_specular")]
    specular: Specular,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Anisotropy {
    anisotropy_strength: f32,
    anisotropy_rotation: f32,
    anisotropy_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Clearcoat {
    clearcoat_factor: f32,
    clearcoat_texture: Option<TextureInfo>,
    clearcoat_roughness_factor: f32,
    clearcoat_roughness_texture: Option<TextureInfo>,
    clearcoat_normal_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DiffuseTransmission {
    diffuse_transmission_factor: f32,
    diffuse_transmission_texture: Option<TextureInfo>,
    diffuse_transmission_color_factor: Option<[f32; 3]>,
    diffuse_transmission_color_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dispersion {
    dispersion: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Iridescence {
    iridescence_factor: f32,
    iridescence_texture: Option<TextureInfo>,
    iridescence_ior: Option<f32>,
    iridescence_thickness_minimum: Option<f32>,
    iridescence_thickness_maximum: Option<f32>,
    iridescence_thickness_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sheen {
    sheen_color_factor: [f32; 3],
    sheen_color_texture: Option<TextureInfo>,
    sheen_roughness_factor: f32,
    sheen_roughness_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Specular {
    specular_factor: Option<f32>,
    specular_texture: Option<TextureInfo>,
    specular_color_factor: Option<[f32; 3]>,
    specular_color_texture: Option<TextureInfo>,
}

impl LayerExtensions {
    /// In the order of the last slots of a model's material.
    pub fn textures(&self) -> [&Option<TextureInfo>; 12] {
        [
            &self.specular.specular_texture,
            &self.specular.specular_color_texture,
            &self.clearcoat.clearcoat_texture,
            &self.clearcoat.clearcoat_roughness_texture,
            &self.clearcoat.clearcoat_normal_texture,
            &self.sheen.sheen_color_texture,
            &self.sheen.sheen_roughness_texture,
            &self.anisotropy.anisotropy_texture,
            &self.iridescence.iridescence_texture,
            &self.iridescence.iridescence_thickness_texture,
            &self.diffuse_transmission.diffuse_transmission_texture,
            &self.diffuse_transmission.diffuse_transmission_color_texture,
        ]
    }

    pub fn needs_tangents(&self) -> bool {
        self.anisotropy.anisotropy_strength > 0.0 || self.clearcoat.clearcoat_normal_texture.is_some()
    }

    /// Sets the factors, each within its range.
    pub fn apply(&self, material: &mut MeshMaterial) {
        let Self { anisotropy, clearcoat, diffuse_transmission, dispersion, iridescence, sheen, specular } = self;
        let fraction = |factor: f32| factor.clamp(0.0, 1.0);
        let albedo = |factor: [f32; 3]| Color::from(Vec3::from(factor).saturate());
        let nanometres = |given: Option<f32>, default| given.unwrap_or(default).clamp(0.0, Material::THICKEST_FILM);
        let specular_color = specular.specular_color_factor.unwrap_or([1.0; 3]);
        material.base = Material {
            specular_factor: unit_factor(specular.specular_factor),
            specular_color: specular_color.map(|channel| bounded(channel).max(0.0)).into(),
            clearcoat: fraction(clearcoat.clearcoat_factor),
            clearcoat_roughness: fraction(clearcoat.clearcoat_roughness_factor),
            sheen: albedo(sheen.sheen_color_factor),
            sheen_roughness: fraction(sheen.sheen_roughness_factor),
            anisotropy: fraction(anisotropy.anisotropy_strength),
            anisotropy_rotation: bounded(anisotropy.anisotropy_rotation).to_degrees() % 360.0,
            iridescence: fraction(iridescence.iridescence_factor),
            iridescence_ior: iridescence.iridescence_ior.unwrap_or(1.3).clamp(1.0, 100.0),
            iridescence_thickness: nanometres(iridescence.iridescence_thickness_maximum, 400.0),
            diffuse_transmission: fraction(diffuse_transmission.diffuse_transmission_factor),
            diffuse_transmission_color: diffuse_transmission
                .diffuse_transmission_color_factor
                .map_or(Color::WHITE, albedo),
            dispersion: dispersion.dispersion.clamp(0.0, 100.0),
            ..material.base
        };
        material.least_iridescence_thickness = nanometres(iridescence.iridescence_thickness_minimum, 100.0);
        let normal_scale = clearcoat.clearcoat_normal_texture.as_ref().and_then(|info| info.scale);
        material.clearcoat_normal_scale = bounded(normal_scale.unwrap_or(1.0));
    }
}
