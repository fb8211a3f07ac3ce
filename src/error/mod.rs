//! Every error that the library returns. They lie below all else, so that any module can return any of them.

pub(crate) mod check;
mod data;
mod gpu;
mod memory;
pub(crate) mod mesh;
mod particles;
mod scene_file;
mod sky;

use std::io;
use std::path::PathBuf;

pub use check::Invalid;
pub use data::DataError;
pub use gpu::GpuError;
pub use memory::OutOfMemory;
pub use mesh::{AssetProblem, MeshError, MeshFileError};
pub use particles::ParticlesError;
pub use scene_file::FileError;
pub use sky::{SkyError, SkyFileError};

/// Why the library could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene holds a value that it cannot.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// A scene file has a fault.
    #[error(transparent)]
    SceneFile(Box<FileError>),
    /// An option, such as an override of a scene's key, cannot be followed.
    #[error("{option}: {reason}")]
    Option {
        /// The option as it was given.
        option: String,
        /// What is wrong and what would be right.
        reason: String,
    },
    /// A file cannot be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// A file cannot be written. One that was there already is as it was.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// A data file is missing or broken.
    #[error(transparent)]
    Data(#[from] DataError),
    /// Particles that a program supplied are not valid.
    #[error(transparent)]
    Particles(#[from] ParticlesError),
    /// A program's own [`FrameSource`](crate::data::FrameSource) failed, for the reason that this holds.
    #[error("cannot get a frame of particles: {0}")]
    FrameSource(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// A mesh file is missing or broken.
    #[error(transparent)]
    Mesh(#[from] MeshFileError),
    /// A sky map is missing or broken.
    #[error(transparent)]
    Sky(#[from] SkyFileError),
    /// The job is too large for the memory that is free.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// The threads that were asked for cannot be started.
    #[error("cannot start the threads: {0}; ask for fewer")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// The GPU back end cannot be opened, or cannot render the scene.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The caller stopped the render.
    #[error("the render was cancelled")]
    Cancelled,
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::SceneFile(Box::new(error))
    }
}
