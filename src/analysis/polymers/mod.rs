//! The chains of proteins and nucleic acids: their residues in order, and the atoms of their backbones.

mod dssp;
mod steady;

use std::ops::Range;

use glam::DVec3;

use super::{ResidueClass, ResidueColumns, TypedFrame};
use crate::data::particles::{ColumnValues, Labels, SECONDARY_STRUCTURE, SecondaryStructure};
use crate::error::OutOfMemory;

pub const CHAIN_NUMBER: &str = "chain_number";
pub const CHAIN_POSITION: &str = "chain_position";
/// The columns that are computed from the chains.
pub const POLYMER_COLUMNS: [&str; 3] = [SECONDARY_STRUCTURE, CHAIN_NUMBER, CHAIN_POSITION];

/// The part that an atom has in a backbone. Of the first five, the first that a residue has stands for it.
#[derive(Clone, Copy)]
enum Role {
    AlphaCarbon,
    Bead,
    Sugar,
    Phosphorus,
    PhosphateBead,
    Nitrogen,
    Carbon,
    Oxygen,
    /// Only the last residue of a chain has one.
    Terminal,
}

impl Role {
    const COUNT: usize = Self::Terminal as usize + 1;

    fn of_name(name: &str) -> Option<Self> {
        Some(match name {
            "CA" => Self::AlphaCarbon,
            "BB" | "BAS" => Self::Bead,
            "C4'" | "C4*" => Self::Sugar,
            "P" => Self::Phosphorus,
            "BB1" => Self::PhosphateBead,
            "N" => Self::Nitrogen,
            "C" => Self::Carbon,
            "O" | "OT1" | "OC1" | "O1" => Self::Oxygen,
            "OXT" | "OT2" | "OC2" | "H3T" => Self::Terminal,
            _ => return None,
        })
    }
}

/// What stands for a residue along its chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceKind {
    AlphaCarbon,
    /// The backbone bead of a coarse-grained amino acid.
    Bead,
    Nucleotide,
}

impl TraceKind {
    /// In ångström. Neighbours in the file that are farther apart have a gap between them.
    pub fn longest_step(self) -> f64 {
        match self {
            Self::AlphaCarbon => 4.5,
            Self::Bead => 5.5,
            Self::Nucleotide => 9.0,
        }
    }
}

/// The atoms of an amino acid's backbone, besides Cα.
#[derive(Clone, Copy, Debug)]
pub struct Peptide {
    pub nitrogen: u32,
    pub carbon: u32,
    pub oxygen: u32,
    /// Proline's nitrogen has none.
    has_hydrogen: bool,
}

/// One residue of a chain.
#[derive(Clone, Copy, Debug)]
pub struct Monomer {
    /// Its index among the frame's residues.
    pub residue: usize,
    /// The atom that stands for it.
    pub trace: u32,
    pub kind: TraceKind,
    pub peptide: Option<Peptide>,
}

/// A frame's chains. They follow from names alone, so they are the same in every frame, and may have gaps.
#[derive(Debug, Default)]
pub struct Polymers {
    pub monomers: Vec<Monomer>,
    /// Each is a range of `monomers`.
    pub chains: Vec<Range<usize>>,
}

impl Polymers {
    pub fn new(frame: &TypedFrame) -> Self {
        let columns = ResidueColumns::new(frame);
        let mut polymers = Self::default();
        let (Some(names), Some(residue_names)) = (columns.name, columns.residue) else { return polymers };
        let roles = Vec::from_iter(names.names.iter().map(|name| Role::of_name(&name.to_uppercase())));
        let numbers = frame.particles.numbers("residue_id");
        let residues = frame.residues();
        let mut has_ended = true;
        for (residue, atoms) in residues.groups.iter().enumerate().filter(|(at, _)| residues.classes[*at].is_polymer())
        {
            // Of alternate locations, the first counts.
            let mut found = [None; Role::COUNT];
            for &atom in atoms.iter().rev() {
                roles[names.codes[atom as usize] as usize].inspect(|&role| found[role as usize] = Some(atom));
            }
            let name = &residue_names.names[residue_names.codes[atoms[0] as usize] as usize];
            let Some(monomer) = Monomer::new(residue, residues.classes[residue], name, &found) else { continue };
            let continues = polymers.monomers.last().is_some_and(|last| {
                let restarts =
                    numbers.is_some_and(|all| all[monomer.trace as usize] <= 1.0 && all[last.trace as usize] > 1.0);
                last.kind == monomer.kind && columns.are_in_one_chain(last.trace, monomer.trace) && !restarts
            });
            let index = polymers.monomers.len();
            match polymers.chains.last_mut().filter(|_| continues && !has_ended) {
                Some(chain) => chain.end += 1,
                None => polymers.chains.push(index..index + 1),
            }
            polymers.monomers.push(monomer);
            has_ended = found[Role::Terminal as usize].is_some();
        }
        polymers
    }

    /// Each monomer's secondary structure in `frame`. With the `usual` one of the frames around it, it holds still.
    pub fn secondary_structure(
        &self,
        frame: &TypedFrame,
        usual: Option<&[SecondaryStructure]>,
    ) -> Result<Vec<SecondaryStructure>, OutOfMemory> {
        let backbone = dssp::Backbone::new(self, &frame.particles);
        let own = backbone.assign()?;
        let usual = usual.filter(|usual| usual.len() == own.len());
        Ok(usual.map(|usual| steady::held(usual, &own, &backbone)).unwrap_or(own))
    }

    /// The secondary structure that most of the `frames` give each monomer, or else coil.
    pub fn usual_structure(
        &self,
        frames: impl Iterator<Item = TypedFrame>,
    ) -> Result<Vec<SecondaryStructure>, OutOfMemory> {
        let votes = frames.map(|frame| self.secondary_structure(&frame, None)).collect::<Result<Vec<_>, _>>()?;
        Ok(steady::majority(&votes))
    }

    /// The values of one of the [`POLYMER_COLUMNS`].
    pub fn column(
        &self,
        name: &str,
        frame: &TypedFrame,
        usual: Option<&[SecondaryStructure]>,
    ) -> Result<ColumnValues, OutOfMemory> {
        let chains = self.chains.iter();
        Ok(match name {
            CHAIN_NUMBER => {
                let names = (1..=self.chains.len()).map(|number| number.to_string()).chain([String::new()]).collect();
                let codes = chains.zip(0..).flat_map(|(chain, code)| chain.clone().map(move |_| code));
                ColumnValues::Labels(Labels::new(names, self.for_atoms(frame, codes, self.chains.len() as u32)))
            }
            CHAIN_POSITION => {
                let along = |count: usize| (0..count).map(move |place| place as f64 / (count - 1).max(1) as f64);
                ColumnValues::Numbers(self.for_atoms(frame, chains.flat_map(|chain| along(chain.len())), f64::NAN))
            }
            _ => {
                let structure = self.secondary_structure(frame, usual)?;
                SecondaryStructure::column(self.for_atoms(frame, structure, SecondaryStructure::Coil))
            }
        })
    }

    /// Spreads each monomer's value over its atoms.
    fn for_atoms<T: Copy>(&self, frame: &TypedFrame, values: impl IntoIterator<Item = T>, otherwise: T) -> Vec<T> {
        let mut all = vec![otherwise; frame.particles.positions.len()];
        for (monomer, value) in self.monomers.iter().zip(values) {
            frame.residues().groups.members(monomer.residue).iter().for_each(|&atom| all[atom as usize] = value);
        }
        all
    }
}

impl Monomer {
    /// `found` has the residue's atom for each role. There is no monomer without one that can stand for it.
    fn new(residue: usize, class: ResidueClass, name: &str, found: &[Option<u32>]) -> Option<Self> {
        let atom = |role: Role| found[role as usize];
        let (trace, kind) = match class {
            ResidueClass::Nucleotide => {
                let trace = [Role::Sugar, Role::Phosphorus, Role::PhosphateBead].into_iter().find_map(atom)?;
                (trace, TraceKind::Nucleotide)
            }
            _ if atom(Role::AlphaCarbon).is_some() => (atom(Role::AlphaCarbon)?, TraceKind::AlphaCarbon),
            _ => (atom(Role::Bead)?, TraceKind::Bead),
        };
        let peptide = || {
            Some(Peptide {
                nitrogen: atom(Role::Nitrogen)?,
                carbon: atom(Role::Carbon)?,
                oxygen: atom(Role::Oxygen)?,
                has_hydrogen: !name.to_uppercase().ends_with("PRO"),
            })
        };
        Some(Self { residue, trace, kind, peptide: peptide().filter(|_| kind == TraceKind::AlphaCarbon) })
    }

    /// Whether the next monomer of its chain is bonded to it, if that one's trace is this `step` away.
    pub fn reaches(&self, step: DVec3) -> bool {
        step.length() <= self.kind.longest_step()
    }
}
