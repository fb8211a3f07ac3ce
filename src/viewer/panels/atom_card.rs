//! The columns of the atom that was clicked, on a card over the picture.

use std::sync::{Arc, Weak};

use egui::{Context, Rect, RichText, vec2};

use super::atoms::representations;
use crate::assets::{ParticleModel, ParticleValue, PickedAtom};
use crate::error::Error;
use crate::render::RayHit;
use crate::represent::ModelShapes;
use crate::scene::{ParticleStyle, RepresentationOptions, Shape};
use crate::viewer::editor::{Editor, Selection};
use crate::viewer::task::Task;
use crate::viewer::ui::theme;

#[derive(Default)]
pub struct AtomCard {
    picked: Option<Pick>,
    reading: Task<Result<Option<Atom>, String>>,
    atom: Option<Result<Option<Atom>, String>>,
}

struct Atom {
    /// From 0.
    row: usize,
    values: Vec<(String, ParticleValue)>,
}

impl Atom {
    fn in_row(particles: &ParticleModel, row: usize) -> Result<Option<Self>, Error> {
        let values = particles.values(row)?;
        Ok((!values.is_empty()).then_some(Self { row, values }))
    }
}

struct Pick {
    model: usize,
    atom: PickedAtom,
    /// In another frame, or after another filter, the atom may be elsewhere.
    shapes: Weak<ModelShapes>,
}

impl AtomCard {
    /// Starts reading the row of the atom that was hit. Any other hit closes the card.
    pub fn pick(&mut self, context: &Context, editor: &Editor, hit: Option<RayHit>) {
        *self = Self::default();
        let Some((stage, hit)) = editor.stage.as_ref().zip(hit) else { return };
        let Some((model, atom)) = stage.assets.pick(&stage.scene, &hit) else { return };
        let Some(particles) = editor.particles(model).cloned() else { return };
        self.picked = Some(Pick { model, atom, shapes: Arc::downgrade(&stage.assets.models[model].shapes) });
        self.reading =
            Task::start(context, move || Atom::in_row(&particles, atom.particle).map_err(|error| error.to_string()));
    }

    pub fn is_busy(&self) -> bool {
        self.reading.is_running()
    }

    /// The atom's sphere, while it is still in the picture and its model is selected.
    pub fn sphere(&self, editor: &Editor) -> Option<Shape> {
        let Pick { model, atom, shapes } = self.picked.as_ref()?;
        let stage = editor.stage.as_ref().filter(|_| editor.selection == Some(Selection::Model(*model)))?;
        let shown = &stage.assets.models.get(*model)?.shapes;
        if Arc::as_ptr(shown) != shapes.as_ptr() {
            return None;
        }
        let model = &stage.scene.models[*model];
        let center = model.scene_from_file().transform_point3(atom.position);
        Some(Shape::sphere(center, atom.radius * model.scale))
    }

    pub fn show(&mut self, context: &Context, editor: &mut Editor, area: Rect) {
        self.atom = self.reading.finish().or(self.atom.take());
        if self.sphere(editor).is_none() {
            *self = Self::default();
            return;
        }
        let mut wants_residue = false;
        let contents = |ui: &mut egui::Ui| match &self.atom {
            Some(Ok(Some(atom))) => {
                table(ui, atom, area.height() - 120.0);
                let has_residue = atom.values.iter().any(|(name, _)| name == "residue_id");
                wants_residue = has_residue && ui.button("Show its residue").clicked();
            }
            Some(Ok(None)) => _ = ui.weak("This is no atom of the file."),
            Some(Err(error)) => _ = ui.colored_label(theme::WARNING, error),
            None => _ = ui.weak("Reading…"),
        };
        // The label, the axes and the legend have the other corners and sides.
        let place = egui::Area::new(egui::Id::unique("atom"))
            .pivot(egui::Align2::RIGHT_BOTTOM)
            .fixed_pos(area.max - vec2(10.0, 10.0));
        place.show(context, |ui| egui::Frame::popup(ui.style()).inner_margin(10).show(ui, contents));
        self.picked.iter().filter(|_| wants_residue).for_each(|pick| pick.show_residue(editor));
    }
}

impl Pick {
    /// Adds a representation of the atom's residue, as balls and sticks.
    fn show_residue(&self, editor: &mut Editor) {
        let Some(particles) = editor.particles(self.model).cloned() else { return };
        let select = format!("same residue as index {}", self.atom.particle);
        let residue = RepresentationOptions::new(select, ParticleStyle::BallAndStick);
        editor.change(|scene| representations::add(&particles, &mut scene.models[self.model].particles, residue));
    }
}

fn table(ui: &mut egui::Ui, atom: &Atom, height: f32) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    ui.label(RichText::new(format!("Atom in row {}", atom.row + 1)).strong());
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        egui::Grid::new("columns").min_row_height(15.0).spacing([18.0, 2.0]).show(ui, |ui| {
            for (name, value) in &atom.values {
                ui.weak(name);
                ui.add(egui::Label::new(format_value(value)).selectable(true));
                ui.end_row();
            }
        });
    });
}

/// Numbers get ten significant digits, since coordinates that were computed would otherwise show their rounding error.
fn format_value(value: &ParticleValue) -> String {
    match value {
        ParticleValue::Number(number) if number.fract() != 0.0 => {
            ParticleValue::Number(format!("{number:.9e}").parse().unwrap_or(*number)).to_string()
        }
        _ => value.to_string(),
    }
}
