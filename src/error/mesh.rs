//! Why a mesh file cannot be read.

use std::fmt::Display;
use std::path::Path;

use super::{DataError, Error, OutOfMemory, hint};

/// Why a mesh file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MeshError {
    /// The model's own file cannot be had.
    #[error("the file {0}")]
    Unreadable(#[source] AssetProblem),
    /// A file that the model names cannot be had.
    #[error("{name:?} {problem}")]
    Asset {
        /// The name, as the model gives it.
        name: String,
        /// What stands in the way.
        #[source]
        problem: AssetProblem,
    },
    /// A line of a text file is wrong.
    #[error("line {line}: {reason}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// The file breaks its format's rules.
    #[error("{0}")]
    Malformed(String),
    /// A glTF file cannot be drawn without an extension that is not supported.
    #[error("the file requires the glTF extension {0:?}, which is not supported; export it without that")]
    UnsupportedExtension(String),
    /// A glTF file needs this extension's decoder, and the library was built without the feature `gltf-codecs`.
    #[error("the glTF extension {0:?} needs the Cargo feature `gltf-codecs`, which this build lacks")]
    #[cfg(not(feature = "gltf-codecs"))]
    MissingCodec(&'static str),
    /// The model is past one of the limits on mesh files.
    #[error("the model has more than {limit} {what}, which is the limit")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much is allowed.
        limit: usize,
    },
    /// The model needs more memory than is free.
    #[error("{0}")]
    Memory(String),
}

/// Why a file cannot be had, as the rest of a sentence about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum AssetProblem {
    /// There is no such file.
    #[error("does not exist")]
    Missing,
    /// The name is a URL or a network path.
    #[error("is a URL or a network path, which is never followed; put a copy beside the model and name that")]
    Remote,
    /// The name, or a link on the way, leads out of the allowed folders.
    #[error("lies outside the model's folder; {}", hint::WIDEN_ASSET_ROOT)]
    Outside,
    /// No other file may be read.
    #[error("is another file, and {}", hint::NO_ASSET_ROOT)]
    Forbidden,
    /// It is a folder, a pipe or a device.
    #[error("is not a regular file")]
    NotAFile,
    /// It is past the limit on a file's size.
    #[error("is larger than 4 GiB, which is the limit")]
    TooLarge,
    /// It does not fit in the memory that is free.
    #[error("cannot be read: {0}")]
    Memory(#[source] OutOfMemory),
    /// The system refused, in these words.
    #[error("cannot be read: {0}")]
    Io(String),
}

impl From<std::io::Error> for AssetProblem {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::Missing,
            std::io::ErrorKind::FileTooLarge => Self::TooLarge,
            _ => error.downcast().map_or_else(|other| Self::Io(other.to_string()), Self::Memory),
        }
    }
}

impl From<OutOfMemory> for MeshError {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error.to_string())
    }
}

/// For what the checked constructors of `data` refuse.
impl From<Error> for MeshError {
    fn from(error: Error) -> Self {
        if let Error::Memory(message) = error { Self::Memory(message) } else { malformed(error) }
    }
}

impl MeshError {
    /// The error as a caller gets it.
    pub(crate) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Memory(_)
            | Self::Unreadable(AssetProblem::Memory(_))
            | Self::Asset { problem: AssetProblem::Memory(_), .. } => {
                Error::Memory(format!("{}: {self}", path.display()))
            }
            Self::Line { line, reason } => DataError::new(path, Some(line as u64), reason).into(),
            other => DataError::new(path, None, other.to_string()).into(),
        }
    }

    /// Says which part of the file a broken rule was found in.
    pub(crate) fn within(self, part: impl Display) -> Self {
        match self {
            Self::Malformed(reason) => Self::Malformed(format!("{part}: {reason}")),
            other => other,
        }
    }

    /// Says which line a broken rule was found on.
    pub(crate) fn on_line(self, line: usize) -> Self {
        match self {
            Self::Malformed(reason) => Self::Line { line, reason },
            other => other,
        }
    }

    /// For an error in a piece of a file, before which lie so many `lines`.
    pub(crate) fn after(self, lines: usize) -> Self {
        match self {
            Self::Line { line, reason } => Self::Line { line: lines + line, reason },
            other => other,
        }
    }
}

pub(crate) type Result<T, E = MeshError> = std::result::Result<T, E>;

pub(crate) fn malformed(reason: impl Display) -> MeshError {
    MeshError::Malformed(reason.to_string())
}

pub(crate) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(MeshError::TooLarge { what, limit }) }
}
