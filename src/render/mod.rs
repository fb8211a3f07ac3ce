//! Picks a back end and drives it band by band, with progress and cancelling.

mod aov;
mod bands;
mod processor;

use std::cell::Cell;
use std::fmt;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

pub use aov::{Aov, AovCoding};
use processor::Processor;

pub use crate::cpu::{LightShare, Outcome, RayCounts, RayHit, RayKind, RayTree, Shading, SimdLevel, TracedRay};
pub use crate::gpu::{Adapter, GpuError, GpuTimes, adapters};
use crate::gpu::{Context, Gpu};
use crate::output::{Band, Film};
use crate::pack::PackedScene;
use crate::{Assets, Error, Scene};

/// Which back end to ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// A hardware GPU if there is one, else the CPU.
    #[default]
    Auto,
    /// Any adapter, a software one too.
    Gpu,
    /// The SIMD kernel.
    Cpu,
}

/// The back end in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// The compute shader.
    Gpu,
    /// The SIMD kernel.
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Gpu { "gpu" } else { "cpu" })
    }
}

/// How to set a [`Renderer`] up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RendererOptions {
    /// Which back end.
    pub backend: BackendChoice,
    /// Threads for the CPU back end. By default it uses the current rayon pool.
    pub threads: Option<usize>,
    /// The best instruction set that the CPU back end may use.
    pub simd: Option<SimdLevel>,
}

/// What a render took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RenderStats {
    /// Tracing, without the time spent in the sink.
    pub time: Duration,
    /// Only the CPU back end counts rays.
    pub rays: Option<RayCounts>,
    /// The parts of `time`, from the GPU back end.
    pub gpu: Option<GpuTimes>,
}

/// Turns scenes into pictures. Making one can take a while on a GPU, so keep it for many frames.
#[derive(Debug)]
pub struct Renderer {
    processor: Processor,
    gpu: Option<Gpu>,
    choice: BackendChoice,
    fallback: Option<GpuError>,
}

impl Renderer {
    /// Opens a back end.
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        Self::open(options, Context::open)
    }

    /// Like [`Renderer::new`] on a machine whose only adapter is that of `device`.
    ///
    /// The device needs at least wgpu's default limits; with its adapter's own it takes larger scenes. Its error
    /// handlers are left as they are, and other threads may go on using it.
    pub fn with_device(device: wgpu::Device, queue: wgpu::Queue, options: &RendererOptions) -> Result<Self, Error> {
        let context = Context::new(device, queue);
        Self::open(options, |software_too| {
            (software_too || context.adapter.hardware).then_some(context).ok_or(GpuError::NoAdapter)
        })
    }

    fn open(options: &RendererOptions, open: impl FnOnce(bool) -> Result<Context, GpuError>) -> Result<Self, Error> {
        let choice = options.backend;
        let mut renderer = Self { processor: Processor::new(options)?, gpu: None, choice, fallback: None };
        if choice != BackendChoice::Cpu {
            match open(choice == BackendChoice::Gpu).and_then(Gpu::new) {
                Ok(gpu) => renderer.gpu = Some(gpu),
                Err(GpuError::NoAdapter) if choice == BackendChoice::Auto => {}
                Err(error) => renderer.fall_back(error)?,
            }
        }
        Ok(renderer)
    }

    fn fall_back(&mut self, error: GpuError) -> Result<(), Error> {
        if self.choice != BackendChoice::Auto {
            return Err(error.into());
        }
        self.fallback = Some(error);
        Ok(())
    }

    fn gpu_in_use(&self) -> Option<&Gpu> {
        self.gpu.as_ref().filter(|_| self.fallback.is_none())
    }

    /// The back end in use. Under [`BackendChoice::Auto`] it can change with the scene: see [`Renderer::fallback`].
    pub fn backend(&self) -> Backend {
        if self.gpu_in_use().is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The adapter's name, or the CPU's instruction set and threads.
    pub fn device(&self) -> &str {
        self.gpu_in_use().map_or(self.processor.name(), Gpu::name)
    }

    /// Why [`BackendChoice::Auto`] gave the latest scene to the CPU although there is a GPU, if it did.
    pub fn fallback(&self) -> Option<&GpuError> {
        self.fallback.as_ref()
    }

    /// All the time that this renderer has spent compiling shaders. A scene with new kinds of things in it adds some.
    pub fn compile_time(&self) -> Duration {
        self.gpu.as_ref().map_or(Duration::ZERO, Gpu::compile_time)
    }

    /// Loads a scene's models, packs it and renders it.
    pub fn render(&mut self, scene: &Scene) -> Result<Film, Error> {
        self.film(&PackedScene::new(scene, &Assets::load(scene)?)?)
    }

    /// Renders a packed scene, with its legends and other annotations.
    pub fn film(&mut self, scene: &PackedScene) -> Result<Film, Error> {
        let mut film = Film::new(scene.frame.width, scene.frame.height);
        let mut paste = |band: Band<'_>| {
            film.paste(band);
            Ok(())
        };
        self.stream(scene, 0..scene.samples(), &mut |_| ControlFlow::Continue(()), &mut scene.annotating(&mut paste))?;
        Ok(film)
    }

    /// Puts the geometry into this back end's form. Rendering does so when needed; call this to time it apart.
    pub fn prepare(&mut self, scene: &PackedScene) -> Result<(), Error> {
        match self.gpu.as_mut().map(|gpu| gpu.prepare(scene)) {
            Some(Ok(())) => self.fallback = None,
            Some(Err(error)) => self.fall_back(error)?,
            None => {}
        }
        if self.backend() == Backend::Cpu {
            self.processor.prepare(scene);
        }
        Ok(())
    }

    /// Renders the mean of `samples` and hands it to `sink` in bands, from the top down.
    ///
    /// `progress` hears the share that is done, and can stop the render with [`Error::Cancelled`]. If the GPU fails
    /// before the first band, [`BackendChoice::Auto`] starts again on the CPU.
    pub fn stream(
        &mut self,
        scene: &PackedScene,
        samples: Range<u32>,
        progress: &mut dyn FnMut(f32) -> ControlFlow<()>,
        sink: &mut dyn FnMut(Band<'_>) -> Result<(), Error>,
    ) -> Result<RenderStats, Error> {
        if samples.is_empty() {
            return Err(crate::scene::Invalid::new("samples", "must not be an empty range").into());
        }
        self.prepare(scene)?;
        let (start, in_sink) = (Instant::now(), Cell::new(None));
        let mut timed_sink = |band: Band<'_>| {
            let start = Instant::now();
            let sunk = sink(band);
            in_sink.set(Some(in_sink.get().unwrap_or(Duration::ZERO) + start.elapsed()));
            sunk
        };
        let mut stats = RenderStats::default();
        if let Some(gpu) = self.gpu.as_mut().filter(|_| self.fallback.is_none()) {
            match gpu.stream(scene, samples.clone(), progress, &mut timed_sink) {
                Err(Error::Gpu(error)) if in_sink.get().is_none() => self.fall_back(error)?,
                times => stats.gpu = Some(times?),
            }
        }
        if stats.gpu.is_none() {
            stats.rays = Some(self.processor.stream(scene, samples, progress, &mut timed_sink)?);
        }
        Ok(RenderStats { time: start.elapsed().saturating_sub(in_sink.get().unwrap_or_default()), ..stats })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Material, Shape};

    /// Acts as `auto` does on a hardware GPU that binds at most 4 KiB.
    fn auto_on_small_gpu() -> (Renderer, wgpu::Device) {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let renderer = Renderer::open(&RendererOptions::default(), |_| Ok(Context::new(device.clone(), queue)));
        (renderer.unwrap(), device)
    }

    fn row_of_spheres(count: u32) -> Scene {
        let mut scene = Scene::default();
        (scene.render.width, scene.render.height, scene.render.samples) = (8, 8, 1);
        for x in 0..count {
            scene.add(Shape::sphere([x.into(), 0.0, 0.0], 0.5), Material::default());
        }
        scene
    }

    #[test]
    fn auto_gives_the_cpu_only_what_the_gpu_cannot_take() {
        let (mut renderer, device) = auto_on_small_gpu();
        renderer.render(&row_of_spheres(1000)).unwrap();
        assert_eq!(renderer.backend(), Backend::Cpu);
        assert!(matches!(renderer.fallback(), Some(GpuError::TooLarge { limit: 4096, .. })));

        renderer.render(&row_of_spheres(1)).unwrap();
        assert_eq!((renderer.backend(), renderer.fallback()), (Backend::Gpu, None));

        device.destroy();
        renderer.render(&row_of_spheres(1)).unwrap();
        assert_eq!((renderer.backend(), renderer.fallback()), (Backend::Cpu, Some(&GpuError::Lost)));
    }

    #[test]
    fn auto_starts_again_on_the_cpu_if_the_gpu_is_lost_in_mid_render() {
        let (mut renderer, device) = auto_on_small_gpu();
        let packed = PackedScene::new(&row_of_spheres(1), &Assets::default()).unwrap();
        let mut destroy = |_| {
            device.destroy();
            ControlFlow::Continue(())
        };
        let mut pixels = Vec::new();
        let mut keep = |band: Band<'_>| {
            pixels.extend_from_slice(band.pixels);
            Ok(())
        };
        let stats = renderer.stream(&packed, 0..1, &mut destroy, &mut keep).unwrap();
        assert_eq!((stats.gpu, renderer.fallback()), (None, Some(&GpuError::Lost)));
        assert_eq!(pixels, renderer.film(&packed).unwrap().pixels());
    }
}
