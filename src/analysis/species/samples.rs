//! The nearest neighbours of a few particles, found in one pass over all of them.

use glam::DVec3;
use rayon::prelude::*;

use crate::analysis::neighbors::{CellList, CellListEntry};
use crate::data::particles::{Naming, Particles};

/// In ångström, past the longest bond.
const CUTOFF: f64 = 5.0;
/// The neighbours that are kept: enough to see past an atom's virtual sites and hydrogens.
const MAX_NEIGHBORS: usize = 8;
/// The samples that the kinds share, and the bounds on each kind's part. One particle alone may have its neighbours
/// across a periodic face.
const SAMPLES: usize = 512;
const MIN_SAMPLES_PER_KIND: usize = 4;
const MAX_SAMPLES_PER_KIND: usize = 16;
/// Cubes along each edge of the table that marks the samples' neighbourhoods. Cube indices wrap around.
const CUBES: i64 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Neighbor {
    /// In ångström.
    pub distance: f64,
    pub row: usize,
    pub kind: usize,
}

/// One sampled particle and its neighbours.
#[derive(Clone, Debug)]
pub struct Neighborhood {
    pub row: usize,
    pub kind: usize,
    /// The nearest first.
    pub neighbors: Vec<Neighbor>,
}

/// A few evenly spaced rows of each kind. `counts` has each kind's particles, or 0 for a kind that is not wanted.
pub fn spread_rows(naming: &Naming, counts: &[usize]) -> Vec<usize> {
    let Some(per_kind) = SAMPLES.checked_div(counts.iter().filter(|&&count| count > 0).count()) else {
        return Vec::new();
    };
    let per_kind = per_kind.clamp(MIN_SAMPLES_PER_KIND, MAX_SAMPLES_PER_KIND);
    let mut to_skip = Vec::from_iter(counts.iter().map(|&count| if count > 0 { 0 } else { usize::MAX }));
    let mut rows = Vec::new();
    for (row, &code) in naming.codes.iter().enumerate() {
        let kind = code as usize;
        if to_skip[kind] == 0 {
            rows.push(row);
            to_skip[kind] = counts[kind].div_ceil(per_kind);
        }
        to_skip[kind] -= 1;
    }
    rows
}

/// The neighbourhoods of the particles in `rows`. `scale` is the unit of length in ångström.
pub fn measure(particles: &Particles, rows: &[usize], scale: f64) -> Vec<Neighborhood> {
    if rows.is_empty() {
        return Vec::new();
    }
    let cutoff = CUTOFF / scale;
    let near_rows = rows_near(&particles.positions, rows, cutoff);
    let near_positions = Vec::from_iter(near_rows.iter().map(|&row| particles.positions[row as usize]));
    let cell_list = CellList::new(&near_positions, None, cutoff).ok();
    let kind_of = |row: usize| particles.naming.codes[row] as usize;
    let sample = |&row: &usize| {
        let center = CellListEntry { position: particles.positions[row], ..CellListEntry::default() };
        let mut neighbors = Vec::new();
        let visit = |entry: &CellListEntry, squared: f64| {
            let other = near_rows[entry.particle as usize] as usize;
            if other != row {
                neighbors.push(Neighbor { distance: squared.sqrt() * scale, row: other, kind: kind_of(other) });
            }
        };
        if cell_list.as_ref().is_some_and(|cell_list| cell_list.around(&center, visit).is_err()) {
            // A particle with too many neighbours to list counts as lying on top of another.
            neighbors = vec![Neighbor { distance: f64::MIN_POSITIVE, row, kind: kind_of(row) }];
        }
        neighbors.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Neighborhood { row, kind: kind_of(row), neighbors: neighbors.iter().copied().take(MAX_NEIGHBORS).collect() }
    };
    rows.par_iter().with_min_len(64).map(sample).collect()
}

/// Every row within `cutoff` of one of `rows`, and some more.
fn rows_near(positions: &[DVec3], rows: &[usize], cutoff: f64) -> Vec<u32> {
    // The offset makes the cast round down on both sides of the origin.
    let cube = |position: DVec3| (position * cutoff.recip() + 1e9).as_i64vec3().to_array().map(|it| it & (CUBES - 1));
    let index = |cube: [i64; 3]| cube.iter().fold(0, |index, it| index * CUBES + (it & (CUBES - 1))) as usize;
    let mut is_near = vec![false; CUBES.pow(3) as usize];
    for [x, y, z] in rows.iter().map(|&row| cube(positions[row])) {
        for step in 0..27 {
            is_near[index([x + step % 3 - 1, y + step / 3 % 3 - 1, z + step / 9 - 1])] = true;
        }
    }
    let all = (0..positions.len() as u32).into_par_iter().with_min_len(1 << 14);
    all.filter(|&row| is_near[index(cube(positions[row as usize]))]).collect()
}
