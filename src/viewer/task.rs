//! Work that runs beside the interface.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

/// Asks for one redraw. A delay of zero would ask for two.
pub fn wake(context: &egui::Context) {
    context.request_repaint_after(Duration::from_nanos(1));
}

/// One job on a thread of its own, or none. Starting another discards the result of the first.
pub struct Task<T>(Option<Receiver<T>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn start(context: &egui::Context, job: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), context) = (mpsc::channel(), context.clone());
        std::thread::spawn(move || {
            let _ = sender.send(job());
            wake(&context);
        });
        Self(Some(receiver))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once.
    pub fn finish(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv();
        if !matches!(result, Err(TryRecvError::Empty)) {
            self.0 = None;
        }
        result.ok()
    }
}

/// A value that is worked out again, in the background, whenever what it depends on changes.
pub struct Derived<K, T> {
    key: Option<K>,
    task: Task<T>,
    value: Option<T>,
}

impl<K, T> Default for Derived<K, T> {
    fn default() -> Self {
        Self { key: None, task: Task::default(), value: None }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + 'static> Derived<K, T> {
    /// The latest value, which may be of an earlier key. Keys that come while a job runs are skipped.
    pub fn follow(&mut self, context: &egui::Context, key: K, job: impl FnOnce(K) -> T + Send + 'static) -> Option<&T> {
        if let Some(value) = self.task.finish() {
            self.value = Some(value);
        }
        if !self.task.is_running() && self.key.as_ref() != Some(&key) {
            self.key = Some(key.clone());
            self.task = Task::start(context, move || job(key));
        }
        self.value.as_ref()
    }

    pub fn value(&self) -> Option<&T> {
        self.value.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.task.is_running()
    }
}

/// A shared value as a key: equal only to itself.
pub struct Same<T>(pub std::sync::Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(&self.0, &other.0)
    }
}
