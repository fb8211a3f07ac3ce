//! Each particle's bonds as vectors, which tell one periodic image of a neighbour from another.

use glam::DVec3;
use rayon::prelude::*;

use super::{BondCutoffs, periodic_bonds};
use crate::analysis::neighbors::{ClosePair, SearchError};
use crate::data::particles::Cell;
use crate::io::memory;

/// A bond, as seen from one of its ends.
#[derive(Clone, Copy, Debug)]
pub struct BondVector {
    pub from: u32,
    pub to: u32,
    pub offset: DVec3,
}

#[derive(Debug)]
pub struct PeriodicBonds {
    /// In the order of `from`.
    vectors: Vec<BondVector>,
    /// Where each particle's start, and one more for the end.
    starts: Vec<usize>,
}

impl PeriodicBonds {
    pub fn new(positions: &[DVec3], cell: Option<Cell>, cutoffs: &BondCutoffs) -> Result<Self, SearchError> {
        let pairs = periodic_bonds(positions, &cutoffs.classes, cell, cutoffs)?;
        memory::claim(4 * pairs.len() * size_of::<BondVector>(), "the bonds")?;
        let both_ways = |ClosePair { pair: [a, b], vector }| {
            let ends = [BondVector { from: a, to: b, offset: vector }, BondVector { from: b, to: a, offset: -vector }];
            // A bond to a particle's own image was found from both ends already.
            ends.into_iter().take(if a == b { 1 } else { 2 })
        };
        let mut vectors = Vec::from_iter(pairs.into_iter().flat_map(both_ways));
        vectors.par_sort_by_key(|vector| vector.from);
        let start = |particle: usize| vectors.partition_point(|vector| (vector.from as usize) < particle);
        Ok(Self { starts: (0..=positions.len()).map(start).collect(), vectors })
    }

    pub fn of(&self, particle: usize) -> &[BondVector] {
        &self.vectors[self.starts[particle]..self.starts[particle + 1]]
    }
}
