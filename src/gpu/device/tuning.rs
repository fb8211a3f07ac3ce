//! Choices that change the shader's speed but no pixel. `benches/gpu.sh` tries them on a machine's own GPU.

use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::TILE_WIDTH;

/// Holds any of `8x4`, `8x8`, `8x16`, `8x32`, `private-stack` and `bounded-loops`, between spaces.
const VARIABLE: &str = "RAYLUME_GPU_TUNING";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tuning {
    /// The rows of pixels that one workgroup traces.
    pub tile_height: u32,
    /// The most memory that a workgroup's stacks may share. Larger ones are private to each thread.
    pub shared_bytes: u32,
    /// Whether wgpu adds its counter to every loop.
    pub bounded_loops: bool,
    pub software: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        // With more shared memory, too few workgroups would be resident at once.
        Self { tile_height: 8, shared_bytes: 16 << 10, bounded_loops: false, software: false }
    }
}

impl Tuning {
    pub fn new(context: &Context) -> Result<Self, GpuError> {
        let mut tuning = Self { software: !context.adapter.hardware, ..Self::default() };
        for word in std::env::var(VARIABLE).unwrap_or_default().split_whitespace() {
            match (word, [4, 8, 16, 32].into_iter().find(|height| word == format!("{TILE_WIDTH}x{height}"))) {
                (_, Some(height)) => tuning.tile_height = height,
                ("private-stack", _) => tuning.shared_bytes = 0,
                ("bounded-loops", _) => tuning.bounded_loops = true,
                _ => return Err(GpuError::Refused(format!("{VARIABLE} holds the unknown word {word:?}"))),
            }
        }
        let for_tile = tuning.shared_bytes * tuning.tile_height / Self::default().tile_height;
        Ok(Self { shared_bytes: for_tile.min(context.device.limits().max_compute_workgroup_storage_size), ..tuning })
    }

    pub fn tile_pixels(&self) -> u32 {
        TILE_WIDTH * self.tile_height
    }
}
