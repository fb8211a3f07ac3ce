//! What follows from particles' names and positions: elements, neighbours, bonds, residues, selections, and crystal
//! and secondary structure.

pub(crate) mod bonds;
mod groups;
pub(crate) mod lattice;
pub(crate) mod molecules;
mod neighbors;
pub(crate) mod periodic;
pub(crate) mod polymers;
mod residues;
pub(crate) mod selection;
mod spacing;
mod species;
mod strays;
pub(crate) mod structure;
mod typed_frame;

pub(crate) use neighbors::SearchError;
pub(crate) use residues::{RESIDUE_COLUMNS, ResidueClass, ResidueColumns, Residues};
pub(crate) use spacing::spacing;
pub use species::{Conclusion, Species};
pub(crate) use species::{SpeciesDecision, decide, is_decided_by_header};
pub(crate) use strays::Bulk;
pub(crate) use typed_frame::TypedFrame;
