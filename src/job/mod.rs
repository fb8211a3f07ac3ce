//! Whole jobs: opening a file as a scene, and the frames of a sequence.

mod open;
pub(crate) mod sequence;

pub use open::{Opened, Source};
