//! Storage on disk or in memory, pipes, decompression, atomic writes, and checks on free memory.

mod atomic;
mod compression;
#[cfg(unix)]
mod descriptor;
mod folders;
mod input;
pub(crate) mod memory;
mod paths;
pub(crate) mod pattern;
mod pipe;
mod storage;
mod stream;
mod text;

pub(crate) use atomic::{AtomicFile, refusal};
pub(crate) use compression::SUFFIXES;
pub(crate) use folders::{Destination, Folders};
pub(crate) use input::{Input, STDIN};
pub(crate) use paths::{folder, has_extension, located};
pub use storage::{MemoryStorage, SharedStorage, Stamp, Storage};
pub use stream::Stream;
pub(crate) use text::utf8;
