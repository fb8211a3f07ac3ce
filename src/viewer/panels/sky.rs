//! The sky's controls.

use egui::Ui;

use crate::math::Color;
use crate::scene::{Sky, SkySource};
use crate::viewer::command::{FileCommand, UiCommand};
use crate::viewer::ui::widgets::{self, Choice, SceneTable, slider};

const SKY: SceneTable = SceneTable::SKY;

pub fn show(ui: &mut Ui, sky: &mut Sky, commands: &mut Vec<UiCommand>) {
    widgets::section(ui, "Sky");
    map(ui, sky, commands);
    if sky.map.is_some() {
        slider(SKY.key("rotation", "Turns the map about the scene's up"), -180.0..=180.0)
            .degrees()
            .show(ui, &mut sky.rotation);
        slider(SKY.key("intensity", "Multiplies the map; 100% is 1"), 0.0..=3.0).percent().show(ui, &mut sky.intensity);
    } else {
        widgets::color(ui, &SKY.key("top", "The colour straight up"), &mut sky.top);
        widgets::color(ui, &SKY.key("bottom", "The colour straight down"), &mut sky.bottom);
    }
    slider(SKY.key("light", "How strongly the sky acts as an environment light; 100% is 1"), 0.0..=2.0)
        .percent()
        .show(ui, &mut sky.light);
    let key = SKY.key("background", "A plain colour in the sky's place. Mirrors still see the sky.");
    widgets::optional(ui, &key, &mut sky.background, Color::WHITE, |ui, color| {
        widgets::color_controls(ui, &key, color);
    });
}

fn map(ui: &mut Ui, sky: &mut Sky, commands: &mut Vec<UiCommand>) {
    enum MapButton {
        Use(Option<SkySource>),
        Browse,
    }
    let is_studio = sky.map == Some(SkySource::Studio);
    let choices = [
        Choice::new(MapButton::Use(None), "None").lit(sky.map.is_none()),
        Choice::new(MapButton::Use(Some(SkySource::Studio)), "Studio").lit(is_studio),
        Choice::new(MapButton::Browse, "File…").lit(sky.map.is_some() && !is_studio),
    ];
    let key = SKY.key("map", "An environment map in place of the gradient: a studio, or an HDR or EXR panorama");
    match widgets::row(ui, &key, |ui| widgets::buttons(ui, choices)) {
        Some(MapButton::Use(map)) => set_map(sky, map),
        Some(MapButton::Browse) => commands.push(UiCommand::File(FileCommand::SkyMap)),
        None => {}
    }
}

/// A change between a gradient and a map drops the old kind's values, since a file cannot hold both.
pub fn set_map(sky: &mut Sky, map: Option<SkySource>) {
    if sky.map.is_some() != map.is_some() {
        *sky = Sky { background: sky.background, ..map.clone().map_or_else(Sky::default, Sky::mapped) };
    }
    sky.map = map;
}
