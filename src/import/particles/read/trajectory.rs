//! A file of frames, indexed only as far as anyone has asked.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::text::{Place, Text};
use super::{Fault, Rows, Want, xyz};
use crate::import::DataError;
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;

/// Enough of a file to tell whether it has changed, and whether it has only grown.
#[derive(Debug, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// The first and last bytes.
    ends: Vec<u8>,
}

impl Stamp {
    fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self { length: metadata.len(), modified: metadata.modified().ok(), ends: ends(path, metadata.len())? })
    }
}

fn ends(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let span = length.min(4096);
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    for start in [0, length - span] {
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(span).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// What follows the last whole frame.
#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    Unknown,
    Clean,
    CutShort { line: u64 },
}

/// A particle file and where its frames start.
#[derive(Debug)]
pub struct Trajectory {
    path: PathBuf,
    stamp: Stamp,
    /// Goes up whenever frames that were read before may now be different.
    revision: u64,
    /// One for each whole frame found so far, and one for what follows them.
    starts: Vec<Place>,
    end: End,
    /// Kept open, because a gzip stream can only go forward.
    text: Option<Text>,
}

impl Trajectory {
    pub fn open(path: &Path) -> Result<Self, DataError> {
        let stamp = Stamp::of(path).map_err(|error| DataError::unreadable(path, &error))?;
        Ok(Self {
            path: path.to_owned(),
            stamp,
            revision: 0,
            starts: vec![Place::START],
            end: End::Unknown,
            text: None,
        })
    }

    /// Looks at the file again, and returns its revision. A file that has only grown keeps its index.
    pub fn refresh(&mut self) -> Result<u64, DataError> {
        let stamp = Stamp::of(&self.path).map_err(|error| self.error(error.into()))?;
        if stamp == self.stamp {
            return Ok(self.revision);
        }
        let old = std::mem::replace(&mut self.stamp, stamp);
        let has_grown = self.stamp.length > old.length && ends(&self.path, old.length).is_ok_and(|it| it == old.ends);
        // What looked like the end of the last frame may have been only the end of what was written.
        let is_last_in_doubt = self.end == End::Clean;
        self.starts.truncate(if has_grown { (self.starts.len() - usize::from(is_last_in_doubt)).max(1) } else { 1 });
        self.revision += u64::from(!has_grown || is_last_in_doubt);
        (self.end, self.text) = (End::Unknown, None);
        Ok(self.revision)
    }

    /// The number of whole frames. It reads to the file's end once.
    pub fn count(&mut self) -> Result<usize, DataError> {
        self.index_while(|_| true)?;
        Ok(self.known())
    }

    pub fn read(&mut self, index: usize, want: &Want) -> Result<Frame, DataError> {
        self.index_while(|this| this.known() < index)?;
        let frame = if index <= self.known() { self.visit(index, want).map_err(|it| self.error(it))? } else { None };
        let frame = frame.ok_or_else(|| self.no_such_frame(index))?;
        if frame.types.names.len() > limits::TYPES {
            let message = format!("a frame may have at most {} types of particle", limits::TYPES);
            return Err(self.error(Fault::broken(self.starts[index].line, message)));
        }
        Ok(frame)
    }

    /// What is wrong in the next `reach` bytes after the frames found so far.
    pub fn look_ahead(&mut self, reach: u64) -> Option<String> {
        let limit = self.starts[self.known()].offset.saturating_add(reach);
        match self.index_while(|this| this.starts[this.known()].offset < limit) {
            Ok(()) => self.warning(),
            Err(error) => Some(format!("{error} (in frame {}, which is not shown)", self.known())),
        }
    }

    pub fn warning(&self) -> Option<String> {
        let End::CutShort { line } = self.end else { return None };
        let message = format!("the last frame is cut short, and is left out; whole frames: {}", self.known());
        Some(DataError::new(&self.path, Some(line), message).to_string())
    }

    fn known(&self) -> usize {
        self.starts.len() - 1
    }

    fn index_while(&mut self, goes_on: impl Fn(&Self) -> bool) -> Result<(), DataError> {
        let skip = Want { rows: Rows::None, ..Want::default() };
        while self.end == End::Unknown && goes_on(self) {
            let index = self.known();
            match self.visit(index, &skip) {
                Ok(_) if self.end == End::Clean || self.known() > index => {}
                Ok(_) => self.look_closely(index)?,
                Err(fault) => return self.look_closely(index).and(Err(self.error(fault))),
            }
        }
        Ok(())
    }

    /// Skipping only counts lines, so what stopped it at frame `index` may lie in the rows before.
    fn look_closely(&mut self, index: usize) -> Result<(), DataError> {
        for index in index.saturating_sub(1)..=index {
            if let Err(fault) = self.visit(index, &Want::default()) {
                self.starts.truncate(index + 1);
                self.end = End::Unknown;
                return Err(self.error(fault));
            }
        }
        Ok(())
    }

    /// Reads a frame whose start is known, and notes what that shows about the next.
    fn visit(&mut self, index: usize, want: &Want) -> Result<Option<Frame>, Fault> {
        let mut text = self.text_at(self.starts[index])?;
        let outcome = xyz::read(&mut text, want);
        let place = text.place();
        let is_truncated = text.is_truncated;
        self.text = Some(text);
        match outcome {
            Ok(Some(frame)) => {
                if index == self.known() {
                    self.starts.push(place);
                }
                return Ok(Some(frame));
            }
            Ok(None) if is_truncated => self.end = End::CutShort { line: place.line },
            Ok(None) => self.end = End::Clean,
            Err(Fault::CutShort { line }) => self.end = End::CutShort { line },
            Err(fault) => return Err(fault),
        }
        self.starts.truncate(index + 1);
        Ok(None)
    }

    fn text_at(&mut self, place: Place) -> Result<Text, Fault> {
        if let Some(mut text) = self.text.take()
            && text.seek(place)?
        {
            return Ok(text);
        }
        let mut text = Text::open(&self.path)?;
        text.seek(place)?;
        Ok(text)
    }

    fn no_such_frame(&self, index: usize) -> DataError {
        let (line, message) = match (self.end, self.known()) {
            (End::CutShort { line }, 0) => (Some(line), "the file ends inside its first frame".to_owned()),
            (_, 0) => (None, "the file holds no particles".to_owned()),
            (End::CutShort { line }, whole) => {
                (Some(line), format!("there is no frame {index}: the file is cut short after frame {}", whole - 1))
            }
            (_, whole) => (None, format!("there is no frame {index}: frames count from 0 to {}", whole - 1)),
        };
        DataError::new(&self.path, line, message)
    }

    fn error(&self, fault: Fault) -> DataError {
        match fault {
            Fault::Io(error) => DataError::unreadable(&self.path, &error),
            Fault::Broken { line, message } => DataError::new(&self.path, Some(line), message),
            Fault::CutShort { line } => DataError::new(&self.path, Some(line), "the file ends inside a frame"),
        }
    }
}
