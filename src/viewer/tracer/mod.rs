//! The thread that traces: a quick preview after each change, then more samples until the picture is whole.

mod pace;
mod stage;
mod worker;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use stage::Stage;

use crate::assets::Assets;
use crate::render::{Backend, RendererOptions};
use crate::scene::{Object, Scene};

/// One picture from the tracer.
#[derive(Debug)]
pub struct Frame {
    /// What it shows.
    pub stage: Arc<Stage>,
    /// Width and height; a preview may be smaller than its stage.
    pub size: [u32; 2],
    /// The pixels as a PNG has them.
    pub pixels: Vec<[u8; 4]>,
    /// Samples so far; 0 in a preview.
    pub samples: u32,
    /// Everything that went into a preview, or all the passes so far.
    pub time: Duration,
    /// What traced it.
    pub backend: Backend,
    /// The adapter, or the CPU's instruction set.
    pub device: String,
    /// The number of the latest order that it follows.
    order: u64,
}

impl Frame {
    /// Whether it has all its samples.
    pub fn is_whole(&self) -> bool {
        self.samples == self.stage.scene.render.samples
    }
}

/// A scene to trace. Its objects stand apart, so that a camera's move costs the interface the same however many there are.
#[derive(Clone)]
pub(super) struct Showing {
    pub scene: Scene,
    pub objects: Arc<[Object]>,
    /// The next scene is due after this time, which then all goes into a better preview.
    pub cadence: Option<Duration>,
}

impl Showing {
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.objects, &other.objects) && (&self.scene, self.cadence) == (&other.scene, other.cadence)
    }
}

enum Order {
    Show(Box<Showing>),
    Adopt(Box<Assets>),
    Reread,
    Use(RendererOptions),
}

#[derive(Default)]
struct Results {
    frame: Option<Arc<Frame>>,
    /// With the number of the order that failed.
    error: Option<(u64, String)>,
}

/// The handle on the thread. No call waits for it, and dropping the handle ends it.
pub(super) struct Tracer {
    orders: Sender<Order>,
    given: u64,
    /// Frames of orders up to this one are of another document.
    adopted: u64,
    results: Arc<Mutex<Results>>,
}

impl Tracer {
    /// `wake` is called whenever there is a new frame or error.
    pub fn new(options: RendererOptions, wake: impl Fn() + Send + 'static) -> Self {
        let ((orders, inbox), results) = (mpsc::channel(), Arc::default());
        let outbox = Arc::clone(&results);
        std::thread::spawn(move || worker::Worker::new(options, inbox, outbox, Box::new(wake)).run());
        Self { orders, given: 0, adopted: 0, results }
    }

    /// Traces this scene from now on. Of several that wait, only the last is traced.
    pub fn show(&mut self, showing: Showing) {
        self.order(Order::Show(Box::new(showing)));
    }

    /// Hands over the models of the next scene, which were read elsewhere.
    pub fn adopt(&mut self, assets: Assets) {
        self.order(Order::Adopt(Box::new(assets)));
        self.adopted = self.given;
    }

    /// Looks again at the files that the scene names.
    pub fn reread(&mut self) {
        self.order(Order::Reread);
    }

    /// Changes the back end.
    pub fn use_options(&mut self, options: RendererOptions) {
        self.order(Order::Use(options));
    }

    fn order(&mut self, order: Order) {
        self.given += 1;
        let _ = self.orders.send(order);
    }

    pub fn frame(&self) -> Option<Arc<Frame>> {
        lock(&self.results).frame.clone().filter(|frame| frame.order > self.adopted)
    }

    /// Why the picture no longer follows the scene.
    pub fn error(&self) -> Option<String> {
        lock(&self.results)
            .error
            .as_ref()
            .filter(|(order, _)| *order > self.adopted)
            .map(|(_, message)| message.clone())
    }

    /// Whether `frame` shows all that was asked for.
    pub fn is_current(&self, frame: &Frame) -> bool {
        frame.order == self.given
    }

    /// Whether the last order has failed.
    pub fn is_stuck(&self) -> bool {
        lock(&self.results).error.as_ref().is_some_and(|(order, _)| *order == self.given)
    }
}

fn lock(results: &Mutex<Results>) -> MutexGuard<'_, Results> {
    results.lock().unwrap_or_else(PoisonError::into_inner)
}
