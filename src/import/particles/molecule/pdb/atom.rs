//! The fields of an `ATOM` or `HETATM` record. A value that overflows its field pushes the later ones along.

use std::ops::Range;

use crate::import::particles::molecule::sites::Site;
use crate::import::particles::parse::words::{columns, next_decimal};

/// The last column of an atom's z.
pub const COORDINATES_END: usize = 54;
const COORDINATES: [Range<usize>; 3] = [30..38, 38..46, 46..COORDINATES_END];
const SERIAL_END: usize = 11;
/// The first column that x can reach back to, which is past the residue's number and insertion code.
const EARLIEST_X: usize = 27;
const DECIMALS: usize = 3;
const X_POINT: usize = COORDINATES[0].end - DECIMALS - 1;

pub fn site(row: &[u8]) -> Site<'_> {
    let shifted = shifted_coordinates(row);
    let overflow = if shifted.is_some() { serial_overflow(row) } else { 0 };
    let [x, y, z] = shifted.unwrap_or(COORDINATES);
    let before = |span: Range<usize>| columns(row, span.start + overflow..span.end + overflow);
    let after =
        |span: Range<usize>| columns(row, span.start + z.end - COORDINATES_END..span.end + z.end - COORDINATES_END);
    let [x, y, z] = [x, y, z.clone()].map(|span| columns(row, span));
    let name = before(12..16);
    let altloc = before(16..17);
    let residue = before(17..21);
    let chain = before(21..22);
    let residue_id = before(22..26);
    let occupancy = after(54..60);
    let b_factor = after(60..66);
    // PDBQT has a partial charge where PDB has a segment's name.
    let symbol = if after(70..76).contains(&b'.') { autodock_symbol(after(76..80)) } else { after(76..78) };
    [symbol, x, y, z, serial(row), name, residue, residue_id, chain, altloc, occupancy, b_factor, &[]]
}

pub fn serial(row: &[u8]) -> &[u8] {
    let serial = columns(row, 5..SERIAL_END + serial_overflow(row));
    serial.strip_prefix(b"M").unwrap_or(serial).trim_ascii()
}

/// By how many digits the serial number runs past its field, into a column that is otherwise blank.
fn serial_overflow(row: &[u8]) -> usize {
    let is_full = row[SERIAL_END] != b' ' && row[SERIAL_END - 5..SERIAL_END].iter().all(u8::is_ascii_digit);
    if is_full { row[SERIAL_END..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count() } else { 0 }
}

/// Where x, y and z are, going by their decimal points, if those show that they are not in their columns.
fn shifted_coordinates(row: &[u8]) -> Option<[Range<usize>; 3]> {
    let has_points_at = |x: usize| row[x] == b'.' && row[x + 8] == b'.' && row[x + 16] == b'.';
    let ends_in_place = row.len() >= COORDINATES_END && row[COORDINATES_END - 1].is_ascii_digit();
    // More decimals than three move the points to the left.
    if ends_in_place && (has_points_at(X_POINT) || (COORDINATES[0].start..X_POINT).any(has_points_at)) {
        return None;
    }
    let point = EARLIEST_X + row[EARLIEST_X..].iter().position(|&byte| byte == b'.')?;
    let digits = row[..point].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let start = point - digits - usize::from(row[..point - digits].ends_with(b"-"));
    let x = next_decimal(row, start, DECIMALS).filter(|_| point < COORDINATES[1].start + DECIMALS)?;
    let y = next_decimal(row, x.end, DECIMALS)?;
    let z = next_decimal(row, y.end, DECIMALS)?;
    // Whatever touches z but a sign or a digit is a slip within the number, which the fixed columns then report.
    row.get(z.end).is_none_or(|&next| next <= b' ' || next == b'-' || next.is_ascii_digit()).then_some([x, y, z])
}

/// AutoDock's types are symbols, but for those that mark aromatic carbons and the partners in hydrogen bonds.
fn autodock_symbol(kind: &[u8]) -> &[u8] {
    match kind {
        b"A" | [b'C', b'G', ..] => b"C",
        b"HD" | b"HS" | b"NA" | b"NS" | b"OA" | b"OS" | b"SA" => &kind[..1],
        // Points that close a ring or stand for water.
        b"W" | b"G" | [b'G', b'0'..=b'9'] => b"EP",
        _ => kind,
    }
}
