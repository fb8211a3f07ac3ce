//! GROMACS's compressed trajectories. Lengths are turned from nanometres into ångström.

mod packed;

use packed::Packing;

use super::arrays::{self, ByteOrder, NumberRows, NumberType};
use super::gro::{ANGSTROM_PER_NM, cell_of_box};
use crate::data::Particles;
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

const MAGIC: i32 = 1995;
/// Marks a frame whose length is stated in 64 bits.
const MAGIC_OF_LARGE_FRAMES: i32 = 2023;
/// Up to so many atoms are stored as plain numbers.
const MAX_UNPACKED: usize = 9;
const SINGLE: NumberType = NumberType::float(4, ByteOrder::Big);

pub const READER: ParticleReader = ParticleReader::binary(ParticleFormat::Xtc, read, is_xtc).certain();

/// The header states the number of atoms twice.
fn is_xtc(start: &[u8]) -> bool {
    start.first_chunk().is_some_and(|magic| is_magic(i32::from_be_bytes(*magic)))
        && start.get(4..8) == start.get(52..56)
}

fn is_magic(number: i32) -> bool {
    [MAGIC, MAGIC_OF_LARGE_FRAMES].contains(&number)
}

fn integer(source: &mut ByteReader) -> Result<i32, ReadError> {
    source.array().map(i32::from_be_bytes)
}

fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if source.is_at_end()? {
        return Ok(None);
    }
    let magic = integer(source)?;
    if !is_magic(magic) {
        return Err(source.damaged(format!("frame {} does not start as an XTC frame does", state.frame)));
    }
    let stated = integer(source)?;
    let count = arrays::particle_count(source, stated.into())?;
    let step = source.array().map(u32::from_be_bytes)?;
    let [time] = SINGLE.take(source)?;
    let cell = cell_of_box(SINGLE.take(source)?);
    let restated = integer(source)?;
    if restated != stated {
        return Err(source.damaged(format!("frame {} counts {count} atoms, and then {restated}", state.frame)));
    }

    let positions = if count <= MAX_UNPACKED {
        NumberRows { bytes: source.take(count * 12)?, number: SINGLE, width: 3, scale: ANGSTROM_PER_NM }.positions()?
    } else {
        let damaged = |source: &ByteReader, fault| source.damaged(format!("frame {} is damaged: {fault}", state.frame));
        let packing = Packing::new(source.array()?).map_err(|fault| damaged(source, fault))?;
        let length = match magic {
            MAGIC => source.array().map(u32::from_be_bytes)?.into(),
            _ => source.array().map(u64::from_be_bytes)?,
        };
        let length = packed::checked_length(length, count).map_err(|fault| damaged(source, fault))?;
        let padded = length.next_multiple_of(4);
        if request.rows == KeptRows::None {
            return source.skip(padded as u64).map(|()| Some(Particles::default()));
        }
        let bytes = &source.take(padded)?[..length];
        arrays::claim_particles(count)?;
        packing.unpack(bytes, count).map_err(|fault| damaged(source, fault))?
    };
    let particles = Particles { cell, is_in_angstrom: true, ..arrays::untyped(source, positions)? };
    let particles = particles.with_attribute("timestep", step).with_attribute("time", arrays::short_time(time));
    Ok(Some(arrays::kept(particles, request.rows)))
}
