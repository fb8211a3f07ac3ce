//! Drives the CPU back end band by band.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::photon_passes::TallBand;
use super::{RayCounts, RendererOptions, SimdLevel};
use crate::cpu::{self, BLOCK_SIDE, BandGuides, Denoiser};
use crate::error::Error;
use crate::film::Guides;
use crate::film::denoiser::Denoising;
use crate::pack::PackedScene;
use crate::pack::lighting::photon_plan::end_of_pass;

/// Half a megabyte a thread stays in its cache until the sink has read it.
const BAND_PIXELS_PER_THREAD: u32 = 32_768;
/// Progress is reported, and cancelling is noticed, at least about this often.
const LONGEST_BAND_TIME: Duration = Duration::from_millis(40);
/// Shorter bands would spend much of their time waking threads.
const SHORTEST_BAND_TIME: Duration = Duration::from_millis(2);

#[derive(Debug)]
pub struct CpuBackend {
    level: SimdLevel,
    /// `None` for the current pool.
    pool: Option<rayon::ThreadPool>,
    name: String,
    /// It starts with the last band's pixels.
    buffer: Vec<[f32; 4]>,
    /// Those of the last band, if its picture is denoised.
    guides: Vec<Guides>,
}

impl CpuBackend {
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        let level = SimdLevel::best(options.simd);
        let threads = options.threads.unwrap_or_else(rayon::current_num_threads);
        let own_pool = (threads != rayon::current_num_threads())
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
        let name = format!("{level}, {threads} thread{}", if threads == 1 { "" } else { "s" });
        Ok(Self { level, pool: own_pool.transpose()?, name, buffer: Vec::new(), guides: Vec::new() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn prepare(&self, scene: &PackedScene) {
        self.install(|| cpu::prepare(scene));
    }

    /// Runs `work` with this back end's threads as the current pool.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// About the most rows whose pixels fit the threads' caches.
    pub fn most_rows(&self, width: u32) -> u32 {
        let threads = self.pool.as_ref().map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads());
        let strips = threads.min(256) as u32 * BAND_PIXELS_PER_THREAD / (width * BLOCK_SIDE as u32);
        strips.max(1) * BLOCK_SIDE as u32
    }

    /// The first `count` pixels of the last band.
    pub fn pixels(&self, count: usize) -> &[[f32; 4]] {
        &self.buffer[..count]
    }

    /// The last band's guides, if its picture is denoised.
    pub fn guides(&self) -> &[Guides] {
        &self.guides
    }

    /// A denoiser for the mean of so many samples of `scene`.
    pub fn denoiser(&self, scene: &PackedScene, samples: u32) -> Result<Denoiser, Error> {
        Ok(self.install(|| Denoiser::new(scene.size(), Denoising::new(scene.gain, samples), self.level))?)
    }
}

/// Traces a range of samples over the whole picture, from the top down.
///
/// Its bands start with few rows and grow while they are quick. Their heights never change a pixel.
#[derive(Debug)]
pub struct CpuSweep {
    samples: Range<u32>,
    /// Only the samples below this one trace guides.
    guided_end: u32,
    /// The next band's height, in the kernel's blocks.
    blocks: u32,
    /// Only if the samples take several passes of photons.
    tall_band: Option<TallBand>,
}

impl CpuSweep {
    pub fn new(samples: Range<u32>, guided_end: u32) -> Self {
        Self { samples, guided_end, blocks: 1, tall_band: None }
    }

    /// Traces a band from row `top` in about `budget`, and returns its rows. With no samples, it is clear.
    ///
    /// It returns no rows while they wait for further passes of photons.
    pub fn trace(
        &mut self,
        backend: &mut CpuBackend,
        scene: &PackedScene,
        top: u32,
        budget: Duration,
        rays: &mut RayCounts,
    ) -> Range<u32> {
        let [width, height] = scene.size();
        let start = Instant::now();
        let most_rows = backend.most_rows(width);
        let has_passes = scene.has_photons() && end_of_pass(self.samples.start) < self.samples.end;
        if has_passes && self.tall_band.as_ref().is_none_or(|band| band.rows.end <= top) {
            self.tall_band = Some(TallBand::new(scene.size(), top, self.samples.clone()));
        }
        let (left, samples) = match &self.tall_band {
            Some(band) => (band.next_row..band.rows.end, band.samples.clone()),
            None => (top..height, self.samples.clone()),
        };
        let rows = (self.blocks * BLOCK_SIDE as u32).min(most_rows).min(left.len() as u32);
        let count = rows as usize * width as usize;
        let mut buffer = std::mem::take(&mut backend.buffer);
        if buffer.len() < count {
            buffer = vec![[0.0; 4]; most_rows.min(height) as usize * width as usize];
        }
        let pixels = &mut buffer[..count];
        let mut guides = std::mem::take(&mut backend.guides);
        guides.resize(if scene.denoises { count } else { 0 }, Guides::default());
        if self.samples.is_empty() {
            pixels.fill([0.0; 4]);
        } else {
            let guides = scene.denoises.then_some(BandGuides { pixels: &mut guides, guided_end: self.guided_end });
            *rays =
                *rays + backend.install(|| cpu::render_band(scene, backend.level, left.start, samples, pixels, guides));
        }
        let is_finished = self.tall_band.as_mut().is_none_or(|band| band.add(pixels, &mut guides));
        guides.truncate(if is_finished { count } else { 0 });
        backend.buffer = buffer;
        backend.guides = guides;

        let growth = budget.clamp(SHORTEST_BAND_TIME, LONGEST_BAND_TIME).div_duration_f32(start.elapsed()).min(4.0);
        self.blocks = ((self.blocks as f32 * growth) as u32).clamp(1, most_rows / BLOCK_SIDE as u32);
        top..if is_finished { top + rows } else { top }
    }

    /// How far down the picture the work has come, in rows, if that is not just the rows that were returned.
    pub fn rows_done(&self) -> Option<f32> {
        self.tall_band.as_ref().map(TallBand::rows_done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::film::GUIDED_SAMPLES;
    use crate::job::{Opened, Source};

    /// For each scene in the folder and each number of samples, writes `SCENE.SAMPLES.f32`, with a seed of its own. That
    /// holds each pixel's colour and alpha before denoising, and then its `Guides`.
    #[test]
    #[ignore = "makes the pictures that tools/denoiser trains on"]
    fn render_training_pictures() {
        let Some(folder) = std::env::var_os("RAYLUME_TRAINING") else { return };
        let counts = std::env::var("RAYLUME_TRAINING_SAMPLES").unwrap_or("1,2,4,16,48,128,200".into());
        let mut backend = CpuBackend::new(&RendererOptions::default()).unwrap();
        let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")) {
            let Opened { mut scene, assets, .. } = Source::File(file.clone()).open(&[]).unwrap();
            let mut packed = PackedScene::new(&scene, &assets).unwrap();
            scene.render.denoise = Some(true);
            for samples in counts.split(',') {
                scene.render.samples = samples.parse().unwrap();
                scene.render.seed += 1;
                packed.update(&scene, &assets).unwrap();
                let mut sweep = CpuSweep::new(0..packed.samples(), GUIDED_SAMPLES);
                let mut bytes = Vec::new();
                let mut top = 0;
                while top < scene.render.height {
                    top = sweep.trace(&mut backend, &packed, top, Duration::MAX, &mut RayCounts::default()).end;
                    for (pixel, guides) in backend.buffer.iter().zip(&backend.guides) {
                        bytes.extend([bytemuck::bytes_of(pixel), bytemuck::bytes_of(guides)].concat());
                    }
                }
                std::fs::write(file.with_extension(format!("{samples}.f32")), bytes).unwrap();
            }
        }
    }
}
