//! What a reader found out about a frame's particles, before anything is made of it.

use crate::import::particles::column::Values;
use crate::import::particles::frame::Frame;
use crate::import::particles::unit::Unit;

/// A reader keeps such a column, whether or not it was asked for.
pub fn is_mass_column(name: &str) -> bool {
    ["mass", "masses"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// A field of a row that says what the particle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    /// The file's own type.
    Label,
    Name,
    /// A field that the format reserves for the element's symbol.
    Symbol,
    Residue,
}

/// Where a frame's names come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A column that may hold anything: symbols, atom names, atomic numbers or made-up types.
    Labels,
    /// A simulation's numbered types, or none at all.
    TypeIds,
    AtomicNumbers,
    /// A LAMMPS dump's `element` column.
    ElementColumn,
    /// Atoms in residues, in a format whose unit is fixed.
    Residues,
}

/// What a group of particles has in common. A field is empty where the file lacks it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kind {
    /// The file's own type. Formats with residues have none.
    pub label: Option<String>,
    /// The atom's name, or else the label.
    pub name: String,
    pub symbol: String,
    pub residue: String,
}

impl Kind {
    pub fn new(clues: impl IntoIterator<Item = (Clue, String)>, origin: Origin) -> Self {
        let mut kind = Self::default();
        for (clue, value) in clues {
            match clue {
                Clue::Label => kind.label = Some(without_zero_fraction(value)),
                Clue::Name => kind.name = value,
                Clue::Symbol => kind.symbol = value,
                Clue::Residue => kind.residue = value.to_uppercase(),
            }
        }
        if origin != Origin::Residues {
            let unlabelled = || if kind.name.is_empty() { "1".to_owned() } else { kind.name.clone() };
            let label = kind.label.get_or_insert_with(unlabelled);
            if kind.name.is_empty() {
                kind.name.clone_from(label);
            }
        }
        kind
    }
}

/// A table of floats spells type 6 as `6.0` or `6.000e+00`.
fn without_zero_fraction(label: String) -> String {
    let whole = label.parse::<f64>().ok().filter(|value| label.contains('.') && value.fract() == 0.0);
    whole.map_or(label, |value| (value as i64).to_string())
}

#[derive(Debug)]
pub struct Evidence {
    pub origin: Origin,
    /// Distinct, in the order of the rows.
    pub kinds: Vec<Kind>,
    /// Each particle's index into `kinds`.
    pub codes: Vec<u32>,
    /// The unit of length, if the frame states one.
    pub unit: Option<Unit>,
}

/// A frame that has no types or elements yet.
#[derive(Debug)]
pub struct Reading {
    pub frame: Frame,
    pub evidence: Evidence,
}

impl Reading {
    /// Whether the header alone decides, so that no row need be read for that.
    pub fn is_self_evident(&self) -> bool {
        self.evidence.origin == Origin::TypeIds && self.masses().is_none()
    }

    pub(super) fn masses(&self) -> Option<&[f64]> {
        self.frame.columns.iter().find_map(|column| match &column.values {
            Values::Numbers(masses) if is_mass_column(&column.name) => Some(&masses[..]),
            _ => None,
        })
    }

    /// How many particles there are of each kind.
    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.evidence.kinds.len()];
        self.evidence.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }
}
