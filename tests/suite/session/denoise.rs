//! The denoiser: what it removes, what it keeps, and that every kind of output gets the same picture.

use std::ops::ControlFlow;

use raylume::output::Band;
use raylume::{Film, RendererOptions};

use super::*;
use crate::kernel::{largest_difference, render, rgb};

/// A ball and a glass one on a chequered floor, in the light of a wide lamp and the sky.
pub const YARD: &str = "render = { width = 64, height = 56, samples = 4, denoise = true, integrator = 'path' }
    camera = { position = [0, 2.5, 5], target = [0, 0.5, 0], fov = 35 }
    sky = { color = [0.5, 0.55, 0.6], light = 1 }
    lights = [{ position = [-3, 4, 1], radius = 2, intensity = 0.6 }]
    planes = [{ pattern = 'checker', pattern_scale = 0.5, material = { color = [0.8, 0.8, 0.8], specular = 0 } }]
    spheres = [
        { center = [-0.6, 0.7, 0], radius = 0.7, material = { color = [0.9, 0.5, 0.2], specular = 0 } },
        { center = [0.9, 0.5, 0.5], radius = 0.5, material = 'glass' },
    ]";

/// A closed room with a glowing panel. All but a little of its light is indirect.
const ROOM: &str = "render = { width = 48, height = 48, samples = 16, integrator = 'path', max_depth = 5 }
    camera = { position = [0, 1, 2.9], target = [0, 0.6, 0], fov = 40 }
    lights = []
    materials.wall = { color = [0.7, 0.7, 0.7], diffuse = 1, specular = 0 }
    boxes = [
        { center = [0, 1.5, 0], size = [4, 3, 6], material = 'wall' },
        { center = [0, 0.5, 0], size = [0.8, 0.98, 0.8], rotate = [0, 30, 0], material = 'wall' },
        { center = [0.5, 2.7, 0], size = [1, 0.02, 1], material = { emission = [8, 7, 6] } },
    ]";

fn traced(scene: &Scene, samples: u32, seed: u32, denoise: bool) -> Film {
    let mut scene = scene.clone();
    scene.render.samples = samples;
    scene.render.seed = seed;
    scene.render.denoise = Some(denoise);
    render(Backend::Cpu, &scene)
}

fn mean_squared_error(film: &Film, truth: &Film) -> f32 {
    let pairs = film.pixels().iter().zip(truth.pixels());
    pairs.map(|(&own, &right)| Vec4::from(own).distance_squared(right.into())).sum::<f32>() / film.pixels().len() as f32
}

fn total(film: &Film) -> Vec4 {
    film.pixels().iter().copied().map(Vec4::from).sum()
}

#[test]
fn a_room_loses_most_of_its_error_and_flicker_and_none_of_its_light() {
    let scene = Scene::from_toml(ROOM).unwrap();
    let truth = traced(&scene, 256, 9, false);
    for (samples, factor) in [(1, 20.0), (8, 8.0)] {
        let noisy = [0, 1].map(|seed| traced(&scene, samples, seed, false));
        let denoised = [0, 1].map(|seed| traced(&scene, samples, seed, true));
        let gain = mean_squared_error(&noisy[0], &truth) / mean_squared_error(&denoised[0], &truth);
        assert!(gain > factor, "the error of {samples} samples fell {gain} times");
        let steadier = mean_squared_error(&noisy[0], &noisy[1]) / mean_squared_error(&denoised[0], &denoised[1]);
        assert!(steadier > factor, "the flicker of {samples} samples fell {steadier} times");
        let kept = total(&denoised[0]) / total(&noisy[0]);
        assert!(kept.abs_diff_eq(Vec4::ONE, 0.03), "{samples} samples kept {kept} of their light");
    }
}

#[test]
fn a_texture_of_single_pixels_and_a_hard_shadow_stay_sharp() {
    // Each square is a pixel. The slab is out of sight, and shades the left half from the sun and in part from the sky.
    let text = "render = { width = 32, height = 32, integrator = 'path' }
        camera = { position = [0, 1, 0], target = [0, 0, 0], up = [0, 0, 1], ortho_height = 32 }
        sky = { color = [0.3, 0.3, 0.3] }
        lights = [{ type = 'directional', direction = [0, -1, 0] }]
        planes = [{ pattern = 'checker', material = { color = 'white', specular = 0 } }]
        boxes = [{ center = [20, 30, 0], size = [40, 1, 40], material = { specular = 0 } }]";
    let scene = Scene::from_toml(text).unwrap();
    // Patterns are filtered by the number of samples, so the truth is a mean of pictures with the same number.
    let films: Vec<_> = (1..=16).map(|seed| traced(&scene, 16, seed, false)).collect();
    let green = |index: usize| films.iter().map(|film| film.pixels()[index][1]).sum::<f32>() / 16.0;
    let truth: Vec<_> = (0..32 * 32).map(green).collect();
    let row = &truth[16 * 32..][..32];
    assert!((row[0] / row[1]).ln().abs() > 1.0 && (row[15] / row[17]).ln().abs() > 1.0, "{row:?}");
    // Blurring the squares or the shadow's edge would put pixels off by a factor of 2 or more.
    let errors = |denoise| -> Vec<f32> {
        let film = traced(&scene, 16, 0, denoise);
        film.pixels().iter().zip(&truth).map(|(own, right)| (own[1] / right).ln().abs()).collect()
    };
    let [noisy, denoised] = [false, true].map(errors);
    assert!(denoised.iter().all(|&error| error < 2f32.ln()), "{denoised:?}");
    assert!(denoised.iter().sum::<f32>() < 0.8 * noisy.iter().sum::<f32>());
}

#[test]
fn a_catchers_shadow_is_smoothed_and_clear_and_opaque_pixels_stay_so() {
    let text = "render = { width = 48, height = 48, transparent = true, ao_samples = 1 }
        camera = { position = [0, 1.5, 6], target = [0, 1, 0], fov = 35 }
        sky = { color = 'white', light = 1 }
        lights = []
        planes = [{ material.kind = 'shadow' }]
        spheres = [{ center = [0, 1, 0], radius = 1, material = 'matte' }]";
    let scene = Scene::from_toml(text).unwrap();
    let truth = traced(&scene, 256, 9, false);
    let [noisy, denoised] = [false, true].map(|denoise| traced(&scene, 8, 0, denoise));
    let floor_error = |film: &Film| -> f32 {
        let pairs = film.pixels().iter().zip(truth.pixels()).skip(39 * 48);
        pairs.map(|(own, right)| (own[3] - right[3]).powi(2)).sum()
    };
    assert!(floor_error(&noisy) > 4.0 * floor_error(&denoised), "{}", floor_error(&noisy) / floor_error(&denoised));
    for (index, (own, right)) in denoised.pixels().iter().zip(truth.pixels()).enumerate().take(17 * 48) {
        let around = [index.saturating_sub(48), index.saturating_sub(1), index + 1, index + 48];
        if right[3] == 0.0 || right[3] == 1.0 && around.iter().all(|&other| truth.pixels()[other][3] == 1.0) {
            assert_eq!(own[3], right[3], "at {index}");
            assert!(own[3] == 1.0 || rgb(own) == Vec3::ZERO, "at {index}");
        }
    }
}

#[test]
fn threads_and_the_kind_of_output_change_no_pixel() {
    let mut scene = Scene::from_toml(YARD).unwrap();
    scene.render.width = 20;
    scene.render.height = 100;
    // The later samples trace no guides.
    scene.render.samples = 40;
    let packed = pack(&scene);
    let [mut one, mut three] = [1, 3].map(|threads| {
        Renderer::new(&RendererOptions { threads: Some(threads), ..options(BackendChoice::Cpu) }).unwrap()
    });
    let whole = three.film(&packed).unwrap();
    assert_eq!(one.film(&packed).unwrap(), whole);

    // With no time budget the bands are as low as can be.
    let bands = SessionOptions { aovs: vec![Aov::Albedo], ..SessionOptions::default() };
    let mut pixels = Vec::new();
    poll_to_the_end(&mut Session::new(&mut one, &packed, bands).unwrap(), |session| {
        let band = session.band().unwrap();
        assert_eq!((band.top * band.width) as usize, pixels.len());
        assert_eq!(session.aovs().albedo().unwrap().len(), band.pixels.len());
        pixels.extend_from_slice(band.pixels);
    })
    .unwrap();
    assert_eq!(pixels, whole.pixels());

    let mut session = Session::new(&mut one, &packed, progressive()).unwrap();
    poll_to_the_end(&mut session, |_| {}).unwrap();
    assert!(largest_difference(session.film().unwrap(), &whole) < 2e-3);
}

#[test]
fn a_later_range_of_samples_has_guides_too() {
    let mut scene = Scene::from_toml(YARD).unwrap();
    scene.render.samples = 64;
    let mut pixels = Vec::new();
    let mut keep = |band: Band<'_>| {
        pixels.extend(band.pixels.iter().map(rgb));
        Ok(())
    };
    let mut go_on = |_| ControlFlow::Continue(());
    with_renderer(Backend::Cpu, |renderer| renderer.stream(&pack(&scene), 48..56, &mut go_on, &mut keep)).unwrap();
    let truth = traced(&scene, 64, 9, true);
    let error: f32 = pixels.iter().zip(truth.pixels()).map(|(own, right)| own.distance_squared(rgb(right))).sum();
    assert!(error / (pixels.len() as f32) < 1.5 * mean_squared_error(&traced(&scene, 8, 0, true), &truth));
}

#[test]
fn both_back_ends_gather_the_same_guides_and_variance() {
    let mut scene = Scene::from_toml(&YARD.replace("'path'", "'whitted', ao_samples = 1")).unwrap();
    crate::kernel::assert_backends_agree("denoised", &scene);
    // On the GPU a sample with so many rays takes several passes.
    scene.render.ao_samples = 130;
    scene.render.width = 24;
    scene.render.height = 24;
    crate::kernel::assert_backends_agree("denoised-in-passes", &scene);
}

#[test]
fn annotations_are_drawn_after_denoising() {
    let (scene, plain) = figure(false);
    let (_, packed) = figure(true);
    let mut drawn = vec![[0.0; 4]; (scene.render.width * scene.render.height) as usize];
    plain.annotate(0, &mut drawn);
    assert!(drawn.iter().any(|pixel| pixel[3] == 1.0));
    with_renderer(Backend::Cpu, |renderer| {
        let whole = renderer.film(&packed).unwrap();
        let mut session = Session::new(renderer, &packed, progressive()).unwrap();
        poll_to_the_end(&mut session, |_| {}).unwrap();
        for film in [&whole, session.film().unwrap()] {
            assert!(film.pixels().iter().zip(&drawn).all(|(own, drawn)| drawn[3] < 1.0 || own == drawn));
        }
    });
}

#[test]
fn the_albedo_channel_has_each_surfaces_own_colour() {
    let text = "render = { width = 4, height = 1, samples = 1 }
        camera = { position = [0, 0, 5], target = [0, 0, 0], ortho_height = 1 }
        planes = [{ point = [0, 0, 3], normal = [0, 0, 1], material.kind = 'shadow' }]
        spheres = [
            { center = [-1.5, 0, 0], radius = 0.4, material = { color = [0.8, 0.4, 0], diffuse = 0.5, specular = 0 } },
            { center = [-0.5, 0, 0], radius = 0.4, material = { kind = 'pbr', color = [0.9, 0.6, 0.3], metallic = 1 } },
            { center = [0.5, 0, 0], radius = 0.4, material = { color = 'white', transparency = 1, ior = 1.5 } },
        ]";
    for integrator in ["'whitted'", "'path'"] {
        let scene = Scene::from_toml(&text.replace("samples = 1", &format!("integrator = {integrator}"))).unwrap();
        let options = SessionOptions { aovs: vec![Aov::Albedo], samples: Some(0..0), ..progressive() };
        with_renderer(Backend::Cpu, |renderer| {
            let mut session = Session::new(renderer, &pack(&scene), options).unwrap();
            poll_to_the_end(&mut session, |_| {}).unwrap();
            let expected = [[0.4, 0.2, 0.0, 1.0], [0.9, 0.6, 0.3, 1.0], [1.0; 4], [0.0; 4]];
            assert_same_but_for_rounding(session.aovs().albedo().unwrap(), &expected);
        });
    }
}
