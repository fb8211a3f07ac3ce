//! Work that runs beside the interface.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

/// Asks for one redraw. A delay of zero would ask for two.
pub fn wake(context: &egui::Context) {
    context.request_repaint_after(Duration::from_nanos(1));
}

/// A panic in background work, as the user is told of it.
#[derive(Clone, Debug, Default, thiserror::Error)]
#[error("this is a fault in Raylume; please report it: {0}")]
pub struct Panic(String);

/// Runs `job`, and returns its panic as an error, so that the window and its edits live on.
pub fn catch_panic<T>(job: impl FnOnce() -> T) -> Result<T, Panic> {
    panic::catch_unwind(AssertUnwindSafe(job)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        Panic(formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic").to_owned())
    })
}

/// Takes the latest panic of any [`Task`].
pub fn take_panic(context: &egui::Context) -> Option<Panic> {
    context.data_mut(|data| data.remove_temp(egui::Id::NULL))
}

/// One job on a thread of its own, or none. Starting another discards the result of the first.
///
/// A job that panics has no result, and [`take_panic`] reports it.
pub struct Task<T>(Option<Receiver<T>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn start(context: &egui::Context, job: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let context = context.clone();
        std::thread::spawn(move || {
            match catch_panic(job) {
                Ok(result) => _ = sender.send(result),
                Err(panic) => context.data_mut(|data| _ = data.insert_temp(egui::Id::NULL, panic)),
            }
            drop(sender);
            wake(&context);
        });
        Self(Some(receiver))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Takes the result, if the job has finished.
    pub fn finish(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv();
        if !matches!(result, Err(TryRecvError::Empty)) {
            self.0 = None;
        }
        result.ok()
    }
}

/// A value that is computed again, in the background, whenever what it depends on changes.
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

/// A shared value that is compared by its address, as a key of [`Derived`].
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_that_panics_ends_and_is_told_of_once() {
        let context = egui::Context::default();
        let mut task = Task::<()>::start(&context, || panic!("index {} is out of range", std::hint::black_box(7)));
        while task.is_running() {
            assert_eq!(task.finish(), None);
            std::thread::yield_now();
        }
        assert!(take_panic(&context).unwrap().to_string().ends_with("report it: index 7 is out of range"));
        assert!(take_panic(&context).is_none());
    }
}
