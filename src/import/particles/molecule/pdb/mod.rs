//! Protein Data Bank files, as the archive and as simulation programs write them.

mod atom;
mod bonds;

use std::path::Path;
use std::sync::Arc;

pub use bonds::Serial;

use super::assemblies::Remark350;
use super::sites::{self, Sites};
use crate::data::particles::{Cell, Particles};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::title;
use crate::import::particles::parse::words::{columns, number, text};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;
use crate::scene::format::extension;

/// The archive numbers its biological assemblies .pdb1, .pdb2 and so on.
pub fn is_assembly_name(path: &Path) -> bool {
    extension(path).strip_prefix("pdb").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// What the records before the atoms say about the models.
#[derive(Default)]
struct PdbHeader {
    /// It speaks of a biomolecule, or has the blanked entry code that the archive gives to assemblies.
    names_assembly: bool,
    /// It has operators to build the assembly with, so the file holds something else.
    has_operators: bool,
    is_ensemble: bool,
}

impl PdbHeader {
    fn note(&mut self, row: &[u8]) {
        let holds = |word: &str| memchr::memmem::find(row, word.as_bytes()).is_some();
        let is_about_assemblies = row.starts_with(b"REMARK 350");
        self.names_assembly |= is_about_assemblies && holds("BIOMOLECULE")
            || row.starts_with(b"HEADER") && columns(row, 62..66) == b"XXXX";
        self.has_operators |= is_about_assemblies && holds("BIOMT");
        self.is_ensemble |= row.starts_with(b"EXPDTA") && holds("NMR");
    }

    /// Whether the models are copies that make up one structure, and not frames.
    fn is_assembly(&self, state: &FileState) -> bool {
        !self.is_ensemble && (state.is_named_as_assembly || self.names_assembly && !self.has_operators)
    }
}

pub const READER: ParticleReader =
    ParticleReader::text(ParticleFormat::Pdb, read, is_pdb).listing_bonds().with_trailer();

fn is_pdb(start: &TextStart<'_>) -> bool {
    ["ATOM  ", "HETATM", "HEADER    ", "CRYST1"].into_iter().any(|record| start.has_statement(record))
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let layout = sites::layout(request);
    let mut sites = Sites::new(&layout, request.rows);
    let mut cell = None;
    let mut title = String::new();
    let mut links = Vec::new();
    let mut header = PdbHeader::default();
    let mut assemblies = Remark350::default();
    let mut model_starts = vec![0];
    let mut is_in_model = false;
    let mut is_closed = false;
    while !is_closed {
        sites.take_run(source, state, |part, (), line| take_atom(part, line, request))?;
        let start = source.position();
        let Some(line) = source.line()? else { break };
        if take_atom(&mut sites, line, request)? {
            continue;
        }
        let row = line.bytes;
        let name = record(row);
        let joins_models = state.is_first && header.is_assembly(state);
        match &name {
            b"CONECT" => links.extend(bonds::links(row)),
            b"HEADER" | b"EXPDTA" | b"REMARK" if sites.count == 0 => {
                header.note(row);
                if row.starts_with(b"REMARK 350") {
                    assemblies.add(line);
                }
            }
            b"MODEL " | b"ENDMDL" if joins_models => {
                is_in_model = name[0] == b'M';
                model_starts.push(sites.count);
            }
            b"CRYST1" | b"MODEL " if sites.count > 0 && (is_in_model || name[0] == b'M') => {
                source.seek(start)?;
                is_closed = true;
            }
            b"CRYST1" => cell = read_cell(row),
            b"TITLE " if title.len() < 1000 => title += text(row.get(10..).unwrap_or_default()).trim_end(),
            b"MODEL " => is_in_model = true,
            b"ENDMDL" | b"END   " => is_closed = sites.count > 0,
            _ => {}
        }
        // Records that follow the last model hold for every one.
        if sites.count == 0 && name == *b"END   " && !links.is_empty() {
            state.links = std::mem::take(&mut links);
        }
    }
    if is_in_model && !is_closed && (state.is_first || sites.count == 0) {
        return Err(source.cut_short());
    }
    let serials = std::mem::take(&mut sites.serials);
    let Some(mut particles) = sites.finish(source, is_closed, state)? else {
        if !links.is_empty() {
            state.links = links;
        }
        return Ok(None);
    };
    let assemblies = assemblies.finish();
    if state.is_first {
        state.cell = cell;
        state.assemblies = Arc::clone(&assemblies);
    }
    particles.assemblies = if assemblies.is_empty() { Arc::clone(&state.assemblies) } else { assemblies };
    let links = if links.is_empty() { &state.links } else { &links };
    particles.bonds = request.bonds.then(|| bonds::listed(&serials, &model_starts, links));
    particles.cell = cell.or(state.cell).and_then(|cell| title::in_unit_of_positions(cell, &title));
    particles.attributes = title::attributes(&title);
    // i-PI writes any unit, and says which in braces. Other titles are prose.
    particles.unit = title.contains('{').then(|| title::unit(&title)).flatten();
    Ok(Some(particles))
}

/// The record's name, in upper case.
fn record(row: &[u8]) -> [u8; 6] {
    std::array::from_fn(|index| row.get(index).map_or(b' ', u8::to_ascii_uppercase))
}

/// Tells whether the line is an atom, which it adds, or one of those that stand among atoms and mean nothing here.
fn take_atom(sites: &mut Sites, line: Line<'_>, request: &ReadRequest) -> Result<bool, ReadError> {
    let row = line.bytes;
    let name = record(row);
    if !matches!(&name, [b'A', b'T', b'O', b'M', b' ' | b'\t' | b'0'..=b'9', _] | b"HETATM") {
        if name.starts_with(b"ATOM") && !name[4].is_ascii() {
            return Err(line.error("the atom's columns are parted by a special space; use plain ones"));
        }
        return Ok(matches!(&name, b"ANISOU" | b"TER   "));
    }
    if row.len() < atom::COORDINATES_END - if line.is_unterminated { 0 } else { 7 } {
        return Err(line.error("the atom's x, y and z must be in columns 31 to 54"));
    }
    sites.push(|| atom::site(row)).map_err(|message| ReadError::malformed(line.number, message))?;
    sites.serials.extend(request.bonds.then(|| (bonds::serial(atom::serial(row)), name[0] == b'H')));
    Ok(true)
}

fn read_cell(row: &[u8]) -> Option<Cell> {
    let [a, b, c, alpha, beta, gamma] =
        [6..15, 15..24, 24..33, 33..40, 40..47, 47..54].map(|span| number(columns(row, span)));
    Cell::from_lengths_and_angles([a?, b?, c?], [alpha?, beta?, gamma?])
}
