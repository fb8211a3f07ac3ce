//! The error for a mesh, an image or a sky map that a program supplies.

use glam::DVec3;

use super::check::MAGNITUDE;
use super::{Error, Invalid, MeshError, OutOfMemory};

/// Why a mesh, a model, an image or a sky map cannot hold what it was given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum InvalidData {
    /// An index names a vertex, material, image or set of texture coordinates that is not there.
    #[error("there is no {what} {index}: there are {count}, counted from 0")]
    Index {
        /// What it is an index of.
        what: &'static str,
        /// The index.
        index: u32,
        /// How many there are.
        count: usize,
    },
    /// A list does not have one value for each vertex or texel.
    #[error("there are {found} {what}, and there must be {expected}")]
    Length {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The right length.
        expected: usize,
    },
    /// A vertex, a point or the end of a line is NaN, infinite or too far away.
    #[error("a vertex lies at [{:e}, {:e}, {:e}]; coordinates must be finite and within {MAGNITUDE:e}", .0.x, .0.y, .0.z)]
    Position(DVec3),
    /// Any other value in a list is NaN, infinite or out of its range.
    #[error("{what} {index} must be {requirement}")]
    Value {
        /// What the list holds.
        what: &'static str,
        /// The first bad value's place in it, from 0.
        index: usize,
        /// What a good value is.
        requirement: &'static str,
    },
    /// An image or a sky map cannot have this size.
    #[error("the size {width}x{height} is not allowed: {requirement}")]
    Size {
        /// Texels across.
        width: u32,
        /// Texels down.
        height: u32,
        /// What a good size is.
        requirement: &'static str,
    },
    /// A mesh lacks the texture coordinates that its material reads.
    #[error("the material reads the texture coordinates of set {0}, and the mesh has none")]
    MissingUvs(u32),
    /// A material, a camera, a colour or the up axis holds a value that it cannot.
    #[error(transparent)]
    Field(#[from] Invalid),
    /// A volume's grid lacks what this says.
    #[error("a grid {0}")]
    Grid(&'static str),
    /// There is nothing to draw.
    #[error("there are no triangles, lines or points")]
    Empty,
    /// The model is past one of the limits on meshes.
    #[error("the model has more than {limit} {what}, which is the limit")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much is allowed.
        limit: usize,
    },
    /// It needs more memory than is free.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

impl From<InvalidData> for MeshError {
    #[cold]
    fn from(error: InvalidData) -> Self {
        match error {
            InvalidData::TooLarge { what, limit } => Self::TooLarge { what, limit },
            InvalidData::Memory(error) => error.into(),
            other => Self::Malformed(other.to_string()),
        }
    }
}

impl From<InvalidData> for Error {
    fn from(error: InvalidData) -> Self {
        match error {
            InvalidData::Field(error) => error.into(),
            InvalidData::Memory(error) => error.into(),
            other => Self::InvalidData(other.to_string()),
        }
    }
}
