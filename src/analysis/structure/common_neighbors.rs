//! Adaptive common neighbour analysis: Stukowski, Modelling Simul. Mater. Sci. Eng. 20, 045021 (2012).

use std::f64::consts::SQRT_2;
use std::sync::atomic::{AtomicU32, Ordering};

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Sample;
use crate::analysis::SearchError;
use crate::data::particles::Labels;
use crate::io::memory;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Structure {
    Fcc,
    Hcp,
    Bcc,
    Ico,
    Other,
}

const NAMES: [&str; 5] = ["fcc", "hcp", "bcc", "ico", "other"];
/// The two nearest shells of a bcc lattice.
const MAX_NEIGHBORS: usize = 14;
/// Halfway between the shells that count and the next, in cubes' edges for bcc and in bond lengths for the rest.
const CUTOFF: f64 = (1.0 + SQRT_2) / 2.0;

/// Each particle's local crystal structure.
pub fn structure(sample: Sample<'_>) -> Result<Labels, SearchError> {
    memory::claim(sample.positions.len() * size_of::<u32>(), "the particles' structure")?;
    let codes: Vec<_> = sample.positions.iter().map(|_| AtomicU32::new(Structure::Other as u32)).collect();
    sample.with_nearest(MAX_NEIGHBORS, |particle, near| {
        let offsets = ArrayVec::<_, MAX_NEIGHBORS>::from_iter(near.iter().map(|neighbor| neighbor.offset));
        let found = offsets.first_chunk().and_then(close_packed).or_else(|| body_centered(offsets.first_chunk()?));
        codes[particle].store(found.unwrap_or(Structure::Other) as u32, Ordering::Relaxed);
    })?;
    Ok(Labels { names: NAMES.map(String::from).into(), codes: codes.into_iter().map(AtomicU32::into_inner).collect() })
}

fn total_length(offsets: &[DVec3]) -> f64 {
    offsets.iter().map(|offset| offset.length()).sum()
}

/// From the offsets of the twelve nearest neighbours.
pub fn close_packed(shell: &[DVec3; 12]) -> Option<Structure> {
    match count_signatures(shell, total_length(shell) / 12.0 * CUTOFF, [[4, 2, 1], [4, 2, 2], [5, 5, 5]])? {
        [12, 0, 0] => Some(Structure::Fcc),
        [6, 6, 0] => Some(Structure::Hcp),
        [0, 0, 12] => Some(Structure::Ico),
        _ => None,
    }
}

fn body_centered(shells: &[DVec3; MAX_NEIGHBORS]) -> Option<Structure> {
    let edge = (total_length(&shells[..8]) * 2.0 / 3f64.sqrt() + total_length(&shells[8..])) / 14.0;
    (count_signatures(shells, edge * CUTOFF, [[6, 6, 6], [4, 4, 4]])? == [8, 6]).then_some(Structure::Bcc)
}

/// How many neighbours have each of the `known` signatures, unless one has some other.
fn count_signatures<const N: usize>(near: &[DVec3], cutoff: f64, known: [[u32; 3]; N]) -> Option<[u32; N]> {
    let mut bonded = [0u16; MAX_NEIGHBORS];
    for a in 0..near.len() {
        for b in 0..a {
            let is_bonded = u16::from(near[a].distance_squared(near[b]) <= cutoff * cutoff);
            bonded[a] |= is_bonded << b;
            bonded[b] |= is_bonded << a;
        }
    }
    let mut counts = [0; N];
    for &common in &bonded[..near.len()] {
        let signature = signature(common, &bonded);
        counts[known.iter().position(|it| *it == signature)?] += 1;
    }
    Some(counts)
}

/// The number of common neighbours, of bonds among them, and of bonds in the longest chain of those.
fn signature(common: u16, bonded: &[u16]) -> [u32; 3] {
    let mut bonds = 0;
    let mut longest = 0;
    let mut left = common;
    while left != 0 {
        let mut frontier = 1u16 << left.trailing_zeros();
        let mut ends = 0;
        while frontier != 0 {
            let member = frontier.trailing_zeros() as usize;
            left &= !(1 << member);
            ends += (bonded[member] & common).count_ones();
            frontier = (frontier | bonded[member]) & left;
        }
        bonds += ends / 2;
        longest = longest.max(ends / 2);
    }
    [common.count_ones(), bonds, longest]
}
