//! The tracer's own side: it takes orders, packs, and renders pass after pass.

use std::ops::{ControlFlow, Range};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use glam::Vec4;
use rayon::prelude::*;

use super::pace::{Pace, pass_samples};
use super::{Frame, Order, Results, Showing, Stage, lock};
use crate::assets::Assets;
use crate::error::Error;
use crate::film::{Band, Developer};
use crate::pack::PackedScene;
use crate::render::{Renderer, RendererOptions};
use crate::scene::Scene;
use crate::viewer::task::catch_panic;

/// Refining starts after this long with no change, so that it is not in the way of a drag's next preview.
const REST: Duration = Duration::from_millis(70);
/// A preview that has taken this long gives way to a newer one.
const PREVIEW_PATIENCE: Duration = Duration::from_millis(250);

/// Rows annotated between looks for a new order.
const ANNOTATED_ROWS: usize = 64;

pub struct Worker {
    inbox: Receiver<Order>,
    /// An order that cut a pass short.
    waiting: Option<Order>,
    taken: u64,
    outbox: Arc<Mutex<Results>>,
    wake: Box<dyn Fn() + Send>,
    options: RendererOptions,
    renderer: Option<Renderer>,
    showing: Option<Showing>,
    assets: Assets,
    must_reread: bool,
    stage: Option<Arc<Stage>>,
    pace: Pace,
    /// The mean of the samples so far.
    film: Vec<[f32; 4]>,
}

impl Worker {
    pub fn new(
        options: RendererOptions,
        inbox: Receiver<Order>,
        outbox: Arc<Mutex<Results>>,
        wake: Box<dyn Fn() + Send>,
    ) -> Self {
        Self {
            inbox,
            waiting: None,
            taken: 0,
            outbox,
            wake,
            options,
            renderer: None,
            showing: None,
            assets: Assets::default(),
            must_reread: false,
            stage: None,
            pace: Pace::default(),
            film: Vec::new(),
        }
    }

    pub fn run(mut self) {
        while let Some(first) = self.waiting.take().or_else(|| self.inbox.recv().ok()) {
            self.take(first);
            while let Ok(next) = self.inbox.try_recv() {
                self.take(next);
            }
            let message = match catch_panic(|| self.trace()) {
                Ok(Ok(()) | Err(Error::Cancelled)) => continue,
                Ok(Err(error)) => error.to_string(),
                Err(panic) => panic.to_string(),
            };
            lock(&self.outbox).error = Some((self.taken, message));
            (self.wake)();
        }
    }

    fn take(&mut self, order: Order) {
        self.taken += 1;
        match order {
            Order::Show(showing) => self.showing = Some(*showing),
            Order::Adopt(assets) => {
                (self.assets, self.showing, self.stage, self.pace) = (*assets, None, None, Pace::default());
            }
            Order::Reread => self.must_reread = true,
            Order::Use(options) => (self.options, self.renderer, self.pace) = (options, None, Pace::default()),
        }
    }

    fn trace(&mut self) -> Result<(), Error> {
        let Some(Showing { scene, objects, cadence }) = self.showing.clone() else { return Ok(()) };
        let mut renderer = self.renderer.take().map_or_else(|| Renderer::interactive(&self.options), Ok)?;
        let start = Instant::now();
        let traced = self.pack(Scene { objects: objects.to_vec(), ..scene }).and_then(|(stage, small)| {
            self.preview(&mut renderer, &stage, &small, cadence, start)?;
            self.hear(REST + cadence.unwrap_or_default())?;
            self.refine(&mut renderer, &stage)
        });
        // A device that has failed may be lost for good, so the next order opens another.
        if matches!(traced, Ok(()) | Err(Error::Cancelled | Error::Invalid(_) | Error::Data(_))) {
            self.renderer = Some(renderer);
        }
        traced
    }

    /// Also packs the scene for its preview.
    fn pack(&mut self, scene: Scene) -> Result<(Arc<Stage>, PackedScene), Error> {
        let same_files = |stage: &Arc<Stage>| stage.scene.models == scene.models && stage.scene.sky == scene.sky;
        if self.must_reread || !self.stage.as_ref().is_some_and(same_files) {
            self.must_reread = true;
            self.assets.update(&scene)?;
        }
        let (render, small) = (scene.render.clone(), self.pace.preview(&scene.render));
        let mut stage = Stage::new(scene, self.assets.clone(), self.stage.as_deref())?;
        stage.scene.render = small;
        let small = stage.packed.reframed(&stage.scene, &stage.assets)?;
        (stage.scene.render, self.must_reread) = (render, false);
        Ok((Arc::clone(self.stage.insert(Arc::new(stage))), small))
    }

    fn preview(
        &mut self,
        renderer: &mut Renderer,
        stage: &Arc<Stage>,
        packed: &PackedScene,
        cadence: Option<Duration>,
        start: Instant,
    ) -> Result<(), Error> {
        renderer.prepare(packed)?;
        let tracing = Instant::now();
        let developed = self.pass(renderer, packed, 0..1, PREVIEW_PATIENCE).map(|()| {
            packed.annotate(0, &mut self.film);
            develop(&self.film, &stage.scene)
        });
        self.pace.took(packed.size(), tracing.elapsed(), cadence);
        self.publish(renderer, stage, (packed.size(), developed?), 0, start.elapsed());
        Ok(())
    }

    fn refine(&mut self, renderer: &mut Renderer, stage: &Arc<Stage>) -> Result<(), Error> {
        let annotations = self.annotations(&stage.packed)?;
        let (start, mut done) = (Instant::now(), 0);
        while done < stage.packed.samples() {
            let end = (done + pass_samples(done, start.elapsed())).min(stage.packed.samples());
            self.pass(renderer, &stage.packed, done..end, Duration::ZERO)?;
            done = end;
            let pixels = match &annotations {
                Some(layer) => develop(&over(layer, &self.film), &stage.scene),
                None => develop(&self.film, &stage.scene),
            };
            self.publish(renderer, stage, (stage.packed.size(), pixels), done, start.elapsed());
        }
        Ok(())
    }

    /// Adds `samples` to the film, which holds those before them. After `patience`, a new order cancels it.
    fn pass(
        &mut self,
        renderer: &mut Renderer,
        packed: &PackedScene,
        samples: Range<u32>,
        patience: Duration,
    ) -> Result<(), Error> {
        let ([width, height], mut film) = (packed.size(), std::mem::take(&mut self.film));
        film.resize(width as usize * height as usize, [0.0; 4]);
        let (is_first, share) = (samples.start == 0, samples.len() as f32 / samples.end as f32);
        let mut blend = |band: Band<'_>| {
            let means = &mut film[band.top as usize * width as usize..][..band.pixels.len()];
            if is_first {
                means.copy_from_slice(band.pixels);
            } else {
                let pairs = means.par_iter_mut().zip(band.pixels).with_min_len(1 << 13);
                pairs.for_each(|(mean, new)| *mean = Vec4::from(*mean).lerp(Vec4::from(*new), share).into());
            }
            Ok(())
        };
        let start = Instant::now();
        let mut listen = |_| match start.elapsed() >= patience && self.hear(Duration::ZERO).is_err() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let streamed = renderer.stream(packed, samples, &mut listen, &mut blend);
        self.film = film;
        streamed.map(drop)
    }

    /// Fails with [`Error::Cancelled`] if an order comes within `time`, or the handle is gone.
    fn hear(&mut self, time: Duration) -> Result<(), Error> {
        match self.inbox.recv_timeout(time) {
            Err(RecvTimeoutError::Timeout) => Ok(()),
            heard => {
                self.waiting = heard.ok();
                Err(Error::Cancelled)
            }
        }
    }

    /// Legends, labels and outlines on a clear layer. Outlines cast rays, so they are drawn once for all the passes.
    fn annotations(&mut self, packed: &PackedScene) -> Result<Option<Vec<[f32; 4]>>, Error> {
        if !packed.is_annotated() {
            return Ok(None);
        }
        let [width, height] = packed.size().map(|side| side as usize);
        let mut layer = vec![[0.0; 4]; width * height];
        for (rows, top) in layer.chunks_mut(width * ANNOTATED_ROWS).zip((0..).step_by(ANNOTATED_ROWS)) {
            self.hear(Duration::ZERO)?;
            packed.annotate(top, rows);
        }
        Ok(Some(layer))
    }

    fn publish(
        &self,
        renderer: &Renderer,
        stage: &Arc<Stage>,
        (size, pixels): ([u32; 2], Vec<[u8; 4]>),
        samples: u32,
        time: Duration,
    ) {
        let why = renderer.fallback().map(|error| format!(", since {}", error.cause())).unwrap_or_default();
        let (backend, device) = (renderer.backend(), format!("{}{why}", renderer.device()));
        let frame = Frame { stage: Arc::clone(stage), size, pixels, samples, time, backend, device, order: self.taken };
        // The old frame may hold the last of a large scene, which is better freed outside the lock.
        let old = std::mem::replace(&mut *lock(&self.outbox), Results { frame: Some(Arc::new(frame)), error: None });
        (self.wake)();
        drop(old);
    }
}

fn develop(film: &[[f32; 4]], scene: &Scene) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0; 4]; film.len()];
    Developer::new(scene).develop(film, &mut pixels);
    pixels
}

fn over(layer: &[[f32; 4]], film: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let blend = |(&top, &below): (&[f32; 4], &[f32; 4])| (Vec4::from(top) + Vec4::from(below) * (1.0 - top[3])).into();
    layer.par_iter().zip(film).with_min_len(1 << 13).map(blend).collect()
}
