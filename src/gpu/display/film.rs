//! A progressive picture on the device, and the texture that shows it. Nothing here waits or reads back.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use wgpu::{TextureFormat, TextureUsages};

use super::denoise::DeviceDenoiser;
use super::{Display, bind, dispatch};
use crate::error::GpuError;
use crate::film::denoiser::Denoising;
use crate::film::{Developer, Film, FilmPatch};
use crate::gpu::bindings::layout::FILM_HEADER;
use crate::gpu::{Context, Sweep};
use crate::scene::Tonemap;

const PIXEL_BYTES: u32 = size_of::<[f32; 4]>() as u32;

/// `Band` in `accumulate.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BandUniform {
    top: u32,
    rows: u32,
    first_pixel: u32,
    stride: u32,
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
    denoiser: Option<DeviceDenoiser>,
    develop: wgpu::RenderPipeline,
    developer: wgpu::Buffer,
    target: wgpu::Texture,
    /// The means that the current iteration writes, and those that the last one wrote: of the colour, and with a
    /// denoiser of the two halves of the guides.
    means: Vec<wgpu::Texture>,
    earlier_means: Vec<wgpu::Texture>,
    annotations: Option<wgpu::Texture>,
    /// One clear texel, which is bound in place of a texture that is not needed.
    clear: wgpu::Texture,
}

impl DeviceFilm {
    /// The film has the size of `target`.
    pub fn new(
        display: &mut Display,
        target: wgpu::Texture,
        developer: &Developer,
        denoises: bool,
    ) -> Result<Self, GpuError> {
        Ok(Self {
            accumulate: display.accumulate_pipeline()?,
            denoiser: if denoises { display.denoise_pipelines()?.map(DeviceDenoiser::new) } else { None },
            develop: display.develop_pipeline(target.format())?,
            developer: display.context.uniform("developer", &DeveloperUniform::new(developer, target.format()))?,
            target,
            means: Vec::new(),
            earlier_means: Vec::new(),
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
        self.make_means()?;
        let Some(pipeline) = &self.accumulate else { return Ok(()) };
        let first_pixel = FILM_HEADER as u32 / PIXEL_BYTES;
        let size = [self.target.width(), rows.len() as u32];
        let first_guide = first_pixel + size[0] * size[1];
        // A picture that is denoised gets its annotations after that.
        let annotations = self.annotations.as_ref().filter(|_| self.denoiser.is_none());
        let channels = [(first_pixel, 1), (first_guide, 2), (first_guide + 1, 2)];
        for (index, (mean, (first_pixel, stride))) in self.means.iter().zip(channels).enumerate() {
            let band = BandUniform { top: rows.start, rows: size[1], first_pixel, stride, weight };
            let uniform = self.context.uniform("band", &band)?;
            let earlier_mean = self.earlier_means.get(index).filter(|_| weight < 1.0);
            let textures = [annotations, earlier_mean, Some(mean)].map(|it| it.unwrap_or(&self.clear));
            self.context.submit("accumulate", |encoder| {
                let layout = pipeline.get_bind_group_layout(0);
                let bound = bind(&self.context.device, &layout, 0.., &[&uniform, sweep.buffer()], &textures);
                dispatch(encoder, pipeline, &bound, size);
            })?;
        }
        Ok(())
    }

    /// Develops the mean into the target, once every band of an iteration has been added.
    pub fn show_iteration(&mut self, denoising: &Denoising) -> Result<(), GpuError> {
        self.make_means()?;
        let annotations = self.annotations.as_ref().unwrap_or(&self.clear);
        let picture = match &mut self.denoiser {
            Some(denoiser) => denoiser.denoise(&self.context, denoising, &self.means, annotations)?,
            None => self.means[0].clone(),
        };
        self.develop(&picture)?;
        std::mem::swap(&mut self.means, &mut self.earlier_means);
        Ok(())
    }

    /// Uploads a picture that was kept on the host, and develops it into the target.
    pub fn show_host_film(&mut self, film: &Film) -> Result<(), GpuError> {
        self.make_means()?;
        self.write(&self.means[0], [0, 0], film.width(), film.pixels())?;
        self.develop(&self.means[0])
    }

    fn develop(&self, picture: &wgpu::Texture) -> Result<(), GpuError> {
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let layout = self.develop.get_bind_group_layout(0);
            let bind_group = bind(&self.context.device, &layout, 0.., &[&self.developer], &[picture]);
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

    fn make_means(&mut self) -> Result<(), GpuError> {
        let usage = if self.takes_device_bands() { TextureUsages::STORAGE_BINDING } else { TextureUsages::empty() };
        while self.means.len() < if self.denoiser.is_some() { 3 } else { 1 } {
            self.means.push(self.new_texture(usage)?);
        }
        Ok(())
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
}

pub(super) fn float_texture(
    context: &Context,
    size: wgpu::Extent3d,
    usage: TextureUsages,
) -> Result<wgpu::Texture, GpuError> {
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
