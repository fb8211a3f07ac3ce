//! The files of crystals and of the programs that compute them.

pub mod cif;
mod space_group;
mod unit_cell;
pub mod vasp;
pub mod xsf;

use super::ParticleReader;

pub const READERS: &[ParticleReader] = &[cif::READER, vasp::XDATCAR, vasp::POSCAR, xsf::READER];
