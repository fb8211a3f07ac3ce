//! The choice of adapter, a caller's own device, and devices that fail.

use std::ops::ControlFlow;

use raylume::render::{Adapter, GpuError};
use raylume::{Error, Shape, wgpu};

use super::*;
use crate::cli::{Desk, assert_one_error};

fn own_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}

fn on_device((device, queue): (wgpu::Device, wgpu::Queue)) -> Result<Renderer, Error> {
    Renderer::with_device(device, queue, &options(BackendChoice::Gpu))
}

fn sky_only() -> Scene {
    stage([8, 8], DVec3::Z, DVec3::ZERO, "sky.color = 'white'")
}

#[test]
fn auto_takes_only_hardware() {
    let best = &Adapter::all()[0];
    let auto = Renderer::interactive(&options(BackendChoice::Auto)).unwrap();
    assert_eq!((auto.backend() == Backend::Gpu, auto.fallback()), (best.hardware, None));
    with_renderer(Backend::Gpu, |gpu| assert_eq!((gpu.backend(), gpu.device()), (Backend::Gpu, &*best.name)));
}

#[test]
fn a_device_is_chosen_by_its_number_or_name() {
    let desk = Desk::new();
    let listed = desk.run("devices");
    for (number, adapter) in Adapter::all().iter().enumerate() {
        assert!(listed.contains(&format!("gpu {number}: {}", adapter.name)), "{listed}");
    }
    let best = &Adapter::all()[0].name;
    let stats = desk.json("render --preset single --size 8x8 -o out.png --stats - --device 0");
    assert_eq!((&stats["backend"], &stats["device"]), (&"gpu".into(), &best.as_str().into()));
    assert!(desk.run("devices --device 0").contains(&format!("--device 0 picks gpu: {best}")));
    for command in ["render --preset single -o out.png", "check --preset single", "bench --preset single"] {
        let output = desk.command(&format!("{command} --device abacus")).output().unwrap();
        assert_one_error(&output, &["abacus", &format!("0: {best}")]);
    }
}

#[test]
fn a_scene_past_the_devices_limit_is_an_error_and_the_next_one_renders() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    let (mut renderer, mut crowd) = (on_device(own_device(limits)).unwrap(), sky_only());
    for x in 0..1000 {
        crowd.add(Shape::sphere([x.into(), 0.0, 0.0], 0.5), "matte");
    }
    let error = renderer.render(&crowd).unwrap_err();
    assert!(matches!(error, Error::Gpu(GpuError::TooLarge { .. })) && error.to_string().contains("the CPU back end"));
    assert_eq!(renderer.render(&sky_only()).unwrap().pixels(), [[1.0; 4]; 64]);
}

#[test]
fn a_device_with_too_few_bindings_is_an_error() {
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..Default::default() };
    assert!(matches!(on_device(own_device(limits)), Err(Error::Gpu(GpuError::Refused(_)))));
}

#[test]
fn a_device_lost_in_mid_render_gives_an_error_and_no_picture() {
    // With one sample it goes before any work; with many, between submissions.
    for (samples, lost_from) in [(1, 0.0), (2000, 1e-6)] {
        let (device, queue) = own_device(wgpu::Limits::default());
        let mut renderer = on_device((device.clone(), queue)).unwrap();
        renderer.render(&sky_only()).unwrap();
        let mut destroy = |share: f32| {
            if share >= lost_from {
                device.destroy();
            }
            ControlFlow::Continue(())
        };
        let result = renderer.stream(&pack(&sky_only()), 0..samples, &mut destroy, &mut |_| panic!("a band arrived"));
        assert!(matches!(result, Err(Error::Gpu(GpuError::Lost))), "{result:?}");
        assert!(matches!(renderer.render(&sky_only()), Err(Error::Gpu(GpuError::Lost))));
    }
}

#[test]
fn a_device_lost_between_bands_gives_an_error() {
    let ((device, queue), mut scene) = (own_device(wgpu::Limits::default()), sky_only());
    (scene.render.width, scene.render.height) = (2048, 1032);
    let (mut renderer, mut bands) = (on_device((device.clone(), queue)).unwrap(), 0);
    let result = renderer.stream(&pack(&scene), 0..1, &mut |_| ControlFlow::Continue(()), &mut |_| {
        bands += 1;
        Ok(())
    });
    assert!(result.is_ok() && bands == 2);
    let mut destroy = |share: f32| {
        if share > 0.99 {
            device.destroy();
        }
        ControlFlow::Continue(())
    };
    let result = renderer.stream(&pack(&scene), 0..1, &mut destroy, &mut |band| {
        assert_eq!(band.top, 0);
        Ok(())
    });
    assert!(matches!(result, Err(Error::Gpu(GpuError::Lost))), "{result:?}");
}

#[test]
fn an_image_past_the_devices_limit_is_an_error() {
    let limits = wgpu::Limits { max_texture_dimension_2d: 8, ..Default::default() };
    let (scene, assets) = models::staged_gallery("");
    let result = on_device(own_device(limits)).unwrap().film(&PackedScene::new(&scene, &assets).unwrap());
    assert!(matches!(result, Err(Error::Gpu(GpuError::ImageTooLarge { side: 9, limit: 8 }))));
}

#[test]
fn a_poster_needs_no_large_buffer() {
    let limits = wgpu::Limits { max_buffer_size: 33 << 20, ..Default::default() };
    let (mut renderer, mut scene) = (on_device(own_device(limits)).unwrap(), sky_only());
    (scene.render.width, scene.render.height) = (16_384, 16_384);
    let result = renderer.stream(&pack(&scene), 0..1, &mut |_| ControlFlow::Continue(()), &mut |band| {
        assert!(band.pixels.iter().all(|pixel| *pixel == [1.0; 4]));
        if band.top == 0 { Ok(()) } else { Err(Error::Cancelled) }
    });
    assert!(matches!(result, Err(Error::Cancelled)), "{result:?}");
}

#[test]
fn the_gpu_reports_the_parts_of_its_time() {
    with_renderer(Backend::Gpu, |gpu| {
        let stats = gpu.stream(&pack(&sky_only()), 0..50, &mut |_| ControlFlow::Continue(()), &mut |_| Ok(())).unwrap();
        let read_back = stats.read_back_time().unwrap();
        assert!(
            stats.gpu_time().is_none_or(|tracing| !tracing.is_zero() && tracing + read_back <= stats.time),
            "{stats:?}"
        );
        assert!(!gpu.compile_time().is_zero());
    });
}

/// Software Vulkan's memory is the process's own, so the test runs again in a process that may have little.
#[cfg(target_os = "linux")]
#[test]
fn a_full_device_gives_an_error_and_works_again_once_there_is_room() {
    const CAPPED: &str = "RAYLUME_TEST_MEMORY_IS_CAPPED";
    if std::env::var_os(CAPPED).is_none() {
        let mut capped = std::process::Command::new("sh");
        capped.args(["-c", r#"ulimit -d 4000000 && exec "$0" a_full_device"#]).env(CAPPED, "1");
        let output = capped.arg(std::env::current_exe().unwrap()).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
        return;
    }
    let software = wgpu::RequestAdapterOptions { force_fallback_adapter: true, ..Default::default() };
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&software)).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let (mut renderer, mut scene) = (on_device((device.clone(), queue)).unwrap(), sky_only());
    renderer.render(&scene).unwrap();
    (scene.render.width, scene.render.height) = (1920, 1080);
    let packed = pack(&scene);

    let room_for_the_host = std::hint::black_box(vec![0_u8; 16 << 20]);
    let take_memory = || {
        let (scope, usage) = (device.push_error_scope(wgpu::ErrorFilter::OutOfMemory), wgpu::BufferUsages::STORAGE);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 16 << 20,
            usage,
            mapped_at_creation: false,
        });
        pollster::block_on(scope.pop()).is_none().then_some(buffer)
    };
    let taken: Vec<_> = std::iter::from_fn(take_memory).take(1000).collect();
    drop(room_for_the_host);
    let result = renderer.stream(&packed, 0..1, &mut |_| ControlFlow::Continue(()), &mut |_| panic!("a band arrived"));
    assert!(matches!(result, Err(Error::Gpu(GpuError::OutOfMemory))), "{result:?}");

    drop(taken);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert!(renderer.film(&packed).unwrap().pixels().iter().all(|pixel| *pixel == [1.0; 4]));
}
