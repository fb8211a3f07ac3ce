//! The film: linear pixels and other channels, the display transform that turns them into 8-bit sRGB, and their comparison.

mod aov;
mod compare;
mod develop;
mod frame_buffer;

pub(crate) use aov::AovSample;
pub use aov::{Aov, AovBuffers};
pub use compare::Difference;
pub use develop::Developer;
pub(crate) use frame_buffer::FilmPatch;
pub(crate) use frame_buffer::Sink;
pub use frame_buffer::{Band, Film};
