//! VASP's volumes: CHGCAR, CHG, PARCHG, AECCAR, LOCPOT and ELFCAR. Each is a structure and one grid, or with spin two or
//! four. The values stay as they are in the file, so a charge density is still multiplied by the cell's volume.

use super::values::{self, GridHeader};
use crate::data::Particles;
use crate::import::detect::text_start::{TextStart, starts_with};
use crate::import::particles::crystal::vasp;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::words::{number, quoted, words};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// Its signature overrules a name, since other programs save such files as `.vasp`.
pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Chgcar, read, is_chgcar).certain();

/// A structure, a blank line, and the grid's shape. A CONTCAR file's velocities stand there too, but have fractions.
fn is_chgcar(start: &TextStart<'_>) -> bool {
    let is_shape = |line: &str| values::shape(line.as_bytes()).is_some_and(|shape| shape.iter().all(|&side| side > 1));
    let is_opening = |line: &str| ["direct", "cartesian"].iter().any(|word| starts_with(line, word));
    let follows_a_gap = |pair: &[&str]| pair[0].is_empty() && is_shape(pair[1]);
    // The counts of three species look like a shape too.
    let mut lines = start.lines.windows(2).skip_while(|pair| !is_opening(pair[0]));
    vasp::is_poscar(start) && lines.any(follows_a_gap)
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if source.peek()?.is_none() && !state.is_first {
        return Ok(None);
    }
    let mut particles = vasp::read_structure(source, request)?;
    let line = source.nonblank_line()?;
    let fault = || line.error(format!("expected the grid's three sizes, found {}", quoted(line.bytes)));
    let listed @ [x, y, z] = values::shape(line.bytes).ok_or_else(fault)?;
    let edges = particles.cell.map(|cell| cell.edges).unwrap_or_default();
    let steps = [2, 1, 0].map(|axis| edges.col(axis) / listed[axis] as f64);
    let header = GridHeader { shape: [z, y, x], origin: glam::DVec3::ZERO, steps, line: line.number };
    loop {
        header.read_reversed(source, request, String::new(), &mut particles.grids)?;
        if !skip_to_next_grid(source, listed)? {
            return Ok(Some(particles));
        }
    }
}

/// Passes over augmentation charges and atoms' moments, and tells whether the same frame has another grid.
fn skip_to_next_grid(source: &mut LineReader, shape: [usize; 3]) -> Result<bool, ReadError> {
    let is_title = |line: Line<'_>| {
        words(line.bytes).next().is_some_and(|word| {
            !word.eq_ignore_ascii_case(b"augmentation") && !word.ends_with(b"**") && number(word).is_none()
        })
    };
    while let Some(line) = source.line_unless(is_title)? {
        if values::shape(line.bytes) == Some(shape) {
            return Ok(true);
        }
    }
    if source.peek()?.is_none() && source.is_truncated { Err(source.cut_short()) } else { Ok(false) }
}
