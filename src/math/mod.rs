//! Colours and their curves, and the ordered parallel map.

mod color;
pub(crate) mod parallel;

pub use color::Color;
pub(crate) use color::{LINEAR_FROM_SRGB8, linear_from_srgb};
