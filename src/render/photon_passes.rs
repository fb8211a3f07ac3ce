//! Orders the CPU's work on a picture with caustics.
//!
//! Each pass of photons serves a few samples of every pixel, and only one pass is held at a time. So a tall band is
//! traced pass by pass, and its rows are handed out during the last.

use std::ops::Range;

use bytemuck::Pod;

use crate::cpu::BLOCK_SIDE;
use crate::film::Guides;
use crate::pack::lighting::photon_plan::end_of_pass;

/// Each tall band traces the photons anew, so it should have several times as many pixels as a pass has photons.
const TALL_BAND_PIXELS: u32 = 1 << 20;

#[derive(Debug)]
pub struct TallBand {
    pub rows: Range<u32>,
    width: usize,
    all_samples: Range<u32>,
    /// Those of the current pass, and the row that it has come to.
    pub samples: Range<u32>,
    pub next_row: u32,
    /// The means so far.
    pixels: Vec<[f32; 4]>,
    guides: Vec<Guides>,
}

impl TallBand {
    pub fn new([width, height]: [u32; 2], top: u32, samples: Range<u32>) -> Self {
        let rows = (TALL_BAND_PIXELS / width).max(1).next_multiple_of(BLOCK_SIDE as u32);
        Self {
            rows: top..height.min(top + rows),
            width: width as usize,
            samples: samples.start..end_of_pass(samples.start).min(samples.end),
            all_samples: samples,
            next_row: top,
            pixels: Vec::new(),
            guides: Vec::new(),
        }
    }

    /// Takes the current pass of the next rows, and replaces it by the mean of all their passes so far. Returns
    /// whether those rows are finished.
    pub fn add(&mut self, pixels: &mut [[f32; 4]], guides: &mut [Guides]) -> bool {
        let first = (self.next_row - self.rows.start) as usize * self.width;
        let weight = self.samples.len() as f32 / (self.samples.end - self.all_samples.start) as f32;
        blend(&mut self.pixels, first, pixels, weight);
        blend(&mut self.guides, first, guides, weight);

        self.next_row += (pixels.len() / self.width) as u32;
        let is_last_pass = self.samples.end == self.all_samples.end;
        if self.next_row == self.rows.end && !is_last_pass {
            self.next_row = self.rows.start;
            self.samples = self.samples.end..end_of_pass(self.samples.end).min(self.all_samples.end);
        }
        is_last_pass
    }

    /// How far down the picture the work has come, in rows.
    pub fn rows_done(&self) -> f32 {
        let of_earlier = (self.samples.start - self.all_samples.start) as f32 * self.rows.len() as f32;
        let of_current = self.samples.len() as f32 * (self.next_row - self.rows.start) as f32;
        self.rows.start as f32 + (of_earlier + of_current) / self.all_samples.len() as f32
    }
}

/// Updates the running `means` from `first` on, and copies them to `new`. The first pass appends them.
fn blend<T: Pod>(means: &mut Vec<T>, first: usize, new: &mut [T], weight: f32) {
    let Some(means) = means.get_mut(first..first + new.len()) else { return means.extend_from_slice(new) };
    let means: &mut [f32] = bytemuck::cast_slice_mut(means);
    for (mean, new) in means.iter_mut().zip(bytemuck::cast_slice_mut::<T, f32>(new)) {
        *mean += (*new - *mean) * weight;
        *new = *mean;
    }
}
