//! The files of simulation programs: snapshots, trajectories and topologies.

mod gro;
mod lammps;
pub mod xyz;

use super::ParticleReader;

pub const READERS: &[ParticleReader] = &[lammps::READER, gro::READER, xyz::READER];
