//! MRC and CCP4 maps, after the MRC2014 description (Cheng and others 2015). Lengths are in ångström.

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::data::{Cell, Grid, Particles};
use crate::error::InvalidData;
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::io::memory;
use crate::scene::ParticleFormat;

pub const READER: ParticleReader = ParticleReader::binary(ParticleFormat::Mrc, read, is_mrc).certain();

const HEADER_BYTES: usize = 1024;
/// Values that are read at a time, and the fewest that one thread decodes. Most of that time goes into fresh pages.
const BATCH: usize = 1 << 19;
const SHARE: usize = 1 << 14;

// The header's words, counted from 0.
const SHAPE: usize = 0;
const MODE: usize = 3;
const START: usize = 4;
const SAMPLING: usize = 7;
const CELL_LENGTHS: usize = 10;
const CELL_ANGLES: usize = 13;
const AXIS_ORDER: usize = 16;
const GREATEST_VALUE: usize = 20;
const SPACE_GROUP: usize = 22;
const EXTENDED_HEADER_BYTES: usize = 23;
const ORIGIN: usize = 49;
const STAMP: usize = 52;

struct Header {
    bytes: [u8; HEADER_BYTES],
    is_big_endian: bool,
}

impl Header {
    /// Many writers get the machine stamp wrong, so the byte order is the one in which the first words are small.
    fn new(bytes: [u8; HEADER_BYTES]) -> Self {
        let mut header = Self { bytes, is_big_endian: false };
        let size = |header: &Self| {
            [SHAPE, SHAPE + 1, SHAPE + 2, MODE, AXIS_ORDER].map(|word| u64::from(header.word(word))).iter().sum::<u64>()
        };
        let as_little = size(&header);
        header.is_big_endian = true;
        header.is_big_endian = size(&header) < as_little;
        header
    }

    fn word(&self, index: usize) -> u32 {
        let bytes = self.bytes.as_chunks().0[index];
        if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    fn integers(&self, first: usize) -> [i32; 3] {
        [0, 1, 2].map(|step| self.word(first + step) as i32)
    }

    /// Each is taken as the shortest decimal that gives its 32 bits, which is what its writer meant.
    fn floats(&self, first: usize) -> [f64; 3] {
        [0, 1, 2].map(|step| f32::from_bits(self.word(first + step)).to_string().parse().unwrap_or(f64::NAN))
    }

    /// The axis of the cell along which each of columns, rows and sections run. Old files leave this at 0.
    fn axis_order(&self) -> Option<[usize; 3]> {
        match self.integers(AXIS_ORDER) {
            [0, 0, 0] => Some([0, 1, 2]),
            order => (1..=3).all(|axis| order.contains(&axis)).then(|| order.map(|axis| axis as usize - 1)),
        }
    }

    /// The unit cell, unless its lengths were left at 0.
    fn cell(&self) -> Result<Option<Cell>, String> {
        let lengths = self.floats(CELL_LENGTHS);
        let angles = self.floats(CELL_ANGLES).map(|angle| if angle == 0.0 { 90.0 } else { angle });
        if lengths.contains(&0.0) {
            return Ok(None);
        }
        // It is made at twice its size, since a unit cube would stand for no cell.
        let cell = Cell::from_lengths_and_angles(lengths.map(|length| 2.0 * length), angles);
        let cell = cell
            .and_then(|cell| cell.scaled(0.5))
            .or_else(|| (lengths == [0.5; 3]).then(|| Cell::new(DVec3::AXES.map(|axis| axis * 0.5))));
        cell.map(Some).ok_or_else(|| format!("the header's cell has no volume: lengths {lengths:?}, angles {angles:?}"))
    }
}

/// Files from before the year 2000 have no stamp, and are known by their header making sense.
fn is_mrc(start: &[u8]) -> bool {
    let Some(header) = start.first_chunk().copied().map(Header::new) else { return false };
    let is_small = header.integers(SHAPE).iter().all(|side| (1..1 << 20).contains(side)) && header.word(MODE) < 128;
    let has_axes = header.word(AXIS_ORDER) != 0 && header.axis_order().is_some();
    is_small && (start[4 * STAMP..].starts_with(b"MAP") || has_axes && header.floats(CELL_ANGLES) == [90.0; 3])
}

fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if state.frame > 0 || source.is_at_end()? {
        return Ok(None);
    }
    let header = Header::new(source.array()?);
    let fault = |word: usize, message: String| ReadError::Damaged { offset: 4 * word as u64, message };
    let listed = header.integers(SHAPE);
    let invalid =
        |error: InvalidData| fault(SHAPE, format!("the header gives a map of {listed:?} points, and {error}"));
    let [columns, rows, sections] = listed.map(|side| side.max(0) as usize);
    let shape = [sections, rows, columns];
    let count = Grid::point_count(shape).map_err(invalid)?;
    let order = header.axis_order().ok_or_else(|| {
        fault(AXIS_ORDER, format!("the order of the axes must hold 1, 2 and 3, not {:?}", header.integers(AXIS_ORDER)))
    })?;
    let cell = header.cell().map_err(|message| fault(CELL_LENGTHS, message))?;
    let encoding = Encoding::of(&header).map_err(|message| fault(MODE, message))?;

    let mut sampling = DVec3::from(header.integers(SAMPLING).map(f64::from));
    let mut start = DVec3::ZERO;
    for (listed_axis, &axis) in order.iter().enumerate() {
        start[axis] = header.integers(START)[listed_axis].into();
        sampling[axis] = if sampling[axis] > 0.0 { sampling[axis] } else { listed[listed_axis].into() };
    }
    let steps = cell.map_or(DMat3::IDENTITY, |cell| cell.edges * DMat3::from_diagonal(sampling.recip()));
    // Electron microscopy places a map by its origin, and crystallography by the number of its first point.
    let stated = Some(DVec3::from(header.floats(ORIGIN))).filter(|origin| origin.is_finite() && *origin != DVec3::ZERO);
    let stated = stated.filter(|_| header.bytes[4 * STAMP..].starts_with(b"MAP"));
    let is_crystal = (2..=230).contains(&header.word(SPACE_GROUP));
    let cell = cell.map(|cell| Cell { origin: stated.unwrap_or_default(), periodic: [is_crystal; 3], ..cell });

    source.skip(header.word(EXTENDED_HEADER_BYTES).into())?;
    let mut particles = Particles { cell, is_in_angstrom: true, ..Particles::default() };
    if request.rows != KeptRows::All {
        source.skip((count * encoding.bytes()) as u64)?;
        return Ok(Some(particles));
    }
    let values = read_values(source, count, encoding, header.is_big_endian)?;
    let origin = stated.unwrap_or(steps * start);
    let grid =
        Grid::from_vec(shape, values).and_then(|grid| grid.placed(origin, [2, 1, 0].map(|it| steps.col(order[it]))));
    let mut grid = grid.map_err(|error| source.damaged(error.to_string()))?;
    grid.is_listed_in_reverse = true;
    grid.is_measured = true;
    particles.grids.push(grid);
    Ok(Some(particles))
}

/// How a value is stored.
#[derive(Clone, Copy)]
enum Encoding {
    I8,
    U8,
    I16,
    U16,
    F16,
    F32,
}

impl Encoding {
    fn of(header: &Header) -> Result<Self, String> {
        match header.word(MODE) {
            // Bytes were long written without a sign, which only the stated range tells.
            0 if f32::from_bits(header.word(GREATEST_VALUE)) > 127.0 => Ok(Self::U8),
            0 => Ok(Self::I8),
            1 => Ok(Self::I16),
            2 => Ok(Self::F32),
            6 => Ok(Self::U16),
            12 => Ok(Self::F16),
            3 | 4 => Err("the file holds a Fourier transform; save the map in real space".to_owned()),
            mode => Err(format!("the header's mode is {mode}, and a map's is 0, 1, 2, 6 or 12")),
        }
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }
}

fn read_values(
    source: &mut ByteReader,
    count: usize,
    encoding: Encoding,
    is_big_endian: bool,
) -> Result<Vec<f32>, ReadError> {
    let mut values = Vec::new();
    while values.len() < count {
        let batch = BATCH.min(count - values.len());
        let offset = source.offset();
        let bytes = source.take(batch * encoding.bytes()).map_err(|error| match error {
            ReadError::CutShort { .. } => ReadError::Damaged {
                offset,
                message: format!("the file is cut short before the last of the map's {count} values"),
            },
            other => other,
        })?;
        memory::reserve(&mut values, batch, "the map")?;
        let short = |pair: &[u8; 2]| if is_big_endian { u16::from_be_bytes(*pair) } else { u16::from_le_bytes(*pair) };
        let shorts = bytes.as_chunks().0.par_iter().with_min_len(SHARE).map(short);
        let words = bytes.as_chunks().0.par_iter().with_min_len(SHARE).copied();
        match encoding {
            Encoding::I8 => values.par_extend(bytes.par_iter().with_min_len(SHARE).map(|&byte| f32::from(byte as i8))),
            Encoding::U8 => values.par_extend(bytes.par_iter().with_min_len(SHARE).map(|&byte| f32::from(byte))),
            Encoding::I16 => values.par_extend(shorts.map(|bits| f32::from(bits as i16))),
            Encoding::U16 => values.par_extend(shorts.map(f32::from)),
            Encoding::F16 => values.par_extend(shorts.map(from_half)),
            Encoding::F32 if is_big_endian => values.par_extend(words.map(f32::from_be_bytes)),
            Encoding::F32 => values.par_extend(words.map(f32::from_le_bytes)),
        }
    }
    values.shrink_to_fit();
    Ok(values)
}

fn from_half(bits: u16) -> f32 {
    exr::prelude::f16::from_bits(bits).to_f32()
}
