//! The values of a material that only the PBR BSDF reads, and the BSDF that stands for a Blinn-Phong material.

use super::layout::{PackedLayers, PackedMaterial, SHARP_ALPHA};
use crate::data::{Material, MaterialKind, MeshMaterial};
use crate::math::Color;

/// The most light that a highlight may take from a diffuse body, and from a mirror or glass.
const MOST_HIGHLIGHT: f32 = 0.5;
const MOST_COAT: f32 = 0.25;

/// A dielectric's reflectance at normal incidence, in air.
pub fn f0(ior: f32) -> f32 {
    ((ior - 1.0) / (ior + 1.0)).powi(2)
}

/// `None` if the material has none that would show.
pub fn pack_layers(material: &Material) -> Option<PackedLayers> {
    let weights = material.clearcoat + material.anisotropy + material.iridescence + material.diffuse_transmission;
    let has_colors = material.sheen != Color::BLACK || material.specular_color != Color::WHITE;
    (material.kind == MaterialKind::Pbr && (weights > 0.0 || has_colors)).then(|| PackedLayers {
        sheen: material.sheen.into(),
        sheen_roughness: material.sheen_roughness,
        specular_color: material.specular_color.into(),
        clearcoat: material.clearcoat,
        diffuse_transmission_color: material.diffuse_transmission_color.into(),
        diffuse_transmission: material.diffuse_transmission,
        clearcoat_roughness: material.clearcoat_roughness,
        anisotropy: material.anisotropy,
        anisotropy_rotation: (material.anisotropy_rotation / 360.0).rem_euclid(1.0),
        iridescence: material.iridescence,
        iridescence_ior: material.iridescence_ior,
        iridescence_thickness: material.iridescence_thickness,
        ..PackedLayers::NONE
    })
}

/// The same for a mesh's own material, where a texture may colour a reflection that is otherwise plain.
pub fn pack_mesh_layers(own: &MeshMaterial) -> Option<PackedLayers> {
    let layers = pack_layers(&own.base).or(own.textures.specular_color.map(|_| PackedLayers::NONE))?;
    Some(PackedLayers { least_iridescence_thickness: own.least_iridescence_thickness, ..layers })
}

/// Turns a Blinn-Phong material into the PBR one that looks most like it and makes no energy. Returns its layers.
///
/// The highlight becomes a GGX lobe with no Fresnel term. That is the base's own lobe, unless a mirror or glass needs
/// it; then it is a coat.
pub fn convert_phong(material: &mut PackedMaterial) -> Option<PackedLayers> {
    // This lobe is as wide as the highlight (Walter et al. 2007), and as bright at its peak.
    let alpha_squared = 2.0 / (material.shininess + 2.0);
    let roughness = alpha_squared.sqrt().sqrt();
    let is_polished = material.reflectivity > 0.0 || material.transparency > 0.0;
    let limit = if is_polished { MOST_COAT } else { 1.0 - (1.0 - MOST_HIGHLIGHT) * material.diffuse.min(1.0) };
    let highlight = (material.specular * 4.0 * alpha_squared).min(limit);

    // The body stays as bright as it was, though it gets only what the highlight leaves. Masking spares some of that.
    let left = 1.0 - highlight * (1.0 - 0.6 * alpha_squared.sqrt());
    material.diffuse /= left;
    material.flags |= PackedMaterial::PBR;
    material.ambient = 0.0;
    material.shininess = 0.0;
    if !is_polished {
        *material = PackedMaterial { specular: highlight, reflectivity: 1.0, roughness, ..*material };
        return None;
    }
    if material.reflectivity == 0.0 && material.transparency < 1.0 {
        // So does what is seen through it, as far as the body leaves room.
        let body = (1.0 - material.transparency) * material.diffuse;
        material.transparency = (material.transparency / left).min(1.0 - body).max(material.transparency);
        material.diffuse = body / (1.0 - material.transparency).max(f32::EPSILON);
    }
    material.specular = f32::from(u8::from(material.reflectivity > 0.0));
    let coat =
        PackedLayers { clearcoat: highlight, clearcoat_roughness: roughness, clearcoat_f0: 1.0, ..PackedLayers::NONE };
    (highlight > 0.0).then_some(coat)
}

/// Whether a PBR material has a sharp lobe anywhere. Its flag says so far only that a texture may smooth its glass.
pub fn has_sharp_lobe(material: &PackedMaterial, layers: &PackedLayers) -> bool {
    let is_sharp = |roughness: f32| roughness * roughness < SHARP_ALPHA || material.has(PackedMaterial::CASTS_CAUSTICS);
    let has_gloss = material.specular + material.metallic + material.transparency + layers.iridescence > 0.0;
    has_gloss && is_sharp(material.roughness) || layers.clearcoat > 0.0 && is_sharp(layers.clearcoat_roughness)
}
