//! The lines of a file, compressed or not, read as a stream.

use std::io::{self, ErrorKind};

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use crate::data::particles::limits::LINE_BYTES;
use crate::import::particles::ReadError;
use crate::io::{Input, Stream};

const FIRST_READ_BYTES: usize = 1 << 16;
const LARGEST_READ_BYTES: usize = 1 << 21;
/// What one thread parses at a time.
const CHUNK_BYTES: usize = 1 << 16;

/// A place in a file, which is mostly the start of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FilePosition {
    /// In decompressed bytes.
    pub offset: u64,
    /// From 1.
    pub line: u64,
}

impl FilePosition {
    pub const START: Self = Self { offset: 0, line: 1 };
}

/// One line, without its end.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub bytes: &'a [u8],
    pub number: u64,
    /// The file stops in this line, so its writer may not have finished it.
    pub is_unterminated: bool,
}

impl Line<'_> {
    pub fn error(&self, message: impl Into<String>) -> ReadError {
        if self.is_unterminated {
            ReadError::CutShort { line: self.number }
        } else {
            ReadError::malformed(self.number, message)
        }
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.trim_ascii_start().is_empty()
    }
}

/// A run of whole lines.
pub struct Chunk<'a> {
    bytes: &'a [u8],
    pub start: FilePosition,
}

impl<'a> Chunk<'a> {
    /// Where one of its own lines starts.
    pub fn position_of(&self, line: Line<'a>) -> FilePosition {
        let offset = line.bytes.as_ptr().addr() - self.bytes.as_ptr().addr();
        FilePosition { offset: self.start.offset + offset as u64, line: line.number }
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'a>> {
        let bytes = self.bytes;
        let unterminated_end = (bytes.last() != Some(&b'\n')).then_some(bytes.len());
        let mut start = 0;
        memchr_iter(b'\n', bytes).chain(unterminated_end).zip(self.start.line..).map(move |(end, number)| {
            let line = &bytes[std::mem::replace(&mut start, end + 1)..end];
            Line { bytes: line.strip_suffix(b"\r").unwrap_or(line), number, is_unterminated: end == bytes.len() }
        })
    }
}

/// A file that is being read from front to back.
#[derive(Debug)]
pub struct LineReader {
    input: Input,
    stream: Stream,
    buffer: Vec<u8>,
    /// Where `position` is in the buffer.
    start: usize,
    position: FilePosition,
    read_bytes: usize,
    /// What follows the buffer, as far as it was decompressed while the buffer was parsed, and any error that came next.
    ahead: Vec<u8>,
    ahead_error: Option<io::Error>,
    is_at_eof: bool,
    /// The compressed data stopped before its end mark.
    pub is_truncated: bool,
}

impl LineReader {
    pub fn open(input: &Input) -> Result<Self, ReadError> {
        let mut text = Self {
            input: input.clone(),
            stream: input.text()?,
            buffer: Vec::new(),
            start: 0,
            position: FilePosition::START,
            read_bytes: FIRST_READ_BYTES,
            ahead: Vec::new(),
            ahead_error: None,
            is_at_eof: false,
            is_truncated: false,
        };
        text.fill()?;
        if memchr(b'\n', &text.buffer).is_none() && memchr(b'\r', text.buffer.trim_ascii_end()).is_some() {
            return Err(ReadError::malformed(
                1,
                "lines end in a carriage return alone; save the file with LF or CRLF ends",
            ));
        }
        Ok(text)
    }

    pub fn position(&self) -> FilePosition {
        self.position
    }

    /// Going back in a compressed file means decompressing it again from the start.
    pub fn seek(&mut self, position: FilePosition) -> Result<(), ReadError> {
        let buffer_offset = self.position.offset - self.start as u64;
        let in_buffer = position.offset.checked_sub(buffer_offset).filter(|&start| start <= self.buffer.len() as u64);
        match in_buffer {
            Some(start) => self.start = start as usize,
            None if self.stream.can_seek() => {
                self.stream.seek(position.offset)?;
                self.buffer.clear();
                self.start = 0;
                self.is_at_eof = false;
                self.read_bytes = FIRST_READ_BYTES;
            }
            None if position.offset < buffer_offset => {
                *self = Self::open(&self.input)?;
                return self.seek(position);
            }
            None => {
                while self.position.offset < position.offset && !(self.is_at_eof && self.rest().is_empty()) {
                    self.fill()?;
                    self.consume((position.offset - self.position.offset).min(self.rest().len() as u64) as usize, 0);
                }
            }
        }
        self.position = position;
        Ok(())
    }

    /// The next line, without consuming it.
    pub fn peek(&mut self) -> Result<Option<Line<'_>>, ReadError> {
        let length = self.buffer_line()?;
        Ok(self.line_at(self.start, length, self.position.line))
    }

    /// The lines that lie whole within the next `bytes`, or else the next line. None is consumed.
    pub fn look_ahead(&mut self, bytes: usize) -> Result<Chunk<'_>, ReadError> {
        let first = self.buffer_line()?;
        while self.rest().len() <= bytes && !self.is_at_eof {
            self.fill()?;
        }
        let rest = self.rest();
        let whole_lines = || memchr::memrchr(b'\n', &rest[..bytes]).map_or(first, |end| end + 1);
        let length = if rest.len() <= bytes { rest.len() } else { whole_lines() };
        Ok(Chunk { bytes: &rest[..length], start: self.position })
    }

    pub fn line(&mut self) -> Result<Option<Line<'_>>, ReadError> {
        let length = self.buffer_line()?;
        let start = self.start;
        let number = self.position.line;
        self.consume(length, u64::from(length > 0));
        Ok(self.line_at(start, length, number))
    }

    /// The next line of a frame that has begun.
    pub fn required_line(&mut self) -> Result<Line<'_>, ReadError> {
        let cut_short = self.cut_short();
        self.line()?.ok_or(cut_short)
    }

    /// The next line that is not blank, of a frame that has begun.
    pub fn nonblank_line(&mut self) -> Result<Line<'_>, ReadError> {
        self.skip_blank_lines()?;
        self.required_line()
    }

    /// The next line, unless `stops` holds for it, in which case it is not consumed.
    pub fn line_unless(&mut self, stops: impl FnOnce(Line<'_>) -> bool) -> Result<Option<Line<'_>>, ReadError> {
        if self.peek()?.is_some_and(stops) { Ok(None) } else { self.line() }
    }

    /// Passes over blank lines, and tells whether anything follows.
    pub fn skip_blank_lines(&mut self) -> Result<bool, ReadError> {
        while let Some(line) = self.peek()? {
            if !line.is_blank() {
                return Ok(true);
            }
            self.line()?;
        }
        Ok(false)
    }

    /// Parses from one to `most` lines, in chunks and on all threads. There are none only at the file's end.
    ///
    /// Until the next call, [`LineReader::seek`] goes back among them at no cost.
    pub fn parse<T: Send>(
        &mut self,
        most: usize,
        parse: impl Fn(Chunk<'_>) -> T + Sync,
        meanwhile: impl FnOnce() + Send,
    ) -> Result<Vec<T>, ReadError> {
        self.buffer_line()?;
        let mut spans = Vec::new();
        let mut left = most;
        while left > 0 {
            let (length, lines) = self.measure_chunk(left);
            if length == 0 {
                break;
            }
            spans.push((self.start..self.start + length, self.position));
            self.consume(length, lines as u64);
            left -= lines;
        }
        let parse = |(span, start)| parse(Chunk { bytes: &self.buffer[span], start });
        if spans.len() <= 1 {
            meanwhile();
            return Ok(spans.into_iter().map(parse).collect());
        }
        let parsed = self.start - spans[0].0.start;
        let room = self.read_bytes - self.ahead.len();
        let is_decompressing = !self.stream.can_seek() && !self.is_at_eof;
        let decompress_ahead = || {
            if is_decompressing && self.ahead_error.is_none() {
                self.ahead_error = self.stream.append(parsed.min(room), &mut self.ahead).err();
            }
        };
        let parse_all = || spans.into_par_iter().map(&parse).collect();
        Ok(rayon::join(decompress_ahead, || rayon::join(meanwhile, parse_all)).1.1)
    }

    pub fn cut_short(&self) -> ReadError {
        ReadError::CutShort { line: self.position.line - 1 }
    }

    /// The bytes and lines of the next chunk in the buffer.
    fn measure_chunk(&self, most_lines: usize) -> (usize, usize) {
        let rest = self.rest();
        let window = &rest[..rest.len().min(CHUNK_BYTES).min(most_lines.saturating_mul(256))];
        let lines = memchr_iter(b'\n', window).count();
        let end = match lines {
            0 => memchr(b'\n', rest),
            _ if lines <= most_lines => memchr::memrchr(b'\n', window),
            _ => memchr_iter(b'\n', window).nth(most_lines - 1),
        };
        let unterminated_line = if self.is_at_eof { rest.len() } else { 0 };
        (end.map_or(unterminated_line, |end| end + 1), lines.clamp(1, most_lines))
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn line_at(&self, start: usize, length: usize, number: u64) -> Option<Line<'_>> {
        let whole = self.buffer.get(start..start + length).filter(|whole| !whole.is_empty())?;
        let bytes = whole.strip_suffix(b"\n").unwrap_or(whole);
        Some(Line {
            bytes: bytes.strip_suffix(b"\r").unwrap_or(bytes),
            number,
            is_unterminated: bytes.len() == whole.len(),
        })
    }

    fn consume(&mut self, bytes: usize, lines: u64) {
        self.start += bytes;
        self.position.offset += bytes as u64;
        self.position.line += lines;
    }

    /// Reads until the next line is all in the buffer, and returns its length with its end.
    fn buffer_line(&mut self) -> Result<usize, ReadError> {
        loop {
            let end = memchr(b'\n', self.rest());
            let length = end.map_or(self.rest().len(), |end| end + 1);
            if length > LINE_BYTES {
                let message = format!("the line is longer than the limit of {} MiB", LINE_BYTES >> 20);
                return Err(ReadError::malformed(self.position.line, message));
            }
            if end.is_some() || self.is_at_eof {
                return Ok(length);
            }
            self.fill()?;
        }
    }

    fn fill(&mut self) -> Result<(), ReadError> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let wanted = self.read_bytes - self.ahead.len();
        self.buffer.append(&mut self.ahead);
        match self.ahead_error.take().map_or_else(|| self.stream.append(wanted, &mut self.buffer), Err) {
            Ok(read) => self.is_at_eof = read < wanted,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.buffer.truncate(memchr::memrchr(b'\n', &self.buffer).map_or(0, |end| end + 1));
                self.is_at_eof = true;
                self.is_truncated = true;
            }
            Err(error) => return Err(error.into()),
        }
        self.read_bytes = (self.read_bytes * 2).min(LARGEST_READ_BYTES);
        Ok(())
    }
}
