//! What a job tells its caller while it runs.

use crate::render::{Backend, Renderer};

/// News from a running job. The library prints nothing; it calls back with these, on the thread that runs the job.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know, although the job goes on.
    Warning(&'a str),
    /// A back end begins to trace.
    Started {
        /// Which one.
        backend: Backend,
        /// The adapter's name, or the CPU's instruction set and threads.
        device: &'a str,
    },
    /// The share of the tracing that is done, from 0 to 1. It counts from the latest [`Event::Started`].
    Progress(f32),
}

impl<'a> Event<'a> {
    pub(super) fn started(renderer: &'a Renderer) -> Self {
        Self::Started { backend: renderer.backend(), device: renderer.device() }
    }
}
