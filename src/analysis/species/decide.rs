//! Weighs a frame's columns, residues, names, masses, unit and distances. In doubt, its particles are plain types.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::contacts::{self, Contact, UNKNOWN_RADIUS};
use super::names::{self, ElementGuess};
use super::{ElementRule, SpeciesDecision, masses};
use crate::analysis::spacing;
use crate::data::particles::{Element, NameOrigin, ParticleKind, Particles, Unit};

/// In ångström, from a triple bond to a warm diamond. A Lennard-Jones liquid's spacing is just below it.
const CARBON_BONDS: RangeInclusive<f64> = 1.18..=1.7;
/// In ångström. No gas that is simulated atom by atom is thinner.
const MAX_ATOMIC_SPACING: f64 = 1000.0;
/// In ångström: how much longer than the sum of its covalent radii a bond within a molecule may be.
const MOLECULAR_BOND_TOLERANCE: f64 = 0.15;
/// In ångström. Larger atoms are metals, whose distances to carbon and to cobalt, say, are much alike.
const MAX_NONMETAL_RADIUS: f64 = 1.22;
/// In ångström, from a virtual site to its atom. A chlorine's lone pair is the furthest.
const MAX_SITE_OFFSET: f64 = 1.7;
/// Names that a reason quotes.
const MAX_QUOTED: usize = 4;

pub fn decide(particles: &Particles) -> SpeciesDecision {
    let by_names = match (particles.naming.origin, unit_against_atoms(particles)) {
        (NameOrigin::Residues, _) => from_residues(particles),
        (NameOrigin::AtomicNumbers, _) => because(ElementRule::AtomicNumbers, "the file gives atomic numbers"),
        (_, Some(decision)) => return SpeciesDecision { unit: particles.unit, ..decision },
        (NameOrigin::TypeIds, _) => {
            because(ElementRule::Plain, "the file has no names or masses that could tell elements")
        }
        (NameOrigin::ElementColumn, _) => from_element_column(particles),
        (NameOrigin::Labels, _) if particles.naming.kinds.iter().all(is_numbered) => from_numbers(particles),
        (NameOrigin::Labels, _) => from_labels(particles),
    };
    let is_in_doubt = matches!(by_names.rule, ElementRule::Plain | ElementRule::AtomNames);
    let by_masses = || because(ElementRule::Masses, "each type's mass is that of an element");
    let decision = if is_in_doubt && masses::name_elements(particles) { by_masses() } else { by_names };
    SpeciesDecision { unit: particles.unit, ..decision }
}

/// Whether a frame has neither names nor masses, so that no row need be read to decide.
pub fn is_decided_by_header(particles: &Particles) -> bool {
    particles.naming.origin == NameOrigin::TypeIds && masses::column(particles).is_none()
}

fn because(rule: ElementRule, reason: impl Into<String>) -> SpeciesDecision {
    SpeciesDecision { rule, reason: reason.into(), resolved: HashMap::new(), unit: None }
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

/// Decides on plain types if the stated unit rules atoms out. People give elements' names to grains and to model
/// particles, only to get their colours.
fn unit_against_atoms(particles: &Particles) -> Option<SpeciesDecision> {
    let unit = particles.unit.filter(|_| !is_decided_by_header(particles))?;
    let is_too_coarse = |factor: f64| factor > 1.0 && spacing(&particles.positions) * factor > MAX_ATOMIC_SPACING;
    if unit == Unit::Reduced {
        return Some(because(ElementRule::Plain, "the file is in reduced units, which have no elements"));
    }
    let reason = || format!("the file is in {}, and its particles are too far apart for atoms", unit.name());
    unit.in_angstrom().is_some_and(is_too_coarse).then(|| because(ElementRule::Plain, reason()))
}

/// Decides from a dump's `element` column, in which LAMMPS calls every type carbon until it is told otherwise.
fn from_element_column(particles: &Particles) -> SpeciesDecision {
    let kinds = &particles.naming.kinds;
    if kinds.iter().any(|kind| kind.name != "C") {
        let decision = from_labels(particles);
        let is_plain_symbols = decision.rule == ElementRule::Symbols;
        return if is_plain_symbols {
            because(ElementRule::Symbols, "the file has an element column")
        } else {
            decision
        };
    }
    let contacts = contacts::measure(particles, &vec![ElementGuess::Unknown; kinds.len()], |_| kinds.len() == 1);
    if contacts.iter().flatten().any(|contact| CARBON_BONDS.contains(&contact.distance)) {
        return because(ElementRule::Symbols, "the element column says carbon, and the distances are carbon's");
    }
    because(ElementRule::Plain, "the element column holds only C, which LAMMPS writes until it is told the elements")
}

/// Decides whether numbered types are atomic numbers. Types 1, 2 and 3 are far likelier than hydrogen, helium and lithium.
fn from_numbers(particles: &Particles) -> SpeciesDecision {
    let elements: Option<Vec<Element>> = particles.naming.kinds.iter().map(names::by_number).collect();
    let are_not_a_count = |elements: &Vec<Element>| {
        elements.iter().all(|element| element.number() != 2 && element.is_natural())
            && elements.iter().any(|element| element.number() >= 6)
    };
    let Some(elements) = elements.filter(are_not_a_count) else {
        return because(
            ElementRule::Plain,
            "the types are numbers that look like a count, and not like atomic numbers",
        );
    };
    let guesses = Vec::from_iter(elements.iter().copied().map(ElementGuess::Sure));
    let fits = |(element, contacts): (&Element, &Vec<Contact>)| {
        let radius = element.covalent_radius();
        let fits = |it: &Contact| if element.is_organic() { it.is_bond(radius) } else { !it.is_too_near(radius) };
        contacts.is_empty() || contacts.iter().any(fits)
    };
    if elements.iter().zip(&contacts::measure(particles, &guesses, |_| true)).all(fits) {
        return because(ElementRule::AtomicNumbers, "the types are atomic numbers, and the distances agree");
    }
    because(ElementRule::Plain, "the types could be atomic numbers, but the distances are not those elements'")
}

/// Decides from names with no residues, which may be symbols, atom names, a force field's types or anything else.
fn from_labels(particles: &Particles) -> SpeciesDecision {
    let kinds = &particles.naming.kinds;
    let mut guesses = Vec::from_iter(kinds.iter().map(names::guess));
    let is_odd = |&(kind, &guess): &(&ParticleKind, &ElementGuess)| {
        names::by_symbol(kind).is_none() && guess != ElementGuess::VirtualSite && !names::is_placeholder(kind)
    };
    let odd = Vec::from_iter(kinds.iter().zip(&guesses).filter(is_odd).map(|(kind, _)| kind));
    let no_elements = || because(ElementRule::Plain, format!("no element is called {}", quoted(odd.iter().copied())));
    if !odd.is_empty()
        && kinds.iter().any(names::suggests_a_bead)
        && let Some(decision) = beads(particles, &guesses, |_| true)
    {
        return decision;
    }
    if guesses.iter().all(|guess| guess.element().is_none()) && !kinds.iter().any(|it| names::by_symbol(it).is_some()) {
        return because(ElementRule::Plain, format!("no element is called {}", quoted(kinds)));
    }
    // Among A, B and C, or H for head and T for tail, a letter that happens to be a symbol means nothing.
    if odd.iter().any(|kind| names::letters(&kind.name).len() == 1) {
        return no_elements();
    }
    let sites = contacts::measure(particles, &guesses, |index| guesses[index] == ElementGuess::VirtualSite);
    let is_loose =
        |contacts: &[Contact]| contacts.iter().map(|it| it.distance).reduce(f64::min) > Some(MAX_SITE_OFFSET);
    if let Some((kind, _)) = kinds.iter().zip(&sites).find(|(_, contacts)| is_loose(contacts)) {
        return because(ElementRule::Plain, format!("no element is called {}", quoted([kind])));
    }
    if kinds.iter().all(|kind| kind.name == "CA") {
        return because(ElementRule::Plain, "\"CA\" alone may be calcium, or the α-carbons of a protein");
    }

    let is_spelt_as_a_symbol = |kind: &ParticleKind| names::by_symbol(kind).is_some_and(|it| it.symbol() == kind.name);
    let is_doubtful = |index: usize| !odd.is_empty() || kinds.len() > 1 && !is_spelt_as_a_symbol(&kinds[index]);
    let resolution = resolve_by_distances(particles, &mut guesses, is_doubtful);
    if !resolution.misfits.is_empty() {
        let names = quoted(resolution.misfits);
        return because(ElementRule::Plain, format!("the distances fit no element that {names} could stand for"));
    }
    if odd.is_empty() && resolution.by_initial.is_empty() {
        return because(ElementRule::Symbols, "the names are element symbols");
    }
    let is_unknown = |kind: &&ParticleKind| names::guess(kind) == ElementGuess::Unknown;
    let are_atom_names =
        !resolution.by_initial.is_empty() || odd.iter().any(|it| names::guess(it) != ElementGuess::Unknown);
    let elements = HashSet::<_>::from_iter(guesses.iter().filter_map(|guess| Some(guess.element()?.number())));
    let is_consistent = !are_atom_names || elements.len() > 1 && !odd.iter().any(is_unknown);
    if !is_consistent || !are_mostly_bonded(particles, &guesses) {
        return if odd.is_empty() {
            because(ElementRule::Plain, "the names and the distances disagree")
        } else {
            no_elements()
        };
    }
    if !are_atom_names {
        let others = quoted(odd);
        return because(
            ElementRule::Symbols,
            format!("the names are element symbols but for {others}, and the distances agree"),
        );
    }
    let has_name = |name: &str| kinds.iter().any(|kind| kind.name == name);
    let is_protein = particles.naming.origin == NameOrigin::Labels && ["N", "CA", "C"].into_iter().all(has_name);
    let examples = quoted(resolution.by_initial.into_iter().chain(odd));
    let reason = format!("{examples} are atom names that start with their elements, and the distances agree");
    let rule = if is_protein { ElementRule::ProteinNames } else { ElementRule::AtomNames };
    SpeciesDecision { resolved: resolution.resolved, ..because(rule, reason) }
}

/// Decides for atoms in residues, as in PDB, mmCIF and GRO.
fn from_residues(particles: &Particles) -> SpeciesDecision {
    let kinds = &particles.naming.kinds;
    if let Some(kind) = kinds.iter().find(|kind| names::is_surely_a_bead(kind)) {
        return because(ElementRule::Beads, format!("{:?} in residue {:?} is a bead's name", kind.name, kind.residue));
    }
    let ions = ions(kinds);
    let guess = |kind: &ParticleKind| ions.get(kind).copied().map_or_else(|| names::guess(kind), ElementGuess::Sure);
    let mut guesses = Vec::from_iter(kinds.iter().map(guess));
    let is_explained = |kind: &ParticleKind| names::stated(kind).is_some() || names::is_in_standard_residue(kind);
    let has_bead_names = kinds.iter().any(names::suggests_a_bead);
    let is_suspect = |index: usize| {
        let kind = &kinds[index];
        let is_bare_symbol = Element::from_symbol(kind.name.as_bytes()).is_some();
        let needs_bonds = guesses[index].element().is_none_or(|it| it.is_organic() || it.symbol() == "B");
        has_bead_names || needs_bonds && !is_bare_symbol && !is_explained(kind)
    };
    if let Some(decision) = beads(particles, &guesses, is_suspect) {
        return decision;
    }
    let unknown = Vec::from_iter((0..kinds.len()).filter(|&index| guesses[index] == ElementGuess::Unknown));
    if !unknown.is_empty() && !kinds.iter().any(is_explained) {
        let counts = particles.naming.counts();
        if 4 * unknown.iter().map(|&index| counts[index]).sum::<usize>() >= particles.naming.codes.len() {
            let names = quoted(unknown.iter().map(|&index| &kinds[index]));
            return because(ElementRule::Plain, format!("no element is called {names}"));
        }
    }

    // In a trace of a protein, the α-carbon of an unusual residue has no bonds to show what it is.
    let mut in_protein = kinds.iter().filter(|kind| kind.residue == "UNK" || names::is_in_amino_acid(kind)).peekable();
    let is_trace = in_protein.peek().is_some() && in_protein.all(|kind| kind.name == "CA");
    let mut resolution =
        resolve_by_distances(particles, &mut guesses, |index| !(is_trace && kinds[index].name == "CA"));
    let reason = match kinds.iter().filter(|kind| names::stated(kind).is_some()).count() {
        stated if stated == kinds.len() => "the file has an element column",
        0 if resolution.resolved.is_empty() => "their names and residues tell their elements",
        0 => "their names, residues and distances tell their elements",
        _ => "the file has an element column, and names, residues and distances fill its gaps",
    };
    resolution.resolved.extend(ions);
    SpeciesDecision { resolved: resolution.resolved, ..because(ElementRule::AtomNames, reason) }
}

/// The kinds that are residues of one atom, named as ions are.
fn ions(kinds: &[ParticleKind]) -> HashMap<ParticleKind, Element> {
    let mut names_in_residue = HashMap::<&str, usize>::new();
    kinds.iter().for_each(|kind| *names_in_residue.entry(&kind.residue).or_default() += 1);
    let is_alone = |kind: &&ParticleKind| names_in_residue[&*kind.residue] == 1 || kind.residue.starts_with("ION");
    let unstated = kinds.iter().filter(|kind| names::stated(kind).is_none());
    unstated.filter(is_alone).filter_map(|kind| Some((kind.clone(), names::ion(kind)?))).collect()
}

/// They are beads if most particles are of suspect kinds, and too far from any other to be bonded atoms.
fn beads(
    particles: &Particles,
    guesses: &[ElementGuess],
    is_suspect: impl Fn(usize) -> bool,
) -> Option<SpeciesDecision> {
    let kinds = &particles.naming.kinds;
    let counts = (0..kinds.len()).any(&is_suspect).then(|| particles.naming.counts())?;
    let are_most = |indices: &[usize]| 2 * indices.iter().map(|&it| counts[it]).sum::<usize>() > counts.iter().sum();
    if !are_most(&Vec::from_iter((0..kinds.len()).filter(|&index| is_suspect(index)))) {
        return None;
    }
    // A name that can be read in two ways is a bead's only if it is out of reach of the larger atom too.
    let likely = |(kind, &guess): (&ParticleKind, &ElementGuess)| match guess {
        ElementGuess::Either { .. } if kind.name.starts_with("SC") => ElementGuess::Unknown,
        ElementGuess::Either { symbol, .. } => ElementGuess::Sure(symbol),
        _ => guess,
    };
    let guesses = Vec::from_iter(kinds.iter().zip(guesses).map(likely));
    let contacts = contacts::measure(particles, &guesses, &is_suspect);
    let is_unbonded = |&index: &usize| {
        let radius = guesses[index].element().map_or(UNKNOWN_RADIUS, Element::covalent_radius);
        !contacts[index].is_empty() && contacts[index].iter().all(|contact| contact.is_apart(radius))
    };
    let unbonded = Vec::from_iter((0..kinds.len()).filter(is_unbonded));
    let names = quoted(unbonded.iter().map(|&index| &kinds[index]));
    are_most(&unbonded).then(|| because(ElementRule::Beads, format!("{names} are too far apart to be bonded atoms")))
}

/// Whether most of the particles that were given elements are at a bond's length from their neighbours.
fn are_mostly_bonded(particles: &Particles, guesses: &[ElementGuess]) -> bool {
    let contacts = contacts::measure(particles, guesses, |index| guesses[index].element().is_some());
    let mut atoms = 0;
    let mut bonded = 0;
    for ((guess, contacts), count) in guesses.iter().zip(contacts).zip(particles.naming.counts()) {
        let Some(element) = guess.element() else { continue };
        atoms += count;
        bonded += count * usize::from(contacts.iter().any(|contact| contact.is_bond(element.covalent_radius())));
    }
    2 * bonded > atoms
}

/// What distances say of the names that can be read in two ways.
#[derive(Default)]
struct Resolution<'a> {
    resolved: HashMap<ParticleKind, Element>,
    /// Those that are bonded as their first letter's element is.
    by_initial: Vec<&'a ParticleKind>,
    /// Those that fit neither reading.
    misfits: Vec<&'a ParticleKind>,
}

/// Resolves the ambiguous names that `is_doubtful` picks by their bond lengths, and updates their `guesses`.
fn resolve_by_distances<'a>(
    particles: &'a Particles,
    guesses: &mut [ElementGuess],
    is_doubtful: impl Fn(usize) -> bool,
) -> Resolution<'a> {
    let is_wanted = |index: usize| matches!(guesses[index], ElementGuess::Either { .. }) && is_doubtful(index);
    let contacts = contacts::measure(particles, guesses, is_wanted);
    let mut resolution = Resolution::default();
    for ((kind, guess), contacts) in particles.naming.kinds.iter().zip(guesses).zip(contacts) {
        let ElementGuess::Either { initial, symbol } = *guess else { continue };
        // What is too near for either says only that the unit is another, or that two sites overlap.
        let contacts = Vec::from_iter(contacts.into_iter().filter(|it| !it.is_too_near(initial.covalent_radius())));
        let is_in_a_molecule = |contact: &Contact| {
            let longest = initial.covalent_radius() + contact.neighbor_radius() + MOLECULAR_BOND_TOLERANCE;
            contact.neighbor_radius() <= MAX_NONMETAL_RADIUS && contact.distance <= longest
        };
        let element = if contacts.iter().any(is_in_a_molecule) {
            resolution.by_initial.push(kind);
            initial
        } else if contacts.iter().any(|contact| !contact.is_too_near(symbol.covalent_radius())) {
            symbol
        } else {
            resolution.misfits.extend((!contacts.is_empty()).then_some(kind));
            continue;
        };
        *guess = ElementGuess::Sure(element);
        resolution.resolved.insert(kind.clone(), element);
    }
    resolution
}
