//! Protein structure files, as CHARMM, NAMD and X-PLOR write them: names, residues, masses and bonds, but no positions.

use crate::data::particles::{BondList, NameField, NameOrigin, Particles, limits};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table};
use crate::import::particles::parse::words::{integer, quoted, words};
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::io::memory;
use crate::scene::ParticleFormat;

pub const READER: ParticleReader =
    ParticleReader::text(ParticleFormat::Psf, read, is_psf).listing_bonds().without_positions();

fn is_psf(start: &TextStart<'_>) -> bool {
    start.first_statement().split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("PSF"))
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if !state.is_first {
        return Ok(None);
    }
    let count =
        find_section(source, "!NATOM")?.ok_or_else(|| ReadError::malformed(1, "the file has no !NATOM section"))?;
    if count > limits::PARTICLES {
        let message = format!("a frame may hold at most {} particles", limits::PARTICLES);
        return Err(ReadError::malformed(source.position().line - 1, message));
    }
    let layout = RowLayout::new(fields(), request);
    let mut table = Table::new(&layout);
    table.read(source, count, KeptRows::All, |table, row| {
        let expected = || format!("expected one of the {count} atoms, found {}", quoted(row));
        table.push(values(row).ok_or_else(expected)?.into_iter())
    })?;
    let mut particles = table.into_particles(NameOrigin::Residues);
    particles.is_in_angstrom = true;
    if request.bonds {
        let bonds = find_section(source, "!NBOND")?.ok_or_else(|| source.cut_short())?;
        particles.bonds = Some(BondList::of_topology(read_pairs(source, bonds, count)?, count));
    }
    Ok(Some(particles))
}

fn fields() -> [RowField; 11] {
    let label = |name: &str| RowField::Label(name.to_owned());
    [
        RowField::Key(NameField::Name),
        RowField::Key(NameField::Residue),
        RowField::Optional("id"),
        label("name"),
        label("residue"),
        RowField::Optional("residue_id"),
        label("insertion"),
        label("segment"),
        label("atom_type"),
        RowField::Number("charge".to_owned()),
        RowField::Number("mass".to_owned()),
    ]
}

/// A row's values in the order of [`fields`]. Programs disagree on the columns' widths, and may leave the segment blank.
fn values(row: &[u8]) -> Option<[&[u8]; 11]> {
    let is_residue_id = |word: &[u8]| word[0].is_ascii_digit() || word[0] == b'-';
    let mut words = words(row);
    let id = words.next()?;
    let mut ahead = words.clone();
    let has_segment = !is_residue_id(ahead.next()?) || is_residue_id(ahead.next()?);
    let segment = if has_segment { words.next()? } else { b"" };
    let [residue_id, residue, name, atom_type, charge, mass] = std::array::from_fn(|_| words.next());
    let (residue_id, residue, name) = (residue_id?, residue?, name?);
    let (residue_id, insertion) =
        residue_id.split_at(residue_id.iter().take_while(|it| !it.is_ascii_alphabetic()).count());
    Some([name, residue, id, name, residue, residue_id, insertion, segment, atom_type?, charge?, mass?])
}

/// Passes over all up to a line such as `42 !NATOM`, and returns its count.
fn find_section(source: &mut LineReader, mark: &str) -> Result<Option<usize>, ReadError> {
    let count = |line: Line<'_>| {
        let (count, title) = line.bytes.split_at(memchr::memchr(b'!', line.bytes)?);
        title
            .get(..mark.len())
            .filter(|title| title.eq_ignore_ascii_case(mark.as_bytes()))
            .and(integer(count.trim_ascii()))
    };
    while let Some(line) = source.line()? {
        if let Some(count) = count(line) {
            return Ok(Some(count));
        }
    }
    if source.is_truncated { Err(source.cut_short()) } else { Ok(None) }
}

fn read_pairs(source: &mut LineReader, count: usize, atoms: usize) -> Result<Vec<[u32; 2]>, ReadError> {
    let mut ends = Vec::new();
    while ends.len() / 2 < count {
        let line = source.required_line()?;
        for word in words(line.bytes) {
            let atom = integer(word).filter(|atom| (1..=atoms).contains(atom));
            let expected =
                || line.error(format!("expected the {count} bonds' atoms, from 1 to {atoms}, found {}", quoted(word)));
            memory::reserve(&mut ends, 1, "the bonds")?;
            ends.push(atom.ok_or_else(expected)? as u32 - 1);
        }
    }
    Ok(ends.as_chunks().0[..count].to_vec())
}
