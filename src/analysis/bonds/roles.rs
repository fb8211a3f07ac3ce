//! The part that each atom plays among its neighbours, and how long its bonds can then be.
//!
//! Distance alone cannot tell a bond. Titanium atoms are as near each other in rutile as in the metal, but only in the
//! metal are they bonded.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use glam::DVec3;
use rayon::prelude::*;

use crate::analysis::neighbors::{CellList, CellListEntry, SearchError};
use crate::data::particles::{Cell, Element};

/// How much longer than the sum of its covalent radii a bond may be, in ångström.
const TOLERANCE: f64 = 0.4;
/// That tolerance between an anion and a loosely coordinated metal.
const LOOSE_TOLERANCE: f64 = 0.8;
/// In diameters: past the first shell of a warm metal or solid noble gas, or both of bcc's, and short of fcc's second.
const FIRST_SHELL: f64 = 1.2;
/// Atoms are oxidised if they have at least this many anions each, on average. Cu₂O has 2, and a metal on an oxide has
/// 1 or less.
const MIN_ANIONS: f64 = 1.5;
/// Where this many like atoms together have no anion, there is a metal, whatever covers its surface.
const BARE_NEIGHBORS: u32 = 3;
/// An oxidised atom with more metal neighbours than this is in a lattice, and not in a complex.
const MAX_IN_COMPLEX: usize = 4;

/// An atom's chemical role, which follows from its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BondRole {
    /// Covalent radii decide its bonds.
    Covalent,
    /// An atom of a metal, an alloy or a cluster.
    Metallic,
    /// A metal or metalloid among anions. Cations repel each other.
    Cation,
    /// A non-metal with no electrons to spare for a metal: hydrogen in a molecule, or the middle of a sulphate ion.
    Saturated,
}

impl BondRole {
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
    pub role: BondRole,
}

/// In ångström.
pub fn longest_bond(a: Partner, b: Partner) -> f64 {
    let covalent = a.element.covalent_radius() + b.element.covalent_radius();
    let either = |holds: fn(Partner, Partner) -> bool| holds(a, b) || holds(b, a);
    let is_repelled = |own: Partner, other: Partner| {
        matches!(own.role, BondRole::Cation | BondRole::Saturated)
            && other.element.is_metal()
            && other.element != own.element
    };
    let is_held_loosely = |own: Partner, other: Partner| {
        other.element.is_loosely_coordinated()
            && own.element.is_anion_to(other.element)
            && !matches!(own.element.symbol(), "C" | "P")
    };
    match (a.role, b.role) {
        (BondRole::Cation, BondRole::Cation) => 0.0,
        (BondRole::Metallic, BondRole::Metallic) => {
            FIRST_SHELL * (a.element.metallic_radius() + b.element.metallic_radius())
        }
        _ if a.element.is_noble_gas() && b.element.is_noble_gas() => {
            FIRST_SHELL * (a.element.van_der_waals_radius() + b.element.van_der_waals_radius())
        }
        _ if either(is_repelled) => covalent,
        _ if either(is_held_loosely) => covalent + LOOSE_TOLERANCE,
        _ => covalent + TOLERANCE,
    }
}

/// Whether any atom of these elements can have another role than it has when pure.
pub fn can_differ(elements: &[Option<Element>]) -> bool {
    let known = || elements.iter().flatten();
    known().any(|it| it.is_nonmetal()) && known().any(|it| !it.is_nonmetal())
}

/// The relation between two elements, before any role is known.
#[derive(Clone, Copy, Debug, Default)]
struct Relation {
    /// The longest bond that they could have in any role, squared.
    cutoff_squared: f64,
    is_anion: bool,
    /// It is a metal or a metalloid.
    is_metallic: bool,
    /// It draws electrons from the first, which is a non-metal.
    saturates: bool,
    /// The first is a metal, and some element of the frame could saturate the second.
    needs_saturation_test: bool,
}

impl Relation {
    fn new(own: Element, other: Element, in_frame: &[Option<Element>]) -> Self {
        let bond = |role: fn(Element) -> BondRole| {
            longest_bond(Partner { element: own, role: role(own) }, Partner { element: other, role: role(other) })
        };
        Self {
            cutoff_squared: bond(BondRole::of_pure).max(bond(|_| BondRole::Covalent)).powi(2),
            is_anion: other.is_anion_to(own),
            is_metallic: !other.is_nonmetal(),
            saturates: is_saturated_by(own, other),
            needs_saturation_test: own.is_metal() && in_frame.iter().flatten().any(|&it| is_saturated_by(other, it)),
        }
    }
}

fn is_saturated_by(own: Element, other: Element) -> bool {
    match own.symbol() {
        "H" => other.is_nonmetal(),
        "O" | "F" => false,
        _ => own.is_nonmetal() && other != own && matches!(other.symbol(), "N" | "O" | "F"),
    }
}

/// A frame's atoms, prepared for neighbour searches.
struct RoleSearch<'a> {
    cell_list: CellList,
    /// Each particle's index into `elements`.
    species: &'a [u16],
    elements: &'a [Option<Element>],
    /// A row for each of `elements`.
    relations: Vec<Relation>,
}

/// What is known of one particle. Threads fill these in, in no order.
#[derive(Debug, Default)]
struct AtomState {
    anions: AtomicU8,
    /// It has a few metal neighbours and shares no anion with any, as in [Re₂Cl₈]²⁻.
    is_in_complex: AtomicBool,
    /// It is a non-metal beside a metal, and could be saturated.
    needs_saturation_test: AtomicBool,
    /// An index into [`BondRole::ALL`].
    role: AtomicU8,
}

/// The anions of some atoms of one element.
#[derive(Clone, Copy, Debug, Default)]
struct AnionCount {
    atoms: u32,
    anions: u64,
    /// The atoms that have none.
    bare: u32,
}

impl AnionCount {
    fn add(&mut self, atom: &AtomState) {
        let anions = atom.anions.load(Relaxed);
        self.atoms += 1;
        self.anions += u64::from(anions);
        self.bare += u32::from(anions == 0);
    }

    /// Whether all these atoms are oxidised or all are not, whatever their neighbours.
    fn is_uniform(self) -> bool {
        self.anions == 0 || self.is_oxidised() && self.bare < BARE_NEIGHBORS
    }

    fn is_oxidised(self) -> bool {
        self.anions as f64 >= MIN_ANIONS * f64::from(self.atoms)
    }
}

/// Each particle's role. `species` holds their indices into `elements`.
pub fn roles(
    positions: &[DVec3],
    cell: Option<Cell>,
    species: &[u16],
    elements: &[Option<Element>],
) -> Result<Vec<BondRole>, SearchError> {
    let pairs = elements.iter().flat_map(|own| elements.iter().map(|&other| own.zip(other)));
    let relations = pairs.map(|pair| pair.map(|(own, other)| Relation::new(own, other, elements)).unwrap_or_default());
    let relations = Vec::from_iter(relations);
    let cutoff = relations.iter().map(|relation| relation.cutoff_squared).fold(0.0, f64::max).sqrt();
    let search = RoleSearch { cell_list: CellList::new(positions, cell, cutoff)?, species, elements, relations };
    let states: Vec<_> = positions.par_iter().map(|_| AtomState::default()).collect();

    let is_metallic = Vec::from_iter(elements.iter().map(|element| element.is_some_and(|it| !it.is_nonmetal())));
    let metals = || search.cell_list.particles().filter(|point| is_metallic[search.species_of(point)]);
    metals()
        .try_for_each_init(CoordinationShell::default, |shell, center| search.count_anions(center, shell, &states))?;
    let mut anion_counts = vec![AnionCount::default(); elements.len()];
    species.iter().zip(&states).for_each(|(&own, found)| anion_counts[usize::from(own)].add(found));

    // Most atoms' roles follow from their element alone. Only the rest have their neighbours searched again.
    let of_elements = elements.iter().zip(&anion_counts).map(|(element, count)| match element {
        Some(element) if !element.is_nonmetal() && count.is_oxidised() => BondRole::Cation,
        Some(element) => BondRole::of_pure(*element),
        None => BondRole::Covalent,
    });
    let of_elements = Vec::from_iter(of_elements);
    let assign_role = |center: &CellListEntry| {
        let species = search.species_of(center);
        let own = &states[center.particle as usize];
        let role = match elements[species] {
            Some(element) if is_metallic[species] && !anion_counts[species].is_uniform() => {
                let is_oxidised = search.is_oxidised(center, anion_counts[species], &states)?;
                if is_oxidised { BondRole::Cation } else { BondRole::of_pure(element) }
            }
            Some(element) if own.needs_saturation_test.load(Relaxed) && search.is_saturated(center, element)? => {
                BondRole::Saturated
            }
            _ => of_elements[species],
        };
        let is_in_complex = role == BondRole::Cation && own.is_in_complex.load(Relaxed);
        own.role.store(if is_in_complex { BondRole::Covalent } else { role } as u8, Relaxed);
        Ok::<_, SearchError>(())
    };
    search.cell_list.particles().try_for_each(assign_role)?;
    Ok(states.into_par_iter().map(|state| BondRole::ALL[usize::from(state.role.into_inner())]).collect())
}

/// The neighbours of one metal atom.
#[derive(Default)]
struct CoordinationShell {
    anions: Vec<CellListEntry>,
    metals: Vec<CellListEntry>,
}

impl RoleSearch<'_> {
    fn species_of(&self, point: &CellListEntry) -> usize {
        self.species[point.particle as usize].into()
    }

    fn relation(&self, own: &CellListEntry, other: &CellListEntry) -> Relation {
        self.relations[self.species_of(own) * self.elements.len() + self.species_of(other)]
    }

    /// Calls `visit` with each atom that `center` could be bonded to.
    fn neighbors(
        &self,
        center: &CellListEntry,
        mut visit: impl FnMut(&CellListEntry, Relation),
    ) -> Result<(), SearchError> {
        self.cell_list.around(center, |other, squared| {
            let relation = self.relation(center, other);
            if squared <= relation.cutoff_squared {
                visit(other, relation);
            }
        })
    }

    fn count_anions(
        &self,
        center: &CellListEntry,
        shell: &mut CoordinationShell,
        states: &[AtomState],
    ) -> Result<(), SearchError> {
        shell.anions.clear();
        shell.metals.clear();
        self.neighbors(center, |other, relation| {
            if relation.is_metallic {
                return shell.metals.push(*other);
            }
            if relation.is_anion {
                shell.anions.push(*other);
            }
            if relation.needs_saturation_test {
                states[other.particle as usize].needs_saturation_test.store(true, Relaxed);
            }
        })?;
        let shares_an_anion = |metal: &CellListEntry| {
            let is_bonded = |anion: &CellListEntry| {
                anion.position.distance_squared(metal.position) <= self.relation(metal, anion).cutoff_squared
            };
            shell.anions.iter().any(is_bonded)
        };
        let is_in_complex = shell.anions.len() >= 2
            && (1..=MAX_IN_COMPLEX).contains(&shell.metals.len())
            && !shell.metals.iter().any(shares_an_anion);
        let own = &states[center.particle as usize];
        own.anions.store(shell.anions.len().try_into().unwrap_or(u8::MAX), Relaxed);
        own.is_in_complex.store(is_in_complex, Relaxed);
        Ok(())
    }

    /// Whether an atom is oxidised. Its neighbours of the same element, and that element's count `in_frame`, are weighed
    /// too, so that neither the cut edge of an oxide nor an adsorbate changes its role.
    fn is_oxidised(
        &self,
        center: &CellListEntry,
        in_frame: AnionCount,
        states: &[AtomState],
    ) -> Result<bool, SearchError> {
        let mut nearby = AnionCount::default();
        nearby.add(&states[center.particle as usize]);
        self.neighbors(center, |other, _| {
            if self.species_of(other) == self.species_of(center) {
                nearby.add(&states[other.particle as usize]);
            }
        })?;
        Ok(nearby.bare < BARE_NEIGHBORS && (nearby.is_oxidised() || in_frame.is_oxidised()))
    }

    fn is_saturated(&self, center: &CellListEntry, element: Element) -> Result<bool, SearchError> {
        let mut partners = 0;
        self.neighbors(center, |_, relation| partners += u32::from(relation.saturates))?;
        Ok(partners >= if element.symbol() == "H" { 1 } else { 2 })
    }
}
