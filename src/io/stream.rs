//! An open file, pipe or decoder.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom};

use super::memory;
use super::pipe::Pipe;

const CONTENTS: &str = "the file's contents";

/// An open file, as a [`Storage`](super::Storage) hands it out.
pub struct Stream(StreamKind);

enum StreamKind {
    /// Kept apart from other readers, because several threads can read it, into memory that has not been cleared.
    File(File),
    Seekable(Box<dyn ReadSeek>),
    Pipe(Pipe),
    Decoder(Box<dyn Read + Send>),
}

pub(crate) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

impl Stream {
    /// From any reader that stands at its start. A [`File`] reads faster through [`From`].
    pub fn new(reader: impl Read + Seek + Send + 'static) -> Self {
        Self(StreamKind::Seekable(Box::new(reader)))
    }

    pub(super) fn from_pipe(pipe: impl Read + Send + 'static) -> io::Result<Self> {
        Pipe::new(pipe).map(Self::from)
    }

    pub(super) fn from_decoder(decoder: impl Read + Send + 'static) -> Self {
        Self(StreamKind::Decoder(Box::new(decoder)))
    }

    pub(super) fn into_pipe(self) -> Option<Pipe> {
        if let StreamKind::Pipe(pipe) = self.0 { Some(pipe) } else { None }
    }

    /// A stream that is being decoded can only go forward.
    pub(crate) fn can_seek(&self) -> bool {
        !matches!(self.0, StreamKind::Decoder(_))
    }

    /// Goes to `offset`, if it [can](Stream::can_seek). In a pipe, that must be a place that has been read before.
    pub(crate) fn seek(&mut self, offset: u64) -> io::Result<()> {
        match &mut self.0 {
            StreamKind::File(file) => drop(file.seek(SeekFrom::Start(offset))?),
            StreamKind::Seekable(reader) => drop(reader.seek(SeekFrom::Start(offset))?),
            StreamKind::Pipe(pipe) => pipe.seek(offset),
            StreamKind::Decoder(_) => return Err(ErrorKind::NotSeekable.into()),
        }
        Ok(())
    }

    /// Appends up to `most` bytes, and tells how many. It gives fewer only at the end.
    pub(crate) fn append(&mut self, most: usize, buffer: &mut Vec<u8>) -> io::Result<usize> {
        buffer.reserve(most);
        match &mut self.0 {
            StreamKind::File(file) => file.take(most as u64).read_to_end(buffer),
            _ => self.take(most as u64).read_to_end(buffer),
        }
    }

    /// The first `most` bytes, or as many as there are before the data is cut short.
    pub(crate) fn head(mut self, most: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        match self.append(most, &mut head) {
            Err(error) if error.kind() != ErrorKind::UnexpectedEof || head.is_empty() => Err(error),
            _ => Ok(head),
        }
    }

    /// For a format that is read out of order. A pipe or a decoder is first read [whole](Stream::whole).
    pub(crate) fn seekable(self, limit: usize) -> io::Result<BufReader<Box<dyn ReadSeek>>> {
        let reader: Box<dyn ReadSeek> = match self.0 {
            StreamKind::File(file) => Box::new(file),
            StreamKind::Seekable(reader) => reader,
            _ => Box::new(Cursor::new(self.whole(limit)?)),
        };
        Ok(BufReader::with_capacity(1 << 16, reader))
    }

    /// Everything, from the start. More than `limit` bytes give [`ErrorKind::FileTooLarge`].
    pub(crate) fn whole(mut self, limit: usize) -> io::Result<Vec<u8>> {
        let Some(length) = self.claim_length(limit)? else { return self.read_in_growing_steps(limit) };
        let mut bytes = vec![0; length];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    /// [`Stream::whole`], on all threads. Most of the time goes into getting the memory, which threads can share.
    pub(crate) fn whole_in_parallel(mut self, limit: usize) -> io::Result<Vec<u8>> {
        match (self.claim_length(limit)?, &self.0) {
            #[cfg(unix)]
            (Some(length), StreamKind::File(file)) => {
                use std::os::unix::fs::FileExt;

                use rayon::prelude::*;
                const PART_BYTES: usize = 1 << 22;
                let mut bytes = vec![0; length];
                let parts = bytes.par_chunks_mut(PART_BYTES).enumerate();
                parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * PART_BYTES) as u64))?;
                Ok(bytes)
            }
            _ => self.whole(limit),
        }
    }

    /// The length, where it is known beforehand. It fails if that is past `limit` or would not fit in memory.
    fn claim_length(&mut self, limit: usize) -> io::Result<Option<usize>> {
        let length = match &mut self.0 {
            StreamKind::File(file) => file.metadata()?.len(),
            StreamKind::Seekable(reader) => reader.seek(SeekFrom::End(0))?,
            StreamKind::Pipe(_) | StreamKind::Decoder(_) => return Ok(None),
        };
        self.seek(0)?;
        let length = usize::try_from(length).ok().filter(|&length| length <= limit).ok_or(ErrorKind::FileTooLarge)?;
        memory::claim(length, CONTENTS)?;
        Ok(Some(length))
    }

    fn read_in_growing_steps(mut self, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let wanted = bytes.len().max(1 << 16).min(limit.saturating_add(1) - bytes.len());
            memory::claim(wanted, CONTENTS)?;
            if self.append(wanted, &mut bytes)? < wanted {
                return Ok(bytes);
            }
            if bytes.len() > limit {
                return Err(ErrorKind::FileTooLarge.into());
            }
        }
    }
}

impl From<File> for Stream {
    fn from(file: File) -> Self {
        Self(StreamKind::File(file))
    }
}

impl From<Pipe> for Stream {
    fn from(pipe: Pipe) -> Self {
        Self(StreamKind::Pipe(pipe))
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.0 {
            StreamKind::File(file) => file.read(buffer),
            StreamKind::Seekable(reader) => reader.read(buffer),
            StreamKind::Pipe(pipe) => pipe.read(buffer),
            StreamKind::Decoder(decoder) => decoder.read(buffer),
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Stream").finish_non_exhaustive()
    }
}
