//! The state machine behind a session. Each turn of it does one small piece of work.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::{Output, SessionOptions, Status};
use crate::cpu::Denoiser;
use crate::error::{Error, GpuError};
use crate::film::denoiser::Denoising;
use crate::film::{Aov, AovBuffers, Band, Film, GUIDED_SAMPLES, Guides};
use crate::gpu::{Sweep, SweepOptions};
use crate::pack::PackedScene;
use crate::render::cpu_backend::CpuSweep;
use crate::render::gpu_loader::Readiness;
use crate::render::progressive::Accumulator;
use crate::render::{Backend, RenderStats, Renderer, aov};

/// The work on one range of samples. A band-by-band picture is a single sweep.
#[derive(Debug)]
enum BackendSweep {
    Cpu(CpuSweep),
    Gpu(Box<Sweep>),
}

#[derive(Debug)]
pub struct SessionState {
    scene: PackedScene,
    samples: Range<u32>,
    wanted_aovs: Vec<Aov>,
    /// `None` for band-by-band output.
    accumulator: Option<Accumulator>,
    /// `None` until the renderer has chosen one and it is ready. Until then the CPU may stand in.
    backend: Option<Backend>,
    sweep: Option<BackendSweep>,
    /// The samples of the current sweep, or of the last one while there is none.
    sweep_samples: Range<u32>,
    /// The sweep has finished the rows above this one.
    top: u32,
    /// For band-by-band output that is denoised. Its bands lag behind those of the sweep.
    denoiser: Option<Denoiser>,
    denoised_band: Vec<[f32; 4]>,
    /// A band whose colour is ready, but whose other channels are not cast yet.
    traced_rows: Option<Range<u32>>,
    /// The band that the last step handed out.
    handed_rows: Option<Range<u32>>,
    aovs: AovBuffers,
    aov_rows_cast: u32,
    samples_done: u32,
    /// Whether a band or a picture has been handed out.
    has_output: bool,
    is_finished: bool,
    /// A failure of the GPU that the next turn must deal with.
    failure: Option<GpuError>,
    is_cpu_prepared: bool,
    start: Instant,
    stats: RenderStats,
}

impl SessionState {
    pub fn new(renderer: &mut Renderer, scene: &PackedScene, options: SessionOptions) -> Result<Self, Error> {
        let samples = options.samples.unwrap_or(0..scene.samples());
        let mut scene = scene.clone();
        scene.denoises &= !samples.is_empty();
        let accumulator = match options.output {
            Output::Bands => None,
            Output::Film => Some(Accumulator::for_host(&scene)?),
            Output::Texture { texture, developer } => {
                Some(Accumulator::for_texture(&scene, renderer.display.as_mut(), texture, &developer)?)
            }
        };
        renderer.gpu.forget_scene();
        Ok(Self {
            scene,
            accumulator,
            backend: samples.is_empty().then_some(Backend::Cpu),
            sweep: None,
            sweep_samples: samples.start..samples.start,
            samples,
            top: 0,
            denoiser: None,
            denoised_band: Vec::new(),
            traced_rows: None,
            handed_rows: None,
            aovs: AovBuffers::new(&options.aovs),
            wanted_aovs: options.aovs,
            aov_rows_cast: 0,
            samples_done: 0,
            has_output: false,
            is_finished: false,
            failure: None,
            is_cpu_prepared: false,
            start: Instant::now(),
            stats: RenderStats::default(),
        })
    }

    pub fn step(&mut self, renderer: &mut Renderer, budget: Duration) -> Result<Status, Error> {
        let start = Instant::now();
        if self.handed_rows.take().is_some() {
            self.aovs = AovBuffers::new(&self.wanted_aovs);
        }
        loop {
            if let Some(failure) = self.failure.clone() {
                self.fall_back(renderer, failure)?;
            }
            let status = self.turn(renderer, budget);
            if self.has_begun() && !matches!(status, Ok(Status::Finished)) {
                self.stats.time = self.start.elapsed();
            }
            match status {
                Ok(Status::Working) if start.elapsed() < budget => {}
                Err(Error::Gpu(failure)) => self.failure = Some(failure),
                status => return status,
            }
        }
    }

    /// Whether a back end has started on the picture.
    fn has_begun(&self) -> bool {
        self.backend.is_some() || self.is_standing_in()
    }

    pub fn wait(&mut self, renderer: &mut Renderer) {
        let waited = match (&mut self.sweep, self.backend) {
            (Some(BackendSweep::Gpu(sweep)), _) => renderer.gpu.get().and_then(|gpu| sweep.wait(gpu)),
            (_, None) => renderer.gpu.finish_task(),
            _ => Ok(()),
        };
        self.failure = self.failure.take().or(waited.err());
    }

    /// Starts again on the CPU, if the renderer allows it and the caller will not get one picture from two back ends.
    fn fall_back(&mut self, renderer: &mut Renderer, failure: GpuError) -> Result<(), Error> {
        let has_handed_out_bands = self.has_output && self.accumulator.is_none();
        if has_handed_out_bands || self.backend == Some(Backend::Cpu) {
            return Err(failure.into());
        }
        renderer.choose_backend(Some(failure))?;
        self.failure = None;
        self.start_on(Backend::Cpu);
        Ok(())
    }

    fn start_on(&mut self, backend: Backend) {
        self.backend = Some(backend);
        self.sweep = None;
        self.sweep_samples = self.samples.start..self.samples.start;
        self.top = 0;
        self.denoiser = None;
        self.traced_rows = None;
        self.start = Instant::now();
        self.stats = RenderStats::default();
        if self.accumulator.is_none() {
            self.aovs = AovBuffers::new(&self.wanted_aovs);
            self.aov_rows_cast = 0;
        }
    }

    fn turn(&mut self, renderer: &mut Renderer, budget: Duration) -> Result<Status, Error> {
        if self.is_finished {
            return Ok(Status::Finished);
        }
        if let Some(accumulator) = self.accumulator.as_mut().filter(|accumulator| accumulator.is_denoising()) {
            renderer.cpu.install(|| accumulator.denoise_strip());
            return self.finish_iteration();
        }
        // The GPU is asked first, so that it gets ready while the annotations are drawn.
        let readiness = if self.backend.is_some() { Readiness::Ready } else { renderer.poll_prepare(&self.scene)? };
        if self.backend.is_none() && readiness == Readiness::Ready {
            self.start_on(renderer.backend());
        }
        let cpu_stands_in = readiness == Readiness::Compiling && self.accumulator.is_some() && !self.has_output;
        if !self.is_cpu_prepared && (cpu_stands_in || self.backend == Some(Backend::Cpu)) {
            renderer.cpu.prepare(&self.scene);
            self.is_cpu_prepared = true;
            // That takes as long for a picture of any size, so it is no part of the picture's time.
            self.start = Instant::now();
        }
        if let Some(accumulator) = &mut self.accumulator
            && !accumulator.annotations.is_complete(&self.scene)
        {
            renderer.cpu.install(|| accumulator.annotations.draw_next_strip(&self.scene));
            return Ok(Status::Working);
        }
        if self.backend.is_none() && !cpu_stands_in {
            return Ok(Status::Waiting);
        }
        if !self.has_begun() {
            self.start = Instant::now();
        }

        if self.traced_rows.is_none() {
            let Some(rows) = self.trace(renderer, budget)? else { return Ok(Status::Waiting) };
            self.top = rows.end;
            self.traced_rows = Some(self.denoise_band(renderer, rows)?).filter(|rows| !rows.is_empty());
        }
        let Some(rows) = self.traced_rows.clone() else { return Ok(Status::Working) };
        if !self.cast_aovs(renderer, rows.end) {
            return Ok(Status::Working);
        }
        self.traced_rows = None;
        self.finish_band(renderer, rows)
    }

    /// Works on the next band, and returns its rows once it is whole.
    fn trace(&mut self, renderer: &mut Renderer, budget: Duration) -> Result<Option<Range<u32>>, GpuError> {
        let sweep = match self.sweep.take() {
            Some(sweep) => sweep,
            None => self.start_sweep(renderer)?,
        };
        match self.sweep.insert(sweep) {
            BackendSweep::Cpu(sweep) => {
                let rays = self.stats.rays.get_or_insert_default();
                Ok(Some(sweep.trace(&mut renderer.cpu, &self.scene, self.top, budget, rays)))
            }
            BackendSweep::Gpu(sweep) => {
                sweep.poll(renderer.gpu.get()?, &self.scene, self.top, self.stats.gpu.get_or_insert_default())
            }
        }
    }

    fn start_sweep(&mut self, renderer: &mut Renderer) -> Result<BackendSweep, GpuError> {
        let first = self.sweep_samples.end;
        let count = match &self.accumulator {
            Some(accumulator) => accumulator.iteration_samples(first - self.samples.start, self.start.elapsed()),
            None => u32::MAX,
        };
        self.sweep_samples = first..first.saturating_add(count).min(self.samples.end);
        self.top = 0;
        let guided_end = self.samples.start.saturating_add(GUIDED_SAMPLES);
        if self.backend != Some(Backend::Gpu) {
            return Ok(BackendSweep::Cpu(CpuSweep::new(self.sweep_samples.clone(), guided_end)));
        }
        let gpu = renderer.gpu.get()?;
        let options = SweepOptions {
            reads_pixels: !self.accumulator.as_ref().is_some_and(Accumulator::takes_device_bands),
            is_interactive: self.accumulator.is_some(),
            guided_end,
        };
        Ok(BackendSweep::Gpu(Box::new(Sweep::new(gpu, &self.scene, self.sweep_samples.clone(), options)?)))
    }

    /// Denoises the band that was just traced, if it is to be handed out so. Returns the rows that are ready.
    fn denoise_band(&mut self, renderer: &Renderer, rows: Range<u32>) -> Result<Range<u32>, Error> {
        if !self.scene.denoises || self.accumulator.is_some() || rows.is_empty() {
            return Ok(rows);
        }
        let denoiser = match &mut self.denoiser {
            Some(denoiser) => denoiser,
            none => none.insert(renderer.cpu.denoiser(&self.scene, self.samples.len() as u32)?),
        };
        let (band, guides) = band_of(self.sweep.as_ref(), renderer, &self.scene, &rows);
        Ok(renderer.cpu.install(|| denoiser.push(band.pixels, guides, &mut self.denoised_band)))
    }

    /// Casts a strip of the other channels, if any above row `end` is missing. Returns whether none is missing now.
    fn cast_aovs(&mut self, renderer: &Renderer, end: u32) -> bool {
        if self.wanted_aovs.is_empty() || self.aov_rows_cast >= end {
            return true;
        }
        let rows = self.aov_rows_cast..end.min(self.aov_rows_cast + renderer.cpu.most_rows(self.scene.size()[0]));
        self.aov_rows_cast = rows.end;
        renderer.cpu.install(|| aov::cast_rows(&self.scene, rows, &mut self.aovs));
        self.aov_rows_cast == end
    }

    /// Hands a band out, or adds it to the progressive picture.
    fn finish_band(&mut self, renderer: &mut Renderer, rows: Range<u32>) -> Result<Status, Error> {
        let is_last_band = rows.end == self.scene.size()[1];
        let samples_with_sweep = self.samples_with_sweep();
        if let Some(accumulator) = &mut self.accumulator {
            let is_first_sweep = self.sweep_samples.start == self.samples.start;
            let weight = if is_first_sweep { 1.0 } else { self.sweep_samples.len() as f32 / samples_with_sweep as f32 };
            match &self.sweep {
                Some(BackendSweep::Gpu(sweep)) if accumulator.takes_device_bands() => {
                    accumulator.add_on_device(sweep, rows, weight)?;
                }
                sweep => {
                    let (band, guides) = band_of(sweep.as_ref(), renderer, &self.scene, &rows);
                    renderer.cpu.install(|| accumulator.add(band, guides, weight));
                }
            }
            if !is_last_band {
                return Ok(Status::Working);
            }
            accumulator.start_denoising(&renderer.cpu, &self.scene, samples_with_sweep)?;
            self.end_sweep(renderer)?;
            return self.finish_iteration();
        }
        self.handed_rows = Some(rows);
        Ok(self.hand_out(is_last_band))
    }

    /// Shows the progressive picture with its latest samples, unless it is still being denoised.
    fn finish_iteration(&mut self) -> Result<Status, Error> {
        let denoising = Denoising::new(self.scene.gain, self.samples_with_sweep());
        let Some(accumulator) = self.accumulator.as_mut().filter(|accumulator| !accumulator.is_denoising()) else {
            return Ok(Status::Working);
        };
        accumulator.end_iteration(&denoising)?;
        if let Some(film) = accumulator.film_mut().filter(|_| !self.has_output) {
            film.aovs = std::mem::take(&mut self.aovs);
        }
        Ok(self.hand_out(true))
    }

    fn hand_out(&mut self, ends_sweep: bool) -> Status {
        if ends_sweep {
            self.samples_done = self.samples_with_sweep();
            self.is_finished = self.backend.is_some() && self.sweep_samples.end == self.samples.end;
        }
        self.has_output = true;
        Status::Updated
    }

    /// The samples that every pixel has once the current sweep has ended.
    fn samples_with_sweep(&self) -> u32 {
        (self.samples.start..self.sweep_samples.end).len() as u32
    }

    /// Gives the sweep's buffers back to the renderer, for the next one.
    pub fn end_sweep(&mut self, renderer: &mut Renderer) -> Result<(), GpuError> {
        match self.sweep.take() {
            Some(BackendSweep::Gpu(mut sweep)) => sweep.release_band(renderer.gpu.get()?),
            _ => Ok(()),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub fn progress(&self) -> f32 {
        if self.is_finished || self.backend.is_none() {
            return f32::from(self.is_finished);
        }
        let rows = match &self.sweep {
            Some(BackendSweep::Gpu(sweep)) => sweep.rows_done().max(self.top as f32),
            Some(BackendSweep::Cpu(sweep)) => sweep.rows_done().unwrap_or(self.top as f32),
            None => self.top as f32,
        };
        let sweep_progress = rows / self.scene.size()[1] as f32;
        if self.sweep_samples == self.samples {
            return sweep_progress;
        }
        let earlier_samples = (self.sweep_samples.start - self.samples.start) as f32;
        (earlier_samples + self.sweep_samples.len() as f32 * sweep_progress) / self.samples.len().max(1) as f32
    }

    pub fn samples_done(&self) -> u32 {
        self.samples_done
    }

    pub fn band<'a>(&'a self, renderer: &'a Renderer) -> Option<Band<'a>> {
        let rows = self.handed_rows.as_ref()?;
        if self.denoiser.is_some() {
            return Some(Band { top: rows.start, width: self.scene.size()[0], pixels: &self.denoised_band });
        }
        Some(band_of(self.sweep.as_ref(), renderer, &self.scene, rows).0)
    }

    pub fn film(&self) -> Option<&Film> {
        self.accumulator.as_ref().filter(|_| self.has_output).and_then(Accumulator::film)
    }

    pub fn aovs(&self) -> &AovBuffers {
        self.film().map_or(&self.aovs, Film::aovs)
    }

    pub fn is_standing_in(&self) -> bool {
        self.backend.is_none() && self.stats.rays.is_some()
    }

    pub fn stats(&self) -> RenderStats {
        self.stats
    }
}

/// The band that `sweep` traced last, and its guides if it has any.
fn band_of<'a>(
    sweep: Option<&'a BackendSweep>,
    renderer: &'a Renderer,
    scene: &PackedScene,
    rows: &Range<u32>,
) -> (Band<'a>, &'a [Guides]) {
    let width = scene.size()[0];
    let (pixels, guides) = match sweep {
        Some(BackendSweep::Gpu(sweep)) => (sweep.pixels(), sweep.guides()),
        _ => (renderer.cpu.pixels(rows.len() * width as usize), renderer.cpu.guides()),
    };
    (Band { top: rows.start, width, pixels }, guides)
}
