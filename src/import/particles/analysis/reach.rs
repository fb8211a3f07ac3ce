//! Which particles are near enough to be bonded.

use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;
use rayon::prelude::*;

use super::neighbors::{Crowded, Grid};
use crate::import::particles::Cell;
use crate::import::particles::limits::BONDS;

/// Each type's share of the longest bond: two particles are bonded within the sum of theirs.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach(pub Vec<f64>);

impl Reach {
    fn longest(&self) -> f64 {
        2.0 * self.0.iter().copied().fold(f64::MIN_POSITIVE, f64::max)
    }

    fn joins(&self, types: [u32; 2], distance_squared: f64) -> bool {
        distance_squared <= (self.0[types[0] as usize] + self.0[types[1] as usize]).powi(2)
    }
}

/// How many particles each is bonded to, through periodic faces too.
pub fn coordination(
    positions: &[DVec3],
    types: &[u32],
    cell: Option<Cell>,
    reach: &Reach,
) -> Result<Vec<f64>, Crowded> {
    let grid = Grid::new(positions, cell, reach.longest())?;
    let counts: Vec<_> = positions.iter().map(|_| AtomicU32::new(0)).collect();
    grid.particles().try_for_each(|center| {
        let mut count = 0;
        grid.around(center, |other, squared| {
            count += u32::from(reach.joins([center, other].map(|point| types[point.particle as usize]), squared));
        })?;
        counts[center.particle as usize].store(count, Ordering::Relaxed);
        Ok(())
    })?;
    Ok(counts.into_iter().map(|count| count.into_inner().into()).collect())
}

/// The bonded pairs, with the lesser particle first. None goes through a periodic face.
pub fn close_pairs(positions: &[DVec3], types: &[u32], reach: &Reach) -> Result<Vec<[u32; 2]>, Crowded> {
    let grid = Grid::new(positions, None, reach.longest())?;
    let found = grid.particles().try_fold(Vec::new, |mut pairs, center| {
        let before = pairs.len();
        grid.around(center, |other, squared| {
            let pair = [center.particle, other.particle];
            if pair[0] < pair[1] && reach.joins(pair.map(|particle| types[particle as usize]), squared) {
                pairs.push(pair);
            }
        })?;
        if pairs.len() - before > BONDS { Err(Crowded) } else { Ok(pairs) }
    });
    Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
}
