//! Protein Data Bank files, as the archive and as simulation programs write them.

mod atom;
mod bonds;

use std::path::Path;

pub use bonds::Serial;

use super::sites::{self, Sites};
use super::text::{Line, Text};
use super::words::{columns, number, text};
use super::{Context, Fault, Want, title};
use crate::import::particles::cell::Cell;
use crate::import::particles::species::Reading;
use crate::scene::format::extension;

/// The archive numbers its biological assemblies .pdb1, .pdb2 and so on.
pub fn is_assembly_name(path: &Path) -> bool {
    extension(path).strip_prefix("pdb").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// What the records before the atoms say about the models.
#[derive(Default)]
struct Header {
    /// It speaks of a biomolecule, or has the blanked entry code that the archive gives to assemblies.
    names_assembly: bool,
    /// It has operators to build the assembly with, so the file holds something else.
    has_operators: bool,
    is_ensemble: bool,
}

impl Header {
    fn note(&mut self, row: &[u8]) {
        let holds = |word: &str| memchr::memmem::find(row, word.as_bytes()).is_some();
        let is_about_assemblies = row.starts_with(b"REMARK 350");
        self.names_assembly |= is_about_assemblies && holds("BIOMOLECULE")
            || row.starts_with(b"HEADER") && columns(row, 62..66) == b"XXXX";
        self.has_operators |= is_about_assemblies && holds("BIOMT");
        self.is_ensemble |= row.starts_with(b"EXPDTA") && holds("NMR");
    }

    /// Whether the models are copies that make up one structure, and no frames.
    fn is_assembly(&self, context: &Context) -> bool {
        !self.is_ensemble && (context.is_named_as_assembly || self.names_assembly && !self.has_operators)
    }
}

pub fn read(source: &mut Text, context: &mut Context, want: &Want) -> Result<Option<Reading>, Fault> {
    let layout = sites::layout(want);
    let mut sites = Sites::new(&layout, want.rows);
    let (mut cell, mut title) = (None, String::new());
    let mut links = Vec::new();
    let mut header = Header::default();
    let mut model_starts = vec![0];
    let (mut is_in_model, mut is_closed) = (false, false);
    while !is_closed {
        sites.take_run(source, context, |part, (), line| take_atom(part, line, want))?;
        let start = source.place();
        let Some(line) = source.line()? else { break };
        if take_atom(&mut sites, line, want)? {
            continue;
        }
        let (row, name) = (line.bytes, record(line.bytes));
        let joins_models = context.is_first && header.is_assembly(context);
        match &name {
            b"CONECT" => links.extend(bonds::links(row)),
            b"HEADER" | b"EXPDTA" | b"REMARK" if sites.count == 0 => header.note(row),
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
            context.links = std::mem::take(&mut links);
        }
    }
    if is_in_model && !is_closed && (context.is_first || sites.count == 0) {
        return Err(source.cut_short());
    }
    let serials = std::mem::take(&mut sites.serials);
    let Some(mut reading) = sites.finish(source, is_closed, context)? else {
        if !links.is_empty() {
            context.links = links;
        }
        return Ok(None);
    };
    if context.is_first {
        context.cell = cell;
    }
    let frame = &mut reading.frame;
    let links = if links.is_empty() { &context.links } else { &links };
    frame.bonds = want.bonds.then(|| bonds::listed(&serials, &model_starts, links));
    frame.cell = cell.or(context.cell).and_then(|cell| title::in_unit_of_positions(cell, &title));
    frame.attributes = title::attributes(&title);
    // i-PI writes any unit, and says which in braces. Other titles are prose.
    reading.evidence.unit = title.contains('{').then(|| title::unit(&title)).flatten();
    Ok(Some(reading))
}

/// The record's name, in upper case.
fn record(row: &[u8]) -> [u8; 6] {
    std::array::from_fn(|index| row.get(index).map_or(b' ', u8::to_ascii_uppercase))
}

/// Tells whether the line is an atom, which it adds, or one of those that stand among atoms and mean nothing here.
fn take_atom(sites: &mut Sites, line: Line<'_>, want: &Want) -> Result<bool, Fault> {
    let (row, name) = (line.bytes, record(line.bytes));
    if !matches!(&name, [b'A', b'T', b'O', b'M', b' ' | b'\t' | b'0'..=b'9', _] | b"HETATM") {
        if name.starts_with(b"ATOM") && !name[4].is_ascii() {
            return Err(line.fault("the atom's columns are parted by a special space; use plain ones"));
        }
        return Ok(matches!(&name, b"ANISOU" | b"TER   "));
    }
    if row.len() < atom::COORDINATES_END - if line.is_open { 0 } else { 7 } {
        return Err(line.fault("the atom's x, y and z must be in columns 31 to 54"));
    }
    sites.push(|| atom::site(row)).map_err(|message| Fault::broken(line.number, message))?;
    sites.serials.extend(want.bonds.then(|| (bonds::serial(atom::serial(row)), name[0] == b'H')));
    Ok(true)
}

fn read_cell(row: &[u8]) -> Option<Cell> {
    let [a, b, c, alpha, beta, gamma] =
        [6..15, 15..24, 24..33, 33..40, 40..47, 47..54].map(|span| number(columns(row, span)));
    Cell::from_lengths_and_angles([a?, b?, c?], [alpha?, beta?, gamma?])
}
