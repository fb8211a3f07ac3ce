//! The bytes of a binary file, compressed or not.

use std::io::ErrorKind;

use crate::import::particles::ReadError;
use crate::io::{Input, Stream, memory};

/// Enough for a frame's header, and little enough that passing over frames reads almost nothing.
const LEAST_READ_BYTES: usize = 1 << 12;
/// The first step in a stream of unknown length. Later steps double what has arrived.
const STEP_BYTES: usize = 1 << 20;

/// A binary file. A length that the file states costs no memory until the bytes are really there.
///
/// Whatever reaches past the end fails with [`ReadError::CutShort`].
#[derive(Debug)]
pub struct ByteReader {
    input: Input,
    stream: Stream,
    /// Unknown for a pipe or a compressed file.
    length: Option<u64>,
    buffer: Vec<u8>,
    /// Where `offset` is in the buffer.
    start: usize,
    offset: u64,
    /// The compressed data stopped before its end mark.
    pub is_truncated: bool,
}

impl ByteReader {
    pub fn open(input: &Input) -> Result<Self, ReadError> {
        let stream = input.bytes()?;
        let length = if stream.can_seek() && !input.is_pipe() { Some(input.stamp()?.length) } else { None };
        Ok(Self { input: input.clone(), stream, length, buffer: Vec::new(), start: 0, offset: 0, is_truncated: false })
    }

    /// In decompressed bytes.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn is_at_end(&mut self) -> Result<bool, ReadError> {
        Ok(!self.buffer_next(1)?)
    }

    pub fn take(&mut self, count: usize) -> Result<&[u8], ReadError> {
        if !self.buffer_next(count)? {
            return Err(ReadError::CUT_SHORT);
        }
        self.consume(count);
        Ok(&self.buffer[self.start - count..self.start])
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], ReadError> {
        self.take(N)?.first_chunk().copied().ok_or(ReadError::CUT_SHORT)
    }

    /// All that is left, which may be at most `limit` bytes.
    pub fn rest(&mut self, limit: usize) -> Result<&[u8], ReadError> {
        let left = match self.length {
            Some(length) => usize::try_from(length - self.offset).unwrap_or(usize::MAX),
            None => self.buffer_next(limit.saturating_add(1)).map(|_| self.buffered())?,
        };
        if left > limit {
            return Err(self.damaged(format!("the file is larger than the limit of {} MiB", limit >> 20)));
        }
        if self.is_truncated { Err(ReadError::CUT_SHORT) } else { self.take(left) }
    }

    pub fn skip(&mut self, count: u64) -> Result<(), ReadError> {
        self.seek(self.offset.saturating_add(count))
    }

    /// Going back in a compressed file means decompressing it again from the start.
    pub fn seek(&mut self, offset: u64) -> Result<(), ReadError> {
        let buffer_offset = self.offset - self.start as u64;
        if self.length.is_some_and(|length| offset > length) {
            return Err(ReadError::CUT_SHORT);
        }
        if let Some(start) = offset.checked_sub(buffer_offset).filter(|&start| start <= self.buffer.len() as u64) {
            self.start = start as usize;
        } else if self.length.is_some() || offset < buffer_offset && self.stream.can_seek() {
            self.stream.seek(offset)?;
            self.buffer.clear();
            self.start = 0;
        } else {
            if offset < buffer_offset {
                *self = Self::open(&self.input)?;
            }
            while self.offset < offset {
                self.take((offset - self.offset).min(STEP_BYTES as u64) as usize)?;
            }
        }
        self.offset = offset;
        Ok(())
    }

    /// An error in what has just been read.
    pub fn damaged(&self, message: impl Into<String>) -> ReadError {
        ReadError::Damaged { offset: self.offset, message: message.into() }
    }

    fn buffered(&self) -> usize {
        self.buffer.len() - self.start
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
        self.offset += count as u64;
    }

    /// Reads until the next `count` bytes are in the buffer, and tells whether the file has so many.
    fn buffer_next(&mut self, count: usize) -> Result<bool, ReadError> {
        if self.length.is_some_and(|length| count as u64 > length - self.offset) {
            return Ok(false);
        }
        while self.buffered() < count && !self.is_truncated {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let step = if self.length.is_some() { usize::MAX } else { self.buffer.len().max(STEP_BYTES) };
            let wanted = (count - self.buffer.len()).clamp(LEAST_READ_BYTES, step);
            memory::reserve(&mut self.buffer, wanted, "the file's contents")?;
            match self.stream.append(wanted, &mut self.buffer) {
                Ok(read) if read < wanted => break,
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.is_truncated = true,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(self.buffered() >= count)
    }
}
