//! glTF files that are broken, too large or need too much.

use raylume::glam::Vec3;
use serde_json::{Value, json};

use super::builder::Gltf;
use super::gltf_looks::textured_through;
use super::{assert_fails, assert_says, read};

#[track_caller]
fn assert_edit_fails(key: &str, value: Value, words: &str) {
    let mut gltf = Gltf::triangle();
    gltf.json[key] = value;
    assert_fails(gltf.read(), words);
}

#[test]
fn a_broken_document_is_explained() {
    assert_edit_fails("nodes", json!([{ "children": [1] }, { "children": [0] }]), "form a cycle");
    assert_edit_fails("nodes", json!([{ "children": [1] }, { "children": [1] }]), "child of both node 0 and node 1");
    assert_edit_fails("nodes", json!([{ "mesh": 4 }]), "node 0: there is no mesh 4; the file has 1");
    assert_edit_fails("nodes", json!([{}]), "no triangles");
    assert_edit_fails("nodes", json!([{ "mesh": 0, "translation": [1e300, 0, 0] }]), "must be finite");
    assert_edit_fails("nodes", json!("many"), "line 1 column");
    assert_edit_fails("asset", json!({ "version": "1.0" }), "export it as glTF 2.0");
    assert_edit_fails("bufferViews", json!([{ "buffer": 0, "byteLength": 35 }]), "accessor 0: it needs 36 bytes");
}

#[test]
fn broken_data_is_explained() {
    let mut gltf = Gltf::triangle();
    let whole = gltf.to_glb();
    assert_fails(read("gltf", &whole[..whole.len() - 5], &[]), "cut short by 5 bytes");
    gltf.indices(&[0, 1, 3]);
    assert_fails(gltf.read(), "mesh 0, primitive 0: POSITION: the index 3 is out of range for 3 vertices");
    gltf.binary.pop();
    assert_fails(gltf.read(), "buffer 0 is cut short: it has 47 bytes, and 48 are needed");
}

#[test]
fn a_missing_or_broken_texture_is_named_and_the_rest_is_drawn() {
    let mut gltf = textured_through("EXT_texture_webp", b"RIFF");
    gltf.json["materials"][0]["emissiveFactor"] = json!([1, 1, 1]);
    assert_says(&gltf.read().unwrap(), "\"images[0]\" cannot be decoded");

    gltf.json["images"][0] = json!({ "uri": "textures/gone.png" });
    let present = gltf.texture(&super::png(&[[9; 4]]));
    gltf.json["materials"][0]["occlusionTexture"] = json!({ "index": present });
    let model = gltf.read().unwrap();
    assert_says(&model, "a texture is left out: \"textures/gone.png\" does not exist");
    let material = &model.materials()[0];
    assert_eq!((model.triangle_count(), material.base.emission), (1, raylume::Color::BLACK));
    assert_eq!(model.images()[material.textures.occlusion.unwrap().image as usize].texels(), [[9; 4]]);
}

#[test]
fn normals_of_no_length_count_as_none() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    gltf.indices(&[0, 1, 2, 0, 2, 3]);
    let without = gltf.read().unwrap();
    gltf.attribute("NORMAL", &[[0.0; 3], [f32::NAN; 3], [0.0; 3], [0.0; 3]]);
    assert_eq!(gltf.read().unwrap(), without);

    gltf.attribute("NORMAL", &[[0.0; 3], [0.0, 2.0, 0.0], [0.0; 3], [0.0; 3]]);
    let mesh = gltf.read().unwrap().meshes()[0].clone();
    let normals = Vec::from_iter(mesh.triangles().as_flattened().iter().map(|&vertex| mesh.normals()[vertex as usize]));
    assert_eq!(normals, [Vec3::Z, Vec3::Y, Vec3::Z, Vec3::X, Vec3::X, Vec3::X]);
}

#[test]
fn meshes_in_other_scenes_are_named() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0 }]);
    gltf.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [0] }]);
    assert!(gltf.read().unwrap().warnings().is_empty());
    gltf.json["scenes"][1]["nodes"] = json!([1]);
    assert_says(&gltf.read().unwrap(), "has 2 scenes, and only its default, scene 0, is drawn");
}

#[test]
fn only_material_extensions_may_be_required_and_unknown() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsUsed"] = json!(["KHR_materials_subsurface", "KHR_materials_ior", "ACME_notes"]);
    gltf.json["extensionsRequired"] = json!(["KHR_materials_subsurface"]);
    let warnings = gltf.read().unwrap().warnings().to_vec();
    assert!(warnings.len() == 1 && warnings[0].contains("KHR_materials_subsurface"), "{warnings:?}");
    gltf.json["extensionsRequired"] = json!(["ACME_notes"]);
    assert_fails(gltf.read(), "requires the glTF extension \"ACME_notes\", which is not supported");
}

#[test]
fn counts_past_the_limits_are_refused_unread() {
    let zeros = json!([{ "componentType": 5126, "type": "VEC3", "count": 4_000_000_000u32 }]);
    assert_edit_fails("accessors", zeros, "more than 100000000 triangles");

    let mut gltf = super::gltf_geometry::instanced();
    gltf.json["accessors"][2]["count"] = 5_000_001.into();
    assert_fails(gltf.read(), "more than 5000000 instances");

    let wide = super::png(&[[0; 4]; 16_385]);
    assert_fails(textured_through("EXT_texture_webp", &wide).read(), "more than 16384 texels along one side");

    let mut gltf = Gltf::triangle();
    let (materials, primitives): (Vec<_>, Vec<_>) = (0..4097)
        .map(|index| {
            let material = json!({ "emissiveTexture": { "index": gltf.texture(b"") } });
            (material, json!({ "attributes": { "POSITION": 0 }, "material": index }))
        })
        .unzip();
    (gltf.json["materials"], gltf.json["meshes"][0]["primitives"]) = (materials.into(), primitives.into());
    assert_fails(gltf.read(), "more than 4096 images");
}
