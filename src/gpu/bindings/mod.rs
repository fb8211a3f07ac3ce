//! The shader's bindings, in the order of `shaders/types.wgsl`.

pub mod layout;

use wgpu::{BindingResource, BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

use super::bindings::layout::Batch;
use super::buffers::resident::SceneBuffers;
use super::device::upload::uniform;
use crate::pack::layout::{PackedLight, Uniforms};
use crate::scene::limits;

/// Dispatches in one submission.
pub const MOST_BATCHES: usize = 256;
/// Bytes from one batch to the next: the largest alignment that a device may ask for.
pub const BATCH_STRIDE: usize = 256;

const FILM: u32 = 5;
const ATLAS: u32 = 13;
const SKY_SLOTS: u32 = 16;

/// The layout that every pipeline shares, and the uniform buffers whose size never changes.
#[derive(Debug)]
pub struct Bindings {
    layout: wgpu::BindGroupLayout,
    pub pipeline_layout: wgpu::PipelineLayout,
    pub batches: wgpu::Buffer,
    pub uniforms: wgpu::Buffer,
    pub lights: wgpu::Buffer,
}

impl Bindings {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: binding_type(binding),
            count: None,
        };
        let entries: Vec<_> = (0..=SKY_SLOTS).map(entry).collect();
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
            uniforms: uniform(device, "uniforms", size_of::<Uniforms>()),
            lights: uniform(device, "lights", limits::LIGHTS * size_of::<PackedLight>()),
        }
    }

    pub fn bind(&self, device: &wgpu::Device, film: &wgpu::Buffer, scene: &SceneBuffers) -> wgpu::BindGroup {
        let SceneBuffers { meshes, geometry, appearances, sky } = scene;
        let size = wgpu::BufferSize::new(size_of::<Batch>().next_multiple_of(16) as u64);
        let batch = BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.batches, offset: 0, size });
        let uniforms = [&self.uniforms, &self.lights, &geometry.world, &sky.tables];
        let storage = [
            film,
            &geometry.spheres,
            &geometry.shapes,
            &geometry.infos,
            &meshes.nodes,
            appearances,
            &geometry.instances,
            &meshes.rows,
        ];
        let textures = [&meshes.atlas, &sky.radiance, &sky.irradiance, &sky.slots].map(BindingResource::TextureView);
        let buffers = uniforms.into_iter().chain(storage).map(wgpu::Buffer::as_entire_binding);
        let resources = std::iter::once(batch).chain(buffers).chain(textures);
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("scene and film"),
            layout: &self.layout,
            entries: &entries,
        })
    }
}

fn binding_type(binding: u32) -> BindingType {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size: None };
    let texture =
        |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let floats = TextureSampleType::Float { filterable: false };
    match binding {
        ..FILM => buffer(BufferBindingType::Uniform),
        FILM..ATLAS => buffer(BufferBindingType::Storage { read_only: binding != FILM }),
        ATLAS => texture(floats, TextureViewDimension::D2Array),
        SKY_SLOTS => texture(TextureSampleType::Uint, TextureViewDimension::D2),
        _ => texture(floats, TextureViewDimension::D2),
    }
}
