//! Why a sky map cannot be read.

use std::path::Path;

use super::{DataError, Error, OutOfMemory};

/// Why an environment map cannot be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SkyError {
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

impl SkyError {
    /// The error as a caller gets it.
    pub(crate) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Memory(error) => Error::Memory(format!("{}: {error}", path.display())),
            other => DataError::new(path, None, other.to_string()).into(),
        }
    }
}
