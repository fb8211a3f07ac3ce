//! Which reader a file takes.

use std::path::Path;

use super::text::Text;
use super::{Context, Fault, Want, gro, lammps, mmcif, pdb, xyz};
use crate::import::particles::frame::Frame;
use crate::scene::ParticleFormat as Format;

/// Dumps go by any name, even `.xyz`, so their first line decides. For the rest it is the extension.
pub fn detect(path: &Path) -> Result<Option<Format>, Fault> {
    let mut text = Text::open(path)?;
    text.skip_blank_lines()?;
    if text.peek()?.is_some_and(|line| lammps::is_item(line.bytes)) {
        return Ok(Some(Format::Lammps));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
    // The archive numbers its biological assemblies .pdb1, .pdb2 and so on.
    Ok(Format::named(extension.trim_end_matches(|letter: char| letter.is_ascii_digit())))
}

/// The next frame, unless the file has no more.
pub fn read(format: Format, text: &mut Text, context: &mut Context, want: &Want) -> Result<Option<Frame>, Fault> {
    match format {
        Format::Xyz => xyz::read(text, context, want),
        Format::Lammps => lammps::read(text, want),
        Format::Pdb => pdb::read(text, context, want),
        Format::Mmcif => mmcif::read(text, context, want),
        Format::Gro => gro::read(text, want),
    }
}
