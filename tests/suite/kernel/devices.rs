//! The choice of adapter, a caller's own device, and devices that fail.

use std::ops::ControlFlow;

use raylume::render::{GpuError, adapters};
use raylume::{Error, Shape, wgpu};

use super::*;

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
    let (best, auto) = (&adapters()[0], Renderer::new(&options(BackendChoice::Auto)).unwrap());
    assert_eq!((auto.backend() == Backend::Gpu, auto.fallback()), (best.hardware, None));
    with_renderer(Backend::Gpu, |gpu| assert_eq!((gpu.backend(), gpu.device()), (Backend::Gpu, &*best.name)));
}

#[test]
fn a_scene_past_the_devices_limit_is_an_error_and_the_next_one_renders() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    let (mut renderer, mut crowd) = (on_device(own_device(limits)).unwrap(), sky_only());
    for x in 0..1000 {
        crowd.add(Shape::sphere([x.into(), 0.0, 0.0], 0.5), "matte");
    }
    let error = renderer.render(&crowd).unwrap_err();
    assert!(matches!(error, Error::Gpu(GpuError::TooLarge { .. })) && error.to_string().contains("--backend cpu"));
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
