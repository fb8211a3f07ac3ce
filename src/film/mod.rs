//! The film: linear pixels and other channels, the denoiser's network, the display transform that turns pixels into
//! 8-bit sRGB, and their comparison.

mod aov;
mod compare;
pub(crate) mod denoiser;
mod develop;
mod frame_buffer;
mod guides;

pub(crate) use aov::AovSample;
pub use aov::{Aov, AovBuffers};
pub use compare::Difference;
pub use develop::Developer;
pub use frame_buffer::{Band, Film};
pub(crate) use frame_buffer::{FilmPatch, Sink, accumulate};
pub(crate) use guides::{GUIDED_SAMPLES, Guides};
