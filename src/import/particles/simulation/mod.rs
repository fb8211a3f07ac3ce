//! The files of simulation programs: snapshots, trajectories and topologies.

pub mod arrays;
mod dcd;
mod gro;
mod gsd;
mod lammps;
mod netcdf;
mod prmtop;
mod psf;
mod trr;
mod xtc;
pub mod xyz;

use super::ParticleReader;

pub const READERS: &[ParticleReader] = &[
    xtc::READER,
    trr::READER,
    dcd::READER,
    netcdf::READER,
    gsd::READER,
    lammps::dump::READER,
    lammps::data::READER,
    psf::READER,
    prmtop::READER,
    gro::READER,
    xyz::READER,
];
