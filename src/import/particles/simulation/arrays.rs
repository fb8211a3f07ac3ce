//! Arrays of binary numbers become positions and columns.

use glam::DVec3;
use rayon::prelude::*;

use crate::data::particles::{Column, ColumnValues, Naming, Particles, limits};
use crate::error::OutOfMemory;
use crate::error::check::MAGNITUDE;
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{KeptRows, ReadError, ReadRequest};
use crate::io::memory;

/// Fewer rows than this are not worth another thread.
pub const ROWS_FOR_A_THREAD: usize = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The bytes of a number, least significant first.
    #[inline]
    pub fn to_little<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Unsigned,
    Signed,
    Float,
}

/// How a file stores a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberType {
    pub kind: NumberKind,
    /// 1, 2, 4 or 8, of which a float has only the last two.
    pub bytes: usize,
    pub order: ByteOrder,
}

impl NumberType {
    pub const fn float(bytes: usize, order: ByteOrder) -> Self {
        Self { kind: NumberKind::Float, bytes, order }
    }

    /// The number that `bytes` starts with.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> f64 {
        match (self.kind, self.bytes) {
            (NumberKind::Float, 4) => f32::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Float, _) => f64::from_le_bytes(self.first(bytes)),
            (NumberKind::Signed, 1) => i8::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Signed, 2) => i16::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Signed, 4) => i32::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Signed, _) => i64::from_le_bytes(self.first(bytes)) as f64,
            (NumberKind::Unsigned, 1) => u8::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Unsigned, 2) => u16::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Unsigned, 4) => u32::from_le_bytes(self.first(bytes)).into(),
            (NumberKind::Unsigned, _) => u64::from_le_bytes(self.first(bytes)) as f64,
        }
    }

    #[inline]
    fn first<const N: usize>(self, bytes: &[u8]) -> [u8; N] {
        self.order.to_little(bytes.first_chunk().copied().unwrap_or([0; N]))
    }

    pub fn take<const N: usize>(self, source: &mut ByteReader) -> Result<[f64; N], ReadError> {
        let bytes = source.take(N * self.bytes)?;
        Ok(std::array::from_fn(|index| self.decode(&bytes[index * self.bytes..])))
    }
}

/// Rows of `width` numbers each.
#[derive(Clone, Copy)]
pub struct NumberRows<'a> {
    pub bytes: &'a [u8],
    pub number: NumberType,
    /// At least 1.
    pub width: usize,
    /// Multiplies every number.
    pub scale: f64,
}

impl NumberRows<'_> {
    pub fn column(self, index: usize) -> Result<Vec<f64>, OutOfMemory> {
        let rows = self.bytes.chunks_exact(self.width * self.number.bytes);
        memory::claim(rows.len().saturating_mul(size_of::<f64>()), "the particles")?;
        Ok(rows.map(|row| self.number.decode(&row[index * self.number.bytes..]) * self.scale).collect())
    }

    /// For rows of three.
    pub fn positions(self) -> Result<Vec<DVec3>, OutOfMemory> {
        let Self { bytes, number, scale, .. } = self;
        claim_particles(bytes.len() / (3 * number.bytes))?;
        // The usual types have loops of their own, which the compiler vectorises.
        Ok(match (number.kind, number.bytes, number.order) {
            (NumberKind::Float, 4, ByteOrder::Big) => singles_to_positions(bytes, scale, f32::from_be_bytes),
            (NumberKind::Float, 4, ByteOrder::Little) => singles_to_positions(bytes, scale, f32::from_le_bytes),
            _ => {
                let position =
                    |row: &[u8]| DVec3::from([0, 1, 2].map(|axis| number.decode(&row[axis * number.bytes..])));
                let rows = bytes.par_chunks_exact(3 * number.bytes).with_min_len(ROWS_FOR_A_THREAD);
                rows.map(|row| position(row) * scale).collect()
            }
        })
    }
}

fn singles_to_positions(bytes: &[u8], scale: f64, decode: impl Fn([u8; 4]) -> f32 + Sync) -> Vec<DVec3> {
    let rows = bytes.as_chunks::<4>().0.as_chunks::<3>().0.par_iter().with_min_len(ROWS_FOR_A_THREAD);
    rows.map(|&[x, y, z]| DVec3::new(decode(x).into(), decode(y).into(), decode(z).into()) * scale).collect()
}

/// To be called once the bytes of so many particles are known to be there.
pub fn claim_particles(count: usize) -> Result<(), OutOfMemory> {
    memory::claim(count.saturating_mul(size_of::<DVec3>() + size_of::<u32>()), "the particles")
}

/// The number of particles that a header states, if it is within the limit.
pub fn particle_count(source: &ByteReader, count: i64) -> Result<usize, ReadError> {
    let message = || format!("the header counts {count} particles; a frame may hold from 0 to {}", limits::PARTICLES);
    usize::try_from(count).ok().filter(|&count| count <= limits::PARTICLES).ok_or_else(|| source.damaged(message()))
}

/// Particles of one plain type, unless a position is not a finite number.
pub fn untyped(source: &ByteReader, positions: Vec<DVec3>) -> Result<Particles, ReadError> {
    let coordinates: &[f64] = bytemuck::cast_slice(&positions);
    let is_valid = |coordinate: &f64| coordinate.abs() <= MAGNITUDE;
    // Without an early exit, the loop is vectorised.
    let are_valid = |run: &[f64]| run.iter().fold(true, |all, coordinate| all & is_valid(coordinate));
    if !coordinates.par_chunks(3 * ROWS_FOR_A_THREAD).all(are_valid) {
        let particle = coordinates.iter().take_while(|coordinate| is_valid(coordinate)).count() / 3;
        return Err(source.damaged(format!(
            "particle {particle} has a position that is not finite or is past {MAGNITUDE:e}: the simulation blew up, or \
             the file is damaged"
        )));
    }
    Ok(Particles { naming: Naming::untyped(positions.len()), positions, ..Particles::default() })
}

/// Lists the columns' `names`, and tells whether any is wanted.
pub fn list_columns(particles: &mut Particles, names: &[impl AsRef<str>], request: &ReadRequest) -> bool {
    particles.column_names.extend(names.iter().map(|name| name.as_ref().to_owned()));
    names.iter().any(|name| request.includes(name.as_ref()))
}

/// Fills in columns that have been listed.
pub fn fill_columns(
    particles: &mut Particles,
    names: &[impl AsRef<str>],
    rows: NumberRows<'_>,
) -> Result<(), OutOfMemory> {
    for (index, name) in names.iter().enumerate() {
        let values = ColumnValues::Numbers(rows.column(index)?);
        particles.columns.push(Column { name: name.as_ref().to_owned(), values });
    }
    Ok(())
}

/// The names of an array's columns: its own for one, and else `name[1]`, `name[2]` and so on.
pub fn column_names(name: &str, width: usize) -> Vec<String> {
    if width == 1 { vec![name.to_owned()] } else { (1..=width).map(|index| format!("{name}[{index}]")).collect() }
}

/// What is wanted of a frame that has been read whole.
pub fn kept(particles: Particles, rows: KeptRows) -> Particles {
    match rows {
        KeptRows::All => particles,
        KeptRows::One(row) if row < particles.positions.len() => particles.with_rows(&[row as u32]),
        _ => particles.with_rows(&[]),
    }
}

/// A time as it was typed, without the digits that widening it to 64 bits adds.
pub fn short_time(time: f64) -> f32 {
    time as f32
}
