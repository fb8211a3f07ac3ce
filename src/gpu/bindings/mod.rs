//! The shader's bindings, in the order of `shaders/types.wgsl`.

pub mod layout;

use wgpu::{BindingResource, BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

use super::buffers::resident::SceneBuffers;
use super::device::upload::uniform;
use crate::pack::layout::{PackedLight, Uniforms};
use crate::pack::lighting::layout::{LightChoice, PathSettings};
use crate::scene::limits;
use layout::{Batch, EmitterLayout};

/// Dispatches in one submission.
pub const MOST_BATCHES: usize = 256;
/// Bytes from one batch to the next: the largest alignment that a device may ask for.
pub const BATCH_STRIDE: usize = 256;
/// The size of the shader's `LightingTables`.
const LIGHTING_BYTES: usize = size_of::<(PathSettings, EmitterLayout, [LightChoice; limits::LIGHTS])>();

#[derive(Clone, Copy, Debug)]
pub enum BindingKind {
    Uniform { has_dynamic_offset: bool },
    Storage { read_only: bool },
    FloatTexture(TextureViewDimension),
    UintTexture,
}

const UNIFORM: BindingKind = BindingKind::Uniform { has_dynamic_offset: false };
const READ_ONLY: BindingKind = BindingKind::Storage { read_only: true };

/// Each binding's name in the shader. Its number is its index.
///
/// WebGPU guarantees only eight storage buffers. Arrays that are read once a hit are therefore textures, and the
/// instances share the meshes' buffer.
pub const BINDINGS: [(&str, BindingKind); 20] = [
    ("batch", BindingKind::Uniform { has_dynamic_offset: true }),
    ("uniforms", UNIFORM),
    ("lights", UNIFORM),
    ("world", UNIFORM),
    ("sky_map", UNIFORM),
    ("film", BindingKind::Storage { read_only: false }),
    ("spheres", READ_ONLY),
    ("shapes", READ_ONLY),
    ("nodes", READ_ONLY),
    ("appearances", READ_ONLY),
    ("mesh_rows", READ_ONLY),
    ("atlas", BindingKind::FloatTexture(TextureViewDimension::D2Array)),
    ("sky_radiance", BindingKind::FloatTexture(TextureViewDimension::D2)),
    ("sky_irradiance", BindingKind::FloatTexture(TextureViewDimension::D2)),
    ("sky_slots", BindingKind::UintTexture),
    ("primitive_infos", BindingKind::UintTexture),
    ("layer_rows", BindingKind::FloatTexture(TextureViewDimension::D2)),
    ("lighting", UNIFORM),
    ("emitter_rows", READ_ONLY),
    ("photons", READ_ONLY),
];

/// The layout that every pipeline shares, and the uniform buffers whose size never changes.
#[derive(Debug)]
pub struct Bindings {
    layout: wgpu::BindGroupLayout,
    pub pipeline_layout: wgpu::PipelineLayout,
    pub batches: wgpu::Buffer,
    pub uniforms: wgpu::Buffer,
    pub lights: wgpu::Buffer,
    pub lighting: wgpu::Buffer,
}

impl Bindings {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |(binding, (_, kind))| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: binding_type(kind),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(BINDINGS).map(entry).collect();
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
            lighting: uniform(device, "lighting", LIGHTING_BYTES),
        }
    }

    pub fn bind(&self, device: &wgpu::Device, film: &wgpu::Buffer, scene: &SceneBuffers) -> wgpu::BindGroup {
        let SceneBuffers { meshes, geometry, materials, sky, emitters, photons } = scene;
        let size = wgpu::BufferSize::new(size_of::<Batch>().next_multiple_of(16) as u64);
        let batch = BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.batches, offset: 0, size });
        let uniforms = [&self.uniforms, &self.lights, &geometry.world, &sky.tables];
        let storage = [film, &geometry.spheres, &geometry.shapes, &meshes.nodes, &materials.appearances, &meshes.rows];
        let textures = [&meshes.atlas, &sky.radiance, &sky.irradiance, &sky.slots, &geometry.infos, &materials.layers]
            .map(BindingResource::TextureView);
        let buffers = uniforms.into_iter().chain(storage).map(wgpu::Buffer::as_entire_binding);
        let of_paths = [&self.lighting, emitters, photons].map(wgpu::Buffer::as_entire_binding);
        let resources = std::iter::once(batch).chain(buffers).chain(textures).chain(of_paths);
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("scene and film"),
            layout: &self.layout,
            entries: &entries,
        })
    }
}

fn binding_type(kind: BindingKind) -> BindingType {
    let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    let texture =
        |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
    match kind {
        BindingKind::Uniform { has_dynamic_offset } => buffer(BufferBindingType::Uniform, has_dynamic_offset),
        BindingKind::Storage { read_only } => buffer(BufferBindingType::Storage { read_only }, false),
        BindingKind::FloatTexture(dimension) => texture(TextureSampleType::Float { filterable: false }, dimension),
        BindingKind::UintTexture => texture(TextureSampleType::Uint, TextureViewDimension::D2),
    }
}
