//! Seeded damage to sound files. Each must give an error or a model that keeps every promise.

use fastrand::Rng;
use raylume::data::MeshModel;
use serde_json::{Value, json};

use super::builder::Gltf;
use super::{gltf_geometry, gltf_looks, obj, ply, read, stl};

const ROUNDS: usize = 1500;
const WORDS: [&str; 12] = ["-1", "0", "4294967295", "1e38", "1e999", "nan", "\n", " ", "/", "\\", "9", "1e-44"];

pub fn damage(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..bytes.len().max(1));
        let span = start..(start + random.usize(..5)).min(bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(start),
            1 | 2 => drop(bytes.splice(span, random.choice(WORDS).unwrap().bytes())),
            3 => bytes[span].fill(0xff),
            _ => random.fill(&mut bytes[span]),
        }
    }
    bytes
}

fn damage_a_value(value: &mut Value, random: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        leaf => {
            let odd = json!([
                0,
                1,
                2,
                3,
                4,
                5,
                255,
                u32::MAX,
                u64::MAX,
                -1,
                1e38,
                1e300,
                1e-44,
                5120,
                5126,
                "MAT4",
                "SCALAR",
                null
            ]);
            *leaf = random.choice(odd.as_array().unwrap()).unwrap().clone();
            return;
        }
    };
    if let Some(child) = random.choice(children) {
        damage_a_value(child, random);
    }
}

/// Runs `loads` many times, and checks that the damage is neither always fatal nor never.
fn survive(mut loads: impl FnMut(&mut Rng) -> bool) {
    let mut random = Rng::with_seed(5);
    let loaded = (0..ROUNDS).filter(|_| loads(&mut random)).count();
    assert!(loaded > 0 && loaded < ROUNDS, "{loaded}");
}

#[test]
fn damaged_obj_ply_and_stl_never_panic() {
    let concave = format!("{}v 0.9 0.1 0 1 0 0\nf 1 2 3 -1\nl 1 2 3\np 2\n", obj::PAINTED);
    for (format, bytes) in [
        ("obj", concave.into_bytes()),
        ("ply", ply::ply("ascii")),
        ("ply", ply::ply("binary_little_endian")),
        ("stl", stl::TEXT_STL.into()),
        ("stl", stl::binary_stl(b"COLOR=", 1, &[0x8000, 7])),
    ] {
        survive(|random| read(format, damage(&bytes, random), &[]).is_ok());
    }
    let library = b"Kd 1 0.5 0\nKs 1\nNs 9\nd 0.5\nNi 2\nillum 7\nmap_Kd -s 2 2 red one.png\nbump -bm 2 ramp.png\nmap_Pr ramp.png";
    survive(|random| obj::with_material(damage(library, random)).warnings().is_empty());
}

fn is_whole(model: MeshModel) -> bool {
    model.warnings().is_empty()
}

#[test]
fn damaged_gltf_never_panics() {
    for sound in [
        gltf_geometry::quantised_and_sparse(),
        gltf_geometry::meshopt_square(),
        gltf_geometry::instanced(),
        gltf_geometry::morphed_and_skinned(),
        gltf_looks::rich_material(),
        gltf_looks::lit_and_filmed(),
        gltf_looks::textured_through("EXT_texture_webp", &super::encode(&[[7; 4]; 5], image::ImageFormat::Tiff)),
        gltf_looks::textured_through("KHR_texture_basisu", gltf_looks::ETC1S),
        gltf_looks::textured_through("KHR_texture_basisu", gltf_looks::UASTC),
    ] {
        survive(|random| Gltf { binary: damage(&sound.binary, random), ..sound.clone() }.read().is_ok_and(is_whole));
        survive(|random| {
            let mut gltf = sound.clone();
            (0..random.usize(1..4)).for_each(|_| damage_a_value(&mut gltf.json, random));
            gltf.read().is_ok()
        });
    }
    let glb = Gltf::triangle().to_glb();
    survive(|random| read("gltf", damage(&glb, random), &[]).is_ok());
}
