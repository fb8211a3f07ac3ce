//! A sky map's tables on the device.

use glam::{UVec2, UVec3};
use wgpu::TextureFormat;

use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::{SLOTS_IN_ROW, SkyTables};
use crate::pack::sky::PackedSky;

#[derive(Debug)]
pub struct SkyTextures {
    pub tables: wgpu::Buffer,
    pub radiance: wgpu::TextureView,
    pub irradiance: wgpu::TextureView,
    pub slots: wgpu::TextureView,
}

impl SkyTextures {
    /// With no map, each texture is a single texel that nothing reads.
    pub fn new(context: &Context, sky: Option<&PackedSky>) -> Result<Self, GpuError> {
        let tables = sky.map_or_else(SkyTables::default, |sky| SkyTables {
            size: sky.radiance.size,
            irradiance_size: sky.irradiance.size,
            cells: sky.cells,
            slot_count: sky.slots.len() as u32,
            padding: 0,
        });
        let (radiance, irradiance, mut slots) = sky.map_or_else(Default::default, |sky| {
            (&sky.radiance.texels[..], &sky.irradiance.texels[..], sky.slots.clone())
        });
        let slots_size = UVec2::new(SLOTS_IN_ROW.min(tables.slot_count), tables.slot_count.div_ceil(SLOTS_IN_ROW));
        slots.resize(slots_size.element_product() as usize, 0);
        Ok(Self {
            tables: context.uniform("sky tables", &tables)?,
            radiance: table(context, tables.size, TextureFormat::Rgba32Float, radiance)?,
            irradiance: table(context, tables.irradiance_size, TextureFormat::Rgba32Float, irradiance)?,
            slots: table(context, slots_size, TextureFormat::R32Uint, &slots)?,
        })
    }
}

fn table<T: bytemuck::Pod>(
    context: &Context,
    size: UVec2,
    format: TextureFormat,
    texels: &[T],
) -> Result<wgpu::TextureView, GpuError> {
    let size = size.max(UVec2::ONE);
    let texture = context.texture("sky map", size.extend(1), format)?;
    context.write_texels(&texture, UVec3::ZERO, size.x, texels)?;
    context.checked(|_| texture.create_view(&Default::default()))
}
