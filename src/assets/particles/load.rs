//! Loads a model of particles, and takes from its earlier state whatever still holds.

use std::sync::{Arc, Mutex};

use super::ParticleModel;
use super::frames::{FrameOrigin, ModelFrames, lock};
use crate::analysis::TypedFrame;
use crate::analysis::bonds::BEAD_COLUMNS;
use crate::assets::{LoadedModel, ModelData};
use crate::data::FrameSource;
use crate::error::Error;
use crate::import::particles::{ReadRequest, Trajectory};
use crate::io::Input;
use crate::represent::atoms::{self, Representation, StyledFrame, label, radii};
use crate::scene::{Model, ParticleFormat, ParticleOptions, ParticleStyle};

/// Loads `model` from a file.
pub fn load_file(
    model: &Model,
    input: Input,
    format: ParticleFormat,
    old: Option<&LoadedModel>,
) -> Result<LoadedModel, Error> {
    let is_same_file = |file: &Trajectory| file.format == format && file.path == input.path();
    let old = old.and_then(LoadedModel::particles).filter(|old| old.frames().file().is_some_and(is_same_file));
    load(model, old, || Ok(FrameOrigin::File(Box::new(Trajectory::open(input, format)?))))
}

/// Loads `model` from frames that a program supplies.
pub fn load_source(
    model: &Model,
    source: &Arc<dyn FrameSource>,
    old: Option<&LoadedModel>,
) -> Result<LoadedModel, Error> {
    let old = old.and_then(LoadedModel::particles).filter(|old| old.frames().is_from(source));
    load(model, old, || Ok(FrameOrigin::Program(Arc::clone(source))))
}

/// `old` has the same source of frames. Without it, `open` opens that source.
fn load(
    model: &Model,
    old: Option<&ParticleModel>,
    open: impl FnOnce() -> Result<FrameOrigin, Error>,
) -> Result<LoadedModel, Error> {
    let options = &model.particles;
    let shared = match old {
        Some(old) => Arc::clone(&old.frames),
        None => Arc::new(Mutex::new(ModelFrames::new(open()?, model.source.label().to_owned()))),
    };
    let mut frames = lock(&shared);
    frames.refresh()?;
    let index = options.frame as usize;
    let old = old.filter(|old| old.styled.options.frame == options.frame);
    let old = old.filter(|old| frames.revision(index).is_ok_and(|revision| revision == old.revision));
    let mut styled = read_styled(&mut frames, options, old.map(|old| &old.styled))?;
    if let Some(column) = atoms::colored_in_order(&styled).filter(|_| index > 0) {
        // An error in a frame that is not shown costs only its colours.
        styled.first_labels = frames.first_labels(column).unwrap_or_default();
    }
    let revision = frames.revision(index)?;
    let cut_short = frames.index_start()?;
    drop(frames);

    let representation = match old.filter(|old| atoms::have_same_representation(&old.styled, &styled)) {
        Some(old) => Arc::clone(&old.representation),
        None => Arc::new(Representation::new(&styled)?),
    };
    let mut remarks = Vec::from_iter(representation.warnings.iter().cloned().chain(atoms::unused_types(&styled)));
    label::fill(&styled, &mut remarks);
    let remarks = remarks.into_iter().map(|remark| lock(&shared).remark(remark));
    Ok(LoadedModel {
        shapes: Arc::clone(&representation.shapes),
        swatches: representation.coloring.swatches(&styled),
        warnings: cut_short.into_iter().chain(remarks).collect(),
        source: ModelData::Particles(Arc::new(ParticleModel { frames: shared, revision, styled, representation })),
    })
}

/// Reads the frame, unless `old` already holds all that the options use of it.
fn read_styled(
    frames: &mut ModelFrames,
    options: &ParticleOptions,
    old: Option<&StyledFrame>,
) -> Result<StyledFrame, Error> {
    let named = [&options.color_by, &options.radius_by].into_iter().flatten();
    let named = named.chain(options.filters.iter().map(|filter| &filter.column)).map(|name| name.to_lowercase());
    let has_bonds = matches!(options.style, ParticleStyle::BallAndStick | ParticleStyle::Sticks);
    let for_bonds = BEAD_COLUMNS.into_iter().filter(|_| has_bonds);
    let implied = radii::RADIUS_COLUMNS.into_iter().chain(["altloc"]).chain(for_bonds).map(String::from);
    let lists_bonds = frames.file().is_some_and(Trajectory::lists_bonds);
    let columns = named.chain(implied).collect();
    let request = ReadRequest { columns, bonds: lists_bonds && has_bonds, ..ReadRequest::default() };

    let index = options.frame as usize;
    let frame = match old.map(|old| &old.frame).filter(|frame| satisfies(frame, &request)) {
        Some(frame) => Arc::clone(frame),
        None => Arc::new(frames.read(index, &request)?),
    };
    let styled = StyledFrame::new(frame, options, old);
    // The automatic style is known only once the frame is, and may turn out to need the file's bonds.
    if lists_bonds && styled.particles().bonds.is_none() && radii::style(&styled) != ParticleStyle::Spheres {
        let frame = frames.read(index, &ReadRequest { bonds: true, ..request })?;
        return Ok(StyledFrame::new(Arc::new(frame), options, old));
    }
    Ok(styled)
}

/// Whether `frame` holds all that `request` asks for.
fn satisfies(frame: &TypedFrame, request: &ReadRequest) -> bool {
    let particles = &frame.particles;
    let is_read = |name: &String| particles.columns.iter().any(|column| column.name == *name);
    let has_columns = particles.column_names.iter().filter(|name| request.includes(name)).all(is_read);
    has_columns && (particles.bonds.is_some() || !request.bonds)
}
