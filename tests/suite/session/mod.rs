//! Sessions: stepping without blocking, band by band or progressively, with several channels.

mod denoise;
mod texture;

use std::time::{Duration, Instant};

use raylume::glam::{Vec3, Vec4};
use raylume::render::{Aov, Backend, BackendChoice, GpuError, Output, SessionOptions, Status};
use raylume::scene::{Opened, Source};
use raylume::{Error, PackedScene, Renderer, Scene, Session, wgpu};

use crate::kernel::{BACKENDS, options, pack, with_renderer};

/// The middle pixel sees the ball's nearest point, 4 from the camera.
const BALL: &str = "render = { width = 41, height = 71, samples = 9 }
    camera = { position = [0, 0, 5], target = [0, 0, 0] }
    spheres = [{ radius = 1 }]";

fn ball() -> Scene {
    Scene::from_toml(BALL).unwrap()
}

/// Atoms with a legend, outlines and axes.
fn figure(denoise: bool) -> (Scene, PackedScene) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.xyz"), "3\n\nO 0 0 0\nH 1 0 0\nH 0 1 0\n").unwrap();
    let text = "render = { width = 160, height = 150, samples = 5, exposure = 0.5 }
        models = [{ file = 'a.xyz', color_by = 'x', outline = true, axes = true }]";
    std::fs::write(folder.path().join("a.toml"), text).unwrap();
    let Opened { mut scene, assets, .. } = Source::File(folder.path().join("a.toml")).open(&[]).unwrap();
    scene.render.denoise = Some(denoise);
    let packed = PackedScene::new(&scene, &assets).unwrap();
    assert!(packed.is_annotated());
    (scene, packed)
}

fn own_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

fn progressive() -> SessionOptions {
    SessionOptions { output: Output::Film, ..SessionOptions::default() }
}

/// Steps as an event loop does, with no call that waits, and shows `look` each update.
fn poll_to_the_end(
    session: &mut Session<&mut Renderer>,
    mut look: impl FnMut(&Session<&mut Renderer>),
) -> Result<(), Error> {
    let start = Instant::now();
    loop {
        assert!(start.elapsed() < Duration::from_secs(300), "the session never ended");
        match session.step(Duration::ZERO)? {
            Status::Updated => look(session),
            Status::Waiting => std::thread::sleep(Duration::from_millis(1)),
            Status::Working => {}
            Status::Finished => return Ok(()),
        }
    }
}

#[track_caller]
fn assert_same_but_for_rounding(first: &[[f32; 4]], second: &[[f32; 4]]) {
    assert_eq!(first.len(), second.len());
    for (&first, &second) in first.iter().zip(second) {
        assert!(Vec4::from(first).abs_diff_eq(second.into(), 1e-5), "{first:?} is not {second:?}");
    }
}

#[test]
fn polled_bands_are_the_blocking_picture_with_its_other_channels() {
    let packed = pack(&ball());
    for backend in BACKENDS {
        with_renderer(backend, |renderer| {
            let options = SessionOptions { aovs: vec![Aov::Depth, Aov::Id], ..SessionOptions::default() };
            let mut pixels = Vec::new();
            let mut depths = Vec::new();
            let mut ids = Vec::new();
            poll_to_the_end(&mut Session::new(&mut *renderer, &packed, options).unwrap(), |session| {
                let band = session.band().unwrap();
                assert_eq!((band.top * band.width) as usize, pixels.len());
                assert!(session.aovs().normal().is_none() && session.film().is_none());
                pixels.extend_from_slice(band.pixels);
                depths.extend_from_slice(session.aovs().depth().unwrap());
                ids.extend_from_slice(session.aovs().id().unwrap());
            })
            .unwrap();
            assert!(pixels == renderer.film(&packed).unwrap().pixels(), "on the {backend}");
            assert_eq!([depths.len(), ids.len()], [pixels.len(); 2]);
            assert_eq!([ids[0], ids[ids.len() / 2]], [0, 1]);
            assert!(depths[0] == f32::INFINITY && (depths[depths.len() / 2] - 4.0).abs() < 1e-4);
        });
    }
}

#[test]
fn a_progressive_film_ends_as_the_blocking_one_with_its_annotations() {
    let (_, packed) = figure(false);
    for backend in BACKENDS {
        with_renderer(backend, |renderer| {
            let whole = renderer.film(&packed).unwrap();
            let mut session = Session::new(renderer, &packed, progressive()).unwrap();
            assert!(session.film().is_none());
            let mut counts = Vec::new();
            poll_to_the_end(&mut session, |session| counts.push(session.samples_done())).unwrap();
            assert!(counts.is_sorted() && counts[0] == 1 && counts.ends_with(&[5]), "{counts:?}");
            assert_eq!((session.backend(), session.progress()), (backend, 1.0));
            assert_same_but_for_rounding(session.film().unwrap().pixels(), whole.pixels());
        });
    }
}

#[test]
fn the_cpu_stands_in_while_a_shader_compiles_and_leaves_no_trace() {
    let packed = pack(&ball());
    let mut renderer = Renderer::new(&options(BackendChoice::Gpu)).unwrap();
    let options = SessionOptions { aovs: vec![Aov::Normal], ..progressive() };
    let mut session = Session::new(&mut renderer, &packed, options).unwrap();
    let mut cpu_rays = None;
    while cpu_rays.is_none() && !session.is_finished() {
        session.step(Duration::ZERO).unwrap();
        cpu_rays = session.stats().rays;
    }
    assert!(cpu_rays.is_some() && session.backend() == Backend::Cpu);
    poll_to_the_end(&mut session, |_| ()).unwrap();
    assert_eq!((session.backend(), session.stats().rays), (Backend::Gpu, None));
    let film = session.film().unwrap().clone();
    drop(session);
    assert_same_but_for_rounding(film.pixels(), renderer.film(&packed).unwrap().pixels());
    let normals = film.aovs().normal().unwrap();
    assert!(normals.len() == film.pixels().len() && normals[normals.len() / 2].abs_diff_eq(Vec3::Z, 1e-4));
}

#[test]
fn a_restart_at_any_step_leaves_nothing_of_the_picture_before() {
    let mut scene = ball();
    let before = pack(&scene);
    scene.camera.fov = 20.0;
    let after = before.with(&scene, &Default::default()).unwrap();
    for backend in BACKENDS {
        with_renderer(backend, |renderer| {
            let whole = renderer.film(&after).unwrap();
            let mut session = Session::new(renderer, &before, progressive()).unwrap();
            for steps in 0..6 {
                session.restart(&before, progressive()).unwrap();
                (0..steps).for_each(|_| _ = session.step(Duration::ZERO).unwrap());
                session.restart(&after, progressive()).unwrap();
                poll_to_the_end(&mut session, |_| ()).unwrap();
                assert_same_but_for_rounding(session.film().unwrap().pixels(), whole.pixels());
            }
        });
    }
}

#[test]
fn polling_notices_a_lost_device_and_a_scene_that_is_too_large() {
    let (device, queue) = own_device(wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..Default::default() });
    let mut renderer = Renderer::with_device(device.clone(), queue, &options(BackendChoice::Gpu)).unwrap();
    let mut crowd = ball();
    (0..5000).for_each(|x| _ = crowd.add(raylume::Shape::sphere([x.into(), 0.0, 0.0], 0.5), "matte"));
    let result = poll_to_the_end(&mut Session::new(&mut renderer, &pack(&crowd), progressive()).unwrap(), |_| ());
    assert!(matches!(result, Err(Error::Gpu(GpuError::TooLarge { .. }))), "{result:?}");

    let mut session = Session::new(&mut renderer, &pack(&ball()), progressive()).unwrap();
    let result = poll_to_the_end(&mut session, |session| {
        if session.backend() == Backend::Gpu {
            device.destroy();
        }
    });
    assert!(matches!(result, Err(Error::Gpu(GpuError::Lost))), "{result:?}");
    assert!(matches!(session.step(Duration::ZERO), Err(Error::Gpu(GpuError::Lost))));
}
