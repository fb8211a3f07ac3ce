//! Whether particles are atoms, and of which elements.
//!
//! [`decide`] weighs the names, masses and distances of a trajectory's first frame once. Its [`SpeciesDecision`] then
//! gives every frame its types, so that they are the same throughout a sequence.

mod decide;
mod geometry;
mod masses;
mod names;
mod rows;
mod samples;

use std::collections::HashMap;
use std::sync::OnceLock;

pub(crate) use decide::{decide, is_decided_by_header};
use names::ElementGuess;
use rayon::prelude::*;

use super::TypedFrame;
use crate::data::particles::{
    Column, ColumnValues, Element, Labels, Naming, ParticleKind, Particles, Unit, bounds, is_length_of_shape,
};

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
    /// `CA` is carbon, unless the distances to its neighbours show that it is calcium.
    AtomNames,
    /// Atom names in a file without residues. Types are elements, as they are for a protein in any other format.
    ProteinNames,
}

/// One particle that is a metal ion, while others of its name are atoms of a protein.
#[derive(Debug)]
struct LoneIon {
    row: usize,
    name: String,
    element: Element,
}

/// How every frame of one trajectory gets its types, elements and unit.
#[derive(Debug)]
pub(crate) struct SpeciesDecision {
    rule: ElementRule,
    reason: String,
    /// What the first frame's names stand for, by its distances too.
    resolved: HashMap<ParticleKind, ElementGuess>,
    lone_ions: Vec<LoneIon>,
    /// LAMMPS states it in the first frame alone.
    unit: Option<Unit>,
    /// A unit that the first frame states and its distances rule out.
    refuted_unit: Option<Unit>,
}

impl SpeciesDecision {
    pub fn apply(&self, mut particles: Particles) -> TypedFrame {
        self.set_lone_ions_apart(&mut particles.naming);
        let guesses = self.guesses(&particles);
        let naming = std::mem::take(&mut particles.naming);
        let names = naming.kinds.iter().zip(&guesses).map(|(kind, guess)| self.type_name(kind, guess.element()));
        let names = Vec::from_iter(names);
        let guess_of_type: HashMap<String, ElementGuess> = names.iter().cloned().zip(guesses).collect();

        if self.rule == ElementRule::ProteinNames && !particles.column_names.iter().any(|name| name == "name") {
            let names = Labels::new(naming.kinds.into_iter().map(|kind| kind.name).collect(), naming.codes.clone());
            particles.columns.push(Column { name: "name".to_owned(), values: ColumnValues::Labels(names) });
            particles.column_names.push("name".to_owned());
        }
        let types = Labels::new(names, naming.codes);
        let mut elements = Vec::new();
        let mut virtual_types = Vec::new();
        for (code, name) in (0..).zip(&types.names) {
            let guess = guess_of_type[name];
            elements.push(guess.element());
            virtual_types.extend((guess == ElementGuess::VirtualSite).then_some(code));
        }

        let species = match self.rule {
            ElementRule::Plain => Species::Plain,
            ElementRule::Beads => Species::Beads,
            _ => Species::Atoms,
        };
        let unit = particles.unit.filter(|&unit| Some(unit) != self.refuted_unit).or(self.unit);
        // Ångström matter only to atoms, so grains in metres stay so. Nothing but atoms is measured in bohr.
        let unit = unit.filter(|&unit| species == Species::Atoms || unit == Unit::Bohr);
        let factor = unit.and_then(Unit::in_angstrom);
        particles.is_in_angstrom |= factor.is_some();
        let factor = factor.filter(|&factor| factor != 1.0);
        factor.into_iter().for_each(|factor| scale_lengths(&mut particles, factor));
        let converted_from = factor.and(unit).map(Unit::name);
        let conclusion = Conclusion { species, reason: self.reason.clone(), converted_from };
        let bounds = bounds(&particles.positions);
        TypedFrame {
            particles,
            types,
            elements,
            conclusion,
            virtual_types,
            bounds,
            stored_bounds: bounds,
            spacing: OnceLock::new(),
            residues: OnceLock::new(),
        }
    }

    /// Gives each lone ion a kind that states its element.
    fn set_lone_ions_apart(&self, naming: &mut Naming) {
        let mut new_codes = HashMap::new();
        for ion in &self.lone_ions {
            let Some(code) = naming.codes.get_mut(ion.row) else { continue };
            let kind = naming.kinds[*code as usize].clone();
            if kind.name == ion.name {
                *code = *new_codes.entry(*code).or_insert_with(|| {
                    naming.kinds.push(ParticleKind { symbol: ion.element.symbol().to_owned(), ..kind });
                    naming.kinds.len() as u32 - 1
                });
            }
        }
    }

    /// What each of a frame's kinds is.
    fn guesses(&self, particles: &Particles) -> Vec<ElementGuess> {
        let masses = (self.rule == ElementRule::Masses).then(|| masses::of_kinds(particles)).flatten();
        let guess = |(index, kind): (usize, &ParticleKind)| {
            let by_name = || self.resolved.get(kind).copied().unwrap_or_else(|| names::guess(kind));
            let element = match self.rule {
                ElementRule::Plain | ElementRule::Beads => None,
                ElementRule::AtomicNumbers => names::by_number(kind),
                ElementRule::Masses => masses.as_ref().and_then(|masses| masses::element(masses[index])),
                _ if by_name() == ElementGuess::VirtualSite => return ElementGuess::VirtualSite,
                ElementRule::Symbols => names::by_symbol(kind),
                ElementRule::AtomNames | ElementRule::ProteinNames => by_name().element(),
            };
            element.map_or(ElementGuess::Unknown, ElementGuess::Sure)
        };
        particles.naming.kinds.iter().enumerate().map(guess).collect()
    }

    fn type_name(&self, kind: &ParticleKind, element: Option<Element>) -> String {
        let own = kind.label.as_ref().unwrap_or(&kind.name);
        let Some(element) = element else { return if own.is_empty() { "X" } else { own }.to_owned() };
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
        let is_a_size = ["radius", "diameter"].iter().any(|name| column.name.eq_ignore_ascii_case(name))
            || is_length_of_shape(&column.name);
        if let (true, ColumnValues::Numbers(sizes)) = (is_a_size, &mut column.values) {
            sizes.iter_mut().for_each(|size| *size *= factor);
        }
    }
}
