//! A scene's materials on the device.

use glam::Vec4;

use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::{GpuAppearance, LAYERS_IN_ROW};
use crate::pack::MaterialTable;
use crate::pack::layout::{Appearance, PackedLayers};

#[derive(Debug)]
pub struct MaterialBuffers {
    pub appearances: wgpu::Buffer,
    pub layers: wgpu::TextureView,
}

impl MaterialBuffers {
    pub fn new(context: &Context, table: &MaterialTable) -> Result<Self, GpuError> {
        let with_material = |(appearance, &group): (&Appearance, _)| GpuAppearance {
            color: appearance.color,
            group,
            material: table.materials[appearance.material as usize],
        };
        let appearances: Vec<_> = table.appearances.iter().zip(&table.groups).map(with_material).collect();
        let texels: &[[f32; 4]] = bytemuck::cast_slice(&table.layers);
        let width = LAYERS_IN_ROW * (size_of::<PackedLayers>() / size_of::<Vec4>()) as u32;
        Ok(Self {
            appearances: context.upload("materials", &[&appearances])?,
            layers: context.table("layers", wgpu::TextureFormat::Rgba32Float, width, texels)?,
        })
    }
}
