//! Whole pictures: the two back ends, threads, layers, alpha and the inspector.

use raylume::pack::Layer;
use raylume::scene::Opened;

use super::*;

/// Every kind of light and of lobe.
fn gallery() -> Scene {
    let text = format!(
        "sky = {{ map = 'studio', intensity = 0.2 }}
        lights = [
            {{ position = [-3, 4, 1], radius = 0.1, intensity = 0.4 }},
            {{ type = 'area', position = [2, 3, 2], direction = [-1, -2, -1], size = [2, 1], intensity = 0.3 }},
            {{ type = 'directional', direction = [1, -2, 1], intensity = 0.3, angular_radius = 3 }},
            {{ type = 'ambient', intensity = 0.05 }},
        ]
        spheres = [
            {{ center = [-1.2, 0.7, 0], radius = 0.7, material = {{ {GLASS}, dispersion = 0.5 }} }},
            {{ center = [-0.7, 0.5, 0.4], radius = 0.4, material = {{ preset = 'water', absorption_distance = 0.3 }} }},
            {{ center = [0.6, 0.5, -0.5], radius = 0.5, material = {{ kind = 'pbr', preset = 'gold', roughness = 0.4 }} }},
            {{ center = [0.5, 0.3, 1], radius = 0.3, material = {{ opacity = 0.5 }} }},
            {{ center = [0, 1.6, 0], radius = 0.1, material = {{ emission = [20, 10, 5] }} }},
        ]
        boxes = [{{ center = [1.8, 0.4, 0], size = [0.5, 0.8, 0.5], material = {{ emission = [0, 0.5, 1] }} }}]
        cylinders = [{{ from = [-2, 0.1, 1.5], to = [0, 0.1, 1.8], radius = 0.1, material = {{ emission = [1, 0, 0] }} }}]
        planes = [{{ point = [0, 0, 0], normal = [0, 1, 0], material = {{ color = [0.6, 0.6, 0.6], {MATTE} }} }}]"
    );
    traced([80, 48], 10, [0.0, 3.0, 5.0], [0.0, 0.4, 0.0], &text)
}

fn compare(scene: Scene) -> Difference {
    Opened::new(scene).unwrap().compare_backends(&RendererOptions::default(), |_| ()).unwrap()
}

#[test]
fn the_back_ends_agree_and_a_bias_of_three_percent_would_show() {
    let scene = gallery();
    let difference = compare(scene.clone());
    assert!(difference.agrees(), "{difference}");

    let mut brighter = scene.clone();
    brighter.render.exposure = 1.03f32.log2();
    let mut reseeded = scene.clone();
    reseeded.render.seed = 1;
    let [right, other] = [&scene, &reseeded].map(|scene| render(Backend::Cpu, scene));
    let agrees = |picture: Vec<u8>| Difference::within_noise(&right.to_rgba8(&scene), &picture, 80).agrees();
    assert!(agrees(other.to_rgba8(&scene)));
    assert!(!agrees(render(Backend::Gpu, &scene).to_rgba8(&brighter)));
}

#[test]
fn the_back_ends_agree_on_glowing_textures_and_a_shadow_catcher() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("card.obj");
    let card = "mtllib card.mtl\nusemtl a\nv -1 1 -1\nv 1 1 -1\nv 1 1 1\nv -1 1 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    std::fs::write(&path, card).unwrap();
    std::fs::write(path.with_extension("mtl"), "newmtl a\nKd 0 0 0\nKe 1 1 1\nmap_Ke card.png\n").unwrap();
    let stripe = |x: u32, _| image::Rgb(if x < 32 { [255, 0, 0] } else { [0, 0, 255] });
    image::RgbImage::from_fn(64, 64, stripe).save(path.with_extension("png")).unwrap();

    // Each half of the card gives half of its form factor, 0.5541.
    let mut scene = from_above(1e-3, [0.0; 2], 0.5, 32, 64, WHITE_FLOOR);
    scene.models.push(raylume::scene::Model::new(path));
    assert_mean(CPU, &scene, [0.277, 0.0, 0.277], 0.015);

    let ground = "planes = [{ point = [0, 0, 0], normal = [0, 1, 0], material = { kind = 'shadow' } }]";
    let ball = "spheres = [{ center = [1.5, 0.5, 1], radius = 0.5 }]";
    let mut staged = traced([64, 40], 8, [0.0, 3.0, 6.0], [0.0; 3], &format!("sky.map = 'studio'\n{ground}\n{ball}"));
    staged.models = scene.models;
    staged.render.transparent = true;
    staged.camera.aperture = 0.1;
    let difference = compare(staged);
    assert!(difference.agrees(), "{difference}");
}

#[test]
fn a_shadow_catcher_is_clear_in_the_open_and_black_in_full_shadow() {
    let text = "lights = [{ type = 'directional', direction = [1, -1, 0], angular_radius = 0 }]
        planes = [{ point = [0, 0, 0], normal = [0, 1, 0], material = { kind = 'shadow' } }]
        spheres = [{ center = [-3, 3, 0], radius = 0.5 }]";
    let mut scene = from_above(3.0, [0.0; 2], 1.0, 9, 4, text);
    scene.render.transparent = true;
    let film = render(Backend::Cpu, &scene);
    assert_eq!((film.pixel(0, 0), film.pixel(4, 4)), (Some([0.0; 4]), Some([0.0, 0.0, 0.0, 1.0])));
}

#[test]
fn threads_and_bands_change_no_pixel() {
    let packed = pack(&gallery());
    let with_threads = |threads| {
        let options = RendererOptions { threads: Some(threads), ..options(BackendChoice::Cpu) };
        Renderer::new(&options).unwrap().film(&packed).unwrap()
    };
    assert!(with_threads(1) == with_threads(3));
}

#[test]
fn layers_add_up() {
    let packed = pack(&gallery());
    let film = |packed: &PackedScene| with_renderer(Backend::Cpu, |renderer| renderer.film(packed)).unwrap();
    let layers = Vec::from_iter((0..4).map(Layer::Light).chain([Layer::Base]).map(|layer| film(&packed.layer(layer))));
    assert!(layers.iter().all(|layer| mean(layer).max_element() > 1e-3));
    for (index, pixel) in film(&packed).pixels().iter().enumerate() {
        let sum: Vec3 = layers.iter().map(|layer| rgb(&layer.pixels()[index])).sum();
        assert!(sum.abs_diff_eq(rgb(pixel), 1e-4 * (1.0 + sum.max_element())), "{sum} is not {pixel:?}");
    }
}

#[test]
fn the_inspector_lists_the_paths_that_make_a_pixel() {
    let scene = gallery();
    let packed = pack(&scene);
    let film = render(Backend::Cpu, &scene);
    for (x, y) in [(24, 20), (40, 40), (48, 18)] {
        let trees = Vec::from_iter((0..packed.samples()).map(|sample| packed.inspect(x, y, sample)));
        let rays = || trees.iter().flat_map(|tree| &tree.rays);
        let sum: Vec3 = rays().map(|ray| Vec3::from(ray.contribution)).sum();
        assert!((sum / trees.len() as f32).abs_diff_eq(rgb(&film.pixel(x, y).unwrap()), 1e-3));
        assert!(rays().any(|ray| ray.lobe.is_some()));
    }
    let off_the_floor = &packed.inspect(60, 46, 0).rays[1];
    assert_eq!(off_the_floor.lobe, Some("diffuse"));
    assert!(
        (off_the_floor.pdf.unwrap() - off_the_floor.ray.direction.y as f32 * std::f32::consts::FRAC_1_PI).abs() < 1e-4
    );
    assert!(Vec3::from(off_the_floor.throughput).abs_diff_eq(Vec3::splat(0.6), 1e-5));
}

#[test]
fn a_path_too_long_for_a_software_driver_is_taken_in_several_passes() {
    // Each of the hundreds of ghosts that a ray passes is another traversal of them all.
    let mut scene = traced([8, 8], 1, [0.0, 0.0, 9.0], [0.0; 3], "sky.color = 'white'");
    let ghost = Material { color: Color::BLACK, specular: 0.0, transparency: 1.0, ior: 1.0, ..Material::default() };
    for index in 0..240 {
        let color = Color::new(0.999, 0.998, 0.997);
        scene.add(raylume::Shape::sphere([0.0; 3], 5.0 + f64::from(index) * 0.01), Material { color, ..ghost });
    }
    assert_near(&scene, [0.999f32, 0.998, 0.997].map(|share| share.powi(480)), 1e-3);
}

#[test]
fn the_integrator_brings_its_own_defaults_and_keeps_what_is_given() {
    let read = |text: &str| Scene::from_toml(text).unwrap();
    let by_default = read("render.integrator = 'path'");
    assert_eq!((by_default.render.max_depth, by_default.sky.light, by_default.render.denoises()), (16, 1.0, true));
    let given = read("render = { integrator = 'path', max_depth = 5, denoise = false }\nsky.light = 0");
    assert_eq!((given.render.max_depth, given.sky.light, given.render.denoises()), (5, 0.0, false));
    for scene in [&by_default, &given] {
        assert_eq!(&read(&scene.to_toml()), scene);
    }
    let mut switched = read("");
    switched.set_integrator(Integrator::Path);
    assert_eq!(switched, by_default);
}
