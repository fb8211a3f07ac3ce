//! Renders on an application's own wgpu device, into its own texture:
//! `cargo run --release --example own_device OUT.png`.

use std::error::Error;
use std::ops::ControlFlow;

use raylume::output::Developer;
use raylume::render::BackendChoice;
use raylume::scene::{Opened, Preset, Source};
use raylume::{PackedScene, Renderer, RendererOptions, wgpu};

/// A row is a multiple of 256 bytes, as reading a texture back needs.
const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 320, height: 180, depth_or_array_layers: 1 };
const LAYOUT: wgpu::TexelCopyBufferLayout =
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIZE.width), rows_per_image: None };

fn main() -> Result<(), Box<dyn Error>> {
    // An application has these already.
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: SIZE,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let Opened { mut scene, assets, .. } = Source::Preset(Preset::default()).open(&[])?;
    (scene.render.width, scene.render.height, scene.render.samples) = (SIZE.width, SIZE.height, 4);
    let (packed, developer) = (PackedScene::new(&scene, &assets)?, Developer::new(&scene));
    let options = RendererOptions { backend: BackendChoice::Gpu, ..RendererOptions::default() };
    let mut renderer = Renderer::with_device(device.clone(), queue.clone(), &options)?;

    // Each band of linear pixels is developed to sRGB, and goes to its rows of the texture.
    renderer.stream(&packed, 0..packed.samples(), &mut |_| ControlFlow::Continue(()), &mut |band| {
        let mut developed = vec![[0; 4]; band.pixels.len()];
        developer.develop(band.pixels, &mut developed);
        let origin = wgpu::Origin3d { y: band.top, ..wgpu::Origin3d::ZERO };
        let rows = wgpu::Extent3d { height: band.pixels.len() as u32 / band.width, ..SIZE };
        let place = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
        queue.write_texture(place, developed.as_flattened(), LAYOUT, rows);
        Ok(())
    })?;

    // An application would now draw with the texture. This one only shows what it holds.
    let (path, pixels) = (std::env::args_os().nth(1).unwrap_or("texture.png".into()), read(&device, &queue, &texture)?);
    Ok(image::save_buffer(path, &pixels, SIZE.width, SIZE.height, image::ColorType::Rgba8)?)
}

fn read(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Vec<u8>, Box<dyn Error>> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("read-back"),
        size: u64::from(4 * SIZE.width * SIZE.height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: LAYOUT };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, SIZE);
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}
