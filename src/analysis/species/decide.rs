//! Weighs a frame's columns, residues, names, masses, unit and distances. In doubt, its particles are plain types.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::geometry::{Contact, FrameDistances, NameReading};
use super::names::{self, ElementGuess};
use super::{ElementRule, LoneIon, SpeciesDecision, masses};
use crate::analysis::spacing;
use crate::data::particles::{Element, NameOrigin, ParticleKind, Particles, Unit};

/// In ångström, from a triple bond to a warm diamond. A Lennard-Jones liquid's spacing is just below it.
const CARBON_BONDS: RangeInclusive<f64> = 1.18..=1.7;
/// In ångström. No gas that is simulated atom by atom is thinner.
const MAX_ATOMIC_SPACING: f64 = 1000.0;
/// In ångström, from a virtual site to its atom. A chlorine's lone pair is the furthest.
const MAX_SITE_OFFSET: f64 = 1.7;
/// Names that a reason quotes.
const MAX_QUOTED: usize = 4;

pub fn decide(particles: &Particles) -> SpeciesDecision {
    let refuted_unit = refuted_unit(particles);
    let unit = if refuted_unit.is_some() { Some(Unit::Angstrom) } else { particles.unit };
    let geometry = FrameDistances::new(particles, unit);
    let mut decision = unit_against_atoms(particles).unwrap_or_else(|| {
        let decision = from_names_and_masses(&geometry);
        distances_against_atoms(&geometry, &decision).unwrap_or(decision)
    });
    if let Some(stated) = refuted_unit {
        decision.reason += &format!("; the file speaks of {}, but its distances are in ångström", stated.name());
    }
    SpeciesDecision { unit, refuted_unit, ..decision }
}

/// Whether a frame has neither names nor masses, so that no row need be read to decide.
pub fn is_decided_by_header(particles: &Particles) -> bool {
    particles.naming.origin == NameOrigin::TypeIds && masses::column(particles).is_none()
}

fn because(rule: ElementRule, reason: impl Into<String>) -> SpeciesDecision {
    let reason = reason.into();
    SpeciesDecision { rule, reason, resolved: HashMap::new(), lone_ions: Vec::new(), unit: None, refuted_unit: None }
}

impl SpeciesDecision {
    fn with_guesses(self, kinds: &[ParticleKind], guesses: Vec<ElementGuess>) -> Self {
        Self { resolved: kinds.iter().cloned().zip(guesses).collect(), ..self }
    }
}

fn is_numbered(kind: &ParticleKind) -> bool {
    kind.name.parse::<i64>().is_ok()
}

fn quoted<'a>(kinds: impl IntoIterator<Item = &'a ParticleKind>) -> String {
    let names: indexmap::IndexSet<&str> = kinds.into_iter().map(|kind| &*kind.name).collect();
    let short = |name: &&str| format!("{:?}", String::from_iter(name.chars().take(20)));
    let more = (names.len() > MAX_QUOTED).then(|| "and others".to_owned());
    Vec::from_iter(names.iter().take(MAX_QUOTED).map(short).chain(more)).join(", ")
}

fn no_element_is_called<'a>(kinds: impl IntoIterator<Item = &'a ParticleKind>) -> SpeciesDecision {
    because(ElementRule::Plain, format!("no element is called {}", quoted(kinds)))
}

fn chosen(kinds: &[ParticleKind], is_chosen: impl Fn(usize) -> bool) -> Vec<&ParticleKind> {
    (0..kinds.len()).filter(|&index| is_chosen(index)).map(|index| &kinds[index]).collect()
}

/// The stated unit, if it would put the atoms inside each other and ångström would not. A comment may speak of bohr or
/// atomic units for another reason.
fn refuted_unit(particles: &Particles) -> Option<Unit> {
    let shrinks = |unit: &Unit| unit.in_angstrom().is_some_and(|scale| scale < 1.0);
    let stated = particles.unit.filter(shrinks).filter(|_| particles.naming.origin != NameOrigin::TypeIds)?;
    let guess = |kind| names::by_number(kind).map_or_else(|| names::guess(kind), ElementGuess::Sure);
    let guesses = Vec::from_iter(particles.naming.kinds.iter().map(guess));
    let is_too_small = |unit| FrameDistances::new(particles, Some(unit)).is_mostly_too_near(&guesses);
    (is_too_small(stated) && !is_too_small(Unit::Angstrom)).then_some(stated)
}

/// Decides on plain types if the stated unit rules atoms out. People give elements' names to grains and to model
/// particles, only to get their colours.
fn unit_against_atoms(particles: &Particles) -> Option<SpeciesDecision> {
    let has_elements = matches!(particles.naming.origin, NameOrigin::Residues | NameOrigin::AtomicNumbers);
    let unit = particles.unit.filter(|_| !has_elements && !is_decided_by_header(particles))?;
    let is_too_coarse = |scale: f64| scale > 1.0 && spacing(&particles.positions) * scale > MAX_ATOMIC_SPACING;
    if unit == Unit::Reduced {
        return Some(because(ElementRule::Plain, "the file is in reduced units, which have no elements"));
    }
    let reason = || format!("the file is in {}, and its particles are too far apart for atoms", unit.name());
    unit.in_angstrom().is_some_and(is_too_coarse).then(|| because(ElementRule::Plain, reason()))
}

/// Decides against atoms if the distances do not suit the elements, in a file that states no unit.
fn distances_against_atoms(geometry: &FrameDistances, decision: &SpeciesDecision) -> Option<SpeciesDecision> {
    if geometry.particles.naming.origin == NameOrigin::Symbols {
        return None;
    }
    let guesses = decision.guesses(geometry.particles);
    let names = || quoted(chosen(geometry.kinds(), |index| guesses[index].element().is_some()));
    if geometry.is_crowded(&guesses) {
        return Some(because(ElementRule::Plain, format!("{} are too close together to be atoms", names())));
    }
    let reason = || format!("{} form chains, and are too far apart to be bonded atoms", names());
    geometry.is_unbonded_chains(&guesses).then(|| because(ElementRule::Beads, reason()))
}

fn from_names_and_masses(geometry: &FrameDistances) -> SpeciesDecision {
    let by_names = match geometry.particles.naming.origin {
        NameOrigin::Residues => from_residues(geometry),
        NameOrigin::AtomicNumbers => because(ElementRule::AtomicNumbers, "the file gives atomic numbers"),
        NameOrigin::Symbols => because(ElementRule::Symbols, "the file names each atom's element"),
        NameOrigin::TypeIds => because(ElementRule::Plain, "there are no names or masses that could tell elements"),
        NameOrigin::ElementColumn => from_element_column(geometry),
        NameOrigin::Labels if geometry.kinds().iter().all(is_numbered) => from_numbers(geometry),
        NameOrigin::Labels => from_labels(geometry),
    };
    let is_in_doubt = matches!(by_names.rule, ElementRule::Plain | ElementRule::AtomNames);
    if is_in_doubt && masses::name_elements(geometry.particles) {
        return because(ElementRule::Masses, "each type's mass is that of an element");
    }
    by_names
}

/// LAMMPS calls every type carbon until it is told otherwise.
fn from_element_column(geometry: &FrameDistances) -> SpeciesDecision {
    let kinds = geometry.kinds();
    if kinds.iter().any(|kind| kind.name != "C") {
        let mut decision = from_labels(geometry);
        if decision.rule == ElementRule::Symbols {
            "the file has an element column".clone_into(&mut decision.reason);
        }
        return decision;
    }
    let contacts = if kinds.len() == 1 { geometry.contacts(0, &[ElementGuess::Unknown]) } else { Vec::new() };
    if 2 * contacts.iter().filter(|contact| CARBON_BONDS.contains(&contact.distance)).count() > contacts.len() {
        return because(ElementRule::Symbols, "the element column says carbon, and the distances are carbon's");
    }
    because(ElementRule::Plain, "the element column holds only C, which LAMMPS writes until it is told the elements")
}

/// Types 1, 2 and 3 are far likelier than hydrogen, helium and lithium.
fn from_numbers(geometry: &FrameDistances) -> SpeciesDecision {
    let elements: Option<Vec<Element>> = geometry.kinds().iter().map(names::by_number).collect();
    let are_not_a_count = |elements: &Vec<Element>| {
        elements.iter().all(|element| element.number() != 2 && element.is_natural())
            && elements.iter().any(|element| element.number() >= 6)
    };
    let Some(elements) = elements.filter(are_not_a_count) else {
        let reason = "the types are numbers that look like a count, and not like atomic numbers";
        return because(ElementRule::Plain, reason);
    };
    let guesses = Vec::from_iter(elements.iter().copied().map(ElementGuess::Sure));
    let fits = |(index, element): (usize, Element)| {
        let contacts = geometry.contacts(index, &guesses);
        let fits =
            |it: &Contact| if element.is_organic() { it.is_bond(element) } else { !it.is_too_near(Some(element)) };
        contacts.is_empty() || contacts.iter().any(fits)
    };
    if elements.into_iter().enumerate().all(fits) {
        return because(ElementRule::AtomicNumbers, "the types are atomic numbers, and the distances agree");
    }
    because(ElementRule::Plain, "the types could be atomic numbers, but the distances are not those elements'")
}

/// Names with no residues, which may be symbols, atom names, a force field's types or anything else.
fn from_labels(geometry: &FrameDistances) -> SpeciesDecision {
    let kinds = geometry.kinds();
    let mut guesses = names::guesses(kinds);
    if guesses.iter().all(|guess| guess.element().is_none())
        && !kinds.iter().any(|kind| names::by_symbol(kind).is_some() || names::suggests_a_bead(kind))
    {
        return no_element_is_called(kinds);
    }
    geometry.find_virtual_sites(&mut guesses);
    let is_site = Vec::from_iter(guesses.iter().map(|&guess| guess == ElementGuess::VirtualSite));
    let is_odd = |index: usize| {
        names::by_symbol(&kinds[index]).is_none() && !is_site[index] && !names::is_placeholder(&kinds[index])
    };
    let odd = chosen(kinds, is_odd);
    if !odd.is_empty()
        && kinds.iter().any(names::suggests_a_bead)
        && let Some(decision) = beads(geometry, &guesses, |_| true)
    {
        return decision;
    }
    let is_loose_site = |index: usize| {
        let contacts = if is_site[index] { geometry.contacts(index, &guesses) } else { Vec::new() };
        contacts.iter().map(|it| it.distance).reduce(f64::min) > Some(MAX_SITE_OFFSET)
    };
    if (0..kinds.len()).any(is_loose_site) {
        return no_element_is_called(chosen(kinds, is_loose_site));
    }
    if kinds.iter().all(|kind| kind.name == "CA") {
        return because(ElementRule::Plain, "\"CA\" alone may be calcium, or the α-carbons of a protein");
    }

    let is_spelt_as_a_symbol = |kind: &ParticleKind| names::by_symbol(kind).is_some_and(|it| it.symbol() == kind.name);
    let is_doubtful = |index: usize| !odd.is_empty() || kinds.len() > 1 && !is_spelt_as_a_symbol(&kinds[index]);
    let readings = geometry.resolve(&mut guesses, is_doubtful);
    let read_as = |reading| chosen(kinds, |index| readings[index] == Some(reading));
    let unknown = chosen(kinds, |index| is_odd(index) && guesses[index] == ElementGuess::Unknown);
    // Among A, B and C, or H for head and T for tail, a letter that happens to be a symbol means nothing.
    if unknown.iter().any(|kind| names::letters(&kind.name).len() == 1) || unknown.len() == kinds.len() {
        return no_element_is_called(odd);
    }
    if readings.contains(&Some(NameReading::Neither)) {
        let names = quoted(read_as(NameReading::Neither));
        return because(ElementRule::Plain, format!("the distances fit no element that {names} could stand for"));
    }
    let by_initial = read_as(NameReading::Initial);
    if odd.is_empty() && by_initial.is_empty() {
        return because(ElementRule::Symbols, "the names are element symbols").with_guesses(kinds, guesses);
    }
    let are_atom_names = !by_initial.is_empty() || unknown.len() < odd.len();
    let elements = HashSet::<_>::from_iter(guesses.iter().filter_map(|guess| Some(guess.element()?.number())));
    let is_consistent = if are_atom_names { elements.len() > 1 && unknown.is_empty() } else { !elements.is_empty() };
    if !is_consistent || !geometry.is_mostly_bonded(&guesses) {
        let disagreement = || because(ElementRule::Plain, "the names and the distances disagree");
        return if odd.is_empty() { disagreement() } else { no_element_is_called(odd) };
    }
    if !are_atom_names {
        let reason = format!("the names are element symbols but for {}, and the distances agree", quoted(odd));
        return because(ElementRule::Symbols, reason).with_guesses(kinds, guesses);
    }
    let examples = quoted(by_initial.into_iter().chain(odd));
    let reason = format!("{examples} are atom names that tell their elements, and the distances agree");
    let decision = because(ElementRule::AtomNames, reason).with_guesses(kinds, guesses);
    let has_name = |name: &str| kinds.iter().any(|kind| kind.name == name);
    if geometry.particles.naming.origin == NameOrigin::Labels && ["N", "CA", "C"].into_iter().all(has_name) {
        let lone_ions = lone_ions(geometry, &readings);
        return SpeciesDecision { rule: ElementRule::ProteinNames, lone_ions, ..decision };
    }
    decision
}

/// The metal ions that share their names with atoms of a protein.
fn lone_ions(geometry: &FrameDistances, readings: &[Option<NameReading>]) -> Vec<LoneIon> {
    let kinds = geometry.kinds();
    let metal = |(kind, reading): (&ParticleKind, &Option<NameReading>)| {
        names::by_symbol(kind).filter(|element| element.is_metal() && *reading == Some(NameReading::Initial))
    };
    let metals = Vec::from_iter(kinds.iter().zip(readings).map(metal));
    let ion = |row: usize| {
        let kind = geometry.particles.naming.codes[row] as usize;
        Some(LoneIon { row, name: kinds[kind].name.clone(), element: metals[kind]? })
    };
    geometry.lone_ions(&Vec::from_iter(metals.iter().map(Option::is_some))).into_iter().filter_map(ion).collect()
}

/// PDB, mmCIF and GRO.
fn from_residues(geometry: &FrameDistances) -> SpeciesDecision {
    let kinds = geometry.kinds();
    if let Some(kind) = kinds.iter().find(|kind| names::is_surely_a_bead(kind)) {
        return because(ElementRule::Beads, format!("{:?} in residue {:?} is a bead's name", kind.name, kind.residue));
    }
    let mut guesses = names::guesses(kinds);
    geometry.find_virtual_sites(&mut guesses);
    let is_explained = |kind: &ParticleKind| names::stated(kind).is_some() || names::is_in_standard_residue(kind);
    let has_explained = kinds.iter().any(is_explained);
    let has_bead_names = kinds.iter().any(names::suggests_a_bead);
    let is_scattered = !geometry.rows().have_even_steps();
    let is_suspect = |index: usize| {
        let kind = &kinds[index];
        // An ion, a marker beside a protein and an atom of a gas have symbols for names, and no bonds.
        let may_be_free = Element::from_symbol(kind.name.as_bytes()).is_some_and(|element| {
            let is_gas = element.is_organic() && (is_scattered || names::letters(&kind.residue) == kind.name);
            kind.name.len() == 2 || has_explained || is_gas
        });
        let needs_bonds = guesses[index].element().is_none_or(names::forms_molecules);
        has_bead_names || needs_bonds && !may_be_free && !is_explained(kind)
    };
    if let Some(decision) = beads(geometry, &guesses, is_suspect) {
        return decision;
    }

    // In a trace of a protein, the α-carbon of an unusual residue has no bonds to show what it is.
    let mut in_protein = kinds.iter().filter(|kind| kind.residue == "UNK" || names::is_in_amino_acid(kind)).peekable();
    let is_trace = in_protein.peek().is_some() && in_protein.all(|kind| kind.name == "CA");
    let readings = geometry.resolve(&mut guesses, |index| !(is_trace && kinds[index].name == "CA"));
    let is_unknown = |index: usize| guesses[index] == ElementGuess::Unknown;
    if !has_explained && geometry.fraction_of_kinds(is_unknown) >= 0.25 {
        return no_element_is_called(chosen(kinds, is_unknown));
    }
    let reason = match kinds.iter().filter(|kind| names::stated(kind).is_some()).count() {
        stated if stated == kinds.len() => "the file has an element column",
        0 if readings.iter().all(Option::is_none) => "their names and residues tell their elements",
        0 => "their names, residues and distances tell their elements",
        _ => "the file has an element column, and names, residues and distances fill its gaps",
    };
    because(ElementRule::AtomNames, reason).with_guesses(kinds, guesses)
}

/// They are beads if most particles are of suspect kinds, and too far from any other to be bonded atoms.
fn beads(
    geometry: &FrameDistances,
    guesses: &[ElementGuess],
    is_suspect: impl Fn(usize) -> bool,
) -> Option<SpeciesDecision> {
    let kinds = geometry.kinds();
    // A name of two letters is a bead's only if it is too far off for the larger of its readings too.
    let largest = |(kind, &guess): (&ParticleKind, &ElementGuess)| match guess {
        ElementGuess::Either { .. } if kind.name.starts_with("SC") => ElementGuess::Unknown,
        ElementGuess::Either { initial, .. } if initial.is_organic() && names::letters(&kind.name).len() > 2 => guess,
        ElementGuess::Either { symbol, .. } => ElementGuess::Sure(symbol),
        _ => guess,
    };
    let guesses = Vec::from_iter(kinds.iter().zip(guesses).map(largest));
    let is_unbonded = |index: usize| {
        let contacts = if is_suspect(index) { geometry.contacts(index, &guesses) } else { Vec::new() };
        2 * contacts.iter().filter(|contact| contact.is_apart(guesses[index].element())).count() > contacts.len()
    };
    let reason = || format!("{} are too far apart to be bonded atoms", quoted(chosen(kinds, is_unbonded)));
    (geometry.fraction_of_kinds(is_unbonded) > 0.5).then(|| because(ElementRule::Beads, reason()))
}
