//! Rendering into a caller's texture, with the display transform on the device.

use raylume::output::{Developer, Difference};
use raylume::scene::Tonemap;
use raylume::wgpu::{TextureFormat, TextureUsages};
use raylume::{Assets, Color};

use super::*;

/// A dark floor, edges, glass with highlights over nothing, and a light far brighter than white.
const RANGE: &str = "render = { width = 64, height = 40, samples = 5 }
    camera = { position = [0, 1, 7], target = [0, 0, 0] }
    lights = [{ position = [2, 5, 6] }]
    spheres = [
        { center = [-2, 0, 0], radius = 0.9, material = 'glass' },
        { center = [0, 0, 0], radius = 0.9, material = 'plastic' },
        { center = [2, 0, 0], radius = 0.9, material = { emission = [9, 3, 0.2] } },
        { center = [0, -21, 0], radius = 20, material = { color = [0.002, 0.01, 0.05] } },
    ]";

/// A program with a device of its own.
struct Application {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
}

impl Application {
    fn new(backend: BackendChoice) -> Self {
        let (device, queue) = own_device(wgpu::Limits::default());
        let renderer = Renderer::with_device(device.clone(), queue.clone(), &options(backend)).unwrap();
        Self { device, queue, renderer }
    }

    fn texture(&self, size: [u32; 2], format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::COPY_SRC,
            view_formats: &[],
        })
    }

    /// Checks that a texture ends up with the pixels of the PNG, to one level.
    #[track_caller]
    fn assert_texture_is_the_png(&mut self, scene: &Scene, packed: &PackedScene, format: TextureFormat) {
        let expected = self.renderer.film(packed).unwrap().to_rgba8(scene);
        let texture = self.texture(packed.size(), format, TextureUsages::RENDER_ATTACHMENT);
        let mut session = Session::new(&mut self.renderer, packed, into(&texture, scene)).unwrap();
        poll_to_the_end(&mut session, |session| assert!(session.film().is_none())).unwrap();
        drop(session);
        let difference = Difference::between(&self.read(&texture), &expected);
        assert!(
            difference.largest <= 1,
            "{difference} in {format:?}, on the {}:\n{}",
            self.renderer.backend(),
            scene.to_toml()
        );
    }

    fn read(&self, texture: &wgpu::Texture) -> Vec<u8> {
        let row_bytes = 4 * texture.width();
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (stride * texture.height()).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let bytes = buffer.get_mapped_range(..).unwrap();
        bytes.chunks(stride as usize).flat_map(|row| &row[..row_bytes as usize]).copied().collect()
    }
}

fn into(texture: &wgpu::Texture, scene: &Scene) -> SessionOptions {
    let output = Output::Texture { texture: texture.clone(), developer: Developer::new(scene) };
    SessionOptions { output, ..SessionOptions::default() }
}

#[test]
fn the_device_develops_as_the_host_does_for_every_tone_map_background_and_alpha() {
    let mut scene = Scene::from_toml(RANGE).unwrap();
    for backend in [BackendChoice::Cpu, BackendChoice::Gpu] {
        let mut application = Application::new(backend);
        for (tonemap, exposure) in [(Tonemap::None, 0.0), (Tonemap::Neutral, 0.0), (Tonemap::Neutral, 1.5)] {
            let blue = Some(Color::new(0.1, 0.4, 0.9));
            for (background, transparent) in [(None, false), (blue, false), (None, true), (blue, true)] {
                scene.render.tonemap = tonemap;
                scene.render.exposure = exposure;
                scene.render.transparent = transparent;
                scene.sky.background = background;
                let packed = PackedScene::new(&scene, &Assets::default()).unwrap();
                for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
                    application.assert_texture_is_the_png(&scene, &packed, format);
                }
            }
        }
    }
}

#[test]
fn legends_and_outlines_reach_the_texture() {
    let (scene, packed) = figure(false);
    for backend in [BackendChoice::Cpu, BackendChoice::Gpu] {
        Application::new(backend).assert_texture_is_the_png(&scene, &packed, TextureFormat::Rgba8Unorm);
    }
}

/// With the GPU back end the PNG is denoised by the Rust filter, and the texture by its twin in WGSL.
#[test]
fn the_device_denoises_as_the_host_does() {
    let mut yard = Scene::from_toml(&denoise::YARD.replace("'path'", "'whitted', ao_samples = 1")).unwrap();
    yard.render.exposure = -0.5;
    yard.render.transparent = true;
    yard.camera.fov = 70.0;
    for backend in [BackendChoice::Cpu, BackendChoice::Gpu] {
        let mut application = Application::new(backend);
        application.assert_texture_is_the_png(&yard, &pack(&yard), TextureFormat::Rgba8Unorm);
        let (scene, packed) = figure(true);
        application.assert_texture_is_the_png(&scene, &packed, TextureFormat::Rgba8Unorm);
    }
}

#[test]
fn a_picture_of_several_bands_is_put_together_on_the_device() {
    let text = "render = { width = 2048, height = 1032, samples = 2, max_depth = 1 }
        sky = { top = [0, 0, 1], bottom = [1, 0, 0] }";
    let scene = Scene::from_toml(text).unwrap();
    Application::new(BackendChoice::Gpu).assert_texture_is_the_png(&scene, &pack(&scene), TextureFormat::Rgba8Unorm);
}

#[test]
fn a_texture_that_will_not_do_is_refused_with_the_reason() {
    let scene = ball();
    let packed = pack(&scene);
    let mut application = Application::new(BackendChoice::Cpu);
    let format = TextureFormat::Rgba8Unorm;
    let right = application.texture(packed.size(), format, TextureUsages::RENDER_ATTACHMENT);
    let small = application.texture([8, 8], format, TextureUsages::RENDER_ATTACHMENT);
    let unrenderable = application.texture(packed.size(), format, TextureUsages::empty());
    let refusal = |renderer: &mut Renderer, texture: &wgpu::Texture| {
        Session::new(renderer, &packed, into(texture, &scene)).unwrap_err().to_string()
    };
    assert!(refusal(&mut application.renderer, &small).contains("41×71"));
    assert!(refusal(&mut application.renderer, &unrenderable).contains("RENDER_ATTACHMENT"));
    assert!(refusal(&mut Renderer::new(&options(BackendChoice::Cpu)).unwrap(), &right).contains("with_device"));
}
