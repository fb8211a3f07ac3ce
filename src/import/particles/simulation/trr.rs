//! GROMACS's full-precision trajectories. Lengths are turned from nanometres into ångström.

use super::arrays::{self, ByteOrder, NumberRows, NumberType};
use super::gro::{ANGSTROM_PER_NM, cell_of_box};
use crate::data::Particles;
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// The number 1993, and a name with its length.
const MARK: &[u8; 24] = b"\0\0\x07\xc9\0\0\0\x0d\0\0\0\x0cGMX_trn_file";

pub const READER: ParticleReader =
    ParticleReader::binary(ParticleFormat::Trr, read, |start| start.starts_with(MARK)).certain();

/// Each size is in bytes, and is 0 for a part that the frame lacks.
struct FrameHeader {
    number: NumberType,
    step: u32,
    time: f64,
    box_size: usize,
    /// The virial and the pressure.
    tensors_size: usize,
    positions_size: usize,
    velocities_size: usize,
    forces_size: usize,
}

fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    // Velocities and forces may be written more often than positions. Such frames have nothing to show.
    while !source.is_at_end()? {
        let header = read_header(source, state.frame)?;
        let has_positions = header.positions_size > 0;
        if has_positions && request.rows != KeptRows::None {
            return read_body(source, &header, request).map(Some);
        }
        let FrameHeader { box_size, tensors_size, positions_size, velocities_size, forces_size, .. } = header;
        let sizes = [box_size, tensors_size, positions_size, velocities_size, forces_size];
        source.skip(sizes.into_iter().map(|size| size as u64).sum())?;
        if has_positions {
            return Ok(Some(Particles::default()));
        }
    }
    Ok(None)
}

fn read_header(source: &mut ByteReader, frame: usize) -> Result<FrameHeader, ReadError> {
    if source.array()? != *MARK {
        return Err(source.damaged(format!("frame {frame} does not start as a TRR frame does")));
    }
    let words: [u8; 52] = source.array()?;
    let [
        _,
        _,
        box_size,
        virial_size,
        pressure_size,
        _,
        _,
        positions_size,
        velocities_size,
        forces_size,
        count,
        step,
        _,
    ] = std::array::from_fn(|index| u32::from_be_bytes(words.as_chunks().0[index]) as usize);
    let count = arrays::particle_count(source, count as i64)?;
    // Only the sizes tell single precision from double.
    let fits = |&bytes: &usize| {
        [box_size, virial_size, pressure_size].iter().all(|&size| size == 0 || size == 9 * bytes)
            && [positions_size, velocities_size, forces_size].iter().all(|&size| size == 0 || size == 3 * count * bytes)
    };
    let misfit = || source.damaged(format!("frame {frame} is damaged: its sizes do not fit its {count} atoms"));
    let number = NumberType::float([4, 8].into_iter().find(fits).ok_or_else(misfit)?, ByteOrder::Big);
    let [time, _lambda] = number.take(source)?;
    let tensors_size = virial_size + pressure_size;
    Ok(FrameHeader {
        number,
        step: step as u32,
        time,
        box_size,
        tensors_size,
        positions_size,
        velocities_size,
        forces_size,
    })
}

fn read_body(source: &mut ByteReader, header: &FrameHeader, request: &ReadRequest) -> Result<Particles, ReadError> {
    let number = header.number;
    let cell = if header.box_size > 0 { cell_of_box(number.take(source)?) } else { None };
    source.skip(header.tensors_size as u64)?;
    let bytes = source.take(header.positions_size)?;
    let positions = NumberRows { bytes, number, width: 3, scale: ANGSTROM_PER_NM }.positions()?;
    let mut particles = Particles { cell, is_in_angstrom: true, ..arrays::untyped(source, positions)? };
    for (names, size) in [(["vx", "vy", "vz"], header.velocities_size), (["fx", "fy", "fz"], header.forces_size)] {
        if size > 0 && arrays::list_columns(&mut particles, &names, request) {
            let rows = NumberRows { bytes: source.take(size)?, number, width: 3, scale: 1.0 };
            arrays::fill_columns(&mut particles, &names, rows)?;
        } else {
            source.skip(size as u64)?;
        }
    }
    let particles = particles.with_attribute("timestep", header.step);
    Ok(arrays::kept(particles.with_attribute("time", arrays::short_time(header.time)), request.rows))
}
