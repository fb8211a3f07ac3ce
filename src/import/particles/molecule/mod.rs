//! The files of molecules, large and small.

mod assemblies;
mod bcif;
pub mod mmcif;
pub mod pdb;
pub mod sites;

use super::ParticleReader;

pub const READERS: &[ParticleReader] = &[mmcif::READER, bcif::READER, pdb::READER];
