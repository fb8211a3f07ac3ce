//! Streaming, progress, cancelling, counting and editing.

use std::ops::{ControlFlow, Range};
use std::thread;
use std::time::Duration;

use raylume::render::RenderStats;
use raylume::{Error, Shape};

use super::jumble::Jumble;
use super::*;

fn stream(
    backend: Backend,
    packed: &PackedScene,
    samples: Range<u32>,
    mut progress: impl FnMut(f32) -> ControlFlow<()>,
) -> Result<(Vec<[f32; 4]>, RenderStats), Error> {
    let mut pixels = Vec::new();
    let stats = with_renderer(backend, |renderer| {
        renderer.stream(packed, samples, &mut progress, &mut |band| {
            assert_eq!((band.top * band.width) as usize, pixels.len());
            pixels.extend(band.pixels);
            Ok(())
        })
    })?;
    Ok((pixels, stats))
}

fn carry_on(_: f32) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[test]
fn timing_changes_no_bit_on_the_gpu() {
    let packed = pack(&Jumble::new(1).scene(5));
    let mut shares = Vec::new();
    // Submissions shrink when they seem slow.
    let dawdle = |share| {
        shares.push(share);
        thread::sleep(Duration::from_millis(60));
        carry_on(share)
    };
    let (slow, _) = stream(Backend::Gpu, &packed, 0..2, dawdle).unwrap();
    assert!(shares.is_sorted() && shares[0] == 0.0 && shares[shares.len() - 1] < 1.0, "{shares:?}");
    for _ in 0..3 {
        assert!(stream(Backend::Gpu, &packed, 0..2, carry_on).unwrap().0 == slow);
    }
}

#[test]
fn each_band_starts_as_cautiously_as_the_first() {
    let mut scene = stage([2048, 1536], DVec3::Z, DVec3::ZERO, "sky.color = 'white'");
    scene.render.max_depth = 1;
    let mut rows_done = Vec::new();
    stream(Backend::Gpu, &pack(&scene), 0..2, |share| {
        rows_done.push(share * 1536.0);
        carry_on(share)
    })
    .unwrap();
    let second_band = rows_done.iter().position(|&rows| rows > 1023.99).unwrap();
    let first_step = |start: usize| rows_done[start + 1] - rows_done[start];
    assert!(first_step(second_band) < first_step(0) * 1.01, "{rows_done:?}");
}

/// Each sample meets more catchers than it has slots for at first, and lit surfaces behind them.
#[test]
fn catchers_agree_when_a_sample_takes_many_passes() {
    let settings = "render = { ao_samples = 140, shadow_samples = 100, max_depth = 8 }
        lights = [{ position = [1, 9, 0], radius = 2 }, { position = [-5, 7, 2], radius = 1 }]
        sky = { color = [0.3, 0.4, 0.5], light = 1 }";
    let mut scene = stage([24, 16], [0.0, 5.0, 6.0], [0.0; 3], &format!("{WHITE_FLOOR}\n{settings}"));
    scene.render.samples = 2;
    for height in [0.2, 0.4, 0.6] {
        scene.add(Shape::plane(DVec3::Y * height, DVec3::Y), Material::shadow_catcher());
    }
    scene.add(Shape::sphere([0.0, 1.5, 0.0], 1.0), Material::gold());
    assert_agree("split-catchers", &scene, &render(Backend::Cpu, &scene), &render(Backend::Gpu, &scene));
}

#[test]
fn ranges_of_samples_average_to_the_whole() {
    let packed = pack(&Jumble::new(2).scene(5));
    for backend in BACKENDS {
        let [whole, first, rest] = [0..3, 0..1, 1..3].map(|range| stream(backend, &packed, range, carry_on).unwrap().0);
        for ((whole, first), rest) in whole.into_iter().zip(first).zip(rest) {
            assert!(((Vec4::from(first) + 2.0 * Vec4::from(rest)) / 3.0).abs_diff_eq(whole.into(), 1e-5));
        }
    }
}

#[test]
fn a_renderer_works_on_after_cancelling_or_a_failed_sink() {
    let scene = Jumble::new(3).scene(5);
    let packed = pack(&scene);
    for backend in BACKENDS {
        let before = render(backend, &scene);
        let stop_once_begun = |share| if share > 0.0 { ControlFlow::Break(()) } else { carry_on(share) };
        let samples = if backend == Backend::Gpu { 0..65_536 } else { 0..2 };
        assert!(matches!(stream(backend, &packed, samples, stop_once_begun), Err(Error::Cancelled)));
        with_renderer(backend, |renderer| {
            let failed = renderer.stream(&packed, 0..1, &mut carry_on, &mut |_| Err(Error::Cancelled));
            assert!(failed.is_err() && renderer.film(&packed).unwrap() == before);
        });
    }
}

#[test]
fn the_cpu_counts_each_kind_of_ray() {
    // Each camera ray meets the pane, then the floor. The light below is behind both.
    let lights = "lights = [{ position = [0, 9, 0] }, { type = 'directional' }, { position = [0, -9, 0] }]";
    let mut scene =
        stage([5, 3], [0.0, 2.0, 0.0], [0.0; 3], &format!("{WHITE_FLOOR}\n{lights}\nrender.ao_samples = 3"));
    scene.add(Shape::plane(DVec3::Y, DVec3::Y), Material::glass(Color::WHITE));
    let count = |scene: &Scene| {
        let rays = stream(Backend::Cpu, &pack(scene), 0..2, carry_on).unwrap().1.rays.unwrap();
        [rays.camera, rays.reflection, rays.refraction, rays.shadow, rays.ao]
    };
    assert_eq!(count(&scene), [30, 30, 30, 60 * 5, 60 * 3]);
    scene.render.max_depth = 1;
    assert_eq!(count(&scene), [30, 0, 0, 30 * 5, 30 * 3]);
}

#[test]
fn an_edit_shows_at_once_and_only_a_shape_rebuilds_the_tree() {
    type Edit = fn(&mut Scene);
    let edits: [(Edit, bool); 5] = [
        (|scene| scene.lights.get_mut(0).unwrap().set_position([3.0, 3.0, 3.0]).unwrap(), true),
        (|scene| scene.objects[0].material = Some(Material::gold().into()), true),
        (|scene| scene.camera.position = Some(DVec3::splat(4.0)), true),
        (|scene| scene.render.shadow_floor = 0.0, true),
        (|scene| scene.objects[1].shape = Shape::sphere([0.0; 3], 1.5), false),
    ];
    let (mut scene, assets) = (Jumble::new(4).scene(40), Assets::default());
    let mut packed = pack(&scene);
    for (edit, keeps_tree) in edits {
        let earlier = packed.clone();
        edit(&mut scene);
        packed.update(&scene, &assets).unwrap();
        assert_eq!(packed.shares_geometry_with(&earlier), keeps_tree);
        for backend in BACKENDS {
            let films =
                with_renderer(backend, |renderer| [&earlier, &packed].map(|packed| renderer.film(packed).unwrap()));
            assert!(films[1] != films[0] && films[1] == render(backend, &scene), "on the {backend}");
        }
    }
}
