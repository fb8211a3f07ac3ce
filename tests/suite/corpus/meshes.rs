//! Real models and sky maps, against what other readers found in them.

use std::fs;
use std::process::Command;

use raylume::data::{MeshModel, SkyMap};
use raylume::glam::{DVec3, Vec3};
use raylume::scene::AssetRoot;
use raylume::storage::SharedStorage;

use super::{Row, manifest, path};
use crate::mesh::assert_sound;

fn load(name: &str) -> MeshModel {
    let path = path(name);
    MeshModel::load(&SharedStorage::DISK, &path, None, &AssetRoot::ModelFolder).inspect(assert_sound).unwrap()
}

fn corners(model: &MeshModel) -> [DVec3; 2] {
    [model.bounds().min, model.bounds().max]
}

/// The manifest's row for each mesh file, by column.
fn model_rows() -> Vec<Row> {
    let models: Vec<_> =
        manifest().into_iter().filter(|row| row["role"] == "main" && !row["triangles"].is_empty()).collect();
    assert!(models.len() >= 34);
    models
}

#[test]
#[ignore = "needs the corpus"]
fn every_model_passes_info_and_check() {
    for row in model_rows() {
        let run = |line: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_raylume"));
            let output = command.args(line.split(' ')).arg(path(&row["path"])).output().unwrap();
            assert!(output.status.success(), "{}: {output:?}", row["path"]);
            output.stdout
        };
        let info: serde_json::Value = serde_json::from_slice(&run("info --json")).unwrap();
        for column in ["triangles", "lights", "cameras"].into_iter().filter(|&column| !row[column].is_empty()) {
            assert_eq!(info[column].to_string(), row[column], "{}: {column}", row["path"]);
        }
        let bounds: [[f64; 3]; 2] = serde_json::from_value(info["bounds"].clone()).unwrap();
        assert!(corners(&load(&row["path"])).iter().zip(bounds).all(|(own, told)| own.abs_diff_eq(told.into(), 1e-9)));
        // Deep within these balls, rounding alone sends rays apart: SSE2 and AVX-512 differ nearly as much as the back ends.
        let depth = if row["path"].contains("DispersionTest") { " --set render.max_depth=6" } else { "" };
        run(&format!("check --size 160x90 --samples 2{depth}"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_model_matches_the_manifest() {
    for row in model_rows() {
        let (name, model) = (&row["path"], load(&row["path"]));
        let counts =
            [model.triangle_count() as usize, model.lights().len(), model.cameras().len(), model.point_count()];
        for (column, count) in ["triangles", "lights", "cameras", "points"].into_iter().zip(counts) {
            assert!(row[column].is_empty() || row[column] == count.to_string(), "{name}: {count} {column}");
        }
        // The manifest's reader misplaces this file's negative indices: its ceiling is at 548.8 and reaches x = 556.
        let bbox = if name.ends_with("cornell_box.obj") { "0 0 0 556 548.8 559.2" } else { &row["bbox"] };
        let numbers: Vec<f64> = bbox.split_whitespace().map(|number| number.parse().unwrap()).collect();
        let tolerance = 1e-6 * model.bounds().diagonal();
        for (corner, expected) in corners(&model).iter().zip(numbers.chunks(3)) {
            assert!(corner.abs_diff_eq(DVec3::from_slice(expected), tolerance), "{name}: {:?}", model.bounds());
        }
        assert!(
            model.warnings().iter().all(|warning| warning.contains("KHR_materials_")),
            "{name}: {:?}",
            model.warnings()
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn draco_gives_the_same_box_as_plain_data() {
    let (draco, plain) = (load("gltf/Box-Draco/Box.gltf"), load("gltf/BoxInterleaved/BoxInterleaved.glb"));
    assert!(corners(&draco).iter().zip(corners(&plain)).all(|(a, b)| a.abs_diff_eq(b, 1e-3)));
    let mesh = &draco.meshes()[0];
    assert!(mesh.positions().iter().zip(mesh.normals()).all(|(point, normal)| (point.dot(*normal) - 0.5).abs() < 0.01));
}

#[test]
#[ignore = "needs the corpus"]
fn damaged_draco_data_never_panics() {
    let [json, sound] =
        ["gltf", "bin"].map(|extension| fs::read(path(&format!("gltf/Box-Draco/Box.{extension}"))).unwrap());
    let mut random = fastrand::Rng::with_seed(5);
    let damaged = (0..5000).map(|_| crate::mesh::mutation::damage(&sound, &mut random));
    let loaded = damaged.filter_map(|buffer| crate::mesh::read("gltf", &json, &[("Box.bin", &buffer)]).ok());
    assert!(loaded.inspect(assert_sound).count() > 0);
}

#[test]
#[ignore = "needs the corpus"]
fn sky_maps_have_the_manifests_means() {
    for (name, expected) in [
        ("env/spiaggia_di_mondello_1k.hdr", [0.6595, 0.6791, 0.7205]),
        ("env/sunset.exr", [0.4006, 0.413, 0.5699]),
        ("env/OrientationLatLong.exr", [0.877, 0.9148, 0.9577]),
    ] {
        let map = SkyMap::load(&SharedStorage::DISK, &path(name)).unwrap();
        let mean = map.texels().iter().map(|texel| texel.as_dvec3()).sum::<DVec3>() / map.texels().len() as f64;
        assert_eq!((map.width(), map.height()), (1024, 512));
        assert!(mean.as_vec3().abs_diff_eq(Vec3::from(expected), 1e-4), "{name}: {mean}");
    }
}
