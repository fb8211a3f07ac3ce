//! The usual form of a molecule, in fixed columns. Rows whose spacing was lost are read by their words.

use super::{Charge, bond_order, ends_molecule, ends_record};
use crate::import::particles::ReadError;
use crate::import::particles::molecule::connection_table::{ConnectionTable, expected, whole_number};
use crate::import::particles::parse::lines::LineReader;
use crate::import::particles::parse::words::{columns, number, words};

const COORDINATE_WIDTH: usize = 10;
const NUMBER_WIDTH: usize = 3;

/// Reads from the first atom to `M  END`.
pub fn read(
    source: &mut LineReader,
    table: &mut ConnectionTable<'_>,
    atoms: usize,
    bonds: usize,
    atom_lists: usize,
) -> Result<Vec<Charge>, ReadError> {
    let mut charges = Vec::new();
    for atom in 1..=atoms {
        let line = source.nonblank_line()?;
        table.push_atom(line, || {
            let what = || format!("atom {atom} of the {atoms} that the record announces");
            let ([x, y, z, symbol], code) = atom_fields(line.bytes).ok_or_else(|| expected(&what(), line.bytes))?;
            charges.extend(matches!(code, 1..=3 | 5..=7).then(|| (atom, 4.0 - code as f64)));
            Ok((atom, [x, y, z, symbol]))
        })?;
    }
    for bond in 1..=bonds {
        let line = source.nonblank_line()?;
        table.push_bond(line, || {
            let what = || format!("bond {bond} of the {bonds} that the record announces");
            let [a, b, kind] = leading_numbers(line.bytes).ok_or_else(|| expected(&what(), line.bytes))?;
            Ok(([a, b], Some(bond_order(kind))))
        })?;
    }
    let stated = properties(source, atom_lists)?;
    // A line of charges replaces all those of the atoms' rows.
    Ok(if stated.is_empty() { charges } else { stated })
}

/// An atom's x, y, z and symbol, and the code of its charge.
fn atom_fields(row: &[u8]) -> Option<([&[u8]; 4], usize)> {
    let is_in_columns = (0..3).all(|axis| row.get(axis * COORDINATE_WIDTH + 5) == Some(&b'.'));
    let is_in_columns = is_in_columns && row.get(3 * COORDINATE_WIDTH).is_some_and(u8::is_ascii_whitespace);
    let mut rest = words(&row[if is_in_columns { 3 * COORDINATE_WIDTH } else { 0 }..]);
    let [x, y, z] = match is_in_columns {
        true => [0, 1, 2].map(|axis| columns(row, axis * COORDINATE_WIDTH..(axis + 1) * COORDINATE_WIDTH)),
        false => [rest.next()?, rest.next()?, rest.next()?],
    };
    let symbol = rest.next().filter(|symbol| !symbol[0].is_ascii_digit())?;
    Some(([x, y, z, symbol], rest.nth(1).and_then(whole_number).unwrap_or(0)))
}

/// The numbers at the start of a row. In their columns, those of three digits touch.
pub fn leading_numbers<const N: usize>(row: &[u8]) -> Option<[usize; N]> {
    // A digit and then a blank would be a number that runs out of its column.
    let is_spaced = matches!(row.get(N * NUMBER_WIDTH..), Some([b'0'..=b'9'] | [b'0'..=b'9', b' ', ..]));
    let in_column = |place: usize| {
        let field = row.get(place * NUMBER_WIDTH..(place + 1) * NUMBER_WIDTH).filter(|_| !is_spaced)?;
        whole_number(field.trim_ascii_start())
    };
    let all = |numbers: [Option<usize>; N]| {
        numbers.iter().all(Option::is_some).then(|| numbers.map(Option::unwrap_or_default))
    };
    let mut words = words(row);
    all(std::array::from_fn(in_column)).or_else(|| all(std::array::from_fn(|_| whole_number(words.next()?))))
}

/// Reads the lines after the bonds, and returns the charges that they state.
fn properties(source: &mut LineReader, atom_lists: usize) -> Result<Vec<Charge>, ReadError> {
    let mut charges = Vec::new();
    let mut free_lines = atom_lists;
    // The oldest files have no `M  END`.
    while let Some(line) = source.line_unless(|line| ends_record(line) || line.bytes.starts_with(b">"))? {
        let mut words = words(line.bytes);
        match words.next() {
            None => {}
            _ if ends_molecule(line.bytes) => break,
            _ if free_lines > 0 => free_lines -= 1,
            // An alias or an abbreviation has its text in the next line.
            Some(b"A" | b"G") => free_lines = 1,
            Some(b"M") if words.next() == Some(b"CHG") => {
                words.next();
                while let Some(atom) = words.next() {
                    let charge = whole_number(atom).zip(words.next().and_then(number));
                    charges.push(charge.ok_or_else(|| line.error(expected("atoms with their charges", line.bytes)))?);
                }
            }
            Some([b'0'..=b'9' | b'-', ..]) => {
                return Err(line.error("the record has more atoms or bonds than its fourth line announces"));
            }
            Some(_) => {}
        }
    }
    Ok(charges)
}
