//! Takes the place of `codecs.rs` without the feature `gltf-codecs`: a file's uncompressed fallback is read, or else
//! the file is refused.

use std::convert::Infallible;

use super::accessor::Accessor;
use super::schema::{self, Document, Meshopt};
use crate::error::mesh::{MeshError, Result};

const DRACO: &str = "KHR_draco_mesh_compression";
const MESHOPT: &str = "EXT_meshopt_compression";
const BASIS: &str = "KHR_texture_basisu";

/// Removes each use of a codec for which the document also holds plain data. It fails if a codec is required.
pub(super) fn choose_fallbacks(mut document: Document) -> Result<Document> {
    let is_required = |codec: &&str| document.extensions_required.iter().any(|name| name == codec);
    if let Some(codec) = [DRACO, MESHOPT, "KHR_meshopt_compression", BASIS].into_iter().find(is_required) {
        return Err(MeshError::MissingCodec(codec));
    }
    let is_stored = |index: &usize| document.accessors.get(*index).is_some_and(|it| it.buffer_view.is_some());
    for primitive in document.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        if primitive.attributes.values().chain(&primitive.indices).all(is_stored) {
            primitive.extensions.draco = None;
        }
    }
    for view in &mut document.buffer_views {
        // A buffer with no URI is a placeholder, unless it is a GLB file's own.
        let has_data = view.buffer == 0 || document.buffers.get(view.buffer).is_some_and(|it| it.uri.is_some());
        view.extensions.meshopt.take_if(|_| has_data);
    }
    for texture in document.textures.iter_mut().filter(|texture| texture.source.is_some()) {
        texture.extensions.basis.source = None;
    }
    Ok(document)
}

pub(super) fn expand_meshopt(_: &Meshopt, _: &[u8]) -> Result<Vec<u8>> {
    Err(MeshError::MissingCodec(MESHOPT))
}

/// No value of this type can exist.
pub(super) enum DracoMesh {}

impl DracoMesh {
    pub fn decode(_: &[u8], _: usize) -> Result<Self> {
        Err(MeshError::MissingCodec(DRACO))
    }

    pub fn indices(&self) -> Vec<u32> {
        match *self {}
    }

    pub fn attribute(&self, _: usize, _: &schema::GltfAccessor) -> Result<Accessor<'static>> {
        match *self {}
    }
}

/// No value of this type can exist.
pub(in crate::import::mesh) struct BasisImage<'a>(&'a Infallible);

impl BasisImage<'_> {
    pub fn open(_: &[u8]) -> Result<Self, String> {
        Err(MeshError::MissingCodec(BASIS).to_string())
    }

    pub fn size(&self) -> (u32, u32) {
        match *self.0 {}
    }

    pub fn to_rgba8(&self) -> Result<Vec<u8>, String> {
        match *self.0 {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::data::MeshModel;
    use crate::scene::MeshFormat;

    /// A textured triangle that uses all three codecs, with junk for their data and a sound fallback for each.
    fn with_fallbacks() -> Value {
        let corners = "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
        let png =
            "data:;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";
        let meshopt = json!({ "buffer": 0, "byteLength": 4, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES" });
        let draco = json!({ "bufferView": 1, "attributes": { "POSITION": 0 } });
        json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0, "extensions": { DRACO: draco } }] }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
            "bufferViews": [
                { "buffer": 1, "byteLength": 36, "extensions": { MESHOPT: meshopt } },
                { "buffer": 0, "byteLength": 4 },
            ],
            "buffers": [{ "uri": "data:,junk" }, { "uri": corners }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
            "textures": [{ "source": 0, "extensions": { BASIS: { "source": 1 } } }],
            "images": [{ "uri": png }, { "uri": "data:,%ABKTX%2020%BB" }],
        })
    }

    fn read(document: &Value) -> Result<MeshModel> {
        crate::import::mesh::read(document.to_string().as_bytes(), MeshFormat::Gltf, &Default::default(), None)
    }

    #[test]
    fn fallbacks_are_read() {
        let model = read(&with_fallbacks()).unwrap();
        assert_eq!((model.bounds.diagonal(), model.images.len()), (2f64.sqrt(), 1));
        assert!(model.warnings.is_empty());
    }

    #[test]
    fn a_codec_that_is_required_or_has_no_fallback_is_named() {
        for codec in [DRACO, MESHOPT, BASIS] {
            let mut document = with_fallbacks();
            document["extensionsRequired"] = json!([codec]);
            assert_eq!(read(&document), Err(MeshError::MissingCodec(codec)));
        }
        let without = |list: &str, index: usize, key: &str| {
            let mut document = with_fallbacks();
            document[list][index][key].take();
            read(&document)
        };
        assert_eq!(without("accessors", 0, "bufferView"), Err(MeshError::MissingCodec(DRACO)));
        assert_eq!(without("buffers", 1, "uri"), Err(MeshError::MissingCodec(MESHOPT)));
        assert!(without("textures", 0, "source").unwrap().warnings[0].contains("`gltf-codecs`"));
    }
}
