//! The bonds of coarse-grained beads. In a melt, beads of two chains are as near as those of one, so the file's
//! molecules and order decide where they can.

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;

use crate::analysis::TypedFrame;
use crate::analysis::periodic::MinimumImage;
use crate::data::particles::{Cell, ColumnValues};
use crate::error::OutOfMemory;
use crate::io::memory;

/// The longest bond of a chain, in spacings. Water's two hydrogens are a little farther apart.
const REACH_IN_SPACINGS: f64 = 1.5;
/// The longest bond, in median bond lengths. Soft beads overlap, so their spacing is much less than a bond.
const REACH_IN_BONDS: f64 = 1.6;
/// Molecules are chains if at least this fraction of their consecutive particles touch. In a lipid, one step in 11
/// is a jump.
const CHAIN_FRACTION: f64 = 0.8;
/// The least such fraction, and the fewest particles, where the order of the rows is the only sign of chains.
const UNNUMBERED_CHAIN_FRACTION: f64 = 0.9;
const MIN_UNNUMBERED: usize = 20;
/// How many beads back a branch looks for the bead that it starts from.
const BRANCH_SEARCH: usize = 256;
/// The steps through a crystal repeat after this many, if its cell holds 1, 2, 3, 4, 6 or 12 particles.
const LATTICE_PERIOD: usize = 12;
/// The steps that are looked at, at most.
const SAMPLES: usize = 4096;
/// Martini's water and ions, which are often placed in rows.
const SOLVENTS: [&str; 6] = ["W", "WF", "SW", "TW", "PW", "ION"];

/// A guess at which beads are bonded.
pub enum BeadBonds<'a> {
    /// The bonded pairs, and a phrase that says what the guess rests on.
    Chains(Vec<[u32; 2]>, &'static str),
    /// Beads are bonded if they are near and have the same value in this column.
    WithinMolecules(&'a ColumnValues),
    /// Beads are bonded if they are near.
    ByDistance,
}

impl<'a> BeadBonds<'a> {
    pub fn new(frame: &'a TypedFrame, cell: Option<Cell>) -> Result<Self, OutOfMemory> {
        let count = frame.particles.positions.len();
        memory::claim(count * (size_of::<u32>() + size_of::<[u32; 2]>()), "the bonds")?;
        let beads = Beads::new(frame, cell);
        let column = |name| frame.particles.column(name).map(|column| &column.values);
        // LAMMPS writes 0 for a particle that is in no molecule.
        let molecules = column("mol").filter(|&mol| (0..count as u32).any(|bead| value(mol, bead) != 0.0));
        if molecules.is_none()
            && frame.has_beads()
            && let Some((names, numbers)) = column("residue").zip(column("residue_id"))
        {
            return Ok(Self::Chains(beads.along_residues(names, numbers), "their order and residues"));
        }

        let ids = column("id").filter(|ids| matches!(ids, ColumnValues::Numbers(_)));
        let key = |bead: &u32| [molecules, ids].map(|column| column.map_or(0.0, |it| value(it, *bead)));
        let mut order = Vec::from_iter((0..count as u32).filter(|&bead| !frame.is_virtual(bead as usize)));
        order.par_sort_unstable_by(|a, b| {
            let [a_key, b_key] = [a, b].map(key);
            a_key[0].total_cmp(&b_key[0]).then(a_key[1].total_cmp(&b_key[1])).then(a.cmp(b))
        });
        let Some(mol) = molecules else {
            let reach = beads.chain_reach(&[&order], UNNUMBERED_CHAIN_FRACTION).filter(|_| count >= MIN_UNNUMBERED);
            let Some(reach) = reach else { return Ok(Self::ByDistance) };
            let steps = order.windows(2).map(|pair| [pair[0], pair[1]]);
            return Ok(Self::Chains(steps.filter(|&[a, b]| beads.distance(a, b) <= reach).collect(), "their order"));
        };

        let molecules = order.chunk_by(|&a, &b| value(mol, a) == value(mol, b));
        let molecules = Vec::from_iter(molecules.filter(|own| own.len() > 1 && value(mol, own[0]) != 0.0));
        let min_fraction = if frame.has_beads() { 0.0 } else { CHAIN_FRACTION };
        Ok(match beads.chain_reach(&molecules, min_fraction) {
            Some(reach) => Self::Chains(beads.along_molecules(&molecules, reach), "consecutive ids in each `mol`"),
            None if molecules.is_empty() && !frame.has_beads() => Self::ByDistance,
            None => Self::WithinMolecules(mol),
        })
    }

    /// What the user should know about the guess.
    pub fn remark(&self) -> String {
        let grounds = match self {
            Self::Chains(_, grounds) => grounds,
            Self::WithinMolecules(_) => "their distances within each `mol`",
            Self::ByDistance => "their distances alone",
        };
        format!("the particles have no elements, so their bonds are a guess from {grounds}; `cutoff` sets a distance")
    }
}

fn value(column: &ColumnValues, bead: u32) -> f64 {
    column.number(bead as usize)
}

struct Beads<'a> {
    frame: &'a TypedFrame,
    image: MinimumImage,
}

impl<'a> Beads<'a> {
    fn new(frame: &'a TypedFrame, cell: Option<Cell>) -> Self {
        Self { frame, image: MinimumImage::new(cell) }
    }

    /// The vector between two beads, by the minimum image convention.
    fn offset(&self, from: u32, to: u32) -> DVec3 {
        let positions = &self.frame.particles.positions;
        self.image.shortest(positions[to as usize] - positions[from as usize])
    }

    fn distance(&self, from: u32, to: u32) -> f64 {
        self.offset(from, to).length()
    }

    /// The longest bond, if at least `min_fraction` of the steps along `molecules` are short and form no lattice.
    fn chain_reach(&self, molecules: &[&[u32]], min_fraction: f64) -> Option<f64> {
        let stride = (molecules.iter().map(|own| own.len()).sum::<usize>() / SAMPLES) | 1;
        let starts = molecules.iter().flat_map(|own| (1..own.len()).map(|next| &own[next - 1..])).step_by(stride);
        let mut lengths = Vec::new();
        let mut repeats = 0;
        for rest in starts {
            let step = self.offset(rest[0], rest[1]);
            let later = rest.get(LATTICE_PERIOD..LATTICE_PERIOD + 2).map(|pair| self.offset(pair[0], pair[1]));
            repeats += usize::from(later.is_some_and(|later| later.distance(step) < 0.25 * step.length()));
            lengths.push(step.length());
        }
        lengths.sort_by(f64::total_cmp);
        let median = *lengths.get(lengths.len() / 2)?;
        let touching = REACH_IN_SPACINGS * self.frame.spacing();
        let short = lengths.partition_point(|&length| length <= touching);
        let is_chain = short as f64 >= min_fraction * lengths.len() as f64 && 3 * repeats < lengths.len();
        is_chain.then(|| touching.max(REACH_IN_BONDS * median))
    }

    fn along_molecules(&self, molecules: &[&[u32]], reach: f64) -> Vec<[u32; 2]> {
        let mut pairs: Vec<_> = molecules.par_iter().flat_map_iter(|own| self.spanning_tree(own, reach)).collect();
        // The ends of one chain may touch by chance, but those of nearly all do so only in rings.
        let ends = molecules.iter().filter(|own| own.len() > 3).map(|own| [own[0], own[own.len() - 1]]);
        let closed = Vec::from_iter(ends.clone().filter(|&[first, last]| self.distance(first, last) <= reach));
        if closed.len() as f64 >= CHAIN_FRACTION * ends.count() as f64 {
            pairs.extend(closed);
        }
        pairs
    }

    /// Bonds each bead to the one before it or, where a branch starts, to the nearest earlier one.
    fn spanning_tree(&self, beads: &[u32], reach: f64) -> impl Iterator<Item = [u32; 2]> {
        (1..beads.len()).filter_map(move |index| {
            let bead = beads[index];
            let distance = |other: &u32| self.distance(*other, bead);
            let earlier = beads[index.saturating_sub(BRANCH_SEARCH)..index].iter().copied();
            let nearest = || earlier.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let is_in_reach = |other: &u32| distance(other) <= reach;
            let parent = Some(beads[index - 1]).filter(is_in_reach).or_else(|| nearest().filter(is_in_reach))?;
            Some([parent, bead])
        })
    }

    /// Bonds each residue as a spanning tree. Residues of one name are links of a chain if nearly all of them touch
    /// the residue before.
    fn along_residues(&self, names: &ColumnValues, numbers: &ColumnValues) -> Vec<[u32; 2]> {
        let types = &self.frame.types.codes;
        let reach = REACH_IN_BONDS * self.frame.spacing();
        let order = Vec::from_iter((0..types.len() as u32).filter(|&bead| !self.frame.is_virtual(bead as usize)));
        let key = |bead: u32| [names, numbers].map(|column| value(column, bead));
        let residues = Vec::from_iter(order.chunk_by(|&a, &b| key(a) == key(b)));
        let mut pairs: Vec<_> = residues.par_iter().flat_map_iter(|own| self.spanning_tree(own, reach)).collect();

        let is_solvent = |bead: u32| match names {
            ColumnValues::Labels(labels) => {
                SOLVENTS.contains(&labels.names[labels.codes[bead as usize] as usize].as_str())
            }
            _ => false,
        };
        let mut links_by_name: HashMap<u64, Vec<[u32; 2]>> = HashMap::new();
        for (before, residue) in residues.iter().zip(residues.iter().skip(1)) {
            let first = residue[0];
            if value(numbers, first) == value(numbers, before[0]) + 1.0 && !is_solvent(first) {
                let backbone = before.iter().find(|&&bead| types[bead as usize] == types[first as usize]);
                let link = [*backbone.unwrap_or(&before[before.len() - 1]), first];
                links_by_name.entry(value(names, first).to_bits()).or_default().push(link);
            }
        }
        for mut links in links_by_name.into_values() {
            let candidates = links.len();
            links.retain(|&[a, b]| self.distance(a, b) <= reach);
            if 3 * links.len() >= 2 * candidates {
                pairs.extend(links);
            }
        }
        pairs
    }
}
