//! Renders on an application's own wgpu device, into its own texture:
//! `cargo run --release --example own_device OUT.png`.

use std::error::Error;
use std::time::Duration;

use raylume::output::Developer;
use raylume::render::{BackendChoice, Output, SessionOptions, Status};
use raylume::scene::{Opened, Preset, Source};
use raylume::{PackedScene, Renderer, RendererOptions, Session, wgpu};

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
        usage: wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let Opened { mut scene, assets, .. } = Source::Preset(Preset::default()).open(&[])?;
    scene.render.width = SIZE.width;
    scene.render.height = SIZE.height;
    scene.render.samples = 4;
    let packed = PackedScene::new(&scene, &assets)?;
    let options = RendererOptions { backend: BackendChoice::Gpu, ..RendererOptions::default() };
    let renderer = Renderer::with_device(device.clone(), queue.clone(), &options)?;

    // The samples are traced, averaged and tone mapped on the device, and no pixel leaves it.
    let output = Output::Texture { texture: texture.clone(), developer: Developer::new(&scene) };
    let mut session = Session::new(renderer, &packed, SessionOptions { output, ..SessionOptions::default() })?;

    // An application steps once a frame and draws with the texture. When its camera moves, it calls `restart`,
    // but only once `samples_done() > 0`, or the texture would freeze for as long as the move lasts.
    while !session.is_finished() {
        if session.step(Duration::from_millis(4))? == Status::Updated {
            eprintln!("{} of {} samples, on {}", session.samples_done(), packed.samples(), session.device());
        }
        std::thread::sleep(Duration::from_millis(8));
    }

    // This one only shows what the texture holds.
    let path = std::env::args_os().nth(1).unwrap_or("texture.png".into());
    let pixels = read(&device, &queue, &texture)?;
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
