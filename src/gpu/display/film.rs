//! A progressive picture on the device, and the texture that shows it. Nothing here waits or reads back.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::Display;
use crate::error::GpuError;
use crate::film::{Developer, Film, FilmPatch};
use crate::gpu::bindings::layout::FILM_HEADER;
use crate::gpu::{Context, Sweep};
use crate::scene::Tonemap;

const PIXEL_BYTES: u32 = size_of::<[f32; 4]>() as u32;
/// As in `accumulate.wgsl`.
const WORKGROUP_SIDE: u32 = 8;

/// `Band` in `accumulate.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BandUniform {
    top: u32,
    rows: u32,
    first_pixel: u32,
    weight: f32,
}

/// `Developer` in `develop.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DeveloperUniform {
    background: [f32; 4],
    gain: f32,
    tonemap: u32,
    encodes_srgb: u32,
    padding: u32,
}

impl DeveloperUniform {
    fn new(developer: &Developer, format: TextureFormat) -> Self {
        let is_float =
            matches!(format, TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat);
        Self {
            background: developer.background.map_or([0.0; 4], |color| color.extend(1.0).to_array()),
            gain: developer.gain,
            tonemap: match developer.tonemap {
                Tonemap::None => 0,
                Tonemap::Neutral => 1,
            },
            encodes_srgb: (!is_float && !format.is_srgb()).into(),
            padding: 0,
        }
    }
}

/// WebGPU cannot read and write one float texture in a pass, so iterations take turns with two.
#[derive(Debug)]
pub struct DeviceFilm {
    context: Context,
    accumulate: Option<wgpu::ComputePipeline>,
    develop: wgpu::RenderPipeline,
    developer: wgpu::Buffer,
    target: wgpu::Texture,
    /// The mean that the current iteration writes, and the one that the last iteration wrote.
    mean: Option<wgpu::Texture>,
    earlier_mean: Option<wgpu::Texture>,
    annotations: Option<wgpu::Texture>,
    /// One clear texel, which is bound in place of a texture that is not needed.
    clear: wgpu::Texture,
}

impl DeviceFilm {
    /// The film has the size of `target`.
    pub fn new(display: &mut Display, target: wgpu::Texture, developer: &Developer) -> Result<Self, GpuError> {
        Ok(Self {
            accumulate: display.accumulate_pipeline()?,
            develop: display.develop_pipeline(target.format())?,
            developer: display.context.uniform("developer", &DeveloperUniform::new(developer, target.format()))?,
            target,
            mean: None,
            earlier_mean: None,
            annotations: None,
            clear: float_texture(&display.context, wgpu::Extent3d::default(), TextureUsages::empty())?,
            context: display.context.share(),
        })
    }

    /// Whether the GPU back end's bands are on this device already.
    pub fn takes_device_bands(&self) -> bool {
        self.accumulate.is_some()
    }

    /// Adds the band that `sweep` has just traced. `weight` is its share of all the samples so far.
    pub fn add(
        &mut self,
        sweep: &Sweep,
        rows: Range<u32>,
        weight: f32,
        annotations: &[FilmPatch],
    ) -> Result<(), GpuError> {
        if self.annotations.is_none() && !annotations.is_empty() {
            let texture = self.new_texture(TextureUsages::empty())?;
            for patch in annotations {
                self.write(&texture, [patch.left, patch.top], patch.width, &patch.pixels)?;
            }
            self.annotations = Some(texture);
        }
        let mean = self.mean()?;
        let Some(pipeline) = &self.accumulate else { return Ok(()) };
        let first_pixel = FILM_HEADER as u32 / PIXEL_BYTES;
        let band = BandUniform { top: rows.start, rows: rows.len() as u32, first_pixel, weight };
        let uniform = self.context.uniform("band", &band)?;
        let earlier_mean = self.earlier_mean.as_ref().filter(|_| weight < 1.0);
        let textures = [self.annotations.as_ref(), earlier_mean, Some(&mean)].map(|it| it.unwrap_or(&self.clear));
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let bind_group = self.bind(&pipeline.get_bind_group_layout(0), &[&uniform, sweep.buffer()], &textures);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.dispatch_workgroups(mean.width().div_ceil(WORKGROUP_SIDE), band.rows.div_ceil(WORKGROUP_SIDE), 1);
        };
        self.context.submit("accumulate", record).map(drop)
    }

    /// Develops the mean into the target, once every band of an iteration has been added.
    pub fn show_iteration(&mut self) -> Result<(), GpuError> {
        self.develop()?;
        std::mem::swap(&mut self.mean, &mut self.earlier_mean);
        Ok(())
    }

    /// Uploads a mean that was kept on the host, and develops it into the target.
    pub fn show_host_film(&mut self, film: &Film) -> Result<(), GpuError> {
        let mean = self.mean()?;
        self.write(&mean, [0, 0], film.width(), film.pixels())?;
        self.develop()
    }

    fn develop(&mut self) -> Result<(), GpuError> {
        let mean = self.mean()?;
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let bind_group = self.bind(&self.develop.get_bind_group_layout(0), &[&self.developer], &[&mean]);
            let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
            let attachment = wgpu::RenderPassColorAttachment {
                view: &self.target.create_view(&first_level),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            };
            let descriptor =
                wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
            let mut pass = encoder.begin_render_pass(&descriptor);
            pass.set_pipeline(&self.develop);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.draw(0..3, 0..1);
        };
        self.context.submit("develop", record).map(drop)
    }

    fn mean(&mut self) -> Result<wgpu::Texture, GpuError> {
        let usage = if self.takes_device_bands() { TextureUsages::STORAGE_BINDING } else { TextureUsages::empty() };
        let mean = self.mean.take().map_or_else(|| self.new_texture(usage), Ok)?;
        Ok(self.mean.insert(mean).clone())
    }

    fn new_texture(&self, usage: TextureUsages) -> Result<wgpu::Texture, GpuError> {
        float_texture(&self.context, self.target.size(), usage)
    }

    /// Copies rows of `width` pixels into `texture`, with their top left corner at `corner`.
    fn write(
        &self,
        texture: &wgpu::Texture,
        corner: [u32; 2],
        width: u32,
        pixels: &[[f32; 4]],
    ) -> Result<(), GpuError> {
        let origin = wgpu::Origin3d { x: corner[0], y: corner[1], z: 0 };
        let place = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * PIXEL_BYTES), ..Default::default() };
        let size = wgpu::Extent3d { width, height: pixels.len() as u32 / width, depth_or_array_layers: 1 };
        self.context.checked(|_| self.context.queue.write_texture(place, bytemuck::cast_slice(pixels), layout, size))
    }

    /// Both shaders number their buffers first, and then their textures.
    fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
        textures: &[&wgpu::Texture],
    ) -> wgpu::BindGroup {
        let views: Vec<_> = textures.iter().map(|texture| texture.create_view(&Default::default())).collect();
        let buffers = buffers.iter().map(|buffer| buffer.as_entire_binding());
        let resources = buffers.chain(views.iter().map(BindingResource::TextureView));
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.context.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

fn float_texture(context: &Context, size: wgpu::Extent3d, usage: TextureUsages) -> Result<wgpu::Texture, GpuError> {
    context.checked(|device| {
        device.create_texture(&wgpu::TextureDescriptor {
            label: Some("film"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Rgba32Float,
            usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        })
    })
}
