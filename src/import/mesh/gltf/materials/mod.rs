//! Turns a document's materials into the model's, with their images.

pub(super) mod layers;
mod specular_glossiness;

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::buffers::Buffers;
use super::material_schema::{self as schema, GltfMaterial, TextureInfo};
use super::schema::{Document, get};
use crate::data::mesh::saturate;
use crate::data::{AlphaMode, Material, MeshMaterial, MeshModel, Texture, TextureFilter, Volume, Wrap};
use crate::error::mesh::{AssetProblem, MeshError, Result, at_most, malformed};
use crate::import::mesh::images::{self, EncodedImage};
use crate::import::mesh::limits;
use crate::math::Color;
use crate::scene::limits::MAGNITUDE;

/// Gives `model` the materials at the document's own indices, and after them one for primitives that name none.
/// Only those that are `used` are converted.
pub(super) fn add_all(model: &mut MeshModel, buffers: &Buffers, used: BTreeSet<usize>) -> Result<()> {
    let document = buffers.document;
    let mut sources = BTreeSet::new();
    for &index in &used {
        for info in texture_infos(get(&document.materials, index, "material")?).flatten() {
            let source = image_source(document, info).map_err(|error| error.within(format!("material {index}")))?;
            sources.extend(source);
        }
    }
    at_most(sources.len(), limits::IMAGES, "images")?;
    let files = Vec::from_iter(sources.iter().map(|&index| image_file(buffers, index)));
    // An image that the model may not read, or that the document misplaces, is more than a missing texture.
    let is_lost = |error: &MeshError| {
        use AssetProblem::{Io, Missing, NotAFile};
        matches!(error, MeshError::Asset { problem: Missing | NotAFile | Io(_), .. })
    };
    if let Some(error) = files.iter().filter_map(|file| file.as_ref().err()).find(|error| !is_lost(error)) {
        return Err(error.clone());
    }
    let image_by_source = sources.into_iter().zip(images::add_all(model, &files)?).collect();

    model.materials = vec![MeshMaterial::default(); document.materials.len() + 1];
    // glTF's own default is a rough white metal.
    model.materials[document.materials.len()] = factors(&GltfMaterial::default());
    for index in used {
        let in_material = |error: MeshError| error.within(format!("material {index}"));
        model.materials[index] = convert(model, document, index, &image_by_source).map_err(in_material)?;
    }
    Ok(())
}

/// In the order of the slots of a model's material.
fn texture_infos(material: &GltfMaterial) -> impl Iterator<Item = Option<&TextureInfo>> {
    let pbr = &material.pbr_metallic_roughness;
    let extensions = &material.extensions;
    let (color, surface) = match &extensions.specular_glossiness {
        Some(legacy) => (&legacy.diffuse_texture, &legacy.specular_glossiness_texture),
        None => (&pbr.base_color_texture, &pbr.metallic_roughness_texture),
    };
    let GltfMaterial { normal_texture, occlusion_texture, emissive_texture, .. } = material;
    let transmission = &extensions.transmission.transmission_texture;
    let of_base = [color, surface, normal_texture, occlusion_texture, emissive_texture, transmission];
    of_base.into_iter().chain(extensions.layers.textures()).map(Option::as_ref)
}

fn uv_set(info: &TextureInfo) -> u32 {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord)
}

/// The numbers of the `TEXCOORD` attributes that a material reads. The first two become a mesh's two sets.
pub(super) fn uv_sets(material: &GltfMaterial) -> BTreeSet<u32> {
    texture_infos(material).flatten().map(uv_set).collect()
}

fn image_source(document: &Document, info: &TextureInfo) -> Result<Option<usize>> {
    let texture = get(&document.textures, info.index, "texture")?;
    Ok(texture.extensions.webp.source.or(texture.extensions.basis.source).or(texture.source))
}

fn image_file<'a>(buffers: &'a Buffers, index: usize) -> Result<EncodedImage<'a>> {
    let image = get(&buffers.document.images, index, "image")?;
    let bytes = match (&image.uri, image.buffer_view) {
        (_, Some(view)) => buffers.view(view)?.into(),
        (Some(uri), None) => buffers.fetch(uri)?.into(),
        (None, None) => return Err(malformed(format!("image {index} has no `uri` and no `bufferView`"))),
    };
    let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
    Ok(EncodedImage { name: name.cloned().unwrap_or_else(|| format!("images[{index}]")), bytes })
}

fn convert(
    model: &mut MeshModel,
    document: &Document,
    index: usize,
    image_by_source: &BTreeMap<usize, Option<u32>>,
) -> Result<MeshMaterial> {
    let source = &document.materials[index];
    let mut material = factors(source);
    let sets = uv_sets(source);
    for (slot, info) in material.textures.slots_mut().into_iter().zip(texture_infos(source)) {
        let Some(info) = info else { continue };
        let image = image_source(document, info)?.map(|source| image_by_source[&source]);
        let left_out = |reason| format!("texture {} is left out of material {index}: {reason}", info.index);
        match (image, sets.range(..uv_set(info)).count()) {
            (Some(Some(image)), set @ 0..2) => *slot = Some(texture(document, info, image, set as u32)?),
            // The image has its own warning.
            (Some(None), _) => {}
            (Some(_), _) => model.warnings.push(left_out("a material may read only two sets of texture coordinates")),
            (None, _) => model.warnings.push(left_out("it has no image in a supported format")),
        }
    }
    // Without the texture that says where, the whole part would glow.
    if source.emissive_texture.is_some() && material.textures.emissive.is_none() {
        material.base.emission = Color::BLACK;
    }
    if let Some(legacy) = &source.extensions.specular_glossiness {
        specular_glossiness::convert(legacy, &mut material, model)?;
    }
    Ok(material)
}

/// Numbers past the range of 32 bits are read as infinite.
fn bounded(value: f32) -> f32 {
    value.clamp(-MAGNITUDE as f32, MAGNITUDE as f32)
}

/// A factor from 0 to 1, which is 1 unless given.
fn unit_factor(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// The material without its textures.
fn factors(source: &GltfMaterial) -> MeshMaterial {
    let pbr = &source.pbr_metallic_roughness;
    let extensions = &source.extensions;
    let strength = bounded(extensions.emissive_strength.emissive_strength.unwrap_or(1.0));
    let volume = &extensions.volume;
    let base_color = saturate(pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from));
    let base = Material {
        emission: source.emissive_factor.map(|channel| bounded(bounded(channel) * strength).max(0.0)).into(),
        transparency: unit_factor(Some(extensions.transmission.transmission_factor)),
        // An index of 0 stands for an infinite one.
        ior: extensions.ior.ior.map_or(1.5, |ior| if ior == 0.0 { f32::INFINITY } else { ior }).clamp(1.0, 1e3),
        ..Material::pbr(
            base_color.truncate().into(),
            unit_factor(pbr.metallic_factor),
            unit_factor(pbr.roughness_factor),
        )
    };
    let mut material = MeshMaterial {
        base,
        alpha: base_color.w,
        volume: (volume.thickness_factor > 0.0).then(|| Volume {
            attenuation_color: volume.attenuation_color.map_or(Vec3::ONE, Vec3::from).saturate().into(),
            attenuation_distance: volume.attenuation_distance.filter(|&distance| distance > 0.0 && distance < 1e30),
        }),
        unlit: extensions.unlit.is_some(),
        alpha_mode: match source.alpha_mode {
            schema::GltfAlphaMode::Opaque => AlphaMode::Opaque,
            schema::GltfAlphaMode::Mask => {
                AlphaMode::Mask { cutoff: source.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0) }
            }
            schema::GltfAlphaMode::Blend => AlphaMode::Blend,
        },
        double_sided: source.double_sided,
        normal_scale: bounded(source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0)),
        occlusion_strength: unit_factor(source.occlusion_texture.as_ref().and_then(|info| info.strength)),
        ..MeshMaterial::default()
    };
    extensions.layers.apply(&mut material);
    material
}

fn texture(document: &Document, info: &TextureInfo, image: u32, uv_set: u32) -> Result<Texture> {
    const NEAREST: u32 = 9728;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    let sampler = match document.textures[info.index].sampler {
        Some(index) => *get(&document.samplers, index, "sampler")?,
        None => schema::Sampler::default(),
    };
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let filter = if sampler.mag_filter == NEAREST { TextureFilter::Nearest } else { TextureFilter::Linear };
    let transform = &info.extensions.transform;
    let [scale, offset] =
        [transform.scale.unwrap_or([1.0; 2]), transform.offset].map(|pair| Vec2::from(pair.map(bounded)));
    // The rotation is counter-clockwise on the image, where v runs down.
    let image_from_uv = Affine2::from_scale_angle_translation(scale, -bounded(transform.rotation), offset);
    Ok(Texture { image, uv_set, image_from_uv, wrap, filter })
}
