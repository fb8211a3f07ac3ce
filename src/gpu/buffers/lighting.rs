//! The path tracer's emitters and photons on the device.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};

use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::{EmitterLayout, PhotonsHeader};
use crate::pack::lighting::photon_map::PhotonMap;
use crate::pack::lighting::{Emitters, Lighting};

/// The unit in which the shader reads both buffers.
type Row = [u32; 4];

#[derive(Debug)]
pub struct EmitterBuffer {
    /// The light BVH's nodes, then the emitters, then the slots of their hash table.
    pub rows: wgpu::Buffer,
    layout: EmitterLayout,
}

impl EmitterBuffer {
    pub fn new(context: &Context, emitters: Option<&Emitters>) -> Result<Self, GpuError> {
        let parts = emitters.map_or([&[][..]; 3], |all| [rows(&all.nodes), rows(&all.list), rows(&all.lookup.slots)]);
        let layout = EmitterLayout {
            first_row: parts[0].len() as u32,
            first_slot_row: (parts[0].len() + parts[1].len()) as u32,
            slot_mask: emitters.map_or(0, |all| all.lookup.slots.len() as u32 - 1),
            padding: 0,
        };
        Ok(Self { rows: context.upload("emitters", &parts)?, layout })
    }

    /// The contents of the shader's `LightingTables`.
    pub fn tables(&self, lighting: &Lighting) -> Vec<u8> {
        let choices = bytemuck::cast_slice(&lighting.choices);
        [bytemuck::bytes_of(&lighting.settings), bytemuck::bytes_of(&self.layout), choices].concat()
    }
}

fn rows<T: Pod>(values: &[T]) -> &[Row] {
    bytemuck::cast_slice(values)
}

#[derive(Debug)]
pub struct PhotonBuffer {
    map: Weak<PhotonMap>,
    pub buffer: wgpu::Buffer,
}

impl PhotonBuffer {
    pub fn empty(context: &Context) -> Result<Self, GpuError> {
        let buffer = context.upload("photons", &[rows(&[PhotonsHeader::zeroed()]), &[Row::default()]])?;
        Ok(Self { map: Weak::new(), buffer })
    }

    /// It does not wait: the writes go with the next submission.
    pub fn new(context: &Context, map: &Arc<PhotonMap>) -> Result<Self, GpuError> {
        let first_place = map.starts.len().div_ceil(4);
        let first_light = first_place + map.places.len();
        let header = PhotonsHeader {
            grids: map.grids,
            first_place: first_place as u32,
            first_light: first_light as u32,
            padding: [0; 2],
        };
        let offset = |row: usize| (size_of_val(&header) + row * size_of::<Row>()) as u64;
        let buffer = context.storage("photons", offset(first_light + map.lights.len()))?;
        context.checked(|_| {
            context.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&header));
            context.queue.write_buffer(&buffer, offset(0), bytemuck::cast_slice(&map.starts));
            context.queue.write_buffer(&buffer, offset(first_place), bytemuck::cast_slice(&map.places));
            context.queue.write_buffer(&buffer, offset(first_light), bytemuck::cast_slice(&map.lights));
        })?;
        Ok(Self { map: Arc::downgrade(map), buffer })
    }

    pub fn holds(&self, map: &Arc<PhotonMap>) -> bool {
        self.map.as_ptr() == Arc::as_ptr(map)
    }
}
