//! Tests of how meshes, PBR materials and sky maps are opened and drawn.

mod geometry;
mod in_memory;
mod layers;
mod mipmaps;
mod opening;
mod pbr;
mod precision;
mod shape_textures;
mod sky;
mod storage;
mod surfaces;
mod transparency;

use std::cell::Cell;
use std::f32::consts::{PI, TAU};
use std::fs;
use std::path::PathBuf;

use raylume::data::SkyMap;
use raylume::glam::{DVec3, Vec2, Vec3};
use raylume::render::Backend;
use raylume::scene::{Model, Sky, SkySource};
use raylume::{Film, PackedScene, Scene};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::kernel::{colors, stage, with_renderer};
use crate::mesh::builder::Gltf;

const SKY_SIZE: [u32; 2] = [256, 128];

/// A folder of models and sky maps.
struct Shelf {
    folder: TempDir,
    count: Cell<u32>,
}

impl Shelf {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), count: Cell::new(0) }
    }

    fn fresh(&self, extension: &str) -> PathBuf {
        self.folder.path().join(format!("{}.{extension}", self.count.replace(self.count.get() + 1)))
    }

    fn model(&self, gltf: &Gltf) -> Model {
        let path = self.fresh("glb");
        fs::write(&path, gltf.to_glb()).unwrap();
        Model::new(path)
    }

    /// The model in a black scene, seen along −Z through a window two units tall.
    fn scene(&self, gltf: &Gltf, size: [u32; 2]) -> Scene {
        let mut scene = stage(size, DVec3::Z * 5.0, DVec3::ZERO, "render.shadow_floor = 0");
        scene.camera.ortho_height = Some(2.0);
        scene.models.push(self.model(gltf));
        scene
    }

    fn sky(&self, radiance: impl Fn(Vec3) -> Vec3) -> Sky {
        let path = self.fresh("exr");
        let texel = |x, y| image::Rgb(radiance(texel_direction(x, y)).to_array());
        image::Rgb32FImage::from_fn(SKY_SIZE[0], SKY_SIZE[1], texel).save(&path).unwrap();
        Sky::mapped(SkySource::File(path))
    }
}

fn texel_direction(x: u32, y: u32) -> Vec3 {
    SkyMap::direction(Vec2::new((x as f32 + 0.5) / SKY_SIZE[0] as f32, (y as f32 + 0.5) / SKY_SIZE[1] as f32))
}

/// A square from −1 to 1 that faces +Z, with an image's top left at its own.
fn card(material: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]);
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    gltf.indices(&[0, 1, 2, 0, 2, 3]);
    gltf.material(material);
    gltf
}

/// The vertices and triangles of a closed ball of radius 1.
fn ball_mesh(rings: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let around = 2 * rings;
    let point = |index: u32| {
        let (level, up) = ((index / around) as f32 / rings as f32 * PI).sin_cos();
        let (sin, cos) = ((index % around) as f32 / around as f32 * TAU).sin_cos();
        Vec3::new(level.max(0.0) * sin, up, level.max(0.0) * cos)
    };
    let quad = |a: u32| {
        let b = a / around * around + (a + 1) % around;
        [[a, a + around, b + around], [a, b + around, b]]
    };
    ((0..(rings + 1) * around).map(point).collect(), (0..rings * around).flat_map(quad).collect())
}

/// A ball of radius 1 with smooth normals.
fn ball(rings: u32, material: Value) -> Gltf {
    let (points, triangles) = ball_mesh(rings);
    let points: Vec<_> = points.iter().map(Vec3::to_array).collect();
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &points);
    gltf.attribute("NORMAL", &points);
    gltf.indices(triangles.as_flattened());
    gltf.material(material);
    gltf
}

fn unlit(color: [f32; 4]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": color }, "extensions": { "KHR_materials_unlit": {} } })
}

/// White and matte. With an index of 1 it has no gloss at all.
fn chalk() -> Value {
    json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": { "KHR_materials_ior": { "ior": 1 } } })
}

fn cpu_film(packed: &PackedScene) -> Film {
    with_renderer(Backend::Cpu, |renderer| renderer.film(packed)).unwrap()
}

fn mean(film: &Film) -> Vec3 {
    colors(film).map(|(_, _, color)| color).sum::<Vec3>() / film.pixels().len() as f32
}
