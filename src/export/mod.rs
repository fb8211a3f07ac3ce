//! From linear pixels to pictures and videos, in files or in any writer.

mod background_writer;
mod encoder;
mod exr;
mod ffmpeg;
mod image_file;
mod jpeg_webp;
mod png;
mod tiff;
mod video;
mod zlib;

pub(crate) use background_writer::BackgroundWriter;
pub use encoder::{ImageEncoder, ImageFormat};
pub use image_file::ImageFile;
pub use video::VideoEncoder;
pub(crate) use video::VideoFile;
use video::VideoFormat;
