//! Colours and materials as flat arrays.

use std::collections::HashMap;

use bytemuck::Zeroable;
use glam::Vec3;

use super::layout::{Appearance, PackedMaterial};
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
pub struct MaterialTable {
    pub appearances: Vec<Appearance>,
    pub materials: Vec<PackedMaterial>,
    /// The first paint of each object, then of each model.
    pub first_appearances: Vec<u32>,
    /// Whether any material lets light through.
    pub has_glass: bool,
    pub has_pbr: bool,
}

type MaterialBits = [u32; size_of::<PackedMaterial>() / 4];

impl MaterialTable {
    pub fn new(scene: &Scene, assets: &Assets) -> Result<Self, Invalid> {
        let resolve =
            |reference: Option<&MaterialRef>, default| reference.map_or(Ok(default), |given| scene.material(given));
        let (mut material_table, mut known) = (Self::default(), HashMap::new());
        for object in &scene.objects {
            let material = resolve(object.material.as_ref(), scene::Material::default())?;
            material_table.first_appearances.push(material_table.appearances.len() as u32);
            material_table.add(pack(&material, material.color), &mut known);
            if let Shape::Plane { pattern: Some(pattern), .. } = object.shape {
                material_table.add(pack(&material, pattern.color), &mut known);
            }
        }
        for (model, loaded) in scene.models.iter().zip(&assets.models) {
            let common = resolve(model.material.as_ref(), particle_material())?;
            material_table.first_appearances.push(material_table.appearances.len() as u32);
            for swatch in &loaded.swatches {
                material_table.add(pack(&resolve(swatch.material.as_ref(), common)?, swatch.color), &mut known);
            }
            for own in loaded.meshes().iter().flat_map(|meshes| &meshes.materials) {
                material_table.add(
                    if model.material.is_some() { pack(&common, common.color) } else { pack_own(own, model.scale) },
                    &mut known,
                );
            }
        }
        Ok(material_table)
    }

    fn add(&mut self, (mut material, color): (PackedMaterial, Vec3), known: &mut HashMap<MaterialBits, u32>) {
        if material.transparency > 0.0 || material.has(PackedMaterial::BLEND | PackedMaterial::CATCHER) {
            material.flags |= PackedMaterial::SEE_THROUGH;
        }
        // Neighbours in a long list mostly differ in colour alone.
        let previous = self.appearances.last().map(|appearance| appearance.material);
        let index = previous.filter(|&index| self.materials[index as usize] == material).unwrap_or_else(|| {
            *known.entry(bytemuck::cast(material)).or_insert_with(|| {
                self.materials.push(material);
                self.materials.len() as u32 - 1
            })
        });
        self.has_glass |= material.has(PackedMaterial::SEE_THROUGH);
        self.has_pbr |= material.has(PackedMaterial::PBR);
        self.appearances.push(Appearance { color, material: index });
    }
}

fn pack(material: &scene::Material, color: Color) -> (PackedMaterial, Vec3) {
    let scene::Material { ambient, diffuse, specular, shininess, tint, transparency, ior, metallic, roughness, .. } =
        *material;
    let common = PackedMaterial {
        emission: material.emission.into(),
        transparency,
        ior,
        alpha: 1.0,
        ..PackedMaterial::zeroed()
    };
    let reflectivity = if material.reflectivity > LEAST_REFLECTIVITY { material.reflectivity } else { 0.0 };
    match material.kind {
        MaterialKind::Phong => {
            (PackedMaterial { ambient, diffuse, specular, shininess, reflectivity, tint, ..common }, color.into())
        }
        MaterialKind::Pbr => {
            (PackedMaterial { flags: PackedMaterial::PBR, metallic, roughness, ..common }, color.into())
        }
        // It measures its shadows as a white, matte surface would see them.
        MaterialKind::Shadow => (
            PackedMaterial {
                flags: PackedMaterial::PBR | PackedMaterial::CATCHER,
                ior: 1.0,
                alpha: 1.0,
                ..PackedMaterial::zeroed()
            },
            Vec3::ONE,
        ),
    }
}

/// A material from a mesh file, in a model of this `scale`.
fn pack_own(own: &MeshMaterial, scale: f64) -> (PackedMaterial, Vec3) {
    let volume = own.volume.filter(|_| own.base.transparency > 0.0);
    let absorption = volume.and_then(|volume| {
        let kept = Vec3::from(volume.attenuation_color).clamp(Vec3::splat(1e-12), Vec3::ONE);
        Some((-kept.map(f32::ln) / (volume.attenuation_distance? * scale as f32).max(1e-20)).min(Vec3::splat(1e20)))
    });
    let (alpha_flag, alpha_cutoff) = match own.alpha_mode {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask { cutoff } => (PackedMaterial::MASK, cutoff),
        AlphaMode::Blend => (PackedMaterial::BLEND, 0.0),
    };
    // A volume's inside is seen whatever the file says, or no ray could leave it.
    let flags = [
        (!own.double_sided && volume.is_none(), PackedMaterial::ONE_SIDED),
        (volume.is_none(), PackedMaterial::THIN),
        (own.unlit, PackedMaterial::UNLIT),
    ];
    let material = PackedMaterial {
        flags: flags
            .iter()
            .filter(|(set, _)| *set)
            .fold(PackedMaterial::PBR | PackedMaterial::OWN | alpha_flag, |all, (_, flag)| all | flag),
        emission: own.base.emission.into(),
        transparency: own.base.transparency,
        ior: own.base.ior,
        absorption: absorption.unwrap_or_default(),
        alpha: own.alpha,
        metallic: own.base.metallic,
        roughness: own.base.roughness,
        alpha_cutoff,
        ..PackedMaterial::zeroed()
    };
    (material, own.base.color.into())
}
