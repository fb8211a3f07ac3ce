//! A file of frames, indexed only as far as anyone has asked.

use std::io;
use std::path::PathBuf;

use glam::DVec3;

use super::open_file::OpenFile;
use super::parse::lines::FilePosition;
use super::readers::{Encoding, ParticleReader};
use super::{FileState, KeptRows, NO_LINE, ReadError, ReadRequest};
use crate::data::particles::{Particles, SUBCHAIN};
use crate::error::{DataError, Error};
use crate::io::{Input, Stamp};
use crate::scene::ParticleFormat;

/// Enough of a file to tell whether it has changed, and whether it has only grown.
#[derive(Debug, PartialEq)]
struct Fingerprint {
    stamp: Stamp,
    /// The first and last bytes.
    ends: Vec<u8>,
}

impl Fingerprint {
    fn of(input: &Input) -> io::Result<Self> {
        let stamp = input.stamp()?;
        Ok(Self { stamp, ends: ends(input, stamp.length)? })
    }

    /// Whether the file, which now has this fingerprint, has only been added to since it had the `old` one.
    fn has_grown_from(&self, old: &Self, input: &Input) -> bool {
        self.stamp.length > old.stamp.length && ends(input, old.stamp.length).is_ok_and(|ends| ends == old.ends)
    }
}

/// The bytes at either end of the file's first `length` bytes.
fn ends(input: &Input, length: u64) -> io::Result<Vec<u8>> {
    let span = length.min(4096);
    let mut file = input.stored()?;
    let mut bytes = Vec::new();
    for start in [0, length - span] {
        file.seek(start)?;
        file.append(span as usize, &mut bytes)?;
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

/// Some positions of the frame that was read last. While they stay, a file that is updated in place has only grown.
#[derive(Debug, PartialEq)]
struct Witness {
    index: usize,
    positions: Vec<DVec3>,
}

impl Witness {
    fn of(index: usize, particles: &Particles) -> Self {
        let positions = particles.positions.iter().step_by(particles.positions.len() / 64 + 1);
        Self { index, positions: positions.copied().collect() }
    }
}

/// A particle file and where its frames start.
#[derive(Debug)]
pub struct Trajectory {
    pub path: PathBuf,
    input: Input,
    pub format: ParticleFormat,
    state: FileState,
    reader: ParticleReader,
    fingerprint: Fingerprint,
    /// How often the file has changed other than by growing.
    rewrites: u64,
    /// One for each whole frame found so far, and one for what follows them.
    starts: Vec<FilePosition>,
    end: End,
    first_header: Option<Particles>,
    witness: Option<Witness>,
    /// Kept open, because a compressed stream can only go forward.
    file: Option<OpenFile>,
}

impl Trajectory {
    pub fn open(input: Input, format: ParticleFormat) -> Result<Self, DataError> {
        let path = input.path().to_owned();
        let fingerprint = Fingerprint::of(&input).map_err(|error| DataError::unreadable(&path, &error))?;
        let reader = ParticleReader::of(format);
        Ok(Self {
            state: FileState::of_file(&path),
            path,
            input,
            format,
            reader,
            fingerprint,
            rewrites: 0,
            starts: vec![OpenFile::start(reader.encoding)],
            end: End::Unknown,
            first_header: None,
            witness: None,
            file: None,
        })
    }

    /// Looks at the file again, and tells whether its first frame may have changed. One that has only grown keeps its index.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        let fingerprint = Fingerprint::of(&self.input).map_err(|error| self.error(error.into()))?;
        if fingerprint == self.fingerprint {
            return Ok(false);
        }
        let old = std::mem::replace(&mut self.fingerprint, fingerprint);
        let has_grown = match self.reader.is_updated_in_place {
            true => self.fingerprint.stamp.length >= old.stamp.length && self.has_same_witness(),
            false => self.fingerprint.has_grown_from(&old, &self.input),
        };
        // What looked like the end of the last frame may have been only the end of what was written.
        let is_text = matches!(self.reader.encoding, Encoding::Text { .. });
        let is_last_in_doubt = is_text && !matches!(self.end, End::CutShort { .. });
        self.starts.truncate(if has_grown { (self.starts.len() - usize::from(is_last_in_doubt)).max(1) } else { 1 });
        self.rewrites += u64::from(!has_grown);
        if !has_grown {
            self.state = FileState::of_file(&self.path);
        }
        if self.known() == 0 {
            self.first_header = None;
        }
        self.end = End::Unknown;
        self.file = None;
        Ok(self.known() == 0)
    }

    fn has_same_witness(&mut self) -> bool {
        self.state = FileState::of_file(&self.path);
        self.file = None;
        let Some(old) = self.witness.take().filter(|old| old.index < self.known()) else { return false };
        self.visit(old.index, &ReadRequest::default()).is_ok() && self.witness == Some(old)
    }

    pub fn rewrites(&self) -> u64 {
        self.rewrites
    }

    /// Where a frame ends, if there is such a frame. That changes if a last frame turns out to go on.
    pub fn end_of(&mut self, index: usize) -> Result<Option<FilePosition>, Error> {
        self.has_frame(index)?;
        Ok(self.starts.get(index + 1).copied())
    }

    /// The number of whole frames, unless there are several and counting them would take more reading.
    pub fn count_if_known(&mut self) -> Result<Option<usize>, Error> {
        if self.end == End::Unknown && self.known() == 1 {
            let mut file = self.file_at(self.starts[1]).map_err(|error| self.error(error))?;
            let continues = match &mut file {
                OpenFile::Text(lines, _) if !self.reader.has_trailer => Some(lines.skip_blank_lines()),
                _ => None,
            };
            self.file = Some(file);
            if let Some(continues) = continues {
                return Ok((!continues.map_err(|error| self.error(error))?).then_some(1));
            }
            self.has_frame(1)?;
        }
        Ok((self.end != End::Unknown).then(|| self.known()))
    }

    /// The number of whole frames, counted no further than to `most`.
    pub fn count_up_to(&mut self, most: usize) -> Result<usize, Error> {
        self.index_while(|this| this.known() < most)?;
        Ok(self.known().min(most))
    }

    pub fn read(&mut self, index: usize, request: &ReadRequest) -> Result<Particles, Error> {
        let needs_end = request.bonds && self.lists_bonds() && self.reader.has_trailer;
        self.index_while(|this| needs_end || this.known() < index)?;
        let found = if index <= self.known() { self.visit(index, request).map_err(|it| self.error(it))? } else { None };
        let particles = found.ok_or_else(|| self.no_such_frame(index))?;
        if particles.cell.is_none() || request.includes(SUBCHAIN) {
            // An mmCIF block may give its cell or assemblies after its last model. Errors on the way are in other frames.
            let start = self.starts[index];
            let known_items = self.state.blocks.known_items(start);
            self.index_while(|this| !this.state.blocks.is_read_to_its_end(start)).ok();
            if self.state.blocks.known_items(start) > known_items {
                return self.read(index, request);
            }
        }
        // A simulation may begin with an empty box, so only a lone frame must hold something.
        let is_empty = particles.positions.is_empty() && particles.grids.is_empty();
        if is_empty && request.rows == KeptRows::All && index == 0 && !self.has_frame(1)? {
            return Err(DataError::new(&self.path, None, "the file holds no particles").into());
        }
        Ok(particles)
    }

    /// The first frame without its rows, if the format's header names the columns. This is much quicker than a read.
    pub fn first_header(&mut self) -> Result<Option<&Particles>, Error> {
        if !self.reader.has_column_header {
            return Ok(None);
        }
        self.has_frame(0)?;
        Ok(self.first_header.as_ref())
    }

    pub fn lists_bonds(&self) -> bool {
        self.reader.lists_bonds
    }

    /// An error at the first line of a frame that has been read.
    pub fn error_in_frame(&self, index: usize, message: String) -> Error {
        self.error_at(self.starts.get(index).map_or(NO_LINE, |start| start.line), message).into()
    }

    /// Indexes the file's first `reach` bytes, and tells of a last frame that is known to be cut short.
    pub fn index_start(&mut self, bytes: u64) -> Result<Option<String>, Error> {
        self.index_while(|this| this.starts.last().is_some_and(|next| next.offset < bytes))?;
        Ok(self.warning())
    }

    /// Reads every frame but `except` in full, to find what skipping over rows would miss.
    pub fn check(&mut self, except: usize) -> Result<Option<String>, Error> {
        for index in (0..).filter(|&index| index != except) {
            if index > self.known()
                || self.visit(index, &ReadRequest::default()).map_err(|it| self.error(it))?.is_none()
            {
                break;
            }
        }
        self.index_start(u64::MAX)
    }

    fn warning(&self) -> Option<String> {
        let End::CutShort { line } = self.end else { return None };
        let message = format!("the last frame is cut short, and is left out; whole frames: {}", self.known());
        Some(self.error_at(line, message).to_string())
    }

    fn has_frame(&mut self, index: usize) -> Result<bool, Error> {
        self.index_while(|this| this.known() <= index)?;
        Ok(self.known() > index)
    }

    /// The number of whole frames found so far.
    fn known(&self) -> usize {
        self.starts.len() - 1
    }

    fn index_while(&mut self, continues: impl Fn(&Self) -> bool) -> Result<(), Error> {
        let skip = ReadRequest { rows: KeptRows::None, ..ReadRequest::default() };
        while self.end == End::Unknown && continues(self) {
            let index = self.known();
            match self.visit(index, &skip) {
                Ok(_) if self.end == End::Clean || self.known() > index => {}
                Ok(_) => self.read_in_full(index)?,
                Err(error) => return self.read_in_full(index).and(Err(self.error(error))),
            }
        }
        Ok(())
    }

    /// Parses frame `index` and the one before. Indexing only counts lines, so what stopped it may lie in their rows.
    fn read_in_full(&mut self, index: usize) -> Result<(), Error> {
        for index in index.saturating_sub(1)..=index {
            if let Err(error) = self.visit(index, &ReadRequest::default()) {
                self.starts.truncate(index + 1);
                self.end = End::Unknown;
                return Err(self.error(error));
            }
        }
        Ok(())
    }

    /// Reads a frame whose start is known, and notes what that shows about the next.
    fn visit(&mut self, index: usize, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
        let mut file = self.file_at(self.starts[index])?;
        self.state.is_first = index == 0;
        self.state.frame = index;
        let outcome = file.read_frame(&mut self.state, request);
        let position = file.position();
        let is_truncated = file.is_truncated();
        self.file = Some(file);
        match outcome {
            Ok(Some(particles)) => {
                if index == 0 && request.rows == KeptRows::None {
                    self.first_header = Some(particles.clone());
                }
                if request.rows == KeptRows::All {
                    self.witness = Some(Witness::of(index, &particles));
                }
                if index == self.known() {
                    self.starts.push(position);
                }
                return Ok(Some(particles));
            }
            Ok(None) if is_truncated => self.end = End::CutShort { line: position.line },
            Ok(None) => self.end = End::Clean,
            Err(ReadError::CutShort { line }) => self.end = End::CutShort { line },
            Err(error) => return Err(error),
        }
        self.starts.truncate(index + 1);
        Ok(None)
    }

    fn file_at(&mut self, position: FilePosition) -> Result<OpenFile, ReadError> {
        let mut file = self.file.take().map_or_else(|| OpenFile::open(&self.input, self.reader.encoding), Ok)?;
        file.seek(position)?;
        Ok(file)
    }

    fn no_such_frame(&self, index: usize) -> Error {
        let (line, message) = match (self.end, self.known()) {
            (End::CutShort { line: NO_LINE }, 0) => {
                (NO_LINE, "the file is cut short inside its first frame".to_owned())
            }
            (End::CutShort { line }, 0) => {
                (line, "the file ends inside its first frame: lines are missing, or this one is broken".to_owned())
            }
            (_, 0) => (NO_LINE, "the file holds no particles".to_owned()),
            (End::CutShort { line }, whole) => {
                (line, format!("there is no frame {index}: the file is cut short after frame {}", whole - 1))
            }
            (_, whole) => (NO_LINE, format!("there is no frame {index}: frames count from 0 to {}", whole - 1)),
        };
        self.error_at(line, message).into()
    }

    fn error_at(&self, line: u64, message: impl Into<String>) -> DataError {
        DataError::new(&self.path, Some(line).filter(|&line| line != NO_LINE), message)
    }

    fn error(&self, error: ReadError) -> Error {
        match error {
            ReadError::Io(error) => DataError::unreadable(&self.path, &error).into(),
            ReadError::Memory(error) => error.into(),
            ReadError::Malformed { line, message } => self.error_at(line, message).into(),
            ReadError::Damaged { offset, message } => {
                self.error_at(NO_LINE, format!("{message} (near byte {offset})")).into()
            }
            ReadError::CutShort { line } => self.error_at(line, "the file ends inside a frame").into(),
        }
    }
}
