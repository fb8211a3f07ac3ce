//! Pictures that end in a texture: the running mean of the samples on the device, the denoiser, and the display transform.

mod denoise;
mod film;

use std::collections::HashMap;

pub use film::DeviceFilm;

use super::Context;
use crate::error::GpuError;
use denoise::DenoisePipelines;

/// The device that holds a caller's textures, with the pipelines of `shaders/display`.
#[derive(Debug)]
pub struct Display {
    context: Context,
    /// Whether the GPU back end runs on this very device. If not, the device need not have compute shaders.
    is_traced_on: bool,
    accumulate: Option<wgpu::ComputePipeline>,
    denoise: Option<DenoisePipelines>,
    develop: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

impl Display {
    pub fn new(context: Context, is_traced_on: bool) -> Self {
        Self { context, is_traced_on, accumulate: None, denoise: None, develop: HashMap::new() }
    }

    /// `None` if no band is ever traced on this device.
    fn accumulate_pipeline(&mut self) -> Result<Option<wgpu::ComputePipeline>, GpuError> {
        if self.is_traced_on && self.accumulate.is_none() {
            self.accumulate = Some(self.context.checked(|device| {
                let source = wgpu::include_wgsl!("../../../shaders/display/accumulate.wgsl");
                compute_pipeline(device, &device.create_shader_module(source), "accumulate")
            })?);
        }
        Ok(self.accumulate.clone())
    }

    /// `None` if no band is ever traced on this device.
    fn denoise_pipelines(&mut self) -> Result<Option<DenoisePipelines>, GpuError> {
        if self.is_traced_on && self.denoise.is_none() {
            self.denoise = Some(DenoisePipelines::new(&self.context)?);
        }
        Ok(self.denoise.clone())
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

fn compute_pipeline(device: &wgpu::Device, module: &wgpu::ShaderModule, entry_point: &str) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry_point),
        layout: None,
        module,
        entry_point: Some(entry_point),
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Binds buffers and then textures to the `bindings` of the same order.
fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    bindings: impl IntoIterator<Item = u32>,
    buffers: &[&wgpu::Buffer],
    textures: &[&wgpu::Texture],
) -> wgpu::BindGroup {
    let views: Vec<_> = textures.iter().map(|texture| texture.create_view(&Default::default())).collect();
    let buffers = buffers.iter().map(|buffer| buffer.as_entire_binding());
    let resources = buffers.chain(views.iter().map(wgpu::BindingResource::TextureView));
    let entries: Vec<_> =
        resources.zip(bindings).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Runs `pipeline` once for each of so many pixels across and down.
fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    bound: &wgpu::BindGroup,
    size: [u32; 2],
) {
    const WORKGROUP_SIDE: u32 = 8;
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, bound, &[]);
    pass.dispatch_workgroups(size[0].div_ceil(WORKGROUP_SIDE), size[1].div_ceil(WORKGROUP_SIDE), 1);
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
