//! The shader's bindings, in the order of `shaders/types.wgsl`.

use wgpu::{BufferBindingType, BufferUsages};

use super::context::buffer;
use super::layout::Batch;
use super::resident::SceneBuffers;
use crate::pack::layout::{Frame, Light};
use crate::scene::limits;

/// Dispatches in one submission.
pub const MOST_BATCHES: usize = 256;
/// Bytes from one batch to the next: the largest alignment that a device may ask for.
pub const BATCH_STRIDE: usize = 256;

const UNIFORMS: u32 = 4;
const FILM: u32 = UNIFORMS;
const BINDINGS: u32 = 10;

/// The layout that every pipeline shares, and the uniform buffers whose size never changes.
#[derive(Debug)]
pub struct Bindings {
    layout: wgpu::BindGroupLayout,
    pub pipeline_layout: wgpu::PipelineLayout,
    pub batches: wgpu::Buffer,
    pub frame: wgpu::Buffer,
    pub lights: wgpu::Buffer,
}

impl Bindings {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    ..UNIFORMS => BufferBindingType::Uniform,
                    _ => BufferBindingType::Storage { read_only: binding != FILM },
                },
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..BINDINGS).map(entry).collect();
        let label = Some("ray tracing");
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        Self {
            layout,
            pipeline_layout,
            batches: uniform(device, "batches", MOST_BATCHES * BATCH_STRIDE),
            frame: uniform(device, "frame", size_of::<Frame>()),
            lights: uniform(device, "lights", limits::LIGHTS * size_of::<Light>()),
        }
    }

    pub fn bind(&self, device: &wgpu::Device, film: &wgpu::Buffer, scene: &SceneBuffers) -> wgpu::BindGroup {
        let geometry = &scene.geometry;
        let buffers: [_; BINDINGS as usize] = [
            &self.batches,
            &self.frame,
            &self.lights,
            &geometry.world,
            film,
            &geometry.spheres,
            &geometry.shapes,
            &geometry.tags,
            &geometry.nodes,
            &scene.coats,
        ];
        let entry = |(buffer, binding)| {
            let size = wgpu::BufferSize::new(size_of::<Batch>() as u64).filter(|_| binding == 0);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
            wgpu::BindGroupEntry { binding, resource }
        };
        let entries: Vec<_> = buffers.into_iter().zip(0..).map(entry).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("scene and film"),
            layout: &self.layout,
            entries: &entries,
        })
    }
}

pub fn uniform(device: &wgpu::Device, label: &str, bytes: usize) -> wgpu::Buffer {
    buffer(device, label, bytes as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
}
