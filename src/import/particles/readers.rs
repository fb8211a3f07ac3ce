//! The table of particle formats.
//!
//! To add one, write its `read` function beside the others, give [`ParticleFormat`] its name, and add a row to
//! [`READERS`]. Frames, compression, elements and styles then work as for any other.

use super::lines::LineReader;
use super::{FileState, ReadError, ReadRequest, gro, lammps, mmcif, pdb, xyz};
use crate::data::Particles;
use crate::import::detect::text_start::{TextStart, is_count, is_number, starts_with};
use crate::scene::ParticleFormat;

/// One row for each format. A file whose name tells nothing gets the first whose signature it has.
const READERS: [ParticleReader; ParticleFormat::ALL.len()] = [
    ParticleReader { has_column_header: true, ..ParticleReader::new(ParticleFormat::Lammps, lammps::read, is_lammps) },
    ParticleReader { has_trailer: true, ..ParticleReader::new(ParticleFormat::Mmcif, mmcif::read, is_mmcif) },
    ParticleReader::new(ParticleFormat::Gro, gro::read, is_gro),
    ParticleReader::new(ParticleFormat::Xyz, xyz::read, is_xyz),
    ParticleReader {
        lists_bonds: true,
        has_trailer: true,
        ..ParticleReader::new(ParticleFormat::Pdb, pdb::read, is_pdb)
    },
];

/// Reads the next frame, unless the file has no more.
type ReadFrame = fn(&mut LineReader, &mut FileState, &ReadRequest) -> Result<Option<Particles>, ReadError>;
/// Tells whether a file starts as the format's files do.
type Signature = fn(&TextStart<'_>) -> bool;

/// How one format is recognised and read.
#[derive(Clone, Copy, Debug)]
pub(super) struct ParticleReader {
    format: ParticleFormat,
    pub read_frame: ReadFrame,
    signature: Signature,
    /// The format can list bonds, even after its last frame.
    pub lists_bonds: bool,
    /// Records that belong to no frame may follow the last frame.
    pub has_trailer: bool,
    /// A frame's header names all its columns, so it may show that the particles have no names or masses.
    pub has_column_header: bool,
}

impl ParticleReader {
    const fn new(format: ParticleFormat, read_frame: ReadFrame, signature: Signature) -> Self {
        Self { format, read_frame, signature, lists_bonds: false, has_trailer: false, has_column_header: false }
    }

    pub fn of(format: ParticleFormat) -> Self {
        READERS.into_iter().find(|reader| reader.format == format).expect("every format has a row")
    }
}

pub fn format_by_contents(start: &TextStart<'_>) -> Option<ParticleFormat> {
    READERS.iter().find(|reader| (reader.signature)(start)).map(|reader| reader.format)
}

fn is_lammps(start: &TextStart<'_>) -> bool {
    lammps::is_item(start.text.as_bytes())
}

fn is_mmcif(start: &TextStart<'_>) -> bool {
    starts_with(start.first_statement(), "data_")
}

/// A title, a count, and an atom whose residue and serial numbers are in their columns.
fn is_gro(start: &TextStart<'_>) -> bool {
    let mut lines = start.text.lines().skip(1);
    let has_count = lines.next().is_some_and(is_count);
    let atom = lines.next().unwrap_or_default();
    has_count && [0..5, 15..20].into_iter().all(|columns| atom.get(columns).is_some_and(is_count))
}

/// A count, a comment, and a row that holds a position; or a list of points with no count.
fn is_xyz(start: &TextStart<'_>) -> bool {
    let mut lines = start.lines.iter().skip_while(|line| line.is_empty());
    let has_count = lines.next().and_then(|line| line.split_whitespace().next()).is_some_and(is_count);
    let has_position = |row: &&str| row.split_whitespace().filter(|word| is_number(word)).count() >= 3;
    has_count && lines.nth(1).is_some_and(has_position) || is_point_list(start)
}

/// Rows of one width that start with a position, at most under remarks or the columns' names.
fn is_point_list(start: &TextStart<'_>) -> bool {
    let shape = |row: &&str| {
        let values = row.split([' ', '\t', ',', ';']).filter(|value| !value.is_empty());
        Vec::from_iter(values.map(is_number))
    };
    let is_remark = |line: &&&str| line.starts_with(['%', '/', 'x', 'X']);
    let shapes = Vec::from_iter(start.statements.iter().skip_while(is_remark).map(shape));
    shapes.len() >= 2 && shapes.iter().all(|shape| shape.len() == shapes[0].len() && shape.starts_with(&[true; 3]))
}

fn is_pdb(start: &TextStart<'_>) -> bool {
    ["ATOM  ", "HETATM", "HEADER    ", "CRYST1"].into_iter().any(|record| start.has_statement(record))
}
