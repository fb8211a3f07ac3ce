//! Protein Data Bank files, as the archive and as simulation programs write them, and PDBQT and PQR files.

mod atom;
mod bonds;
mod dialect;

use std::path::Path;
use std::sync::Arc;

pub use bonds::Serial;
use dialect::Dialect;

use super::assemblies::Remark350;
use super::listed_structure::{self, ResidueRange};
use super::sites::Sites;
use crate::data::particles::{Cell, Particles};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::title;
use crate::import::particles::parse::words::{columns, number, text, words};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;
use crate::scene::format::extension;

/// A pose's score follows this, in kcal/mol.
const VINA_RESULT: &[u8] = b"REMARK VINA RESULT:";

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

pub const READER: ParticleReader = ParticleReader::text(
    ParticleFormat::Pdb,
    |source, state, request| read(source, state, request, Dialect::Pdb),
    is_pdb,
)
.listing_bonds()
.with_trailer();
pub const PDBQT_READER: ParticleReader = ParticleReader::text(
    ParticleFormat::Pdbqt,
    |source, state, request| read(source, state, request, Dialect::Pdbqt),
    |start| Dialect::of(start) == Some(Dialect::Pdbqt),
)
.listing_bonds()
.with_trailer();
pub const PQR_READER: ParticleReader = ParticleReader::text(
    ParticleFormat::Pqr,
    |source, state, request| read(source, state, request, Dialect::Pqr),
    |start| Dialect::of(start) == Some(Dialect::Pqr),
)
.listing_bonds()
.with_trailer();

fn is_pdb(start: &TextStart<'_>) -> bool {
    ["ATOM  ", "HETATM", "HEADER    ", "CRYST1"].into_iter().any(|record| start.has_statement(record))
}

fn read(
    source: &mut LineReader,
    state: &mut FileState,
    request: &ReadRequest,
    dialect: Dialect,
) -> Result<Option<Particles>, ReadError> {
    let layout = dialect.layout(request);
    let mut sites = Sites::new(&layout, request.rows);
    let mut cell = None;
    let mut title = String::new();
    let mut affinity = None;
    let mut links = Vec::new();
    let mut ranges = Vec::new();
    let mut header = PdbHeader::default();
    let mut assemblies = Remark350::default();
    let mut model_starts = vec![0];
    let mut is_in_model = false;
    let mut is_closed = false;
    while !is_closed {
        sites.take_run(source, state, |part, (), line| take_atom(part, line, dialect, request))?;
        let start = source.position();
        let Some(line) = source.line()? else { break };
        if take_atom(&mut sites, line, dialect, request)? {
            continue;
        }
        let row = line.bytes;
        let name = record(row);
        let joins_models = state.is_first && header.is_assembly(state);
        match &name {
            b"HELIX " | b"SHEET " => ranges.extend(ResidueRange::of_record(row)),
            b"CONECT" => links.extend(bonds::links(row)),
            b"REMARK" if row.starts_with(VINA_RESULT) => affinity = words(&row[VINA_RESULT.len()..]).next().map(text),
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
        state.listed_structure.clone_from(&ranges);
        state.assemblies = Arc::clone(&assemblies);
    }
    particles.assemblies = if assemblies.is_empty() { Arc::clone(&state.assemblies) } else { assemblies };
    listed_structure::add_column(if ranges.is_empty() { &state.listed_structure } else { &ranges }, &mut particles);
    let links = if links.is_empty() { &state.links } else { &links };
    particles.bonds = request.bonds.then(|| bonds::listed(&serials, &model_starts, links));
    particles.cell = cell.or(state.cell).and_then(|cell| title::in_unit_of_positions(cell, &title));
    particles.attributes = title::attributes(&title);
    particles.attributes.extend(affinity.map(|affinity| ("affinity".to_owned(), affinity)));
    // i-PI writes any unit, and says which in braces. Other titles are prose.
    particles.unit = title.contains('{').then(|| title::unit(&title)).flatten();
    Ok(Some(particles))
}

/// The record's name, in upper case.
fn record(row: &[u8]) -> [u8; 6] {
    std::array::from_fn(|index| row.get(index).map_or(b' ', u8::to_ascii_uppercase))
}

/// Tells whether the line is an atom, which it adds, or one of those that stand among atoms and mean nothing here.
fn take_atom(sites: &mut Sites, line: Line<'_>, dialect: Dialect, request: &ReadRequest) -> Result<bool, ReadError> {
    let row = line.bytes;
    let name = record(row);
    if !matches!(&name, [b'A', b'T', b'O', b'M', b' ' | b'\t' | b'0'..=b'9', _] | b"HETATM") {
        if name.starts_with(b"ATOM") && !name[4].is_ascii() {
            return Err(line.error("the atom's columns are parted by a special space; use plain ones"));
        }
        return Ok(matches!(&name, b"ANISOU" | b"TER   "));
    }
    if !dialect.is_long_enough(row, line.is_unterminated) {
        return Err(line.error("the atom's x, y and z must be in columns 31 to 54"));
    }
    dialect.push(sites, row).map_err(|message| ReadError::malformed(line.number, message))?;
    sites.serials.extend(request.bonds.then(|| (bonds::serial(dialect.serial(row)), name[0] == b'H')));
    Ok(true)
}

fn read_cell(row: &[u8]) -> Option<Cell> {
    let [a, b, c, alpha, beta, gamma] =
        [6..15, 15..24, 24..33, 33..40, 40..47, 47..54].map(|span| number(columns(row, span)));
    Cell::from_lengths_and_angles([a?, b?, c?], [alpha?, beta?, gamma?])
}
