//! Keeps secondary structure from flickering. Hydrogen bonds come and go with every frame, and the fold does not.

use super::dssp::Backbone;
use crate::data::particles::SecondaryStructure::{self, Coil, Helix, Strand};

/// In ångström, across four residues. An α-helix spans 6.2, and a stretched chain 13.
const UNWOUND: f64 = 10.0;
/// A helix and a strand of so many residues are no passing fluctuation.
const LASTING: [(SecondaryStructure, usize); 2] = [(Helix, 7), (Strand, 5)];

/// What more than half of the `votes` give each residue, or else coil.
pub fn majority(votes: &[Vec<SecondaryStructure>]) -> Vec<SecondaryStructure> {
    let wins = |residue: usize, kind| 2 * votes.iter().filter(|vote| vote[residue] == kind).count() > votes.len();
    let winner = |residue| [Helix, Strand].into_iter().find(|&kind| wins(residue, kind)).unwrap_or(Coil);
    (0..votes.first().map_or(0, Vec::len)).map(winner).collect()
}

/// The `usual` structure, but for helices that this frame has unwound, and long elements that are all its `own`.
pub fn held(usual: &[SecondaryStructure], own: &[SecondaryStructure], backbone: &Backbone) -> Vec<SecondaryStructure> {
    let mut held = usual.to_vec();
    for (start, window) in usual.windows(5).enumerate() {
        let span = backbone.traces[start].distance(backbone.traces[start + 4]);
        if window == [Helix; 5] && backbone.is_unbroken(start, start + 4) && span > UNWOUND {
            held[start..start + 5].copy_from_slice(&own[start..start + 5]);
        }
    }
    let mut start = 0;
    for run in own.chunk_by(|a, b| a == b) {
        let residues = start..start + run.len();
        let is_lasting = LASTING.iter().any(|&(kind, least)| run[0] == kind && run.len() >= least);
        if is_lasting && !usual[residues.clone()].contains(&run[0]) {
            held[residues.clone()].fill(run[0]);
        }
        start = residues.end;
    }
    held
}
