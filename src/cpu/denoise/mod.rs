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
use rows::{FIXED_CHANNELS, FixedRow, Row, RowWindow, STATE_CHANNELS, StateRow, mirror};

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
    fixed: RowWindow<FIXED_CHANNELS>,
    /// What each pass reads, and then the last one's result.
    states: [RowWindow<STATE_CHANNELS>; STEPS.len() + 1],
    spare_fixed: Vec<FixedRow>,
    spare_states: Vec<StateRow>,
}

impl Denoiser {
    /// It works on the thread pool that is current in each call.
    pub fn new([width, height]: [u32; 2], settings: Denoising, level: SimdLevel) -> Result<Self, OutOfMemory> {
        let strip_rows = (2 * rayon::current_num_threads()).clamp(16, 64);
        let fixed_bytes = FixedRow::bytes(width as usize) * (strip_rows + 2 * REACH);
        let state_bytes = StateRow::bytes(width as usize) * (2 * strip_rows + 3 * REACH);
        crate::io::memory::claim(fixed_bytes + state_bytes, "denoising")?;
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
        let mut fixed = Row::take(&mut self.spare_fixed, count, self.width);
        let mut states = Row::take(&mut self.spare_states, count, self.width);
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
        let mut results = Row::take(&mut self.spare_states, end - top, self.width);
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

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    /// Grainy grey pixels of a wall.
    fn grainy_wall(count: usize) -> (Vec<[f32; 4]>, Vec<Guides>) {
        let mut random = fastrand::Rng::with_seed(1);
        let pixels = (0..count).map(|_| 0.3 + 0.4 * random.f32()).map(|grey| [grey, grey, grey, 1.0]).collect();
        let guides = Guides { albedo: Vec3::splat(0.5), depth: 0.0, normal: Vec3::NEG_Z, mean_square: 0.5 };
        (pixels, vec![guides; count])
    }

    fn denoise(
        size: [u32; 2],
        samples: u32,
        band_rows: usize,
        pixels: &[[f32; 4]],
        guides: &[Guides],
    ) -> Vec<[f32; 4]> {
        let mut denoiser = Denoiser::new(size, Denoising::new(1.0, samples), SimdLevel::best(None)).unwrap();
        let mut picture = Vec::new();
        let mut band = Vec::new();
        let count = band_rows * size[0] as usize;
        for (pixels, guides) in pixels.chunks(count).zip(guides.chunks(count)) {
            let rows = denoiser.push(pixels, guides, &mut band);
            assert_eq!((rows.start * size[0]) as usize, picture.len());
            picture.extend_from_slice(&band);
        }
        assert_eq!(picture.len(), pixels.len());
        picture
    }

    #[test]
    fn the_height_of_bands_changes_no_pixel_at_any_size() {
        for size in [[1, 1], [1, 40], [40, 1], [5, 3], [17, 27], [33, 90], [260, 20]] {
            let (pixels, guides) = grainy_wall((size[0] * size[1]) as usize);
            let whole = denoise(size, 16, 100, &pixels, &guides);
            for band_rows in [1, 7, 16] {
                assert_eq!(denoise(size, 16, band_rows, &pixels, &guides), whole, "{size:?} by {band_rows} rows");
            }
        }
    }

    #[test]
    fn a_pixel_depends_on_its_surroundings_and_not_on_its_place() {
        let (tile, guides) = grainy_wall(100 * 8);
        let pixels: Vec<_> = tile.chunks(100).flat_map(|row| row.repeat(4)).collect();
        let denoised = denoise([400, 8], 16, 8, &pixels, &guides.repeat(4));
        assert!(denoised.chunks(400).all(|row| row[100..200] == row[200..300]));
    }

    #[test]
    fn values_that_are_not_numbers_spoil_no_other_pixel() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0] {
            let (mut pixels, mut guides) = grainy_wall(32 * 32);
            pixels[500] = [bad; 4];
            guides[200] = bytemuck::cast([bad; 8]);
            let denoised = denoise([32, 32], 16, 32, &pixels, &guides);
            assert!(denoised.as_flattened().iter().all(|value| value.is_finite() && *value >= 0.0), "{bad}");
            let spoilt = denoised.iter().filter(|pixel| !(0.25..0.75).contains(&pixel[0])).count();
            assert!(spoilt <= 2, "{bad} spoilt {spoilt} pixels");
        }
    }

    #[test]
    fn with_very_many_samples_the_picture_is_the_traced_one() {
        let (pixels, guides) = grainy_wall(32 * 32);
        let scale =
            |guides: &Guides| Guides { albedo: guides.albedo / 2048.0, normal: guides.normal / 2048.0, ..*guides };
        let denoised = denoise([32, 32], 65_536, 32, &pixels, &Vec::from_iter(guides.iter().map(scale)));
        assert!(denoised.iter().zip(&pixels).all(|(denoised, traced)| (denoised[0] - traced[0]).abs() < 0.4 / 64.0));
    }
}
