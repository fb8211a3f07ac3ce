//! Drives the CPU back end band by band.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use super::bands::BandHeights;
use super::{RayCounts, RendererOptions, SimdLevel};
use crate::cpu;
use crate::error::Error;
use crate::film::Band;
use crate::pack::PackedScene;

/// Half a megabyte a thread stays in its cache until the sink has read it.
const BAND_PIXELS_PER_THREAD: u32 = 32_768;

#[derive(Debug)]
pub struct Processor {
    level: SimdLevel,
    /// `None` for the current pool.
    pool: Option<rayon::ThreadPool>,
    name: String,
    band: Vec<[f32; 4]>,
}

impl Processor {
    pub fn new(options: &RendererOptions) -> Result<Self, Error> {
        let level = SimdLevel::best(options.simd);
        let threads = options.threads.unwrap_or_else(rayon::current_num_threads);
        let own_pool = (threads != rayon::current_num_threads())
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
        let name = format!("{level}, {threads} thread{}", if threads == 1 { "" } else { "s" });
        Ok(Self { level, pool: own_pool.transpose()?, name, band: Vec::new() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn prepare(&self, scene: &PackedScene) {
        cpu::prepare(scene);
    }

    pub fn stream(
        &mut self,
        scene: &PackedScene,
        samples: Range<u32>,
        progress: &mut dyn FnMut(f32) -> ControlFlow<()>,
        sink: &mut dyn FnMut(Band<'_>) -> Result<(), Error>,
    ) -> Result<RayCounts, Error> {
        let (pool, [width, height]) = (self.pool.as_ref(), scene.size());
        let threads = pool.map_or_else(rayon::current_num_threads, rayon::ThreadPool::current_num_threads);
        let mut heights = BandHeights::new(width, threads.min(256) as u32 * BAND_PIXELS_PER_THREAD);
        let (mut rays, mut top) = (RayCounts::default(), 0);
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
            let mut render = || cpu::render_band(scene, self.level, top, samples.clone(), pixels);
            rays = rays + if let Some(pool) = pool { pool.install(render) } else { render() };
            heights.took(start.elapsed());
            sink(Band { top, width, pixels })?;
            top += rows;
        }
        Ok(rays)
    }
}
