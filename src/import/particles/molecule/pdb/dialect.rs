//! PDB's records serve three formats, which differ in what an atom's row holds.

use super::atom::{self, COORDINATES_END};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::ReadRequest;
use crate::import::particles::molecule::sites::{self, Site, Sites};
use crate::import::particles::parse::table::{RowField, RowLayout};
use crate::import::particles::parse::words::{columns, quoted, words};

/// The longest name of an atom. In a longer word, it touches the residue's.
const LONGEST_NAME: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Pdb,
    /// AutoDock's, with a partial charge and a type at the row's end.
    Pdbqt,
    /// APBS's, with a charge and a radius after the position, and with fields in any columns.
    Pqr,
}

impl Dialect {
    /// The dialect of the first atom's row.
    pub fn of(start: &TextStart<'_>) -> Option<Self> {
        let row =
            start.statements.iter().find(|line| ["ATOM ", "ATOM\t", "HETATM"].iter().any(|it| line.starts_with(it)))?;
        let row = row.as_bytes();
        // An occupancy and a B-factor have two decimals, and stand in their columns.
        let has_occupancy = [57, 63].iter().all(|&point| row.get(point) == Some(&b'.'));
        let is_precise = |word: &&[u8]| word.iter().skip_while(|&&byte| byte != b'.').count() > 3;
        Some(match pqr_row(row) {
            Some((_, ends)) if !has_occupancy && ends.iter().all(is_precise) => Self::Pqr,
            _ if columns(row, 70..76).contains(&b'.') && row.len() > 77 => Self::Pdbqt,
            _ => Self::Pdb,
        })
    }

    pub fn layout(self, request: &ReadRequest) -> RowLayout {
        let label = |name: &str| RowField::Label(name.to_owned());
        let own = match self {
            Self::Pdb => vec![label("segment")],
            Self::Pdbqt => vec![RowField::Optional("charge"), label("atom_type")],
            Self::Pqr => vec![RowField::Required("charge".to_owned()), RowField::Required("radius".to_owned())],
        };
        let shared = sites::fields().take(self.shared_fields());
        RowLayout::new(shared.chain(own), request)
    }

    /// How many of a site's fields it has. PQR's end before the alternate location, and the others' with the B-factor.
    fn shared_fields(self) -> usize {
        if self == Self::Pqr { 11 } else { 14 }
    }

    /// Whether a row has the columns that an atom needs.
    pub fn is_long_enough(self, row: &[u8], is_unterminated: bool) -> bool {
        self == Self::Pqr || row.len() >= COORDINATES_END - if is_unterminated { 0 } else { 7 }
    }

    pub fn serial(self, row: &[u8]) -> &[u8] {
        if self == Self::Pqr { words(past_record(row)).next().unwrap_or_default() } else { atom::serial(row) }
    }

    #[inline]
    pub fn push(self, sites: &mut Sites<'_>, row: &[u8]) -> Result<(), String> {
        sites.push_with(|table| {
            let (site, own) = match self {
                Self::Pdb => (atom::site(row), [columns(row, 72..76), &[][..]]),
                Self::Pdbqt => (atom::site(row), [columns(row, 66..76), columns(row, 76..80)]),
                Self::Pqr => pqr_row(row).ok_or_else(|| {
                    format!("an atom needs its names, x, y, z, a charge and a radius, and this is {}", quoted(row))
                })?,
            };
            table.push(sites::row(site).take(self.shared_fields()).chain(own))
        })
    }
}

/// An atom of a PQR file, with its charge and radius. Wide numbers touch, and then only their columns part them.
fn pqr_row(row: &[u8]) -> Option<(Site<'_>, [&[u8]; 2])> {
    pqr_words(row).or_else(|| {
        let mut rest = words(row.get(COORDINATES_END..).filter(|_| row[34] == b'.' && row[50] == b'.')?);
        let own = [rest.next()?, rest.next()?];
        let mut site = atom::site(&row[..COORDINATES_END]);
        site[0] = rest.next().unwrap_or_default();
        Some((site, own))
    })
}

/// The serial number, the name, the residue, perhaps the chain, the residue's number, five numbers, and perhaps the
/// element.
fn pqr_words(row: &[u8]) -> Option<(Site<'_>, [&[u8]; 2])> {
    let mut all = arrayvec::ArrayVec::<_, 12>::from_iter(words(past_record(row)).take(12));
    let symbol = if all.last()?[0].is_ascii_alphabetic() { all.pop()? } else { &[] };
    let (names, numbers @ &[x, y, z, charge, radius]) = all.split_last_chunk::<5>()?;
    let (id, name, residue, chain, number) = match *names {
        [id, name, residue, chain, number] => (id, name, residue, chain, number),
        // A chain touches a number of four digits.
        [id, name, residue, both] => {
            let (chain, number) = both.split_at(usize::from(both[0].is_ascii_alphabetic()));
            (id, name, residue, chain, number)
        }
        _ => return None,
    };
    let number = number.split_last().filter(|(last, _)| last.is_ascii_alphabetic()).map_or(number, |(_, rest)| rest);
    let is_one_number = |word: &&[u8]| word.iter().filter(|&&byte| byte == b'.').count() <= 1;
    let is_sound = name.len() <= LONGEST_NAME
        && number.last().is_some_and(u8::is_ascii_digit)
        && !number.contains(&b'.')
        && numbers.iter().all(is_one_number);
    is_sound.then_some(([symbol, x, y, z, id, name, residue, number, chain, &[], &[], &[], &[]], [charge, radius]))
}

/// A serial number of five digits touches `HETATM`.
fn past_record(row: &[u8]) -> &[u8] {
    &row[row.iter().take(6).take_while(|byte| byte.is_ascii_alphabetic()).count()..]
}
