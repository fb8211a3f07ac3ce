//! A GSD file's index, which says where each frame's named chunks are.

use crate::import::particles::ReadError;
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::parse::words::text;
use crate::import::particles::simulation::arrays::{ByteOrder, NumberKind, NumberType};
use crate::io::memory;

pub const MAGIC: [u8; 8] = 0x65df_65df_65df_65df_u64.to_le_bytes();
const ENTRY_BYTES: usize = 32;
/// The list of names grows in steps of this size. In version 1, each name fills one.
const NAME_BYTES: usize = 64;
/// An entry has 16 bits for its name's number.
const MAX_NAMES: usize = 1 << 16;

/// An array of `rows` × `width` numbers.
#[derive(Clone, Copy)]
pub struct Chunk {
    frame: u64,
    name: u16,
    pub rows: u64,
    pub width: u32,
    pub start: u64,
    pub number: NumberType,
}

impl Chunk {
    /// In bytes.
    pub fn size(self) -> u64 {
        self.rows.saturating_mul(self.width.into()).saturating_mul(self.number.bytes as u64)
    }
}

pub struct Index {
    names: Vec<String>,
    /// In the order of their frames.
    chunks: Vec<Chunk>,
}

impl Index {
    pub fn read(source: &mut ByteReader) -> Result<Self, ReadError> {
        source.seek(0)?;
        let header: [u8; 256] = source.array()?;
        let [_, index_start, entries, names_start, name_steps, versions] =
            std::array::from_fn(|index| u64::from_le_bytes(header.as_chunks().0[index]));
        let version = versions >> 48;
        let schema = until_zero(&header[112..176]);
        if !header.starts_with(&MAGIC) {
            return Err(source.damaged("the file does not start as a GSD file does"));
        }
        if version > 2 {
            return Err(source.damaged(format!("the file is of GSD version {version}; versions up to 2 can be read")));
        }
        if schema != "hoomd" {
            return Err(source.damaged(format!("the file's schema is {schema:?}, and only \"hoomd\" holds particles")));
        }
        let names = read_names(source, names_start, name_steps, version).map_err(|error| lost(source, error))?;
        let chunks = read_chunks(source, index_start, entries, names.len()).map_err(|error| lost(source, error))?;
        Ok(Self { names, chunks })
    }

    pub fn has_frame(&self, frame: usize) -> bool {
        self.chunks.last().is_some_and(|last| frame as u64 <= last.frame)
    }

    /// The chunks that were written for this frame, with their names.
    pub fn chunks(&self, frame: usize) -> impl Iterator<Item = (&str, Chunk)> {
        let first = self.chunks.partition_point(|chunk| chunk.frame < frame as u64);
        let own = self.chunks[first..].iter().take_while(move |chunk| chunk.frame == frame as u64);
        own.map(|&chunk| (&*self.names[usize::from(chunk.name)], chunk))
    }
}

/// The index moves to the file's end as it grows, so cutting a file short can take all its frames.
fn lost(source: &ByteReader, error: ReadError) -> ReadError {
    match error {
        ReadError::CutShort { .. } => source.damaged("the file is cut short, and has lost its index of frames"),
        other => other,
    }
}

pub fn until_zero(bytes: &[u8]) -> String {
    text(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

fn read_names(source: &mut ByteReader, start: u64, steps: u64, version: u64) -> Result<Vec<String>, ReadError> {
    source.seek(start)?;
    let bytes = source.take(steps.min(MAX_NAMES as u64) as usize * NAME_BYTES)?;
    let is_name = |name: &String| !name.is_empty();
    Ok(match version {
        2 => bytes.split(|&byte| byte == 0).map(text).take_while(is_name).take(MAX_NAMES).collect(),
        _ => bytes.chunks(NAME_BYTES).map(until_zero).take_while(is_name).collect(),
    })
}

fn read_chunks(source: &mut ByteReader, start: u64, entries: u64, names: usize) -> Result<Vec<Chunk>, ReadError> {
    source.seek(start)?;
    let mut chunks: Vec<Chunk> = Vec::new();
    for entry in 0..entries {
        let bytes: [u8; ENTRY_BYTES] = source.array()?;
        let [frame, rows, start, rest] = std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]));
        // The entries that are not yet used are zeros.
        if start == 0 {
            break;
        }
        let name = (rest >> 32) as u16;
        // A frame that equals the first may have no chunk, but a long gap would be frames that no bytes stand behind.
        let earliest = chunks.last().map_or(0, |last| last.frame);
        let is_valid = usize::from(name) < names && (earliest..=entry + MAX_NAMES as u64).contains(&frame);
        let number = number_type((rest >> 48) as u8).filter(|_| is_valid);
        let number =
            number.ok_or_else(|| source.damaged(format!("entry {entry} of the index of frames is damaged")))?;
        memory::reserve(&mut chunks, 1, "the index of frames")?;
        chunks.push(Chunk { frame, name, rows, width: rest as u32, start, number });
    }
    Ok(chunks)
}

fn number_type(code: u8) -> Option<NumberType> {
    let (kind, bytes) = match code {
        1..=4 => (NumberKind::Unsigned, 1 << (code - 1)),
        5..=8 => (NumberKind::Signed, 1 << (code - 5)),
        9 => (NumberKind::Float, 4),
        10 => (NumberKind::Float, 8),
        11 => (NumberKind::Unsigned, 1),
        _ => return None,
    };
    Some(NumberType { kind, bytes, order: ByteOrder::Little })
}
