//! The GPU back end: it uploads a packed scene, and runs `shaders/` over it band by band.

mod bindings;
mod buffers;
mod device;
mod display;
mod pipelines;
mod submission;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use crate::cpu::{self, SimdLevel};
use crate::error::GpuError;
use crate::pack::PackedScene;
use bindings::Bindings;
use buffers::lighting::PhotonBuffer;
use buffers::resident::Resident;
pub use device::adapters::Adapter;
pub(crate) use device::adapters::Wanted;
pub(crate) use device::context::Context;
use device::context::Submission;
use device::tuning::Tuning;
pub(crate) use display::{DeviceFilm, Display};
use pipelines::cache::DiskCache;
use pipelines::variant::Variant;
use pipelines::warm_up;
use submission::band;
use submission::clock::Clock;
pub use submission::clock::GpuTimes;
use submission::ledger::Ledger;
use submission::pace::Paces;
use submission::passes::Passes;
pub(crate) use submission::sweep::{Sweep, SweepOptions};
#[cfg(feature = "viewer")]
pub(crate) use {
    device::adapters::{DeviceChoice, best_for_surface, first_candidate},
    display::full_screen_pipeline,
};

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
    /// The buffer in which the kernel sums a band's samples.
    band_sums: Option<wgpu::Buffer>,
    /// The buffer of the last read-back, for the next.
    spare_read_back: Option<wgpu::Buffer>,
    /// A new band waits for this, so that cancelled work neither piles up nor counts in the band's times.
    last_submission: Option<Submission>,
    ledger: Ledger,
    /// They hold only as long as the scene stays the same.
    paces: Paces,
}

/// What a dispatch needs.
#[derive(Debug)]
struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    band_sums: wgpu::Buffer,
}

/// What a GPU lacks for a scene. Making up for it blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Missing {
    Buffers,
    Pipeline,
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
            band_sums: None,
            spare_read_back: None,
            last_submission: None,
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

    /// The first thing that `scene` still needs, if any. It does not block.
    pub fn missing(&mut self, scene: &PackedScene) -> Result<Option<Missing>, GpuError> {
        self.note_changes(scene)?;
        if !self.resident.has_arrived() {
            return Ok(Some(Missing::Buffers));
        }
        let variant = self.upload(scene)?;
        Ok((!self.pipelines.contains_key(&variant)).then_some(Missing::Pipeline))
    }

    /// Uploads the buffers or compiles the pipeline.
    pub fn supply(&mut self, missing: Missing, scene: &PackedScene) -> Result<(), GpuError> {
        let variant = self.upload(scene)?;
        if missing == Missing::Buffers {
            return Ok(());
        }
        if warm_up::is_needed(&self.context) {
            // Without it the first dispatch is only slower.
            let _ = warm_up::run(&self.context, variant);
        }
        self.prepare(scene)
    }

    /// Uploads what has changed, and compiles the scene's pipeline if it is new.
    pub fn prepare(&mut self, scene: &PackedScene) -> Result<(), GpuError> {
        self.kernel(scene, &Passes::new(scene, 0..1)).map(drop)
    }

    fn note_changes(&mut self, scene: &PackedScene) -> Result<(), GpuError> {
        self.context.ensure_alive()?;
        if self.resident.note_changes(scene) {
            self.paces.clear();
        }
        Ok(())
    }

    /// Returns the variant of the shader that the scene needs.
    fn upload(&mut self, scene: &PackedScene) -> Result<Variant, GpuError> {
        self.note_changes(scene)?;
        let buffers = self.resident.upload(&self.context, &self.bindings, scene)?;
        Ok(Variant::new(scene, buffers.geometry.contents))
    }

    fn pipeline(&mut self, variant: Variant) -> Result<wgpu::ComputePipeline, GpuError> {
        if let Some(pipeline) = self.pipelines.get(&variant) {
            return Ok(pipeline.clone());
        }
        let context = &self.context;
        let start = Instant::now();
        let compile = |cache: Option<&wgpu::PipelineCache>| {
            variant.compile(context, &self.bindings.pipeline_layout, &self.tuning, cache)
        };
        let compiled = match &self.cache {
            Some(cache) => cache.compile(context, (variant, self.tuning), &variant.source(&self.tuning), compile),
            None => compile(None),
        };
        self.compile_time += start.elapsed();
        Ok(self.pipelines.entry(variant).or_insert(compiled?).clone())
    }

    /// It blocks only if something is [missing](Gpu::missing).
    fn kernel(&mut self, scene: &PackedScene, passes: &Passes) -> Result<Kernel, GpuError> {
        let variant = self.upload(scene)?;
        self.bind(variant, scene, passes)
    }

    /// Has the CPU trace the photons of a sample and binds them, unless they are bound already.
    fn bind_photons(
        &mut self,
        scene: &PackedScene,
        passes: &Passes,
        sample: u32,
        kernel: &mut Kernel,
    ) -> Result<(), GpuError> {
        let Some(map) = cpu::photon_map(scene, SimdLevel::best(None), sample) else { return Ok(()) };
        if !self.resident.photons.as_ref().is_some_and(|photons| photons.holds(&map)) {
            self.resident.photons = Some(PhotonBuffer::new(&self.context, &map)?);
            *kernel = self.kernel(scene, passes)?;
        }
        Ok(())
    }

    /// `scene` must be the one that was uploaded last.
    fn bind(&mut self, variant: Variant, scene: &PackedScene, passes: &Passes) -> Result<Kernel, GpuError> {
        let pipeline = self.pipeline(variant)?;
        let context = &self.context;
        let bytes = band::most_bytes(scene, passes, &self.tuning);
        let kept = self.band_sums.take().filter(|sums| sums.size() >= bytes);
        let band_sums = self.band_sums.insert(kept.map_or_else(|| context.storage("pixels", bytes), Ok)?).clone();
        let buffers = self.resident.upload(context, &self.bindings, scene)?;
        let bind_group = context.checked(|device| self.bindings.bind(device, &band_sums, &buffers))?;
        Ok(Kernel { pipeline, bind_group, band_sums })
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
