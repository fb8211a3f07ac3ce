//! Chooses a back end for each scene, and renders in calls that block.

use std::fmt;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use super::cpu_backend::CpuBackend;
use super::gpu_loader::{GpuLoader, Readiness};
use super::{RayCounts, Session, SessionOptions, SimdLevel, Status};
use crate::assets::Assets;
use crate::error::{Error, GpuError, Invalid};
use crate::film::{Band, Film};
use crate::gpu::GpuTimes;
use crate::gpu::{Context, Display, Wanted};
use crate::pack::PackedScene;
use crate::scene::Scene;

/// Opening a GPU and compiling its shader takes one to two seconds, in which a usual processor does about this many
/// core-seconds of work. The real number of cores must not count, or the pixels would depend on the threads.
const LEAST_GPU_COST: f64 = 8.0;

/// Which back end to ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackendChoice {
    /// A hardware GPU if there is one and the picture would take the CPU longer than the GPU takes to start.
    ///
    /// That is estimated from the scene and the picture's size alone, so every run decides alike.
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
    /// Which of the [adapters](super::Adapter::all), by its number from 0 or a part of its name; by default the best.
    /// Naming one makes [`BackendChoice::Auto`] act as [`BackendChoice::Gpu`].
    pub device: Option<String>,
    /// Threads for the CPU back end. By default it uses the current rayon pool.
    pub threads: Option<usize>,
    /// The best instruction set that the CPU back end may use.
    pub simd: Option<SimdLevel>,
}

impl RendererOptions {
    /// The adapters that the GPU back end may take, or `None` if it is not to be used.
    pub(crate) fn wanted_adapter(&self) -> Option<Wanted<'_>> {
        match (self.backend, &self.device) {
            (BackendChoice::Cpu, _) => None,
            (_, Some(device)) => Some(Wanted::Chosen(device)),
            (BackendChoice::Gpu, None) => Some(Wanted::Any),
            (BackendChoice::Auto, None) => Some(Wanted::Hardware),
        }
    }
}

/// What a render took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderStats {
    /// Tracing, without the time spent in the sink.
    pub time: Duration,
    /// Only the CPU back end counts rays.
    pub rays: Option<RayCounts>,
    /// The parts of `time`, from the GPU back end.
    pub(crate) gpu: Option<GpuTimes>,
}

impl RenderStats {
    /// The part of `time` that a GPU spent tracing, by its own clock, if it has timestamp queries.
    pub fn gpu_time(&self) -> Option<Duration> {
        self.gpu?.tracing
    }

    /// The part of `time` that went into copying pixels from a GPU, if one traced them.
    pub fn read_back_time(&self) -> Option<Duration> {
        self.gpu.map(|times| times.read_back)
    }
}

/// Turns scenes into pictures. Making one can take a while on a GPU, so keep it for many frames.
///
/// Its calls block until the picture is whole. A [`Session`] renders with it in steps that do not.
#[derive(Debug)]
pub struct Renderer {
    pub(super) cpu: CpuBackend,
    pub(super) gpu: GpuLoader,
    /// The caller's device, if it gave one. Sessions can render into its textures.
    pub(super) display: Option<Display>,
    choice: BackendChoice,
    /// Scenes that cost less go to the CPU.
    least_gpu_cost: f64,
    backend: Backend,
    fallback: Option<GpuError>,
}

impl Renderer {
    /// Opens a back end. Under [`BackendChoice::Auto`], the GPU is opened only once a scene is worth it.
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        let renderer = Self::unopened(options)?;
        if renderer.choice == BackendChoice::Gpu { renderer.open_now(options, Context::open) } else { Ok(renderer) }
    }

    /// For a program that draws frame after frame, where the GPU's slow start does not matter.
    ///
    /// It is like [`Renderer::new`], but [`BackendChoice::Auto`] takes a hardware GPU for scenes of any size.
    pub fn interactive(options: &RendererOptions) -> Result<Self, Error> {
        Self::unopened(options)?.open_now(options, Context::open)
    }

    /// Like [`Renderer::interactive`], with the textures on the window's device. It traces there too, unless the
    /// options ask for another adapter. With a `gpu_failure`, it acts as if the GPU had failed so.
    #[cfg(feature = "viewer")]
    pub(crate) fn for_window(
        window: &Context,
        options: &RendererOptions,
        gpu_failure: Option<GpuError>,
    ) -> Result<Self, Error> {
        let mut traces_on_window = false;
        let mut renderer = Self::unopened(options)?.open_now(options, |wanted| {
            let context = gpu_failure.map_or_else(|| Context::open_or_share(wanted, Some(window)), Err)?;
            traces_on_window = context.shares_device_with(window);
            Ok(context)
        })?;
        renderer.display = Some(Display::new(window.share(), traces_on_window));
        Ok(renderer)
    }

    /// Opens the GPU, unless the options rule it out, and gives it scenes of any size.
    fn open_now(
        mut self,
        options: &RendererOptions,
        open: impl FnOnce(Wanted<'_>) -> Result<Context, GpuError>,
    ) -> Result<Self, Error> {
        if let Some(wanted) = options.wanted_adapter() {
            self.least_gpu_cost = 0.0;
            self.adopt(open(wanted))?;
        }
        Ok(self)
    }

    /// Like [`Renderer::new`] on a machine whose only adapter is that of `device`, whatever `options.device` names.
    ///
    /// The device needs at least wgpu's default limits; with its adapter's own it takes larger scenes. Its error
    /// handlers are left as they are, and other threads may go on using it. A [`Session`] can then render
    /// into [a texture](super::Output::Texture) of that device, with either back end.
    pub fn with_device(device: wgpu::Device, queue: wgpu::Queue, options: &RendererOptions) -> Result<Self, Error> {
        let context = Context::new(device, queue);
        let mut renderer = Self::unopened(options)?;
        let may_trace =
            renderer.choice == BackendChoice::Gpu || renderer.choice == BackendChoice::Auto && context.adapter.hardware;
        renderer.display = Some(Display::new(context.share(), may_trace));
        if may_trace {
            renderer.adopt(Ok(context))?;
        } else {
            renderer.gpu.give_up(GpuError::NoAdapter);
        }
        Ok(renderer)
    }

    fn unopened(options: &RendererOptions) -> Result<Self, Error> {
        let choice = match options.backend {
            BackendChoice::Auto if options.device.is_some() => BackendChoice::Gpu,
            choice => choice,
        };
        let least_gpu_cost = match choice {
            BackendChoice::Auto => LEAST_GPU_COST,
            BackendChoice::Gpu => 0.0,
            BackendChoice::Cpu => f64::INFINITY,
        };
        let cpu = CpuBackend::new(options)?;
        Ok(Self {
            cpu,
            gpu: GpuLoader::default(),
            display: None,
            choice,
            least_gpu_cost,
            backend: Backend::Cpu,
            fallback: None,
        })
    }

    fn adopt(&mut self, context: Result<Context, GpuError>) -> Result<(), Error> {
        let failure = self.gpu.adopt(context).err();
        self.choose_backend(failure)
    }

    /// Takes the GPU unless it has a `failure`, and then the CPU if that is allowed.
    pub(super) fn choose_backend(&mut self, failure: Option<GpuError>) -> Result<(), Error> {
        match failure {
            Some(error) if self.choice == BackendChoice::Gpu => return Err(error.into()),
            Some(_) => self.backend = Backend::Cpu,
            None => self.backend = Backend::Gpu,
        }
        self.fallback = failure.filter(|error| *error != GpuError::NoAdapter);
        Ok(())
    }

    /// Takes the CPU if `scene` is not worth a GPU, and tells whether it did.
    fn choose_cpu_if_cheap(&mut self, scene: &PackedScene) -> bool {
        let is_cheap = scene.cost < self.least_gpu_cost;
        if is_cheap {
            self.backend = Backend::Cpu;
            self.fallback = None;
        }
        is_cheap
    }

    /// As [`Renderer::prepare`], but the GPU's part runs on another thread. The back end is chosen once it is ready.
    pub(super) fn poll_prepare(&mut self, scene: &PackedScene) -> Result<Readiness, Error> {
        if !self.choose_cpu_if_cheap(scene) {
            match self.gpu.poll(scene) {
                Ok(Readiness::Ready) => self.choose_backend(None)?,
                Ok(pending) => return Ok(pending),
                Err(error) => self.choose_backend(Some(error))?,
            }
        }
        Ok(Readiness::Ready)
    }

    /// The back end in use. Under [`BackendChoice::Auto`] it can change with each scene that is prepared or rendered.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The adapter's name, or the CPU's instruction set and threads.
    pub fn device(&self) -> &str {
        self.device_of(self.backend)
    }

    pub(super) fn device_of(&self, backend: Backend) -> &str {
        match backend {
            Backend::Gpu => self.gpu.name(),
            Backend::Cpu => self.cpu.name(),
        }
    }

    /// Why [`BackendChoice::Auto`] gave the latest scene to the CPU although it was worth a GPU and there is one.
    pub fn fallback(&self) -> Option<&GpuError> {
        self.fallback.as_ref()
    }

    /// All the time that this renderer has spent compiling shaders. A scene with new kinds of things in it adds some.
    pub fn compile_time(&self) -> Duration {
        self.gpu.compile_time()
    }

    /// Loads a scene's models, packs it and renders it.
    pub fn render(&mut self, scene: &Scene) -> Result<Film, Error> {
        self.film(&PackedScene::new(scene, &Assets::load(scene)?)?)
    }

    /// Renders a packed scene, with its legends and other annotations.
    pub fn film(&mut self, scene: &PackedScene) -> Result<Film, Error> {
        let mut film = Film::new(scene.uniforms.width, scene.uniforms.height);
        let mut paste = |band: Band<'_>| {
            film.paste(band);
            Ok(())
        };
        self.stream(scene, 0..scene.samples(), &mut |_| ControlFlow::Continue(()), &mut scene.annotating(&mut paste))?;
        Ok(film)
    }

    /// Puts the geometry into this back end's form. Rendering does so when needed; call this to time it apart.
    pub fn prepare(&mut self, scene: &PackedScene) -> Result<(), Error> {
        if !self.choose_cpu_if_cheap(scene) {
            let failure = self.gpu.prepare(scene).err();
            self.choose_backend(failure)?;
        }
        if self.backend() == Backend::Cpu {
            self.cpu.prepare(scene);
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
            return Err(Invalid::new("samples", "must not be an empty range").into());
        }
        self.prepare(scene)?;
        let start = Instant::now();
        let mut in_sink = Duration::ZERO;
        let options = SessionOptions { samples: Some(samples), ..SessionOptions::default() };
        let mut session = Session::new(self, scene, options)?;
        while !session.is_finished() {
            if progress(session.progress()).is_break() {
                return Err(Error::Cancelled);
            }
            if session.step(Duration::MAX)? == Status::Waiting {
                session.wait();
            }
            if let Some(band) = session.band() {
                let sink_start = Instant::now();
                sink(band)?;
                in_sink += sink_start.elapsed();
            }
        }
        Ok(RenderStats { time: start.elapsed().saturating_sub(in_sink), ..session.stats() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Source;
    use crate::scene::{Material, Preset, Shape};

    /// Acts as `auto` does with large jobs, on a hardware GPU that binds at most 4 KiB.
    fn auto_on_small_gpu() -> (Renderer, wgpu::Device) {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
        let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let mut renderer = Renderer { least_gpu_cost: 0.0, ..Renderer::new(&RendererOptions::default()).unwrap() };
        renderer.adopt(Ok(Context::new(device.clone(), queue))).unwrap();
        (renderer, device)
    }

    fn row_of_spheres(count: u32) -> Scene {
        let mut scene = Scene::default();
        scene.render.width = 8;
        scene.render.height = 8;
        scene.render.samples = 1;
        for x in 0..count {
            scene.add(Shape::sphere([x.into(), 0.0, 0.0], 0.5), Material::default());
        }
        scene
    }

    #[test]
    fn no_preset_is_worth_opening_a_gpu() {
        let mut renderer = Renderer::new(&RendererOptions::default()).unwrap();
        for &preset in Preset::ALL {
            let opened = Source::Preset(preset).open(&[]).unwrap();
            renderer.prepare(&PackedScene::new(&opened.scene, &opened.assets).unwrap()).unwrap();
            assert!(renderer.gpu.is_unopened(), "{}", preset.name);
        }
    }

    #[test]
    fn auto_follows_the_scene_and_not_what_came_before() {
        let mut renderer = Renderer { least_gpu_cost: LEAST_GPU_COST, ..auto_on_small_gpu().0 };
        let mut scene = row_of_spheres(1);
        scene.render.width = 16;
        scene.render.ao_samples = 1024;
        for (samples, backend) in [(1, Backend::Cpu), (65_536, Backend::Gpu), (1, Backend::Cpu)] {
            scene.render.samples = samples;
            let packed = PackedScene::new(&scene, &Assets::default()).unwrap();
            for packed in [&packed, &packed.layer(crate::pack::Layer::Light(0))] {
                renderer.prepare(packed).unwrap();
                assert_eq!((renderer.backend(), renderer.fallback()), (backend, None));
            }
        }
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
