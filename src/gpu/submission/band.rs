//! Traces one band of a picture in short submissions, and reads it back.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::time::Instant;

use wgpu::BufferUsages;

use super::clock::{Clock, GpuTimes, Ticks};
use super::ledger::{Ledger, Verdict};
use super::pace::{Pace, Paces, scattering_stride};
use super::passes::Passes;
use crate::error::{Error, GpuError};
use crate::film::Band;
use crate::gpu::bindings::layout::{Batch, FILM_HEADER, TILE_WIDTH};
use crate::gpu::bindings::{BATCH_STRIDE, MOST_BATCHES};
use crate::gpu::device::tuning::Tuning;
use crate::gpu::device::upload::buffer;
use crate::gpu::{Context, Kernel};
use crate::pack::PackedScene;

/// A band is at most 32 MiB: all of a 1920×1080 picture, in one dispatch a pass and one read-back.
const BAND_PIXELS: u32 = 1 << 21;
/// What every device takes in one dispatch.
const MOST_TILES: u32 = 65_535;
/// With a second submission waiting, the device never idles while the host makes the next.
const IN_FLIGHT: usize = 2;

/// The height of the scene's bands. It does not depend on timing, because retries go band by band.
pub fn most_rows(scene: &PackedScene, passes: &Passes, tuning: &Tuning) -> u32 {
    let tiles = (BAND_PIXELS / (1 + passes.catcher_slots()) / tuning.tile_pixels()).min(MOST_TILES);
    ((tiles / scene.uniforms.width.div_ceil(TILE_WIDTH)).max(1) * tuning.tile_height).min(scene.uniforms.height)
}

/// Each of a pixel's catcher slots counts as a pixel too.
fn film_bytes(pixels: u64) -> u64 {
    FILM_HEADER as u64 + pixels * size_of::<[f32; 4]>() as u64
}

#[derive(Clone, Debug)]
pub struct FilmBuffers {
    pub sums: wgpu::Buffer,
    /// The film, then the ticks of its clock.
    read_back: wgpu::Buffer,
}

impl FilmBuffers {
    pub fn new(context: &Context, pixels: u64) -> Result<Self, GpuError> {
        let (bytes, readable) = (film_bytes(pixels), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        Ok(Self {
            sums: context.storage("pixels", bytes)?,
            read_back: context
                .checked(|device| buffer(device, "pixels to read back", bytes + size_of::<Ticks>() as u64, readable))?,
        })
    }

    pub fn holds(&self, pixels: u64) -> bool {
        self.sums.size() >= film_bytes(pixels)
    }
}

/// A band's work is numbered tile by tile within a pass, and pass by pass.
pub struct BandJob<'a> {
    pub context: &'a Context,
    pub kernel: &'a Kernel,
    pub batches: &'a wgpu::Buffer,
    pub passes: &'a Passes,
    pub clock: Option<&'a Clock>,
    pub ledger: &'a mut Ledger,
    /// The pace of work that has not been timed yet.
    pub first_pace: Pace,
    pub tile_height: u32,
    pub width: u32,
    pub top: u32,
    pub rows: u32,
}

impl BandJob<'_> {
    /// Traces the band. `progress` hears the share that is done.
    ///
    /// A software driver is asked after each submission whether it cut a loop off, so that no more work is wasted.
    pub fn trace(&mut self, paces: &mut Paces, progress: &mut dyn FnMut(f32) -> ControlFlow<()>) -> Result<(), Error> {
        let context = self.context;
        let all = self.work();
        let software = !context.adapter.hardware;
        // Passes of different kinds never share a submission, so that each kind is timed on its own.
        let most_passes = if self.passes.is_split() { 1 } else { MOST_BATCHES as u64 };
        let most_in_flight = if software { 1 } else { IN_FLIGHT };
        let (mut submitted, mut done, mut in_flight) = (0, 0, VecDeque::new());
        let mut busy_since = Instant::now();
        while done < all {
            if progress(done as f32 / all as f32).is_break() {
                return Err(Error::Cancelled);
            }
            while in_flight.len() < most_in_flight && submitted < all {
                let most = (submitted / self.tiles() + most_passes) * self.tiles();
                let end = (submitted + self.pace_at(paces, submitted).tiles()).min(most).min(all);
                in_flight.push_back((context.checked(|device| self.submit(device, submitted..end))?, end));
                submitted = end;
            }
            if let Some((submission, end)) = in_flight.pop_front() {
                context.wait(submission)?;
                self.pace_at(paces, done).took(end - done, busy_since.elapsed());
                (done, busy_since) = (end, Instant::now());
            }
            if software && done < all && self.is_cut_off()? {
                break;
            }
        }
        Ok(())
    }

    fn is_cut_off(&self) -> Result<bool, GpuError> {
        self.mapped(FILM_HEADER as u64, None, |film| self.ledger.audit(film) == Verdict::CutOff)
    }

    fn pace_at<'a>(&self, paces: &'a mut Paces, work: u64) -> &'a mut Pace {
        let rows = self.top..self.top + self.rows;
        paces.entry((rows, self.passes.kind(work / self.tiles()))).or_insert(self.first_pace)
    }

    /// Hands the band to `sink`, straight from the mapped buffer, if it is whole.
    pub fn read(
        &self,
        times: &mut GpuTimes,
        sink: &mut dyn FnMut(Band<'_>) -> Result<(), Error>,
    ) -> Result<Verdict, Error> {
        let start = Instant::now();
        self.mapped(self.bytes(), self.clock, |view| {
            let (film, ticks) = view.split_at(self.bytes() as usize);
            times.read_back += start.elapsed();
            if self.clock.is_some() {
                *times.tracing.get_or_insert_default() +=
                    Clock::elapsed(&self.context.queue, bytemuck::pod_read_unaligned(ticks));
            }
            let band = Band { top: self.top, width: self.width, pixels: bytemuck::cast_slice(&film[FILM_HEADER..]) };
            match self.ledger.audit(film) {
                Verdict::Whole => sink(band).map(|()| Verdict::Whole),
                fault => Ok(fault),
            }
        })?
    }

    /// Shows `look` the first `bytes` of the film, followed by room for the ticks of `clock`.
    fn mapped<T>(&self, bytes: u64, clock: Option<&Clock>, look: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        let film = &self.kernel.film;
        let copy = |encoder: &mut wgpu::CommandEncoder| {
            // The header vouches for the pixels, so it is copied last.
            let header = FILM_HEADER as u64;
            encoder.copy_buffer_to_buffer(&film.sums, header, &film.read_back, header, bytes - header);
            encoder.copy_buffer_to_buffer(&film.sums, 0, &film.read_back, 0, header);
            if let Some(clock) = clock {
                clock.copy_ticks(encoder, &film.read_back, bytes);
            }
        };
        self.context.read_back(&film.read_back, bytes + size_of::<Ticks>() as u64, copy, look)
    }

    fn submit(&mut self, device: &wgpu::Device, work: Range<u64>) -> wgpu::SubmissionIndex {
        let (film, label) = (&self.kernel.film, Some("band"));
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        if work.start == 0 {
            encoder.clear_buffer(&film.sums, 0, Some(FILM_HEADER as u64));
            self.ledger.open_band();
        }
        let timestamp_writes = self.clock.and_then(|clock| clock.writes(work.start == 0, work.end == self.work()));
        let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes });
        compute.set_pipeline(&self.kernel.pipeline);
        let mut batches = Vec::new();
        for pass in work.start / self.tiles()..work.end.div_ceil(self.tiles()) {
            let (mut batch, tiles) = self.batch(pass, &work);
            batch.receipt = self.ledger.enter(tiles);
            compute.set_bind_group(0, &self.kernel.bind_group, &[batches.len() as u32]);
            compute.dispatch_workgroups(tiles, 1, 1);
            batches.extend_from_slice(bytemuck::bytes_of(&batch));
            batches.resize(batches.len().next_multiple_of(BATCH_STRIDE), 0);
        }
        drop(compute);
        self.context.queue.write_buffer(self.batches, 0, &batches);
        self.context.queue.submit([encoder.finish()])
    }

    /// The part of `work` that is in `pass`, and its number of tiles.
    fn batch(&self, pass: u64, work: &Range<u64>) -> (Batch, u32) {
        let start = pass * self.tiles();
        let (first, end) = (work.start.saturating_sub(start), (work.end - start).min(self.tiles()));
        // A part of a pass takes tiles from all over the band, so that its time foretells that of the next part.
        let tile_stride = if end - first == self.tiles() { 1 } else { scattering_stride(self.tiles() as u32) };
        let batch =
            Batch { top: self.top, rows: self.rows, first_tile: first as u32, tile_stride, ..self.passes.batch(pass) };
        (batch, (end - first) as u32)
    }

    fn tiles(&self) -> u64 {
        (self.width.div_ceil(TILE_WIDTH) * self.rows.div_ceil(self.tile_height)).into()
    }

    fn work(&self) -> u64 {
        self.tiles() * self.passes.count()
    }

    fn bytes(&self) -> u64 {
        film_bytes((self.width * self.rows).into())
    }
}
