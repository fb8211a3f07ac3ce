//! Loads a model of particles, and takes from its earlier state whatever still holds.

use std::sync::{Arc, Mutex};

use indexmap::IndexSet;

use super::frames::{FrameOrigin, ModelFrames, lock};
use super::placement::{self, PlacementKeys};
use super::representations::styled_frames;
use super::{ParticleModel, StyledRepresentation};
use crate::analysis::bonds::BOND_COLUMNS;
use crate::analysis::polymers::POLYMER_COLUMNS;
use crate::analysis::{RESIDUE_COLUMNS, TypedFrame, selection};
use crate::assets::{LoadedModel, ModelData};
use crate::data::FrameSource;
use crate::data::particles::{Assembly, SECONDARY_STRUCTURE};
use crate::error::{DataError, Error};
use crate::import::particles::{FileFrames, FrameFiles, ReadRequest};
use crate::represent::atoms::{self, StyledFrame, atom_labels, label, pair_cutoffs, radii};
use crate::represent::macromolecule::{self, Plan};
use crate::represent::surface::isosurface::{self, DrawnIsosurface};
use crate::represent::{Composite, assembly, styles};
use crate::scene::{Model, ParticleFormat, ParticleOptions, ParticleStyle, Switch};

/// The formats that mostly hold proteins.
const STRUCTURE_FORMATS: [ParticleFormat; 4] =
    [ParticleFormat::Pdb, ParticleFormat::Mmcif, ParticleFormat::Bcif, ParticleFormat::Gro];

/// Loads `model` from its files.
pub fn load_files(model: &Model, files: FrameFiles, old: Option<&LoadedModel>) -> Result<LoadedModel, Error> {
    let old =
        old.and_then(LoadedModel::particles).filter(|old| old.frames().file().is_some_and(|it| it.files == files));
    load(model, old, || Ok(FrameOrigin::File(Box::new(FileFrames::open(files)?))))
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
    let shared = match old {
        Some(old) => Arc::clone(&old.frames),
        None => Arc::new(Mutex::new(ModelFrames::new(open()?, model.source.label().to_owned()))),
    };
    let mut frames = lock(&shared);
    frames.refresh()?;
    let index = frames.index_of(model.particles.frame)?;
    let options = &ParticleOptions { frame: index as i32, ..model.particles.clone() };
    let old = old.filter(|old| old.styled.options.frame == options.frame);
    let old = old.filter(|old| frames.revision(index).is_ok_and(|revision| revision == old.revision));
    let mut styled = read_styled(&mut frames, options, old.map(|old| &old.styled))?;
    if let Some(Assembly { generators: Err(fault), .. }) = assembly::chosen(&styled)? {
        let line = Some(fault.line).filter(|&line| line > 0);
        return Err(DataError::new(model.source.label(), line, &fault.message).into());
    }
    let mut warnings = Vec::new();
    if let Some(Plan { options, remark }) = macromolecule::plan(&styled)? {
        styled = read_styled(&mut frames, &options, Some(&styled))?;
        warnings.extend(remark);
    }
    let mut styled_frames = Vec::from_iter(styled_frames(&styled));
    for (_, styled) in styled_frames.iter_mut().filter(|_| index > 0) {
        if let Some(column) = atoms::colored_in_order(styled) {
            // An error in a frame that is not shown costs only its colours.
            styled.first_labels = frames.first_labels(column).unwrap_or_default();
        }
    }
    let revision = frames.revision(index)?;
    let cut_short = frames.index_start()?;
    drop(frames);

    let earlier = old.map_or(&[][..], |old| &old.representations);
    let build = |(entry, own)| StyledRepresentation::new(&styled, entry, own, earlier);
    let representations = styled_frames.into_iter().map(build).collect::<Result<Vec<_>, _>>()?;
    let is_placed_alike = |old: &&ParticleModel| isosurface::are_placed_alike(&old.styled, &styled);
    let earlier = old.filter(is_placed_alike).map_or(&[][..], |old| &old.isosurfaces);
    let isosurfaces = isosurface::draw(&styled, earlier, &mut warnings)?;
    let components = representations.iter().map(StyledRepresentation::component);
    let components = components.chain(isosurfaces.iter().map(DrawnIsosurface::component)).collect();
    let composite = Composite::new(components, old.map(|old| &old.composite))?;
    let particles = ParticleModel { frames: shared, revision, styled, representations, isosurfaces, composite };
    let remarks = remarks(&particles).into_iter().chain(warnings).map(|remark| particles.frames().remark(remark));
    Ok(LoadedModel {
        shapes: Arc::clone(&particles.composite.shapes),
        swatches: particles.composite.swatches(),
        warnings: cut_short.into_iter().chain(remarks).collect(),
        swatched_meshes: particles.composite.meshes.clone(),
        source: ModelData::Particles(Arc::new(particles)),
    })
}

/// What the user should know, each thing once.
fn remarks(particles: &ParticleModel) -> IndexSet<String> {
    let mut remarks = Vec::from_iter(particles.representations.iter().flat_map(|it| &it.built.warnings).cloned());
    remarks.extend_from_slice(&particles.styled.particles().remarks);
    if particles.is_blank() && particles.isosurfaces.is_empty() {
        remarks.push(format!("no particle is shown in frame {}", particles.styled.options.frame));
    }
    remarks.extend(macromolecule::left_out(&particles.styled));
    remarks.extend(atoms::unused_types(&particles.styled));
    let mut with_dashes = particles.representations.iter().filter(|it| it.styled.options.hydrogen_bonds != Switch::Off);
    if with_dashes.clone().next().is_some() && !with_dashes.any(|it| styles::has_bonds(it.built.style)) {
        remarks.push("`hydrogen_bonds` draws nothing in a style that has no bonds".to_owned());
    }
    remarks.extend(pair_cutoffs::unused(&particles.styled));
    label::fill(&particles.styled, &mut remarks);
    remarks.into_iter().collect()
}

/// The columns that one representation reads, in lower case.
fn columns_of(options: &ParticleOptions) -> Vec<String> {
    let named = [&options.color_by, &options.radius_by].into_iter().flatten();
    let named = named.chain(options.filters.iter().map(|filter| &filter.column)).map(|name| name.to_lowercase());
    let for_style = styles::columns(options.style).iter().copied();
    let implied = radii::RADIUS_COLUMNS.into_iter().chain(["altloc"]).chain(for_style).map(String::from);
    let for_assembly = options.assembly.iter().flat_map(|_| assembly::COLUMNS).map(String::from);
    let bonded = if let Switch::On(text) = &options.hydrogen_bonds { Some(text) } else { None };
    let selected = options.select.iter().chain(bonded).flat_map(|text| selection::columns(text));
    let mut columns: Vec<_> = named
        .chain(implied)
        .chain(for_assembly)
        .chain(selected)
        .chain(options.labels.iter().flat_map(|it| atom_labels::columns(it)))
        .collect();
    if macromolecule::is_open(options) || columns.iter().any(|name| POLYMER_COLUMNS.contains(&&**name)) {
        columns.extend(RESIDUE_COLUMNS.map(String::from));
    }
    columns.extend((options.style == ParticleStyle::Cartoon).then(|| SECONDARY_STRUCTURE.to_owned()));
    columns
}

/// Reads the frame, unless `old` already holds all that the options use of it.
fn read_styled(
    frames: &mut ModelFrames,
    options: &ParticleOptions,
    old: Option<&StyledFrame>,
) -> Result<StyledFrame, Error> {
    let each = Vec::from_iter(options.representations().map(|entry| options.of_representation(entry)));
    // The automatic style of a selection or a protein mostly has bonds, and a second read of a large frame would be slow.
    let is_structure = frames.format().is_some_and(|format| STRUCTURE_FORMATS.contains(&format));
    let has_bonds = |own: &ParticleOptions| {
        styles::has_bonds(own.style) || own.style == ParticleStyle::Auto && (own.select.is_some() || is_structure)
    };
    let lists_bonds = frames.file().is_some_and(FileFrames::lists_bonds);
    let for_placing = placement::columns(options, &frames.column_names);
    let mut request = ReadRequest {
        columns: each.iter().flat_map(columns_of).chain(for_placing).collect(),
        every_vector: each.iter().any(|own| own.style == ParticleStyle::Arrows),
        bonds: options.whole && frames.file().is_some_and(FileFrames::lists_bonds_with_each_frame),
        ..ReadRequest::default()
    };
    let add_bonds = |request: &mut ReadRequest| {
        request.bonds = lists_bonds;
        request.columns.extend(BOND_COLUMNS.map(String::from));
    };
    if each.iter().any(has_bonds) {
        add_bonds(&mut request);
    }

    let old = old.filter(|old| PlacementKeys::new(&old.options) == PlacementKeys::new(options));
    let mut styled = match old.filter(|old| satisfies(&old.frame, &request)) {
        Some(old) => StyledFrame::new(Arc::clone(&old.frame), options, Some(old)),
        None => read_placed(frames, options, &mut request)?,
    };
    let uses_structure = request.columns.contains(SECONDARY_STRUCTURE);
    // The automatic style is known only once the frame is, and may turn out to need the file's bonds.
    let draws_bonds = |(_, own): (_, StyledFrame)| styles::has_bonds(radii::style(&own));
    add_bonds(&mut request);
    if !satisfies(&styled.frame, &request) && styled_frames(&styled).any(draws_bonds) {
        styled = read_placed(frames, options, &mut request)?;
    }
    if uses_structure
        && styled.particles().column(SECONDARY_STRUCTURE).is_none()
        && let Some(usual) = frames.usual_structure(options.frame as usize, &styled.frame)?
    {
        styled.hold_structure(usual);
    }
    Ok(styled)
}

/// Reads the frame, makes it whole and aligns it. What that needs is known only from the frame's columns.
fn read_placed(
    frames: &mut ModelFrames,
    options: &ParticleOptions,
    request: &mut ReadRequest,
) -> Result<StyledFrame, Error> {
    let index = options.frame as usize;
    let mut frame = frames.read(index, request)?;
    request.columns.extend(placement::columns(options, &frame.particles.column_names));
    if !satisfies(&frame, request) {
        drop(frame);
        frame = frames.read(index, request)?;
    }
    let mut styled = StyledFrame::new(Arc::new(frame), options, None);
    placement::place(frames, &mut styled, request)?;
    Ok(styled)
}

/// Whether `frame` holds all that `request` asks for.
fn satisfies(frame: &TypedFrame, request: &ReadRequest) -> bool {
    let particles = &frame.particles;
    let is_read = |name: &String| particles.columns.iter().any(|column| column.name == *name);
    let has_columns = particles.column_names.iter().filter(|name| request.includes(name)).all(is_read);
    has_columns && (particles.bonds.is_some() || !request.bonds)
}
