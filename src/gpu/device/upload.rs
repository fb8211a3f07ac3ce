//! Makes buffers and textures within the device's limits, and fills them.

use std::hash::{BuildHasher, RandomState};

use bytemuck::Pod;
use glam::UVec3;
use wgpu::{BufferUsages, TextureUsages};

use crate::error::GpuError;
use crate::gpu::Context;

/// Data goes to the device in pieces of about this size, so that staging it takes little memory.
const PIECE_BYTES: usize = 32 << 20;

impl Context {
    /// `what` is a plural, for errors.
    pub fn ensure_fits(&self, what: &'static str, bytes: u64) -> Result<(), GpuError> {
        let limits = self.device.limits();
        let limit = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if bytes > limit { Err(GpuError::TooLarge { what, bytes, limit }) } else { Ok(()) }
    }

    /// A buffer that the shader can bind whole.
    pub fn storage(&self, what: &'static str, bytes: u64) -> Result<wgpu::Buffer, GpuError> {
        self.ensure_fits(what, bytes)?;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.checked(|device| buffer(device, what, bytes, usage))
    }

    pub fn uniform<T: Pod>(&self, label: &str, value: &T) -> Result<wgpu::Buffer, GpuError> {
        self.checked(|device| {
            let buffer = uniform(device, label, size_of::<T>().next_multiple_of(16));
            self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
            buffer
        })
    }

    /// A storage buffer that holds `parts` one after another. An empty one gets one element, as bindings must.
    pub fn upload<T: Pod>(&self, what: &'static str, parts: &[&[T]]) -> Result<wgpu::Buffer, GpuError> {
        let count: usize = parts.iter().map(|part| part.len()).sum();
        let buffer = self.storage(what, (count.max(1) * size_of::<T>()) as u64)?;
        let mut offset = 0;
        for part in parts {
            self.write(&buffer, offset, bytemuck::cast_slice(part))?;
            offset += size_of_val(*part) as u64;
        }
        Ok(buffer)
    }

    /// A buffer with the first `kept` bytes of `old`, then `tail`. It is `old` itself if there is room.
    pub fn replace_tail<T: Pod>(
        &self,
        what: &'static str,
        old: &wgpu::Buffer,
        kept: u64,
        tail: &[T],
    ) -> Result<wgpu::Buffer, GpuError> {
        let bytes = (kept + size_of_val(tail) as u64).max(size_of::<T>() as u64);
        let mut buffer = old.clone();
        if !(bytes..=bytes * 2).contains(&old.size()) {
            buffer = self.storage(what, bytes)?;
            self.finish_uploads(|encoder| encoder.copy_buffer_to_buffer(old, 0, &buffer, 0, kept))?;
        }
        self.write(&buffer, kept, bytemuck::cast_slice(tail))?;
        Ok(buffer)
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<(), GpuError> {
        for (piece, offset) in bytes.chunks(PIECE_BYTES).zip((offset..).step_by(PIECE_BYTES)) {
            self.stage(piece.len(), || self.queue.write_buffer(buffer, offset, piece))?;
        }
        Ok(())
    }

    /// `size` is the width, the height and the layers.
    pub fn texture(
        &self,
        what: &'static str,
        size: UVec3,
        format: wgpu::TextureFormat,
    ) -> Result<wgpu::Texture, GpuError> {
        let limits = self.device.limits();
        let side = size.x.max(size.y);
        if side > limits.max_texture_dimension_2d {
            return Err(GpuError::ImageTooLarge { side, limit: limits.max_texture_dimension_2d });
        }
        if size.z > limits.max_texture_array_layers {
            return Err(GpuError::OutOfMemory);
        }
        self.checked(|device| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some(what),
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                view_formats: &[],
            })
        })
    }

    /// A texture that holds an array in rows of `width` texels. An empty one gets one texel, as bindings must.
    pub fn table<T: Pod>(
        &self,
        what: &'static str,
        format: wgpu::TextureFormat,
        width: u32,
        texels: &[T],
    ) -> Result<wgpu::TextureView, GpuError> {
        let count = (texels.len() as u32).max(1);
        let width = width.clamp(1, count);
        let height = count.div_ceil(width);
        let texture = self.texture(what, UVec3::new(width, height, 1), format)?;
        let (whole_rows, rest) = texels.split_at(texels.len() - texels.len() % width as usize);
        self.write_texels(&texture, UVec3::ZERO, width, whole_rows)?;
        if !rest.is_empty() {
            self.write_texels(&texture, UVec3::new(0, height - 1, 0), rest.len() as u32, rest)?;
        }
        self.checked(|_| texture.create_view(&Default::default()))
    }

    /// Copies rows of `width` texels to where `corner` says.
    pub fn write_texels<T: Pod>(
        &self,
        texture: &wgpu::Texture,
        corner: UVec3,
        width: u32,
        texels: &[T],
    ) -> Result<(), GpuError> {
        let row_bytes = width as usize * size_of::<T>();
        let rows = PIECE_BYTES.div_ceil(row_bytes);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes as u32), rows_per_image: None };
        for (piece, y) in bytemuck::cast_slice::<T, u8>(texels).chunks(rows * row_bytes).zip((corner.y..).step_by(rows))
        {
            let target = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: corner.x, y, z: corner.z },
                ..texture.as_image_copy()
            };
            let size = wgpu::Extent3d { width, height: (piece.len() / row_bytes) as u32, depth_or_array_layers: 1 };
            self.stage(piece.len(), || self.queue.write_texture(target, piece, layout, size))?;
        }
        Ok(())
    }

    /// Finishing a large copy at once frees its staging memory before the next.
    fn stage(&self, bytes: usize, write: impl FnOnce()) -> Result<(), GpuError> {
        self.checked(|_| write())?;
        if bytes < PIECE_BYTES / 32 { Ok(()) } else { self.finish_uploads(|_| ()) }
    }

    /// Runs the queued writes and the commands that `record` adds.
    ///
    /// Metal reports work that it has killed as complete, so a random mark follows them, and must come back.
    pub fn finish_uploads(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), GpuError> {
        let mark = RandomState::new().hash_one(()).to_le_bytes();
        let bytes = mark.len() as u64;
        let sent = self.storage("marks", bytes)?;
        let returned = self.checked(|device| {
            self.queue.write_buffer(&sent, 0, &mark);
            buffer(device, "mark to read back", bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
        })?;
        let record = |encoder: &mut wgpu::CommandEncoder| {
            record(encoder);
            encoder.copy_buffer_to_buffer(&sent, 0, &returned, 0, bytes);
        };
        let has_returned = self.read_back(&returned, bytes, record, |found| found == mark)?;
        if has_returned { Ok(()) } else { Err(self.retire(GpuError::Unfinished)) }
    }
}

pub fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

pub fn uniform(device: &wgpu::Device, label: &str, bytes: usize) -> wgpu::Buffer {
    buffer(device, label, bytes as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
}
