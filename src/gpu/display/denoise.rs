//! Runs `shaders/display/denoise.wgsl` over the means of a picture on the device.

use bytemuck::{Pod, Zeroable};

use super::film::float_texture;
use super::{bind, compute_pipeline, dispatch};
use crate::error::GpuError;
use crate::film::denoiser::{Denoising, PassWeights, STEPS, WEIGHTS};
use crate::gpu::Context;

/// The bindings that each entry point uses.
const PREPARE_BINDINGS: [u32; 7] = [0, 2, 3, 4, 8, 9, 10];
const PASS_BINDINGS: [u32; 11] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const FINISH_BINDINGS: [u32; 7] = [0, 2, 3, 4, 5, 8, 11];
/// The signal, and the two halves of the memory.
const STATE_TEXTURES: usize = 3;

/// `Pass` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PassUniform {
    weights: PassWeights,
    step: [i32; 4],
}

/// What all pictures on a device share.
#[derive(Clone, Debug)]
pub struct DenoisePipelines {
    prepare: wgpu::ComputePipeline,
    filter_pass: wgpu::ComputePipeline,
    finish: wgpu::ComputePipeline,
    passes: Vec<wgpu::Buffer>,
}

impl DenoisePipelines {
    pub fn new(context: &Context) -> Result<Self, GpuError> {
        let upload = |(&weights, step)| context.uniform("denoiser", &PassUniform { weights, step: [step as i32; 4] });
        let passes = WEIGHTS.iter().zip(STEPS).map(upload).collect::<Result<_, _>>()?;
        context.checked(|device| {
            let module = device.create_shader_module(wgpu::include_wgsl!("../../../shaders/display/denoise.wgsl"));
            let [prepare, filter_pass, finish] =
                ["prepare", "filter_pass", "finish"].map(|name| compute_pipeline(device, &module, name));
            Self { prepare, filter_pass, finish, passes }
        })
    }
}

#[derive(Debug)]
pub struct DeviceDenoiser {
    pipelines: DenoisePipelines,
    /// Two states, which the passes read and write in turns. They are made on first use.
    states: Vec<wgpu::Texture>,
}

impl DeviceDenoiser {
    pub fn new(pipelines: DenoisePipelines) -> Self {
        Self { pipelines, states: Vec::new() }
    }

    /// `means` are those of the colour and of the two halves of the guides. Returns the annotated picture.
    pub fn denoise(
        &mut self,
        context: &Context,
        denoising: &Denoising,
        means: &[wgpu::Texture],
        annotations: &wgpu::Texture,
    ) -> Result<wgpu::Texture, GpuError> {
        let size = means[0].size();
        while self.states.len() < 2 * STATE_TEXTURES {
            self.states.push(float_texture(context, size, wgpu::TextureUsages::STORAGE_BINDING)?);
        }
        let settings = context.uniform("denoising", denoising)?;
        // Each stage is a submission of its own, so that a window can draw between them.
        let run = |pipeline: &wgpu::ComputePipeline,
                   bindings: &[u32],
                   buffers: &[&wgpu::Buffer],
                   textures: Vec<&wgpu::Texture>| {
            let record = |encoder: &mut wgpu::CommandEncoder| {
                let layout = pipeline.get_bind_group_layout(0);
                let textures: Vec<_> = means.iter().chain(textures).collect();
                let bound = bind(&context.device, &layout, bindings.iter().copied(), buffers, &textures);
                dispatch(encoder, pipeline, &bound, [size.width, size.height]);
            };
            context.submit("denoise", record).map(drop)
        };
        let DenoisePipelines { prepare, filter_pass, finish, passes } = &self.pipelines;
        let (mut state, mut next) = self.states.split_at(STATE_TEXTURES);
        run(prepare, &PREPARE_BINDINGS, &[&settings], state.iter().collect())?;
        for pass in passes {
            run(filter_pass, &PASS_BINDINGS, &[&settings, pass], state.iter().chain(next).collect())?;
            std::mem::swap(&mut state, &mut next);
        }
        run(finish, &FINISH_BINDINGS, &[&settings], vec![&state[0], &next[0], annotations])?;
        Ok(next[0].clone())
    }
}
