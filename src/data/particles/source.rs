//! A trajectory: frames of particles that are fetched one at a time.

use std::fmt;

use super::Particles;
use crate::error::{Error, ParticlesError};
use crate::io::memory;

/// Numbered frames of particles. A model holds only the frame that it shows, so a source may make each on demand.
///
/// Frames are asked for in any order, and some more than once. A frame must be the same each time, but the count may
/// grow. Report a failure of your own as [`Error::FrameSource`].
///
/// ```
/// use raylume::Error;
/// use raylume::data::{FrameSource, Particles};
///
/// struct Spring;
///
/// impl FrameSource for Spring {
///     fn frame_count(&self) -> Result<usize, Error> {
///         Ok(60)
///     }
///
///     fn frame(&self, index: usize) -> Result<Particles, Error> {
///         let length = 1.1 + 0.1 * (index as f64 / 5.0).sin();
///         Ok(Particles::new([[0.0; 3], [length, 0.0, 0.0]])?.with_types(["C", "O"])?)
///     }
/// }
/// ```
pub trait FrameSource: Send + Sync {
    /// The number of frames.
    fn frame_count(&self) -> Result<usize, Error>;

    /// The frame with this number, from 0.
    fn frame(&self, index: usize) -> Result<Particles, Error>;
}

impl fmt::Debug for dyn FrameSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("FrameSource")
    }
}

/// A still is a trajectory of one frame.
impl FrameSource for Particles {
    fn frame_count(&self) -> Result<usize, Error> {
        Ok(1)
    }

    fn frame(&self, index: usize) -> Result<Particles, Error> {
        frame_of(std::slice::from_ref(self), index)
    }
}

impl FrameSource for Vec<Particles> {
    fn frame_count(&self) -> Result<usize, Error> {
        Ok(self.len())
    }

    fn frame(&self, index: usize) -> Result<Particles, Error> {
        frame_of(self, index)
    }
}

fn frame_of(frames: &[Particles], index: usize) -> Result<Particles, Error> {
    let frame = frames.get(index).ok_or(ParticlesError::NoSuchFrame { index, count: frames.len() })?;
    memory::claim(frame.bytes(), "the particles")?;
    Ok(frame.clone())
}
