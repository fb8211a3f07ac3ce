//! Readers, which turn the bytes of a file into data and do nothing else.
//!
//! `mesh/readers.rs` and `particles/readers.rs` say how to add a format.

pub(crate) mod detect;
pub(crate) mod mesh;
pub mod particles;
mod sky;
