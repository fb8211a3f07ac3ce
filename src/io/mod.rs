//! What the process has from the system: files, pipes and memory.

mod atomic;
mod compression;
#[cfg(unix)]
mod descriptor;
mod folders;
mod input;
pub(crate) mod memory;
mod paths;
mod pipe;
mod text;

pub use atomic::AtomicFile;
pub(crate) use atomic::refusal;
pub(crate) use compression::SUFFIXES;
pub(crate) use folders::Folders;
pub(crate) use input::{Input, STDIN, Stream};
pub(crate) use paths::{folder, has_extension, located};
pub(crate) use text::utf8;
