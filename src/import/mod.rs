//! Readers, which turn the bytes of a file into data and do nothing else.

pub(crate) mod detect;
pub(crate) mod mesh;
pub mod particles;
mod sky;
