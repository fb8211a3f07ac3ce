//! The Lights page: a tab for each light, and the controls of the one that is open.

use egui::{Button, RichText, Ui};
use glam::{DVec2, DVec3};

use crate::math::Color;
use crate::scene::{Falloff, Light, LightKind};
use crate::viewer::command::{self, Action, EditCommand, UiCommand};
use crate::viewer::editor::orbit::{bearing, tidy};
use crate::viewer::editor::{Editor, LIGHT_TYPES, Selection, SubjectExtent, converted, direction_mut};
use crate::viewer::ui::widgets::{self, knob};
use crate::viewer::ui::{bar, theme};
use crate::viewer::viewport::light_color;

const RESETS: [Action; 2] = [
    Action::new("One default light", UiCommand::Edit(EditCommand::OneDefaultLight)),
    Action::new("Lights that follow the camera", UiCommand::Edit(EditCommand::CameraRig)),
];

pub fn show(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<UiCommand>) {
    editor.light = editor.light.min(editor.lights().len().saturating_sub(1));
    tabs(ui, editor, commands);
    let index = editor.light;
    let Some(light) = editor.lights().get(index).copied() else {
        return widgets::note(
            ui,
            "There are no lights. Only the materials' ambient share and the sky light the scene.",
        );
    };
    if editor.has_rig() {
        widgets::note(ui, "These lights follow the camera. Changing one fixes them all where they now stand.");
    } else if editor.scene().lights.follow_camera() {
        widgets::note(ui, "These are the model's own lights. Changing one copies them all into the scene.");
    } else if editor.has_model_lights() {
        widgets::note(ui, "A model's own lights shine too. The Objects page turns them off.");
    }
    switches(ui, editor, commands);
    let (mut kind, mut color, mut intensity) = (light.kind(), light.color(), light.intensity());
    ui.push_id(index, |ui| {
        widgets::section(ui, "Light");
        let types = LIGHT_TYPES.map(|(name, label)| (name, label, name == kind.name()));
        if let Some(name) = widgets::buttons(ui, types).filter(|name| *name != kind.name()) {
            kind = converted(editor, kind, name);
        }
        colors(ui, &mut color);
        knob("Intensity", "Type a larger number for more", 0.0..=2.0).percent().show(ui, &mut intensity);
        place(ui, editor, &mut kind);
        beam(ui, &editor.extent, &mut kind);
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
        commands.extend(
            ui.button("+ Add").accessible_name(command::ADD_LIGHT.name).clicked().then_some(command::ADD_LIGHT.command),
        );
        ui.menu_button("Reset", |ui| bar::items(ui, &RESETS, true, commands));
    });
}

fn switches(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<UiCommand>) {
    let (index, solo_mute) = (editor.light, &mut editor.solo_mute);
    let (is_solo, is_muted) = (solo_mute.solo == Some(index), solo_mute.muted.contains(&index));
    let buttons = [("Solo", is_solo), ("Mute", is_muted), ("Duplicate", false), ("Remove", false)];
    match widgets::buttons(ui, buttons.map(|(name, is_on)| (name, name, is_on))) {
        Some("Solo") => solo_mute.solo = (!is_solo).then_some(index),
        Some("Mute") if is_muted => _ = solo_mute.muted.remove(&index),
        Some("Mute") => _ = (solo_mute.muted.insert(index), solo_mute.solo.take_if(|solo| *solo == index)),
        Some(name) => {
            editor.selection = Some(Selection::Light(index));
            commands.push(if name == "Remove" { command::DELETE } else { command::DUPLICATE }.command);
        }
        None => {}
    }
}

fn colors(ui: &mut Ui, color: &mut Color) {
    widgets::row(ui, "Colour", "Six presets; below them, any colour", |ui| {
        ui.spacing_mut().item_spacing.x = 7.0;
        for (name, preset) in Color::PRESETS {
            if widgets::swatch(ui, name, theme::screen_color(preset), *color == preset).clicked() {
                *color = preset;
            }
        }
    });
    widgets::color(ui, "Any colour", "Pick one, or type linear red, green and blue", color);
}

fn place(ui: &mut Ui, editor: &Editor, kind: &mut LightKind) {
    let Some(point) = editor.marker_position(*kind) else {
        return widgets::note(ui, "Ambient light comes from everywhere, and casts no shadow.");
    };
    widgets::section(ui, "Place");
    if let LightKind::Point { position, .. } | LightKind::Spot { position, .. } = kind {
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            knob(name, "Or drag the light's marker in the picture", editor.extent.along(axis))
                .show(ui, &mut position[axis]);
        }
    }
    let (camera, target) = (editor.placed_camera(), editor.target());
    let front = DVec2::X * bearing(&camera, camera.position.unwrap_or_default() - target).x;
    let mut degrees = (bearing(&camera, point - target) - front).map(f64::to_degrees);
    degrees.x -= 360.0 * (degrees.x / 360.0).round();
    let around =
        knob("Around", "Swings it round the subject: 0° is behind the camera, 180° behind the subject", -179.0..=179.0);
    let above = knob("Above", "Raises it over the subject", -89.0..=89.0).degrees().bounded();
    if around.degrees().show(ui, &mut degrees.x) | above.show(ui, &mut degrees.y) {
        *kind = editor.swung(*kind, degrees.map(f64::to_radians) + front);
    }
    let is_spot = matches!(kind, LightKind::Spot { .. });
    if let Some(direction) = direction_mut(kind) {
        widgets::vector(ui, "Direction", "The way that the light travels", direction, 0.005);
        if is_spot
            && widgets::row(ui, "", "", |ui| widgets::buttons(ui, [((), "Aim at the camera's target", false)]))
                .is_some()
        {
            *direction = tidy((target - point).normalize_or(DVec3::NEG_Y), 1e-3);
        }
    }
}

fn beam(ui: &mut Ui, extent: &SubjectExtent, kind: &mut LightKind) {
    const SOFTNESS: &str = "A larger light casts softer shadows; 0 gives hard ones";
    if let LightKind::Spot { inner_angle, outer_angle, .. } = kind {
        widgets::section(ui, "Cone");
        if knob("Inner angle", "Full strength inside this cone", 0.0..=180.0).degrees().show(ui, inner_angle) {
            *outer_angle = outer_angle.max(*inner_angle);
        }
        knob("Outer angle", "Dark outside this cone", 0.0..=180.0).degrees().show(ui, outer_angle);
        *inner_angle = inner_angle.min(outer_angle.max(0.0));
    }
    match kind {
        LightKind::Point { radius, falloff, .. } | LightKind::Spot { radius, falloff, .. } => {
            widgets::section(ui, "Size and falloff");
            knob("Radius", SOFTNESS, extent.up_to(2.0)).show(ui, radius);
            fading(ui, extent, falloff);
        }
        LightKind::Directional { angular_radius, .. } => {
            widgets::section(ui, "Size");
            knob("Angular radius", SOFTNESS, 0.0..=30.0).degrees().show(ui, angular_radius);
        }
        LightKind::Ambient => {}
    }
}

fn fading(ui: &mut Ui, extent: &SubjectExtent, falloff: &mut Falloff) {
    let range =
        knob("Range", "The distance at which the light has faded to nothing", extent.unit / 10.0..=extent.unit * 30.0);
    let (had_range, mut terms) = (falloff.range.is_some(), falloff.coefficients());
    range.show_optional(ui, &mut falloff.range, extent.unit * 15.0);
    // A range alone changes the default attenuation, which would all but put the light out.
    let mut is_given = had_range != falloff.range.is_some();
    let hint = "The light is divided by constant + linear × distance + quadratic × distance²";
    let step = 0.0005 / extent.unit.max(1.0).powi(2);
    let before = terms;
    widgets::row(ui, "Attenuation", hint, |ui| {
        widgets::numbers(ui, ("Attenuation", ["constant", "linear", "quadratic"]), &mut terms, step);
    });
    is_given |= terms != before;
    if is_given {
        falloff.attenuation = None;
        falloff.attenuation = Some(terms.map(|term| term.max(0.0))).filter(|terms| *terms != falloff.coefficients());
    }
}
