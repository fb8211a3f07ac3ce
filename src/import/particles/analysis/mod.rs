//! What follows from where particles are: spacing, bonds, coordination and crystal structure.

mod neighbors;
mod reach;
mod roles;
mod spacing;
mod structure;

pub(super) use neighbors::SearchError;
pub(super) use reach::{Reach, Species, close_pairs, coordination};
pub use spacing::spacing;
pub(super) use structure::structure;
