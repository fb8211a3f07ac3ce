//! Renders a picture to a file in the background.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::error::Error;
use crate::export::ImageFile;
use crate::render::{Renderer, RendererOptions};
use crate::scene::Scene;
use crate::viewer::Stage;
use crate::viewer::task::catch_panic;

/// The progress bar moves this often.
const TICK: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Shared {
    /// The bits of the share that is done.
    progress: AtomicU32,
    is_cancelled: AtomicBool,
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
    shared: Arc<Shared>,
    thread: Option<JoinHandle<ExportOutcome>>,
}

impl Export {
    /// `stage` lends its data and trees, where they still fit `scene`.
    pub fn start(
        path: PathBuf,
        scene: Scene,
        stage: Option<Arc<Stage>>,
        options: RendererOptions,
    ) -> Result<Self, Error> {
        scene.validate()?;
        let file = ImageFile::create(&path)?.carrying(&scene);
        Ok(Self::spawn(path, move |shared| {
            let mut assets = stage.as_ref().map(|stage| stage.assets.clone()).unwrap_or_default();
            assets.update(&scene)?;
            let (packed, mut renderer) =
                (Stage::new(scene.clone(), assets, stage.as_deref())?.packed, Renderer::new(&options)?);
            let mut report = |share: f32| {
                shared.progress.store(share.to_bits(), Relaxed);
                if shared.is_cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            file.write(&scene, |sink| {
                renderer.stream(&packed, 0..packed.samples(), &mut report, &mut packed.annotating(sink))
            })
            .map(drop)
        }))
    }

    fn spawn(path: PathBuf, job: impl FnOnce(&Shared) -> Result<(), Error> + Send + 'static) -> Self {
        let shared = Arc::<Shared>::default();
        let theirs = Arc::clone(&shared);
        let thread = std::thread::spawn(move || match catch_panic(|| job(&theirs)) {
            Ok(Ok(())) => ExportOutcome::Written,
            Ok(Err(Error::Cancelled)) => ExportOutcome::Cancelled,
            Ok(Err(error)) => ExportOutcome::Failed(error.to_string()),
            Err(panic) => ExportOutcome::Failed(panic.to_string()),
        });
        Self { path, shared, thread: Some(thread) }
    }

    pub fn progress(&self) -> f32 {
        f32::from_bits(self.shared.progress.load(Relaxed))
    }

    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Relaxed);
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
        let mut export = Export::spawn(PathBuf::new(), |_| panic!("no such band"));
        let outcome = export.thread.take().unwrap().join().unwrap();
        assert!(matches!(&outcome, ExportOutcome::Failed(message) if message.ends_with("no such band")), "{outcome:?}");
    }
}
