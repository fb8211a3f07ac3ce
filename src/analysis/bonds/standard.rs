//! The bonds of amino acids, nucleotides and water, which follow from their atoms' names however strained they are.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::analysis::neighbors::{CellList, SearchError};
use crate::analysis::periodic::MinimumImage;
use crate::analysis::residues::templates;
use crate::analysis::{ResidueClass, ResidueColumns, TypedFrame};
use crate::data::particles::{BondCoverage, BondList, BondOrder, Cell};
use crate::io::memory;

/// In ångström. Programs give atoms that they could not place a position such as 9999.
const LONGEST_IN_RESIDUE: f64 = 4.0;
/// From a hydrogen to its atom. One that is farther off has lost it.
const LONGEST_TO_HYDROGEN: f64 = 2.0;
/// A peptide, phosphodiester or disulfide link. Any longer, and it is a gap in the chain or a contact.
const LONGEST_LINK: f64 = 2.5;
/// The link that closes a ring of residues, which no order of rows vouches for.
const LONGEST_CLOSING_LINK: f64 = 1.8;
/// No standard residue has more atoms, in all its alternate locations.
const MAX_ATOMS: usize = 256;

type Bond = ([u32; 2], BondOrder);

/// The bonds within standard residues and between them. It covers each atom that its name has given a bond.
pub fn standard_bonds(frame: &TypedFrame, cell: Option<Cell>) -> Result<Option<BondList>, SearchError> {
    let Some(search) = NameSearch::new(frame, cell) else { return Ok(None) };
    let count = frame.particles.positions.len();
    memory::claim(3 * count * size_of::<Bond>(), "the bonds")?;
    let residues = (0..frame.residues().groups.count()).into_par_iter().with_min_len(256);
    let within = residues.fold(Vec::new, |mut bonds, residue| {
        search.add_within(residue, &mut bonds);
        bonds
    });
    let mut bonds = within.collect::<Vec<_>>().concat();
    let mut is_named = vec![false; count];
    bonds.iter().flat_map(|(pair, _)| pair).for_each(|&atom| is_named[atom as usize] = true);
    search.add_chain_links(&mut bonds);
    search.add_disulfides(cell, &mut bonds)?;
    Ok((!bonds.is_empty()).then(|| BondList::new(bonds, BondCoverage::Partial(is_named))))
}

struct NameSearch<'a> {
    frame: &'a TypedFrame,
    columns: ResidueColumns<'a>,
    image: MinimumImage,
    /// A code for each name, in the archive's spelling.
    name_codes: HashMap<String, u32>,
    /// Each atom's name, as one of those codes.
    names: Vec<u32>,
    /// For each residue's name, its bonds as pairs of those codes.
    templates: Vec<Vec<Bond>>,
    /// Each atom's index into `templates`.
    residue_codes: &'a [u32],
}

impl<'a> NameSearch<'a> {
    fn new(frame: &'a TypedFrame, cell: Option<Cell>) -> Option<Self> {
        let columns = ResidueColumns::new(frame);
        let (names, residues) = columns.name.zip(columns.residue)?;
        let mut name_codes = HashMap::new();
        // Old files have a star for a prime.
        let code =
            |(name, code): (&String, u32)| *name_codes.entry(name.to_uppercase().replace('*', "'")).or_insert(code);
        let codes = Vec::from_iter(names.names.iter().zip(0..).map(code));
        let coded = |([a, b], order): ([&str; 2], BondOrder)| Some(([*name_codes.get(a)?, *name_codes.get(b)?], order));
        let template = |residue: &String| templates::bonds(&residue.to_uppercase()).filter_map(coded).collect();
        let templates = residues.names.iter().map(template).collect();
        let names = names.codes.iter().map(|&code| codes[code as usize]).collect();
        let image = MinimumImage::new(cell);
        Some(Self { frame, columns, image, name_codes, names, templates, residue_codes: &residues.codes })
    }

    /// The distance between two atoms, which is infinite if they are of different alternate locations.
    fn distance(&self, a: u32, b: u32) -> f64 {
        let [from, to] = [a, b].map(|atom| self.frame.particles.positions[atom as usize]);
        match [a, b].map(|atom| self.columns.altloc_of(atom)) {
            [a, b] if a.is_empty() || b.is_empty() || a == b => self.image.shortest(to - from).length(),
            _ => f64::INFINITY,
        }
    }

    /// Adds a bond from each of `from` that has the first name to each of `to` that has the second.
    fn add_named(&self, from: &[u32], to: &[u32], ([first, second], order): Bond, longest: f64, bonds: &mut Vec<Bond>) {
        for &a in from.iter().filter(|&&atom| self.names[atom as usize] == first) {
            let partners = to.iter().filter(|&&b| self.names[b as usize] == second && self.distance(a, b) <= longest);
            bonds.extend(partners.map(|&b| ([a, b], order)));
        }
    }

    /// The atoms of a residue, unless they are too many for a standard one.
    fn atoms(&self, residue: usize) -> &'a [u32] {
        Some(self.frame.residues().groups.members(residue)).filter(|atoms| atoms.len() <= MAX_ATOMS).unwrap_or_default()
    }

    fn add_within(&self, residue: usize, bonds: &mut Vec<Bond>) {
        let atoms = self.atoms(residue);
        let Some(&first) = atoms.first() else { return };
        let template = &self.templates[self.residue_codes[first as usize] as usize];
        let longest_to_hydrogen = match self.frame.residues().classes[residue] {
            ResidueClass::Water => LONGEST_IN_RESIDUE,
            class if class.is_polymer() && !template.is_empty() => LONGEST_TO_HYDROGEN,
            _ => return,
        };
        template.iter().for_each(|&bond| self.add_named(atoms, atoms, bond, LONGEST_IN_RESIDUE, bonds));
        // Each program has its own names for hydrogens, so each goes to the nearest other atom of its residue.
        let is_heavy = |atom: &&u32| self.frame.element(**atom as usize).is_some_and(|it| !it.is_hydrogen());
        for &hydrogen in atoms.iter().filter(|&&atom| self.frame.is_hydrogen(atom as usize)) {
            let partners = atoms.iter().filter(is_heavy).map(|&atom| (atom, self.distance(hydrogen, atom)));
            let nearest = partners.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 <= longest_to_hydrogen);
            bonds.extend(nearest.map(|(atom, _)| ([atom, hydrogen], BondOrder::Single)));
        }
    }

    /// Adds the peptide and phosphodiester links, and the one that closes a ring of residues.
    fn add_chain_links(&self, bonds: &mut Vec<Bond>) {
        let classes = &self.frame.residues().classes;
        for (class, names) in [(ResidueClass::AminoAcid, ["C", "N"]), (ResidueClass::Nucleotide, ["O3'", "P"])] {
            let [Some(&from), Some(&to)] = names.map(|name| self.name_codes.get(name)) else { continue };
            let link = ([from, to], BondOrder::Single);
            let mut residues =
                (0..classes.len()).filter(|&residue| classes[residue] == class).map(|it| self.atoms(it)).peekable();
            let mut chain_start = None;
            while let Some(atoms) = residues.next() {
                let first = *chain_start.get_or_insert(atoms);
                let before = bonds.len();
                self.add_named(atoms, residues.peek().copied().unwrap_or_default(), link, LONGEST_LINK, bonds);
                if bonds.len() == before {
                    self.add_named(atoms, first, link, LONGEST_CLOSING_LINK, bonds);
                    chain_start = None;
                }
            }
        }
    }

    fn add_disulfides(&self, cell: Option<Cell>, bonds: &mut Vec<Bond>) -> Result<(), SearchError> {
        let Some(&code) = self.name_codes.get("SG") else { return Ok(()) };
        let is_sulfur = |&atom: &u32| {
            self.names[atom as usize] == code
                && self.frame.residues().class_of(atom as usize) == ResidueClass::AminoAcid
        };
        let sulfurs = Vec::from_iter((0..self.names.len() as u32).filter(is_sulfur));
        if sulfurs.len() < 2 {
            return Ok(());
        }
        let positions = Vec::from_iter(sulfurs.iter().map(|&atom| self.frame.particles.positions[atom as usize]));
        let close = CellList::new(&positions, cell, LONGEST_LINK)?.pairs(|_, _| true)?;
        let pairs = close.into_iter().map(|close| close.pair.map(|index| sulfurs[index as usize]));
        bonds.extend(pairs.filter(|&[a, b]| self.distance(a, b).is_finite()).map(|pair| (pair, BondOrder::Single)));
        Ok(())
    }
}
