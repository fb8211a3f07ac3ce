//! Why a sky map cannot be read.

use std::path::PathBuf;

use super::OutOfMemory;

/// An environment map that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct SkyFileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    #[source]
    pub cause: SkyError,
}

/// Why an environment map cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SkyError {
    /// The system refused.
    #[error("the sky map cannot be read: {0}")]
    Io(#[from] std::io::Error),
    /// It is some other kind of file.
    #[error("a sky map must be a Radiance HDR or OpenEXR file")]
    Format,
    /// Its data is broken.
    #[error("the sky map cannot be decoded: {0}")]
    Malformed(String),
    /// It has more than the most texels that a map may have.
    #[error("the sky map is {0}x{1}, and the limit is 16384x8192 texels; scale it down")]
    TooLarge(u32, u32),
    /// It does not have the shape of an equirectangular image.
    #[error("the sky map is {0}x{1}, but must be an equirectangular image, about twice as wide as it is tall")]
    Shape(u32, u32),
    /// It needs more memory than is free.
    #[error("{0}")]
    Memory(#[from] OutOfMemory),
}
