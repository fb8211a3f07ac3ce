//! Tells a change to a data file that shows in the picture from one that does not.

use std::sync::Arc;

use crate::assets::LoadedModel;
use crate::viewer::Stage;
use crate::viewer::task::Task;

/// A running simulation appends frames all the time. If each restarted the render, it would never get all its samples.
#[derive(Default)]
pub struct DataCheck {
    is_due: bool,
    check: Task<bool>,
}

impl DataCheck {
    pub fn file_changed(&mut self) {
        self.is_due = true;
    }

    pub fn is_busy(&self) -> bool {
        self.is_due || self.check.is_running()
    }

    /// Whether the tracer must read its files again. With no valid `stage` to compare with, it must.
    pub fn poll(&mut self, context: &egui::Context, stage: Option<&Arc<Stage>>) -> bool {
        let is_stale = self.check.finish() == Some(true);
        if self.check.is_running() || !std::mem::take(&mut self.is_due) {
            return is_stale;
        }
        let Some(stage) = stage.cloned() else { return true };
        self.check = Task::start(context, move || {
            let old = &stage.assets;
            let mut new = old.clone();
            new.update(&stage.scene).is_err()
                || old.sky.as_ref().map(Arc::as_ptr) != new.sky.as_ref().map(Arc::as_ptr)
                || old.rewritten_texture(&new).is_some()
                || !old.models.iter().zip(&new.models).all(|(old, new)| is_same(old, new))
        });
        is_stale
    }
}

fn is_same(old: &LoadedModel, new: &LoadedModel) -> bool {
    Arc::ptr_eq(&old.shapes, &new.shapes) && old.drawn_meshes().map(Arc::as_ptr) == new.drawn_meshes().map(Arc::as_ptr)
}
