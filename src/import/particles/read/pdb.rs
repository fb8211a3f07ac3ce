//! Protein Data Bank files, as the archive and as simulation programs write them.

use std::collections::HashMap;

use super::sites::{self, Site, Sites};
use super::text::{Line, Text};
use super::words::{columns, number, text};
use super::{Context, Fault, Want, gro, species};
use crate::import::particles::cell::Cell;
use crate::import::particles::element::Element;
use crate::import::particles::frame::{Frame, ListedBonds};

/// An atom's serial number as it is spelt, since large files turn to hexadecimal or base 36.
pub type Serial = [u8; 5];

/// The last column of an atom's z.
const COORDINATES_END: usize = 54;

pub fn read(source: &mut Text, context: &mut Context, want: &Want) -> Result<Option<Frame>, Fault> {
    let layout = sites::layout(want);
    let mut sites = Sites::new(&layout, want.rows);
    let (mut cell, mut title) = (None, String::new());
    let mut links = Vec::new();
    let (mut is_in_model, mut is_closed) = (false, false);
    while !is_closed {
        sites.take_run(source, context, |part, (), line| take_atom(part, line, want))?;
        let start = source.place();
        let Some(line) = source.line()? else { break };
        if take_atom(&mut sites, line, want)? {
            continue;
        }
        let (row, name) = (line.bytes, record(line.bytes));
        match &name {
            b"CONECT" => links.extend(read_links(row)),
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
    let Some(frame) = sites.finish(source, is_closed, context)? else {
        if !links.is_empty() {
            context.links = links;
        }
        return Ok(None);
    };
    if context.is_first {
        context.cell = cell;
    }
    let bonds = want.bonds.then(|| listed_bonds(&serials, if links.is_empty() { &context.links } else { &links }));
    Ok(Some(Frame { cell: cell.or(context.cell), bonds, attributes: gro::attributes(&title), ..frame }))
}

/// The record's name, in upper case.
fn record(row: &[u8]) -> [u8; 6] {
    std::array::from_fn(|index| row.get(index).map_or(b' ', u8::to_ascii_uppercase))
}

/// Tells whether the line is an atom, which it adds, or one of those that stand among atoms and mean nothing here.
fn take_atom(sites: &mut Sites, line: Line<'_>, want: &Want) -> Result<bool, Fault> {
    let (row, name) = (line.bytes, record(line.bytes));
    if !matches!(&name, [b'A', b'T', b'O', b'M', b' ' | b'\t' | b'0'..=b'9', _] | b"HETATM") {
        return Ok(matches!(&name, b"ANISOU" | b"TER   "));
    }
    if row.len() < COORDINATES_END - if line.is_open { 0 } else { 7 } {
        return Err(line.fault("the atom's x, y and z must be in columns 31 to 54"));
    }
    sites.push(|| site(row)).map_err(|message| Fault::broken(line.number, message))?;
    sites.serials.extend(want.bonds.then(|| (serial(row, 6), name[0] == b'H')));
    Ok(true)
}

fn site(row: &[u8]) -> Site<'_> {
    let (name, residue) = (columns(row, 12..16), columns(row, 17..21));
    // Only a two-letter symbol starts in column 13, unless the name needs all four columns.
    let starts_wide = row[12].is_ascii_alphabetic() && (name.len() < 4 || !row[12].eq_ignore_ascii_case(&b'H'));
    let symbol = Some(columns(row, 76..78)).filter(|symbol| Element::from_symbol(symbol).is_some());
    let symbol = symbol.unwrap_or_else(|| species::symbol_in_name(name, residue, starts_wide));
    let (at, id) = (|span| columns(row, span), columns(row, 5..11));
    let (x, y, z, id) = (at(30..38), at(38..46), at(46..54), id.strip_prefix(b"M").unwrap_or(id).trim_ascii());
    let (residue_id, chain, altloc, occupancy, b_factor) = (at(22..26), at(21..22), at(16..17), at(54..60), at(60..66));
    [symbol, x, y, z, id, name, residue, residue_id, chain, altloc, occupancy, b_factor]
}

fn serial(row: &[u8], start: usize) -> Serial {
    let mut serial = [0; 5];
    serial.iter_mut().zip(columns(row, start..start + 5)).for_each(|(to, from)| *to = *from);
    serial
}

fn read_links(row: &[u8]) -> impl Iterator<Item = [Serial; 2]> {
    [11, 16, 21, 26].into_iter().map(|start| [serial(row, 6), serial(row, start)]).filter(|[_, other]| other[0] != 0)
}

fn read_cell(row: &[u8]) -> Option<Cell> {
    let [a, b, c, alpha, beta, gamma] =
        [6..15, 15..24, 24..33, 33..40, 40..47, 47..54].map(|span| number(columns(row, span)));
    Cell::from_lengths_and_angles([a?, b?, c?], [alpha?, beta?, gamma?])
}

/// `atoms` holds each atom's serial number, and whether it is a HETATM.
fn listed_bonds(atoms: &[(Serial, bool)], links: &[[Serial; 2]]) -> ListedBonds {
    // A serial number that overflowed, or wrapped around, names no single atom.
    let mut places: HashMap<Serial, Option<u32>> = HashMap::new();
    for (index, (serial, _)) in (0..).zip(atoms) {
        places.entry(*serial).and_modify(|place| *place = None).or_insert(Some(index));
    }
    let pair = |[a, b]: &[Serial; 2]| {
        let (a, b) = ((*places.get(a)?)?, (*places.get(b)?)?);
        (a != b).then_some([a.min(b), a.max(b)])
    };
    let mut pairs: Vec<_> = links.iter().filter_map(pair).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut is_listed = vec![false; atoms.len()];
    pairs.as_flattened().iter().for_each(|&atom| is_listed[atom as usize] = true);
    // The archive lists all of a ligand's bonds but none within standard residues. Other writers list every bond.
    let lists_all = is_listed.iter().filter(|&&listed| listed).count() * 2 > atoms.len();
    let is_complete = is_listed.iter().zip(atoms).map(|(&listed, (_, is_hetero))| listed && (lists_all || *is_hetero));
    ListedBonds { pairs, is_complete: is_complete.collect() }
}
