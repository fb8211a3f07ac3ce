//! The settings of each type of particle.

use egui::collapsing_header::{CollapsingState, paint_default_icon};
use egui::{Sides, Ui};

use super::{round_length, spacing};
use crate::assets::ParticleModel;
use crate::math::Color;
use crate::scene::{Material, MaterialRef, ParticleOptions, TypeOptions};
use crate::viewer::ui::widgets::{self, Choice, SceneTable, slider};

const TYPE: SceneTable = SceneTable::Single("models.types.NAME");

/// A file may have a type for every particle; more than this many are left to the scene file.
const MAX_TYPES: usize = 128;

/// `materials` are the names of the scene's materials.
pub fn show(ui: &mut Ui, particles: &ParticleModel, materials: &[String], options: &mut ParticleOptions) {
    let colors_in_use = particles.color_labels();
    for name in particles.type_names().iter().take(MAX_TYPES) {
        let before = options.types.get(name).cloned().unwrap_or_default();
        let label = before.name.as_ref().unwrap_or(name);
        let in_use = colors_in_use.iter().find(|(known, _)| known == label);
        let color = in_use.map_or(Color::new(0.5, 0.5, 0.5), |(_, color)| *color);

        let mut edited = before.clone();
        ui.push_id(name, |ui| {
            let mut state = CollapsingState::load_with_default_open(ui.ctx(), ui.make_persistent_id("more"), false);
            let head = ui.horizontal(|ui| {
                state.show_toggle_button(ui, paint_default_icon).accessible_name(format!("Settings of {name}"));
                header(ui, name, color, &mut edited);
            });
            state.show_body_indented(&head.response, ui, |ui| {
                name_and_color(ui, name, color, &mut edited);
                radius(ui, particles, &mut edited.radius);
                material(ui, TYPE, materials, &mut edited.material);
            });
        });
        if edited != before {
            options.types.insert(name.clone(), edited);
            options.types.retain(|_, settings| *settings != TypeOptions::default());
        }
    }
}

fn header(ui: &mut Ui, name: &str, color_in_use: Color, settings: &mut TypeOptions) {
    let before = settings.color.unwrap_or(color_in_use);
    let mut picked = before;
    ui.name_inputs(format!("Color of {name}"), |ui| widgets::color_button(ui, &mut picked));
    if picked != before {
        settings.color = Some(picked);
    }
    let hide = TYPE.key("hide", format!("Leaves {name} out of the picture"));
    let hide_box = |ui: &mut Ui| {
        hide.describe(ui.checkbox(&mut settings.hide, &hide.label)).accessible_name(hide.component(name).label);
    };
    Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(name), hide_box);
}

fn name_and_color(ui: &mut Ui, name: &str, color_in_use: Color, settings: &mut TypeOptions) {
    let key = TYPE.key("name", "For the legend. An element's symbol brings its colour, size and bonds.");
    widgets::text(ui, &key, &mut settings.name, name);
    let key = TYPE.key("color", "In place of the element's");
    widgets::optional(ui, &key, &mut settings.color, color_in_use, |ui, color| {
        widgets::color_controls(ui, &key, color)
    });
}

fn radius(ui: &mut Ui, particles: &ParticleModel, radius: &mut Option<f64>) {
    let spacing = spacing(particles);
    let slider = slider(TYPE.key("radius", "In place of any other"), spacing / 50.0..=spacing * 2.0).logarithmic();
    slider.show_optional(ui, radius, round_length(particles.typical_radius()));
}

pub fn opacity(ui: &mut Ui, table: SceneTable, opacity: &mut Option<f32>) {
    widgets::fraction(table.key("opacity", "Below 1, what is inside or behind shows through"))
        .show_optional(ui, opacity, 0.5);
}

pub fn material(ui: &mut Ui, table: SceneTable, materials: &[String], material: &mut Option<MaterialRef>) {
    let shown = match material {
        Some(MaterialRef::Named(name)) => name.clone(),
        Some(MaterialRef::Inline(_)) => "Its own table".to_owned(),
        None => "The model's".to_owned(),
    };
    let names = materials.iter().map(String::as_str).chain(Material::PRESETS);
    let named = names.map(|name| Choice::new(Some(name.into()), name));
    let choices = [Choice::new(None, "The model's")].into_iter().chain(named);
    widgets::row(ui, &table.key("material", "In place of the model's"), |ui| {
        widgets::drop_down(ui, material, &shown, choices);
    });
}
