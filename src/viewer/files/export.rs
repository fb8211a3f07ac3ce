//! Renders a picture or a film to a file in the background.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crate::error::Error;
use crate::job::{FrameRange, Monitor, Opened, RenderJob};
use crate::render::RendererOptions;
use crate::scene::{RenderSettings, Scene};
use crate::viewer::Stage;
use crate::viewer::task::catch_panic;

/// The progress bar moves this often.
const TICK: Duration = Duration::from_millis(200);

/// What the user has chosen to export.
#[derive(Clone)]
pub struct ExportSettings {
    pub render: RenderSettings,
    /// Whether to play the scene's trajectories.
    pub plays: bool,
    /// The frames of one turn around the scene.
    pub turntable: Option<u32>,
    pub fps: f64,
}

impl ExportSettings {
    pub fn still(render: RenderSettings) -> Self {
        Self { render, plays: false, turntable: None, fps: RenderJob::new("").fps }
    }

    pub fn is_film(&self) -> bool {
        self.plays || self.turntable.is_some()
    }
}

/// How an export has ended.
#[derive(Debug)]
pub enum ExportOutcome {
    Written,
    Cancelled,
    Failed(String),
}

/// A running export. Dropping it cancels it, and leaves no file behind.
pub struct Export {
    pub path: PathBuf,
    monitor: Monitor,
    thread: Option<JoinHandle<ExportOutcome>>,
}

impl Export {
    /// `stage` lends its data and BVHs, where they still fit `scene`.
    pub fn start(
        path: PathBuf,
        scene: Scene,
        settings: &ExportSettings,
        stage: Option<Arc<Stage>>,
        options: RendererOptions,
    ) -> Result<Self, Error> {
        let scene = Scene { render: settings.render.clone(), ..scene };
        scene.validate()?;
        let mut job = RenderJob::new(&path);
        job.frames = settings.plays.then_some(FrameRange::ALL);
        job.turntable = settings.turntable.and_then(NonZeroU32::new);
        job.fps = settings.fps;
        // A bad name or place is refused here, while the dialog is still open.
        job.validate()?;
        job.check_output()?;
        job.renderer = options;
        job.reuse = stage.as_ref().map(|stage| stage.packed.clone());
        let assets = stage.map(|stage| stage.assets.clone()).unwrap_or_default();
        Ok(Self::spawn(path, job.monitor(), move || job.run(|| Opened::with_assets(scene, assets), |_| {}).map(drop)))
    }

    fn spawn(path: PathBuf, monitor: Monitor, job: impl FnOnce() -> Result<(), Error> + Send + 'static) -> Self {
        let thread = std::thread::spawn(move || match catch_panic(job) {
            Ok(Ok(())) => ExportOutcome::Written,
            Ok(Err(Error::Cancelled)) => ExportOutcome::Cancelled,
            Ok(Err(error)) => ExportOutcome::Failed(error.to_string()),
            Err(panic) => ExportOutcome::Failed(panic.to_string()),
        });
        Self { path, monitor, thread: Some(thread) }
    }

    pub fn progress(&self) -> f32 {
        self.monitor.progress()
    }

    pub fn cancel(&self) {
        self.monitor.cancel();
    }

    /// The outcome, once there is one. Until then it keeps the interface redrawing.
    pub fn finish(&mut self, context: &egui::Context) -> Option<ExportOutcome> {
        context.request_repaint_after(TICK);
        self.thread.take_if(|thread| thread.is_finished())?.join().ok()
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        self.cancel();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_with_its_message() {
        let mut export = Export::spawn(PathBuf::new(), Monitor::default(), || panic!("no such band"));
        let outcome = export.thread.take().unwrap().join().unwrap();
        assert!(matches!(&outcome, ExportOutcome::Failed(message) if message.ends_with("no such band")), "{outcome:?}");
    }
}
