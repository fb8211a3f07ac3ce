//! The Atoms page: how a particle file is drawn.

mod annotations;
mod choosing;
mod looks;

use egui::Ui;

use crate::assets::{ColumnSummary, ParticleModel};
use crate::scene::{Format, Model, ModelSource, ParticleFormat, Scene};
use crate::viewer::editor::{Editor, Selection};
use crate::viewer::task::Derived;
use crate::viewer::ui::{status, widgets};

type Columns = Vec<(String, ColumnSummary)>;

#[derive(Default)]
pub struct AtomsPage {
    /// What the columns hold. That may take a reading of the frame, so it is found only when a filter names a new one.
    columns: Derived<(ModelSource, Vec<String>), Columns>,
}

impl AtomsPage {
    pub fn is_busy(&self) -> bool {
        self.columns.is_running()
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, scene: &mut Scene) {
        let Some((index, particles)) = editor.particle_model().and_then(|it| Some((it, editor.particles(it)?))) else {
            return;
        };
        let materials = Vec::from_iter(scene.materials.keys().cloned());
        let Model { source, format, particles: options, .. } = &mut scene.models[index];
        let (name, atoms) = (editor.name_of(Selection::Model(index)), status::count(particles.atoms(), "atom"));
        widgets::note(ui, format!("{atoms} in {name}"));

        let traced = editor.stage.iter().flat_map(|stage| &stage.scene.models[index].particles.filters);
        let (filtered, theirs) = (Vec::from_iter(traced.map(|filter| filter.column.clone())), particles.clone());
        if !filtered.is_empty() {
            self.columns.follow(ui.ctx(), (source.clone(), filtered), move |_| theirs.columns().unwrap_or_default());
        }
        let columns = self.columns.value().map_or(&[][..], Vec::as_slice);
        widgets::fold(ui, "Style", true, |ui| looks::style(ui, particles, options));
        widgets::fold(ui, "Colour", true, |ui| looks::color(ui, particles, options));
        widgets::fold(ui, "Types", false, |ui| looks::types(ui, particles, &materials, options));
        widgets::fold(ui, "Filters", true, |ui| choosing::filters(ui, particles, columns, &mut options.filters));
        widgets::fold(ui, "Slices", true, |ui| choosing::slices(ui, particles, &mut options.slices));
        widgets::fold(ui, "Cell", false, |ui| choosing::cell(ui, particles, options));
        widgets::fold(ui, "Annotations", true, |ui| annotations::show(ui, particles, options));
        let Some(found) = particles.format() else { return };
        widgets::fold(ui, "File", false, |ui| {
            let formats = ParticleFormat::ALL.map(|format| (Some(Format::Particles(format)), format.name().to_owned()));
            let shown = format.map_or(format!("{}, as found", found.name()), |it| it.name().to_owned());
            widgets::row(ui, "Format", "For a file whose name does not tell", |ui| {
                widgets::drop_down(ui, format, &shown, [(None, "As found".to_owned())].into_iter().chain(formats));
            });
        });
    }
}

/// A list of the columns, after an entry called `none`. Returns whether another was picked.
fn column(ui: &mut Ui, particles: &ParticleModel, value: &mut Option<String>, none: &str) -> bool {
    let (before, names) = (value.clone(), particles.column_names());
    let choices = names.into_iter().map(|name| (Some(name.to_owned()), name.to_owned()));
    widgets::drop_down(
        ui,
        value,
        before.as_deref().unwrap_or(none),
        [(None, none.to_owned())].into_iter().chain(choices),
    );
    *value != before
}
