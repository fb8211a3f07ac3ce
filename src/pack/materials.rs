//! Colours and materials as flat arrays.

use std::collections::HashMap;

use bytemuck::Zeroable;
use glam::Vec3;

use super::layout::{Appearance, PackedMaterial};
use crate::assets::Assets;
use crate::data::{AlphaMode, Material, MaterialKind, MeshMaterial, Volume};
use crate::error::Invalid;
use crate::math::Color;
use crate::represent::{Swatch, particle_material};
use crate::scene::{MaterialRef, Scene, Shape};

/// Below this, a material has no mirror term.
const LEAST_REFLECTIVITY: f32 = 0.001;

/// Every colour and material in a scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialTable {
    pub appearances: Vec<Appearance>,
    pub materials: Vec<PackedMaterial>,
    /// The first appearance of each object, then of each model.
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
        let mut table = Self::default();
        let mut known = HashMap::new();
        for object in &scene.objects {
            let material = resolve(object.material.as_ref(), Material::default())?;
            table.first_appearances.push(table.appearances.len() as u32);
            table.add(pack(&material, material.color), &mut known);
            if let Shape::Plane { pattern: Some(pattern), .. } = object.shape {
                table.add(pack(&material, pattern.color), &mut known);
            }
        }
        for (model, loaded) in scene.models.iter().zip(&assets.models) {
            let common = resolve(model.material.as_ref(), particle_material())?;
            table.first_appearances.push(table.appearances.len() as u32);
            for swatch in &loaded.swatches {
                table.add(pack_swatch(&resolve(swatch.material.as_ref(), common)?, swatch), &mut known);
            }
            for own in loaded.meshes().iter().flat_map(|meshes| &meshes.materials) {
                table.add(
                    if model.material.is_some() {
                        pack(&common, common.color)
                    } else {
                        pack_mesh_material(own, model.scale)
                    },
                    &mut known,
                );
            }
        }
        Ok(table)
    }

    /// Adds an appearance. Its material is stored only if it is not among the `known` ones.
    fn add(
        &mut self,
        ColoredMaterial { mut material, color }: ColoredMaterial,
        known: &mut HashMap<MaterialBits, u32>,
    ) {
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

/// A packed material, and the colour that is stored apart from it.
struct ColoredMaterial {
    material: PackedMaterial,
    color: Vec3,
}

/// Packs any material: an object's, a particle's, or the base of a mesh's. Values that its kind ignores become 0.
fn pack(material: &Material, color: Color) -> ColoredMaterial {
    let Material { ambient, diffuse, specular, shininess, tint, transparency, ior, metallic, roughness, .. } =
        *material;
    let blank = PackedMaterial { alpha: 1.0, ..PackedMaterial::zeroed() };
    let common = PackedMaterial { emission: material.emission.into(), transparency, ior, ..blank };
    let reflectivity = if material.reflectivity > LEAST_REFLECTIVITY { material.reflectivity } else { 0.0 };
    let packed = match material.kind {
        MaterialKind::Phong => PackedMaterial { ambient, diffuse, specular, shininess, reflectivity, tint, ..common },
        MaterialKind::Pbr => PackedMaterial { flags: PackedMaterial::PBR, metallic, roughness, ..common },
        MaterialKind::Shadow => {
            PackedMaterial { flags: PackedMaterial::PBR | PackedMaterial::CATCHER, ior: 1.0, ..blank }
        }
    };
    // A shadow catcher measures its shadows as a white, matte surface would see them.
    let color = if material.kind == MaterialKind::Shadow { Vec3::ONE } else { color.into() };
    ColoredMaterial { material: packed, color }
}

fn pack_swatch(material: &Material, swatch: &Swatch) -> ColoredMaterial {
    let mut packed = pack(material, swatch.color);
    if swatch.has_vertex_colors {
        packed.material.flags |= PackedMaterial::OWN;
    }
    packed
}

/// Packs a mesh's base material, and adds what only a mesh has: alpha, sides and a volume.
fn pack_mesh_material(own: &MeshMaterial, model_scale: f64) -> ColoredMaterial {
    let ColoredMaterial { mut material, color } = pack(&own.base, own.base.color);
    material.flags |= PackedMaterial::OWN;
    if own.unlit {
        material.flags |= PackedMaterial::UNLIT;
    }

    material.alpha = own.alpha;
    match own.alpha_mode {
        AlphaMode::Opaque => {}
        AlphaMode::Mask { cutoff } => {
            material.flags |= PackedMaterial::MASK;
            material.alpha_cutoff = cutoff;
        }
        AlphaMode::Blend => material.flags |= PackedMaterial::BLEND,
    }

    match own.volume.filter(|_| own.base.transparency > 0.0) {
        // A volume is always two-sided, or no ray could leave it.
        Some(volume) => material.absorption = absorption(volume, model_scale),
        None if own.double_sided => material.flags |= PackedMaterial::THIN,
        None => material.flags |= PackedMaterial::THIN | PackedMaterial::ONE_SIDED,
    }
    ColoredMaterial { material, color }
}

/// The absorption coefficient of the Beer-Lambert law, in the scene's units.
fn absorption(volume: Volume, model_scale: f64) -> Vec3 {
    let Some(distance) = volume.attenuation_distance else { return Vec3::ZERO };
    let transmittance = Vec3::from(volume.attenuation_color).clamp(Vec3::splat(1e-12), Vec3::ONE);
    (-transmittance.map(f32::ln) / (distance * model_scale as f32).max(1e-20)).min(Vec3::splat(1e20))
}
