//! How near a few particles of each kind are to their neighbours.

use std::ops::Range;

use rayon::prelude::*;

use super::names::ElementGuess;
use crate::data::particles::{Element, Particles};

/// One particle alone may have its neighbour across a periodic face.
const SAMPLES_PER_KIND: usize = 4;
/// In a molecule, an atom's neighbours are mostly this few rows away.
const NEAR_ROWS: usize = 32;
/// In ångström. Nothing much nearer can exist, so such a neighbour ends the search.
const SHORT_BOND: f64 = 1.6;
/// Distances that are worked out in all, which takes about a hundredth of a second.
const MAX_DISTANCES: usize = 1 << 24;
/// The shortest bonds, as in uranyl, are about two thirds of the sum of their covalent radii.
const MIN_BOND_FRACTION: f64 = 0.65;
/// In ångström, past the sum of the covalent radii.
const BOND_TOLERANCE: f64 = 0.45;
/// In ångström, for a particle of no known element. It is carbon's.
pub const UNKNOWN_RADIUS: f64 = 0.76;

/// A particle's nearest neighbour.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// In ångström, if the file is in those or states its unit.
    pub distance: f64,
    pub neighbor: Option<Element>,
}

impl Contact {
    pub fn neighbor_radius(self) -> f64 {
        self.neighbor.map_or(UNKNOWN_RADIUS, Element::covalent_radius)
    }

    /// For a particle of this covalent radius.
    pub fn is_too_near(self, radius: f64) -> bool {
        self.distance < MIN_BOND_FRACTION * (radius + self.neighbor_radius())
    }

    pub fn is_apart(self, radius: f64) -> bool {
        self.distance > radius + self.neighbor_radius() + BOND_TOLERANCE
    }

    pub fn is_bond(self, radius: f64) -> bool {
        !self.is_too_near(radius) && !self.is_apart(radius)
    }
}

/// A few contacts for each kind that is wanted, and none for the others. `guesses` has one entry for each kind.
pub fn measure(
    particles: &Particles,
    guesses: &[ElementGuess],
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<Vec<Contact>> {
    let codes = &particles.naming.codes;
    let mut left = Vec::from_iter((0..guesses.len()).map(|kind| usize::from(is_wanted(kind)) * SAMPLES_PER_KIND));
    let is_sample = |&row: &usize| {
        let left = &mut left[codes[row] as usize];
        std::mem::replace(left, left.saturating_sub(1)) > 0
    };
    let rows = if (0..guesses.len()).any(&is_wanted) { 0..codes.len() } else { 0..0 };
    let samples = Vec::from_iter(rows.filter(is_sample));
    let far_rows = (MAX_DISTANCES / samples.len().max(1)).max(NEAR_ROWS);
    let contact = |&row: &usize| {
        let within = |rows: usize| row.saturating_sub(rows)..(row + rows + 1).min(codes.len());
        let near = nearest(particles, guesses, row, within(NEAR_ROWS));
        near.filter(|near| near.distance < SHORT_BOND).or_else(|| nearest(particles, guesses, row, within(far_rows)))
    };
    let found: Vec<_> = samples.par_iter().map(contact).collect();
    let mut contacts = vec![Vec::new(); guesses.len()];
    samples.iter().zip(found).for_each(|(&row, contact)| contacts[codes[row] as usize].extend(contact));
    contacts
}

fn nearest(particles: &Particles, guesses: &[ElementGuess], row: usize, among: Range<usize>) -> Option<Contact> {
    let positions = &particles.positions;
    let guess = |row: usize| guesses[particles.naming.codes[row] as usize];
    let mut least = f64::INFINITY;
    let mut found = None;
    for other in among {
        let squared = positions[row].distance_squared(positions[other]);
        if squared < least && squared > 0.0 && guess(other) != ElementGuess::VirtualSite {
            least = squared;
            found = Some(other);
        }
    }
    let factor = particles.unit.and_then(|unit| unit.in_angstrom()).unwrap_or(1.0);
    found.map(|other| Contact { distance: least.sqrt() * factor, neighbor: guess(other).element() })
}
