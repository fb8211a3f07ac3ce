//! Traces one band of a picture in short submissions, and checks that they ran. Only [`BandJob::wait`] blocks.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::clock::{Clock, GpuTimes, Ticks};
use super::ledger::Verdict;
use super::pace::{INTERACTIVE_SUBMISSION_TIME, Pace, Paces, SUBMISSION_TIME, scattering_stride};
use super::passes::Passes;
use super::sweep::SweepOptions;
use crate::error::GpuError;
use crate::film::Guides;
use crate::gpu::bindings::layout::{Batch, FILM_HEADER, TILE_WIDTH};
use crate::gpu::bindings::{BATCH_STRIDE, MOST_BATCHES};
use crate::gpu::device::context::{ReadBack, Submission};
use crate::gpu::device::tuning::Tuning;
use crate::gpu::device::upload::buffer;
use crate::gpu::{Gpu, Kernel};
use crate::pack::PackedScene;

/// A band is at most 32 MiB: all of a 1920×1080 picture, in one dispatch a pass and one read-back.
const BAND_PIXELS: u32 = 1 << 21;
/// What every device takes in one dispatch.
const MOST_TILES: u32 = 65_535;
/// With a second submission waiting, the device never idles while the host makes the next.
const IN_FLIGHT: usize = 2;
/// A read-back holds the clock's ticks, then the header, then any pixels, then any guides.
const HEADER_OFFSET: usize = size_of::<Ticks>();
const PIXELS_OFFSET: usize = HEADER_OFFSET + FILM_HEADER;

/// The height of the scene's bands. It does not depend on timing, because retries go band by band.
fn most_rows(scene: &PackedScene, passes: &Passes, tuning: &Tuning) -> u32 {
    let [width, height] = scene.size();
    let tiles = (BAND_PIXELS / passes.slots() / tuning.tile_pixels()).min(MOST_TILES);
    ((tiles / width.div_ceil(TILE_WIDTH)).max(1) * tuning.tile_height).min(height)
}

/// The size of the buffer that holds any band's header, pixels, guides and catcher slots.
pub fn most_bytes(scene: &PackedScene, passes: &Passes, tuning: &Tuning) -> u64 {
    let pixels = most_rows(scene, passes, tuning) * scene.size()[0];
    FILM_HEADER as u64 + pixel_bytes(pixels) * u64::from(passes.slots())
}

fn pixel_bytes(pixels: u32) -> u64 {
    u64::from(pixels) * size_of::<[f32; 4]>() as u64
}

/// A band that the device has finished, or has had to give up.
#[derive(Debug)]
pub struct TracedBand {
    pub verdict: Verdict,
    view: wgpu::BufferView,
    read_back: ReadBack,
    pixel_count: u32,
}

impl TracedBand {
    /// Straight from the mapped buffer. There are none if they were left on the device.
    pub fn pixels(&self) -> &[[f32; 4]] {
        bytemuck::cast_slice(&self.view[PIXELS_OFFSET..][..pixel_bytes(self.pixel_count) as usize])
    }

    pub fn guides(&self) -> &[Guides] {
        bytemuck::cast_slice(&self.view[PIXELS_OFFSET + size_of_val(self.pixels())..])
    }

    pub fn release(self, gpu: &mut Gpu) -> Result<(), GpuError> {
        drop(self.view);
        gpu.spare_read_back = Some(self.read_back.unmap(&gpu.context)?);
        Ok(())
    }
}

#[derive(Debug)]
struct InFlight {
    submission: Submission,
    /// Its work starts where that of the one before it ends.
    end: u64,
}

/// A band's work is numbered tile by tile within a pass, and pass by pass.
#[derive(Debug)]
pub struct BandJob {
    pub rows: Range<u32>,
    pub passes: Passes,
    options: SweepOptions,
    /// The pace of work that has not been timed yet.
    first_pace: Pace,
    width: u32,
    tiles: u64,
    submitted: u64,
    done: u64,
    in_flight: VecDeque<InFlight>,
    read_back: Option<ReadBack>,
    /// When the device began the oldest work in flight, as far as the host can tell.
    busy_since: Instant,
    last_look: Instant,
}

impl BandJob {
    pub fn new(scene: &PackedScene, top: u32, passes: Passes, tuning: &Tuning, options: SweepOptions) -> Self {
        let [width, height] = scene.size();
        let rows = most_rows(scene, &passes, tuning).min(height - top);
        Self {
            rows: top..top + rows,
            first_pace: Pace::new(tuning, passes.most_rays_per_pixel(scene)),
            passes,
            options,
            width,
            tiles: (width.div_ceil(TILE_WIDTH) * rows.div_ceil(tuning.tile_height)).into(),
            submitted: 0,
            done: 0,
            in_flight: VecDeque::new(),
            read_back: None,
            busy_since: Instant::now(),
            last_look: Instant::now(),
        }
    }

    /// The share that is done. The read-back counts as one more tile.
    pub fn progress(&self) -> f32 {
        self.done as f32 / (self.work() + 1) as f32
    }

    /// Notes what the device has finished, and keeps its queue filled.
    pub(in crate::gpu) fn poll(
        &mut self,
        gpu: &mut Gpu,
        scene: &PackedScene,
        kernel: &mut Kernel,
        times: &mut GpuTimes,
    ) -> Result<Option<TracedBand>, GpuError> {
        gpu.context.ensure_alive()?;
        gpu.context.poll()?;
        if self.submitted == 0 && gpu.last_submission.as_ref().is_some_and(|earlier| !earlier.is_done()) {
            return Ok(None);
        }
        self.note_finished_work(&mut gpu.paces);

        if let Some(read_back) = self.read_back.take_if(|read_back| self.in_flight.is_empty() && read_back.has_ended())
        {
            let view = read_back.view(&gpu.context)?;
            let verdict = gpu.ledger.audit(&view[HEADER_OFFSET..]);
            let band = TracedBand { verdict, view, read_back, pixel_count: self.pixels_to_read() };
            if self.done == self.work() {
                times.read_back += self.busy_since.elapsed();
                if gpu.clock.is_some() {
                    let ticks = bytemuck::pod_read_unaligned(&band.view[..HEADER_OFFSET]);
                    *times.tracing.get_or_insert_default() += Clock::elapsed(&gpu.context.queue, ticks);
                }
            }
            if self.done == self.work() || band.verdict == Verdict::CutOff {
                return Ok(Some(band));
            }
            band.release(gpu)?;
        }

        while self.read_back.is_none() && self.in_flight.len() < IN_FLIGHT {
            gpu.bind_photons(scene, &self.passes, self.passes.sample(self.submitted / self.tiles), kernel)?;
            self.submit(gpu, kernel)?;
            // A software driver is asked after each submission whether it cut a loop off, so that no work is wasted.
            if self.submitted == self.work() || gpu.tuning.software {
                self.read_back = Some(self.start_read_back(gpu, kernel)?);
            }
        }
        Ok(None)
    }

    /// Blocks until the oldest submission is done.
    pub fn wait(&mut self, gpu: &mut Gpu) -> Result<(), GpuError> {
        let tracing = self.in_flight.front().map(|oldest| &oldest.submission);
        let reading = self.read_back.as_ref().map(|read_back| &read_back.submission);
        if let Some(submission) = tracing.or(reading).or(gpu.last_submission.as_ref()) {
            gpu.context.wait(submission)?;
        }
        self.last_look = Instant::now();
        self.note_finished_work(&mut gpu.paces);
        Ok(())
    }

    fn note_finished_work(&mut self, paces: &mut Paces) {
        // A caller that looks once a frame never sees a time below one frame, so the aim must lie above that.
        let least_aim = self.last_look.elapsed().mul_f32(1.5).min(SUBMISSION_TIME);
        let aim =
            if self.options.is_interactive { INTERACTIVE_SUBMISSION_TIME.max(least_aim) } else { SUBMISSION_TIME };
        self.last_look = Instant::now();
        // Of several that are found finished together, only the first has a known start.
        let mut time: Option<Duration> = Some(self.busy_since.elapsed());
        while let Some(finished) = self.in_flight.pop_front_if(|oldest| oldest.submission.is_done()) {
            if let Some(time) = time.take() {
                self.pace_at(paces, self.done).took(finished.end - self.done, time, aim);
            }
            self.done = finished.end;
            self.busy_since = self.last_look;
        }
    }

    fn pace_at<'a>(&self, paces: &'a mut Paces, work: u64) -> &'a mut Pace {
        paces.entry((self.rows.clone(), self.passes.kind(work / self.tiles))).or_insert(self.first_pace)
    }

    fn submit(&mut self, gpu: &mut Gpu, kernel: &Kernel) -> Result<(), GpuError> {
        let start = self.submitted;
        let most_passes = self.passes.alike_from(start / self.tiles).min(MOST_BATCHES as u64);
        let latest_end = ((start / self.tiles + most_passes) * self.tiles).min(self.work());
        let work = start..(start + self.pace_at(&mut gpu.paces, start).tiles()).min(latest_end);
        let submission = gpu.context.submit("band", |encoder| {
            if work.start == 0 {
                encoder.clear_buffer(&kernel.band_sums, 0, Some(FILM_HEADER as u64));
                gpu.ledger.open_band();
            }
            let timestamp_writes =
                gpu.clock.as_ref().and_then(|clock| clock.writes(work.start == 0, work.end == self.work()));
            let mut compute =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("band"), timestamp_writes });
            compute.set_pipeline(&kernel.pipeline);
            let mut batches = Vec::new();
            for pass in work.start / self.tiles..work.end.div_ceil(self.tiles) {
                let (mut batch, tiles) = self.batch(pass, &work);
                batch.receipt = gpu.ledger.enter(tiles);
                compute.set_bind_group(0, &kernel.bind_group, &[batches.len() as u32]);
                compute.dispatch_workgroups(tiles, 1, 1);
                batches.extend_from_slice(bytemuck::bytes_of(&batch));
                batches.resize(batches.len().next_multiple_of(BATCH_STRIDE), 0);
            }
            gpu.context.queue.write_buffer(&gpu.bindings.batches, 0, &batches);
        })?;
        if self.in_flight.is_empty() {
            self.busy_since = Instant::now();
        }
        self.submitted = work.end;
        gpu.last_submission = Some(submission.clone());
        self.in_flight.push_back(InFlight { submission, end: work.end });
        Ok(())
    }

    /// The part of `work` that is in `pass`, and its number of tiles.
    fn batch(&self, pass: u64, work: &Range<u64>) -> (Batch, u32) {
        let start = pass * self.tiles;
        let first = work.start.saturating_sub(start);
        let count = (work.end - start).min(self.tiles) - first;
        // A part of a pass takes tiles from all over the band, so that its time predicts that of the next part.
        let tile_stride = if count == self.tiles { 1 } else { scattering_stride(self.tiles as u32) };
        let rows = self.rows.len() as u32;
        let batch = Batch {
            top: self.rows.start,
            rows,
            first_tile: first as u32,
            tile_stride,
            guided_end: self.options.guided_end,
            ..self.passes.batch(pass)
        };
        (batch, count as u32)
    }

    /// Asks for the header. After the band's last work it asks for the ticks too, and the pixels if they are wanted.
    fn start_read_back(&self, gpu: &mut Gpu, kernel: &Kernel) -> Result<ReadBack, GpuError> {
        let is_last = self.submitted == self.work();
        let pixels = self.pixels_to_read();
        let guide_bytes = if self.passes.has_guides { u64::from(pixels) * size_of::<Guides>() as u64 } else { 0 };
        let content_bytes = pixel_bytes(pixels) + guide_bytes;
        let bytes = PIXELS_OFFSET as u64 + content_bytes;
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let target = match gpu.spare_read_back.take().filter(|spare| spare.size() >= bytes) {
            Some(spare) => spare,
            None => gpu.context.checked(|device| buffer(device, "pixels to read back", bytes, usage))?,
        };
        gpu.context.start_read_back(target.clone(), bytes, |encoder| {
            // The header proves that the pixels arrived, so it is copied after them.
            let header = FILM_HEADER as u64;
            encoder.copy_buffer_to_buffer(&kernel.band_sums, header, &target, PIXELS_OFFSET as u64, content_bytes);
            encoder.copy_buffer_to_buffer(&kernel.band_sums, 0, &target, HEADER_OFFSET as u64, header);
            if let Some(clock) = gpu.clock.as_ref().filter(|_| is_last) {
                clock.copy_ticks(encoder, &target, 0);
            }
        })
    }

    fn pixels_to_read(&self) -> u32 {
        if self.submitted == self.work() && self.options.reads_pixels { self.width * self.rows.len() as u32 } else { 0 }
    }

    fn work(&self) -> u64 {
        self.tiles * self.passes.count()
    }
}
