//! Adaptive common neighbour analysis: Stukowski, Modelling Simul. Mater. Sci. Eng. 20, 045021 (2012).

use std::f64::consts::SQRT_2;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;
use rayon::prelude::*;

use super::neighbors::{CellList, SearchError};
use crate::data::particles::{Cell, Labels};
use crate::io::memory;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Structure {
    Fcc,
    Hcp,
    Bcc,
    Ico,
    Other,
}

const NAMES: [&str; 5] = ["fcc", "hcp", "bcc", "ico", "other"];
const UNDECIDED: u32 = u32::MAX;
/// The two nearest shells of a bcc lattice.
const MAX_NEIGHBORS: usize = 14;
/// Halfway between the shells that count and the next, in cubes' edges for bcc and in bond lengths for the rest.
const CUTOFF: f64 = (1.0 + SQRT_2) / 2.0;

/// Each particle's local crystal structure.
pub fn structure(positions: &[DVec3], cell: Option<Cell>, spacing: f64) -> Result<Labels, SearchError> {
    memory::claim(positions.len() * size_of::<u32>(), "the particles' structure")?;
    let codes: Vec<_> = positions.iter().map(|_| AtomicU32::new(UNDECIDED)).collect();
    // The short cutoff decides the bulk. The long one is for surfaces, and for phases with a wider lattice.
    for (cutoff, is_last) in [(1.6 * spacing, false), (3.2 * spacing, true)] {
        let cell_list = CellList::new(positions, cell, cutoff)?;
        let undecided =
            cell_list.particles().filter(|it| codes[it.particle as usize].load(Ordering::Relaxed) == UNDECIDED);
        undecided.try_for_each_init(Vec::new, |near, center| {
            near.clear();
            let found =
                cell_list.around(center, |other, squared| near.push((squared, other.position - center.position)));
            match found {
                // A lone atom beside a dense drop is part of no crystal.
                Err(SearchError::Crowded) if is_last => near.clear(),
                found => found?,
            }
            if is_last || near.len() >= MAX_NEIGHBORS {
                codes[center.particle as usize].store(classify(near) as u32, Ordering::Relaxed);
            }
            Ok::<_, SearchError>(())
        })?;
        if codes.iter().all(|code| code.load(Ordering::Relaxed) != UNDECIDED) {
            break;
        }
    }
    Ok(Labels { names: NAMES.map(String::from).into(), codes: codes.into_iter().map(AtomicU32::into_inner).collect() })
}

/// `near` holds the squared distance and the offset of each neighbour.
fn classify(near: &mut [(f64, DVec3)]) -> Structure {
    near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let length = |shell: &[(f64, DVec3)]| shell.iter().map(|(squared, _)| squared.sqrt()).sum::<f64>();
    let close_packed = near.get(..12).and_then(|shell| {
        match count_signatures(shell, length(shell) / 12.0 * CUTOFF, [[4, 2, 1], [4, 2, 2], [5, 5, 5]])? {
            [12, 0, 0] => Some(Structure::Fcc),
            [6, 6, 0] => Some(Structure::Hcp),
            [0, 0, 12] => Some(Structure::Ico),
            _ => None,
        }
    });
    let body_centered = || {
        let shells = near.get(..MAX_NEIGHBORS)?;
        let edge = (length(&shells[..8]) * 2.0 / 3f64.sqrt() + length(&shells[8..])) / 14.0;
        (count_signatures(shells, edge * CUTOFF, [[6, 6, 6], [4, 4, 4]])? == [8, 6]).then_some(Structure::Bcc)
    };
    close_packed.or_else(body_centered).unwrap_or(Structure::Other)
}

/// How many neighbours have each of the `known` signatures, unless one has some other.
fn count_signatures<const N: usize>(near: &[(f64, DVec3)], cutoff: f64, known: [[u32; 3]; N]) -> Option<[u32; N]> {
    let mut bonded = [0u16; MAX_NEIGHBORS];
    for a in 0..near.len() {
        for b in 0..a {
            let is_bonded = u16::from(near[a].1.distance_squared(near[b].1) <= cutoff * cutoff);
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
