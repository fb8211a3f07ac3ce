//! The frames of a model's files: one file or a series of them, with or without a topology.

mod series;
mod topology;

use std::path::{Path, PathBuf};

use series::Series;
use topology::Topology;

use super::parse::lines::FilePosition;
use super::simulation::arrays;
use super::{KeptRows, ParticleReader, ReadRequest, Trajectory};
use crate::data::Particles;
use crate::error::{DataError, Error};
use crate::io::Input;
use crate::scene::{Format, ParticleFormat};

/// An open file whose format is known.
#[derive(Clone, Debug)]
pub struct ParticleInput {
    /// Its name as it was given, which may be a pattern. `input` is then the first file that matches.
    pub path: PathBuf,
    pub input: Input,
    pub format: ParticleFormat,
}

impl PartialEq for ParticleInput {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.format == other.format && self.is_pattern() == other.is_pattern()
    }
}

impl ParticleInput {
    /// Fails unless `format` is one of particles.
    pub fn new(path: &Path, input: Input, format: Format) -> Result<Self, DataError> {
        let Format::Particles(format) = format else {
            return Err(DataError::new(input.path(), None, "this is not a file of particles"));
        };
        Ok(Self { path: path.to_owned(), input, format })
    }

    fn is_pattern(&self) -> bool {
        self.path != self.input.path()
    }
}

/// Which files hold a model's frames.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameFiles {
    pub frames: ParticleInput,
    pub topology: Option<ParticleInput>,
}

/// Identifies one version of one frame, so that a cache can tell whether it is out of date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Revision {
    rewrites: u64,
    index: usize,
    end: Option<FilePosition>,
}

#[derive(Debug)]
enum Coordinates {
    File(Box<Trajectory>),
    Series(Box<Series>),
}

/// Calls a method that both kinds of [`Coordinates`] have.
macro_rules! of_either {
    ($coordinates:expr, $method:ident($($argument:expr),*)) => {
        match $coordinates {
            Coordinates::File(file) => file.$method($($argument),*),
            Coordinates::Series(series) => series.$method($($argument),*),
        }
    };
}

/// Frames from files. Its methods mean what [`Trajectory`]'s do.
#[derive(Debug)]
pub struct FileFrames {
    pub files: FrameFiles,
    coordinates: Coordinates,
    topology: Option<Topology>,
}

impl FileFrames {
    pub fn open(files: FrameFiles) -> Result<Self, Error> {
        let ParticleInput { path, input, format } = files.frames.clone();
        if !ParticleReader::of(format).has_positions {
            let message = "this is a topology, which has no positions; open a trajectory, with this as its `topology`";
            return Err(DataError::new(&path, None, message).into());
        }
        let coordinates = match files.frames.is_pattern() {
            true => Coordinates::Series(Box::new(Series::new(input.storage(), path, format))),
            false => Coordinates::File(Box::new(Trajectory::open(input, format)?)),
        };
        let topology = files.topology.clone().map(|file| Topology::open(file.input, file.format)).transpose()?;
        Ok(Self { files, coordinates, topology })
    }

    pub fn path(&self) -> &Path {
        &self.files.frames.path
    }

    pub fn format(&self) -> ParticleFormat {
        self.files.frames.format
    }

    pub fn lists_bonds(&self) -> bool {
        ParticleReader::of(self.format()).lists_bonds || self.topology.as_ref().is_some_and(Topology::lists_bonds)
    }

    /// Whether a frame's bonds are known without reading to the end of its file.
    pub fn lists_bonds_with_each_frame(&self) -> bool {
        let reader = ParticleReader::of(self.format());
        self.lists_bonds() && !(reader.lists_bonds && reader.has_trailer)
    }

    pub fn refresh(&mut self) -> Result<bool, Error> {
        let has_topology_changed = self.topology.as_mut().map_or(Ok(false), Topology::refresh)?;
        Ok(of_either!(&mut self.coordinates, refresh())? || has_topology_changed)
    }

    /// How often any of the files has changed other than by growing.
    fn rewrites(&self) -> u64 {
        of_either!(&self.coordinates, rewrites()) + self.topology.as_ref().map_or(0, Topology::changes)
    }

    /// Stays the same as long as the frame does.
    pub fn revision(&mut self, index: usize) -> Result<Revision, Error> {
        let end = of_either!(&mut self.coordinates, end_of(index))?;
        Ok(Revision { rewrites: self.rewrites(), index, end })
    }

    pub fn is_rewritten_since(&self, revision: Revision) -> bool {
        self.rewrites() != revision.rewrites
    }

    pub fn count_up_to(&mut self, most: usize) -> Result<usize, Error> {
        of_either!(&mut self.coordinates, count_up_to(most))
    }

    pub fn count_if_known(&mut self) -> Result<Option<usize>, Error> {
        of_either!(&mut self.coordinates, count_if_known())
    }

    pub fn index_start(&mut self, bytes: u64) -> Result<Option<String>, Error> {
        of_either!(&mut self.coordinates, index_start(bytes))
    }

    pub fn check(&mut self, except: usize) -> Result<Option<String>, Error> {
        of_either!(&mut self.coordinates, check(except))
    }

    pub fn error_in_frame(&self, index: usize, message: String) -> Error {
        match &self.coordinates {
            Coordinates::File(file) => file.error_in_frame(index, message),
            Coordinates::Series(_) => DataError::new(self.path(), None, format!("frame {index}: {message}")).into(),
        }
    }

    /// With a topology, a frame's own header does not tell what its particles are.
    pub fn first_header(&mut self) -> Result<Option<&Particles>, Error> {
        match &mut self.coordinates {
            Coordinates::File(file) if self.topology.is_none() => file.first_header(),
            _ => Ok(None),
        }
    }

    pub fn read(&mut self, index: usize, request: &ReadRequest) -> Result<Particles, Error> {
        let mut particles = match &mut self.topology {
            None => of_either!(&mut self.coordinates, read(index, request))?,
            Some(topology) => {
                let whole = topology::whole_request(request);
                let frame = of_either!(&mut self.coordinates, read(index, &whole))?;
                let joined = topology.join(frame, &self.files.frames, index, &whole)?;
                arrays::kept(joined, request.rows)
            }
        };
        if request.rows != KeptRows::None {
            particles.derive_from_columns();
        }
        Ok(particles)
    }
}
