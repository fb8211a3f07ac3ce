//! Builds a scene in code and saves its picture: `cargo run --release --example spheres OUT.png`.

use std::f64::consts::TAU;

use raylume::{Camera, Color, Light, Material, Renderer, RendererOptions, Scene, Shape};

fn main() -> Result<(), raylume::Error> {
    let mut scene = Scene { camera: Camera::looking_at([0.0, 3.0, 6.5], [0.0, 0.5, 0.0]), ..Scene::default() };
    scene.render.width = 640;
    scene.render.height = 360;
    scene.sky.top = Color::new(0.3, 0.5, 0.9);
    scene.sky.bottom = Color::WHITE;
    scene.lights.add(Light::point([-4.0, 7.0, 4.0], Color::WHITE, 1.1)?)?;
    scene.add(Shape::plane([0.0, 0.0, 0.0], [0.0, 1.0, 0.0]), Material::matte(Color::new(0.8, 0.8, 0.8)));
    scene.add(Shape::sphere([0.0, 1.0, 0.0], 1.0), Material::chrome());
    for step in 0..12 {
        let (sin, cos) = (f64::from(step) / 12.0 * TAU).sin_cos();
        let color = Color::new(0.5 + 0.45 * cos as f32, 0.25, 0.5 + 0.45 * sin as f32);
        scene.add(Shape::sphere([2.4 * cos, 0.4, 2.4 * sin], 0.4), Material::plastic(color));
    }

    let film = Renderer::new(&RendererOptions::default())?.render(&scene)?;
    film.save(std::env::args_os().nth(1).unwrap_or("spheres.png".into()), &scene)
}
