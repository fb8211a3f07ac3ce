//! A pipe that can be read more than once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// One reader's place in a pipe. Clones share the pipe, and each has its own place.
#[derive(Clone)]
pub(super) struct Pipe {
    spool: Arc<Mutex<Spool>>,
    offset: u64,
}

/// Bytes leave the pipe only when someone asks for them, so an endless stream of junk is refused at its start.
struct Spool {
    pipe: Box<dyn Read + Send>,
    /// All that has left the pipe. It has no name, and is on disk because a trajectory may not fit in memory.
    copy: File,
    length: u64,
    has_ended: bool,
}

impl Pipe {
    pub fn new(pipe: impl Read + Send + 'static) -> io::Result<Self> {
        let spool = Spool { pipe: Box::new(pipe), copy: tempfile::tempfile()?, length: 0, has_ended: false };
        Ok(Self { spool: Arc::new(Mutex::new(spool)), offset: 0 })
    }

    /// Seeks to an offset that some reader has already reached.
    pub fn seek(&mut self, offset: u64) {
        self.offset = offset;
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut spool = self.spool.lock().unwrap_or_else(PoisonError::into_inner);
        spool.copy.seek(SeekFrom::Start(self.offset))?;
        let count = if self.offset < spool.length || spool.has_ended || buffer.is_empty() {
            spool.copy.read(buffer)?
        } else {
            let count = spool.pipe.read(buffer)?;
            spool.copy.write_all(&buffer[..count])?;
            spool.length += count as u64;
            spool.has_ended = count == 0;
            count
        };
        self.offset += count as u64;
        Ok(count)
    }
}
