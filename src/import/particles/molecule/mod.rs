//! The files of molecules, large and small.

mod assemblies;
mod bcif;
mod connection_table;
pub mod listed_structure;
pub mod mmcif;
mod mol2;
pub mod pdb;
mod sdf;
pub mod sites;

use super::ParticleReader;

pub const READERS: &[ParticleReader] =
    &[mmcif::READER, bcif::READER, mol2::READER, sdf::READER, pdb::PQR_READER, pdb::PDBQT_READER, pdb::READER];
