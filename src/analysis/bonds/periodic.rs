//! Each particle's bonds as vectors, which tell one periodic image of a neighbour from another.

use glam::DVec3;
use rayon::prelude::*;

use super::BondCutoffs;
use crate::analysis::neighbors::{CellList, SearchError};
use crate::data::particles::Cell;
use crate::data::particles::limits::BONDS;
use crate::io::memory;

/// The most that close packing gives each particle, for an estimate of memory.
const USUAL_BONDS: usize = 12;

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
        let cell_list = CellList::new(positions, cell, cutoffs.longest)?;
        memory::claim(2 * positions.len() * USUAL_BONDS * size_of::<BondVector>(), "the bonds")?;
        let found = cell_list.particles().try_fold(Vec::new, |mut vectors, center| {
            let before = vectors.len();
            cutoffs.bonded(&cell_list, &cutoffs.classes, center, |other| {
                let offset = other.position - center.position;
                vectors.push(BondVector { from: center.particle, to: other.particle, offset });
            })?;
            if vectors.len() - before > BONDS { Err(SearchError::Crowded) } else { Ok(vectors) }
        });
        let mut vectors = found.collect::<Result<Vec<_>, _>>()?.concat();
        vectors.par_sort_by_key(|vector| vector.from);
        let start = |particle: usize| vectors.partition_point(|vector| (vector.from as usize) < particle);
        Ok(Self { starts: (0..=positions.len()).map(start).collect(), vectors })
    }

    pub fn of(&self, particle: usize) -> &[BondVector] {
        &self.vectors[self.starts[particle]..self.starts[particle + 1]]
    }
}
