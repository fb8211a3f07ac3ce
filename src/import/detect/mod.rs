//! Tells a data file's format, from its name or else from its first bytes.

mod foreign;
pub(super) mod text_start;

use text_start::TextStart;

use crate::error::DataError;
use crate::import::{mesh, particles};
use crate::io::Input;
use crate::scene::{Format, MeshFormat, ParticleFormat};

/// Enough to get past the comments and remarks at the top of a text file.
const HEAD_BYTES: usize = 1 << 16;

/// The start of a file, for the formats' signatures to look at.
pub(super) struct FileStart<'a> {
    pub bytes: &'a [u8],
    /// Whether the file ends with these bytes.
    pub is_whole: bool,
    pub text: TextStart<'a>,
}

pub(crate) fn format(input: &Input) -> Result<Format, DataError> {
    let path = input.path();
    let head = input.text().and_then(|text| text.head(HEAD_BYTES));
    let head = head.map_err(|error| DataError::unreadable(path, &error))?;
    // Dumps go by any name, even `.xyz`.
    if particles::is_lammps_dump(&head) {
        return Ok(Format::Particles(ParticleFormat::Lammps));
    }
    // A well-known name comes before the contents, since a PQR file, for one, would pass for PDB.
    let by_name = Format::from_path(path);
    let foreign = foreign::by_signature(&head).or_else(|| foreign::by_name(path).filter(|_| by_name.is_none()));
    // A binary STL file may start with anything, even a byte-order mark.
    let by_raw_contents = || format_by_contents(&input.bytes().and_then(|bytes| bytes.head(HEAD_BYTES)).ok()?);
    let own = by_name.or_else(|| format_by_contents(&head)).or_else(by_raw_contents);
    let foreign = foreign.or_else(|| own.is_none().then(|| foreign::by_likeness(path, &head))?);
    let reason = match (foreign, own) {
        (Some(foreign), _) => format!("this is {}, which Raylume cannot read; {}", foreign.name, foreign.cure),
        (None, Some(format)) => return Ok(format),
        (None, None) if head.is_empty() => "the file is empty".to_owned(),
        (None, None) => format!(
            "neither its name nor its contents tell what kind of file this is; a scene's name ends in .toml, and a data \
             file's `format` is one of {}",
            Format::listed()
        ),
    };
    Err(DataError::new(path, None, reason))
}

fn format_by_contents(head: &[u8]) -> Option<Format> {
    let text = String::from_utf8_lossy(head);
    let is_whole = head.len() < HEAD_BYTES;
    let start = FileStart { bytes: head, is_whole, text: TextStart::new(&text, is_whole) };
    let mesh_format = |is_weak: bool| {
        let matches = |reader: mesh::Reader| reader.has_weak_signature == is_weak && (reader.signature)(&start);
        MeshFormat::ALL.into_iter().find(|&format| matches(mesh::Reader::of(format))).map(Format::Mesh)
    };
    mesh_format(false)
        .or_else(|| particles::format_by_contents(&start.text).map(Format::Particles))
        .or_else(|| mesh_format(true))
}
