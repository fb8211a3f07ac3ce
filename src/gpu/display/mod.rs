//! Pictures that end in a texture: the running mean of the samples on the device, and the display transform.

mod film;

use std::collections::HashMap;

pub use film::DeviceFilm;

use super::Context;
use crate::error::GpuError;

/// The device that holds a caller's textures, with the pipelines of `shaders/display`.
#[derive(Debug)]
pub struct Display {
    context: Context,
    /// Whether the GPU back end runs on this very device. If not, the device need not have compute shaders.
    is_traced_on: bool,
    accumulate: Option<wgpu::ComputePipeline>,
    develop: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

impl Display {
    pub fn new(context: Context, is_traced_on: bool) -> Self {
        Self { context, is_traced_on, accumulate: None, develop: HashMap::new() }
    }

    /// `None` if no band is ever traced on this device.
    fn accumulate_pipeline(&mut self) -> Result<Option<wgpu::ComputePipeline>, GpuError> {
        if self.is_traced_on && self.accumulate.is_none() {
            self.accumulate = Some(self.context.checked(|device| {
                let source = wgpu::include_wgsl!("../../../shaders/display/accumulate.wgsl");
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some("accumulate"),
                    layout: None,
                    module: &device.create_shader_module(source),
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                })
            })?);
        }
        Ok(self.accumulate.clone())
    }

    fn develop_pipeline(&mut self, format: wgpu::TextureFormat) -> Result<wgpu::RenderPipeline, GpuError> {
        if let Some(pipeline) = self.develop.get(&format) {
            return Ok(pipeline.clone());
        }
        let source = wgpu::include_wgsl!("../../../shaders/display/develop.wgsl");
        let pipeline = self.context.checked(|device| full_screen_pipeline(device, source, "develop", format))?;
        Ok(self.develop.entry(format).or_insert(pipeline).clone())
    }
}

/// A pipeline that runs the fragment shader `entry_point` over its whole target, when three vertices are drawn.
pub fn full_screen_pipeline(
    device: &wgpu::Device,
    source: wgpu::ShaderModuleDescriptor<'_>,
    entry_point: &str,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(source);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry_point),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
