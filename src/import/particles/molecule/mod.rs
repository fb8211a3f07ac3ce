//! The files of molecules, large and small.

pub mod mmcif;
pub mod pdb;
pub mod sites;

use super::ParticleReader;

pub const READERS: &[ParticleReader] = &[mmcif::READER, pdb::READER];
