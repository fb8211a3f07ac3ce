//! The library's error type.

use crate::scene::Invalid;

/// Why the library could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene holds a value that it cannot.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The caller stopped the render.
    #[error("the render was cancelled")]
    Cancelled,
}
