//! What follows from where particles are: spacing, bonds, coordination and crystal structure.

mod neighbors;
mod reach;
mod spacing;
mod structure;

pub(super) use neighbors::Crowded;
pub(super) use reach::{Reach, close_pairs, coordination};
pub use spacing::spacing;
pub(super) use structure::structure;
