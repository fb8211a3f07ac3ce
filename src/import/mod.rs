//! Readers, which turn the bytes of a file into data and do nothing else.

pub(crate) mod detect;
pub mod mesh;
pub mod particles;
pub mod sky;
