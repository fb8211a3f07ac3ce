//! Readers, which turn the bytes of a file into data and do nothing else.
//!
//! A new format is a row in `mesh/readers.rs` or `particles/readers.rs`, which say what goes with it.

pub(crate) mod detect;
pub(crate) mod mesh;
pub mod particles;
mod sky;
