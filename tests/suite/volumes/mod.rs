//! Volumes, their isosurfaces, molecular surfaces, and several representations of one model.

mod formats;
mod isosurfaces;
mod representations;
pub mod samples;
mod surfaces;

use std::collections::HashMap;

use raylume::data::Grid;
use raylume::glam::{DVec3, Vec3};
use raylume::scene::{Model, ModelSource, Opened, Override, Source};
use raylume::{Error, PackedScene};

/// Each of `keys` is `KEY=VALUE` for the model.
fn overrides(keys: &[&str]) -> Vec<Override> {
    keys.iter().map(|key| format!("models.0.{key}").parse().unwrap()).collect()
}

fn try_open(source: impl Into<ModelSource>, keys: &[&str]) -> Result<Opened, Error> {
    Opened::automatic(Model::new(source), &overrides(keys))
}

#[track_caller]
fn open(source: impl Into<ModelSource>, keys: &[&str]) -> Opened {
    try_open(source, keys).unwrap()
}

fn open_file(name: &str, contents: impl AsRef<[u8]>, keys: &[&str]) -> Result<Opened, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    Source::File(folder.path().join(name)).open(&overrides(keys))
}

fn packed(opened: &Opened) -> PackedScene {
    PackedScene::new(&opened.scene, &opened.assets).unwrap()
}

/// A function of position, sampled from the origin along these steps.
fn sampled(shape: [usize; 3], steps: [DVec3; 3], field: impl Fn(DVec3) -> f64) -> Grid {
    let value = |index: usize| {
        let place = [index / shape[2] / shape[1], index / shape[2] % shape[1], index % shape[2]];
        field((0..3).map(|axis| steps[axis] * place[axis] as f64).sum()) as f32
    };
    Grid::new(shape, (0..shape.iter().product()).map(value)).unwrap().with_steps(steps).unwrap()
}

/// The volume inside each of the first model's meshes. It checks that each is closed and faces outwards.
#[track_caller]
fn enclosed_volumes(opened: &Opened) -> Vec<f64> {
    let meshes = opened.assets.models()[0].drawn_meshes().unwrap().meshes();
    let volume = |mesh: &raylume::data::Mesh| {
        let mut edges = HashMap::<_, i32>::new();
        let mut volume = 0.0;
        for triangle in mesh.triangles() {
            let corners @ [a, b, c] = triangle.map(|vertex| mesh.positions()[vertex as usize]);
            volume += a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0;
            let keys = corners.map(|corner| (corner + Vec3::ZERO).to_array().map(f32::to_bits));
            for [from, to] in [0, 1, 2].map(|corner| [keys[corner], keys[(corner + 1) % 3]]) {
                *edges.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
            }
        }
        assert_eq!(edges.values().filter(|&&balance| balance != 0).count(), 0, "edges with one side");
        assert!(volume > 0.0);
        volume
    };
    meshes.iter().map(volume).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not {expected}");
}
