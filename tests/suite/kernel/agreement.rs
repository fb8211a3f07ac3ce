//! One scene gives one picture: on either back end, any instruction set and any number of threads.

use raylume::render::SimdLevel;
use raylume::scene::Preset;

use super::jumble::Jumble;
use super::*;

fn small(preset: &Preset) -> Scene {
    let mut scene = Scene::from_toml(preset.text).unwrap();
    (scene.render.width, scene.render.height, scene.render.samples) = (128, 72, 2);
    scene
}

fn on_cpu(threads: Option<usize>, simd: Option<SimdLevel>, scene: &Scene) -> Film {
    Renderer::new(&RendererOptions { threads, simd, ..options(BackendChoice::Cpu) }).unwrap().render(scene).unwrap()
}

#[test]
fn the_back_ends_agree_on_every_preset() {
    for preset in Preset::ALL {
        assert_backends_agree(preset.name, &small(preset));
    }
}

#[test]
fn the_back_ends_agree_on_random_scenes() {
    for seed in 0..18 {
        assert_backends_agree(&format!("jumble-{seed}"), &Jumble::new(seed).scene([5, 40, 400][seed as usize % 3]));
    }
}

#[test]
fn the_back_ends_agree_where_a_sample_takes_many_passes() {
    let mut scene = Jumble::new(3).scene(5);
    let settings = &mut scene.render;
    (settings.width, settings.height, settings.ao_samples, settings.shadow_samples) = (24, 18, 150, 75);
    settings.transparent = true;
    assert_backends_agree("passes", &scene);
}

#[test]
fn the_instruction_sets_agree() {
    for scene in [small(&Preset::default()), Jumble::new(1).scene(5), Jumble::new(2).scene(400)] {
        let best = on_cpu(None, None, &scene);
        for level in SimdLevel::available() {
            assert_agree(&level.to_string(), &scene, &best, &on_cpu(None, Some(level), &scene));
        }
    }
}

#[test]
fn the_instruction_sets_agree_on_meshes() {
    let (scene, assets) = super::models::staged_gallery("lights = [{ position = [5, 9, 4] }]\nsky.map = 'studio'");
    let packed = PackedScene::new(&scene, &assets).unwrap();
    let at =
        |simd| Renderer::new(&RendererOptions { simd, ..options(BackendChoice::Cpu) }).unwrap().film(&packed).unwrap();
    for level in SimdLevel::available() {
        assert_agree(&level.to_string(), &scene, &at(None), &at(Some(level)));
    }
}

#[test]
fn threads_and_bands_change_no_bit() {
    // At this width one thread gets bands of 16 rows, and more threads get taller ones.
    let mut scene = Jumble::new(4).scene(40);
    (scene.render.width, scene.render.height, scene.render.samples, scene.camera.fov) = (2100, 70, 1, 3.0);
    let single = on_cpu(Some(1), None, &scene);
    assert!([2, 5].iter().all(|&threads| on_cpu(Some(threads), None, &scene) == single));
}

#[test]
fn the_seed_changes_the_noise_alone() {
    let mut scene = Jumble::new(5).scene(5);
    let mean = |film: &Film| film.pixels().iter().map(rgb).sum::<Vec3>() / film.pixels().len() as f32;
    for backend in BACKENDS {
        let first = render(backend, &scene);
        scene.render.seed ^= 1;
        let second = render(backend, &scene);
        assert!(first != second && mean(&first).abs_diff_eq(mean(&second), 0.005));
    }
}

#[test]
fn inspected_rays_add_up_to_the_pixel() {
    let scene = Jumble::new(6).scene(40);
    let (packed, film) = (pack(&scene), render(Backend::Cpu, &scene));
    let mut largest_tree = 0;
    for (x, y, color) in colors(&film).step_by(7) {
        let trees = [0, 1].map(|sample| packed.inspect(x, y, sample));
        for tree in &trees {
            let sum: Vec3 = tree.rays.iter().map(|ray| Vec3::from(ray.contribution)).sum();
            assert!(sum.abs_diff_eq(rgb(&tree.sample), 1e-5), "{tree:?}");
            assert!(tree.rays[1..].iter().all(|ray| tree.rays[ray.parent.unwrap()].depth + 1 == ray.depth));
            largest_tree = largest_tree.max(tree.rays.len());
        }
        let mean = (rgb(&trees[0].sample) + rgb(&trees[1].sample)) / 2.0;
        assert!(mean.abs_diff_eq(color, 1e-5), "{mean} is not {color} at {x}, {y}");
    }
    assert!(largest_tree > 8);
}
