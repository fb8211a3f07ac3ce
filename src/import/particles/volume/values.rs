//! What the text formats share: a grid's shape, and its long run of numbers.

use glam::DVec3;

use crate::data::Grid;
use crate::data::grid::GRID_VALUES;
use crate::error::InvalidData;
use crate::import::particles::parse::lines::{Chunk, FilePosition, Line, LineReader};
use crate::import::particles::parse::words::{number, quoted, words};
use crate::import::particles::{KeptRows, ReadError, ReadRequest};
use crate::io::memory;

/// What a file says of a grid before its values. The fastest axis comes last.
pub struct GridHeader {
    pub shape: [usize; 3],
    pub origin: DVec3,
    pub steps: [DVec3; 3],
    /// The line that is blamed if there can be no such grid.
    pub line: u64,
}

impl GridHeader {
    /// The number of values in so many such grids, if a frame may hold that many.
    pub fn value_count(&self, grids: usize) -> Result<usize, ReadError> {
        let count = Grid::point_count(self.shape).map_err(|error| self.error(&error))?.saturating_mul(grids);
        let too_many = InvalidData::TooLarge { what: "values in its grids", limit: GRID_VALUES };
        if count <= GRID_VALUES { Ok(count) } else { Err(self.error(&too_many)) }
    }

    pub fn grid(&self, values: Vec<f32>) -> Result<Grid, ReadError> {
        let grid = Grid::from_vec(self.shape, values).and_then(|grid| grid.placed(self.origin, self.steps));
        grid.map_err(|error| self.error(&error))
    }

    /// Reads the values of a grid that its file lists with the fastest axis first, and adds it to the frame's `grids`.
    pub fn read_reversed(
        &self,
        source: &mut LineReader,
        request: &ReadRequest,
        name: String,
        grids: &mut Vec<Grid>,
    ) -> Result<(), ReadError> {
        self.value_count(grids.len() + 1)?;
        if let Some(values) = read(source, self.value_count(1)?, request)? {
            let mut grid = self.grid(values)?;
            grid.name = name;
            grid.is_listed_in_reverse = true;
            grids.push(grid);
        }
        Ok(())
    }

    fn error(&self, error: &InvalidData) -> ReadError {
        ReadError::malformed(self.line, error.to_string())
    }
}

/// The three whole numbers that a line holds, if it holds no more.
pub fn shape(line: &[u8]) -> Option<[usize; 3]> {
    let mut sides = words(line).map(|word| str::from_utf8(word).ok()?.parse().ok());
    let shape = [sides.next()??, sides.next()??, sides.next()??];
    sides.next().is_none().then_some(shape)
}

/// The numbers in a run of lines, unless one of its words is none.
struct ParsedChunk {
    start: FilePosition,
    values: Option<Vec<f32>>,
}

/// Reads `count` numbers, however they are spread over lines. They are kept only if the whole frame is asked for.
pub fn read(source: &mut LineReader, count: usize, request: &ReadRequest) -> Result<Option<Vec<f32>>, ReadError> {
    let is_kept = request.rows == KeptRows::All;
    let mut values = Vec::new();
    let mut found = 0;
    let mut keep = |more: &[f32]| {
        if is_kept {
            memory::reserve(&mut values, more.len(), "the grid")?;
            values.extend_from_slice(more);
        }
        Ok::<_, ReadError>(())
    };

    // Whole chunks are taken on all threads, up to the one that holds the last value or a fault.
    'chunks: while let chunks @ [_, ..] = &source.parse(count - found, parse_chunk, || ())?[..] {
        for chunk in chunks {
            let Some(more) = chunk.values.as_ref().filter(|more| found + more.len() < count) else {
                source.seek(chunk.start)?;
                break 'chunks;
            };
            keep(more)?;
            found += more.len();
        }
    }

    let mut more = Vec::new();
    while found < count {
        let last_line = source.position().line - 1;
        let ends = || {
            ReadError::malformed(last_line, format!("the file is cut short after {found} of the grid's {count} values"))
        };
        let line = source.line()?.ok_or_else(ends)?;
        more.clear();
        if let Err(word) = parse_line(line.bytes, &mut more) {
            let place = found + more.len() + 1;
            return Err(line.error(format!("expected value {place} of the grid's {count}, found {}", quoted(word))));
        }
        found += more.len();
        if found > count {
            return Err(too_many(line, count));
        }
        keep(&more)?;
    }
    values.shrink_to_fit();
    Ok(is_kept.then_some(values))
}

pub fn too_many(line: Line<'_>, count: usize) -> ReadError {
    ReadError::malformed(line.number, format!("there are more values than the {count} that the grid's header states"))
}

fn parse_chunk(chunk: Chunk<'_>) -> ParsedChunk {
    let mut values = Vec::with_capacity(1 << 13);
    let is_sound = chunk.lines().all(|line| parse_line(line.bytes, &mut values).is_ok());
    ParsedChunk { start: chunk.start, values: is_sound.then_some(values) }
}

/// Adds a line's numbers to `values`, or fails with the first word that is none.
#[inline]
fn parse_line<'a>(line: &'a [u8], values: &mut Vec<f32>) -> Result<(), &'a [u8]> {
    let mut rest = line.trim_ascii_start();
    while !rest.is_empty() {
        let (value, length) = match fast_float2::parse_partial::<f32, _>(rest) {
            Ok((value, length)) if rest.get(length).is_none_or(u8::is_ascii_whitespace) && !value.is_infinite() => {
                (value, length)
            }
            _ => unusual_number(rest).ok_or_else(|| words(rest).next().unwrap_or(rest))?,
        };
        values.push(value);
        rest = rest[length..].trim_ascii_start();
    }
    Ok(())
}

/// The number that `text` starts with as Fortran may write it, and its length.
///
/// An exponent of three digits loses its letter, as in `0.12-100`. A negative number may touch the one before it.
#[cold]
fn unusual_number(text: &[u8]) -> Option<(f32, usize)> {
    let word = &text[..text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len())];
    let is_sign_after_digit = |pair: &[u8]| pair[0].is_ascii_digit() && matches!(pair[1], b'-' | b'+');
    let (first, rest) =
        word.split_at(word.windows(2).position(is_sign_after_digit).map_or(word.len(), |place| place + 1));
    let is_exponent =
        rest.len() == 4 && rest[1..].iter().all(u8::is_ascii_digit) && !first.iter().any(u8::is_ascii_alphabetic);
    let (value, length) =
        if is_exponent { (number(&[first, b"e", rest].concat())?, word.len()) } else { (number(first)?, first.len()) };
    Some((value as f32, length)).filter(|(value, _)| !value.is_infinite())
}
