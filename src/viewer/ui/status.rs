//! The status line: a hint or the latest message at the left, and what the tracer is doing at the right.

use egui::{Label, RichText, Sides, Ui};

use super::{theme, wording};
use crate::viewer::editor::{Editor, Notice, Tool};
use crate::viewer::files::FileManager;
use crate::viewer::tracer::Picture;

/// In a narrower window, the tracer's figures give way to a message or an export.
const WIDTH_FOR_ALL: f32 = 1000.0;

pub fn show(ui: &mut Ui, editor: &Editor, picture: Option<&Picture>, files: &FileManager) {
    let message = match &editor.notice {
        _ if files.is_opening() => RichText::new("Opening…"),
        Some(Notice { text, is_refusal: true }) => RichText::new(text).color(theme::WARNING),
        Some(Notice { text, .. }) => RichText::new(text),
        None => RichText::new(hint(editor)).weak(),
    };
    let is_crowded = ui.available_width() < WIDTH_FOR_ALL && (editor.notice.is_some() || files.export.is_some());
    let figures = |ui: &mut Ui| {
        if let Some(export) = &files.export {
            if ui.small_button("Stop export").clicked() {
                export.cancel();
            }
            ui.add(
                egui::ProgressBar::new(export.progress()).desired_width(120.0).desired_height(14.0).show_percentage(),
            );
        }
        let warnings = Vec::from_iter(picture.iter().flat_map(|picture| picture.stage.assets.warnings()));
        if !warnings.is_empty() {
            ui.colored_label(theme::WARNING, count(warnings.len(), "warning"))
                .on_hover_text(wording::of_text(&warnings.join("\n\n")));
        }
        if let Some(picture) = picture.filter(|_| !is_crowded) {
            let size = format!("{} × {} pixels", picture.size[0], picture.size[1]);
            ui.weak(describe(picture)).on_hover_text(format!("{}\n{size}", picture.device));
        }
    };
    Sides::new().shrink_left().height(18.0).show(ui, |ui| ui.add(Label::new(message).truncate()), figures);
}

fn hint(editor: &Editor) -> &'static str {
    match (editor.tool, editor.selection) {
        (Tool::Select, Some(_)) if editor.movable().is_some() => {
            "Drag a handle or a light to move it  ·  Drag elsewhere to orbit  ·  Esc to deselect"
        }
        (Tool::Select, _) if editor.particle_model().is_some() => {
            "Drag to orbit  ·  Right-drag to pan  ·  Scroll to zoom  ·  Click an atom for its columns"
        }
        (Tool::Select, _) => {
            "Drag to orbit  ·  Right-drag to pan  ·  Scroll to zoom  ·  Click an object or a light to edit it"
        }
        (Tool::Inspect, _) => "Click a pixel to trace its rays  ·  Drag to orbit and see them from the side",
        (Tool::Probe, _) => "Point to cast rays  ·  Click to change their reach  ·  Drag to pan  ·  Scroll to zoom",
    }
}

fn describe(picture: &Picture) -> String {
    let scene = &picture.stage.scene;
    let geometry = &picture.stage.packed.geometry;
    let samples = match picture.samples {
        0 => "preview".to_owned(),
        done => format!("{done}/{} samples", scene.render.samples),
    };
    let meshes = Vec::from_iter(picture.stage.assets.models.iter().filter_map(|model| model.drawn_meshes()));
    let triangles = meshes.iter().map(|meshes| meshes.triangle_count() as usize).sum();
    let shapes = geometry.input.primitive_count() - meshes.iter().map(|meshes| meshes.instances.len()).sum::<usize>();
    let shapes = count(shapes, "shape")
        + &if triangles > 0 { format!(", {}", count(triangles, "triangle")) } else { String::new() };
    let lights = count(picture.stage.packed.lights().len(), "light");
    let backend = picture.backend.to_string().to_uppercase();
    format!("{backend}  ·  {} ms  ·  {samples}  ·  {shapes}, {lights}", picture.time.as_millis())
}

/// As in "1 light" or "12,000 shapes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number as u64), if number == 1 { "" } else { "s" })
}
