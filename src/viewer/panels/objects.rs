//! The Objects page: the list, and the shape of the selected one.

use egui::Ui;
use glam::DVec3;

use crate::scene::{Model, Pattern, PatternKind, Scene, Shape};
use crate::viewer::command::{self, UiCommand};
use crate::viewer::editor::{Editor, Selection, SubjectExtent};
use crate::viewer::ui::widgets::{self, knob, vector};
use crate::viewer::ui::{bar, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor, scene: &mut Scene, commands: &mut Vec<UiCommand>) {
    list(ui, editor);
    let selection = editor.selection.filter(|selection| !matches!(selection, Selection::Light(_)));
    ui.add_enabled_ui(selection.is_some(), |ui| widgets::actions(ui, &[command::DUPLICATE, command::DELETE], commands));
    widgets::section(ui, "Add");
    let add = Vec::from_iter(bar::add_actions().into_iter().chain([command::ADD_MODEL]));
    add.chunks(3).for_each(|row| widgets::actions(ui, row, commands));

    let Some(selection) = selection else { return };
    widgets::section(ui, "Selected");
    let name = |ui: &mut Ui, name: &mut Option<String>| {
        widgets::text(ui, "Name", "What lists and the probe call it", name, &editor.name_of(selection));
    };
    ui.push_id(format!("{selection:?}"), |ui| match selection {
        Selection::Object(index) if let Some(object) = scene.objects.get_mut(index) => {
            name(ui, &mut object.name);
            shape(ui, &editor.extent, &mut object.shape);
        }
        Selection::Model(index) if let Some(model) = scene.models.get_mut(index) => {
            name(ui, &mut model.name);
            placement(ui, &editor.extent, model);
            if editor.has_own_lights(index) {
                widgets::switch(ui, "The file's own lights", "They join the scene's", &mut model.lights);
            }
        }
        _ => {}
    });
}

pub fn list(ui: &mut Ui, editor: &mut Editor) {
    let (models, row_height) = (editor.scene().models.len(), ui.spacing().interact_size.y);
    let count = models + editor.scene().objects.len();
    theme::well().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if count == 0 {
            ui.take_available_width();
            return widgets::note(ui, "The scene is empty.");
        }
        let area =
            egui::ScrollArea::vertical().id_salt("objects").auto_shrink([false, true]).max_height(row_height * 9.5);
        area.show_rows(ui, row_height, count, |ui, rows| {
            for row in rows {
                let item = row.checked_sub(models).map_or(Selection::Model(row), Selection::Object);
                if widgets::list_row(ui, editor.selection == Some(item), editor.name_of(item)).clicked() {
                    editor.selection = Some(item);
                }
            }
        });
    });
}

fn shape(ui: &mut Ui, extent: &SubjectExtent, shape: &mut Shape) {
    let step = extent.unit / 200.0;
    let radius = |ui: &mut Ui, radius: &mut f64| {
        knob("Radius", "Greater than 0", extent.unit / 100.0..=extent.unit * 3.0).show(ui, radius);
    };
    match shape {
        Shape::Sphere { center, radius: size } => {
            vector(ui, "Centre", "Or drag its handles in the picture", center, step);
            radius(ui, size);
        }
        Shape::Box { center, size, rotate } => {
            vector(ui, "Centre", "Or drag its handles in the picture", center, step);
            vector(ui, "Size", "Whole edges", size, step);
            turn(ui, rotate);
        }
        Shape::Cylinder { from, to, radius: size } => {
            vector(ui, "From", "The middle of one cap", from, step);
            vector(ui, "To", "The middle of the other", to, step);
            radius(ui, size);
        }
        Shape::Plane { point, normal, pattern: drawn } => {
            vector(ui, "Point", "A point in the plane, where its pattern starts", point, step);
            vector(ui, "Normal", "Points to the outside", normal, 0.005);
            pattern(ui, "Pattern", extent, drawn);
        }
        Shape::Triangle { vertices } => {
            for (vertex, name) in vertices.iter_mut().zip(["Corner 1", "Corner 2", "Corner 3"]) {
                vector(ui, name, "The side from which the corners run anticlockwise is the outside", vertex, step);
            }
        }
    }
}

fn turn(ui: &mut Ui, rotate: &mut DVec3) {
    vector(ui, "Rotation", "Degrees about X, then Y, then Z", rotate, 0.25);
}

pub fn pattern(ui: &mut Ui, name: &str, extent: &SubjectExtent, pattern: &mut Option<Pattern>) {
    let mut kind = pattern.map(|pattern| pattern.kind);
    let kinds = [(None, "Plain"), (Some(PatternKind::Grid), "Grid"), (Some(PatternKind::Checker), "Checker")];
    widgets::row(ui, name, "Drawn over the plane's colour", |ui| widgets::choice(ui, &mut kind, &kinds));
    *pattern =
        kind.map(|kind| Pattern { kind, ..pattern.unwrap_or(Pattern { scale: extent.unit, ..Pattern::new(kind) }) });
    if let Some(pattern) = pattern {
        let sizes = extent.unit / 10.0..=extent.unit * 10.0;
        knob("Square size", "The side of one square", sizes).logarithmic().show(ui, &mut pattern.scale);
        widgets::color(ui, "Pattern colour", "Of the lines, or of every other square", &mut pattern.color);
    }
}

fn placement(ui: &mut Ui, extent: &SubjectExtent, model: &mut Model) {
    widgets::row(ui, "File", "The data file", |ui| ui.add(egui::Label::new(model.source.to_string()).truncate()));
    knob("Scale", "Applied first", 0.01..=100.0).logarithmic().show(ui, &mut model.scale);
    turn(ui, &mut model.rotate);
    vector(
        ui,
        "Offset",
        "Applied last. Or drag its handles in the picture.",
        &mut model.translate,
        extent.unit / 200.0,
    );
}
