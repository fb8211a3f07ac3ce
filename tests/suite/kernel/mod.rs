//! Tests of what the two back ends draw. Each body runs on both.

mod agreement;
mod brute_force;
mod camera;
mod crowds;
mod devices;
mod driving;
#[cfg(target_os = "linux")]
mod faults;
mod jumble;
mod light_model;
mod models;
mod path;
mod references;
mod traps;
mod twins;

use std::sync::{LazyLock, Mutex, PoisonError};

use raylume::glam::{DVec3, Vec3, Vec4};
use raylume::output::Difference;
use raylume::render::{Backend, BackendChoice};
use raylume::scene::{Integrator, Lights, Sky};
use raylume::{Assets, Camera, Color, Film, Material, PackedScene, Renderer, RendererOptions, Scene};

pub const BACKENDS: [Backend; 2] = [Backend::Cpu, Backend::Gpu];

pub fn options(backend: BackendChoice) -> RendererOptions {
    RendererOptions { backend, ..RendererOptions::default() }
}

/// All tests share one GPU renderer, so that each pipeline is compiled once.
pub fn with_renderer<T>(backend: Backend, work: impl FnOnce(&mut Renderer) -> T) -> T {
    static GPU: LazyLock<Mutex<Renderer>> =
        LazyLock::new(|| Mutex::new(Renderer::new(&options(BackendChoice::Gpu)).unwrap()));
    match backend {
        Backend::Cpu => work(&mut Renderer::new(&options(BackendChoice::Cpu)).unwrap()),
        Backend::Gpu => work(&mut GPU.lock().unwrap_or_else(PoisonError::into_inner)),
    }
}

pub fn pack(scene: &Scene) -> PackedScene {
    PackedScene::new(scene, &Assets::load(scene).unwrap()).unwrap()
}

#[track_caller]
pub fn render(backend: Backend, scene: &Scene) -> Film {
    let film = with_renderer(backend, |renderer| renderer.render(scene)).unwrap();
    assert!(film.pixels().as_flattened().iter().all(|value| value.is_finite() && *value >= 0.0), "on the {backend}");
    film
}

/// A failing test's output ends with the back end that failed.
#[track_caller]
pub fn on_both(scene: &Scene, check: impl Fn(&Film)) {
    for backend in BACKENDS {
        println!("on the {backend}");
        check(&render(backend, scene));
    }
}

/// The rule of `raylume check`. If it fails, both pictures are kept.
/// Rounding sends a path another way, so pictures of paths are compared within their noise.
pub fn difference(scene: &Scene, first: &[u8], second: &[u8]) -> Difference {
    match scene.render.integrator {
        Integrator::Path => Difference::within_noise(first, second, scene.render.width),
        _ => Difference::between(first, second),
    }
}

#[track_caller]
pub fn assert_agree(name: &str, scene: &Scene, first: &Film, second: &Film) {
    let difference = difference(scene, &first.to_rgba8(scene), &second.to_rgba8(scene));
    if !difference.agrees() {
        let stem = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
        first.save(format!("{stem}.first.png"), scene).unwrap();
        second.save(format!("{stem}.second.png"), scene).unwrap();
        panic!("{name}: {difference}; see {stem}.*.png");
    }
}

#[track_caller]
pub fn assert_backends_agree(name: &str, scene: &Scene) {
    assert_agree(name, scene, &render(Backend::Cpu, scene), &render(Backend::Gpu, scene));
}

/// A scene of one sample a pixel. Unless `text` says otherwise, it has a black sky and no lights.
#[track_caller]
pub fn stage(size: [u32; 2], eye: impl Into<DVec3>, target: impl Into<DVec3>, text: &str) -> Scene {
    let mut scene = Scene::from_toml(text).unwrap();
    scene.camera = Camera::looking_at(eye, target);
    (scene.render.width, scene.render.height, scene.render.samples) = (size[0], size[1], 1);
    if scene.sky == Sky::default() {
        scene.sky = Sky::uniform(Color::BLACK);
    }
    if scene.lights.follow_camera() {
        scene.lights = Lights::none();
    }
    scene
}

/// A scene of one camera ray, which goes through the origin.
#[track_caller]
pub fn one_ray(eye: [f64; 3], text: &str) -> Scene {
    stage([1, 1], eye, DVec3::ZERO, text)
}

/// Shows `color` and nothing else.
pub fn glow(color: impl Into<Vec3>) -> Material {
    Material { color: Color::BLACK, specular: 0.0, emission: color.into().into(), ..Material::default() }
}

pub fn rgb(pixel: &[f32; 4]) -> Vec3 {
    Vec4::from(*pixel).truncate()
}

/// Each pixel's column, row and colour.
pub fn colors(film: &Film) -> impl Iterator<Item = (u32, u32, Vec3)> {
    film.pixels().iter().zip(0..).map(|(pixel, index)| (index % film.width(), index / film.width(), rgb(pixel)))
}

/// Every pixel, on both back ends, is `expected` within `tolerance`.
#[track_caller]
pub fn assert_near(scene: &Scene, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    for backend in BACKENDS {
        for (x, y, color) in colors(&render(backend, scene)) {
            assert!(color.abs_diff_eq(expected, tolerance), "{color} is not {expected} at {x}, {y} on the {backend}");
        }
    }
}

/// Up to rounding.
#[track_caller]
pub fn assert_color(scene: &Scene, expected: impl Into<Vec3>) {
    assert_near(scene, expected, 2e-5);
}

#[track_caller]
pub fn assert_gray(scene: &Scene, expected: f32) {
    assert_color(scene, [expected; 3]);
}

/// The largest difference in any channel of any pixel.
pub fn largest_difference(first: &Film, second: &Film) -> f32 {
    let pairs = first.pixels().as_flattened().iter().zip(second.pixels().as_flattened());
    pairs.map(|(first, second)| (first - second).abs()).fold(0.0, f32::max)
}

/// A floor through the origin that shows just the light that falls on it.
pub const WHITE_FLOOR: &str = "planes = [{ point = [0, 0, 0], normal = [0, 1, 0], material = \
    { color = 'white', ambient = 0, diffuse = 1, specular = 0 } }]";
