//! Volumes: values on a grid, with or without the atoms that they belong to.

mod chgcar;
mod cube;
mod mrc;
mod values;
pub mod xsf_grid;

use super::ParticleReader;

pub const READERS: &[ParticleReader] = &[chgcar::READER, cube::READER, mrc::READER];
