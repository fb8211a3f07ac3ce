//! The film: linear pixels, the display transform that turns them into 8-bit sRGB, and their comparison.

mod compare;
mod develop;
mod frame_buffer;

pub use compare::Difference;
pub use develop::Developer;
pub use frame_buffer::{Band, Film, Sink};
