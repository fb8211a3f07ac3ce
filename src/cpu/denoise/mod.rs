//! The denoiser that [`crate::film::denoiser`] describes, on the CPU. Its twin is `shaders/display/denoise.wgsl`.
//!
//! Rows go in at the top and come out [`REACH`] rows later, so a poster never needs more than a window of them. Each
//! pixel is computed once and from its neighbours alone, so neither threads nor the heights of bands change it.

mod pass;
mod pixel;
mod rows;

use std::ops::Range;

use rayon::prelude::*;

use super::level::{SimdLevel, SimdTask};
use crate::error::OutOfMemory;
use crate::film::Guides;
use crate::film::denoiser::{Denoising, STEPS, WEIGHTS};
use pass::PassRow;
use rows::{FIXED_CHANNELS, Row, RowWindow, STATE_CHANNELS, mirror};

/// How far from a pixel its result can depend on others.
const REACH: usize = {
    let mut sum = 0;
    let mut pass = 0;
    while pass < STEPS.len() {
        sum += STEPS[pass];
        pass += 1;
    }
    sum
};

/// Denoises one picture, from the top down.
#[derive(Debug)]
pub struct Denoiser {
    width: usize,
    height: usize,
    settings: Denoising,
    level: SimdLevel,
    /// The rows that go through the passes together.
    strip_rows: usize,
    /// What every pass reads.
    fixed: RowWindow,
    /// What each pass reads, and then the last one's result.
    states: [RowWindow; STEPS.len() + 1],
    spare_fixed: Vec<Row>,
    spare_states: Vec<Row>,
}

impl Denoiser {
    /// It works on the thread pool that is current in each call.
    pub fn new([width, height]: [u32; 2], settings: Denoising, level: SimdLevel) -> Result<Self, OutOfMemory> {
        let strip_rows = (2 * rayon::current_num_threads()).clamp(16, 64);
        let channel_rows = FIXED_CHANNELS * (strip_rows + 2 * REACH) + STATE_CHANNELS * (2 * strip_rows + 3 * REACH);
        crate::io::memory::claim(channel_rows * width as usize * size_of::<f32>(), "denoising")?;
        Ok(Self {
            width: width as usize,
            height: height as usize,
            settings,
            level,
            strip_rows,
            fixed: RowWindow::default(),
            states: Default::default(),
            spare_fixed: Vec::new(),
            spare_states: Vec::new(),
        })
    }

    /// The pixels of the rows that would best be pushed next.
    pub fn next_strip(&self) -> Range<usize> {
        let top = self.fixed.end();
        top * self.width..self.height.min(top + self.strip_rows) * self.width
    }

    /// Takes the picture's next rows. Replaces `out` with the rows that are finished by that, and returns their numbers.
    pub fn push(&mut self, pixels: &[[f32; 4]], guides: &[Guides], out: &mut Vec<[f32; 4]>) -> Range<u32> {
        let top = self.states[STEPS.len()].end();
        let strip = self.strip_rows * self.width;
        out.clear();
        for (pixels, guides) in pixels.chunks(strip).zip(guides.chunks(strip)) {
            self.prepare(pixels, guides);
            (0..STEPS.len()).for_each(|pass| self.filter(pass));
            self.finish(out);
        }
        top as u32..self.states[STEPS.len()].end() as u32
    }

    fn prepare(&mut self, pixels: &[[f32; 4]], guides: &[Guides]) {
        let count = pixels.len() / self.width;
        let mut fixed = Row::take(&mut self.spare_fixed, count, self.width, FIXED_CHANNELS);
        let mut states = Row::take(&mut self.spare_states, count, self.width, STATE_CHANNELS);
        let rows = (pixels.par_chunks(self.width), guides.par_chunks(self.width), &mut fixed, &mut states);
        rows.into_par_iter()
            .for_each(|(pixels, guides, fixed, state)| pixel::prepare(&self.settings, pixels, guides, fixed, state));
        self.fixed.extend(fixed);
        self.states[0].extend(states);
    }

    /// Runs a pass over the rows whose taps are all there by now.
    fn filter(&mut self, pass: usize) {
        let step = STEPS[pass];
        let source = &self.states[pass];
        let top = self.states[pass + 1].end();
        let end = if source.end() == self.height { self.height } else { source.end().saturating_sub(step) };
        let mut results = Row::take(&mut self.spare_states, end - top, self.width, STATE_CHANNELS);
        results.par_iter_mut().enumerate().for_each(|(index, result)| {
            let rows = [-1, 0, 1].map(|side| mirror((top + index) as isize + side * step as isize, self.height));
            let states = rows.map(|y| source.row(y));
            let fixed = rows.map(|y| self.fixed.row(y));
            PassRow { weights: &WEIGHTS[pass], step, states, fixed, result }.run_at(self.level);
        });
        self.states[pass + 1].extend(results);
        self.states[pass].discard_above(end.saturating_sub(step), &mut self.spare_states);
    }

    fn finish(&mut self, out: &mut Vec<[f32; 4]>) {
        let filtered = &mut self.states[STEPS.len()];
        let rows = filtered.first()..filtered.end();
        let start = out.len();
        out.resize(start + rows.len() * self.width, [0.0; 4]);
        (out[start..].par_chunks_mut(self.width).zip(rows.clone()))
            .for_each(|(out, y)| pixel::finish(&self.settings, self.fixed.row(y), filtered.row(y), out));
        filtered.discard_above(rows.end, &mut self.spare_states);
        let still_read = self.states.iter().map(RowWindow::first).min().unwrap_or(0);
        self.fixed.discard_above(still_read, &mut self.spare_fixed);
    }
}
