//! What the tracer hands to the interface, and where its pixels are.

use std::sync::Arc;
use std::time::Duration;

use super::Stage;
use crate::error::GpuError;
use crate::gpu::Context;
use crate::render::Backend;

/// One picture from the tracer.
#[derive(Debug)]
#[non_exhaustive]
pub struct Picture {
    /// What it shows.
    pub stage: Arc<Stage>,
    /// Width and height; a preview may be smaller than its stage.
    pub size: [u32; 2],
    /// Samples so far; 0 in a preview.
    pub samples: u32,
    /// Everything that went into a preview, or all the iterations so far.
    pub time: Duration,
    /// What traced it.
    pub backend: Backend,
    /// The adapter, or the CPU's instruction set.
    pub device: String,
    pub(super) pixels: Pixels,
    /// The number of the latest request that it follows.
    pub(super) request: u64,
}

impl Picture {
    /// Whether it has all its samples.
    pub fn is_whole(&self) -> bool {
        self.samples == self.stage.scene.render.samples
    }

    /// The pixels as a PNG has them. In the viewer's own window they stay on the device, and there are none here.
    pub fn pixels(&self) -> &[[u8; 4]] {
        match &self.pixels {
            Pixels::Host(pixels) => pixels,
            Pixels::Window(_) => &[],
        }
    }

    /// Its texture, unless that belongs to a device that the window no longer has.
    pub(in crate::viewer) fn texture_on(&self, window: &Arc<Context>) -> Option<&wgpu::Texture> {
        match &self.pixels {
            Pixels::Window(pixels) if Arc::ptr_eq(&pixels.window, window) => Some(&pixels.texture),
            _ => None,
        }
    }
}

/// 8-bit sRGB with straight alpha.
#[derive(Debug)]
pub enum Pixels {
    Host(Vec<[u8; 4]>),
    Window(WindowTexture),
}

#[derive(Clone, Debug)]
pub struct WindowTexture {
    pub texture: wgpu::Texture,
    window: Arc<Context>,
}

impl WindowTexture {
    pub fn new(window: &Arc<Context>, size: [u32; 2]) -> Result<Self, GpuError> {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        };
        Ok(Self { texture: window.checked(|device| device.create_texture(&descriptor))?, window: Arc::clone(window) })
    }
}

/// Where the tracer puts its pictures.
#[derive(Clone)]
pub enum PictureDestination {
    /// The host's memory, for an interface that is drawn by another program.
    Host,
    /// A window whose device is not open yet. Scenes are packed meanwhile, but not traced.
    AwaitedWindow,
    Window(Arc<Context>),
}
