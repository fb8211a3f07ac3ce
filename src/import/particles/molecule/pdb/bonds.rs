//! `CONECT` records.

use std::collections::HashMap;

use crate::data::particles::{BondCoverage, BondList};
use crate::import::particles::parse::words::columns;

/// An atom's serial number as it is written, since large files turn to hexadecimal or base 36.
pub type Serial = [u8; 8];

pub fn serial(written: &[u8]) -> Serial {
    std::array::from_fn(|index| written.get(index).copied().unwrap_or(0))
}

pub fn links(row: &[u8]) -> impl Iterator<Item = [Serial; 2]> {
    let at = |start: usize| serial(columns(row, start..start + 5));
    [11, 16, 21, 26].into_iter().map(move |start| [at(6), at(start)]).filter(|[_, other]| other[0] != 0)
}

/// `atoms` holds each atom's serial number, and whether it is a HETATM. The links hold within each model.
pub fn listed(atoms: &[(Serial, bool)], model_starts: &[usize], links: &[[Serial; 2]]) -> BondList {
    let mut partners: HashMap<Serial, Vec<Serial>> = HashMap::new();
    links.iter().for_each(|&[atom, other]| partners.entry(atom).or_default().push(other));
    for others in partners.values_mut() {
        others.sort_unstable();
        others.dedup();
    }
    let mut pairs = Vec::new();
    let model_ends = model_starts.iter().copied().skip(1).chain([atoms.len()]);
    for (&start, end) in model_starts.iter().zip(model_ends).filter(|_| !links.is_empty()) {
        // A serial number that overflowed, or wrapped around, names no single atom.
        let mut places: HashMap<Serial, Option<u32>> = HashMap::new();
        for (index, (serial, _)) in (start as u32..).zip(&atoms[start..end]) {
            places.entry(*serial).and_modify(|place| *place = None).or_insert(Some(index));
        }
        for (serial, &place) in &places {
            let others = partners.get(serial).into_iter().flatten().filter_map(|other| *places.get(other)?);
            let pair = |other: u32| place.filter(|&atom| atom != other).map(|atom| [atom.min(other), atom.max(other)]);
            pairs.extend(others.filter_map(pair));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();

    let mut is_listed = vec![false; atoms.len()];
    pairs.as_flattened().iter().for_each(|&atom| is_listed[atom as usize] = true);
    // The archive lists all of a ligand's bonds, and of standard residues only their links to others. Other writers
    // list every bond, and so nearly every ATOM.
    let standard = is_listed.iter().zip(atoms).filter(|(_, (_, is_hetero))| !is_hetero);
    let lists_all = 10 * standard.clone().filter(|(listed, _)| **listed).count() > 9 * standard.count();
    let is_complete = is_listed.iter().zip(atoms).map(|(&listed, (_, is_hetero))| listed && (lists_all || *is_hetero));
    BondList { pairs, coverage: BondCoverage::Partial(is_complete.collect()) }
}
