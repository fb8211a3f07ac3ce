//! The Lights page: a tab for each light, and the controls of the one that is open.

use egui::{Button, RichText, Ui};
use glam::DVec3;

use crate::math::Color;
use crate::scene::{AreaShape, Falloff, Light, LightKind};
use crate::viewer::command::{self, Action, EditCommand, UiCommand};
use crate::viewer::editor::{Editor, LIGHT_TYPES, Selection, SubjectExtent, direction_mut, round_direction};
use crate::viewer::ui::widgets::{self, Choice, SceneTable, caption, slider};
use crate::viewer::ui::{bar, theme};
use crate::viewer::viewport::light_color;

const LIGHT: SceneTable = SceneTable::LIGHT;

const RESETS: [Action; 2] = [
    Action::new("One default light", UiCommand::Edit(EditCommand::OneDefaultLight)),
    Action::new("Lights that follow the camera", UiCommand::Edit(EditCommand::CameraRig)),
];

pub fn show(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<UiCommand>) {
    editor.light = editor.light.min(editor.lights().len().saturating_sub(1));
    tabs(ui, editor, commands);
    let index = editor.light;
    let Some(light) = editor.lights().get(index).copied() else {
        return widgets::note(ui, "There are no lights. Only the materials' ambient term and the sky light the scene.");
    };
    if editor.has_rig() {
        widgets::note(ui, "These lights follow the camera. Changing one fixes them all where they now stand.");
    } else if editor.scene().lights.follow_camera() {
        widgets::note(ui, "These are the model's own lights. Changing one copies them all into the scene.");
    } else if editor.has_model_lights() {
        widgets::note(ui, "A model's own lights shine too. The Objects page turns them off.");
    }
    light_buttons(ui, editor, commands);

    let mut kind = light.kind();
    let mut color = light.color();
    let mut intensity = light.intensity();
    ui.push_id(index, |ui| {
        widgets::section(ui, LIGHT.key("type", "How the light is emitted"));
        for row in LIGHT_TYPES.chunks(3) {
            let types = row.iter().map(|&(name, label)| Choice::new(name, label).lit(name == kind.name()));
            if let Some(name) = widgets::buttons(ui, types).filter(|name| *name != kind.name()) {
                kind = editor.convert_light(kind, name);
            }
        }
        color_rows(ui, &mut color);
        slider(LIGHT.key("intensity", "Multiplies the colour; 100% is 1. Type a larger number for more."), 0.0..=2.0)
            .percent()
            .show(ui, &mut intensity);
        placement(ui, editor, &mut kind);
        cone(ui, &mut kind);
        size(ui, &editor.extent, &mut kind);
    });
    editor.set_light(index, Light::new(kind, color, intensity));
}

fn tabs(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<UiCommand>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (index, light) in editor.lights().to_vec().iter().enumerate() {
            let dot = RichText::new(if editor.solo_mute.shines(index) { "●" } else { "○" }).color(light_color(light));
            let tab = Button::new((dot, (index + 1).to_string())).selected(index == editor.light);
            if ui.add(tab).accessible_name(format!("Light {}", index + 1)).clicked() {
                editor.select(Some(Selection::Light(index)));
            }
        }
        if ui.button("+ Add").accessible_name(command::ADD_LIGHT.name).clicked() {
            commands.push(command::ADD_LIGHT.command);
        }
        ui.menu_button("Reset", |ui| bar::items(ui, &RESETS, true, commands));
    });
}

fn light_buttons(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<UiCommand>) {
    enum LightButton {
        Solo,
        Mute,
        Run(Action),
    }
    let index = editor.light;
    let buttons = [
        Choice::new(LightButton::Solo, "Solo").lit(editor.solo_mute.solo == Some(index)),
        Choice::new(LightButton::Mute, "Mute").lit(editor.solo_mute.muted.contains(&index)),
        Choice::new(LightButton::Run(command::DUPLICATE), "Duplicate"),
        Choice::new(LightButton::Run(command::DELETE), "Remove"),
    ];
    match widgets::buttons(ui, buttons) {
        Some(LightButton::Solo) => editor.solo_mute.toggle_solo(index),
        Some(LightButton::Mute) => editor.solo_mute.toggle_mute(index),
        Some(LightButton::Run(action)) => {
            editor.selection = Some(Selection::Light(index));
            commands.push(action.command);
        }
        None => {}
    }
}

fn color_rows(ui: &mut Ui, color: &mut Color) {
    widgets::color(ui, &LIGHT.key("color", "Linear red, green and blue, or one of the named colours below"), color);
    widgets::unlabelled_row(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 7.0;
        for (name, preset) in Color::PRESETS {
            if widgets::swatch(ui, name, theme::screen_color(preset), *color == preset).clicked() {
                *color = preset;
            }
        }
    });
}

fn placement(ui: &mut Ui, editor: &Editor, kind: &mut LightKind) {
    let Some(marker) = editor.marker_position(*kind) else {
        return widgets::note(ui, "Ambient light comes from everywhere, and casts no shadow.");
    };
    widgets::section(ui, "Placement");
    if let Ok(position) = kind.position_mut() {
        let key = LIGHT.key("position", "The light's centre. Or drag its marker in the picture.");
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            slider(key.component(name), editor.extent.along(axis)).show(ui, &mut position[axis]);
        }
    }
    bearing(ui, editor, marker, kind);

    let is_aimed = matches!(kind, LightKind::Spot { .. } | LightKind::Area { .. });
    let Some(direction) = direction_mut(kind) else { return };
    widgets::vector(ui, &LIGHT.key("direction", "The way that the light travels"), direction, 0.005);
    let aim_button = |ui: &mut Ui| widgets::buttons(ui, [Choice::new((), "Aim at the camera's target")]);
    if is_aimed && widgets::unlabelled_row(ui, aim_button).is_some() {
        *direction = round_direction((editor.target() - marker).normalize_or(DVec3::NEG_Y));
    }
}

/// The light's place as angles about the camera's target, measured from the camera's side.
fn bearing(ui: &mut Ui, editor: &Editor, marker: DVec3, kind: &mut LightKind) {
    let camera_azimuth = editor.camera_azimuth();
    let mut bearing = editor.bearing_of(marker);
    let mut azimuth = bearing.azimuth - camera_azimuth;
    azimuth -= 360.0 * (azimuth / 360.0).round();

    let hint = "Swings it round the subject: 0° is behind the camera, 180° behind the subject";
    let is_turned = slider(caption("Azimuth", hint), -179.0..=179.0).degrees().show(ui, &mut azimuth);
    let elevation = slider(caption("Elevation", "Raises it over the subject"), -89.0..=89.0).degrees().bounded();
    let is_raised = elevation.show(ui, &mut bearing.elevation);
    if is_turned || is_raised {
        bearing.azimuth = azimuth + camera_azimuth;
        *kind = editor.light_at_bearing(*kind, bearing);
    }
}

fn cone(ui: &mut Ui, kind: &mut LightKind) {
    let LightKind::Spot { inner_angle, outer_angle, .. } = kind else { return };
    widgets::section(ui, "Cone");
    let angle = |key, hint| slider(LIGHT.key(key, hint), 0.0..=180.0).degrees();
    if angle("inner_angle", "Full strength inside this cone").show(ui, inner_angle) {
        *outer_angle = outer_angle.max(*inner_angle);
    }
    angle("outer_angle", "Dark outside this cone").show(ui, outer_angle);
    *inner_angle = inner_angle.min(outer_angle.max(0.0));
}

fn size(ui: &mut Ui, extent: &SubjectExtent, kind: &mut LightKind) {
    const HINT: &str = "A larger light casts softer shadows; 0 gives hard ones";
    match kind {
        LightKind::Point { radius, falloff, .. } | LightKind::Spot { radius, falloff, .. } => {
            widgets::section(ui, "Size and falloff");
            slider(LIGHT.key("radius", HINT), extent.up_to(2.0)).show(ui, radius);
            falloff_rows(ui, extent, falloff);
        }
        LightKind::Area { size, shape, up, falloff, .. } => {
            widgets::section(ui, "Size and falloff");
            let shapes = [(AreaShape::Rectangle, "Rectangle"), (AreaShape::Disk, "Disk")];
            widgets::row(ui, &LIGHT.key("shape", "Its outline"), |ui| widgets::choice(ui, shape, &shapes));
            let key = LIGHT.key("size", "Its width and height. Or drag the knob at its corner in the picture.");
            widgets::row(ui, &key, |ui| widgets::numbers(ui, &key, ["width", "height"], size, extent.unit / 200.0));
            widgets::vector(ui, &LIGHT.key("up", "The way that its height runs"), up, 0.005);
            falloff_rows(ui, extent, falloff);
        }
        LightKind::Directional { angular_radius, .. } => {
            widgets::section(ui, "Size");
            slider(LIGHT.key("angular_radius", HINT), 0.0..=30.0).degrees().show(ui, angular_radius);
        }
        LightKind::Ambient => {}
    }
}

fn falloff_rows(ui: &mut Ui, extent: &SubjectExtent, falloff: &mut Falloff) {
    let had_range = falloff.range.is_some();
    let terms_before = falloff.coefficients();
    let range = LIGHT.key("range", "The distance at which the light has faded to nothing");
    slider(range, extent.unit / 10.0..=extent.unit * 30.0).show_optional(ui, &mut falloff.range, extent.unit * 15.0);

    let mut terms = terms_before;
    let step = 0.0005 / extent.unit.max(1.0).powi(2);
    let key = LIGHT.key("attenuation", "The light is divided by constant + linear × distance + quadratic × distance²");
    widgets::row(ui, &key, |ui| widgets::numbers(ui, &key, ["constant", "linear", "quadratic"], &mut terms, step));

    // A range changes the default attenuation, which would all but put the light out. So the terms on show are kept,
    // and are written out unless they are the default.
    if terms != terms_before || had_range != falloff.range.is_some() {
        let default = Falloff { attenuation: None, ..*falloff }.coefficients();
        falloff.attenuation = Some(terms.map(|term| term.max(0.0))).filter(|terms| *terms != default);
    }
}
