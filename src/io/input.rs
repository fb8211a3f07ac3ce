//! A file or a pipe that data is read from, compressed or not.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::compression::Compression;
use super::pipe::Pipe;
use super::{memory, text};

/// The name that stands for standard input.
pub(crate) const STDIN: &str = "-";

/// Something that can be read from its start any number of times. Clones of a pipe share what has come out of it.
#[derive(Clone)]
pub(crate) struct Input {
    path: PathBuf,
    pipe: Option<Pipe>,
}

impl Input {
    pub fn open(path: &Path) -> io::Result<Self> {
        let pipe = match fs::metadata(path) {
            _ if path.as_os_str() == STDIN => Some(Pipe::new(io::stdin())?),
            Ok(found) if found.is_file() => None,
            // Standard input may be a socket, which cannot be opened by name.
            _ if path == Path::new("/dev/stdin") => Some(Pipe::new(io::stdin())?),
            #[cfg(unix)]
            Ok(found) if std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type()) => {
                Some(Pipe::new(File::open(path)?)?)
            }
            Ok(_) => return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file or a pipe")),
            Err(error) => return Err(error),
        };
        Ok(Self { path: path.to_owned(), pipe })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What a pipe has given never changes, and cannot be had again by its name.
    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
    }

    /// The contents, unpacked.
    pub fn bytes(&self) -> io::Result<Stream> {
        let stored = self.stored()?;
        Ok(match Compression::of(&self.stored()?.head(Compression::SIGNATURE_BYTES)?) {
            Some(compression) => Stream(Body::Decoded(Box::new(compression.unpack(stored)))),
            None => stored,
        })
    }

    /// The contents, unpacked, as UTF-8.
    pub fn text(&self) -> io::Result<Stream> {
        let bytes = self.bytes()?;
        let is_plain = bytes.can_seek() && !text::has_mark(&self.stored()?.head(3)?);
        Ok(if is_plain { bytes } else { Stream(Body::Decoded(Box::new(text::decoder(bytes)))) })
    }

    fn stored(&self) -> io::Result<Stream> {
        Ok(Stream(match &self.pipe {
            Some(pipe) => Body::Pipe(pipe.clone()),
            None => Body::File(File::open(&self.path)?),
        }))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(out)
    }
}

/// One reading of an [`Input`].
pub(crate) struct Stream(Body);

enum Body {
    File(File),
    Pipe(Pipe),
    Decoded(Box<dyn Read + Send>),
}

pub(crate) trait Seekable: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Seekable for T {}

impl Stream {
    /// A stream that is being decoded can only go forward.
    pub fn can_seek(&self) -> bool {
        !matches!(self.0, Body::Decoded(_))
    }

    /// Goes to a place that has been read before, if it [can](Stream::can_seek).
    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        match &mut self.0 {
            Body::File(file) => drop(file.seek(SeekFrom::Start(offset))?),
            Body::Pipe(pipe) => pipe.seek(offset),
            Body::Decoded(_) => return Err(ErrorKind::NotSeekable.into()),
        }
        Ok(())
    }

    /// Appends up to `most` bytes, and tells how many. It gives fewer only at the end.
    pub fn append(&mut self, most: usize, buffer: &mut Vec<u8>) -> io::Result<usize> {
        buffer.reserve(most);
        match &mut self.0 {
            // A file fills memory that has not been cleared first.
            Body::File(file) => file.take(most as u64).read_to_end(buffer),
            _ => self.take(most as u64).read_to_end(buffer),
        }
    }

    /// The first `most` bytes, or as many as there are before the data is cut short.
    pub fn head(mut self, most: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        match self.append(most, &mut head) {
            Err(error) if error.kind() != ErrorKind::UnexpectedEof || head.is_empty() => Err(error),
            _ => Ok(head),
        }
    }

    /// For a format that is read out of order. Anything but a plain file is held in memory, [whole](Stream::whole).
    pub fn seekable(self, limit: usize) -> io::Result<Box<dyn Seekable>> {
        Ok(match self.0 {
            Body::File(file) => Box::new(BufReader::with_capacity(1 << 16, file)),
            _ => Box::new(Cursor::new(self.whole(limit)?)),
        })
    }

    /// Everything. More than `limit` bytes give [`ErrorKind::FileTooLarge`].
    pub fn whole(mut self, limit: usize) -> io::Result<Vec<u8>> {
        if let Body::File(file) = &self.0 {
            let length = usize::try_from(file.metadata()?.len()).ok().filter(|&length| length <= limit);
            return read_file(file, length.ok_or(ErrorKind::FileTooLarge)?);
        }
        let mut bytes = Vec::new();
        loop {
            let wanted = bytes.len().max(1 << 16).min(limit.saturating_add(1) - bytes.len());
            memory::claim(wanted, "the file's contents")?;
            if self.append(wanted, &mut bytes)? < wanted {
                return Ok(bytes);
            }
            if bytes.len() > limit {
                return Err(ErrorKind::FileTooLarge.into());
            }
        }
    }
}

/// Most of the time goes into getting the memory and filling it, which threads can share.
fn read_file(file: &File, length: usize) -> io::Result<Vec<u8>> {
    memory::claim(length, "the file's contents")?;
    let mut bytes = vec![0; length];
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileExt;

        use rayon::prelude::*;
        const PART_BYTES: usize = 1 << 22;
        let parts = bytes.par_chunks_mut(PART_BYTES).enumerate();
        parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * PART_BYTES) as u64))?;
    }
    #[cfg(not(unix))]
    Read::read_exact(&mut &*file, &mut bytes)?;
    Ok(bytes)
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.0 {
            Body::File(file) => file.read(buffer),
            Body::Pipe(pipe) => pipe.read(buffer),
            Body::Decoded(decoder) => decoder.read(buffer),
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Stream").finish_non_exhaustive()
    }
}
