//! The GPU back end: it uploads a packed scene, runs `shaders/` over it and reads the picture back.

mod bindings;
mod buffers;
mod device;
mod pipelines;
mod submission;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use crate::error::{Error, GpuError};
use crate::film::Band;
use crate::pack::PackedScene;
use bindings::Bindings;
use buffers::resident::Resident;
pub(crate) use device::adapters::Wanted;
pub use device::adapters::{Adapter, DeviceChoice, adapters};
pub(crate) use device::context::Context;
use device::tuning::Tuning;
use pipelines::cache::DiskCache;
use pipelines::variant::Variant;
use submission::band::{self, BandJob, FilmBuffers};
use submission::clock::Clock;
pub use submission::clock::GpuTimes;
use submission::ledger::{Ledger, Verdict};
use submission::pace::{Pace, Paces};
use submission::passes::Passes;

/// A device with the pipelines and buffers that are kept from frame to frame.
#[derive(Debug)]
pub(crate) struct Gpu {
    context: Context,
    bindings: Bindings,
    pipelines: HashMap<Variant, wgpu::ComputePipeline>,
    cache: Option<DiskCache>,
    compile_time: Duration,
    tuning: Tuning,
    clock: Option<Clock>,
    resident: Resident,
    film: Option<FilmBuffers>,
    ledger: Ledger,
    /// They hold only as long as the scene stays the same.
    paces: Paces,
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
            cache: DiskCache::of_user(&context),
            compile_time: Duration::ZERO,
            tuning: Tuning::new(&context)?,
            clock: context.checked(Clock::new)?,
            resident: Resident::default(),
            film: None,
            ledger: Ledger::default(),
            paces: Paces::new(),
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
        self.kernel(scene, &Passes::new(scene, 0..1)).map(drop)
    }

    fn kernel(&mut self, scene: &PackedScene, passes: &Passes) -> Result<Kernel, GpuError> {
        let context = &self.context;
        context.ensure_alive()?;
        if self.resident.note_changes(scene) {
            self.paces.clear();
        }
        let buffers = self.resident.upload(context, &self.bindings, scene)?;

        let variant = Variant::new(scene, buffers.geometry.contents);
        let pipeline = match self.pipelines.get(&variant) {
            Some(pipeline) => pipeline.clone(),
            None => {
                let start = Instant::now();
                let compile = |cache: Option<&wgpu::PipelineCache>| {
                    variant.compile(context, &self.bindings.pipeline_layout, &self.tuning, cache)
                };
                let compiled = match &self.cache {
                    Some(cache) => {
                        cache.compile(context, (variant, self.tuning), &variant.source(&self.tuning), compile)
                    }
                    None => compile(None),
                };
                self.compile_time += start.elapsed();
                compiled?
            }
        };
        self.pipelines.insert(variant, pipeline.clone());

        let band_pixels = band::most_rows(scene, passes, &self.tuning) * scene.uniforms.width;
        let pixels = u64::from(band_pixels) * u64::from(1 + passes.catcher_slots());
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
        let [width, height] = scene.size();
        let mut passes = Passes::new(scene, samples);
        let mut kernel = self.kernel(scene, &passes)?;
        let mut times = GpuTimes::default();
        let mut top = 0;
        while top < height {
            let rows = band::most_rows(scene, &passes, &self.tuning).min(height - top);
            let mut job = BandJob {
                context: &self.context,
                kernel: &kernel,
                batches: &self.bindings.batches,
                passes: &passes,
                clock: self.clock.as_ref(),
                ledger: &mut self.ledger,
                first_pace: Pace::new(&self.tuning, heavy_sample_rays(scene, &passes)),
                tile_height: self.tuning.tile_height,
                width,
                top,
                rows,
            };
            job.trace(&mut self.paces, &mut |share| progress((top as f32 + rows as f32 * share) / height as f32))?;
            // Whether a band starts again depends on the scene alone, so every run splits the same bands alike.
            passes = match job.read(&mut times, sink)? {
                Verdict::Whole => {
                    top += rows;
                    continue;
                }
                Verdict::CutOff => passes.lighter().ok_or(GpuError::CutOff)?,
                Verdict::WantsCatcherSlots(slots) => passes.with_catcher_slots(slots),
                Verdict::Unfinished => return Err(self.context.retire(GpuError::Unfinished).into()),
            };
            kernel = self.kernel(scene, &passes)?;
        }
        Ok(times)
    }
}

/// About how many rays one pass traces for a pixel in the worst part of the picture.
fn heavy_sample_rays(scene: &PackedScene, passes: &Passes) -> u32 {
    let depth = scene.uniforms.max_depth.max(1);
    let hits = if scene.material_table.has_glass { depth * depth } else { depth };
    hits * (1 + passes.rays_per_hit())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
