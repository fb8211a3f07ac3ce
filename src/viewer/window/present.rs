//! Draws the traced picture into the window.

use crate::gpu::full_screen_pipeline;

pub struct Presenter {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl Presenter {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let source = wgpu::include_wgsl!("../../../shaders/display/present.wgsl");
        let entry_point = if format.is_srgb() { "to_srgb_surface" } else { "to_plain_surface" };
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("present"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { pipeline: full_screen_pipeline(device, source, entry_point, format), sampler }
    }

    /// Stretches `picture` over a part of the target.
    pub fn draw(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass<'_>,
        picture: &wgpu::Texture,
        place_px: egui::Rect,
    ) {
        if !place_px.is_positive() {
            return;
        }
        let view = picture.create_view(&Default::default());
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("picture"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&self.sampler) },
            ],
        });
        pass.set_viewport(place_px.left(), place_px.top(), place_px.width(), place_px.height(), 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}
