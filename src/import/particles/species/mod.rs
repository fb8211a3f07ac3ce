//! Whether a file's particles are atoms, and of which elements.
//!
//! Readers only gather [`Evidence`]. `decide` weighs that of a file's first frame once, and its [`Decision`] then gives
//! every frame its types, so that they are the same throughout a film.

mod contacts;
mod decide;
mod evidence;
mod masses;
mod names;

use std::collections::HashMap;

pub(super) use decide::decide;
pub(super) use evidence::{Clue, Evidence, Kind, Origin, Reading, is_mass_column};
use names::Guess;
use rayon::prelude::*;

use super::column::{Column, Labels, Values};
use super::element::Element;
use super::frame::Frame;
use super::unit::Unit;

/// What a file's particles are taken to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Species {
    /// Atoms, with their elements' colours and sizes.
    Atoms,
    /// Beads of a coarse-grained model.
    Beads,
    /// Types that stand for nothing known.
    #[default]
    Plain,
}

/// What was concluded about a file's particles, and why.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conclusion {
    /// It holds for every frame.
    pub species: Species,
    /// A phrase for people to read, which may change between releases.
    pub reason: String,
    /// The unit that the file states, if its lengths were converted from that to ångström.
    pub converted_from: Option<&'static str>,
}

/// How a kind of particle gets its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Plain,
    Beads,
    AtomicNumbers,
    Masses,
    /// `CA` is calcium.
    Symbols,
    /// `CA` is carbon, unless its surroundings say otherwise.
    AtomNames,
    /// Atom names in a file without residues. Types are elements, as they are for a protein in any other format.
    ProteinNames,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Atom(Element),
    VirtualSite,
    Unknown,
}

/// How every frame of one file gets its types, elements and unit.
#[derive(Debug)]
pub(super) struct Decision {
    rule: Rule,
    reason: String,
    /// The names that could be read in two ways, as the first frame settled them.
    settled: HashMap<Kind, Element>,
    /// LAMMPS states it in the first frame alone.
    unit: Option<Unit>,
}

impl Decision {
    pub fn apply(&self, reading: Reading) -> Frame {
        let masses = (self.rule == Rule::Masses).then(|| masses::of_kinds(&reading)).flatten().unwrap_or_default();
        let Reading { mut frame, evidence } = reading;
        let role = |(index, kind)| self.role(kind, masses.get(index).copied());
        let roles = Vec::from_iter(evidence.kinds.iter().enumerate().map(role));
        let names = evidence.kinds.iter().zip(&roles).map(|(kind, &role)| self.type_name(kind, role));
        let names = Vec::from_iter(names);
        let role_of_type: HashMap<String, Role> = names.iter().cloned().zip(roles).collect();

        if self.rule == Rule::ProteinNames && !frame.column_names.iter().any(|name| name == "name") {
            let names = Labels::new(evidence.kinds.into_iter().map(|kind| kind.name).collect(), evidence.codes.clone());
            frame.columns.push(Column { name: "name".to_owned(), values: Values::Labels(names) });
            frame.column_names.push("name".to_owned());
        }
        frame.types = Labels::new(names, evidence.codes);
        for (code, name) in (0..).zip(&frame.types.names) {
            let role = role_of_type[name];
            frame.elements.push(if let Role::Atom(element) = role { Some(element) } else { None });
            frame.virtual_types.extend((role == Role::VirtualSite).then_some(code));
        }

        let species = match self.rule {
            Rule::Plain => Species::Plain,
            Rule::Beads => Species::Beads,
            _ => Species::Atoms,
        };
        // Ångström matter only to atoms, so grains in metres stay so. Nothing but atoms is measured in bohr.
        let unit = evidence.unit.or(self.unit).filter(|&unit| species == Species::Atoms || unit == Unit::Bohr);
        let factor = unit.and_then(Unit::in_angstrom);
        frame.is_in_angstrom |= factor.is_some();
        let factor = factor.filter(|&factor| factor != 1.0);
        factor.into_iter().for_each(|factor| scale_lengths(&mut frame, factor));
        let converted_from = factor.and(unit).map(Unit::name);
        frame.has_beads = species == Species::Beads;
        frame.conclusion = Conclusion { species, reason: self.reason.clone(), converted_from };
        frame
    }

    fn role(&self, kind: &Kind, mass: Option<f64>) -> Role {
        let element = match self.rule {
            Rule::Plain | Rule::Beads => None,
            Rule::AtomicNumbers => names::by_number(kind),
            Rule::Masses => mass.and_then(masses::element),
            _ if names::guess(kind) == Guess::VirtualSite => return Role::VirtualSite,
            Rule::Symbols => names::by_symbol(kind),
            Rule::AtomNames | Rule::ProteinNames => {
                self.settled.get(kind).copied().or_else(|| names::guess(kind).element())
            }
        };
        element.map_or(Role::Unknown, Role::Atom)
    }

    fn type_name(&self, kind: &Kind, role: Role) -> String {
        let own = kind.label.as_ref().unwrap_or(&kind.name);
        let Role::Atom(element) = role else { return if own.is_empty() { "X" } else { own }.to_owned() };
        let is_named_by_element = kind.label.is_none()
            || matches!(self.rule, Rule::AtomicNumbers | Rule::ProteinNames)
            || own.eq_ignore_ascii_case(element.symbol());
        // Deuterium is hydrogen, but people who write it want to tell the two apart.
        let symbol = if kind.symbol.eq_ignore_ascii_case("D") { "D" } else { element.symbol() };
        if is_named_by_element { symbol } else { own }.to_owned()
    }
}

fn scale_lengths(frame: &mut Frame, factor: f64) {
    frame.positions.par_iter_mut().for_each(|position| *position *= factor);
    frame.cell = frame.cell.and_then(|cell| cell.scaled(factor));
    for column in &mut frame.columns {
        let is_a_size = ["radius", "diameter"].iter().any(|name| column.name.eq_ignore_ascii_case(name));
        if let (true, Values::Numbers(sizes)) = (is_a_size, &mut column.values) {
            sizes.iter_mut().for_each(|size| *size *= factor);
        }
    }
}
