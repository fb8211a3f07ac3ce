//! Every error that the library returns. They lie below all else, so that any module can return any of them.
//!
//! [`Error`] tells the kind of fault, and where it has them, the file and the line.

pub(crate) mod check;
mod data;
mod gpu;
pub(crate) mod hint;
mod invalid_data;
mod job;
mod memory;
pub(crate) mod mesh;
mod particles;
mod scene_file;
mod sky;

use std::io;
use std::path::PathBuf;

pub use check::Invalid;
pub(crate) use data::{DataError, IN_MEMORY};
pub use gpu::GpuError;
pub(crate) use invalid_data::InvalidData;
pub use job::JobError;
pub(crate) use memory::OutOfMemory;
pub(crate) use mesh::MeshError;
pub(crate) use particles::ParticlesError;
pub(crate) use scene_file::FileError;
pub(crate) use sky::SkyError;

/// Why the library could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene holds a value that it cannot.
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// A scene file has a fault.
    #[error("{file}:{line}:{column}: {message}\n{excerpt}")]
    #[non_exhaustive]
    SceneFile {
        /// The file's path, or what stands for it.
        file: String,
        /// Counted from 1.
        line: usize,
        /// In characters, counted from 1.
        column: usize,
        /// What is wrong and what would be right.
        message: String,
        /// The line, and below it a line that underlines the fault.
        excerpt: String,
    },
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
    /// A picture or a video cannot be encoded, or the writer that takes it has failed.
    #[error("cannot write the output: {0}")]
    Encode(#[source] io::Error),
    /// A file of particles, meshes or a sky map is missing or broken.
    #[error("{}: {message}", data::place(path, *line))]
    #[non_exhaustive]
    Data {
        /// The file.
        path: PathBuf,
        /// The line, from 1, where the fault has one.
        line: Option<u64>,
        /// What is wrong, and what would be right.
        message: String,
    },
    /// A program's own [`FrameSource`](crate::data::FrameSource) failed, for the reason that this holds.
    #[error("cannot get a frame of particles: {0}")]
    FrameSource(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// Particles, a mesh, an image or a sky map cannot hold what a program gave them. The text names the bad index,
    /// length, number or size.
    #[error("{0}")]
    InvalidData(String),
    /// The job is too large for the memory that is free. The text says what needs how much.
    #[error("{0}")]
    Memory(String),
    /// The threads that were asked for cannot be started.
    #[error("cannot start the threads: {0}; ask for fewer")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// A thread that reads or writes beside the render cannot be started.
    #[error("cannot start the threads: {0}; allow more memory")]
    Thread(#[source] io::Error),
    /// A job's settings do not go together, or do not suit its files.
    #[error(transparent)]
    Job(#[from] JobError),
    /// The GPU back end cannot be opened, or cannot render the scene.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The viewer's window cannot be opened, for this reason.
    #[error("cannot open a window: {0}")]
    Window(String),
    /// The caller stopped the render.
    #[error("the render was cancelled")]
    Cancelled,
}

impl Error {
    /// Whether the fault lies in a file, a setting or a name, so that the same request would fail on any machine.
    ///
    /// Otherwise the GPU, memory, the disk, permissions or ffmpeg failed, or the render was cancelled, and another try
    /// may succeed.
    pub fn is_bad_input(&self) -> bool {
        use io::ErrorKind::{InvalidData, InvalidFilename, InvalidInput, IsADirectory, NotADirectory, NotFound};
        match self {
            Self::Read { source, .. } | Self::Write { source, .. } | Self::Encode(source) => matches!(
                source.kind(),
                InvalidData | InvalidFilename | InvalidInput | IsADirectory | NotADirectory | NotFound
            ),
            Self::Gpu(_) | Self::Memory(_) | Self::Threads(_) | Self::Thread(_) => false,
            Self::Window(_) | Self::Cancelled => false,
            _ => true,
        }
    }
}
