//! Times the library's calls on a small and a large scene. `run.sh` builds it and shows its figures.

use std::hint::black_box;
use std::time::{Duration, Instant};

use raylume::pack::Ray;
use raylume::render::BackendChoice;
use raylume::{Assets, Color, Error, Material, PackedScene, Renderer, RendererOptions, Scene, Shape};

/// How long each call is repeated for.
const BUDGET: Duration = Duration::from_millis(200);

fn main() -> Result<(), Error> {
    let options = RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() };
    time("new_renderer", |_| Renderer::new(&options))?;
    let mut renderer = Renderer::new(&options)?;
    time_scene("small", spiral(20), &mut renderer)?;
    time_scene("large", spiral(200_000), &mut renderer)
}

/// Spheres of many colours, spread evenly over a ball.
fn spiral(count: u32) -> Scene {
    let mut scene = Scene::default();
    (scene.render.width, scene.render.height, scene.render.samples) = (320, 180, 1);
    for share in (0..count).map(|index| f64::from(index) / f64::from(count)) {
        let (height, (sin, cos)) = (2.0 * share - 1.0, (share * f64::from(count) * 2.4).sin_cos());
        let level = (1.0 - height * height).sqrt();
        let sphere = Shape::sphere([level * cos, height, level * sin], 1.5 / f64::from(count).sqrt());
        scene.add(sphere, Material::plastic(Color::new(share as f32, 0.4, 0.2)));
    }
    scene
}

fn time_scene(size: &str, mut scene: Scene, renderer: &mut Renderer) -> Result<(), Error> {
    let (assets, name) = (Assets::default(), |call: &str| format!("{size}_{call}"));
    time(&name("render"), |_| renderer.render(&scene))?;
    time(&name("pack"), |_| PackedScene::new(&scene, &assets))?;
    let packed = PackedScene::new(&scene, &assets)?;
    let film = renderer.film(&packed)?;
    time(&name("film"), |_| renderer.film(&packed))?;
    time(&name("to_rgba8"), |_| Ok(film.to_rgba8(&scene)))?;
    time(&name("to_toml"), |_| Ok(scene.to_toml()))?;

    let pixel = |turn: u32| [110 + turn % 100, 40 + turn / 100 % 100];
    let ray = |turn: u32| packed.view().ray(pixel(turn)[0].into(), pixel(turn)[1].into());
    let rays: Vec<Ray> = (0..10_000).map(ray).collect();
    time(&name("cast"), |turn| Ok(packed.cast(ray(turn).origin, ray(turn).direction)))?;
    time(&name("cast_all_10000"), |_| Ok(packed.cast_all(&rays)))?;
    time(&name("inspect"), |turn| Ok(packed.inspect(pixel(turn)[0], pixel(turn)[1], 0)))?;

    time(&name("with_camera"), |turn| {
        scene.camera.fov = 30.0 + f64::from(turn % 9);
        packed.with(&scene, &assets)
    })?;
    time(&name("with_moved_shape"), |turn| {
        scene.objects[0].shape = Shape::sphere([0.0, f64::from(turn % 9) / 9.0, 0.0], 0.1);
        packed.with(&scene, &assets)
    })
}

fn time<T>(name: &str, mut call: impl FnMut(u32) -> Result<T, Error>) -> Result<(), Error> {
    let (start, mut turns) = (Instant::now(), 0);
    while start.elapsed() < BUDGET {
        black_box(call(turns)?);
        turns += 1;
    }
    println!("@call_{name}={:.9}", start.elapsed().as_secs_f64() / f64::from(turns));
    Ok(())
}
