//! The denoiser's rows, which keep each channel apart, and the rolling windows that hold them.

use std::collections::VecDeque;

use crate::cpu::math::*;
use crate::film::denoiser::MEMORY;

/// The channels that each pass hands on. The signal is the exposed colour over the albedo, and alpha.
pub const SIGNAL: usize = 0;
/// The signal on a scale where equal differences look about alike.
pub const TONE: usize = 4;
pub const MEMORIES: usize = 8;
pub const STATE_CHANNELS: usize = MEMORIES + MEMORY;

/// The channels that all passes read. The first three are the albedo's square root.
pub const ROOT_ALBEDO: usize = 0;
/// The normal and the depth.
pub const GEOMETRY: usize = 3;
/// The signal before any pass, and the brightness of its tone.
pub const NOISY: usize = 7;
pub const NOISY_TONE: usize = 11;
/// Falls as the pixel's standard error grows.
pub const INVERSE_NOISE: usize = 12;
pub const FIXED_CHANNELS: usize = 13;

/// Mirrored pixels at each end of a channel. No pass reaches farther.
const MARGIN: usize = LANES;

/// The picture continues as its mirror image beyond its edges.
pub fn mirror(index: isize, count: usize) -> usize {
    let folded = index.rem_euclid(2 * count as isize) as usize;
    folded.min(2 * count - 1 - folded)
}

#[derive(Debug)]
pub struct Row {
    pub width: usize,
    stride: usize,
    values: Vec<f32>,
}

impl Row {
    /// `count` rows with any content, from `spare` as far as it has some.
    pub fn take(spare: &mut Vec<Self>, count: usize, width: usize, channels: usize) -> Vec<Self> {
        // An odd number of cache lines keeps the channels out of each other's sets in the cache.
        let stride = ((width + 2 * MARGIN).div_ceil(LANES) | 1) * LANES;
        let new = || Self { width, stride, values: vec![0.0; channels * stride] };
        (0..count).map(|_| spare.pop().unwrap_or_else(new)).collect()
    }

    /// The four channels from `first` on.
    #[inline(always)]
    pub fn get(&self, first: usize, x: usize) -> [f32; 4] {
        std::array::from_fn(|channel| self.values[(first + channel) * self.stride + MARGIN + x])
    }

    #[inline(always)]
    pub fn set<const N: usize>(&mut self, first: usize, x: usize, values: [f32; N]) {
        for (channel, value) in (first..).zip(values) {
            self.values[channel * self.stride + MARGIN + x] = value;
        }
    }

    /// The sixteen pixels from `x` on, which may start in the margin.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, x: isize) -> RowPacket<'_, S> {
        RowPacket { simd, values: &self.values[MARGIN.wrapping_add_signed(x)..], stride: self.stride }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, channel: usize, x: usize, value: Float<S>) {
        value.store_slice(&mut self.values[channel * self.stride + MARGIN + x..][..LANES]);
    }

    pub fn fill_margins(&mut self) {
        let width = self.width as isize;
        for x in (-(MARGIN as isize)..0).chain(width..width + MARGIN as isize) {
            let source = MARGIN + mirror(x, self.width);
            for channel in self.values.chunks_exact_mut(self.stride) {
                channel[MARGIN.wrapping_add_signed(x)] = channel[source];
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct RowPacket<'a, S: Simd> {
    simd: S,
    values: &'a [f32],
    stride: usize,
}

impl<S: Simd> RowPacket<'_, S> {
    #[inline(always)]
    pub fn load(&self, channel: usize) -> Float<S> {
        Float::from_slice(self.simd, &self.values[channel * self.stride..][..LANES])
    }
}

/// Some consecutive rows of a picture.
#[derive(Debug, Default)]
pub struct RowWindow {
    first: usize,
    rows: VecDeque<Row>,
}

impl RowWindow {
    pub fn first(&self) -> usize {
        self.first
    }

    pub fn end(&self) -> usize {
        self.first + self.rows.len()
    }

    pub fn row(&self, y: usize) -> &Row {
        &self.rows[y - self.first]
    }

    pub fn extend(&mut self, rows: Vec<Row>) {
        self.rows.extend(rows);
    }

    pub fn discard_above(&mut self, y: usize, spare: &mut Vec<Row>) {
        spare.extend(self.rows.drain(..y - self.first));
        self.first = y;
    }
}
