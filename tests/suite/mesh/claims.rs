//! Small files that claim to be large.

use image::codecs::jpeg::JpegEncoder;
use serde_json::{Value, json};

use super::builder::{F32, Gltf, U32};
use super::gltf_looks::textured_through;
use super::{assert_fails, encode, read};

fn zeros(component: u32, shape: &str, count: u32) -> Value {
    json!({ "componentType": component, "type": shape, "count": count })
}

#[test]
fn accessors_with_no_data_may_be_only_small() {
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0] = zeros(F32, "VEC3", 3);
    assert_eq!(gltf.read().unwrap().triangle_count(), 1);
    gltf.json["accessors"][0] = zeros(F32, "VEC3", 299_999_997);
    assert_fails(gltf.read(), "claim 299999997 elements for which the file holds no data");
    let part = json!({ "bufferView": 0, "componentType": U32 });
    gltf.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": part, "values": part });
    assert_fails(gltf.read(), "claim 299999996 elements");

    let mut gltf = Gltf::triangle();
    gltf.indices(&[0, 1, 2]);
    gltf.json["accessors"][1] = zeros(U32, "SCALAR", 30_000);
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 100].into();
    assert_fails(gltf.read(), "claim 3000000 elements");

    let mut gltf = Gltf::triangle();
    gltf.json["accessors"].as_array_mut().unwrap().push(zeros(F32, "VEC3", 4_000_000));
    gltf.json["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": 1 } } });
    assert_fails(gltf.read(), "claim 4000000 elements");
}

#[test]
fn reuse_and_compression_have_bounds() {
    // Each node's weights make it a mesh of its own.
    let mut gltf = Gltf::triangle();
    gltf.indices(&[0; 3000]);
    gltf.json["meshes"][0]["primitives"] = vec![gltf.primitive().clone(); 200].into();
    gltf.json["nodes"] = (0..200).map(|weight| json!({ "mesh": 0, "weights": [weight] })).collect();
    gltf.json["scenes"][0]["nodes"] = (0..200).collect();
    assert_fails(gltf.read(), "it claims 40040000 triangles, points and instances, which is far more than");

    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0] = zeros(F32, "VEC3", 90_000_000);
    let draco = json!({ "bufferView": 0, "attributes": { "POSITION": 0 } });
    gltf.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": draco });
    assert_fails(gltf.read(), "it claims 30000001 triangles");

    let mut gltf = Gltf::triangle();
    gltf.compress_view(0, &[0xa0; 40], "ATTRIBUTES", 300_000_000, 12);
    assert_fails(gltf.read(), "its meshopt data claims 3600000000 bytes, which is far more than its 40 hold");
}

#[test]
fn an_image_must_be_long_enough_for_its_size() {
    let mut jpeg = Vec::new();
    JpegEncoder::new(&mut jpeg).encode(&[0; 3], 1, 1, image::ExtendedColorType::Rgb8).unwrap();
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x40, 0]);
    let mut bmp = encode(&[[0; 4]], image::ImageFormat::Bmp);
    bmp[18..26].copy_from_slice(&[0, 0x40, 0, 0, 0, 0x40, 0, 0]);
    for file in [jpeg, bmp] {
        assert_fails(textured_through("EXT_texture_webp", &file).read(), "its images claim 268435456 texels");
    }
}

#[test]
fn a_ply_count_is_believed_only_as_far_as_the_data_goes() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty list uint uchar x\n\
        property float y\nproperty float z\nend_header\n";
    for data in [[0; 12], [0xff; 12]] {
        assert_fails(read("ply", [header.as_bytes(), &data].concat(), &[]), "the file is cut short");
    }
}
