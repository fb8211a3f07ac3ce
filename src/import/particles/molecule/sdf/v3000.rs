//! The extended form of a molecule, in free format. Each line starts with `M  V30`, and a `-` at its end continues it.

use super::{Charge, bond_order, ends_molecule};
use crate::data::particles::limits::LINE_BYTES;
use crate::import::particles::ReadError;
use crate::import::particles::molecule::connection_table::{ConnectionTable, expected, whole_number};
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::words::{number, words};

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Atoms,
    Bonds,
    Other,
}

/// Reads from the line after the counts to `M  END`.
pub fn read(source: &mut LineReader, table: &mut ConnectionTable<'_>) -> Result<Vec<Charge>, ReadError> {
    let mut charges = Vec::new();
    let mut statement = Vec::new();
    let mut block = Block::Other;
    let mut announced = [0; 2];
    // Further tables define the groups and templates that the first refers to.
    let mut is_past_molecule = false;
    while let Some(line) = next_statement(source, &mut statement)? {
        let mut rest = words(line.bytes);
        let first = rest.next().unwrap_or_default();
        let is = |word: &[u8], known: &str| word.eq_ignore_ascii_case(known.as_bytes());
        if is_past_molecule {
        } else if is(first, "COUNTS") {
            let counts = rest.next().and_then(whole_number).zip(rest.next().and_then(whole_number));
            announced =
                counts.ok_or_else(|| line.error(expected("the numbers of atoms and bonds", line.bytes)))?.into();
        } else if is(first, "BEGIN") {
            block = match rest.next().unwrap_or_default() {
                name if is(name, "ATOM") => Block::Atoms,
                name if is(name, "BOND") => Block::Bonds,
                _ => Block::Other,
            };
        } else if is(first, "END") {
            block = Block::Other;
            is_past_molecule = rest.next().is_some_and(|name| is(name, "CTAB"));
        } else if block == Block::Atoms {
            let row = table.atom_count + 1;
            table.push_atom(line, || {
                let atom = atom_fields(first, &mut rest);
                let charge = rest.find_map(|word| word.split_at_checked(4).filter(|(key, _)| is(key, "CHG=")));
                charges.extend(charge.and_then(|(_, value)| number(value)).map(|charge| (row, charge)));
                atom.ok_or_else(|| expected("an atom's number, element, x, y and z", line.bytes))
            })?;
        } else if block == Block::Bonds {
            table.push_bond(line, || match [(); 3].map(|()| rest.next().and_then(whole_number)) {
                [Some(kind), Some(a), Some(b)] => Ok(([a, b], Some(bond_order(kind)))),
                _ => Err(expected("a bond's number, type and two atoms", line.bytes)),
            })?;
        }
    }
    let [atoms, bonds] = announced;
    if [table.atom_count, table.bond_count] != announced {
        let found = format!("{} atoms and {} bonds", table.atom_count, table.bond_count);
        let message = format!("the record has {found}, and its COUNTS announce {atoms} and {bonds}");
        return Err(ReadError::malformed(source.position().line - 1, message));
    }
    Ok(charges)
}

fn atom_fields<'a>(first: &[u8], rest: &mut impl Iterator<Item = &'a [u8]>) -> Option<(usize, [&'a [u8]; 4])> {
    let mut symbol = rest.next()?;
    // A search pattern such as `NOT [N,O]` is two words.
    if symbol.ends_with(b"NOT") {
        symbol = rest.next()?;
    }
    Some((whole_number(first)?, [rest.next()?, rest.next()?, rest.next()?, symbol]))
}

/// The next statement with its continuations, less their prefixes. There is none at `M  END`.
fn next_statement<'a>(source: &mut LineReader, statement: &'a mut Vec<u8>) -> Result<Option<Line<'a>>, ReadError> {
    statement.clear();
    loop {
        let line = source.nonblank_line()?;
        if ends_molecule(line.bytes) {
            return Ok(None);
        }
        let after = |rest: &[u8], known: &[u8]| {
            let start = rest.len() - rest.trim_ascii_start().len();
            rest.get(start..start + known.len())?.eq_ignore_ascii_case(known).then_some(start + known.len())
        };
        let prefix = after(line.bytes, b"M").and_then(|first| Some(first + after(&line.bytes[first..], b"V30")?));
        let prefix = prefix.ok_or_else(|| line.error(expected("\"M  V30\" or \"M  END\"", line.bytes)))?;
        let own = line.bytes.get(prefix + 1..).unwrap_or_default().trim_ascii_end();
        statement.extend_from_slice(own.strip_suffix(b"-").unwrap_or(own));
        if statement.len() > LINE_BYTES {
            return Err(line.error(format!("the line is longer than the limit of {} MiB", LINE_BYTES >> 20)));
        }
        if !own.ends_with(b"-") && !statement.trim_ascii().is_empty() {
            return Ok(Some(Line { bytes: statement, number: line.number, is_unterminated: line.is_unterminated }));
        }
    }
}
