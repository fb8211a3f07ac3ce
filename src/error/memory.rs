//! The error for a job that does not fit in memory.

use std::io;

use super::Error;

/// A job needs more memory than the process can get.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not enough memory for {what}: it needs {} MiB, and {} MiB are free", needed >> 20, free >> 20)]
pub(crate) struct OutOfMemory {
    pub(crate) what: String,
    pub(crate) needed: u64,
    pub(crate) free: u64,
}

impl From<OutOfMemory> for io::Error {
    fn from(error: OutOfMemory) -> Self {
        Self::new(io::ErrorKind::OutOfMemory, error)
    }
}

impl From<OutOfMemory> for Error {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error.to_string())
    }
}
