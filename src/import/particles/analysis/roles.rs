//! The part that each atom plays among its neighbours, and how long its bonds can then be.
//!
//! Distance alone cannot tell a bond. Titanium atoms are as near each other in rutile as in the metal, but only in the
//! metal are they bonded.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use glam::DVec3;
use rayon::prelude::*;

use super::neighbors::{Grid, Point, SearchError};
use crate::import::particles::Cell;
use crate::import::particles::element::Element;

/// How much longer than the sum of its covalent radii a bond may be, in ångström.
const TOLERANCE: f64 = 0.4;
/// The same between an anion and a loosely coordinated metal.
const LOOSE_TOLERANCE: f64 = 0.8;
/// In metallic diameters: past the first shell of a warm metal, or both of bcc's, and short of fcc's second.
const METALLIC_REACH: f64 = 1.2;
/// Anions for each atom, on average, from which on atoms are oxidised. Cu₂O has 2, and a metal on an oxide has 1 or less.
const LEAST_ANIONS: f64 = 1.5;
/// Where this many like atoms together have no anion, there is a metal, whatever covers its surface.
const BARE_NEIGHBORS: u32 = 3;
/// An oxidised atom with more metal neighbours than this is in a lattice, and not in a complex.
const MOST_IN_COMPLEX: usize = 4;

/// What an atom's surroundings make of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Covalent radii decide its bonds.
    Covalent,
    /// An atom of a metal, an alloy or a cluster.
    Metallic,
    /// A metal or metalloid among anions. Cations repel each other.
    Cation,
    /// A non-metal with no electrons to spare for a metal: hydrogen in a molecule, or the middle of a sulphate ion.
    Saturated,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Covalent, Self::Metallic, Self::Cation, Self::Saturated];

    /// The role of an atom that has no anions around it.
    pub fn of_pure(element: Element) -> Self {
        if element.is_metal() { Self::Metallic } else { Self::Covalent }
    }
}

/// An element in a role.
#[derive(Clone, Copy, Debug)]
pub struct Partner {
    pub element: Element,
    pub role: Role,
}

/// In ångström.
pub fn longest_bond(a: Partner, b: Partner) -> f64 {
    let covalent = a.element.covalent_radius() + b.element.covalent_radius();
    let either = |holds: fn(Partner, Partner) -> bool| holds(a, b) || holds(b, a);
    let shuns = |own: Partner, other: Partner| {
        matches!(own.role, Role::Cation | Role::Saturated) && other.element.is_metal() && other.element != own.element
    };
    let is_held_loosely = |own: Partner, other: Partner| {
        other.element.is_loosely_coordinated()
            && own.element.is_anion_to(other.element)
            && !matches!(own.element.symbol(), "C" | "P")
    };
    match (a.role, b.role) {
        (Role::Cation, Role::Cation) => 0.0,
        (Role::Metallic, Role::Metallic) => {
            METALLIC_REACH * (a.element.metallic_radius() + b.element.metallic_radius())
        }
        _ if either(shuns) => covalent,
        _ if either(is_held_loosely) => covalent + LOOSE_TOLERANCE,
        _ => covalent + TOLERANCE,
    }
}

/// Whether any atom of these elements can have another role than it has when pure.
pub fn can_differ(elements: &[Option<Element>]) -> bool {
    let known = || elements.iter().flatten();
    known().any(|it| it.is_nonmetal()) && known().any(|it| !it.is_nonmetal())
}

/// What one element is to another, before any role is known.
#[derive(Clone, Copy, Debug, Default)]
struct Relation {
    /// The longest bond that they could have in any role, squared.
    reach_squared: f64,
    is_anion: bool,
    /// It is a metal or a metalloid.
    is_metallic: bool,
    /// It draws electrons from the first, which is a non-metal.
    saturates: bool,
}

impl Relation {
    fn new(own: Element, other: Element) -> Self {
        let bond = |role: fn(Element) -> Role| {
            longest_bond(Partner { element: own, role: role(own) }, Partner { element: other, role: role(other) })
        };
        Self {
            reach_squared: bond(Role::of_pure).max(bond(|_| Role::Covalent)).powi(2),
            is_anion: other.is_anion_to(own),
            is_metallic: !other.is_nonmetal(),
            saturates: match own.symbol() {
                "H" => other.is_nonmetal(),
                "O" | "F" => false,
                _ => own.is_nonmetal() && other != own && matches!(other.symbol(), "N" | "O" | "F"),
            },
        }
    }
}

/// A frame's atoms, ready for questions about their neighbours.
struct Survey<'a> {
    grid: Grid,
    /// Each particle's index into `elements`.
    species: &'a [u16],
    elements: &'a [Option<Element>],
    /// A row for each of `elements`.
    relations: Vec<Relation>,
}

/// What is known of one particle. Threads fill these in, in no order.
#[derive(Debug, Default)]
struct Findings {
    anions: AtomicU8,
    /// It has a few metal neighbours and shares no anion with any, as in [Re₂Cl₈]²⁻.
    is_in_complex: AtomicBool,
    is_near_metal: AtomicBool,
    /// An index into [`Role::ALL`].
    role: AtomicU8,
}

/// The anions of some atoms of one element.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    atoms: u32,
    anions: u64,
    /// The atoms that have none.
    bare: u32,
}

impl Tally {
    fn add(&mut self, atom: &Findings) {
        let anions = atom.anions.load(Relaxed);
        self.atoms += 1;
        self.anions += u64::from(anions);
        self.bare += u32::from(anions == 0);
    }

    fn is_oxidised(self) -> bool {
        self.anions as f64 >= LEAST_ANIONS * f64::from(self.atoms)
    }
}

/// Each particle's role. `species` holds their indices into `elements`.
pub fn roles(
    positions: &[DVec3],
    cell: Option<Cell>,
    species: &[u16],
    elements: &[Option<Element>],
) -> Result<Vec<Role>, SearchError> {
    let pairs = elements.iter().flat_map(|own| elements.iter().map(|&other| own.zip(other)));
    let relations = pairs.map(|pair| pair.map(|(own, other)| Relation::new(own, other)).unwrap_or_default());
    let relations = Vec::from_iter(relations);
    let reach = relations.iter().map(|relation| relation.reach_squared).fold(0.0, f64::max).sqrt();
    let survey = Survey { grid: Grid::new(positions, cell, reach)?, species, elements, relations };
    let findings: Vec<_> = positions.par_iter().map(|_| Findings::default()).collect();

    let is_metallic = Vec::from_iter(elements.iter().map(|element| element.is_some_and(|it| !it.is_nonmetal())));
    let metals = || survey.grid.particles().filter(|point| is_metallic[survey.species_of(point)]);
    metals().try_for_each_init(Shell::default, |shell, center| survey.count_anions(center, shell, &findings))?;
    let mut tallies = vec![Tally::default(); elements.len()];
    species.iter().zip(&findings).for_each(|(&own, found)| tallies[usize::from(own)].add(found));

    survey.grid.particles().try_for_each(|center| {
        let Some(element) = elements[survey.species_of(center)] else { return Ok(()) };
        let own = &findings[center.particle as usize];
        let role = if !is_metallic[survey.species_of(center)] {
            let is_saturated = own.is_near_metal.load(Relaxed) && survey.is_saturated(center, element)?;
            if is_saturated { Role::Saturated } else { Role::Covalent }
        } else if survey.is_oxidised(center, tallies[survey.species_of(center)], &findings)? {
            if own.is_in_complex.load(Relaxed) { Role::Covalent } else { Role::Cation }
        } else {
            Role::of_pure(element)
        };
        own.role.store(role as u8, Relaxed);
        Ok::<_, SearchError>(())
    })?;
    Ok(findings.into_par_iter().map(|found| Role::ALL[usize::from(found.role.into_inner())]).collect())
}

/// The neighbours of one metal atom.
#[derive(Default)]
struct Shell {
    anions: Vec<Point>,
    metals: Vec<Point>,
}

impl Survey<'_> {
    fn species_of(&self, point: &Point) -> usize {
        self.species[point.particle as usize].into()
    }

    fn relation(&self, own: &Point, other: &Point) -> Relation {
        self.relations[self.species_of(own) * self.elements.len() + self.species_of(other)]
    }

    /// Shows `visit` each atom that `center` could be bonded to.
    fn neighbors(&self, center: &Point, mut visit: impl FnMut(&Point, Relation)) -> Result<(), SearchError> {
        self.grid.around(center, |other, squared| {
            let relation = self.relation(center, other);
            if squared <= relation.reach_squared {
                visit(other, relation);
            }
        })
    }

    fn count_anions(&self, center: &Point, shell: &mut Shell, findings: &[Findings]) -> Result<(), SearchError> {
        shell.anions.clear();
        shell.metals.clear();
        let is_metal = self.elements[self.species_of(center)].is_some_and(Element::is_metal);
        self.neighbors(center, |other, relation| {
            if relation.is_metallic {
                return shell.metals.push(*other);
            }
            if relation.is_anion {
                shell.anions.push(*other);
            }
            let is_saturable = || self.elements[self.species_of(other)].is_some_and(|it| it.symbol() != "O");
            if is_metal && is_saturable() {
                findings[other.particle as usize].is_near_metal.store(true, Relaxed);
            }
        })?;
        let shares_an_anion = |metal: &Point| {
            let is_bonded = |anion: &Point| {
                anion.position.distance_squared(metal.position) <= self.relation(metal, anion).reach_squared
            };
            shell.anions.iter().any(is_bonded)
        };
        let is_in_complex = shell.anions.len() >= 2
            && (1..=MOST_IN_COMPLEX).contains(&shell.metals.len())
            && !shell.metals.iter().any(shares_an_anion);
        let own = &findings[center.particle as usize];
        own.anions.store(shell.anions.len().try_into().unwrap_or(u8::MAX), Relaxed);
        own.is_in_complex.store(is_in_complex, Relaxed);
        Ok(())
    }

    /// The atom's like neighbours and its element `in_frame` decide with it, so that neither the cut edge of an oxide nor
    /// an adsorbate changes its role.
    fn is_oxidised(&self, center: &Point, in_frame: Tally, findings: &[Findings]) -> Result<bool, SearchError> {
        if in_frame.anions == 0 || in_frame.is_oxidised() && in_frame.bare < BARE_NEIGHBORS {
            return Ok(in_frame.is_oxidised());
        }
        let mut nearby = Tally::default();
        nearby.add(&findings[center.particle as usize]);
        self.neighbors(center, |other, _| {
            if self.species_of(other) == self.species_of(center) {
                nearby.add(&findings[other.particle as usize]);
            }
        })?;
        Ok(nearby.bare < BARE_NEIGHBORS && (nearby.is_oxidised() || in_frame.is_oxidised()))
    }

    fn is_saturated(&self, center: &Point, element: Element) -> Result<bool, SearchError> {
        let mut partners = 0;
        self.neighbors(center, |_, relation| partners += u32::from(relation.saturates))?;
        Ok(partners >= if element.symbol() == "H" { 1 } else { 2 })
    }
}
