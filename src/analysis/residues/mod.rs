//! Residues: which atoms form each, and whether it is an amino acid, a nucleotide, water or something else.

pub(super) mod names;
pub(super) mod templates;

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::TypedFrame;
use super::groups::Groups;
use crate::data::particles::{ColumnValues, Element, Labels};

/// The columns that [`Residues`] and their atoms' names come from.
pub const RESIDUE_COLUMNS: [&str; 8] =
    ["name", "residue", "residue_id", "chain", "segment", "insertion", "altloc", "mol"];

/// A solvated solute has at least this many residues of solvent for each of its own. A crystal has one or two.
const MIN_SOLVATION: usize = 4;

/// What a residue is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResidueClass {
    /// A standard one, a cap, or a modified one within a chain.
    AminoAcid,
    Nucleotide,
    Water,
    Ion,
    Lipid,
    /// A ligand, a cofactor or any other molecule.
    Other,
}

impl ResidueClass {
    pub fn is_polymer(self) -> bool {
        matches!(self, Self::AminoAcid | Self::Nucleotide)
    }
}

/// A frame's residues, in the file's order. Without residues, the molecules of a `mol` column stand in for them, and
/// without that, each particle is one.
#[derive(Clone, Debug)]
pub struct Residues {
    pub groups: Groups,
    /// One for each residue.
    pub classes: Vec<ResidueClass>,
}

impl Residues {
    pub(super) fn new(frame: &TypedFrame) -> Self {
        let columns = ResidueColumns::new(frame);
        let named = Vec::from_iter(columns.residue.iter().flat_map(|it| &it.names).map(|name| class_by_name(name)));
        let by_name = |atom: u32| columns.residue.and_then(|residue| named[residue.codes[atom as usize] as usize]);
        let groups = Groups::new(match frame.particles.column("mol") {
            Some(mol) if columns.keys.is_empty() => numbers_by_molecule(frame, &mol.values),
            _ => numbers_by_runs(frame, &columns, by_name),
        });
        let class = |atoms: &[u32]| match by_name(atoms[0]) {
            // PA is a lipid's tail or protactinium, and CLA is chloride or chlorophyll.
            Some(ResidueClass::Lipid | ResidueClass::Nucleotide | ResidueClass::Ion)
                if atoms.iter().any(|&atom| frame.element(atom as usize).is_some_and(Element::is_metal)) =>
            {
                class_by_atoms(frame, atoms, true)
            }
            // METH is methanol and T44 thyroxine, though their names start as methionine's and water's do.
            Some(ResidueClass::AminoAcid) if !columns.may_be_amino_acid(atoms) => ResidueClass::Other,
            Some(ResidueClass::Water) if atoms.iter().any(|&atom| is_carbon(frame, atom)) => ResidueClass::Other,
            Some(class) => class,
            None => class_by_atoms(frame, atoms, columns.residue.is_some()),
        };
        let mut residues = Self { classes: groups.iter().map(class).collect(), groups };
        residues.adopt_modified(&columns);
        residues
    }

    pub fn class_of(&self, atom: usize) -> ResidueClass {
        self.classes[self.groups.of_member[atom] as usize]
    }

    /// Whether there are chains of amino acids or nucleotides with no bulk of solvent, as in a crystal's asymmetric unit.
    pub fn has_unsolvated_polymer(&self) -> bool {
        let polymer = self.classes.iter().filter(|class| class.is_polymer()).count();
        self.classes.len() - polymer < MIN_SOLVATION * polymer
    }

    /// Makes a residue of an unknown name part of the chain that it continues, if it has that chain's backbone.
    fn adopt_modified(&mut self, columns: &ResidueColumns<'_>) {
        let backbones =
            [(ResidueClass::AminoAcid, ["N", "CA", "C"]), (ResidueClass::Nucleotide, ["C3'", "C4'", "O3'"])];
        let count = self.classes.len();
        let forwards = (1..count).map(|residue| [residue - 1, residue]);
        for [known, unknown] in forwards.chain((1..count).rev().map(|residue| [residue, residue - 1])) {
            let Some((class, backbone)) = backbones.iter().find(|(class, _)| *class == self.classes[known]) else {
                continue;
            };
            let [neighbors, atoms] = [known, unknown].map(|residue| self.groups.members(residue));
            let has = |name: &&str| atoms.iter().any(|&atom| columns.name_of(atom) == *name);
            let is_trace = neighbors.len() == 1 && atoms.len() == 1 && has(&columns.name_of(neighbors[0]));
            if self.classes[unknown] == ResidueClass::Other
                && columns.are_consecutive(neighbors[0], atoms[0])
                && (is_trace || backbone.iter().all(has))
            {
                self.classes[unknown] = *class;
            }
        }
    }
}

/// The columns that tell residues apart.
pub struct ResidueColumns<'a> {
    pub name: Option<&'a Labels>,
    pub residue: Option<&'a Labels>,
    pub altloc: Option<&'a Labels>,
    number: Option<&'a ColumnValues>,
    /// The chain and the segment.
    chains: Vec<&'a ColumnValues>,
    /// Those of which a change starts a residue.
    keys: Vec<&'a ColumnValues>,
}

impl<'a> ResidueColumns<'a> {
    pub fn new(frame: &'a TypedFrame) -> Self {
        let values = |name: &str| frame.particles.column(name).map(|column| &column.values);
        let labels =
            |name: &str| if let Some(ColumnValues::Labels(labels)) = values(name) { Some(labels) } else { None };
        let keys = ["residue_id", "residue", "chain", "segment", "insertion"].into_iter().filter_map(values);
        Self {
            name: labels("name"),
            residue: labels("residue"),
            altloc: labels("altloc"),
            number: values("residue_id"),
            chains: ["chain", "segment"].into_iter().filter_map(values).collect(),
            keys: keys.collect(),
        }
    }

    pub fn name_of(&self, atom: u32) -> &'a str {
        label(self.name, atom)
    }

    pub fn altloc_of(&self, atom: u32) -> &'a str {
        label(self.altloc, atom)
    }

    /// A name of more than three letters needs an α-carbon or a backbone's bead.
    fn may_be_amino_acid(&self, atoms: &[u32]) -> bool {
        label(self.residue, atoms[0]).len() <= 3
            || atoms.iter().any(|&atom| matches!(self.name_of(atom), "CA" | "BB" | ""))
    }

    pub fn are_in_one_chain(&self, a: u32, b: u32) -> bool {
        have_same_values(&self.chains, a, b)
    }

    /// Whether two atoms are in one chain, and no residue's number lies between theirs.
    pub fn are_consecutive(&self, a: u32, b: u32) -> bool {
        let is_next = |numbers: &ColumnValues| (numbers.number(a as usize) - numbers.number(b as usize)).abs() <= 1.0;
        self.are_in_one_chain(a, b) && self.number.is_none_or(is_next)
    }
}

fn label(column: Option<&Labels>, atom: u32) -> &str {
    column.map_or("", |labels| &labels.names[labels.codes[atom as usize] as usize])
}

/// A missing number equals another missing one.
fn have_same_values(columns: &[&ColumnValues], a: u32, b: u32) -> bool {
    columns.iter().all(|column| column.number(a as usize).to_bits() == column.number(b as usize).to_bits())
}

/// Each atom's residue, where a residue is a run of rows.
fn numbers_by_runs(
    frame: &TypedFrame,
    columns: &ResidueColumns<'_>,
    class_by_name: impl Fn(u32) -> Option<ResidueClass>,
) -> Vec<u32> {
    let count = frame.particles.positions.len() as u32;
    let mut numbers = Vec::with_capacity(count as usize);
    let mut firsts: Vec<u32> = Vec::new();
    let mut by_key = HashMap::<Vec<u64>, u32, RandomState>::default();
    let key = |atom: u32| Vec::from_iter(columns.keys.iter().map(|column| column.number(atom as usize).to_bits()));
    let mut indexed = 0;
    let mut start = 0;
    while start < count {
        // Residues 52 and 52A may differ in nothing that is read, and numbers wrap around. Names then repeat.
        let same_code = |column: &Labels, atom: u32| column.codes[atom as usize] == column.codes[start as usize];
        let has_unique_names = class_by_name(start).is_some_and(|it| it.is_polymer() || it == ResidueClass::Water);
        let is_hydrogen = frame.is_hydrogen(start as usize);
        let names = columns.name.filter(|_| has_unique_names && !is_hydrogen);
        let repeats = |atom: u32| {
            names.is_some_and(|it| same_code(it, atom)) && columns.altloc.is_none_or(|it| same_code(it, atom))
        };
        let is_past =
            |&atom: &u32| columns.keys.is_empty() || !have_same_values(&columns.keys, start, atom) || repeats(atom);
        let end = (start + 1..count).find(is_past).unwrap_or(count);

        // Programs that add hydrogens may put them all after the last residue.
        let mut earlier = None;
        if !columns.keys.is_empty() && (start..end).all(|atom| frame.is_hydrogen(atom as usize)) {
            by_key.extend((indexed..firsts.len()).map(|residue| (key(firsts[residue]), residue as u32)));
            indexed = firsts.len();
            earlier = by_key.get(&key(start)).copied();
        }
        numbers.resize(end as usize, earlier.unwrap_or(firsts.len() as u32));
        firsts.extend(earlier.is_none().then_some(start));
        start = end;
    }
    numbers
}

/// LAMMPS writes 0 for a particle that is in no molecule.
fn numbers_by_molecule(frame: &TypedFrame, molecules: &ColumnValues) -> Vec<u32> {
    let mut known = HashMap::<u64, u32, RandomState>::default();
    let mut count = 0;
    let number = |particle: usize| {
        let molecule = molecules.number(particle);
        let is_alone = molecule == 0.0 && matches!(molecules, ColumnValues::Numbers(_));
        let number = if is_alone { count } else { *known.entry(molecule.to_bits()).or_insert(count) };
        count += u32::from(number == count);
        number
    };
    (0..frame.particles.positions.len()).map(number).collect()
}

fn class_by_name(residue: &str) -> Option<ResidueClass> {
    let residue = residue.to_uppercase();
    Some(match &*residue {
        name if names::is_lipid(name) => ResidueClass::Lipid,
        name if names::amino_acid(name).is_some() || name == "UNK" => ResidueClass::AminoAcid,
        name if names::nucleotide(name).is_some() => ResidueClass::Nucleotide,
        name if names::is_water(name) || names::is_water_bead(name) => ResidueClass::Water,
        name if names::is_ion(name) => ResidueClass::Ion,
        _ => return None,
    })
}

fn class_by_atoms(frame: &TypedFrame, atoms: &[u32], has_residues: bool) -> ResidueClass {
    let number = |atom: u32| frame.element(atom as usize).map_or(0, |element| element.number());
    match *atoms {
        [atom] if is_ion(frame, atom) => ResidueClass::Ion,
        [a, b, c] if !has_residues && matches!([a, b, c].map(number), [8, 1, 1] | [1, 8, 1] | [1, 1, 8]) => {
            ResidueClass::Water
        }
        _ => ResidueClass::Other,
    }
}

/// Whether an atom that stands alone is an ion.
fn is_ion(frame: &TypedFrame, atom: u32) -> bool {
    frame.element(atom as usize).is_some_and(|it| it.is_metal() || matches!(it.symbol(), "F" | "Cl" | "Br" | "I"))
}

fn is_carbon(frame: &TypedFrame, atom: u32) -> bool {
    frame.element(atom as usize).is_some_and(|element| element.symbol() == "C")
}
