//! glTF 2.0, as JSON or binary.

mod accessor;
mod buffers;
mod claims;
#[cfg_attr(not(feature = "gltf-codecs"), path = "no_codecs.rs")]
mod codecs;
mod container;
mod lights_and_cameras;
mod material_schema;
mod materials;
mod nodes;
mod placement;
mod primitive;
mod schema;
mod skin;
mod variants;

use glam::DVec3;

use self::buffers::Buffers;
pub(super) use self::codecs::BasisImage;
use self::nodes::NodeTree;
use self::placement::DecodePlan;
use self::schema::Document;
use super::NamedFiles;
use crate::data::MeshModelBuilder;
use crate::error::mesh::{MeshError, Result};
use crate::io;

const SUPPORTED_EXTENSIONS: [&str; 24] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub(super) fn read(bytes: &[u8], named_files: &NamedFiles) -> Result<MeshModelBuilder> {
    read_variant(bytes, named_files, None)
}

pub(super) fn read_variant(bytes: &[u8], named_files: &NamedFiles, variant: Option<&str>) -> Result<MeshModelBuilder> {
    let bytes = &*io::utf8(bytes);
    let (document, binary_chunk) = container::open(bytes)?;
    let mut document = codecs::choose_fallbacks(document)?;
    let mut builder = MeshModelBuilder::new(DVec3::Y);
    builder.model.warnings = check_extensions(&document)?;
    builder.model.variants = variants::choose(&mut document, variant);
    let buffers = Buffers::new(&document, binary_chunk, named_files);
    let tree = NodeTree::new(&document)?;
    builder.model.warnings.extend(tree.other_scenes(&document));
    builder.model.lights = lights_and_cameras::lights(&document, &tree)?;
    builder.model.cameras = lights_and_cameras::cameras(&document, &tree)?;

    let plan = DecodePlan::new(&buffers, &tree, bytes.len())?;
    let (materials_added, geometry) =
        rayon::join(|| materials::add_all(&mut builder.model, &buffers, plan.materials()), || plan.decode());
    let geometry = geometry?;
    materials_added?;
    plan.place(geometry, &mut builder)?;
    Ok(builder)
}

/// Refuses a file that cannot be drawn without an unknown extension, and warns of those that only refine a material.
fn check_extensions(document: &Document) -> Result<Vec<String>> {
    let is_unknown = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    let is_material = |name: &&String| name.contains("_materials_");
    if let Some(name) = document.extensions_required.iter().find(|name| is_unknown(name) && !is_material(name)) {
        return Err(MeshError::UnsupportedExtension(name.clone()));
    }
    let named = document.extensions_used.iter().chain(&document.extensions_required);
    let warning = |name| format!("the glTF extension {name:?} is not supported, so the base material is drawn");
    Ok(named.filter(is_unknown).filter(is_material).map(warning).collect())
}
