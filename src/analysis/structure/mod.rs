//! The local crystal structure around each particle, from its nearest neighbours.

mod centrosymmetry;
mod common_neighbors;
mod diamond;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use centrosymmetry::centrosymmetry;
pub use common_neighbors::structure;
pub use diamond::diamond;
use glam::DVec3;
use rayon::prelude::*;

use super::neighbors::{CellList, SearchError};
use crate::data::particles::Cell;
use crate::io::memory;

/// The particles whose structure is wanted.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub positions: &'a [DVec3],
    pub cell: Option<Cell>,
    /// The usual distance between nearest neighbours.
    pub spacing: f64,
}

#[derive(Clone, Copy, Debug)]
struct Neighbor {
    particle: u32,
    offset: DVec3,
    distance_squared: f64,
}

impl Sample<'_> {
    /// Calls `visit` with each particle and its `count` nearest neighbours, the nearest first. A lone particle has fewer.
    fn with_nearest(self, count: usize, visit: impl Fn(usize, &[Neighbor]) + Sync) -> Result<(), SearchError> {
        memory::claim(self.positions.len(), "the particles' structure")?;
        let is_done: Vec<_> = self.positions.iter().map(|_| AtomicBool::new(false)).collect();
        // The short cutoff decides the bulk. The long one is for surfaces, and for phases with a wider lattice.
        for (cutoff, is_last) in [(1.6 * self.spacing, false), (3.2 * self.spacing, true)] {
            let cell_list = CellList::new(self.positions, self.cell, cutoff)?;
            let undecided = cell_list.particles().filter(|it| !is_done[it.particle as usize].load(Relaxed));
            undecided.try_for_each_init(Vec::new, |near, center| {
                near.clear();
                let found = cell_list.around(center, |other, distance_squared| {
                    let offset = other.position - center.position;
                    near.push(Neighbor { particle: other.particle, offset, distance_squared });
                });
                match found {
                    // A lone atom beside a dense drop is part of no crystal.
                    Err(SearchError::Crowded) if is_last => near.clear(),
                    found => found?,
                }
                if is_last || near.len() >= count {
                    near.sort_unstable_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared));
                    visit(center.particle as usize, &near[..count.min(near.len())]);
                    is_done[center.particle as usize].store(true, Relaxed);
                }
                Ok::<_, SearchError>(())
            })?;
            if is_done.iter().all(|is_done| is_done.load(Relaxed)) {
                break;
            }
        }
        Ok(())
    }
}
