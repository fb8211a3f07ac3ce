//! From files to frames.

mod format;
mod gro;
mod interner;
mod lammps;
mod mmcif;
mod pdb;
mod sites;
mod table;
mod text;
mod title;
mod trajectory;
mod words;
mod xyz;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

pub(super) use trajectory::{Revision, Trajectory};

use super::Cell;
use crate::error::OutOfMemory;

/// Which part of a frame to keep.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Want {
    pub rows: Rows,
    pub bonds: bool,
    pub every_column: bool,
    /// In lower case. Positions and types are always read.
    pub columns: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Rows {
    #[default]
    All,
    One(usize),
    /// Only finds where the frame ends.
    None,
}

impl Want {
    pub fn includes(&self, column: &str) -> bool {
        self.every_column || self.columns.contains(&column.to_lowercase())
    }
}

/// What one part of a file says about the others.
#[derive(Debug, Default)]
struct Context {
    /// The frame being read is the file's first, which is always read before any other.
    is_first: bool,
    first_count: usize,
    cell: Option<Cell>,
    links: Vec<[pdb::Serial; 2]>,
    /// The file's name says that its models are the parts of one structure.
    is_named_as_assembly: bool,
    blocks: mmcif::Blocks,
    /// The columns of a plain XYZ file's first frame, and the number of values in its first row.
    plain_columns: Option<(usize, xyz::Columns)>,
}

impl Context {
    fn of_file(path: &Path) -> Self {
        Self { is_named_as_assembly: pdb::is_assembly_name(path), ..Self::default() }
    }
}

/// Why a frame could not be read.
#[derive(Debug)]
enum Fault {
    Io(io::Error),
    Memory(OutOfMemory),
    Broken {
        line: u64,
        message: String,
    },
    /// The file ends inside the frame.
    CutShort {
        line: u64,
    },
}

impl Fault {
    fn broken(line: u64, message: impl Into<String>) -> Self {
        Self::Broken { line, message: message.into() }
    }
}

impl From<OutOfMemory> for Fault {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
