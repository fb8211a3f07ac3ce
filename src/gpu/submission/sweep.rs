//! A sweep traces a range of samples over the whole picture, band by band from the top down.

use std::ops::Range;

use super::band::{BandJob, TracedBand};
use super::clock::GpuTimes;
use super::ledger::Verdict;
use super::passes::Passes;
use crate::error::GpuError;
use crate::film::Guides;
use crate::gpu::{Gpu, Kernel};
use crate::pack::PackedScene;

#[derive(Clone, Copy, Debug)]
pub struct SweepOptions {
    /// Otherwise only each band's header is read back, and its pixels stay on the device.
    pub reads_pixels: bool,
    /// Keeps submissions short enough for a window to draw between them.
    pub is_interactive: bool,
    /// In a picture that is denoised, only the samples below this one trace guides.
    pub guided_end: u32,
}

#[derive(Debug)]
pub struct Sweep {
    options: SweepOptions,
    kernel: Kernel,
    job: BandJob,
    /// The job's band, once it is whole.
    band: Option<TracedBand>,
}

impl Sweep {
    /// `gpu` must not be [missing](Gpu::missing) anything, and is given to no other sweep until this one ends.
    pub fn new(
        gpu: &mut Gpu,
        scene: &PackedScene,
        samples: Range<u32>,
        options: SweepOptions,
    ) -> Result<Self, GpuError> {
        let passes = Passes::new(scene, samples);
        let kernel = gpu.kernel(scene, &passes)?;
        Ok(Self { options, kernel, job: BandJob::new(scene, 0, passes, &gpu.tuning, options), band: None })
    }

    /// Works on the band that starts at row `top`, without blocking. Returns its rows once it is whole.
    pub fn poll(
        &mut self,
        gpu: &mut Gpu,
        scene: &PackedScene,
        top: u32,
        times: &mut GpuTimes,
    ) -> Result<Option<Range<u32>>, GpuError> {
        self.release_band(gpu)?;
        if top != self.job.rows.start {
            self.job = BandJob::new(scene, top, self.job.passes.clone(), &gpu.tuning, self.options);
        }
        while let Some(band) = self.job.poll(gpu, scene, &mut self.kernel, times)? {
            // Whether a band starts again depends on the scene alone, so every run splits the same bands alike.
            let passes = match band.verdict {
                Verdict::Whole => {
                    self.band = Some(band);
                    return Ok(Some(self.job.rows.clone()));
                }
                Verdict::CutOff => self.job.passes.clone().lighter().ok_or(GpuError::CutOff)?,
                Verdict::WantsCatcherSlots(slots) => self.job.passes.clone().with_catcher_slots(slots),
                Verdict::Unfinished => return Err(gpu.context.retire(GpuError::Unfinished)),
            };
            band.release(gpu)?;
            self.kernel = gpu.kernel(scene, &passes)?;
            self.job = BandJob::new(scene, top, passes, &gpu.tuning, self.options);
        }
        Ok(None)
    }

    /// Blocks until the oldest submission is done.
    pub fn wait(&mut self, gpu: &mut Gpu) -> Result<(), GpuError> {
        self.job.wait(gpu)
    }

    /// How far down the picture the work has come, in rows.
    pub fn rows_done(&self) -> f32 {
        self.job.rows.start as f32 + self.job.rows.len() as f32 * self.job.progress()
    }

    /// The mean of the samples in the band that the last poll returned, if the pixels are read back.
    pub fn pixels(&self) -> &[[f32; 4]] {
        self.band.as_ref().map_or(&[], TracedBand::pixels)
    }

    /// Their guides, if the picture is denoised.
    pub fn guides(&self) -> &[Guides] {
        self.band.as_ref().map_or(&[], TracedBand::guides)
    }

    /// The same band on the device: its header, its pixels, and then any guides.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.kernel.band_sums
    }

    /// Gives the last band's read-back buffer to `gpu`, for the next band or sweep.
    pub fn release_band(&mut self, gpu: &mut Gpu) -> Result<(), GpuError> {
        self.band.take().map_or(Ok(()), |band| band.release(gpu))
    }
}
