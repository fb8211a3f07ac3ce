//! The table of particle formats. To add one, name it in [`ParticleFormat`], and give it a [`Reader`] here.

use super::lines::LineReader;
use super::{FileState, ReadError, ReadRequest, gro, lammps, mmcif, pdb, xyz};
use crate::data::Particles;
use crate::scene::ParticleFormat;

/// Reads the next frame, unless the file has no more.
type ReadFrame = fn(&mut LineReader, &mut FileState, &ReadRequest) -> Result<Option<Particles>, ReadError>;

/// How one format is read.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    pub read_frame: ReadFrame,
    /// The format can list bonds, even after its last frame.
    pub lists_bonds: bool,
    /// Records that are no frame may follow the last frame.
    pub has_trailer: bool,
    /// A frame's header names all its columns, so it may show that the particles have no names or masses.
    pub has_column_header: bool,
}

impl Reader {
    pub fn of(format: ParticleFormat) -> Self {
        match format {
            ParticleFormat::Xyz => Self::new(xyz::read),
            ParticleFormat::Lammps => Self { has_column_header: true, ..Self::new(lammps::read) },
            ParticleFormat::Pdb => Self { lists_bonds: true, has_trailer: true, ..Self::new(pdb::read) },
            ParticleFormat::Mmcif => Self { has_trailer: true, ..Self::new(mmcif::read) },
            ParticleFormat::Gro => Self::new(gro::read),
        }
    }

    fn new(read_frame: ReadFrame) -> Self {
        Self { read_frame, lists_bonds: false, has_trailer: false, has_column_header: false }
    }
}
