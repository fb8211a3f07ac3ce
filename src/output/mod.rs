//! From linear pixels to files.

mod atomic;
mod compact;
mod compare;
#[cfg(unix)]
mod descriptor;
mod develop;
mod exr;
mod film;
mod image_file;
mod png;
mod relay;
mod video;
mod zlib;

pub use atomic::AtomicFile;
pub(crate) use atomic::{folder, located, refusal};
pub use compare::Difference;
pub use develop::Developer;
pub use film::{Band, Film};
pub use image_file::{ImageFile, Sink};
pub(crate) use png::read_settings;
pub(crate) use relay::Relay;
pub use video::VideoFile;
