//! The sky's controls.

use egui::Ui;

use crate::math::Color;
use crate::scene::{Sky, SkySource};
use crate::viewer::command::{FileCommand, UiCommand};
use crate::viewer::ui::widgets::{self, knob};

pub fn show(ui: &mut Ui, sky: &mut Sky, commands: &mut Vec<UiCommand>) {
    let kinds = [
        ("Gradient", sky.map.is_none()),
        ("Studio", sky.map == Some(SkySource::Studio)),
        ("File…", matches!(sky.map, Some(SkySource::File(_)))),
    ];
    let hint = "Two colours, a photographer's studio, or an HDR or EXR panorama";
    match widgets::row(ui, "Sky", hint, |ui| widgets::buttons(ui, kinds.map(|(name, is_on)| (name, name, is_on)))) {
        Some("Gradient") => set_map(sky, None),
        Some("Studio") => set_map(sky, Some(SkySource::Studio)),
        Some(_) => commands.push(UiCommand::File(FileCommand::SkyMap)),
        None => {}
    }
    if sky.map.is_some() {
        knob("Sky rotation", "Turns the map about the scene's up", -180.0..=180.0)
            .degrees()
            .show(ui, &mut sky.rotation);
        knob("Sky intensity", "The factor on the map's colours", 0.0..=3.0).percent().show(ui, &mut sky.intensity);
    } else {
        widgets::color(ui, "Sky above", "The colour straight up", &mut sky.top);
        widgets::color(ui, "Sky below", "The colour straight down", &mut sky.bottom);
    }
    knob("Sky light", "How strongly the sky lights surfaces", 0.0..=2.0).percent().show(ui, &mut sky.light);
    let names = ("Backdrop", "A plain background in the sky's place. Mirrors still see the sky.");
    widgets::optional(ui, names, &mut sky.background, Color::WHITE, |ui, color| {
        widgets::color_controls(ui, names.0, color)
    });
}

/// Between a gradient and a map, the values of the other kind go, since a file cannot hold them.
pub fn set_map(sky: &mut Sky, map: Option<SkySource>) {
    if sky.map.is_some() != map.is_some() {
        *sky = Sky { background: sky.background, ..map.clone().map_or_else(Sky::default, Sky::mapped) };
    }
    sky.map = map;
}
