//! Which particles are near enough to be bonded.

use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;
use rayon::prelude::*;

use super::neighbors::{Grid, Point, SearchError};
use super::roles::{self, Partner, Role};
use crate::import::particles::Cell;
use crate::import::particles::element::Element;
use crate::import::particles::limits::BONDS;
use crate::io::memory;

/// The particles whose bonds are counted to foresee the memory that all will take.
const SAMPLES: usize = 256;

/// What decides a type's bonds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Species {
    Atom(Element),
    /// Two of these are bonded within this distance.
    Plain {
        cutoff: f64,
    },
    /// It has no bonds.
    Virtual,
}

impl Species {
    fn element(self) -> Option<Element> {
        if let Self::Atom(element) = self { Some(element) } else { None }
    }

    /// The longest bond to another of its like, in the usual role.
    pub fn cutoff(self) -> f64 {
        let kind = Kind { species: self, role: self.usual_role() };
        kind.longest_bond(kind)
    }

    fn usual_role(self) -> Role {
        self.element().map_or(Role::Covalent, Role::of_pure)
    }
}

/// Particles of one kind have the same reach.
#[derive(Clone, Copy, Debug)]
struct Kind {
    species: Species,
    role: Role,
}

impl Kind {
    fn longest_bond(self, other: Self) -> f64 {
        match (self.species, other.species) {
            (Species::Virtual, _) | (_, Species::Virtual) => 0.0,
            (Species::Atom(a), Species::Atom(b)) => {
                roles::longest_bond(Partner { element: a, role: self.role }, Partner { element: b, role: other.role })
            }
            (Species::Plain { cutoff }, Species::Plain { .. }) => cutoff,
            (a, b) => a.cutoff().midpoint(b.cutoff()),
        }
    }
}

/// The longest bond between any two particles of a frame.
#[derive(Debug)]
pub struct Reach {
    /// Each particle's row and column in `squared`.
    pub kinds: Vec<u16>,
    kind_count: usize,
    /// Each pair of kinds' longest bond, squared. It is negative where they have none.
    squared: Vec<f64>,
    /// Over the kinds that occur.
    longest: f64,
}

impl Reach {
    /// `types` holds each particle's index into `of_types`.
    pub fn new(
        positions: &[DVec3],
        cell: Option<Cell>,
        types: &[u32],
        of_types: &[Species],
    ) -> Result<Self, SearchError> {
        let mut distinct = Vec::new();
        let place = |species: &Species| {
            let known = distinct.iter().position(|known| known == species);
            known.unwrap_or_else(|| {
                distinct.push(*species);
                distinct.len() - 1
            }) as u16
        };
        let places = Vec::from_iter(of_types.iter().map(place));
        memory::claim(types.len() * size_of::<u16>(), "the particles' neighbours")?;
        let mut kinds: Vec<u16> = types.par_iter().map(|&code| places[code as usize]).collect();

        let elements = Vec::from_iter(distinct.iter().map(|species| species.element()));
        let roles =
            roles::can_differ(&elements).then(|| roles::roles(positions, cell, &kinds, &elements)).transpose()?;
        let usual_roles = Vec::from_iter(distinct.iter().map(|species| species.usual_role()));
        let all = Vec::from_iter(distinct.iter().flat_map(|&species| Role::ALL.map(|role| Kind { species, role })));
        let mut occurs = vec![false; all.len()];
        for (particle, kind) in kinds.iter_mut().enumerate() {
            let role = roles.as_ref().map_or(usual_roles[usize::from(*kind)], |roles| roles[particle]);
            *kind = *kind * Role::ALL.len() as u16 + role as u16;
            occurs[usize::from(*kind)] = true;
        }

        let length = |a: usize, b: usize| if occurs[a] && occurs[b] { all[a].longest_bond(all[b]) } else { 0.0 };
        let lengths = Vec::from_iter((0..all.len().pow(2)).map(|index| length(index / all.len(), index % all.len())));
        Ok(Self {
            kinds,
            kind_count: all.len(),
            squared: lengths.iter().map(|&length| if length > 0.0 { length * length } else { -1.0 }).collect(),
            longest: lengths.into_iter().fold(f64::MIN_POSITIVE, f64::max),
        })
    }

    /// Shows `visit` each particle that `center` is bonded to. `kinds` has one entry for each particle in the grid.
    #[inline]
    fn bonded(
        &self,
        grid: &Grid,
        kinds: &[u16],
        center: &Point,
        mut visit: impl FnMut(u32),
    ) -> Result<(), SearchError> {
        let row = &self.squared[usize::from(kinds[center.particle as usize]) * self.kind_count..];
        grid.around(center, |other, squared| {
            if squared <= row[usize::from(kinds[other.particle as usize])] {
                visit(other.particle);
            }
        })
    }
}

/// How many particles each is bonded to, through periodic faces too.
pub fn coordination(positions: &[DVec3], cell: Option<Cell>, reach: &Reach) -> Result<Vec<f64>, SearchError> {
    let grid = Grid::new(positions, cell, reach.longest)?;
    memory::claim(positions.len() * (size_of::<u32>() + size_of::<f64>()), "the coordination numbers")?;
    let counts: Vec<_> = positions.iter().map(|_| AtomicU32::new(0)).collect();
    grid.particles().try_for_each(|center| {
        let mut count = 0;
        reach.bonded(&grid, &reach.kinds, center, |_| count += 1)?;
        counts[center.particle as usize].store(count, Ordering::Relaxed);
        Ok::<_, SearchError>(())
    })?;
    Ok(counts.into_iter().map(|count| count.into_inner().into()).collect())
}

/// The bonded pairs among some particles of these `kinds`, with the lesser first. None goes through a periodic face.
pub fn close_pairs(positions: &[DVec3], kinds: &[u16], reach: &Reach) -> Result<Vec<[u32; 2]>, SearchError> {
    let grid = Grid::new(positions, None, reach.longest)?;
    let mut sampled_ends = 0;
    let mut sampled = 0;
    for center in grid.sample(SAMPLES) {
        reach.bonded(&grid, kinds, center, |_| sampled_ends += 1)?;
        sampled += 1;
    }
    let expected = positions.len() * sampled_ends.min(2 * BONDS * sampled) / (2 * sampled.max(1));
    // The threads' lists may each be twice as long as they need, and are then copied into one.
    memory::claim(3 * expected * size_of::<[u32; 2]>(), "the bonds")?;

    let found = grid.particles().try_fold(Vec::new, |mut pairs, center| {
        let before = pairs.len();
        reach.bonded(&grid, kinds, center, |other| {
            if center.particle < other {
                pairs.push([center.particle, other]);
            }
        })?;
        if pairs.len() - before > BONDS { Err(SearchError::Crowded) } else { Ok(pairs) }
    });
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}
