//! The thread that traces: a quick preview after each change, then more samples until the picture is whole.

mod picture;
mod preview;
mod stage;
mod worker;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use picture::Picture;
pub(super) use picture::PictureDestination;
pub use stage::Stage;

use crate::assets::Assets;
use crate::render::RendererOptions;
use crate::scene::{Object, Scene};

/// A scene to trace. Its objects stand apart, so that a camera's move costs the interface the same however many there are.
#[derive(Clone)]
pub(super) struct ShownScene {
    pub scene: Scene,
    pub objects: Arc<[Object]>,
    /// The next scene is due after this time, which then all goes into a better preview.
    pub cadence: Option<Duration>,
}

impl ShownScene {
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.objects, &other.objects) && (&self.scene, self.cadence) == (&other.scene, other.cadence)
    }
}

enum TracerRequest {
    Show(Box<ShownScene>),
    Adopt(Box<Assets>),
    Reread,
    UseOptions(RendererOptions),
    UseDestination(PictureDestination),
}

#[derive(Default)]
struct Results {
    picture: Option<Arc<Picture>>,
    /// With the number of the request that failed.
    error: Option<(u64, String)>,
}

/// The handle on the thread. No call waits for it, and dropping the handle ends it.
pub(super) struct TracerHandle {
    requests: Sender<TracerRequest>,
    sent: u64,
    /// Pictures of requests up to this one are of another document.
    adopted: u64,
    results: Arc<Mutex<Results>>,
}

impl TracerHandle {
    /// `wake` is called whenever there is a new picture or error.
    pub fn new(options: RendererOptions, destination: PictureDestination, wake: impl Fn() + Send + 'static) -> Self {
        let (requests, inbox) = mpsc::channel();
        let results = Arc::default();
        let outbox = Arc::clone(&results);
        std::thread::spawn(move || worker::Worker::new(options, destination, inbox, outbox, Box::new(wake)).run());
        Self { requests, sent: 0, adopted: 0, results }
    }

    /// Traces this scene from now on. Of several that wait, only the last is traced.
    pub fn show(&mut self, shown: ShownScene) {
        self.request(TracerRequest::Show(Box::new(shown)));
    }

    /// Hands over the models of the next scene, which were read elsewhere.
    pub fn adopt(&mut self, assets: Assets) {
        self.request(TracerRequest::Adopt(Box::new(assets)));
        self.adopted = self.sent;
    }

    /// Looks again at the files that the scene names.
    pub fn reread(&mut self) {
        self.request(TracerRequest::Reread);
    }

    /// Changes the back end.
    pub fn use_options(&mut self, options: RendererOptions) {
        self.request(TracerRequest::UseOptions(options));
    }

    /// Puts the pictures elsewhere from now on, as on a window's new device.
    pub fn use_destination(&mut self, destination: PictureDestination) {
        self.request(TracerRequest::UseDestination(destination));
    }

    fn request(&mut self, request: TracerRequest) {
        self.sent += 1;
        let _ = self.requests.send(request);
    }

    pub fn picture(&self) -> Option<Arc<Picture>> {
        lock(&self.results).picture.clone().filter(|picture| picture.request > self.adopted)
    }

    /// Why the picture no longer follows the scene.
    pub fn error(&self) -> Option<String> {
        lock(&self.results)
            .error
            .as_ref()
            .filter(|(request, _)| *request > self.adopted)
            .map(|(_, message)| message.clone())
    }

    /// Whether `picture` shows all that was asked for.
    pub fn is_current(&self, picture: &Picture) -> bool {
        picture.request == self.sent
    }

    /// Whether the last request has failed.
    pub fn is_stuck(&self) -> bool {
        lock(&self.results).error.as_ref().is_some_and(|(request, _)| *request == self.sent)
    }
}

fn lock(results: &Mutex<Results>) -> MutexGuard<'_, Results> {
    results.lock().unwrap_or_else(PoisonError::into_inner)
}
