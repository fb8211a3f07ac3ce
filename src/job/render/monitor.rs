//! A render job's statistics, and the handle through which other threads follow and stop it.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::error::Error;
use crate::job::Event;
use crate::render::{Backend, RayCounts};

/// What a render job took. Times and rays are sums over its frames and their layers.
///
/// It serialises to the JSON of the statistics that the command writes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JobStats {
    /// The back end of the latest frame; none if rendering never began.
    pub backend: Option<Backend>,
    /// The adapter's name, or the CPU's instruction set and threads.
    pub device: Option<String>,
    /// Reading the scene and its data, which overlaps rendering.
    pub load_seconds: f64,
    /// Preparing geometry.
    pub build_seconds: f64,
    /// All that depends on the camera or the lights.
    pub render_seconds: f64,
    /// Developing, encoding and saving, less what goes on while the next picture is traced.
    pub write_seconds: f64,
    /// Only the CPU back end counts rays.
    pub rays: Option<RayCounts>,
    /// Frames whose pictures are all on the disk, or with the video encoder. A still is one frame.
    pub rendered_frames: usize,
    /// Frames whose files existed already.
    pub skipped_frames: usize,
    /// Each warning once, however many frames gave it.
    pub warnings: Vec<String>,
}

impl Serialize for JobStats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let seconds = [
            ("load", self.load_seconds),
            ("build", self.build_seconds),
            ("render", self.render_seconds),
            ("write", self.write_seconds),
        ];
        let frames = [("rendered", self.rendered_frames), ("skipped", self.skipped_frames)];
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("backend", &self.backend.map(|backend| backend.to_string()))?;
        map.serialize_entry("device", &self.device)?;
        map.serialize_entry("seconds", &Table(&seconds))?;
        if let Some(rays) = &self.rays {
            map.serialize_entry("rays", rays)?;
            map.serialize_entry("traced_shadow_rays", &rays.shadow_traced)?;
        }
        map.serialize_entry("frames", &Table(&frames))?;
        map.serialize_entry("warnings", &self.warnings)?;
        map.end()
    }
}

/// Keys and values that are serialised as a map, in their order.
struct Table<'a, T>(&'a [(&'static str, T)]);

impl<T: Serialize + Copy> Serialize for Table<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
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
