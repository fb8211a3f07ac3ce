//! From linear pixels to files.

mod compact;
mod exr;
mod image_file;
mod png;
mod relay;
mod video;
mod zlib;

pub use image_file::ImageFile;
pub(crate) use relay::Relay;
pub use video::VideoFile;
