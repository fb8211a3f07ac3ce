//! What the process has from the system: files, pipes and memory.

mod compression;
mod folders;
mod input;
pub(crate) mod memory;
mod pipe;
mod text;

pub(crate) use compression::SUFFIXES;
pub(crate) use folders::Folders;
pub(crate) use input::{Input, STDIN, Stream};
pub(crate) use text::utf8;
