//! Secondary structure from the backbone's hydrogen bonds: DSSP (Kabsch and Sander 1983).

use glam::DVec3;
use rayon::prelude::*;

use super::Polymers;
use crate::analysis::neighbors::{CellList, SearchError};
use crate::analysis::periodic::MinimumImage;
use crate::data::particles::{Particles, SecondaryStructure};
use crate::error::OutOfMemory;

/// In ångström, between the Cα atoms of residues that may share a hydrogen bond.
const REACH: f64 = 9.0;
/// The product of the partial charges, in kcal/mol times ångström.
const COUPLING: f64 = 27.888;
/// In kcal/mol. A hydrogen bond has less energy.
const WEAKEST_BOND: f64 = -0.5;
/// In ångström, from a residue's C to the next one's N.
const LONGEST_PEPTIDE_BOND: f64 = 2.5;
/// A bulge joins two bridges that are at most so many residues apart on one strand, and on the other.
const BULGE: [usize; 2] = [2, 5];
/// A cell with less than this volume, in cubic ångström, is a placeholder.
const MIN_CELL_VOLUME: f64 = 4000.0;

#[derive(Clone, Copy)]
struct PeptideAtoms {
    nitrogen: DVec3,
    carbon: DVec3,
    oxygen: DVec3,
    hydrogen: Option<DVec3>,
}

/// The backbones' atoms, with each chain in one piece. Each list has an entry for each monomer.
pub struct Backbone {
    pub traces: Vec<DVec3>,
    peptides: Vec<Option<PeptideAtoms>>,
    /// The number of the unbroken stretch that each is in.
    stretches: Vec<u32>,
}

/// Two residues that face each other across a sheet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bridge {
    first: usize,
    second: usize,
    is_parallel: bool,
}

/// For each residue, those whose C=O take the two strongest hydrogen bonds of its N-H.
struct HydrogenBonds(Vec<[Option<u32>; 2]>);

impl HydrogenBonds {
    fn joins(&self, acceptor: usize, donor: usize) -> bool {
        self.0.get(donor).is_some_and(|acceptors| acceptors.contains(&Some(acceptor as u32)))
    }
}

impl Backbone {
    pub fn new(polymers: &Polymers, particles: &Particles) -> Self {
        let image = MinimumImage::new(particles.cell.filter(|cell| cell.edges.determinant().abs() > MIN_CELL_VOLUME));
        let near = |anchor: DVec3, atom: u32| anchor + image.shortest(particles.positions[atom as usize] - anchor);
        let mut backbone = Self { traces: Vec::new(), peptides: Vec::new(), stretches: Vec::new() };
        let mut stretch = 0;
        for chain in &polymers.chains {
            let mut last: Option<(DVec3, Option<PeptideAtoms>)> = None;
            for monomer in &polymers.monomers[chain.clone()] {
                let joined = last.map(|(trace, _)| (trace, near(trace, monomer.trace)));
                let joined = joined.filter(|(before, own)| monomer.reaches(*own - *before));
                let trace = joined.map_or(particles.positions[monomer.trace as usize], |(_, own)| own);
                let nitrogen = monomer.peptide.map(|peptide| near(trace, peptide.nitrogen));
                let before = last.and_then(|(_, peptide)| peptide).filter(|before| {
                    nitrogen.is_some_and(|nitrogen| nitrogen.distance(before.carbon) <= LONGEST_PEPTIDE_BOND)
                });
                let peptide = monomer.peptide.zip(nitrogen).map(|(peptide, nitrogen)| PeptideAtoms {
                    nitrogen,
                    carbon: near(trace, peptide.carbon),
                    oxygen: near(trace, peptide.oxygen),
                    // The hydrogen is put 1 Å from N, opposite to the C=O before it.
                    hydrogen: before
                        .filter(|_| peptide.has_hydrogen)
                        .map(|before| nitrogen + (before.carbon - before.oxygen).normalize_or_zero()),
                });
                stretch += u32::from(before.is_none());
                backbone.traces.push(trace);
                backbone.peptides.push(peptide);
                backbone.stretches.push(stretch);
                last = Some((trace, peptide));
            }
        }
        backbone
    }

    /// Whether both residues exist, with no gap between them.
    pub fn is_unbroken(&self, from: usize, to: usize) -> bool {
        self.stretches.get(from).is_some_and(|stretch| self.stretches.get(to) == Some(stretch))
    }

    /// DSSP's H, G and I are helix, and its E and B strand.
    pub fn assign(&self) -> Result<Vec<SecondaryStructure>, OutOfMemory> {
        let mut structure = vec![SecondaryStructure::Coil; self.traces.len()];
        let bonds = match self.hydrogen_bonds() {
            Ok(bonds) => bonds,
            Err(SearchError::Memory(error)) => return Err(*error),
            // Residues that lie on top of each other have no structure.
            Err(SearchError::Crowded) => return Ok(structure),
        };
        self.mark_strands(&bonds, &mut structure);
        // An α-helix overrides a strand. A 3-10 helix needs free residues, and a π-helix any but a strand's.
        let mut is_alpha = vec![false; structure.len()];
        for turn in [4, 3, 5] {
            let has_turn = |start: usize| self.is_unbroken(start, start + turn) && bonds.joins(start, start + turn);
            for start in (1..structure.len()).filter(|&start| has_turn(start - 1) && has_turn(start)) {
                let residues = start..start + turn;
                let has_strand = structure[residues.clone()].contains(&SecondaryStructure::Strand);
                if turn == 4 {
                    is_alpha[residues.clone()].fill(true);
                } else if has_strand || turn == 3 && is_alpha[residues.clone()].contains(&true) {
                    continue;
                }
                structure[residues].fill(SecondaryStructure::Helix);
            }
        }
        Ok(structure)
    }

    fn hydrogen_bonds(&self) -> Result<HydrogenBonds, SearchError> {
        let mut bonds = vec![[None; 2]; self.traces.len()];
        if self.peptides.iter().all(Option::is_none) {
            return Ok(HydrogenBonds(bonds));
        }
        let cell_list = CellList::new(&self.traces, None, REACH)?;
        let found = cell_list.particles().map(|donor| {
            let mut best = [(WEAKEST_BOND, None); 2];
            cell_list.around(donor, |acceptor, _| {
                let energy = self.energy(acceptor.particle as usize, donor.particle as usize).unwrap_or(0.0);
                let bond = (energy, Some(acceptor.particle));
                if energy < best[1].0 {
                    best = if energy < best[0].0 { [bond, best[0]] } else { [best[0], bond] };
                }
            })?;
            Ok((donor.particle, best.map(|(_, acceptor)| acceptor)))
        });
        for (donor, acceptors) in found.collect::<Result<Vec<_>, SearchError>>()? {
            bonds[donor as usize] = acceptors;
        }
        Ok(HydrogenBonds(bonds))
    }

    /// The electrostatic energy between one residue's C=O and another's N-H.
    fn energy(&self, acceptor: usize, donor: usize) -> Option<f64> {
        let PeptideAtoms { nitrogen, hydrogen, .. } = self.peptides[donor].filter(|_| donor != acceptor + 1)?;
        let PeptideAtoms { carbon, oxygen, .. } = self.peptides[acceptor]?;
        let potential = |point: DVec3| point.distance(oxygen).recip() - point.distance(carbon).recip();
        Some(COUPLING * (potential(nitrogen) - potential(hydrogen?)))
    }

    /// In order.
    fn bridges(&self, bonds: &HydrogenBonds) -> Vec<Bridge> {
        let is_inner = |residue: usize| residue > 0 && self.is_unbroken(residue - 1, residue + 1);
        let mut bridges = Vec::new();
        for (donor, acceptors) in bonds.0.iter().enumerate() {
            for acceptor in acceptors.iter().flatten().map(|&acceptor| acceptor as usize) {
                // Each pattern is this bond and one more.
                let patterns = [
                    (bonds.joins(donor, acceptor + 2), [acceptor + 1, donor], true),
                    (bonds.joins(donor, acceptor), [acceptor, donor], false),
                    (
                        donor >= 2 && bonds.joins(donor - 2, acceptor + 2),
                        [acceptor + 1, donor.saturating_sub(1)],
                        false,
                    ),
                ];
                for (is_present, [a, b], is_parallel) in patterns {
                    if is_present && a.abs_diff(b) >= 3 && is_inner(a) && is_inner(b) {
                        bridges.push(Bridge { first: a.min(b), second: a.max(b), is_parallel });
                    }
                }
            }
        }
        bridges.sort_unstable();
        bridges.dedup();
        bridges
    }

    /// Marks the residues of each bridge, and those of the bulge that joins it to a later one.
    fn mark_strands(&self, bonds: &HydrogenBonds, structure: &mut [SecondaryStructure]) {
        let bridges = self.bridges(bonds);
        for (index, bridge) in bridges.iter().enumerate() {
            for later in bridges[index..].iter().take_while(|later| later.first <= bridge.first + BULGE[1]) {
                let ends =
                    if bridge.is_parallel { [bridge.second, later.second] } else { [later.second, bridge.second] };
                let Some(across) = ends[1].checked_sub(ends[0]) else { continue };
                let along = later.first - bridge.first;
                let is_joined = later.is_parallel == bridge.is_parallel
                    && along.min(across) <= BULGE[0]
                    && across <= BULGE[1]
                    && (along > 0 || across == 0);
                if is_joined && self.is_unbroken(bridge.first, later.first) && self.is_unbroken(ends[0], ends[1]) {
                    structure[bridge.first..=later.first].fill(SecondaryStructure::Strand);
                    structure[ends[0]..=ends[1]].fill(SecondaryStructure::Strand);
                }
            }
        }
    }
}
