//! Makes small glTF files.

use raylume::data::MeshModel;
use serde_json::{Value, json};

pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// One node that draws the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0), which is accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }],
            "accessors": [], "bufferViews": [], "buffers": [{}], "images": [], "textures": [],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.attribute("POSITION", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        gltf
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, items: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(items.as_flattened()));
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": items.len(), "type": shape }),
        )
    }

    pub fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        self.accessor(F32, items)
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, items: &[[f32; N]]) {
        self.primitive()["attributes"][name] = self.floats(items).into();
    }

    pub fn indices(&mut self, indices: &[u32]) {
        self.primitive()["indices"] = self.accessor::<u32, 1>(U32, indices.as_chunks().0).into();
    }

    /// Adds an image and a texture of it, which have the same index.
    pub fn texture(&mut self, file: &[u8]) -> usize {
        let view = self.view(file);
        let image = self.push("images", json!({ "bufferView": view }));
        self.push("textures", json!({ "source": image }))
    }

    pub fn material(&mut self, material: Value) {
        self.json["materials"] = json!([material]);
        self.primitive()["material"] = 0.into();
    }

    /// Stores a view's data as meshopt's `packed` form of `count` elements.
    pub fn compress_view(&mut self, view: usize, packed: &[u8], mode: &str, count: usize, stride: usize) {
        let packed = self.view(packed);
        let mut extension = self.json["bufferViews"][packed].clone();
        (extension["mode"], extension["count"], extension["byteStride"]) = (mode.into(), count.into(), stride.into());
        self.json["bufferViews"][view] = json!({ "buffer": 1, "byteLength": count * stride, "extensions": { "EXT_meshopt_compression": extension } });
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let json = self.json.to_string().into_bytes();
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.binary.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn read(&self) -> Result<MeshModel, String> {
        super::read("gltf", self.to_glb(), &[])
    }
}
