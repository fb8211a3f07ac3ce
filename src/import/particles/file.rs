//! A particle file as a source of frames, for programs that want the data itself.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{FileFrames, FrameFiles, ParticleInput, ReadRequest};
use crate::data::{FrameSource, Particles};
use crate::error::{DataError, Error};
use crate::import::detect;
use crate::io::{Input, SharedStorage, pattern};

#[derive(Debug)]
struct ParticleFile(Mutex<FileFrames>);

impl Particles {
    /// Opens a simulation or structure file on disk, compressed or not, whose name or contents tell its format. A
    /// pattern such as `dump.*` opens the files that match, in numeric order.
    ///
    /// Each frame is read when it is asked for, with all its columns.
    pub fn frames_of(path: impl AsRef<Path>) -> Result<Arc<dyn FrameSource>, Error> {
        ParticleFile::open(FrameFiles { frames: on_disk(path.as_ref())?, topology: None })
    }

    /// Like [`Particles::frames_of`], with the names, residues and bonds of another file.
    pub fn frames_with_topology(
        path: impl AsRef<Path>,
        topology: impl AsRef<Path>,
    ) -> Result<Arc<dyn FrameSource>, Error> {
        ParticleFile::open(FrameFiles { frames: on_disk(path.as_ref())?, topology: Some(on_disk(topology.as_ref())?) })
    }
}

fn on_disk(path: &Path) -> Result<ParticleInput, DataError> {
    let first = pattern::first(&SharedStorage::DISK, path)?;
    let input = Input::open(&SharedStorage::DISK, &first).map_err(|error| DataError::unreadable(&first, &error))?;
    let format = detect::format(&input)?;
    ParticleInput::new(path, input, format)
}

impl ParticleFile {
    fn open(files: FrameFiles) -> Result<Arc<dyn FrameSource>, Error> {
        Ok(Arc::new(Self(Mutex::new(FileFrames::open(files)?))))
    }

    /// The frames, as the files are now.
    fn refreshed(&self) -> Result<MutexGuard<'_, FileFrames>, Error> {
        let mut frames = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        frames.refresh()?;
        Ok(frames)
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
