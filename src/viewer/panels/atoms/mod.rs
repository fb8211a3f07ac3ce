//! The Atoms page: how a particle file is drawn.

mod annotations;
mod appearance;
mod cell;
mod filters;
mod isosurfaces;
mod molecules;
pub(super) mod representations;
mod selection_field;
mod types;

use std::path::{Path, PathBuf};

use egui::Ui;

use crate::assets::{ColumnSummary, ParticleModel, StyledRepresentation};
use crate::scene::{Model, ModelSource, ParticleFormat, Scene, ShowEntry};
use crate::viewer::command::{FileCommand, UiCommand};
use crate::viewer::editor::{Editor, Selection, round_number};
use crate::viewer::task::Derived;
use crate::viewer::ui::status;
use crate::viewer::ui::widgets::{self, Choice, SceneTable, fold};

const MODEL: SceneTable = SceneTable::MODEL;

/// One representation as its controls see it.
struct RepresentationPage<'a> {
    particles: &'a ParticleModel,
    /// As the picture shows it. Until the picture has it, the first one stands in.
    shown: &'a StyledRepresentation,
    /// Where its keys are.
    table: SceneTable,
}

impl<'a> RepresentationPage<'a> {
    fn new(particles: &'a ParticleModel, entry: ShowEntry) -> Self {
        let shown = particles.representations.iter().find(|it| it.entry == entry);
        let table = if entry.is_some() { representations::SHOW } else { MODEL };
        Self { particles, shown: shown.unwrap_or(&particles.representations[0]), table }
    }
}

/// The columns of a file that filters name.
#[derive(Clone, PartialEq)]
struct FilteredColumns {
    source: ModelSource,
    names: Vec<String>,
}

#[derive(Default)]
pub struct AtomsPage {
    /// What each column holds. Finding out may read the frame again, so it waits until a filter names a new column.
    summaries: Derived<FilteredColumns, Vec<(String, ColumnSummary)>>,
}

impl AtomsPage {
    pub fn is_busy(&self) -> bool {
        self.summaries.is_running()
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, scene: &mut Scene, commands: &mut Vec<UiCommand>) {
        let Some(index) = editor.particle_model() else { return };
        let Some(particles) = editor.particles(index) else { return };
        let materials = Vec::from_iter(scene.materials.keys().cloned());
        let Model { source, format, topology, particles: options, .. } = &mut scene.models[index];
        let atoms = status::count(particles.atoms(), "atom");
        widgets::note(ui, format!("{atoms} in {}", editor.name_of(Selection::Model(index))));

        let traced_filters = editor.stage.iter().flat_map(|stage| &stage.scene.models[index].particles.filters);
        let names = Vec::from_iter(traced_filters.map(|filter| filter.column.clone()));
        if !names.is_empty() {
            let particles = particles.clone();
            let key = FilteredColumns { source: source.clone(), names };
            self.summaries.follow(ui.ctx(), key, move |_| particles.columns().unwrap_or_default());
        }
        let summaries = self.summaries.value().map_or(&[][..], Vec::as_slice);

        if !particles.grids().is_empty() {
            let title = MODEL.key("isosurfaces", "The surfaces on which the volume has one value");
            fold(ui, title, true, |ui| isosurfaces::show(ui, particles, &materials, &mut options.isosurfaces));
            if particles.atoms() == 0 {
                fold(ui, "Cell", false, |ui| cell::show(ui, particles, options));
                return fold(ui, "Annotations", true, |ui| annotations::show(ui, particles, options));
            }
        }
        let title =
            MODEL.key("style", "Auto is a cartoon for proteins, ball-and-stick for small molecules, and else spheres");
        let page = RepresentationPage::new(particles, None);
        fold(ui, title, true, |ui| {
            appearance::style(ui, &page, options);
            appearance::cutoff(ui, particles, options);
        });
        fold(ui, "Molecules", false, |ui| {
            molecules::model(ui, particles, options);
            molecules::representation(ui, &page, options);
        });
        fold(ui, "Color", true, |ui| appearance::color(ui, &page, options));
        let title = MODEL.key("show", "Further representations, each with its own atoms, style, colours and material");
        fold(ui, title, true, |ui| representations::show(ui, particles, &materials, options));
        let title = MODEL.key("types", "Settings for one type or element");
        fold(ui, title, false, |ui| types::show(ui, particles, &materials, options));
        let title = MODEL.key("filters", "Only the particles that pass every filter are drawn");
        fold(ui, title, true, |ui| filters::filters(ui, particles, summaries, &mut options.filters));
        let title = MODEL.key("slices", "Each removes the particles on one side of a plane");
        fold(ui, title, true, |ui| filters::slices(ui, particles, &mut options.slices));
        fold(ui, "Cell", false, |ui| cell::show(ui, particles, options));
        fold(ui, "Annotations", true, |ui| annotations::show(ui, particles, options));
        if let Some(found) = particles.format() {
            fold(ui, "File", false, |ui| {
                format_row(ui, found, format);
                if topology_row(ui, topology) {
                    commands.push(UiCommand::File(FileCommand::Topology(index)));
                }
            });
        }
    }
}

/// Tells whether the user wants to choose a file.
fn topology_row(ui: &mut Ui, topology: &mut Option<PathBuf>) -> bool {
    let choices =
        [Choice::new(false, "None").lit(topology.is_none()), Choice::new(true, "File…").lit(topology.is_some())];
    let key = MODEL.key("topology", "A file that gives a trajectory its names, residues and bonds");
    let wants_file = widgets::row(ui, &key, |ui| widgets::buttons(ui, choices));
    topology.take_if(|_| wants_file == Some(false));
    if let Some(name) = topology.as_deref().and_then(Path::file_name) {
        widgets::note(ui, name.to_string_lossy().into_owned());
    }
    wants_file == Some(true)
}

fn format_row(ui: &mut Ui, found: &str, format: &mut Option<String>) {
    let formats = ParticleFormat::ALL.map(|format| Choice::new(Some(format.name().to_owned()), format.name()));
    let shown = format.clone().unwrap_or_else(|| format!("{found}, as found"));
    widgets::row(ui, &MODEL.key("format", "For a file whose name does not tell"), |ui| {
        widgets::drop_down(ui, format, &shown, [Choice::new(None, "As found")].into_iter().chain(formats));
    });
}

/// The rough distance between particles. It sets the ranges of sliders, so it must not depend on their values.
fn spacing(particles: &ParticleModel) -> f64 {
    let spacing = particles.bounds().size().max_element() / (particles.atoms() as f64).cbrt();
    if spacing > 0.0 { spacing } else { 2.0 }
}

/// A length with three significant digits.
fn round_length(length: f64) -> f64 {
    round_number(length, length / 100.0)
}
