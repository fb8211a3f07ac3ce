//! Whether particles are atoms, and of which elements.
//!
//! [`decide`] weighs the names, masses and distances of a trajectory's first frame once. Its [`SpeciesDecision`] then
//! gives every frame its types, so that they are the same throughout a sequence.

mod contacts;
mod decide;
mod masses;
mod names;

use std::collections::HashMap;
use std::sync::OnceLock;

pub(crate) use decide::{decide, is_decided_by_header};
use names::ElementGuess;
use rayon::prelude::*;

use super::TypedFrame;
use crate::data::particles::{Column, ColumnValues, Element, Labels, ParticleKind, Particles, Unit, bounds};

/// What a model's particles are taken to be.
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

/// What was concluded about a model's particles, and why.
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
enum ElementRule {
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

/// What one kind of particle is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Identity {
    Atom(Element),
    VirtualSite,
    Unknown,
}

/// How every frame of one trajectory gets its types, elements and unit.
#[derive(Debug)]
pub(crate) struct SpeciesDecision {
    rule: ElementRule,
    reason: String,
    /// The names that could be read in two ways, as the first frame resolved them.
    resolved: HashMap<ParticleKind, Element>,
    /// LAMMPS states it in the first frame alone.
    unit: Option<Unit>,
}

impl SpeciesDecision {
    pub fn apply(&self, mut particles: Particles) -> TypedFrame {
        let masses =
            (self.rule == ElementRule::Masses).then(|| masses::of_kinds(&particles)).flatten().unwrap_or_default();
        let naming = std::mem::take(&mut particles.naming);
        let identity = |(index, kind)| self.identity(kind, masses.get(index).copied());
        let identities = Vec::from_iter(naming.kinds.iter().enumerate().map(identity));
        let names = naming.kinds.iter().zip(&identities).map(|(kind, &identity)| self.type_name(kind, identity));
        let names = Vec::from_iter(names);
        let identity_of_type: HashMap<String, Identity> = names.iter().cloned().zip(identities).collect();

        if self.rule == ElementRule::ProteinNames && !particles.column_names.iter().any(|name| name == "name") {
            let names = Labels::new(naming.kinds.into_iter().map(|kind| kind.name).collect(), naming.codes.clone());
            particles.columns.push(Column { name: "name".to_owned(), values: ColumnValues::Labels(names) });
            particles.column_names.push("name".to_owned());
        }
        let types = Labels::new(names, naming.codes);
        let mut elements = Vec::new();
        let mut virtual_types = Vec::new();
        for (code, name) in (0..).zip(&types.names) {
            let identity = identity_of_type[name];
            elements.push(if let Identity::Atom(element) = identity { Some(element) } else { None });
            virtual_types.extend((identity == Identity::VirtualSite).then_some(code));
        }

        let species = match self.rule {
            ElementRule::Plain => Species::Plain,
            ElementRule::Beads => Species::Beads,
            _ => Species::Atoms,
        };
        // Ångström matter only to atoms, so grains in metres stay so. Nothing but atoms is measured in bohr.
        let unit = particles.unit.or(self.unit).filter(|&unit| species == Species::Atoms || unit == Unit::Bohr);
        let factor = unit.and_then(Unit::in_angstrom);
        particles.is_in_angstrom |= factor.is_some();
        let factor = factor.filter(|&factor| factor != 1.0);
        factor.into_iter().for_each(|factor| scale_lengths(&mut particles, factor));
        let converted_from = factor.and(unit).map(Unit::name);
        let conclusion = Conclusion { species, reason: self.reason.clone(), converted_from };
        let bounds = bounds(&particles.positions);
        TypedFrame { particles, types, elements, conclusion, virtual_types, bounds, spacing: OnceLock::new() }
    }

    fn identity(&self, kind: &ParticleKind, mass: Option<f64>) -> Identity {
        let element = match self.rule {
            ElementRule::Plain | ElementRule::Beads => None,
            ElementRule::AtomicNumbers => names::by_number(kind),
            ElementRule::Masses => mass.and_then(masses::element),
            _ if names::guess(kind) == ElementGuess::VirtualSite => return Identity::VirtualSite,
            ElementRule::Symbols => names::by_symbol(kind),
            ElementRule::AtomNames | ElementRule::ProteinNames => {
                self.resolved.get(kind).copied().or_else(|| names::guess(kind).element())
            }
        };
        element.map_or(Identity::Unknown, Identity::Atom)
    }

    fn type_name(&self, kind: &ParticleKind, identity: Identity) -> String {
        let own = kind.label.as_ref().unwrap_or(&kind.name);
        let Identity::Atom(element) = identity else { return if own.is_empty() { "X" } else { own }.to_owned() };
        let is_named_by_element = kind.label.is_none()
            || matches!(self.rule, ElementRule::AtomicNumbers | ElementRule::ProteinNames)
            || own.eq_ignore_ascii_case(element.symbol());
        // Deuterium is hydrogen, but people who write it want to tell the two apart.
        let symbol = if kind.symbol.eq_ignore_ascii_case("D") { "D" } else { element.symbol() };
        if is_named_by_element { symbol } else { own }.to_owned()
    }
}

fn scale_lengths(particles: &mut Particles, factor: f64) {
    particles.positions.par_iter_mut().for_each(|position| *position *= factor);
    particles.cell = particles.cell.and_then(|cell| cell.scaled(factor));
    for column in &mut particles.columns {
        let is_a_size = ["radius", "diameter"].iter().any(|name| column.name.eq_ignore_ascii_case(name));
        if let (true, ColumnValues::Numbers(sizes)) = (is_a_size, &mut column.values) {
            sizes.iter_mut().for_each(|size| *size *= factor);
        }
    }
}
