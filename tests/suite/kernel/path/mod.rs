//! The path tracer, against closed forms and against itself.

mod caustics;
mod closed_forms;
mod pictures;

use super::*;

const MATTE: &str = "diffuse = 1, specular = 0, reflectivity = 0";
const GLASS: &str = "color = 'white', specular = 0, reflectivity = 0, transparency = 1, ior = 1.5";

/// A scene that is path traced and not denoised. Unless `text` says otherwise, it has a black sky and no lights.
#[track_caller]
fn traced(size: [u32; 2], samples: u32, eye: [f64; 3], target: [f64; 3], text: &str) -> Scene {
    let mut scene = stage(size, eye, target, &format!("render = {{ integrator = 'path', denoise = false }}\n{text}"));
    if !text.contains("sky") {
        scene.sky = Sky { light: 1.0, ..Sky::uniform(Color::BLACK) };
    }
    scene.render.samples = samples;
    scene
}

/// The same, looking straight down on a square of this `side` around a point of the floor.
#[track_caller]
fn from_above(side: f64, [x, z]: [f64; 2], height: f64, pixels: u32, samples: u32, text: &str) -> Scene {
    let mut scene = traced([pixels; 2], samples, [x, height, z], [x, height - 1.0, z], text);
    scene.camera.up = DVec3::NEG_Z;
    scene.camera.ortho_height = Some(side);
    scene
}

fn mean(film: &Film) -> Vec3 {
    (film.pixels().iter().map(|pixel| rgb(pixel).as_dvec3()).sum::<DVec3>() / film.pixels().len() as f64).as_vec3()
}

/// On each of `backends`, the picture's mean is within this share of `expected`.
#[track_caller]
fn assert_mean(backends: &[Backend], scene: &Scene, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    for &backend in backends {
        let found = mean(&render(backend, scene));
        let is_near = (found - expected).abs().cmple(expected * tolerance).all();
        assert!(is_near, "{found} is not {expected} on the {backend}, in\n{}", scene.to_toml());
    }
}

/// Each kind of scene costs the GPU a compile, so most closed forms are held on the CPU, and `pictures` holds the GPU
/// to the CPU.
const CPU: &[Backend] = &[Backend::Cpu];
