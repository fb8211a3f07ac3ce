//! Colours and materials as flat arrays.

use std::collections::HashMap;

use bytemuck::Zeroable;
use glam::Vec3;

use super::layout::{Material, Paint};
use crate::assets::Assets;
use crate::data::{AlphaMode, MeshMaterial};
use crate::error::Invalid;
use crate::math::Color;
use crate::represent::particle_material;
use crate::scene::{self, MaterialKind, MaterialRef, Scene, Shape};

/// Below this, a material has no mirror term.
const LEAST_REFLECTIVITY: f32 = 0.001;

/// Every colour and material in a scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Palette {
    pub paints: Vec<Paint>,
    pub materials: Vec<Material>,
    /// The first paint of each object, then of each model.
    pub first_paints: Vec<u32>,
    /// Whether any material lets light through.
    pub has_glass: bool,
    pub has_pbr: bool,
}

type MaterialBits = [u32; size_of::<Material>() / 4];

impl Palette {
    pub fn new(scene: &Scene, assets: &Assets) -> Result<Self, Invalid> {
        let resolve =
            |reference: Option<&MaterialRef>, default| reference.map_or(Ok(default), |given| scene.material(given));
        let (mut palette, mut known) = (Self::default(), HashMap::new());
        for object in &scene.objects {
            let material = resolve(object.material.as_ref(), scene::Material::default())?;
            palette.first_paints.push(palette.paints.len() as u32);
            palette.add(pack(&material, material.color), &mut known);
            if let Shape::Plane { pattern: Some(pattern), .. } = object.shape {
                palette.add(pack(&material, pattern.color), &mut known);
            }
        }
        for (model, loaded) in scene.models.iter().zip(&assets.models) {
            let common = resolve(model.material.as_ref(), particle_material())?;
            palette.first_paints.push(palette.paints.len() as u32);
            for swatch in &loaded.swatches {
                palette.add(pack(&resolve(swatch.material.as_ref(), common)?, swatch.color), &mut known);
            }
            for own in loaded.meshes().iter().flat_map(|meshes| &meshes.materials) {
                palette.add(
                    if model.material.is_some() { pack(&common, common.color) } else { pack_own(own, model.scale) },
                    &mut known,
                );
            }
        }
        Ok(palette)
    }

    fn add(&mut self, (mut material, color): (Material, Vec3), known: &mut HashMap<MaterialBits, u32>) {
        if material.transparency > 0.0 || material.has(Material::BLEND | Material::CATCHER) {
            material.flags |= Material::SEE_THROUGH;
        }
        // Neighbours in a long list mostly differ in colour alone.
        let previous = self.paints.last().map(|paint| paint.material);
        let index = previous.filter(|&index| self.materials[index as usize] == material).unwrap_or_else(|| {
            *known.entry(bytemuck::cast(material)).or_insert_with(|| {
                self.materials.push(material);
                self.materials.len() as u32 - 1
            })
        });
        self.has_glass |= material.has(Material::SEE_THROUGH);
        self.has_pbr |= material.has(Material::PBR);
        self.paints.push(Paint { color, material: index });
    }
}

fn pack(material: &scene::Material, color: Color) -> (Material, Vec3) {
    let scene::Material { ambient, diffuse, specular, shininess, tint, transparency, ior, metallic, roughness, .. } =
        *material;
    let common = Material { emission: material.emission.into(), transparency, ior, alpha: 1.0, ..Material::zeroed() };
    let reflectivity = if material.reflectivity > LEAST_REFLECTIVITY { material.reflectivity } else { 0.0 };
    match material.kind {
        MaterialKind::Phong => {
            (Material { ambient, diffuse, specular, shininess, reflectivity, tint, ..common }, color.into())
        }
        MaterialKind::Pbr => (Material { flags: Material::PBR, metallic, roughness, ..common }, color.into()),
        // It measures its shadows as a white, matte surface would see them.
        MaterialKind::Shadow => (
            Material { flags: Material::PBR | Material::CATCHER, ior: 1.0, alpha: 1.0, ..Material::zeroed() },
            Vec3::ONE,
        ),
    }
}

/// A material from a mesh file, in a model of this `scale`.
fn pack_own(own: &MeshMaterial, scale: f64) -> (Material, Vec3) {
    let volume = own.volume.filter(|_| own.transmission > 0.0);
    let absorption = volume.and_then(|volume| {
        let kept = Vec3::from(volume.attenuation_color).clamp(Vec3::splat(1e-12), Vec3::ONE);
        Some((-kept.map(f32::ln) / (volume.attenuation_distance? * scale as f32).max(1e-20)).min(Vec3::splat(1e20)))
    });
    let (alpha_flag, alpha_cutoff) = match own.alpha_mode {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask { cutoff } => (Material::MASK, cutoff),
        AlphaMode::Blend => (Material::BLEND, 0.0),
    };
    // A volume's inside is seen whatever the file says, or no ray could leave it.
    let flags = [
        (!own.double_sided && volume.is_none(), Material::ONE_SIDED),
        (volume.is_none(), Material::THIN),
        (own.unlit, Material::UNLIT),
    ];
    let material = Material {
        flags: flags
            .iter()
            .filter(|(set, _)| *set)
            .fold(Material::PBR | Material::OWN | alpha_flag, |all, (_, flag)| all | flag),
        emission: own.emission.into(),
        transparency: own.transmission,
        ior: own.ior,
        absorption: absorption.unwrap_or_default(),
        alpha: own.base_color.w,
        metallic: own.metallic,
        roughness: own.roughness,
        alpha_cutoff,
        ..Material::zeroed()
    };
    (material, own.base_color.truncate())
}
