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

/// A segment's own pixels, and those on each side of them. No pass reaches farther.
const SEGMENT: usize = 256;
const MARGIN: usize = LANES;
const SPAN: usize = SEGMENT + 2 * MARGIN;

/// The picture continues as its mirror image beyond its edges.
pub fn mirror(index: isize, count: usize) -> usize {
    let folded = index.rem_euclid(2 * count as isize) as usize;
    folded.min(2 * count - 1 - folded)
}

/// A stretch of a row, with a copy of the pixels on either side. All that a packet reads of a row is in one segment, at
/// offsets that the compiler knows.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Segment<const CHANNELS: usize>([[f32; SPAN]; CHANNELS]);

#[derive(Debug)]
pub struct Row<const CHANNELS: usize> {
    pub width: usize,
    segments: Vec<Segment<CHANNELS>>,
}

pub type StateRow = Row<STATE_CHANNELS>;
pub type FixedRow = Row<FIXED_CHANNELS>;

impl<const CHANNELS: usize> Row<CHANNELS> {
    /// `count` rows with any content, from `spare` as far as it has some.
    pub fn take(spare: &mut Vec<Self>, count: usize, width: usize) -> Vec<Self> {
        let new = || Self { width, segments: vec![Segment([[0.0; SPAN]; CHANNELS]); width.div_ceil(SEGMENT)] };
        (0..count).map(|_| spare.pop().unwrap_or_else(new)).collect()
    }

    pub fn bytes(width: usize) -> usize {
        width.div_ceil(SEGMENT) * size_of::<Segment<CHANNELS>>()
    }

    /// The channels from `first` on.
    #[inline(always)]
    pub fn get<const N: usize>(&self, first: usize, x: usize) -> [f32; N] {
        std::array::from_fn(|channel| self.segments[x / SEGMENT].0[first + channel][MARGIN + x % SEGMENT])
    }

    #[inline(always)]
    pub fn set<const N: usize>(&mut self, first: usize, x: usize, values: [f32; N]) {
        for (channel, value) in (first..).zip(values) {
            self.segments[x / SEGMENT].0[channel][MARGIN + x % SEGMENT] = value;
        }
    }

    /// The sixteen pixels from `x + shift` on. `x` is a multiple of sixteen.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, x: usize, shift: isize) -> RowPacket<'_, S, CHANNELS> {
        let start = (MARGIN + x % SEGMENT).wrapping_add_signed(shift).min(SPAN - LANES);
        RowPacket { simd, segment: &self.segments[x / SEGMENT], start }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, channel: usize, x: usize, value: Float<S>) {
        value.store_slice(&mut self.segments[x / SEGMENT].0[channel][MARGIN + x % SEGMENT..][..LANES]);
    }

    /// Asks for the pixels a little to the right of `x`. There are too many channels for the processor to foresee that.
    #[inline(always)]
    pub fn prefetch_after<S: Simd>(&self, simd: S, x: usize) {
        let ahead = x + 2 * LANES;
        if let Some(segment) = self.segments.get(ahead / SEGMENT) {
            for channel in &segment.0 {
                prefetch(simd, &channel[MARGIN + ahead % SEGMENT]);
            }
        }
    }

    pub fn fill_margins(&mut self) {
        let width = self.width;
        let last = self.segments.len() - 1;
        for beyond in 0..MARGIN {
            let left: [_; CHANNELS] = self.get(0, mirror(-1 - beyond as isize, width));
            let right: [_; CHANNELS] = self.get(0, mirror((width + beyond) as isize, width));
            for channel in 0..CHANNELS {
                self.segments[0].0[channel][MARGIN - 1 - beyond] = left[channel];
                self.segments[last].0[channel][MARGIN + width + beyond - last * SEGMENT] = right[channel];
            }
        }
        for index in 0..last {
            let (before, after) = self.segments.split_at_mut(index + 1);
            for (left, right) in before[index].0.iter_mut().zip(&mut after[0].0) {
                left[MARGIN + SEGMENT..].copy_from_slice(&right[MARGIN..][..MARGIN]);
                right[..MARGIN].copy_from_slice(&left[SEGMENT..][..MARGIN]);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct RowPacket<'a, S: Simd, const CHANNELS: usize> {
    simd: S,
    segment: &'a Segment<CHANNELS>,
    start: usize,
}

impl<S: Simd, const CHANNELS: usize> RowPacket<'_, S, CHANNELS> {
    #[inline(always)]
    pub fn load(&self, channel: usize) -> Float<S> {
        Float::from_slice(self.simd, &self.segment.0[channel][self.start..][..LANES])
    }
}

/// Some consecutive rows of a picture.
#[derive(Debug, Default)]
pub struct RowWindow<const CHANNELS: usize> {
    first: usize,
    rows: VecDeque<Row<CHANNELS>>,
}

impl<const CHANNELS: usize> RowWindow<CHANNELS> {
    pub fn first(&self) -> usize {
        self.first
    }

    pub fn end(&self) -> usize {
        self.first + self.rows.len()
    }

    pub fn row(&self, y: usize) -> &Row<CHANNELS> {
        &self.rows[y - self.first]
    }

    pub fn extend(&mut self, rows: Vec<Row<CHANNELS>>) {
        self.rows.extend(rows);
    }

    pub fn discard_above(&mut self, y: usize, spare: &mut Vec<Row<CHANNELS>>) {
        spare.extend(self.rows.drain(..y - self.first));
        self.first = y;
    }
}
