//! Where a model's data comes from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::{FrameSource, Mesh, MeshModel};

/// Where a model's data comes from. Data in memory is equal only to itself, so that comparing scenes stays cheap.
#[derive(Clone)]
#[non_exhaustive]
pub enum ModelSource {
    /// A file in the scene's storage. It may be compressed. On disk it may be a pipe, and `-` is standard input.
    File(PathBuf),
    /// Meshes, points and lines in memory.
    Mesh(Arc<MeshModel>),
    /// Particles that a program supplies: one frame, a `Vec` of frames, or a source of its own.
    Particles(Arc<dyn FrameSource>),
}

impl ModelSource {
    /// The path, if this is a file.
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// What messages call it: its path, or a few words for data in memory.
    pub(crate) fn label(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Mesh(_) => Path::new("a mesh in memory"),
            Self::Particles(_) => Path::new("particles in memory"),
        }
    }
}

impl PartialEq for ModelSource {
    fn eq(&self, other: &Self) -> bool {
        match self {
            Self::File(own) => other.path() == Some(own),
            Self::Mesh(own) => matches!(other, Self::Mesh(other) if Arc::ptr_eq(own, other)),
            Self::Particles(own) => matches!(other, Self::Particles(other) if Arc::ptr_eq(own, other)),
        }
    }
}

impl Eq for ModelSource {}

impl fmt::Debug for ModelSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label().fmt(out)
    }
}

impl fmt::Display for ModelSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label().display().fmt(out)
    }
}

macro_rules! from_paths {
    ($($path:ty),+) => {$(
        impl From<$path> for ModelSource {
            fn from(path: $path) -> Self {
                Self::File(path.into())
            }
        }
    )+};
}
from_paths!(PathBuf, &PathBuf, &Path, String, &String, &str);

impl From<Mesh> for ModelSource {
    fn from(mesh: Mesh) -> Self {
        MeshModel::from(mesh).into()
    }
}

impl From<MeshModel> for ModelSource {
    fn from(model: MeshModel) -> Self {
        Self::Mesh(Arc::new(model))
    }
}

impl From<Arc<MeshModel>> for ModelSource {
    fn from(model: Arc<MeshModel>) -> Self {
        Self::Mesh(model)
    }
}

impl<Frames: FrameSource + 'static> From<Frames> for ModelSource {
    fn from(frames: Frames) -> Self {
        Self::Particles(Arc::new(frames))
    }
}
