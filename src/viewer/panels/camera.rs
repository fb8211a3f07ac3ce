//! The Camera page.

use egui::Ui;

use crate::scene::Camera;
use crate::viewer::command::{self, UiCommand};
use crate::viewer::editor::Editor;
use crate::viewer::ui::widgets::{self, knob, vector};

pub fn show(ui: &mut Ui, editor: &Editor, camera: &mut Camera, commands: &mut Vec<UiCommand>) {
    widgets::actions(ui, &[command::FRAME_ALL, command::FRAME_SELECTION], commands);
    widgets::actions(ui, &[command::FRAME_LIGHTS, command::HOME], commands);
    widgets::row(ui, "Look from", "Along one of the scene's axes", |ui| {
        widgets::actions(ui, &command::AXIS_VIEWS, commands)
    });

    model_cameras(ui, editor, camera);
    if camera.from_model.is_some() {
        return widgets::note(ui, "The file sets the place and the lens. Move the camera to make them yours.");
    }

    widgets::section(ui, "Place");
    let placed = editor.placed_camera();
    let before = [placed.position, placed.target].map(Option::unwrap_or_default);
    let ([mut position, mut target], step) = (before, editor.extent.unit / 200.0);
    vector(ui, "Position", "The eye", &mut position, step);
    vector(ui, "Target", "The point that it looks at, and orbits", &mut target, step);
    if [position, target] != before {
        *camera = Camera { position: Some(position), target: Some(target), ..placed };
    }
    vector(ui, "Up", "For the camera, the sky and the probe", &mut camera.up, 0.005);
    let mut is_automatic = camera.position.is_none();
    let hint = "Fits whatever the scene holds, until you move the camera";
    if widgets::switch(ui, "Frame automatically", hint, &mut is_automatic) {
        let direction = Some(crate::viewer::editor::orbit::tidy((target - position).normalize(), 1e-4));
        *camera = match is_automatic {
            true => Camera { position: None, target: None, direction, ..camera.clone() },
            false => editor.placed_camera(),
        };
    }
    lens(ui, camera, position.distance(target), commands);
}

fn model_cameras(ui: &mut Ui, editor: &Editor, camera: &mut Camera) {
    let count = editor.stage.as_ref().map_or(0, |stage| stage.assets.cameras(&stage.scene).count() as u32);
    if count == 0 {
        return;
    }
    let name = |index: Option<u32>| index.map_or("Free".to_owned(), |index| format!("The model's camera {index}"));
    let (mut chosen, choices) =
        (camera.from_model, [None].into_iter().chain((0..count).map(Some)).map(|it| (it, name(it))));
    widgets::row(ui, "Camera", "A glTF file may bring cameras", |ui| {
        widgets::drop_down(ui, &mut chosen, &name(camera.from_model), choices)
    });
    if chosen != camera.from_model {
        let unplaced = Camera { position: None, target: None, direction: None, ..camera.clone() };
        let theirs = Camera { from_model: chosen, near: None, far: None, ..unplaced };
        *camera = if chosen.is_some() { theirs } else { editor.placed_camera() };
    }
}

fn lens(ui: &mut Ui, camera: &mut Camera, distance: f64, commands: &mut Vec<UiCommand>) {
    widgets::section(ui, "Lens");
    let mut is_orthographic = camera.ortho_height.is_some();
    if widgets::switch(ui, command::ORTHOGRAPHIC.name, "Parallel rays: far things are no smaller", &mut is_orthographic)
    {
        commands.push(command::ORTHOGRAPHIC.command);
    }
    match &mut camera.ortho_height {
        Some(height) => {
            let heights = distance / 20.0..=distance * 5.0;
            knob("View height", "The picture's height, in the scene's units", heights).logarithmic().show(ui, height)
        }
        None => {
            knob("Field of view", "From the top edge to the bottom", 5.0..=120.0).degrees().show(ui, &mut camera.fov)
        }
    };

    widgets::section(ui, "Depth of field");
    let hint = "The lens's radius. The wider, the more is out of focus; 0 keeps everything sharp.";
    knob("Aperture", hint, 0.0..=distance / 15.0).show(ui, &mut camera.aperture);
    let focus =
        knob("Focus at", "The distance that is sharp; the target's unless ticked", distance / 20.0..=distance * 3.0);
    focus.show_optional(ui, &mut camera.focus_distance, distance);

    widgets::section(ui, "Clipping");
    let near = knob("Near", "What is nearer than this is not seen", 0.0..=distance * 2.0);
    near.show_optional(ui, &mut camera.near, distance / 2.0);
    let far = knob("Far", "What is farther than this is not seen", distance / 20.0..=distance * 5.0);
    far.show_optional(ui, &mut camera.far, distance * 2.0);
}
