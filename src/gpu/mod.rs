//! The GPU back end: it uploads a packed scene, runs `shaders/` over it and reads the picture back.

mod adapters;
mod atlas;
mod band;
mod bindings;
mod clock;
mod context;
mod error;
mod geometry;
mod layout;
mod meshes;
mod pace;
mod passes;
mod resident;
#[cfg(test)]
mod shader_tests;
mod sky;
mod tuning;
mod upload;
mod variant;

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

pub use adapters::{Adapter, adapters};
use band::{BandJob, FilmBuffers};
use bindings::Bindings;
use clock::Clock;
pub use clock::GpuTimes;
pub(crate) use context::Context;
pub use error::GpuError;
use pace::Pace;
use passes::Passes;
use resident::Resident;
use tuning::Tuning;
use variant::Variant;

use crate::Error;
use crate::output::Band;
use crate::pack::PackedScene;

/// A device with the pipelines and buffers that are kept from frame to frame.
#[derive(Debug)]
pub(crate) struct Gpu {
    context: Context,
    bindings: Bindings,
    pipelines: HashMap<Variant, wgpu::ComputePipeline>,
    compile_time: Duration,
    tuning: Tuning,
    clock: Option<Clock>,
    resident: Resident,
    film: Option<FilmBuffers>,
    /// What the last frame showed of the device's speed, as long as the scene stays the same.
    pace: Option<Pace>,
}

/// What a dispatch needs.
struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    film: FilmBuffers,
}

impl Gpu {
    pub fn new(context: Context) -> Result<Self, GpuError> {
        Ok(Self {
            bindings: context.checked(Bindings::new)?,
            pipelines: HashMap::new(),
            compile_time: Duration::ZERO,
            tuning: Tuning::new(&context)?,
            clock: context.checked(Clock::new)?,
            resident: Resident::default(),
            film: None,
            pace: None,
            context,
        })
    }

    pub fn compile_time(&self) -> Duration {
        self.compile_time
    }

    pub fn name(&self) -> &str {
        &self.context.adapter.name
    }

    /// Uploads what has changed, and compiles the scene's pipeline if it is new.
    pub fn prepare(&mut self, scene: &PackedScene) -> Result<(), GpuError> {
        self.kernel(scene).map(drop)
    }

    fn kernel(&mut self, scene: &PackedScene) -> Result<Kernel, GpuError> {
        let context = &self.context;
        context.ensure_alive()?;
        if self.resident.note_changes(scene) {
            self.pace = None;
        }
        let buffers = self.resident.upload(context, &self.bindings, scene)?;

        let variant = Variant::new(scene, buffers.geometry.contents);
        let pipeline = match self.pipelines.get(&variant) {
            Some(pipeline) => pipeline.clone(),
            None => {
                let start = Instant::now();
                let compiled =
                    context.checked(|device| variant.compile(device, &self.bindings.pipeline_layout, &self.tuning));
                self.compile_time += start.elapsed();
                compiled?
            }
        };
        self.pipelines.insert(variant, pipeline.clone());

        let pixels = band::most_rows(scene, &self.tuning) * scene.frame.width;
        let kept = self.film.take().filter(|film| film.holds(pixels));
        let film = self.film.insert(kept.map_or_else(|| FilmBuffers::new(context, pixels), Ok)?).clone();
        let bind_group = context.checked(|device| self.bindings.bind(device, &film.sums, &buffers))?;
        Ok(Kernel { pipeline, bind_group, film })
    }

    /// Renders the mean of `samples` and hands it to `sink` in bands, from the top down.
    pub fn stream(
        &mut self,
        scene: &PackedScene,
        samples: Range<u32>,
        progress: &mut dyn FnMut(f32) -> ControlFlow<()>,
        sink: &mut dyn FnMut(Band<'_>) -> Result<(), Error>,
    ) -> Result<GpuTimes, Error> {
        let kernel = self.kernel(scene)?;
        let (context, [width, height], most_rows) = (&self.context, scene.size(), band::most_rows(scene, &self.tuning));
        let mut passes = Passes::new(scene, samples);
        let (mut top, mut times) = (0, GpuTimes::default());
        while top < height {
            let rows = most_rows.min(height - top);
            let pace = self.pace.get_or_insert_with(|| Pace::new(&self.tuning, passes.rays_per_hit()));
            let (batches, clock, tile_height) = (&self.bindings.batches, self.clock.as_ref(), self.tuning.tile_height);
            let job =
                BandJob { context, kernel: &kernel, batches, passes: &passes, clock, tile_height, width, top, rows };
            job.trace(pace, &mut |share| progress((top as f32 + rows as f32 * share) / height as f32))?;
            if job.read(&mut times, sink)? {
                top += rows;
            } else {
                // Whether loops are cut off depends on the scene alone, so every run splits the same bands alike.
                passes = passes.lighter().ok_or(GpuError::CutOff)?;
                self.pace = None;
            }
        }
        Ok(times)
    }
}
