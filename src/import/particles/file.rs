//! A particle file as a source of frames, for programs that want the data itself.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{ReadRequest, Trajectory};
use crate::data::{FrameSource, Particles};
use crate::error::{DataError, Error};
use crate::import::detect;
use crate::io::{Input, SharedStorage};
use crate::scene::Format;

#[derive(Debug)]
struct ParticleFile(Mutex<Trajectory>);

impl Particles {
    /// Opens a simulation or structure file on disk, compressed or not, whose name or contents tell its format.
    ///
    /// Each frame is read when it is asked for, with all its columns.
    pub fn frames_of(path: impl AsRef<Path>) -> Result<Arc<dyn FrameSource>, Error> {
        let path = path.as_ref();
        let input =
            Input::open(&SharedStorage::default(), path).map_err(|error| DataError::unreadable(path, &error))?;
        let Format::Particles(format) = detect::format(&input)? else {
            return Err(DataError::new(path, None, "this is not a file of particles").into());
        };
        Ok(Arc::new(ParticleFile(Mutex::new(Trajectory::open(input, format)?))))
    }
}

impl ParticleFile {
    /// The trajectory, as the file is now.
    fn refreshed(&self) -> Result<MutexGuard<'_, Trajectory>, Error> {
        let mut trajectory = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        trajectory.refresh()?;
        Ok(trajectory)
    }
}

impl FrameSource for ParticleFile {
    fn frame_count(&self) -> Result<usize, Error> {
        self.refreshed()?.count_up_to(usize::MAX)
    }

    fn frame(&self, index: usize) -> Result<Particles, Error> {
        self.refreshed()?.read(index, &ReadRequest::everything())
    }
}
