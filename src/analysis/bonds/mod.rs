//! Bond perception: which particles are bonded, where nobody has listed that.

mod beads;
mod cutoffs;
mod graph;
mod hydrogen;
mod periodic;
mod roles;
mod standard;

pub use beads::BeadBonds;
pub use cutoffs::{BondCutoffs, BondRule, bonded_pairs, coordination, periodic_bonds};
pub use graph::BondGraph;
pub use hydrogen::BondedAtoms;
pub use periodic::{BondVector, PeriodicBonds};
pub use standard::standard_bonds;

/// The columns that tell which atoms or beads belong together.
pub const BOND_COLUMNS: [&str; 9] =
    ["name", "residue", "residue_id", "chain", "segment", "insertion", "altloc", "mol", "id"];
