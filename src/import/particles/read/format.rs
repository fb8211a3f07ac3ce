//! Which reader a file takes.

use super::text::Text;
use super::{Context, Fault, Want, gro, lammps, mmcif, pdb, xyz};
use crate::import::particles::species::Reading;
use crate::scene::ParticleFormat as Format;

/// The next frame, unless the file has no more.
pub fn read(format: Format, text: &mut Text, context: &mut Context, want: &Want) -> Result<Option<Reading>, Fault> {
    match format {
        Format::Xyz => xyz::read(text, context, want),
        Format::Lammps => lammps::read(text, want),
        Format::Pdb => pdb::read(text, context, want),
        Format::Mmcif => mmcif::read(text, context, want),
        Format::Gro => gro::read(text, want),
    }
}
