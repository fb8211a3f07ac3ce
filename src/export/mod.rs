//! From linear pixels to files.

mod background_writer;
mod compact;
mod exr;
mod image_file;
mod png;
mod video;
mod zlib;

pub(crate) use background_writer::BackgroundWriter;
pub use image_file::ImageFile;
pub use video::VideoFile;
