//! A render job's statistics, and the handle through which other threads follow and stop it.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Serialize, Serializer};

use crate::error::Error;
use crate::job::Event;
use crate::render::{Backend, RayCounts};

/// What a render job took. Times and rays are sums over its frames and their layers.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JobStats {
    /// The back end of the latest frame; none if rendering never began.
    #[serde(serialize_with = "backend_name")]
    pub backend: Option<Backend>,
    /// The adapter's name, or the CPU's instruction set and threads.
    pub device: Option<String>,
    /// The time of each stage. Loading overlaps rendering.
    pub seconds: StageSeconds,
    /// Only the CPU back end counts rays.
    #[serde(flatten, serialize_with = "ray_counts")]
    pub rays: Option<RayCounts>,
    /// How many frames were rendered and skipped.
    pub frames: FrameCounts,
    /// Each warning once, however many frames gave it.
    pub warnings: Vec<String>,
}

/// The seconds that each stage of a render job took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StageSeconds {
    /// Reading the scene and its data.
    pub load: f64,
    /// Preparing geometry.
    pub build: f64,
    /// All that depends on the camera or the lights.
    pub render: f64,
    /// Developing, encoding and saving, less what goes on while the next picture is traced.
    pub write: f64,
}

/// What became of a render job's frames. A still is one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FrameCounts {
    /// Frames whose pictures are all on the disk, or with the video encoder.
    pub rendered: usize,
    /// Frames whose files existed already.
    pub skipped: usize,
}

fn backend_name<S: Serializer>(backend: &Option<Backend>, serializer: S) -> Result<S::Ok, S::Error> {
    backend.map(|backend| backend.to_string()).serialize(serializer)
}

fn ray_counts<S: Serializer>(rays: &Option<RayCounts>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct RayKeys {
        rays: RayCounts,
        traced_shadow_rays: u64,
    }
    rays.map(|rays| RayKeys { rays, traced_shadow_rays: rays.shadow_traced }).serialize(serializer)
}

/// Follows and stops a [`RenderJob`](super::RenderJob) from any thread. It outlives the job, and so also tells how far
/// a failed one came.
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    stats: Mutex<JobStats>,
    /// The bits of an `f32`.
    progress: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Monitor {
    /// The statistics so far.
    pub fn stats(&self) -> JobStats {
        self.lock_stats().clone()
    }

    /// The share of the tracing that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        f32::from_bits(self.0.progress.load(Relaxed))
    }

    /// Makes the job end with [`Error::Cancelled`]. Finished files stay, and no other is left.
    ///
    /// Tracing stops within moments, but reading, fitting and packing first finish the step that they are in.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn fail_if_cancelled(&self) -> Result<(), Error> {
        if self.0.is_cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// While the guard lives, the job cannot go past the end of its current frame.
    pub(crate) fn lock_stats(&self) -> MutexGuard<'_, JobStats> {
        self.0.stats.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The job's own end of its [`Monitor`] and of the caller's callback.
pub(super) struct Reporter<'a> {
    pub monitor: &'a Monitor,
    pub on_event: &'a mut dyn FnMut(Event<'_>),
    warned: HashSet<String>,
}

impl<'a> Reporter<'a> {
    pub fn new(monitor: &'a Monitor, on_event: &'a mut dyn FnMut(Event<'_>)) -> Self {
        Self { monitor, on_event, warned: HashSet::default() }
    }

    /// Reports a warning, unless it has been reported before.
    pub fn warn(&mut self, warning: &str) {
        if self.warned.insert(warning.to_owned()) {
            self.monitor.lock_stats().warnings.push(warning.to_owned());
            (self.on_event)(Event::Warning(warning));
        }
    }

    pub fn set_progress(&mut self, share: f32) {
        self.monitor.0.progress.store(share.to_bits(), Relaxed);
        (self.on_event)(Event::Progress(share));
    }
}
