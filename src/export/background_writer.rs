//! A thread that waits for a disk or a pipe, so that tracing goes on meanwhile.

use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

/// Hands items to a task in order, up to its first error. Dropping it waits for those that it was given.
#[derive(Debug)]
pub(crate) struct BackgroundWriter<T, E> {
    sender: Option<SyncSender<T>>,
    thread: Option<JoinHandle<Result<(), E>>>,
}

impl<T: Send + 'static, E: Send + 'static> BackgroundWriter<T, E> {
    /// At most `capacity` items wait, besides the one that the task is working on.
    pub fn start(capacity: usize, task: impl FnMut(T) -> Result<(), E> + Send + 'static) -> io::Result<Self> {
        let (sender, items) = mpsc::sync_channel(capacity);
        let thread = thread::Builder::new().spawn(move || items.into_iter().try_for_each(task))?;
        Ok(Self { sender: Some(sender), thread: Some(thread) })
    }
}

impl<T, E> BackgroundWriter<T, E> {
    /// Queues an item. An error that it returns is that of an earlier item.
    pub fn send(&mut self, item: T) -> Result<(), E> {
        if self.sender.as_ref().is_some_and(|sender| sender.send(item).is_ok()) { Ok(()) } else { self.finish() }
    }

    /// Waits for all the items, and drops the task. Later items are ignored.
    pub fn finish(&mut self) -> Result<(), E> {
        self.sender = None;
        let Some(thread) = self.thread.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<T, E> Drop for BackgroundWriter<T, E> {
    fn drop(&mut self) {
        // It is dropped unfinished only when the caller has an error of its own to report.
        let _ = self.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_item_is_lost_and_none_follows_an_error() {
        for (count, expected) in [(5, Ok(())), (6, Err(5)), (50, Err(5))] {
            let (sender, done) = mpsc::channel();
            let task = move |item| if item == 5 { Err(item) } else { sender.send(item).map_err(|_| -1) };
            let mut writer = BackgroundWriter::start(2, task).unwrap();
            assert_eq!((0..count).try_for_each(|item| writer.send(item)).and_then(|()| writer.finish()), expected);
            assert_eq!(Vec::from_iter(done), [0, 1, 2, 3, 4]);
        }
    }
}
