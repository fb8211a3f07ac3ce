//! Draws the traced picture into the window.

use std::sync::{Arc, Weak};

use crate::viewer::Frame;

pub struct Presenter {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    texture: Option<(wgpu::Texture, wgpu::BindGroup)>,
    uploaded: Weak<Frame>,
}

impl Presenter {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("../../../shaders/present.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("present"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if format.is_srgb() { "to_srgb_surface" } else { "to_plain_surface" }),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("present"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { pipeline, sampler, texture: None, uploaded: Weak::new() }
    }

    /// Copies the frame's pixels to the device, unless they are there already.
    pub fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, frame: &Arc<Frame>) {
        if self.uploaded.as_ptr() == Arc::as_ptr(frame) {
            return;
        }
        self.uploaded = Arc::downgrade(frame);
        let size = wgpu::Extent3d { width: frame.size[0], height: frame.size[1], depth_or_array_layers: 1 };
        let kept = self.texture.take().filter(|(texture, _)| texture.size() == size);
        let (texture, bindings) = kept.unwrap_or_else(|| self.create_texture(device, size));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.width * 4), ..Default::default() };
        queue.write_texture(texture.as_image_copy(), frame.pixels.as_flattened(), layout, size);
        self.texture = Some((texture, bindings));
    }

    fn create_texture(&self, device: &wgpu::Device, size: wgpu::Extent3d) -> (wgpu::Texture, wgpu::BindGroup) {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&Default::default());
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("picture"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
            ],
        });
        (texture, bindings)
    }

    /// Stretches the picture over a part of the target.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, place_px: egui::Rect) {
        let Some((_, bindings)) = self.texture.as_ref().filter(|_| place_px.is_positive()) else { return };
        pass.set_viewport(place_px.left(), place_px.top(), place_px.width(), place_px.height(), 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
