//! The Camera page.

use egui::Ui;

use crate::scene::Camera;
use crate::viewer::command::{self, UiCommand};
use crate::viewer::editor::{Editor, round_point};
use crate::viewer::ui::widgets::{self, Choice, SceneTable, caption, slider, vector};

const CAMERA: SceneTable = SceneTable::CAMERA;

pub fn show(ui: &mut Ui, editor: &Editor, camera: &mut Camera, commands: &mut Vec<UiCommand>) {
    widgets::actions(ui, &[command::FRAME_ALL, command::FRAME_SELECTION], commands);
    widgets::actions(ui, &[command::FRAME_LIGHTS, command::HOME], commands);
    widgets::row(ui, &caption("Look from", "Along one of the scene's axes"), |ui| {
        widgets::actions(ui, &command::AXIS_VIEWS, commands);
    });

    model_cameras(ui, editor, camera);
    if camera.from_model.is_some() {
        return widgets::note(ui, "The file sets the place and the lens. Move the camera to make them yours.");
    }
    let target_distance = placement(ui, editor, camera);
    projection(ui, camera, target_distance, commands);
    depth_of_field(ui, camera, target_distance);
    clipping(ui, camera, target_distance);
}

fn model_cameras(ui: &mut Ui, editor: &Editor, camera: &mut Camera) {
    let count = editor.stage.as_ref().map_or(0, |stage| stage.assets.cameras(&stage.scene).count() as u32);
    if count == 0 {
        return;
    }
    let name = |index: Option<u32>| index.map_or("None".to_owned(), |index| format!("Camera {index}"));
    let choices = [None].into_iter().chain((0..count).map(Some)).map(|index| Choice::new(index, name(index)));
    let mut chosen = camera.from_model;
    widgets::row(ui, &CAMERA.key("from_model", "Uses a camera of a glTF file"), |ui| {
        widgets::drop_down(ui, &mut chosen, &name(camera.from_model), choices);
    });
    if chosen != camera.from_model {
        let unplaced = Camera { position: None, target: None, direction: None, ..camera.clone() };
        *camera = match chosen {
            Some(_) => Camera { from_model: chosen, near: None, far: None, ..unplaced },
            None => editor.placed_camera(),
        };
    }
}

/// Returns the distance from the eye to the target, which sets the ranges of the other sliders.
fn placement(ui: &mut Ui, editor: &Editor, camera: &mut Camera) -> f64 {
    widgets::section(ui, "Placement");
    let placed = editor.placed_camera();
    let step = editor.extent.unit / 200.0;
    let before = [placed.position, placed.target].map(Option::unwrap_or_default);
    let [mut position, mut target] = before;
    vector(ui, &CAMERA.key("position", "The eye"), &mut position, step);
    vector(ui, &CAMERA.key("target", "The point that it looks at, and orbits"), &mut target, step);
    if [position, target] != before {
        *camera = Camera { position: Some(position), target: Some(target), ..placed };
    }
    vector(ui, &CAMERA.key("up", "For the camera, the sky and the probe"), &mut camera.up, 0.005);

    let forward = round_point((target - position).normalize(), 1e-4);
    let mut is_automatic = camera.position.is_none();
    let hint = "Leaves the position out, so that the camera fits whatever the scene holds, until you move it";
    if widgets::switch(ui, &caption("Frame automatically", hint), &mut is_automatic) {
        *camera = match is_automatic {
            true => Camera { position: None, target: None, direction: Some(forward), ..camera.clone() },
            false => editor.placed_camera(),
        };
    }
    if camera.position.is_none() {
        let key = CAMERA.key("direction", "The way to look; a three-quarter view unless ticked");
        widgets::optional(ui, &key, &mut camera.direction, forward, |ui, direction| {
            widgets::numbers(ui, &key, ["X", "Y", "Z"], direction.as_mut(), 0.005);
        });
        slider(CAMERA.key("margin", "The fraction of the frame that is left free"), 0.0..=0.5)
            .show(ui, &mut camera.margin);
    }
    position.distance(target)
}

fn projection(ui: &mut Ui, camera: &mut Camera, distance: f64, commands: &mut Vec<UiCommand>) {
    widgets::section(ui, "Projection");
    let mut is_orthographic = camera.is_orthographic();
    let caption = CAMERA.key("orthographic", "Parallel rays: far things are no smaller");
    if widgets::switch(ui, &caption, &mut is_orthographic) {
        commands.push(command::ORTHOGRAPHIC.command);
    }
    if let Some(height) = &mut camera.ortho_height {
        let key = CAMERA.key("ortho_height", "The picture's height, in the scene's units");
        slider(key, distance / 20.0..=distance * 5.0).logarithmic().show(ui, height);
    } else {
        let key = CAMERA.key("fov", "The field of view, from the top edge to the bottom");
        slider(key, 5.0..=120.0).degrees().show(ui, &mut camera.fov);
    }
}

fn depth_of_field(ui: &mut Ui, camera: &mut Camera, distance: f64) {
    widgets::section(ui, "Depth of field");
    let hint = "The lens's radius. The wider, the more is out of focus; 0 keeps everything sharp.";
    slider(CAMERA.key("aperture", hint), 0.0..=distance / 15.0).show(ui, &mut camera.aperture);
    let focus = CAMERA.key("focus_distance", "The distance that is sharp; the target's unless ticked");
    slider(focus, distance / 20.0..=distance * 3.0).show_optional(ui, &mut camera.focus_distance, distance);
    if camera.focus_distance.is_none() {
        let key = CAMERA.key("focus_near", "Focuses on the near side of the shapes, and not on the target");
        widgets::switch(ui, &key, &mut camera.focus_near);
    }
}

fn clipping(ui: &mut Ui, camera: &mut Camera, distance: f64) {
    widgets::section(ui, "Clipping planes");
    let near = CAMERA.key("near", "What is nearer than this is not seen");
    slider(near, 0.0..=distance * 2.0).show_optional(ui, &mut camera.near, distance / 2.0);
    let far = CAMERA.key("far", "What is farther than this is not seen");
    slider(far, distance / 20.0..=distance * 5.0).show_optional(ui, &mut camera.far, distance * 2.0);
}
