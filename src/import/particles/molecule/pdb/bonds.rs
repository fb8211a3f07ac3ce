//! `CONECT` records.

use std::collections::HashMap;

use crate::data::particles::{BondCoverage, BondList, BondOrder};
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
    let mut repeats: HashMap<[Serial; 2], usize> = HashMap::new();
    links.iter().for_each(|&link| *repeats.entry(link).or_default() += 1);
    // An atom names its partner twice for a double bond. If all do so, the records themselves were written twice.
    let least = repeats.values().copied().min().filter(|_| repeats.len() > 4).unwrap_or(1);
    let mut partners: HashMap<Serial, Vec<(Serial, BondOrder)>> = HashMap::new();
    for ([atom, other], count) in repeats {
        let order = match count / least {
            2 => BondOrder::Double,
            3 => BondOrder::Triple,
            _ => BondOrder::Single,
        };
        partners.entry(atom).or_default().push((other, order));
    }
    let mut bonds = Vec::new();
    let model_ends = model_starts.iter().copied().skip(1).chain([atoms.len()]);
    for (&start, end) in model_starts.iter().zip(model_ends).filter(|_| !links.is_empty()) {
        // A serial number that overflowed, or wrapped around, names no single atom.
        let mut places: HashMap<Serial, Option<u32>> = HashMap::new();
        for (index, (serial, _)) in (start as u32..).zip(&atoms[start..end]) {
            places.entry(*serial).and_modify(|place| *place = None).or_insert(Some(index));
        }
        for (serial, &place) in &places {
            let bond = |(other, order): &(Serial, BondOrder)| Some(([place?, (*places.get(other)?)?], *order));
            bonds.extend(partners.get(serial).into_iter().flatten().filter_map(bond));
        }
    }
    let list = BondList::new(bonds, BondCoverage::Complete);

    let mut is_listed = vec![false; atoms.len()];
    list.pairs.as_flattened().iter().for_each(|&atom| is_listed[atom as usize] = true);
    // The archive lists all of a ligand's bonds, and of standard residues only their links to others. Other writers
    // list every bond, and so nearly every ATOM.
    let standard = is_listed.iter().zip(atoms).filter(|(_, (_, is_hetero))| !is_hetero);
    let lists_all = 10 * standard.clone().filter(|(listed, _)| **listed).count() > 9 * standard.count();
    let is_complete = is_listed.iter().zip(atoms).map(|(&listed, (_, is_hetero))| listed && (lists_all || *is_hetero));
    BondList { coverage: BondCoverage::Partial(is_complete.collect()), ..list }
}
