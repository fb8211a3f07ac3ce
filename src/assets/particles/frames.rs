//! A model's frames, from a file or from a program, with their types and elements decided alike.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::placement::PlacementKeys;
use crate::analysis::molecules::Reference;
use crate::analysis::polymers::Polymers;
use crate::analysis::{self, SpeciesDecision, TypedFrame};
use crate::data::particles::{ColumnValues, FrameSource, Particles, SecondaryStructure, limits};
use crate::error::{DataError, Error, ParticlesError};
use crate::import::particles::{FileFrames, KeptRows, ReadRequest, Revision};
use crate::scene::ParticleFormat;

/// The start of a file is indexed this far, to find errors in frames that are not shown. It takes a few hundredths of a
/// second.
const INDEXED_BYTES: u64 = 16 << 20;

/// So many frames in a row share their usual secondary structure, and so many among them decide it.
const FRAMES_IN_A_RUN: usize = 32;
const VOTING_FRAMES: usize = 5;

/// Where frames come from. A file can be read in part and can change, which a program's source cannot.
#[derive(Debug)]
pub enum FrameOrigin {
    File(Box<FileFrames>),
    Program(Arc<dyn FrameSource>),
}

/// The frames of one model, and what its first frame decides for all of them.
#[derive(Debug)]
pub struct ModelFrames {
    origin: FrameOrigin,
    /// What messages call the source.
    label: PathBuf,
    /// Made from the first frame that holds any particles.
    decision: Option<SpeciesDecision>,
    first_labels: Option<FirstLabels>,
    /// That of the run of frames that was last asked for.
    usual_structure: Option<(Range<usize>, Arc<[SecondaryStructure]>)>,
    /// The first frame's atoms that `align` fits on, with the keys that placed them.
    pub reference: Option<(PlacementKeys, Reference)>,
    /// The names of the columns in the frame that was read last.
    pub column_names: Vec<String>,
}

/// The labels that the first frame has in one column.
#[derive(Debug)]
struct FirstLabels {
    /// None stands for the types.
    column: Option<String>,
    labels: Vec<String>,
}

/// Locks `frames`, even if a program's source panicked while it held them.
pub fn lock(frames: &Mutex<ModelFrames>) -> MutexGuard<'_, ModelFrames> {
    frames.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ModelFrames {
    pub fn new(origin: FrameOrigin, label: PathBuf) -> Self {
        Self {
            origin,
            label,
            decision: None,
            first_labels: None,
            usual_structure: None,
            reference: None,
            column_names: Vec::new(),
        }
    }

    pub fn file(&self) -> Option<&FileFrames> {
        if let FrameOrigin::File(file) = &self.origin { Some(file) } else { None }
    }

    pub fn is_from(&self, source: &Arc<dyn FrameSource>) -> bool {
        matches!(&self.origin, FrameOrigin::Program(own) if Arc::ptr_eq(own, source))
    }

    fn file_mut(&mut self) -> Option<&mut FileFrames> {
        if let FrameOrigin::File(file) = &mut self.origin { Some(file) } else { None }
    }

    pub fn format(&self) -> Option<ParticleFormat> {
        self.file().map(FileFrames::format)
    }

    /// Looks at a file again, and forgets what its first frame decided if that may have changed.
    pub fn refresh(&mut self) -> Result<(), Error> {
        if self.file_mut().map_or(Ok(false), FileFrames::refresh)? {
            self.decision = None;
            self.first_labels = None;
            self.usual_structure = None;
            self.reference = None;
        }
        Ok(())
    }

    /// Stays the same as long as the frame does. A program's frames never change, and so have none.
    pub fn revision(&mut self, index: usize) -> Result<Option<Revision>, Error> {
        self.file_mut().map(|file| file.revision(index)).transpose()
    }

    /// The number of whole frames, counted no further than to `most`.
    pub fn count_up_to(&mut self, most: usize) -> Result<usize, Error> {
        match &mut self.origin {
            FrameOrigin::File(file) => file.count_up_to(most),
            FrameOrigin::Program(source) => Ok(source.frame_count()?.min(most)),
        }
    }

    /// The number of whole frames, unless a file has several and counting them would take more reading.
    pub fn count_if_known(&mut self) -> Result<Option<usize>, Error> {
        match &mut self.origin {
            FrameOrigin::File(file) => file.count_if_known(),
            FrameOrigin::Program(source) => source.frame_count().map(Some),
        }
    }

    /// The index of the frame with this number. A negative one counts from the end.
    pub fn index_of(&mut self, number: i32) -> Result<usize, Error> {
        if let Ok(index) = usize::try_from(number) {
            return Ok(index);
        }
        let count = self.count_up_to(i32::MAX as usize)?;
        let absent = || DataError::new(&self.label, None, format!("there is no frame {number}: there are {count}"));
        // Without any frame, reading the first tells why.
        Ok(count.checked_sub(number.unsigned_abs() as usize).or((count == 0).then_some(0)).ok_or_else(absent)?)
    }

    /// Indexes the start of a file, and returns a warning if its last frame is known to be cut short.
    pub fn index_start(&mut self) -> Result<Option<String>, Error> {
        self.file_mut().map_or(Ok(None), |file| file.index_start(INDEXED_BYTES))
    }

    /// Reads every frame but `except`, and returns a warning if the last is cut short.
    pub fn check(&mut self, except: usize) -> Result<Option<String>, Error> {
        match &mut self.origin {
            FrameOrigin::File(file) => file.check(except),
            FrameOrigin::Program(source) => {
                let mut others = (0..source.frame_count()?).filter(|&index| index != except);
                others.try_for_each(|index| source.frame(index).map(drop)).map(|()| None)
            }
        }
    }

    /// A message about these frames, after the name of their source.
    pub fn remark(&self, message: String) -> String {
        DataError::new(&self.label, None, message).to_string()
    }

    /// Reads a frame, with at least what `request` asks for, and gives it its types and elements.
    pub fn read(&mut self, index: usize, request: &ReadRequest) -> Result<TypedFrame, Error> {
        self.decide_before(index)?;
        let particles = self.read_untyped(index, request)?;
        self.column_names.clone_from(&particles.column_names);
        let is_final = self.decision.is_some() || request.rows == KeptRows::All && can_decide(&particles);
        let decision = self.decision.take().unwrap_or_else(|| analysis::decide(&particles));
        let frame = decision.apply(particles);
        self.decision = is_final.then_some(decision);
        if frame.types.names.len() > limits::TYPES {
            let error = ParticlesError::TooMany { what: "types of particle", limit: limits::TYPES };
            return Err(self.file().map_or(error.clone().into(), |file| file.error_in_frame(index, error.to_string())));
        }
        Ok(frame)
    }

    /// The labels that the first frame has in a column, or with none, its types.
    pub fn first_labels(&mut self, column: Option<&str>) -> Result<Vec<String>, Error> {
        if let Some(known) = self.first_labels.as_ref().filter(|known| known.column.as_deref() == column) {
            return Ok(known.labels.clone());
        }
        let columns = column.map(str::to_lowercase).into_iter().collect();
        let frame = self.read(0, &ReadRequest { columns, ..ReadRequest::default() })?;
        let labels = match column.map(|name| frame.particles.column(name).map(|column| &column.values)) {
            None => frame.types.names,
            Some(Some(ColumnValues::Labels(labels))) => labels.names.clone(),
            Some(_) => Vec::new(),
        };
        self.first_labels = Some(FirstLabels { column: column.map(String::from), labels: labels.clone() });
        Ok(labels)
    }

    /// Each monomer's secondary structure in most of the frames around `frame`, which has this `index`. There is none if
    /// it stands alone.
    pub fn usual_structure(
        &mut self,
        index: usize,
        frame: &TypedFrame,
    ) -> Result<Option<Arc<[SecondaryStructure]>>, Error> {
        let start = index - index % FRAMES_IN_A_RUN;
        // An error in a frame that is not shown costs only its vote.
        let run = start..self.count_up_to(start + FRAMES_IN_A_RUN).unwrap_or(0);
        if run.len() < 2 {
            return Ok(None);
        }
        if self.usual_structure.as_ref().is_none_or(|(known, _)| *known != run) {
            let count = run.len().min(VOTING_FRAMES);
            let voters = (0..count).map(|voter| start + voter * (run.len() - 1) / (count - 1));
            let voters = voters.filter_map(|voter| self.read(voter, &ReadRequest::default()).ok());
            let usual =
                Polymers::new(frame).usual_structure(voters.filter(|it| it.types.codes == frame.types.codes))?;
            self.usual_structure = Some((run, usual.into()));
        }
        Ok(self.usual_structure.as_ref().map(|(_, usual)| Arc::clone(usual)))
    }

    fn read_untyped(&mut self, index: usize, request: &ReadRequest) -> Result<Particles, Error> {
        match &mut self.origin {
            FrameOrigin::File(file) => file.read(index, request),
            FrameOrigin::Program(source) => match source.frame_count()? {
                count if index < count => source.frame(index),
                count => Err(ParticlesError::NoSuchFrame { index, count }.into()),
            },
        }
    }

    /// Decides what the particles are from an earlier frame than `index`, if one can be read and holds any.
    fn decide_before(&mut self, index: usize) -> Result<(), Error> {
        if index == 0 || self.decision.is_some() {
            return Ok(());
        }
        let header = self.file_mut().map_or(Ok(None), FileFrames::first_header)?;
        self.decision = header.filter(|header| analysis::is_decided_by_header(header)).map(analysis::decide);
        if self.decision.is_none() {
            let mut earlier = (0..index).map_while(|earlier| self.read_untyped(earlier, &ReadRequest::default()).ok());
            self.decision = earlier.find(can_decide).as_ref().map(analysis::decide);
        }
        Ok(())
    }
}

/// A simulation may begin with an empty box, which tells nothing of its particles.
fn can_decide(particles: &Particles) -> bool {
    !particles.positions.is_empty()
}
