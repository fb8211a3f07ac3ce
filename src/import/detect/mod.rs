//! Tells a data file's format, from its name or else from its first bytes.

mod foreign;
pub(super) mod text_start;

use text_start::TextStart;

use crate::error::DataError;
use crate::import::mesh;
use crate::import::particles::{self, Strength};
use crate::io::Input;
use crate::scene::{Format, MeshFormat};

/// Enough to get past the comments and remarks at the top of a text file.
const HEAD_BYTES: usize = 1 << 16;

/// The start of a file, for the formats' signatures to look at.
pub(super) struct FileStart<'a> {
    pub bytes: &'a [u8],
    /// Whether the file ends with these bytes.
    pub is_whole: bool,
    pub text: TextStart<'a>,
}

impl<'a> FileStart<'a> {
    fn new(bytes: &'a [u8], text: &'a str) -> Self {
        let is_whole = bytes.len() < HEAD_BYTES;
        Self { bytes, is_whole, text: TextStart::new(text, is_whole) }
    }
}

pub(crate) fn format(input: &Input) -> Result<Format, DataError> {
    let path = input.path();
    let head = input.text().and_then(|text| text.head(HEAD_BYTES));
    let head = head.map_err(|error| DataError::unreadable(path, &error))?;
    // A binary file may start with anything, even a byte-order mark.
    let raw_head = input.bytes().and_then(|bytes| bytes.head(HEAD_BYTES)).unwrap_or_default();
    let text = String::from_utf8_lossy(&head);
    let start = FileStart::new(&head, &text);
    if let Some(format) = particles::format_by_contents(&raw_head, &start.text, Strength::Certain) {
        return Ok(Format::Particles(format));
    }
    // A well-known name comes before the contents, since a signature is only a guess.
    let by_name = Format::from_path(path);
    let foreign = foreign::by_signature(&head).or_else(|| foreign::by_name(path).filter(|_| by_name.is_none()));
    let by_raw_contents = || format_by_contents(&FileStart::new(&raw_head, &String::from_utf8_lossy(&raw_head)));
    let own = by_name.or_else(|| format_by_contents(&start)).or_else(by_raw_contents);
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

fn format_by_contents(start: &FileStart<'_>) -> Option<Format> {
    let mesh_format = |is_weak: bool| {
        let matches = |reader: mesh::Reader| reader.has_weak_signature == is_weak && (reader.signature)(start);
        MeshFormat::ALL.into_iter().find(|&format| matches(mesh::Reader::of(format))).map(Format::Mesh)
    };
    let particle_format =
        |strength| particles::format_by_contents(start.bytes, &start.text, strength).map(Format::Particles);
    mesh_format(false)
        .or_else(|| particle_format(Strength::Likely))
        .or_else(|| mesh_format(true))
        .or_else(|| particle_format(Strength::Weak))
}
