//! `KHR_materials_variants`: named sets of materials for one model.

use serde::Deserialize;

use super::schema::Document;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Variants {
    variants: Vec<Variant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variant {
    name: String,
}

/// A primitive's material in each variant that changes it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mappings {
    mappings: Vec<Mapping>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Mapping {
    material: Option<usize>,
    variants: Vec<usize>,
}

/// Gives the primitives their materials in the variant of this name, if there is one. Returns every variant's name.
pub(super) fn choose(document: &mut Document, wanted: Option<&str>) -> Vec<String> {
    let names = Vec::from_iter(document.extensions.variants.variants.drain(..).map(|variant| variant.name));
    let Some(chosen) = names.iter().position(|name| Some(name.as_str()) == wanted) else { return names };
    for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        let mapping = primitive.extensions.variants.mappings.iter().find(|mapping| mapping.variants.contains(&chosen));
        primitive.material = mapping.and_then(|mapping| mapping.material).or(primitive.material);
    }
    names
}
