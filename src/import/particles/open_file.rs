//! An open file of either encoding, with its format's function for reading.

use super::parse::bytes::ByteReader;
use super::parse::lines::{FilePosition, LineReader};
use super::readers::{Encoding, ReadFrame};
use super::{FileState, NO_LINE, ReadError, ReadRequest};
use crate::data::Particles;
use crate::io::Input;

#[derive(Debug)]
pub(super) enum OpenFile {
    Text(LineReader, ReadFrame<LineReader>),
    Binary(ByteReader, ReadFrame<ByteReader>),
}

impl OpenFile {
    pub fn open(input: &Input, encoding: Encoding) -> Result<Self, ReadError> {
        Ok(match encoding {
            Encoding::Text { read, .. } => Self::Text(LineReader::open(input)?, read),
            Encoding::Binary { read, .. } => Self::Binary(ByteReader::open(input)?, read),
        })
    }

    /// Where a file of this encoding starts.
    pub fn start(encoding: Encoding) -> FilePosition {
        match encoding {
            Encoding::Text { .. } => FilePosition::START,
            Encoding::Binary { .. } => FilePosition { offset: 0, line: NO_LINE },
        }
    }

    pub fn position(&self) -> FilePosition {
        match self {
            Self::Text(lines, _) => lines.position(),
            Self::Binary(bytes, _) => FilePosition { offset: bytes.offset(), line: NO_LINE },
        }
    }

    pub fn seek(&mut self, position: FilePosition) -> Result<(), ReadError> {
        match self {
            Self::Text(lines, _) => lines.seek(position),
            Self::Binary(bytes, _) => bytes.seek(position.offset),
        }
    }

    /// Whether the compressed data stopped before its end mark.
    pub fn is_truncated(&self) -> bool {
        match self {
            Self::Text(lines, _) => lines.is_truncated,
            Self::Binary(bytes, _) => bytes.is_truncated,
        }
    }

    pub fn read_frame(&mut self, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
        match self {
            Self::Text(lines, read) => read(lines, state, request),
            Self::Binary(bytes, read) => read(bytes, state, request),
        }
    }
}
