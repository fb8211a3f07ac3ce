//! DCD trajectories, as CHARMM, X-PLOR, NAMD, LAMMPS and OpenMM write them.

use glam::DVec3;
use rayon::prelude::*;

use super::arrays::{self, ByteOrder, NumberKind, NumberType, ROWS_FOR_A_THREAD};
use crate::data::{Cell, Particles};
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// The first record: `CORD` and twenty integers.
const CONTROL_BYTES: usize = 84;
const CELL_BYTES: usize = 48;
/// From this version on, CHARMM writes the cell as a symmetric matrix. Other programs call themselves version 24.
const FIRST_VERSION_WITH_MATRIX: i32 = 26;

pub const READER: ParticleReader =
    ParticleReader::binary(ParticleFormat::Dcd, read, |start| Records::of(start).is_some())
        .certain()
        .updated_in_place();

/// Fortran's records, each of which stands between two copies of its length.
#[derive(Clone, Copy)]
struct Records {
    length: NumberType,
}

impl Records {
    fn of(start: &[u8]) -> Option<Self> {
        let in_order = |order| [4, 8].map(|bytes| NumberType { kind: NumberKind::Unsigned, bytes, order });
        let fits = |length: &NumberType| {
            length.decode(start) == CONTROL_BYTES as f64 && start.get(length.bytes..length.bytes + 4) == Some(b"CORD")
        };
        [ByteOrder::Little, ByteOrder::Big].into_iter().flat_map(in_order).find(fits).map(|length| Self { length })
    }

    fn stored_size(self, size: usize) -> usize {
        size + 2 * self.length.bytes
    }

    /// The contents of `N` records of one size in a row.
    fn take<'a, const N: usize>(
        self,
        source: &'a mut ByteReader,
        size: usize,
        what: &str,
    ) -> Result<[&'a [u8]; N], ReadError> {
        let misfit = source.damaged(format!("the record of {what} is not of the {size} bytes that the header implies"));
        let stored = self.stored_size(size);
        let bytes = source.take(N * stored)?;
        let start = self.length.bytes;
        let fits =
            |record: &[u8]| [record, &record[start + size..]].iter().all(|it| self.length.decode(it) == size as f64);
        if !bytes.chunks(stored).all(fits) {
            return Err(misfit);
        }
        Ok(std::array::from_fn(|index| &bytes[index * stored + start..][..size]))
    }

    fn integers(self, bytes: &[u8]) -> impl Iterator<Item = i32> {
        bytes.as_chunks().0.iter().map(move |&word| i32::from_le_bytes(self.length.order.to_little(word)))
    }
}

struct Header {
    records: Records,
    count: usize,
    first_step: i64,
    steps_between_frames: i64,
    version: i32,
    has_cell: bool,
    /// A fourth dimension and charges, which may follow a frame's x, y and z.
    has_fourth_dimension: bool,
    has_charges: bool,
    /// If some atoms are fixed, frames after the first hold only these others.
    free_atoms: Option<Vec<u32>>,
    /// Where the first frame starts.
    end: u64,
    /// The first frame's positions, once a later frame has needed its fixed atoms.
    first_positions: Option<Vec<DVec3>>,
}

/// The header's count of frames is not used, because many programs leave it wrong.
fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let frame = state.frame;
    let header = match state.own::<Option<Header>>() {
        Some(header) => header,
        unread => unread.insert(Header::read(source)?),
    };
    source.seek(header.start_of(frame))?;
    if source.is_at_end()? {
        return Ok(None);
    }
    let mut particles = Particles::default();
    if request.rows != KeptRows::None {
        let (cell, positions) = header.read_frame(source, frame)?;
        let positions = header.with_fixed_atoms(source, frame, positions)?;
        let step = header.first_step.saturating_add(header.steps_between_frames.saturating_mul(frame as i64));
        particles = Particles { cell, ..arrays::untyped(source, positions)? }.with_attribute("timestep", step);
    }
    source.seek(header.start_of(frame + 1))?;
    Ok(Some(arrays::kept(particles, request.rows)))
}

impl Header {
    fn read(source: &mut ByteReader) -> Result<Self, ReadError> {
        source.seek(0)?;
        let records = Records::of(source.take(12)?);
        let records =
            records.ok_or_else(|| source.damaged("the file does not start as a DCD file of positions does"))?;
        source.seek(0)?;
        let [control] = records.take(source, CONTROL_BYTES, "settings")?;
        let control = Vec::from_iter(records.integers(&control[4..]));
        let [title_size] = records.length.take(source)?;
        source.skip((title_size as u64).saturating_add(records.length.bytes as u64))?;
        let [count] = records.take(source, 4, "the number of atoms")?;
        let count = records.integers(count).next().unwrap_or_default();
        let count = arrays::particle_count(source, count.into())?;

        let fixed = usize::try_from(control[8]).ok().filter(|&fixed| fixed <= count);
        let fixed = fixed.ok_or_else(|| source.damaged(format!("the header fixes {} of {count} atoms", control[8])))?;
        let free_atoms = (fixed > 0).then(|| read_free_atoms(source, records, count - fixed, count)).transpose()?;
        // X-PLOR has no version, and uses the places of the flags for a longer time step.
        let version = control[19];
        let is_set = |flag: usize| version != 0 && control[flag] != 0;
        Ok(Self {
            records,
            count,
            first_step: control[1].into(),
            steps_between_frames: control[2].into(),
            version,
            has_cell: is_set(10),
            has_fourth_dimension: is_set(11),
            has_charges: is_set(12),
            free_atoms,
            end: source.offset(),
            first_positions: None,
        })
    }

    fn stored_atoms(&self, frame: usize) -> usize {
        self.free_atoms.as_ref().filter(|_| frame > 0).map_or(self.count, Vec::len)
    }

    fn start_of(&self, frame: usize) -> u64 {
        let size = |frame: usize| {
            let arrays = 3 + usize::from(self.has_fourth_dimension) + usize::from(self.has_charges);
            let cell = usize::from(self.has_cell) * self.records.stored_size(CELL_BYTES);
            (cell + arrays * self.records.stored_size(4 * self.stored_atoms(frame))) as u64
        };
        self.end + frame.checked_sub(1).map_or(0, |later| size(0) + later as u64 * size(1))
    }

    fn read_frame(&self, source: &mut ByteReader, frame: usize) -> Result<(Option<Cell>, Vec<DVec3>), ReadError> {
        let order = self.records.length.order;
        let mut cell = None;
        if self.has_cell {
            let [bytes] = self.records.take(source, CELL_BYTES, &format!("frame {frame}'s cell"))?;
            cell = self.cell(std::array::from_fn(|index| NumberType::float(8, order).decode(&bytes[8 * index..])));
        }
        let count = self.stored_atoms(frame);
        let axes = self.records.take(source, 4 * count, &format!("frame {frame}'s coordinates"))?;
        arrays::claim_particles(count)?;
        let [x, y, z] = axes.map(|axis| axis.as_chunks::<4>().0);
        let decode = |word: &[u8; 4]| f64::from(f32::from_le_bytes(order.to_little(*word)));
        let rows = (x, y, z).into_par_iter().with_min_len(ROWS_FOR_A_THREAD);
        Ok((cell, rows.map(|(x, y, z)| DVec3::new(decode(x), decode(y), decode(z))).collect()))
    }

    fn with_fixed_atoms(
        &mut self,
        source: &mut ByteReader,
        frame: usize,
        stored: Vec<DVec3>,
    ) -> Result<Vec<DVec3>, ReadError> {
        let Some(free_atoms) = self.free_atoms.as_ref().filter(|_| frame > 0) else { return Ok(stored) };
        if self.first_positions.is_none() {
            source.seek(self.end)?;
            self.first_positions = Some(self.read_frame(source, 0)?.1);
        }
        arrays::claim_particles(self.count)?;
        let mut positions = self.first_positions.clone().unwrap_or_default();
        free_atoms.iter().zip(stored).for_each(|(&atom, position)| positions[atom as usize] = position);
        Ok(positions)
    }

    /// Beside the lengths stand the angles' cosines or, in older files, their degrees. CHARMM has a matrix there.
    fn cell(&self, [a, ab, b, ac, bc, c]: [f64; 6]) -> Option<Cell> {
        let angles = [bc, ac, ab];
        let are_cosines = angles.iter().all(|value| value.abs() <= 1.0);
        let are_degrees = angles.iter().all(|value| (1.0..180.0).contains(value));
        // A CHARMM file that another program has rewritten may keep its version. No box is as flat as such a matrix.
        let is_matrix =
            if self.version >= FIRST_VERSION_WITH_MATRIX { angles != [90.0; 3] } else { !are_cosines && !are_degrees };
        if is_matrix {
            return Cell::from_file(DVec3::ZERO, [[a, ab, ac], [ab, b, bc], [ac, bc, c]].map(DVec3::from), [true; 3]);
        }
        let degrees = if are_cosines { angles.map(|cosine| 90.0 - cosine.asin().to_degrees()) } else { angles };
        Cell::from_lengths_and_angles([a, b, c], degrees)
    }
}

fn read_free_atoms(
    source: &mut ByteReader,
    records: Records,
    free: usize,
    count: usize,
) -> Result<Vec<u32>, ReadError> {
    let [numbers] = records.take(source, 4 * free, "free atoms")?;
    let index = |number: i32| (1..=count as i32).contains(&number).then(|| number as u32 - 1);
    let indices: Option<Vec<u32>> = records.integers(numbers).map(index).collect();
    indices.ok_or_else(|| source.damaged(format!("the list of free atoms names one that is not among the {count}")))
}
