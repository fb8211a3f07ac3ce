//! The error for particles that a program supplies.

use super::Error;

/// Why [`Particles`](crate::data::Particles) cannot hold what they were given, or a frame cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ParticlesError {
    /// A list is not as long as the positions.
    #[error("{what} has length {found}, and there are {expected} particles")]
    Length {
        /// Which list.
        what: String,
        /// Its length.
        found: usize,
        /// The number of particles.
        expected: usize,
    },
    /// A coordinate is NaN, infinite or too large.
    #[error("the position of particle {particle} must be finite, and no larger than {:e}", super::check::MAGNITUDE)]
    Position {
        /// The first such particle, from 0.
        particle: usize,
    },
    /// A bond names a particle that is not there, or the same one twice.
    #[error("bond {bond} joins {pair:?}, and must join two different particles of the {count}, counted from 0")]
    Bond {
        /// Its index in the list, from 0.
        bond: usize,
        /// The particles that it names.
        pair: [u32; 2],
        /// The number of particles.
        count: usize,
    },
    /// The cell is flat, or holds a number that is not finite or is too large.
    #[error("the cell must have a volume, and a finite origin and edges no larger than {:e}", super::check::MAGNITUDE)]
    Cell,
    /// A type's shape has no size, or too many vertices.
    #[error("the shape of type {name:?} {fault}")]
    Shape {
        /// The type.
        name: String,
        /// What it needs.
        fault: String,
    },
    /// A column's name is empty or taken.
    #[error("a column cannot be called {name:?}: it needs a name that is not x, y, z, type or another column's")]
    ColumnName {
        /// The name.
        name: String,
    },
    /// One of the [limits](crate::data::particles::limits) is passed.
    #[error("a frame may have at most {limit} {what}")]
    TooMany {
        /// What there are too many of.
        what: &'static str,
        /// The most that are allowed.
        limit: usize,
    },
    /// A frame's number is past the last.
    #[error("there is no frame {index}: there are {count}, counted from 0")]
    NoSuchFrame {
        /// The frame that was asked for.
        index: usize,
        /// The number of frames.
        count: usize,
    },
}

impl From<ParticlesError> for Error {
    fn from(error: ParticlesError) -> Self {
        Self::InvalidData(error.to_string())
    }
}
