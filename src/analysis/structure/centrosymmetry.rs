//! The centrosymmetry parameter: Kelchner, Plimpton and Hamilton, Phys. Rev. B 58, 11085 (1998).

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrayvec::ArrayVec;

use super::Sample;
use crate::analysis::SearchError;
use crate::io::memory;

/// The pairs among twelve neighbours.
const MAX_PAIRS: usize = 66;

/// For each particle, how far its nearest `neighbors`, at most 12, are from lying in opposite pairs. It is NaN for a
/// lone one.
///
/// As in LAMMPS and OVITO, the least of all pairs' terms are summed, even if they share a neighbour.
pub fn centrosymmetry(sample: Sample<'_>, neighbors: usize) -> Result<Vec<f64>, SearchError> {
    memory::claim(sample.positions.len() * size_of::<f64>(), "the particles' structure")?;
    let values: Vec<_> = sample.positions.iter().map(|_| AtomicU64::new(f64::NAN.to_bits())).collect();
    sample.with_nearest(neighbors, |particle, near| {
        if near.len() < neighbors {
            return;
        }
        let with_earlier = |a: usize| (0..a).map(move |b| (near[a].offset + near[b].offset).length_squared());
        let mut terms = ArrayVec::<f64, MAX_PAIRS>::from_iter((0..neighbors).flat_map(with_earlier));
        let (least, ..) = terms.select_nth_unstable_by(neighbors / 2, f64::total_cmp);
        values[particle].store(least.iter().sum::<f64>().to_bits(), Relaxed);
    })?;
    Ok(values.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect())
}
