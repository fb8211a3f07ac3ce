//! Checks the guessed elements against the distances between the particles.
//!
//! By its nearest neighbour, a particle is on top of an atom (a virtual site), too near for its element, bonded, or
//! apart (an ion, an atom of a gas, or a bead). Every method takes one guess for each kind of particle.

use std::cell::OnceCell;

use super::names::{self, ElementGuess};
use super::rows::{LONGEST_ORGANIC_BOND, RowOrder};
use super::samples::{self, Neighbor, Neighborhood};
use crate::data::particles::{Element, NameOrigin, ParticleKind, Particles, Unit};

/// The shortest bonds, as in uranyl, are about two thirds of the sum of their covalent radii.
const MIN_BOND_FRACTION: f64 = 0.65;
/// In ångström, past the sum of the covalent radii: for any bond, and for one within an organic molecule.
const BOND_TOLERANCE: f64 = 0.45;
const MOLECULAR_BOND_TOLERANCE: f64 = 0.15;
/// In ångström. Larger atoms are metals, whose distances to carbon and to cobalt, say, are much alike.
const MAX_NONMETAL_RADIUS: f64 = 1.22;
/// In ångström, for a particle of no known element. It is carbon's.
const UNKNOWN_RADIUS: f64 = 0.76;
/// In ångström. No two atoms are this near, unless they are alternatives or the unit is another.
const MIN_ATOMIC_DISTANCE: f64 = 0.6;
/// In ångström. Within this, a particle is a virtual site of an atom, whatever its name.
const SITE_OFFSET: f64 = 0.5;
/// That distance for a particle whose name is no element's. TIP5P's lone pairs are 0.7 from the oxygen.
const UNNAMED_SITE_OFFSET: f64 = 0.8;
/// In ångström. Few atoms have two neighbours this near, besides hydrogens; beads in reduced units all have.
const CROWDED_DISTANCE: f64 = 1.2;
/// That distance for a hydrogen, whose two bonds in compressed ice are a little longer.
const CROWDED_HYDROGEN_DISTANCE: f64 = 1.05;
/// Particles are not atoms if at least this fraction of them is crowded. Carbon dioxide has a third.
const CROWDED_FRACTION: f64 = 0.4;
/// A few particles may be a sketch, or a step of a scan along a bond.
const MIN_CROWD: usize = 16;
/// In ångström. Ions of one element repel each other, while the α-carbons of a protein's trace are 3.8 apart.
const MIN_LIKE_ION_DISTANCE: f64 = 4.2;

/// A particle's nearest neighbour that is no virtual site.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// In ångström. It is infinite if no neighbour is within a bond's length.
    pub distance: f64,
    neighbor: ElementGuess,
}

impl Contact {
    /// For a particle of this element, or of none that is known.
    pub fn is_too_near(self, element: Option<Element>) -> bool {
        self.distance < MIN_BOND_FRACTION * self.bond_length(element)
    }

    pub fn is_apart(self, element: Option<Element>) -> bool {
        self.distance > self.bond_length(element) + BOND_TOLERANCE
    }

    pub fn is_bond(self, element: Element) -> bool {
        !self.is_too_near(Some(element)) && !self.is_apart(Some(element))
    }

    fn bond_length(self, element: Option<Element>) -> f64 {
        radius(element) + radius(self.neighbor.element())
    }

    /// Whether it is a bond to a non-metal, by any reading of the neighbour's name.
    fn is_molecular_bond(self, element: Element) -> bool {
        let other_reading = match self.neighbor {
            ElementGuess::Either { symbol: element, .. } | ElementGuess::IfBonded(element) => Some(element),
            known => known.element(),
        };
        [self.neighbor.element(), other_reading].map(radius).into_iter().any(|radius| {
            let longest = element.covalent_radius() + radius + MOLECULAR_BOND_TOLERANCE;
            radius <= MAX_NONMETAL_RADIUS && self.distance <= longest
        })
    }
}

fn radius(element: Option<Element>) -> f64 {
    element.map_or(UNKNOWN_RADIUS, Element::covalent_radius)
}

impl Neighborhood {
    /// The neighbours that are not virtual sites.
    fn real_neighbors(&self, guesses: &[ElementGuess]) -> impl Iterator<Item = &Neighbor> {
        self.neighbors.iter().filter(|it| guesses[it.kind] != ElementGuess::VirtualSite)
    }

    fn contact(&self, guesses: &[ElementGuess]) -> Contact {
        let none = Contact { distance: f64::INFINITY, neighbor: ElementGuess::Unknown };
        let nearest = self.real_neighbors(guesses).next();
        nearest.map_or(none, |it| Contact { distance: it.distance, neighbor: guesses[it.kind] })
    }
}

/// What the distances say of a name that can be read in two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameReading {
    /// It is an atom name, whose first letter is its element.
    Initial,
    Symbol,
    Neither,
}

/// One frame's distances, which are measured when they are first needed.
pub struct FrameDistances<'a> {
    pub particles: &'a Particles,
    /// The unit of length in ångström.
    scale: f64,
    counts: OnceCell<Vec<usize>>,
    /// For each kind. The atoms of amino acids and nucleotides need no check, and have none.
    samples: OnceCell<Vec<Vec<Neighborhood>>>,
}

impl<'a> FrameDistances<'a> {
    /// Lengths of no known unit are taken for ångström.
    pub fn new(particles: &'a Particles, unit: Option<Unit>) -> Self {
        let scale = unit.and_then(Unit::in_angstrom).unwrap_or(1.0);
        Self { particles, scale, counts: OnceCell::new(), samples: OnceCell::new() }
    }

    pub fn kinds(&self) -> &'a [ParticleKind] {
        &self.particles.naming.kinds
    }

    pub fn rows(&self) -> RowOrder<'a> {
        RowOrder { positions: &self.particles.positions, scale: self.scale }
    }

    fn counts(&self) -> &[usize] {
        self.counts.get_or_init(|| self.particles.naming.counts())
    }

    fn samples(&self, kind: usize) -> &[Neighborhood] {
        let measure = || {
            let has_bead_names = self.kinds().iter().any(names::suggests_a_bead);
            let has_distances = self.particles.positions.len() > 1;
            let is_wanted = |kind| has_distances && (has_bead_names || !names::is_biopolymer_atom(kind));
            let wanted =
                self.kinds().iter().zip(self.counts()).map(|(kind, count)| count * usize::from(is_wanted(kind)));
            let rows = samples::spread_rows(&self.particles.naming, &Vec::from_iter(wanted));
            let mut of_kinds = vec![Vec::new(); self.kinds().len()];
            for sample in samples::measure(self.particles, &rows, self.scale) {
                of_kinds[sample.kind].push(sample);
            }
            of_kinds
        };
        &self.samples.get_or_init(measure)[kind]
    }

    /// The contacts of a few sampled particles of one kind.
    pub fn contacts(&self, kind: usize, guesses: &[ElementGuess]) -> Vec<Contact> {
        self.samples(kind).iter().map(|sample| sample.contact(guesses)).collect()
    }

    /// The fraction of all particles that are of the chosen kinds.
    pub fn fraction_of_kinds(&self, is_chosen: impl Fn(usize) -> bool) -> f64 {
        let chosen = (0..self.kinds().len()).filter(|&kind| is_chosen(kind));
        chosen.map(|kind| self.counts()[kind]).sum::<usize>() as f64 / self.particles.positions.len().max(1) as f64
    }

    /// An estimate of the fraction of the atoms that something holds for. It holds for no kind that has no samples.
    fn fraction_of_atoms(&self, guesses: &[ElementGuess], holds: impl Fn(&Neighborhood, Element) -> bool) -> f64 {
        let mut atoms = 0;
        let mut found = 0.0;
        for (kind, guess) in guesses.iter().enumerate() {
            let Some(element) = guess.element() else { continue };
            let samples = self.samples(kind);
            let holding = samples.iter().filter(|sample| holds(sample, element)).count();
            atoms += self.counts()[kind];
            found += (self.counts()[kind] * holding) as f64 / samples.len().max(1) as f64;
        }
        found / atoms.max(1) as f64
    }

    pub fn is_mostly_bonded(&self, guesses: &[ElementGuess]) -> bool {
        self.fraction_of_atoms(guesses, |sample, element| !sample.contact(guesses).is_bond(element)) < 0.5
    }

    pub fn is_mostly_too_near(&self, guesses: &[ElementGuess]) -> bool {
        self.fraction_of_atoms(guesses, |sample, element| sample.contact(guesses).is_too_near(Some(element))) > 0.5
    }

    /// Whether they are packed as a model's particles are in reduced units, and as no atoms can be.
    pub fn is_crowded(&self, guesses: &[ElementGuess]) -> bool {
        let is_hydrogen = |element: Option<Element>| element.is_some_and(|it| it.number() == 1);
        let is_crowded = |sample: &Neighborhood, element: Element| {
            let mut neighbors = sample.real_neighbors(guesses);
            let has_two_near = if is_hydrogen(Some(element)) {
                neighbors.nth(1).is_some_and(|it| it.distance < CROWDED_HYDROGEN_DISTANCE)
            } else {
                let mut heavy = neighbors.filter(|it| !is_hydrogen(guesses[it.kind].element()));
                heavy.nth(1).is_some_and(|it| it.distance < CROWDED_DISTANCE)
            };
            let contact = sample.contact(guesses);
            contact.distance >= MIN_ATOMIC_DISTANCE && (has_two_near || contact.is_too_near(Some(element)))
        };
        self.particles.positions.len() >= MIN_CROWD && self.fraction_of_atoms(guesses, is_crowded) > CROWDED_FRACTION
    }

    /// Whether they are strung along chains, too far apart for the bonds that their elements would have.
    pub fn is_unbonded_chains(&self, guesses: &[ElementGuess]) -> bool {
        let lacks_bonds = |sample: &Neighborhood, element: Element| {
            let is_of_a_trace = self.kinds()[sample.kind].name == "CA";
            names::forms_molecules(element) && !is_of_a_trace && sample.contact(guesses).is_apart(Some(element))
        };
        self.fraction_of_atoms(guesses, lacks_bonds) > 0.5 && self.rows().follow_chains()
    }

    /// Marks the kinds that lie on top of atoms as virtual sites, if what is left is bonded as atoms are.
    pub fn find_virtual_sites(&self, guesses: &mut [ElementGuess]) {
        let kinds = self.kinds();
        let is_on_an_atom = |sample: &&Neighborhood| {
            let own = &kinds[sample.kind];
            let has_element = guesses[sample.kind].element().is_some();
            let offset = if has_element || names::is_placeholder(own) { SITE_OFFSET } else { UNNAMED_SITE_OFFSET };
            sample.neighbors.iter().take_while(|it| it.distance < offset).any(|host| {
                // If either could be the atom, it is the earlier row: force fields list an atom before its sites.
                let comes_first = host.row < sample.row || !has_element || names::is_surely_an_atom(&kinds[host.kind]);
                let is_heavy = guesses[host.kind].element().is_some_and(|it| it.number() > 1);
                is_heavy && comes_first && kinds[host.kind].name != own.name
            })
        };
        let is_site = |&kind: &usize| {
            !names::is_surely_an_atom(&kinds[kind])
                && 4 * self.samples(kind).iter().filter(is_on_an_atom).count() > 3 * self.samples(kind).len()
        };
        let mut with_sites = guesses.to_vec();
        (0..kinds.len()).filter(is_site).for_each(|kind| with_sites[kind] = ElementGuess::VirtualSite);
        if with_sites != guesses && self.is_mostly_bonded(&with_sites) && !self.is_crowded(&with_sites) {
            guesses.copy_from_slice(&with_sites);
        }
    }

    /// Makes each doubtful guess of the chosen kinds sure or unknown, and returns how it read each kind that had two
    /// readings.
    pub fn resolve(&self, guesses: &mut [ElementGuess], is_chosen: impl Fn(usize) -> bool) -> Vec<Option<NameReading>> {
        let unresolved = guesses.to_vec();
        let mut readings = vec![None; guesses.len()];
        for kind in (0..guesses.len()).filter(|&kind| is_chosen(kind)) {
            match unresolved[kind] {
                ElementGuess::IfBonded(element) => {
                    let is_bonded = self.contacts(kind, &unresolved).iter().any(|it| it.is_bond(element));
                    guesses[kind] = if is_bonded { ElementGuess::Sure(element) } else { ElementGuess::Unknown };
                }
                ElementGuess::Either { initial, symbol } => {
                    readings[kind] = self.read_name(kind, initial, symbol, &unresolved);
                    match readings[kind] {
                        Some(NameReading::Initial) => guesses[kind] = ElementGuess::Sure(initial),
                        Some(NameReading::Symbol) => guesses[kind] = ElementGuess::Sure(symbol),
                        Some(NameReading::Neither) | None => {}
                    }
                }
                _ => {}
            }
        }
        readings
    }

    fn read_name(
        &self,
        kind: usize,
        initial: Element,
        symbol: Element,
        guesses: &[ElementGuess],
    ) -> Option<NameReading> {
        // A distance that is too short for either reading only shows another unit, or two sites that overlap.
        let mut contacts = self.contacts(kind, guesses);
        contacts.retain(|it| !it.is_too_near(Some(initial)));
        if contacts.is_empty() {
            return None;
        }
        if contacts.iter().any(|it| it.is_molecular_bond(initial)) {
            return Some(NameReading::Initial);
        }
        // An atom may have no bond in sight, if it was wrapped away from its molecule or is held by a metal alone.
        let is_within_molecule = || self.samples(kind).iter().all(|it| self.rows().is_within_molecule(it.row));
        let is_atom_name = if names::letters(&self.kinds()[kind].name).len() > 2 {
            // `CAB` is far likelier a ligand's carbon than calcium, but `CLAC` may well be its chlorine.
            let is_chlorine = symbol.symbol() == "Cl" && contacts.iter().any(|it| it.is_bond(symbol));
            !is_chlorine && (self.particles.naming.origin == NameOrigin::Residues || is_within_molecule())
        } else {
            contacts.iter().all(|it| it.is_apart(Some(symbol))) && is_within_molecule()
        };
        if initial.is_organic() && is_atom_name {
            return Some(NameReading::Initial);
        }
        let fits = contacts.iter().any(|it| !it.is_too_near(Some(symbol)));
        Some(if fits { NameReading::Symbol } else { NameReading::Neither })
    }

    /// The rows of the chosen kinds that are in no molecule, as calcium is among the α-carbons that share its name.
    pub fn lone_ions(&self, is_chosen: &[bool]) -> Vec<usize> {
        let codes = &self.particles.naming.codes;
        let is_lone = |&row: &usize| is_chosen[codes[row] as usize] && !self.rows().is_within_molecule(row);
        let rows = Vec::from_iter((0..codes.len()).filter(is_lone));
        let is_an_ion = |sample: &Neighborhood| {
            let least =
                |it: &Neighbor| if it.kind == sample.kind { MIN_LIKE_ION_DISTANCE } else { LONGEST_ORGANIC_BOND };
            sample.neighbors.first().is_none_or(|nearest| nearest.distance > least(nearest))
        };
        samples::measure(self.particles, &rows, self.scale).into_iter().filter(is_an_ion).map(|it| it.row).collect()
    }
}
