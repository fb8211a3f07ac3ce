//! From linear pixels to files.

mod atomic;
mod compare;
mod develop;
mod exr;
mod film;
mod image_file;
mod png;

pub use atomic::AtomicFile;
pub(crate) use atomic::{folder, located};
pub use compare::Difference;
pub use develop::Developer;
pub use film::{Band, Film};
pub use image_file::{ImageFile, Sink};
