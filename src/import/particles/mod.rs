//! Readers of simulation and structure files. They turn bytes into [`Particles`](crate::data::Particles), and leave
//! elements, bonds by distance and styles to later layers.
//!
//! The formats are in folders by their field, and `readers` says how to add one. `parse` has what they share, and
//! `trajectory` finds a file's frames. `frames` joins a series of files, and a topology.

mod crystal;
mod file;
mod frames;
mod molecule;
mod open_file;
mod parse;
mod readers;
mod simulation;
mod trajectory;
mod volume;

use std::any::Any;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

pub(crate) use frames::{FileFrames, FrameFiles, ParticleInput, Revision};
use molecule::{mmcif, pdb};
use readers::ParticleReader;
pub(super) use readers::{Strength, format_by_contents};
use simulation::xyz;
use trajectory::Trajectory;

use crate::data::particles::{Assembly, Cell, is_always_read, is_mass_column, vector_of};
use crate::error::OutOfMemory;

/// Stands for the line of a place in a binary file.
const NO_LINE: u64 = 0;

/// Which part of a frame to keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadRequest {
    pub rows: KeptRows,
    pub bonds: bool,
    pub every_column: bool,
    pub every_vector: bool,
    /// In lower case. Positions and types are always read.
    pub columns: BTreeSet<String>,
}

/// Which of a frame's particles to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum KeptRows {
    #[default]
    All,
    One(usize),
    /// Only finds where the frame ends.
    None,
}

impl KeptRows {
    fn includes(self, row: usize) -> bool {
        self == Self::All || self == Self::One(row)
    }
}

impl ReadRequest {
    pub fn everything() -> Self {
        Self { bonds: true, every_column: true, ..Self::default() }
    }

    pub fn includes(&self, column: &str) -> bool {
        let is_named = |name: &str| self.columns.contains(&name.to_lowercase());
        let is_in_vector = vector_of(column).is_some_and(|(name, _)| self.every_vector || is_named(name));
        self.every_column || is_named(column) || is_in_vector || is_always_read(column) || is_mass_column(column)
    }

    /// Whether it asks for all that `other` does, rows apart.
    fn covers(&self, other: &Self) -> bool {
        let has_columns =
            !other.every_column && self.every_vector >= other.every_vector && self.columns.is_superset(&other.columns);
        self.bonds >= other.bonds && (self.every_column || has_columns)
    }
}

/// What one part of a file says about the others.
#[derive(Debug, Default)]
struct FileState {
    /// The frame being read is the file's first, which is always read before any other.
    is_first: bool,
    /// The index of the frame being read.
    frame: usize,
    /// Whatever else the format remembers.
    own: Option<Box<dyn Any + Send>>,
    /// The number of atoms in the first model.
    first_count: usize,
    /// The cell of a PDB file's first model, for models that state none.
    cell: Option<Cell>,
    /// Likewise, its assemblies.
    assemblies: Arc<[Assembly]>,
    /// The helices and strands that come before a PDB file's first model.
    listed_structure: Vec<molecule::listed_structure::ResidueRange>,
    /// The `CONECT` records that follow a PDB file's last model.
    links: Vec<[pdb::Serial; 2]>,
    /// The file's name says that its models are the parts of one structure.
    is_named_as_assembly: bool,
    blocks: mmcif::Blocks,
    /// The columns of a plain XYZ file's first frame, and the number of values in its first row.
    plain_columns: Option<(usize, xyz::XyzColumns)>,
}

impl FileState {
    fn of_file(path: &Path) -> Self {
        Self { is_named_as_assembly: pdb::is_assembly_name(path), ..Self::default() }
    }

    /// What the format remembers between frames, as a type of its own.
    fn own<T: Any + Default + Send>(&mut self) -> &mut T {
        self.own.take_if(|own| !own.is::<T>());
        self.own.get_or_insert_with(|| Box::new(T::default())).downcast_mut().expect("the type was just checked")
    }
}

/// Why a frame could not be read.
#[derive(Debug)]
enum ReadError {
    Io(io::Error),
    Memory(OutOfMemory),
    Malformed {
        line: u64,
        message: String,
    },
    /// A fault in a binary file, shortly before this offset.
    Damaged {
        offset: u64,
        message: String,
    },
    /// The file ends inside the frame.
    CutShort {
        line: u64,
    },
}

impl ReadError {
    /// A binary file ends inside the frame.
    const CUT_SHORT: Self = Self::CutShort { line: NO_LINE };

    fn malformed(line: u64, message: impl Into<String>) -> Self {
        Self::Malformed { line, message: message.into() }
    }
}

impl From<OutOfMemory> for ReadError {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error)
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
