//! A file of frames, indexed only as far as anyone has asked.

use std::io;
use std::path::PathBuf;

use super::table::take_labels;
use super::text::{Place, Text};
use super::{Context, Fault, Rows, Want, format};
use crate::error::{DataError, Error};
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;
use crate::import::particles::species::{self, Decision, Reading};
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

/// Tells one state of one frame from any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Revision {
    rewrites: u64,
    index: usize,
    end: Option<Place>,
}

/// A particle file and where its frames start.
#[derive(Debug)]
pub struct Trajectory {
    pub path: PathBuf,
    input: Input,
    pub format: ParticleFormat,
    context: Context,
    /// Made from the first frame that holds any particles.
    decision: Option<Decision>,
    fingerprint: Fingerprint,
    /// How often the file has changed other than by growing.
    rewrites: u64,
    /// One for each whole frame found so far, and one for what follows them.
    starts: Vec<Place>,
    end: End,
    /// A column's name, or none for the types, and its labels in the first frame.
    first_labels: Option<(Option<String>, Vec<String>)>,
    /// Kept open, because a compressed stream can only go forward.
    text: Option<Text>,
}

impl Trajectory {
    pub fn open(input: Input, format: ParticleFormat) -> Result<Self, DataError> {
        let path = input.path().to_owned();
        let fingerprint = Fingerprint::of(&input).map_err(|error| DataError::unreadable(&path, &error))?;
        Ok(Self {
            context: Context::of_file(&path),
            path,
            input,
            format,
            decision: None,
            fingerprint,
            rewrites: 0,
            starts: vec![Place::START],
            end: End::Unknown,
            first_labels: None,
            text: None,
        })
    }

    /// Looks at the file again. One that has only grown keeps its index.
    pub fn refresh(&mut self) -> Result<(), Error> {
        let fingerprint = Fingerprint::of(&self.input).map_err(|error| self.error(error.into()))?;
        if fingerprint == self.fingerprint {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.fingerprint, fingerprint);
        let has_grown = self.fingerprint.has_grown_from(&old, &self.input);
        // What looked like the end of the last frame may have been only the end of what was written.
        let is_last_in_doubt = !matches!(self.end, End::CutShort { .. });
        self.starts.truncate(if has_grown { (self.starts.len() - usize::from(is_last_in_doubt)).max(1) } else { 1 });
        self.rewrites += u64::from(!has_grown);
        if !has_grown {
            (self.context, self.first_labels) = (Context::of_file(&self.path), None);
        }
        if self.known() == 0 {
            self.decision = None;
        }
        (self.end, self.text) = (End::Unknown, None);
        Ok(())
    }

    /// Stays the same as long as the frame does.
    pub fn revision(&mut self, index: usize) -> Result<Revision, Error> {
        self.has_frame(index)?;
        Ok(Revision { rewrites: self.rewrites, index, end: self.starts.get(index + 1).copied() })
    }

    /// The number of whole frames. It reads to the file's end once.
    pub fn count(&mut self) -> Result<usize, Error> {
        self.count_up_to(usize::MAX)
    }

    /// The number of whole frames, unless there are several and counting them would take more reading.
    pub fn count_if_known(&mut self) -> Result<Option<usize>, Error> {
        if self.end == End::Unknown && self.known() == 1 {
            // What follows a model need not be another, but in the other formats it can only be a frame.
            if matches!(self.format, ParticleFormat::Pdb | ParticleFormat::Mmcif) {
                self.has_frame(1)?;
            } else {
                let mut text = self.text_at(self.starts[1]).map_err(|fault| self.error(fault))?;
                let goes_on = text.skip_blank_lines().map_err(|fault| self.error(fault))?;
                self.text = Some(text);
                return Ok((!goes_on).then_some(1));
            }
        }
        Ok((self.end != End::Unknown).then(|| self.known()))
    }

    pub fn is_rewritten_since(&self, revision: Revision) -> bool {
        self.rewrites != revision.rewrites
    }

    pub fn count_up_to(&mut self, most: usize) -> Result<usize, Error> {
        self.index_while(|this| this.known() < most)?;
        Ok(self.known().min(most))
    }

    pub fn read(&mut self, index: usize, want: &Want) -> Result<Frame, Error> {
        self.decide_before(index)?;
        // A PDB file lists its bonds after the last model.
        let needs_end = want.bonds && self.format == ParticleFormat::Pdb;
        self.index_while(|this| needs_end || this.known() < index)?;
        let reading = if index <= self.known() { self.visit(index, want).map_err(|it| self.error(it))? } else { None };
        let reading = reading.ok_or_else(|| self.no_such_frame(index))?;
        let mut frame = self.identify(reading, want);
        if self.format == ParticleFormat::Mmcif && frame.cell.is_none() {
            // The cell may follow the last model. A fault on the way there is no fault of this frame.
            let start = self.starts[index];
            self.index_while(|this| !this.context.blocks.is_read_to_its_end(start)).ok();
            frame.cell = self.context.blocks.cell(start);
        }
        // A simulation may begin with an empty box, so only a lone frame must hold something.
        if frame.positions.is_empty() && want.rows == Rows::All && index == 0 && !self.has_frame(1)? {
            return Err(DataError::new(&self.path, None, "the file holds no particles").into());
        }
        if frame.types.names.len() > limits::TYPES {
            let message = format!("a frame may have at most {} types of particle", limits::TYPES);
            return Err(self.error(Fault::broken(self.starts[index].line, message)));
        }
        Ok(frame)
    }

    /// Decides what the particles are from an earlier frame than `index`, if any holds some and is sound.
    fn decide_before(&mut self, index: usize) -> Result<(), Error> {
        if index > 0 && self.format == ParticleFormat::Lammps {
            // Its header often decides, and passing over rows is much quicker than reading them.
            self.has_frame(0)?;
        }
        let want = Want::default();
        for earlier in 0..index {
            if self.decision.is_some() {
                break;
            }
            let Ok(Some(reading)) = self.visit(earlier, &want) else { break };
            self.decision = (!reading.frame.positions.is_empty()).then(|| species::decide(&reading));
        }
        Ok(())
    }

    fn identify(&mut self, reading: Reading, want: &Want) -> Frame {
        let is_telling = self.decision.is_some() || want.rows == Rows::All && !reading.frame.positions.is_empty();
        let decision = self.decision.take().unwrap_or_else(|| species::decide(&reading));
        let frame = decision.apply(reading);
        self.decision = is_telling.then_some(decision);
        frame
    }

    /// The labels that the first frame has in a column, or with none, its types.
    pub fn first_labels(&mut self, column: Option<&str>) -> Result<Vec<String>, Error> {
        if let Some((_, labels)) = self.first_labels.as_ref().filter(|(known, _)| known.as_deref() == column) {
            return Ok(labels.clone());
        }
        let want = Want { columns: column.map(str::to_lowercase).into_iter().collect(), ..Want::default() };
        let mut frame = self.read(0, &want)?;
        let labels = match column {
            Some(name) => take_labels(&mut frame, name).unwrap_or_default(),
            None => frame.types,
        };
        Ok(self.first_labels.insert((column.map(String::from), labels.names)).1.clone())
    }

    /// Indexes the file's first `reach` bytes, and tells of a last frame that is known to be cut short.
    pub fn survey(&mut self, reach: u64) -> Result<Option<String>, Error> {
        self.index_while(|this| this.starts.last().is_some_and(|next| next.offset < reach))?;
        Ok(self.warning())
    }

    /// Reads every frame but `except` in full, to find what skipping over rows would miss.
    pub fn check(&mut self, except: usize) -> Result<Option<String>, Error> {
        for index in (0..).filter(|&index| index != except) {
            if index > self.known() || self.visit(index, &Want::default()).map_err(|it| self.error(it))?.is_none() {
                break;
            }
        }
        self.survey(u64::MAX)
    }

    fn warning(&self) -> Option<String> {
        let End::CutShort { line } = self.end else { return None };
        let message = format!("the last frame is cut short, and is left out; whole frames: {}", self.known());
        Some(DataError::new(&self.path, Some(line), message).to_string())
    }

    fn has_frame(&mut self, index: usize) -> Result<bool, Error> {
        self.index_while(|this| this.known() <= index)?;
        Ok(self.known() > index)
    }

    fn known(&self) -> usize {
        self.starts.len() - 1
    }

    fn index_while(&mut self, goes_on: impl Fn(&Self) -> bool) -> Result<(), Error> {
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
    fn look_closely(&mut self, index: usize) -> Result<(), Error> {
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
    fn visit(&mut self, index: usize, want: &Want) -> Result<Option<Reading>, Fault> {
        let mut text = self.text_at(self.starts[index])?;
        self.context.is_first = index == 0;
        let outcome = format::read(self.format, &mut text, &mut self.context, want);
        let place = text.place();
        let is_truncated = text.is_truncated;
        self.text = Some(text);
        match outcome {
            Ok(Some(reading)) => {
                if index == 0 && self.decision.is_none() && reading.is_self_evident() {
                    self.decision = Some(species::decide(&reading));
                }
                if index == self.known() {
                    self.starts.push(place);
                }
                return Ok(Some(reading));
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
        let mut text = self.text.take().map_or_else(|| Text::open(&self.input), Ok)?;
        text.seek(place)?;
        Ok(text)
    }

    fn no_such_frame(&self, index: usize) -> Error {
        let (line, message) = match (self.end, self.known()) {
            (End::CutShort { line }, 0) => (
                Some(line),
                "the file ends inside its first frame: lines are missing, or this one is broken".to_owned(),
            ),
            (_, 0) => (None, "the file holds no particles".to_owned()),
            (End::CutShort { line }, whole) => {
                (Some(line), format!("there is no frame {index}: the file is cut short after frame {}", whole - 1))
            }
            (_, whole) => (None, format!("there is no frame {index}: frames count from 0 to {}", whole - 1)),
        };
        DataError::new(&self.path, line, message).into()
    }

    fn error(&self, fault: Fault) -> Error {
        let path = &self.path;
        match fault {
            Fault::Io(error) => DataError::unreadable(path, &error).into(),
            Fault::Memory(error) => error.into(),
            Fault::Broken { line, message } => DataError::new(path, Some(line), message).into(),
            Fault::CutShort { line } => DataError::new(path, Some(line), "the file ends inside a frame").into(),
        }
    }
}
