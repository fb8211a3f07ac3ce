//! Past a limit, Raylume refuses at once. Below it, memory follows the job.

use std::fs::File;

use raylume::render::BackendChoice;
use raylume::{Renderer, RendererOptions};

use crate::cli::{Desk, assert_one_error};
use crate::random_scene::Dice;

#[test]
fn each_limit_is_refused_under_a_cap_on_memory_and_processor_time() {
    let desk = Desk::new();
    desk.put("lights.toml", &"[[lights]]\n".repeat(257));
    desk.put("lists.toml", &format!("spheres = {}", "[".repeat(100_000)));
    desk.put("tables.toml", &format!("camera = {}", "{a=".repeat(100_000)));
    desk.put("keys.toml", &format!("[{}a]", "a.".repeat(100_000)));
    desk.put("count.xyz", "4000000000\n\nH 0 0 0\n");
    desk.put("cell.xyz", "1\nLattice=\"1 0 0 0 1 0 0 0 1\"\nH 0 0 0\n");
    for name in ["huge.toml", "line.xyz"] {
        File::create(desk.path(name)).unwrap().set_len(1 << 33).unwrap();
    }
    for (options, part) in [
        ("ball.toml --size 32769x1", "32768"),
        ("ball.toml --samples 65537", "65536"),
        ("ball.toml --set render.max_depth=65", "64"),
        ("ball.toml --set render.shadow_samples=1025", "1024"),
        ("ball.toml --set render.ao_samples=1025", "1024"),
        ("ball.toml --set spheres.0.radius=1e16", "1e15"),
        ("lights.toml", "256"),
        ("lists.toml", "lists.toml:1"),
        ("tables.toml", "tables.toml:1"),
        ("keys.toml", "keys.toml:1"),
        ("huge.toml", "64 MiB"),
        ("count.xyz", "100000000"),
        ("line.xyz", "line.xyz"),
        ("cell.xyz --set models.0.replicate=1000,1000,1000", "100000000"),
    ] {
        let script = format!("ulimit -d 262144 -t 1; raylume render {options} --backend cpu --threads 2 -o out.png");
        assert_one_error(&desk.shell(&script).output().unwrap(), &[part]);
    }
}

#[test]
fn inline_shapes_take_little_more_memory_than_their_text() {
    let desk = Desk::new();
    let sphere = |x| {
        format!("[[spheres]]\ncenter = [{x}, 0.125, -7.25]\nradius = 0.5\nmaterial = {{ color = [0.1, 0.2, 0.3] }}\n")
    };
    desk.put("many.toml", &(0..50_000).map(sphere).collect::<String>());
    let peak = desk.peak_memory("info many.toml --threads 2 > info.txt");
    assert!(peak < 90.0, "{peak} MiB");
}

#[test]
fn scenes_of_any_scale_hold_no_nan() {
    let mut renderer = Renderer::new(&RendererOptions { backend: BackendChoice::Cpu, ..Default::default() }).unwrap();
    for seed in 0..400 {
        let mut scene = Dice::new(seed).scene();
        scene.models.clear();
        scene.render.width = 16;
        scene.render.height = 12;
        scene.render.samples = 2;
        let film = renderer.render(&scene).unwrap();
        assert!(film.pixels().as_flattened().iter().all(|value| value.is_finite()), "seed {seed}\n{}", scene.to_toml());
    }
}
