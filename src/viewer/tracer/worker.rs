//! The tracer's thread: it packs each scene, and steps one session for its preview and another for its picture.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::picture::{Pixels, WindowTexture};
use super::preview::PreviewBudget;
use super::{Picture, PictureDestination, Results, ShownScene, Stage, TracerRequest, lock};
use crate::assets::Assets;
use crate::error::{Error, GpuError};
use crate::film::{Developer, Film};
use crate::pack::PackedScene;
use crate::render::{Output, Renderer, RendererOptions, Session, SessionOptions, Status};
use crate::scene::Scene;
use crate::viewer::task::catch_panic;

/// Refining starts after this long with no change, so that it is not in the way of a drag's next preview.
const REFINE_DELAY: Duration = Duration::from_millis(70);
/// A preview that has taken this long gives way to a newer one.
const PREVIEW_PATIENCE: Duration = Duration::from_millis(250);
/// The CPU traces for about this long between looks for a new request.
const STEP_BUDGET: Duration = Duration::from_millis(20);
/// While the GPU or the shader compiler is busy, the session is stepped this often.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

pub struct Worker {
    inbox: Receiver<TracerRequest>,
    /// A request that cut a session short.
    waiting: Option<TracerRequest>,
    requests_taken: u64,
    outbox: Arc<Mutex<Results>>,
    wake: Box<dyn Fn() + Send>,
    options: RendererOptions,
    destination: PictureDestination,
    renderer: Option<Renderer>,
    /// Whether the last scene lost the GPU. The window's device goes with it, and the window opens another.
    has_lost_gpu: bool,
    /// The next renderer then takes no GPU, or a scene that resets the driver would do so for ever.
    avoids_gpu: bool,
    shown: Option<ShownScene>,
    assets: Assets,
    must_reread: bool,
    stage: Option<Arc<Stage>>,
    preview_budget: PreviewBudget,
}

/// A session, and what is needed to publish its pictures.
struct StageSession<'a> {
    session: Session<&'a mut Renderer>,
    stage: &'a Arc<Stage>,
    size: [u32; 2],
    /// `None` if the pictures go to the host.
    texture: Option<WindowTexture>,
}

impl StageSession<'_> {
    fn pixels(&self) -> Pixels {
        if let Some(texture) = &self.texture {
            return Pixels::Window(texture.clone());
        }
        let linear = self.session.film().map_or(&[][..], Film::pixels);
        let mut pixels = vec![[0; 4]; linear.len()];
        Developer::new(&self.stage.scene).develop(linear, &mut pixels);
        Pixels::Host(pixels)
    }
}

impl Worker {
    pub fn new(
        options: RendererOptions,
        destination: PictureDestination,
        inbox: Receiver<TracerRequest>,
        outbox: Arc<Mutex<Results>>,
        wake: Box<dyn Fn() + Send>,
    ) -> Self {
        Self {
            inbox,
            waiting: None,
            requests_taken: 0,
            outbox,
            wake,
            options,
            destination,
            renderer: None,
            has_lost_gpu: false,
            avoids_gpu: false,
            shown: None,
            assets: Assets::default(),
            must_reread: false,
            stage: None,
            preview_budget: PreviewBudget::default(),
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
            lock(&self.outbox).error = Some((self.requests_taken, message));
            (self.wake)();
        }
    }

    fn take(&mut self, request: TracerRequest) {
        self.requests_taken += 1;
        match request {
            TracerRequest::Show(shown) => self.shown = Some(*shown),
            TracerRequest::Adopt(assets) => {
                self.assets = *assets;
                self.shown = None;
                self.stage = None;
                self.preview_budget = PreviewBudget::default();
            }
            TracerRequest::Reread => self.must_reread = true,
            TracerRequest::UseOptions(options) => {
                self.options = options;
                self.has_lost_gpu = false;
                self.avoids_gpu = false;
                self.drop_renderer();
            }
            TracerRequest::UseDestination(destination) => {
                self.destination = destination;
                self.avoids_gpu = self.has_lost_gpu;
                self.drop_renderer();
            }
        }
    }

    fn drop_renderer(&mut self) {
        self.renderer = None;
        self.preview_budget = PreviewBudget::default();
    }

    fn trace(&mut self) -> Result<(), Error> {
        let Some(ShownScene { scene, objects, cadence }) = self.shown.clone() else { return Ok(()) };
        let start = Instant::now();
        let (stage, preview) = self.pack(Scene { objects: objects.to_vec(), ..scene })?;
        let packing_time = start.elapsed();
        let mut renderer = match (self.renderer.take(), &self.destination) {
            (_, PictureDestination::AwaitedWindow) => return Ok(()),
            (Some(renderer), _) => renderer,
            (None, PictureDestination::Host) => Renderer::interactive(&self.options)?,
            (None, PictureDestination::Window(window)) => {
                let gpu_failure = std::mem::take(&mut self.avoids_gpu).then_some(GpuError::Lost);
                Renderer::for_window(window, &self.options, gpu_failure)?
            }
        };
        let traced = self.preview(&mut renderer, &stage, &preview, cadence, packing_time).and_then(|()| {
            self.check_for_request(REFINE_DELAY + cadence.unwrap_or_default())?;
            self.refine(&mut renderer, &stage)
        });
        self.has_lost_gpu =
            matches!(traced, Err(Error::Gpu(GpuError::Lost))) || renderer.fallback() == Some(&GpuError::Lost);
        // A device that has failed may be lost for good, so the next request starts afresh.
        if matches!(traced, Ok(()) | Err(Error::Cancelled)) {
            self.renderer = Some(renderer);
        }
        traced
    }

    /// Also packs the scene for its preview.
    fn pack(&mut self, scene: Scene) -> Result<(Arc<Stage>, PackedScene), Error> {
        let same_files = |stage: &Arc<Stage>| stage.scene.models == scene.models && stage.scene.sky == scene.sky;
        if self.must_reread || !self.stage.as_ref().is_some_and(same_files) || !self.assets.has_textures_of(&scene) {
            self.must_reread = true;
            self.assets.update(&scene)?;
        }
        let preview_settings = self.preview_budget.settings(&scene.render);
        let mut stage = Stage::new(scene, self.assets.clone(), self.stage.as_deref())?;
        let settings = std::mem::replace(&mut stage.scene.render, preview_settings);
        let preview = stage.packed.reframed(&stage.scene, &stage.assets)?;
        stage.scene.render = settings;
        self.must_reread = false;
        Ok((Arc::clone(self.stage.insert(Arc::new(stage))), preview))
    }

    fn preview(
        &mut self,
        renderer: &mut Renderer,
        stage: &Arc<Stage>,
        packed: &PackedScene,
        cadence: Option<Duration>,
        packing_time: Duration,
    ) -> Result<(), Error> {
        let start = Instant::now();
        let mut running = self.start_session(renderer, stage, packed)?;
        let pixels = match self.step_until_updated(&mut running.session, PREVIEW_PATIENCE) {
            Ok(()) => Some(running.pixels()),
            Err(Error::Cancelled) => None,
            Err(error) => return Err(error),
        };
        // Time spent waiting for an upload would be the same for a preview of any size.
        self.preview_budget.took(packed.size(), running.session.stats().time, cadence);
        self.publish(&running, pixels.ok_or(Error::Cancelled)?, 0, packing_time + start.elapsed());
        Ok(())
    }

    fn refine(&mut self, renderer: &mut Renderer, stage: &Arc<Stage>) -> Result<(), Error> {
        let mut running = self.start_session(renderer, stage, &stage.packed)?;
        while !running.session.is_finished() {
            self.step_until_updated(&mut running.session, Duration::ZERO)?;
            // A picture of one sample is not whole while the CPU only stands in for the GPU.
            let most_samples = stage.packed.samples() - u32::from(!running.session.is_finished());
            let samples = running.session.samples_done().min(most_samples);
            self.publish(&running, running.pixels(), samples, running.session.stats().time);
        }
        Ok(())
    }

    fn start_session<'a>(
        &self,
        renderer: &'a mut Renderer,
        stage: &'a Arc<Stage>,
        packed: &PackedScene,
    ) -> Result<StageSession<'a>, Error> {
        let texture = match &self.destination {
            PictureDestination::Window(window) => Some(WindowTexture::new(window, packed.size())?),
            PictureDestination::Host | PictureDestination::AwaitedWindow => None,
        };
        let output = texture.as_ref().map_or(Output::Film, |target| Output::Texture {
            texture: target.texture.clone(),
            developer: Developer::new(&stage.scene),
        });
        let session = Session::new(renderer, packed, SessionOptions { output, ..SessionOptions::default() })?;
        Ok(StageSession { session, stage, size: packed.size(), texture })
    }

    /// Steps `session` until its picture has more samples. Once it has traced for `patience`, a new request cancels it.
    fn step_until_updated(&mut self, session: &mut Session<&mut Renderer>, patience: Duration) -> Result<(), Error> {
        loop {
            if session.stats().time >= patience {
                self.check_for_request(Duration::ZERO)?;
            }
            match session.step(STEP_BUDGET)? {
                Status::Updated | Status::Finished => return Ok(()),
                Status::Waiting => std::thread::sleep(POLL_INTERVAL),
                Status::Working => {}
            }
        }
    }

    /// Fails with [`Error::Cancelled`] if a request comes within `time`, or the handle is gone.
    fn check_for_request(&mut self, time: Duration) -> Result<(), Error> {
        match self.inbox.recv_timeout(time) {
            Err(RecvTimeoutError::Timeout) => Ok(()),
            received => {
                self.waiting = received.ok();
                Err(Error::Cancelled)
            }
        }
    }

    fn publish(&self, running: &StageSession<'_>, pixels: Pixels, samples: u32, time: Duration) {
        let session = &running.session;
        let why = match session.renderer().fallback() {
            _ if session.is_standing_in() => ", while the GPU's shader compiles".to_owned(),
            Some(error) => format!(", since {}", error.cause()),
            None => String::new(),
        };
        let picture = Picture {
            stage: Arc::clone(running.stage),
            size: running.size,
            samples,
            time,
            backend: session.backend(),
            device: format!("{}{why}", session.device()),
            pixels,
            request: self.requests_taken,
        };
        // The old picture may hold the last of a large scene, which is better freed outside the lock.
        let old =
            std::mem::replace(&mut *lock(&self.outbox), Results { picture: Some(Arc::new(picture)), error: None });
        (self.wake)();
        drop(old);
    }
}
