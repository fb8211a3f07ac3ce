//! Which particles are near enough to be bonded.

use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;
use rayon::prelude::*;

use super::roles::{self, BondRole, Partner};
use crate::analysis::neighbors::{CellList, CellListEntry, ClosePair, SearchError};
use crate::data::particles::limits::BONDS;
use crate::data::particles::{Cell, Element};
use crate::io::memory;

/// The particles whose bonds are counted to estimate the memory that all will take.
const SAMPLES: usize = 256;

/// What decides a type's bonds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BondRule {
    Atom(Element),
    /// Two of these are bonded within this distance.
    Plain {
        cutoff: f64,
    },
    /// It has no bonds.
    Virtual,
}

impl BondRule {
    fn element(self) -> Option<Element> {
        if let Self::Atom(element) = self { Some(element) } else { None }
    }

    /// The longest bond to another atom of its element, in the usual role.
    pub fn cutoff(self) -> f64 {
        let class = BondClass { rule: self, role: self.usual_role() };
        class.longest_bond(class)
    }

    fn usual_role(self) -> BondRole {
        self.element().map_or(BondRole::Covalent, BondRole::of_pure)
    }
}

/// Particles of one class have the same cutoffs.
#[derive(Clone, Copy, Debug)]
struct BondClass {
    rule: BondRule,
    role: BondRole,
}

impl BondClass {
    fn longest_bond(self, other: Self) -> f64 {
        match (self.rule, other.rule) {
            (BondRule::Virtual, _) | (_, BondRule::Virtual) => 0.0,
            (BondRule::Atom(a), BondRule::Atom(b)) => {
                roles::longest_bond(Partner { element: a, role: self.role }, Partner { element: b, role: other.role })
            }
            (BondRule::Plain { cutoff }, BondRule::Plain { .. }) => cutoff,
            (a, b) => a.cutoff().midpoint(b.cutoff()),
        }
    }
}

/// The longest bond between any two particles of a frame.
#[derive(Debug)]
pub struct BondCutoffs {
    /// Each particle's row and column in `squared`.
    pub classes: Vec<u16>,
    class_count: usize,
    /// Each pair of classes' longest bond, squared. It is negative where they have none.
    squared: Vec<f64>,
    /// The longest bond between any classes that occur.
    pub(super) longest: f64,
}

impl BondCutoffs {
    /// `types` holds each particle's index into `of_types`.
    pub fn new(
        positions: &[DVec3],
        cell: Option<Cell>,
        types: &[u32],
        of_types: &[BondRule],
    ) -> Result<Self, SearchError> {
        let mut distinct = Vec::new();
        let place = |rule: &BondRule| {
            let known = distinct.iter().position(|known| known == rule);
            known.unwrap_or_else(|| {
                distinct.push(*rule);
                distinct.len() - 1
            }) as u16
        };
        let places = Vec::from_iter(of_types.iter().map(place));
        memory::claim(types.len() * size_of::<u16>(), "the particles' neighbours")?;
        let mut classes: Vec<u16> = types.par_iter().map(|&code| places[code as usize]).collect();

        let elements = Vec::from_iter(distinct.iter().map(|rule| rule.element()));
        let roles =
            roles::can_differ(&elements).then(|| roles::roles(positions, cell, &classes, &elements)).transpose()?;
        let usual_roles = Vec::from_iter(distinct.iter().map(|rule| rule.usual_role()));
        let all = Vec::from_iter(distinct.iter().flat_map(|&rule| BondRole::ALL.map(|role| BondClass { rule, role })));
        let mut occurs = vec![false; all.len()];
        for (particle, class) in classes.iter_mut().enumerate() {
            let role = roles.as_ref().map_or(usual_roles[usize::from(*class)], |roles| roles[particle]);
            *class = *class * BondRole::ALL.len() as u16 + role as u16;
            occurs[usize::from(*class)] = true;
        }

        let length = |a: usize, b: usize| if occurs[a] && occurs[b] { all[a].longest_bond(all[b]) } else { 0.0 };
        Ok(Self::of_classes(classes, all.len(), length))
    }

    /// `classes` has each particle's class, of `class_count`. `length` gives two classes' longest bond, or 0 for none.
    pub fn of_classes(classes: Vec<u16>, class_count: usize, length: impl Fn(usize, usize) -> f64) -> Self {
        let lengths =
            Vec::from_iter((0..class_count.pow(2)).map(|index| length(index / class_count, index % class_count)));
        Self {
            classes,
            class_count,
            squared: lengths.iter().map(|&length| if length > 0.0 { length * length } else { -1.0 }).collect(),
            longest: lengths.into_iter().fold(f64::MIN_POSITIVE, f64::max),
        }
    }

    /// Calls `visit` with each particle that `center` is bonded to. `classes` has an entry for each in the cell list.
    #[inline]
    pub(super) fn bonded(
        &self,
        cell_list: &CellList,
        classes: &[u16],
        center: &CellListEntry,
        mut visit: impl FnMut(&CellListEntry),
    ) -> Result<(), SearchError> {
        let row = &self.squared[usize::from(classes[center.particle as usize]) * self.class_count..];
        cell_list.around(center, |other, squared| {
            if squared <= row[usize::from(classes[other.particle as usize])] {
                visit(other);
            }
        })
    }
}

/// How many particles each is bonded to, through periodic faces too.
pub fn coordination(positions: &[DVec3], cell: Option<Cell>, cutoffs: &BondCutoffs) -> Result<Vec<f64>, SearchError> {
    let cell_list = CellList::new(positions, cell, cutoffs.longest)?;
    memory::claim(positions.len() * (size_of::<u32>() + size_of::<f64>()), "the coordination numbers")?;
    let counts: Vec<_> = positions.iter().map(|_| AtomicU32::new(0)).collect();
    cell_list.particles().try_for_each(|center| {
        let mut count = 0;
        cutoffs.bonded(&cell_list, &cutoffs.classes, center, |_| count += 1)?;
        counts[center.particle as usize].store(count, Ordering::Relaxed);
        Ok::<_, SearchError>(())
    })?;
    Ok(counts.into_iter().map(|count| count.into_inner().into()).collect())
}

/// The bonds among some particles of these `classes`, through periodic faces too.
pub fn periodic_bonds(
    positions: &[DVec3],
    classes: &[u16],
    cell: Option<Cell>,
    cutoffs: &BondCutoffs,
) -> Result<Vec<ClosePair>, SearchError> {
    CellList::new(positions, cell, cutoffs.longest)?.pairs(|pair, squared| {
        let [a, b] = pair.map(|particle| usize::from(classes[particle as usize]));
        squared <= cutoffs.squared[a * cutoffs.class_count + b]
    })
}

/// The bonded pairs among some particles of these `classes`, with the lesser first. None goes through a periodic face.
pub fn bonded_pairs(positions: &[DVec3], classes: &[u16], cutoffs: &BondCutoffs) -> Result<Vec<[u32; 2]>, SearchError> {
    let cell_list = CellList::new(positions, None, cutoffs.longest)?;
    let mut sampled_ends = 0;
    let mut sampled = 0;
    for center in cell_list.sample(SAMPLES) {
        cutoffs.bonded(&cell_list, classes, center, |_| sampled_ends += 1)?;
        sampled += 1;
    }
    let expected = positions.len() * sampled_ends.min(2 * BONDS * sampled) / (2 * sampled.max(1));
    // The threads' lists may each be twice as long as they need, and are then copied into one.
    memory::claim(3 * expected * size_of::<[u32; 2]>(), "the bonds")?;

    let found = cell_list.particles().try_fold(Vec::new, |mut pairs, center| {
        let before = pairs.len();
        cutoffs.bonded(&cell_list, classes, center, |other| {
            if center.particle < other.particle {
                pairs.push([center.particle, other.particle]);
            }
        })?;
        if pairs.len() - before > BONDS { Err(SearchError::Crowded) } else { Ok(pairs) }
    });
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}
