//! A particle file as a scene shows it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec3;

use super::Cell;
use super::draw::{self, ColorKey, Drawing, beads, sizes};
use super::read::{Revision, Trajectory, Want};
use super::subject::{Snapshot, Subject};
use crate::assets::{LoadedModel, ModelData};
use crate::error::{DataError, Error};
use crate::io::Input;
use crate::scene::{Model, ParticleFormat, ParticleOptions, ParticleStyle};

/// A file is looked over this far for faults in frames that are not shown. It takes a few hundredths of a second.
const SURVEY_BYTES: u64 = 16 << 20;

/// The frame of a particle file that a model shows. Only this frame is in memory.
#[derive(Debug)]
pub struct Particles {
    /// Shared with the model's earlier and later states, so that its index of frames is built once.
    trajectory: Arc<Mutex<Trajectory>>,
    revision: Revision,
    pub(super) subject: Subject,
    pub(super) drawing: Arc<Drawing>,
}

impl Particles {
    /// Particles in the frame, hidden ones included.
    pub fn atoms(&self) -> usize {
        self.subject.frame().positions.len()
    }

    /// The least and greatest corners of the box around their centres, in the file's axes.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.subject.snapshot.bounds
    }

    /// The frame's cell, with the model's `periodic` applied.
    pub fn cell(&self) -> Option<Cell> {
        self.subject.cell
    }

    /// The format that the file was read as.
    pub fn format(&self) -> ParticleFormat {
        self.trajectory().format
    }

    /// Counts the file's whole frames. The first call reads to its end, and later ones only what was added.
    pub fn frame_count(&self) -> Result<usize, Error> {
        let mut trajectory = self.trajectory();
        trajectory.refresh()?;
        trajectory.count()
    }

    /// Like [`Particles::frame_count`], but it reads no further than to frame `most`, and counts no more.
    pub(crate) fn frame_count_up_to(&self, most: u32) -> Result<u32, Error> {
        Ok(self.trajectory().count_up_to(most as usize)? as u32)
    }

    /// Which frame is shown, in words, if the file has others. Of a long file, little more is read.
    pub(crate) fn frame_remark(&self) -> Result<Option<String>, Error> {
        let mut trajectory = self.trajectory();
        let frame = self.subject.options.frame;
        let among = match trajectory.count_if_known()? {
            Some(..=1) => return Ok(None),
            Some(count) => count.to_string(),
            None => "several".to_owned(),
        };
        let message = format!("drawing frame {frame} of {among}, counted from 0");
        Ok(Some(DataError::new(&trajectory.path, None, message).to_string()))
    }

    /// Whether the file has changed since this frame was read, other than by growing.
    pub(crate) fn is_rewritten(&self) -> Result<bool, Error> {
        let mut trajectory = self.trajectory();
        trajectory.refresh()?;
        Ok(trajectory.is_rewritten_since(self.revision))
    }

    /// The range that `radius_by` is mapped across, unless it holds radii.
    pub(crate) fn radius_range(&self) -> Option<[f64; 2]> {
        self.drawing.radius_range
    }

    /// The frame's types, as `types` names them.
    pub fn type_names(&self) -> &[String] {
        &self.subject.frame().types.names
    }

    /// Every name that `color_by`, `radius_by` and filters take. Nothing is read or computed.
    pub fn column_names(&self) -> Vec<&str> {
        self.subject.column_names()
    }

    /// What the colours mean.
    pub fn color_key(&self) -> ColorKey {
        self.drawing.paint.key(&self.subject)
    }

    /// The mean radius of the spheres, in the file's units.
    pub fn typical_radius(&self) -> f64 {
        self.drawing.typical_radius()
    }

    /// The model's `label`, with the frame's facts filled in.
    pub fn label(&self) -> Option<String> {
        super::label::fill(&self.subject, &mut Vec::new())
    }

    pub(super) fn trajectory(&self) -> MutexGuard<'_, Trajectory> {
        lock(&self.trajectory)
    }
}

fn lock(trajectory: &Mutex<Trajectory>) -> MutexGuard<'_, Trajectory> {
    trajectory.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads and draws `model`, taking from `old` whatever still holds.
pub(crate) fn load(
    model: &Model,
    input: Input,
    format: ParticleFormat,
    old: Option<&LoadedModel>,
) -> Result<LoadedModel, Error> {
    let options = &model.particles;
    let is_same_file = |old: &&Particles| old.format() == format && old.trajectory().path == model.source.label();
    let old = old.and_then(LoadedModel::particles).filter(is_same_file);
    let shared = match old {
        Some(old) => Arc::clone(&old.trajectory),
        None => Arc::new(Mutex::new(Trajectory::open(input, format)?)),
    };
    let mut trajectory = lock(&shared);
    trajectory.refresh()?;
    let frame = options.frame as usize;
    let old = old.filter(|old| old.subject.options.frame == options.frame);
    let old = old.filter(|old| trajectory.revision(frame).is_ok_and(|revision| revision == old.revision));
    let mut subject = read(&mut trajectory, options, old.map(|old| &old.subject))?;
    if let Some(column) = draw::colored_in_order(&subject).filter(|_| frame > 0) {
        // A fault in a frame that is not shown costs only its colours.
        subject.first_labels = trajectory.first_labels(column).unwrap_or_default();
    }
    let revision = trajectory.revision(frame)?;
    let cut_short = trajectory.survey(SURVEY_BYTES)?;
    drop(trajectory);

    let drawing = match old.filter(|old| draw::are_drawn_alike(&old.subject, &subject)) {
        Some(old) => Arc::clone(&old.drawing),
        None => Arc::new(Drawing::new(&subject)?),
    };
    let mut remarks: Vec<_> = drawing.warnings.iter().cloned().chain(draw::unused_types(&subject)).collect();
    super::label::fill(&subject, &mut remarks);
    let remarks = remarks.into_iter().map(|remark| DataError::new(model.source.label(), None, remark).to_string());
    Ok(LoadedModel {
        shapes: Arc::clone(&drawing.shapes),
        swatches: drawing.paint.swatches(&subject),
        warnings: cut_short.into_iter().chain(remarks).collect(),
        source: ModelData::Particles(Arc::new(Particles { trajectory: shared, revision, subject, drawing })),
    })
}

/// Reads the frame, unless `old` already holds all that the options use of it.
fn read(trajectory: &mut Trajectory, options: &ParticleOptions, old: Option<&Subject>) -> Result<Subject, Error> {
    let named = [&options.color_by, &options.radius_by].into_iter().flatten();
    let named = named.chain(options.filters.iter().map(|filter| &filter.column)).map(|name| name.to_lowercase());
    let has_bonds = matches!(options.style, ParticleStyle::BallAndStick | ParticleStyle::Sticks);
    let for_bonds = beads::COLUMNS.into_iter().filter(|_| has_bonds);
    let implied = sizes::RADIUS_COLUMNS.into_iter().chain(["altloc"]).chain(for_bonds).map(String::from);
    let mut want = Want { columns: named.chain(implied).collect(), ..Want::default() };
    let can_list_bonds = trajectory.format == ParticleFormat::Pdb;
    want.bonds = can_list_bonds && has_bonds;

    let holds_enough = |snapshot: &Snapshot, want: &Want| {
        let is_missing = |name: &String| want.includes(name) && !snapshot.want.includes(name);
        snapshot.want.bonds >= want.bonds && !snapshot.frame.column_names.iter().any(is_missing)
    };
    let mut snapshot = old.map(|old| Arc::clone(&old.snapshot));
    loop {
        let fresh = match snapshot.filter(|snapshot| holds_enough(snapshot, &want)) {
            Some(snapshot) => snapshot,
            None => Arc::new(Snapshot::new(trajectory.read(options.frame as usize, &want)?, want.clone())),
        };
        let subject = Subject::new(Arc::clone(&fresh), options, old);
        // The automatic style is known only once the frame is.
        if !can_list_bonds || fresh.want.bonds || sizes::style(&subject) == ParticleStyle::Spheres {
            return Ok(subject);
        }
        (snapshot, want.bonds) = (None, true);
    }
}
