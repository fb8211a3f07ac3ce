//! Colours and materials as flat arrays.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec3;

use super::bsdf::{convert_phong, f0, has_sharp_lobe, pack_layers, pack_mesh_layers};
use super::layout::{Appearance, PackedLayers, PackedMaterial};
use super::mipmap::{PackedTexture, pack_image};
use super::transparency::{Groups, Owner, absorption, classify};
use crate::assets::Assets;
use crate::data::{AlphaMode, Material, MaterialKind, MeshMaterial, TextureFile, Volume};
use crate::error::{Error, Invalid};
use crate::math::Color;
use crate::represent::{Swatch, particle_material};
use crate::scene::{Integrator, MaterialRef, Scene, Shape};

/// Below this, a material has no mirror term.
const LEAST_REFLECTIVITY: f32 = 0.001;

/// Every colour and material in a scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialTable {
    pub appearances: Vec<Appearance>,
    pub materials: Vec<PackedMaterial>,
    /// The first stands for none.
    pub layers: Vec<PackedLayers>,
    /// The images of the scene's own materials, in the order of `Assets::textures`.
    pub textures: Vec<Arc<PackedTexture>>,
    /// For each appearance, the number of the ghost or the medium that it is part of, or 0.
    pub groups: Vec<u32>,
    /// The first appearance of each object, then of each model.
    pub first_appearances: Vec<u32>,
    /// Whether any material lets light through.
    pub has_glass: bool,
    pub has_pbr: bool,
    /// It is set once the geometry is known.
    pub glass_may_overlap: bool,
    /// The flags of all the materials together.
    flags: u32,
}

type MaterialBits = [u32; size_of::<PackedMaterial>() / 4];
type LayerBits = [u32; size_of::<PackedLayers>() / 4];

impl MaterialTable {
    /// It shares the mipmaps of the `earlier` table.
    pub fn new(scene: &Scene, assets: &Assets, earlier: Option<&Self>) -> Result<Self, Error> {
        let resolve = |reference: Option<&MaterialRef>, default| {
            let material = reference.map_or(Ok(default), |given| scene.material(given))?;
            if material.texture.is_some_and(|file| !assets.textures.contains_key(&file)) {
                return Err(Invalid::new("texture", "is not among those that were loaded; call `Assets::update`"));
            }
            Ok(material)
        };
        let mut builder = Builder { converts_phong: scene.render.integrator == Integrator::Path, ..Builder::default() };
        builder.table.layers.push(PackedLayers::NONE);
        for (index, (&file, image)) in assets.textures.iter().enumerate() {
            builder.table.textures.push(pack_image(image, earlier.map_or(&[], |earlier| &earlier.textures))?);
            builder.known_textures.insert(file, index as u32);
        }
        for object in &scene.objects {
            let material = resolve(object.material.as_ref(), Material::default())?;
            let owner = builder.start_owner();
            builder.add(pack(&material, material.color), owner, 1.0);
            if let Shape::Plane { pattern: Some(pattern), .. } = object.shape {
                builder.add(pack(&material, pattern.color), owner, 1.0);
            }
        }
        for (model, loaded) in scene.models.iter().zip(&assets.models) {
            let common = resolve(model.material.as_ref(), particle_material())?;
            let owner = builder.start_owner();
            for swatch in &loaded.swatches {
                let packed = pack_swatch(&resolve(swatch.material.as_ref(), common)?, swatch);
                builder.add(packed, Owner { representation: Some(swatch.representation), ..owner }, model.opacity);
            }
            for own in loaded.meshes().iter().flat_map(|meshes| &meshes.materials) {
                let packed = if model.material.is_some() {
                    pack(&common, common.color)
                } else {
                    pack_mesh_material(own, model.scale)
                };
                builder.add(packed, owner, model.opacity);
            }
        }
        Ok(builder.table)
    }

    /// Whether any material has any of `flags`.
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether a ray may cross a surface unbent, a shadow catcher apart.
    pub fn has_free_crossings(&self) -> bool {
        let is_free = |own: &PackedMaterial| own.has(PackedMaterial::UNBENDING) && !own.has(PackedMaterial::CATCHER);
        self.glass_may_overlap || self.has(PackedMaterial::UNBENDING) && self.materials.iter().any(is_free)
    }

    /// Whether what happens at a surface may depend on those that the ray crossed before.
    pub fn needs_history(&self) -> bool {
        self.has_free_crossings() || self.has(PackedMaterial::ABSORBS | PackedMaterial::DISPERSES)
    }
}

#[derive(Default)]
struct Builder {
    table: MaterialTable,
    known: HashMap<MaterialBits, u32>,
    known_layers: HashMap<LayerBits, u32>,
    known_textures: HashMap<TextureFile, u32>,
    groups: Groups,
    /// The path integrator knows only PBR materials.
    converts_phong: bool,
}

impl Builder {
    /// Starts the appearances of the next object or model.
    fn start_owner(&mut self) -> Owner {
        self.table.first_appearances.push(self.table.appearances.len() as u32);
        Owner { number: self.table.first_appearances.len(), representation: None }
    }

    fn layers_index(&mut self, layers: PackedLayers) -> u32 {
        *self.known_layers.entry(bytemuck::cast(layers)).or_insert_with(|| {
            self.table.layers.push(layers);
            self.table.layers.len() as u32 - 1
        })
    }

    /// Adds an appearance. Its material is stored only if it is not among the known ones.
    fn add(&mut self, colored: ColoredMaterial, owner: Owner, opacity: f32) {
        let ColoredMaterial { mut material, mut layers, mut color, texture } = colored;
        if let Some(file) = texture {
            material.flags |= PackedMaterial::TEXTURED;
            material.texture = self.known_textures[&file];
        }
        material.opacity *= opacity;
        classify(&mut material);
        if self.converts_phong && !material.has(PackedMaterial::PBR) {
            layers = convert_phong(&mut material);
        } else if self.converts_phong {
            // Light would grow at every bounce.
            color = color.min(Vec3::ONE);
        }
        material.layers = layers.map_or(0, |layers| self.layers_index(layers));
        let table = &mut self.table;
        let is_sharp = has_sharp_lobe(&material, &table.layers[material.layers as usize]);
        material.flags = material.flags & !PackedMaterial::CASTS_CAUSTICS
            | if is_sharp { PackedMaterial::CASTS_CAUSTICS } else { 0 };
        // Neighbours in a long list mostly differ in colour alone.
        let previous = table.appearances.last().map(|appearance| appearance.material);
        let index = previous.filter(|&index| table.materials[index as usize] == material).unwrap_or_else(|| {
            *self.known.entry(bytemuck::cast(material)).or_insert_with(|| {
                table.materials.push(material);
                table.materials.len() as u32 - 1
            })
        });
        table.groups.push(if material.has(PackedMaterial::GHOST) {
            self.groups.ghost(owner, material.opacity)
        } else if material.has(PackedMaterial::MEDIUM) {
            self.groups.medium(owner, table.appearances.len(), index, color)
        } else {
            0
        });
        table.flags |= material.flags;
        table.has_glass |= material.has(PackedMaterial::SEE_THROUGH);
        table.has_pbr |= material.has(PackedMaterial::PBR);
        table.appearances.push(Appearance { color, material: index });
    }
}

/// A packed material, and the colour that is stored apart from it.
struct ColoredMaterial {
    material: PackedMaterial,
    layers: Option<PackedLayers>,
    texture: Option<TextureFile>,
    color: Vec3,
}

/// Packs any material: an object's, a particle's, or the base of a mesh's. Values that its kind ignores become 0.
fn pack(material: &Material, color: Color) -> ColoredMaterial {
    let Material { ambient, diffuse, specular, shininess, tint, transparency, ior, metallic, roughness, .. } =
        *material;
    let blank = PackedMaterial { alpha: 1.0, opacity: 1.0, ..PackedMaterial::zeroed() };
    let common = PackedMaterial {
        emission: material.emission.into(),
        transparency,
        ior,
        flags: if material.absorption_distance.is_some() { PackedMaterial::UNTINTED } else { 0 },
        absorption: material.absorption_distance.map_or(Vec3::ZERO, |distance| absorption(color, distance)),
        opacity: material.opacity,
        texture_repeats: material.texture_scale.recip().min(1e12),
        priority: material.priority,
        dispersion: material.dispersion,
        ..blank
    };
    let reflectivity = if material.reflectivity > LEAST_REFLECTIVITY { material.reflectivity } else { 0.0 };
    let packed = match material.kind {
        MaterialKind::Phong => PackedMaterial { ambient, diffuse, specular, shininess, reflectivity, tint, ..common },
        MaterialKind::Pbr => PackedMaterial {
            flags: common.flags | PackedMaterial::PBR,
            diffuse: 1.0,
            // Where the index is 1, nothing is reflected at any angle.
            specular: if ior == 1.0 { 0.0 } else { material.specular_factor },
            reflectivity: f0(ior),
            metallic,
            roughness,
            ..common
        },
        MaterialKind::Shadow => {
            PackedMaterial { flags: PackedMaterial::PBR | PackedMaterial::CATCHER, diffuse: 1.0, ior: 1.0, ..blank }
        }
    };
    // A shadow catcher measures its shadows as a white, matte surface would see them.
    let color = if material.kind == MaterialKind::Shadow { Vec3::ONE } else { color.into() };
    let texture = material.texture.filter(|_| material.kind != MaterialKind::Shadow);
    ColoredMaterial { material: packed, layers: pack_layers(material), texture, color }
}

fn pack_swatch(material: &Material, swatch: &Swatch) -> ColoredMaterial {
    let mut packed = pack(material, swatch.color);
    packed.material.opacity *= swatch.opacity;
    if swatch.has_vertex_colors {
        packed.material.flags |= PackedMaterial::OWN;
    }
    packed
}

/// Packs a mesh's base material, and adds what only a mesh has: alpha, sides and a volume.
fn pack_mesh_material(own: &MeshMaterial, model_scale: f64) -> ColoredMaterial {
    let ColoredMaterial { mut material, color, .. } = pack(&own.base, own.base.color);
    material.flags |= PackedMaterial::OWN;
    if own.textures.metallic_roughness.is_some() && own.base.transparency > 0.0 {
        material.flags |= PackedMaterial::CASTS_CAUSTICS;
    }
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
        Some(Volume { attenuation_color, attenuation_distance: Some(distance) }) => {
            material.absorption = absorption(attenuation_color, distance * model_scale as f32);
        }
        Some(_) => {}
        None if own.double_sided => material.flags |= PackedMaterial::THIN,
        None => material.flags |= PackedMaterial::THIN | PackedMaterial::ONE_SIDED,
    }
    ColoredMaterial { material, layers: pack_mesh_layers(own), texture: None, color }
}
