//! glTF's nodes, accessors and poses.

use raylume::glam::{DVec3, Mat4, Vec3, Vec4};
use serde_json::json;

use super::builder::{Gltf, I16, U8};
use super::{areas, assert_bounds, png, triangles};

const QUARTER_TURN_ABOUT_Z: [f32; 4] = [0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2];
const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn nodes_compose_in_64_bits_and_share_their_mesh() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([
        { "translation": [1e9, 0, 0], "children": [1, 2, 3, 4] },
        { "mesh": 0, "translation": [0.25, 0, 0], "rotation": QUARTER_TURN_ABOUT_Z, "scale": [2, 1, 1] },
        { "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1] },
        { "mesh": 0, "scale": [0, 0, 0] },
        { "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let model = gltf.read().unwrap();
    assert_eq!((model.meshes().len(), model.triangle_count(), model.up()), (1, 2, DVec3::Y));
    assert!(model.meshes()[0].normals().is_empty());
    assert_bounds(&model, [1e9 - 0.75, 0.0, 0.0], [1e9 + 1.0, 2.0, 5.0]);
}

#[test]
fn a_very_deep_tree_loads() {
    let mut gltf = Gltf::triangle();
    let chain = (1..=50_000).map(|child| json!({ "children": [child], "translation": [0, 0, 1] }));
    gltf.json["nodes"] = chain.chain([json!({ "mesh": 0 })]).collect();
    assert_bounds(&gltf.read().unwrap(), [0.0, 0.0, 5e4], [1.0, 1.0, 5e4]);
}

#[test]
fn every_mode_draws_its_shapes() {
    let draw = |mode: u32, indices: &[u32]| {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", &SQUARE);
        gltf.indices(indices);
        gltf.primitive()["mode"] = mode.into();
        let model = gltf.read().unwrap();
        (super::drawn(&model).shapes.spheres.len(), super::drawn(&model).shapes.rods.len(), areas(&model))
    };
    let around = [0, 1, 2, 3];
    assert_eq!(draw(0, &around), (4, 0, vec![]));
    assert_eq!([1, 2, 3].map(|mode| draw(mode, &around).1), [2, 4, 3]);
    assert_eq!(draw(4, &around).2, [0.5]);
    assert_eq!(draw(5, &[0, 1, 3, 2]).2, [0.5, 0.5]);
    assert_eq!(draw(6, &around).2, [0.5, 0.5]);
}

#[test]
fn only_the_vertices_that_indices_name_count() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &Vec::from_iter((0..1000).map(|index| [index as f32, (index % 2) as f32, 0.0])));
    gltf.indices(&[900, 7, 10]);
    let corners = [[900.0, 0.0, 0.0], [7.0, 1.0, 0.0], [10.0, 0.0, 0.0]];
    assert_eq!(triangles(&gltf.read().unwrap()), [corners.map(DVec3::from)]);
}

/// Normalised 16-bit positions with a gap after each, of which sparse storage replaces the last.
pub fn quantised_and_sparse() -> Gltf {
    let mut gltf = Gltf::triangle();
    let index = gltf.accessor(I16, &[[i16::MIN, 0, 0, 99], [i16::MAX, 0, 0, 99], [0, 0, 0, 99]]);
    let (indices, values) = (gltf.view(&[2]), gltf.view(bytemuck::cast_slice(&[0, i16::MAX, 0])));
    gltf.json["bufferViews"][index]["byteStride"] = 8.into();
    let accessor = &mut gltf.json["accessors"][index];
    (accessor["type"], accessor["normalized"]) = ("VEC3".into(), true.into());
    accessor["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": U8 }, "values": { "bufferView": values } });
    gltf.primitive()["attributes"]["POSITION"] = index.into();
    gltf
}

#[test]
fn quantised_interleaved_and_sparse_data_is_read() {
    assert_eq!(triangles(&quantised_and_sparse().read().unwrap()), [[DVec3::NEG_X, DVec3::X, DVec3::Y]]);
}

pub fn meshopt_square() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &SQUARE);
    gltf.indices(&[0; 6]);
    let mut packed = [0; 1024];
    let length = optimesh::vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&SQUARE), 4, 12);
    gltf.compress_view(1, &packed[..length], "ATTRIBUTES", 4, 12);
    let length = optimesh::indexcodec::encode_index_buffer(&mut packed, &[0, 1, 2, 0, 2, 3]);
    gltf.compress_view(2, &packed[..length], "TRIANGLES", 6, 4);
    gltf.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    gltf
}

#[test]
fn meshopt_data_is_expanded() {
    assert_eq!(areas(&meshopt_square().read().unwrap()), [0.5, 0.5]);
}

pub fn instanced() -> Gltf {
    let mut gltf = Gltf::triangle();
    let moves = gltf.floats(&[[0.0, 0.0, 1.0], [0.0, 0.0, 2.0]]);
    let turns = gltf.floats(&[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Z]);
    let extensions =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": moves, "ROTATION": turns } } });
    gltf.json["nodes"][0] = json!({ "mesh": 0, "scale": [3, 3, 3], "extensions": extensions });
    gltf
}

#[test]
fn gpu_instances_stand_within_their_node() {
    let model = instanced().read().unwrap();
    assert_eq!((model.meshes().len(), model.instances().len()), (1, 2));
    assert_bounds(&model, [-3.0, 0.0, 3.0], [3.0, 3.0, 6.0]);
}

pub fn morphed_and_skinned() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{ "POSITION": gltf.floats(&[[0.0; 3], [2.0, 0.0, 0.0], [0.0; 3]]) }]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.primitive()["attributes"]["JOINTS_0"] = gltf.accessor(U8, &[[0u8, 1, 0, 0]; 3]).into();
    gltf.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]]);
    let binds = gltf.floats(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Z)].map(|bind| bind.to_cols_array()));
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
    gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, {}, { "translation": [0, 0, 5] }]);
    gltf
}

#[test]
fn morphs_then_joints_give_the_default_pose() {
    let mut gltf = morphed_and_skinned();
    let posed = [[0.0, 0.0, 0.0], [2.0, 0.0, 4.0], [0.0, 1.0, 2.0]];
    assert_eq!(triangles(&gltf.read().unwrap()), [posed.map(DVec3::from)]);
    gltf.json["nodes"][0] = json!({ "mesh": 0, "weights": [1] });
    assert_bounds(&gltf.read().unwrap(), [0.0; 3], [3.0, 1.0, 0.0]);
}

#[test]
fn tangents_follow_the_image_and_split_where_it_is_mirrored() {
    for has_normals in [true, false] {
        let mut gltf = Gltf::triangle();
        gltf.attribute("POSITION", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0]]);
        gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0]]);
        if has_normals {
            gltf.attribute("NORMAL", &[[0.0, 0.0, 2.0], [0.0; 3], [f32::NAN; 3], [0.0, 0.0, 1.0]]);
        }
        gltf.indices(&[0, 1, 2, 0, 2, 3]);
        let texture = gltf.texture(&png(&[[128, 128, 255, 255]]));
        gltf.material(json!({ "normalTexture": { "index": texture } }));
        let mesh = gltf.read().unwrap().meshes()[0].clone();
        assert_eq!(mesh.normals(), [Vec3::Z; 6]);
        let tangents = |triangle: usize| mesh.triangles()[triangle].map(|vertex| mesh.tangents()[vertex as usize]);
        assert_eq!(tangents(0), [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
        assert_eq!(tangents(1), [Vec4::new(-1.0, 0.0, 0.0, -1.0); 3]);
    }
}

#[test]
fn a_node_flattened_to_a_sheet_is_drawn_and_one_flattened_to_a_line_is_not() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "mesh": 0, "scale": [2, 3, 0], "children": [1] }, { "mesh": 0, "scale": [1, 0, 0] }]);
    assert_eq!(areas(&gltf.read().unwrap()), [3.0]);
}

#[test]
fn integers_may_be_spelt_as_decimals() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "mesh": 0, "translation": [0.5, -1.0, 2.0] }]);
    let plain = gltf.read().unwrap();
    (gltf.json["nodes"][0]["mesh"], gltf.json["accessors"][0]["count"]) = (json!(0.0), json!(3.0));
    assert_eq!(gltf.read().unwrap(), plain);
    gltf.json["accessors"][0]["count"] = json!(3.5);
    assert!(gltf.read().is_err());
}
