//! Picks a back end and drives it band by band, with progress and cancelling.

mod adapters;
mod bands;

use std::fmt;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

pub use adapters::{Adapter, adapters};
use bands::BandHeights;

pub use crate::cpu::{LightShare, Outcome, RayCounts, RayHit, RayKind, RayTree, Shading, SimdLevel, TracedRay};
use crate::output::{Band, Film};
use crate::pack::PackedScene;
use crate::{Assets, Error, Scene, cpu};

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
}

/// Turns scenes into pictures. Making one can take a while on a GPU, so keep it for many frames.
#[derive(Debug)]
pub struct Renderer {
    engine: Engine,
    device: String,
    band: Vec<[f32; 4]>,
}

#[derive(Debug)]
enum Engine {
    Cpu { level: SimdLevel, pool: Option<rayon::ThreadPool> },
}

impl Renderer {
    /// Opens a back end.
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        let level = SimdLevel::best(options.simd);
        let threads = options.threads.unwrap_or_else(rayon::current_num_threads);
        let own_pool = (threads != rayon::current_num_threads())
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
        let pool = own_pool.transpose()?;
        let device = format!("{level}, {threads} thread{}", if threads == 1 { "" } else { "s" });
        Ok(Self { engine: Engine::Cpu { level, pool }, device, band: Vec::new() })
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        match self.engine {
            Engine::Cpu { .. } => Backend::Cpu,
        }
    }

    /// The adapter's name, or the CPU's instruction set and threads.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// Loads a scene's models, packs it and renders it.
    pub fn render(&mut self, scene: &Scene) -> Result<Film, Error> {
        self.film(&PackedScene::new(scene, &Assets::load(scene)?)?)
    }

    /// Renders a packed scene.
    pub fn film(&mut self, scene: &PackedScene) -> Result<Film, Error> {
        let mut film = Film::new(scene.frame.width, scene.frame.height);
        let mut paste = |band: Band<'_>| {
            film.paste(band);
            Ok(())
        };
        self.stream(scene, 0..scene.samples(), &mut |_| ControlFlow::Continue(()), &mut paste)?;
        Ok(film)
    }

    /// Puts the geometry into this back end's form. Rendering does so when needed; call this to time it apart.
    pub fn prepare(&mut self, scene: &PackedScene) -> Result<(), Error> {
        match &mut self.engine {
            Engine::Cpu { .. } => {
                scene.geometry.spheres.wide();
                scene.geometry.others.wide();
                Ok(())
            }
        }
    }

    /// Renders the mean of `samples` and hands it to `sink` in bands, from the top down.
    ///
    /// `progress` hears the share that is done, and can stop the render with [`Error::Cancelled`].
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
        let [width, height] = scene.size();
        let mut heights = BandHeights::new(width, self.engine.band_pixels());
        let (mut stats, mut top) = (RenderStats::default(), 0);
        while top < height {
            if progress(top as f32 / height as f32).is_break() {
                return Err(Error::Cancelled);
            }
            let (start, rows) = (Instant::now(), heights.rows().min(height - top));
            let length = rows as usize * width as usize;
            if self.band.len() < length {
                self.band = vec![[0.0; 4]; heights.most_rows().min(height) as usize * width as usize];
            }
            let pixels = &mut self.band[..length];
            match &mut self.engine {
                Engine::Cpu { level, pool } => {
                    let mut render = || cpu::render_band(scene, *level, top, samples.clone(), pixels);
                    let rays = if let Some(pool) = pool { pool.install(render) } else { render() };
                    stats.rays = Some(stats.rays.unwrap_or_default() + rays);
                }
            }
            heights.took(start.elapsed());
            stats.time += start.elapsed();
            sink(Band { top, width, pixels })?;
            top += rows;
        }
        Ok(stats)
    }
}

impl Engine {
    /// The most pixels in a band.
    fn band_pixels(&self) -> u32 {
        match self {
            // A megabyte a thread stays in its cache until the sink has read it.
            Self::Cpu { pool, .. } => {
                let threads =
                    pool.as_ref().map_or_else(rayon::current_num_threads, rayon::ThreadPool::current_num_threads);
                threads.min(256) as u32 * 65_536
            }
        }
    }
}
