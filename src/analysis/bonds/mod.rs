//! Bond perception: which particles are bonded, where nobody has listed that.

mod beads;
mod cutoffs;
mod periodic;
mod roles;

pub use beads::{BEAD_COLUMNS, BeadBonds};
pub use cutoffs::{BondCutoffs, BondRule, bonded_pairs, coordination};
pub use periodic::{BondVector, PeriodicBonds};
