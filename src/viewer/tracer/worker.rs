//! The tracer's thread: it takes orders, packs the scene, and steps a session for its preview and then for its picture.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::pace::Pace;
use super::{Frame, Order, Results, Showing, Stage, lock};
use crate::assets::Assets;
use crate::error::Error;
use crate::pack::PackedScene;
use crate::render::{Output, Renderer, RendererOptions, Session, SessionOptions, Status};
use crate::scene::Scene;
use crate::viewer::task::catch_panic;

/// Refining starts after this long with no change, so that it is not in the way of a drag's next preview.
const REST: Duration = Duration::from_millis(70);
/// A preview that has taken this long gives way to a newer one.
const PREVIEW_PATIENCE: Duration = Duration::from_millis(250);
/// The CPU traces for about this long between looks for a new order.
const STEP_BUDGET: Duration = Duration::from_millis(20);
/// While the GPU or the shader compiler is busy, the session is stepped this often.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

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
        let tracing = Instant::now();
        let mut session =
            Session::new(renderer, packed, SessionOptions { output: Output::Film, ..Default::default() })?;
        let traced = self.step_until_updated(&mut session, PREVIEW_PATIENCE);
        let pixels = traced.map(|()| develop(&session, &stage.scene));
        self.pace.took(packed.size(), tracing.elapsed(), cadence);
        self.publish(&session, stage, (packed.size(), pixels?), 0, start.elapsed());
        Ok(())
    }

    fn refine(&mut self, renderer: &mut Renderer, stage: &Arc<Stage>) -> Result<(), Error> {
        let options = SessionOptions { output: Output::Film, ..Default::default() };
        let mut session = Session::new(renderer, &stage.packed, options)?;
        while !session.is_finished() {
            self.step_until_updated(&mut session, Duration::ZERO)?;
            let pixels = develop(&session, &stage.scene);
            self.publish(&session, stage, (stage.packed.size(), pixels), session.samples_done(), session.stats().time);
        }
        Ok(())
    }

    /// Steps `session` until its picture has more samples. After `patience`, a new order cancels it.
    fn step_until_updated(&mut self, session: &mut Session<&mut Renderer>, patience: Duration) -> Result<(), Error> {
        let start = Instant::now();
        loop {
            if start.elapsed() >= patience {
                self.hear(Duration::ZERO)?;
            }
            match session.step(STEP_BUDGET)? {
                Status::Updated | Status::Finished => return Ok(()),
                Status::Waiting => std::thread::sleep(POLL_INTERVAL),
                Status::Working => {}
            }
        }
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

    fn publish(
        &self,
        session: &Session<&mut Renderer>,
        stage: &Arc<Stage>,
        (size, pixels): ([u32; 2], Vec<[u8; 4]>),
        samples: u32,
        time: Duration,
    ) {
        let why = session.renderer().fallback().map(|error| format!(", since {}", error.cause())).unwrap_or_default();
        let (backend, device) = (session.backend(), format!("{}{why}", session.device()));
        let frame = Frame { stage: Arc::clone(stage), size, pixels, samples, time, backend, device, order: self.taken };
        // The old frame may hold the last of a large scene, which is better freed outside the lock.
        let old = std::mem::replace(&mut *lock(&self.outbox), Results { frame: Some(Arc::new(frame)), error: None });
        (self.wake)();
        drop(old);
    }
}

fn develop(session: &Session<&mut Renderer>, scene: &Scene) -> Vec<[u8; 4]> {
    let film = session.film().map_or(&[][..], crate::film::Film::pixels);
    let mut pixels = vec![[0; 4]; film.len()];
    crate::film::Developer::new(scene).develop(film, &mut pixels);
    pixels
}
