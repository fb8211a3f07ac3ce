//! A sky map's tables on the device.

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
        let radiance = sky.map_or(&[][..], |sky| &sky.radiance.texels);
        let irradiance = sky.map_or(&[][..], |sky| &sky.irradiance.texels);
        let slots = sky.map_or(&[][..], |sky| &sky.slots);
        Ok(Self {
            tables: context.uniform("sky tables", &tables)?,
            radiance: context.table("sky map", TextureFormat::Rgba32Float, tables.size.x, radiance)?,
            irradiance: context.table("sky map", TextureFormat::Rgba32Float, tables.irradiance_size.x, irradiance)?,
            slots: context.table("sky map", TextureFormat::R32Uint, SLOTS_IN_ROW, slots)?,
        })
    }
}
