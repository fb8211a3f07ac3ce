//! A file or a pipe that data is read from, compressed or not.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::compression::Compression;
use super::pipe::Pipe;
use super::{SharedStorage, Stamp, Stream, text};

/// The name that stands for standard input.
pub(crate) const STDIN: &str = "-";

/// Something that can be read from its start any number of times. Clones of a pipe share what has come out of it.
#[derive(Clone)]
pub(crate) struct Input {
    storage: SharedStorage,
    path: PathBuf,
    pipe: Option<Pipe>,
}

impl Input {
    pub fn open(storage: &SharedStorage, path: &Path) -> io::Result<Self> {
        // A pipe has no stamp, and can be opened only once.
        let pipe = if storage.stamp(path).is_ok() { None } else { storage.open(path)?.into_pipe() };
        Ok(Self { storage: storage.clone(), path: path.to_owned(), pipe })
    }

    pub fn storage(&self) -> &SharedStorage {
        &self.storage
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What a pipe has given never changes, and cannot be had again by its name.
    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
    }

    /// The file's present state. A pipe's is always the default.
    pub fn stamp(&self) -> io::Result<Stamp> {
        if self.is_pipe() { Ok(Stamp::default()) } else { self.storage.stamp(&self.path) }
    }

    /// The contents as they are stored, compressed or not.
    pub fn stored(&self) -> io::Result<Stream> {
        self.pipe.clone().map_or_else(|| self.storage.open(&self.path), |pipe| Ok(pipe.into()))
    }

    /// The contents, decompressed.
    pub fn bytes(&self) -> io::Result<Stream> {
        let stored = self.stored()?;
        Ok(match Compression::of(&self.stored()?.head(Compression::SIGNATURE_BYTES)?) {
            Some(compression) => Stream::from_decoder(compression.unpack(stored)),
            None => stored,
        })
    }

    /// The contents, decompressed, as UTF-8.
    pub fn text(&self) -> io::Result<Stream> {
        let bytes = self.bytes()?;
        let is_plain = bytes.can_seek() && !text::has_mark(&self.stored()?.head(3)?);
        Ok(if is_plain { bytes } else { Stream::from_decoder(text::decoder(bytes)) })
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(out)
    }
}
