//! From files to frames.

mod cif_row;
mod format;
mod gro;
mod lammps;
mod mmcif;
mod pdb;
mod sites;
mod species;
mod table;
mod text;
mod trajectory;
mod words;
mod xyz;

use std::collections::BTreeSet;
use std::io;

pub(super) use trajectory::{Revision, Trajectory};

use super::Cell;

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
    columns: mmcif::Columns,
}

/// Why a frame could not be read.
#[derive(Debug)]
enum Fault {
    Io(io::Error),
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

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
