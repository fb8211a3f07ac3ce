//! The Objects page: the list, and the shape of the selected one.

use egui::Ui;
use glam::DVec3;

use crate::scene::{Model, Pattern, PatternKind, Scene, Shape};
use crate::viewer::command::{self, UiCommand};
use crate::viewer::editor::{Editor, Selection, SubjectExtent};
use crate::viewer::ui::widgets::{self, Choice, SceneTable, slider, vector};
use crate::viewer::ui::{bar, theme};

const MODEL: SceneTable = SceneTable::MODEL;
const PLANE: SceneTable = SceneTable::PLANE;

pub fn show(ui: &mut Ui, editor: &mut Editor, scene: &mut Scene, commands: &mut Vec<UiCommand>) {
    list(ui, editor);
    let selection = editor.selection.filter(|selection| !matches!(selection, Selection::Light(_)));
    ui.add_enabled_ui(selection.is_some(), |ui| widgets::actions(ui, &[command::DUPLICATE, command::DELETE], commands));
    widgets::section(ui, "Add");
    let add = Vec::from_iter(bar::add_actions().into_iter().chain([command::ADD_MODEL]));
    add.chunks(3).for_each(|row| widgets::actions(ui, row, commands));

    let Some(selection) = selection else { return };
    widgets::section(ui, "Selected");
    let table = table_of(scene, selection);
    let name_row = |ui: &mut Ui, name: &mut Option<String>| {
        widgets::text(ui, &table.key("name", "What lists and the probe call it"), name, &editor.name_of(selection));
    };
    ui.push_id(format!("{selection:?}"), |ui| match selection {
        Selection::Object(index) if let Some(object) = scene.objects.get_mut(index) => {
            name_row(ui, &mut object.name);
            shape(ui, table, &editor.extent, &mut object.shape);
        }
        Selection::Model(index) if let Some(model) = scene.models.get_mut(index) => {
            name_row(ui, &mut model.name);
            model_rows(ui, &editor.extent, model);
            if editor.has_own_lights(index) {
                let key = MODEL.key("lights", "Whether the file's own lights join the scene's");
                widgets::switch(ui, &key, &mut model.lights);
            }
            if let Some(meshes) = editor.loaded(index).and_then(|loaded| loaded.meshes()) {
                variant_row(ui, meshes.variants(), &mut model.variant);
            }
        }
        _ => {}
    });
}

fn variant_row(ui: &mut Ui, names: &[String], variant: &mut Option<String>) {
    const DEFAULT: &str = "The default";
    if names.is_empty() {
        return;
    }
    let named = names.iter().map(|name| Choice::new(Some(name.clone()), name));
    let choices = [Choice::new(None, DEFAULT)].into_iter().chain(named);
    let shown = variant.clone().unwrap_or(DEFAULT.to_owned());
    let key = MODEL.key("variant", "One of the file's sets of materials");
    widgets::row(ui, &key, |ui| widgets::drop_down(ui, variant, &shown, choices));
}

/// The table of the scene file that holds an object or a model.
pub fn table_of(scene: &Scene, selection: Selection) -> SceneTable {
    match selection {
        Selection::Object(index) if let Some(object) = scene.objects.get(index) => {
            SceneTable::Array(object.shape.table())
        }
        _ => MODEL,
    }
}

/// The models, and then the objects.
pub fn list(ui: &mut Ui, editor: &mut Editor) {
    let model_count = editor.scene().models.len();
    let row_count = model_count + editor.scene().objects.len();
    let row_height = ui.spacing().interact_size.y;
    theme::list_frame().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        if row_count == 0 {
            ui.take_available_width();
            return widgets::note(ui, "The scene is empty.");
        }
        let area = egui::ScrollArea::vertical().id_salt("objects").auto_shrink([false, true]);
        area.max_height(row_height * 9.5).show_rows(ui, row_height, row_count, |ui, rows| {
            for row in rows {
                let item = row.checked_sub(model_count).map_or(Selection::Model(row), Selection::Object);
                if widgets::list_row(ui, editor.selection == Some(item), editor.name_of(item)).clicked() {
                    editor.selection = Some(item);
                }
            }
        });
    });
}

fn shape(ui: &mut Ui, table: SceneTable, extent: &SubjectExtent, shape: &mut Shape) {
    let step = extent.unit / 200.0;
    let center_key = || table.key("center", "Or drag its handles in the picture");
    let radius_slider = || slider(table.key("radius", "Greater than 0"), extent.unit / 100.0..=extent.unit * 3.0);
    match shape {
        Shape::Sphere { center, radius } => {
            vector(ui, &center_key(), center, step);
            radius_slider().show(ui, radius);
        }
        Shape::Box { center, size, rotate } => {
            vector(ui, &center_key(), center, step);
            vector(ui, &table.key("size", "The lengths of its edges"), size, step);
            rotation(ui, table, rotate);
        }
        Shape::Cylinder { from, to, radius } => {
            vector(ui, &table.key("from", "The centre of one cap"), from, step);
            vector(ui, &table.key("to", "The centre of the other cap"), to, step);
            radius_slider().show(ui, radius);
        }
        Shape::Plane { point, normal, pattern: plane_pattern } => {
            vector(ui, &table.key("point", "A point in the plane, where its pattern starts"), point, step);
            vector(ui, &table.key("normal", "Points to the outside"), normal, 0.005);
            pattern(ui, extent, plane_pattern);
        }
        Shape::Triangle { vertices } => {
            let key = table.key("vertices", "The side from which they run anticlockwise is the outside");
            for (vertex, number) in vertices.iter_mut().zip(1..) {
                vector(ui, &key.component(number), vertex, step);
            }
        }
    }
}

fn rotation(ui: &mut Ui, table: SceneTable, rotate: &mut DVec3) {
    vector(ui, &table.key("rotate", "Degrees about X, then Y, then Z"), rotate, 0.25);
}

pub fn pattern(ui: &mut Ui, extent: &SubjectExtent, pattern: &mut Option<Pattern>) {
    let mut kind = pattern.map(|pattern| pattern.kind);
    let kinds = [(None, "Plain"), (Some(PatternKind::Grid), "Grid"), (Some(PatternKind::Checker), "Checker")];
    widgets::row(ui, &PLANE.key("pattern", "Drawn over the plane's colour"), |ui| {
        widgets::choice(ui, &mut kind, &kinds);
    });
    let default = |kind| Pattern { scale: extent.unit, ..Pattern::new(kind) };
    *pattern = kind.map(|kind| Pattern { kind, ..pattern.unwrap_or(default(kind)) });
    if let Some(pattern) = pattern {
        slider(PLANE.key("pattern_scale", "The side of one square"), extent.unit / 10.0..=extent.unit * 10.0)
            .logarithmic()
            .show(ui, &mut pattern.scale);
        widgets::color(ui, &PLANE.key("pattern_color", "Of the lines, or of every other square"), &mut pattern.color);
    }
}

fn model_rows(ui: &mut Ui, extent: &SubjectExtent, model: &mut Model) {
    widgets::row(ui, &MODEL.key("file", "The data file"), |ui| {
        ui.add(egui::Label::new(model.source.to_string()).truncate());
    });
    let hint = "Below 1 the whole model is a ghost: its nearest surface is blended over what is behind it";
    widgets::fraction(MODEL.key("opacity", hint)).show(ui, &mut model.opacity);
    slider(MODEL.key("scale", "Applied first"), 0.01..=100.0).logarithmic().show(ui, &mut model.scale);
    rotation(ui, MODEL, &mut model.rotate);
    let key = MODEL.key("translate", "Applied last. Or drag its handles in the picture.");
    vector(ui, &key, &mut model.translate, extent.unit / 200.0);
}
