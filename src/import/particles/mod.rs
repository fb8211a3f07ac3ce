//! Readers of simulation and structure files. They turn bytes into [`Particles`](crate::data::Particles), and leave
//! elements, bonds by distance and styles to later layers.
//!
//! `readers` lists the formats, and is the place to add one. `lines`, `words` and `table` are what text formats share,
//! and `trajectory` finds a file's frames.

mod file;
mod gro;
mod interner;
mod lammps;
mod lines;
mod mmcif;
mod pdb;
mod readers;
mod sites;
mod table;
mod title;
mod trajectory;
mod words;
mod xyz;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

pub use file::ParticleFile;
pub(super) use lammps::is_item as is_lammps_dump;
pub(super) use readers::format_by_contents;
pub(crate) use trajectory::{Revision, Trajectory};

use crate::data::Cell;
use crate::error::OutOfMemory;

/// Which part of a frame to keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadRequest {
    pub rows: KeptRows,
    pub bonds: bool,
    pub every_column: bool,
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

impl ReadRequest {
    pub fn everything() -> Self {
        Self { bonds: true, every_column: true, ..Self::default() }
    }

    pub fn includes(&self, column: &str) -> bool {
        self.every_column || self.columns.contains(&column.to_lowercase())
    }
}

/// What one part of a file says about the others.
#[derive(Debug, Default)]
struct FileState {
    /// The frame being read is the file's first, which is always read before any other.
    is_first: bool,
    /// The number of atoms in the first model.
    first_count: usize,
    /// The cell of a PDB file's first model, for models that state none.
    cell: Option<Cell>,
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
    /// The file ends inside the frame.
    CutShort {
        line: u64,
    },
}

impl ReadError {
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
