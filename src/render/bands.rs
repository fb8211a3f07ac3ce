//! How many rows to render at a time.

use std::time::Duration;

use crate::cpu::BLOCK_SIDE;

/// Progress is reported, and cancelling heard, about this often.
const BAND_TIME: Duration = Duration::from_millis(40);

/// Bands start low and grow while they are quick. Their heights never change a pixel.
pub struct BandHeights {
    strips: u32,
    most_strips: u32,
}

impl BandHeights {
    pub fn new(width: u32, most_pixels: u32) -> Self {
        Self { strips: 1, most_strips: (most_pixels / (width * BLOCK_SIDE as u32)).max(1) }
    }

    pub fn rows(&self) -> u32 {
        self.strips * BLOCK_SIDE as u32
    }

    pub fn most_rows(&self) -> u32 {
        self.most_strips * BLOCK_SIDE as u32
    }

    pub fn took(&mut self, time: Duration) {
        let growth = BAND_TIME.div_duration_f32(time).min(4.0);
        self.strips = ((self.strips as f32 * growth) as u32).clamp(1, self.most_strips);
    }
}
