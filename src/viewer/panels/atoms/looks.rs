//! The shapes, sizes and colours of particles.

use egui::Ui;

use super::column;
use crate::assets::ParticleModel;
use crate::math::Color;
use crate::represent::ColorKey;
use crate::scene::{ColorMap, ElementRadii, Material, MaterialRef, ParticleOptions, ParticleStyle, TypeOptions};
use crate::viewer::ui::theme;
use crate::viewer::ui::widgets::{self, knob, row};

/// A file may have a type for every particle; more than this many are left to the scene file.
const MOST_TYPES: usize = 128;

const STYLES: [(ParticleStyle, &str); 4] = [
    (ParticleStyle::Auto, "Auto"),
    (ParticleStyle::Spheres, "Spheres"),
    (ParticleStyle::BallAndStick, "Ball + stick"),
    (ParticleStyle::Sticks, "Sticks"),
];

/// A length to start from that does not move as the sliders do.
fn spacing(particles: &ParticleModel) -> f64 {
    let size = particles.bounds().size().max_element() / (particles.atoms() as f64).cbrt();
    if size > 0.0 { size } else { 2.0 }
}

fn rounded(length: f64) -> f64 {
    crate::viewer::editor::orbit::tidy(glam::DVec3::splat(length), length / 100.0).x
}

pub fn style(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    let (settled, spacing) = (particles.frozen_options(), spacing(particles));
    let length = |name, hint, most: f64| knob(name, hint, spacing * most / 100.0..=spacing * most).logarithmic();
    widgets::choice(ui, &mut options.style, &STYLES);
    knob("Size", "Multiplies every radius", 0.1..=2.0).percent().show(ui, &mut options.radius_scale);
    let typical = rounded(particles.typical_radius() / settled.radius_scale);
    length("One radius", "For all particles, in the file's units", 2.0).show_optional(ui, &mut options.radius, typical);
    let hint = "A column of radii, or of any numbers to size the particles by";
    if row(ui, "Radius by", hint, |ui| column(ui, particles, &mut options.radius_by, "Automatic")) {
        options.radius_range = None;
    }
    if options.radius_by.is_some() {
        let names = ("Size range", "The values that get a quarter of the radius, and all of it");
        range(ui, names, &mut options.radius_range, settled.radius_range.unwrap_or([0.0, 1.0]));
    }
    if settled.element_radii != ElementRadii::Auto {
        let choices = ElementRadii::ALL.map(|radii| (radii, radii.name().to_owned()));
        let shown = options.element_radii.name();
        row(ui, "Element radii", "Covalent for solids, van der Waals for molecules", |ui| {
            widgets::drop_down(ui, &mut options.element_radii, shown, choices)
        });
    }
    if let Some(bond_radius) = settled.bond_radius {
        length("Bond radius", "Of the rods", 0.5).show_optional(ui, &mut options.bond_radius, rounded(bond_radius));
    }
    let hint = "Particles nearer than this are bonded, and count towards the coordination";
    let cutoff = length("Cutoff", hint, 2.0);
    match options.cutoff.or_else(|| particles.cutoff()) {
        Some(in_use) => cutoff.show_optional(ui, &mut options.cutoff, in_use),
        None => widgets::optional(ui, ("Cutoff", hint), &mut options.cutoff, particles.cutoff_by_spacing(), |ui, _| {
            ui.label("By element");
        }),
    }
}

fn range(ui: &mut Ui, names: (&str, &str), range: &mut Option<[f64; 2]>, automatic: [f64; 2]) {
    let automatic = if automatic[0] == automatic[1] { [automatic[0], automatic[0] + 1.0] } else { automatic };
    widgets::optional(ui, names, range, automatic, |ui, ends| {
        let step = (ends[1] - ends[0]).abs() / 1000.0;
        widgets::numbers(ui, (names.0, ["from", "to"]), ends, step);
    });
}

pub fn color(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    let hint = "Any column. \"coordination\" and \"structure\" are worked out, and show defects.";
    if row(ui, "Colour by", hint, |ui| column(ui, particles, &mut options.color_by, "Each type's own")) {
        options.color_labels.clear();
        return options.color_range = None;
    }
    let ColorKey::Scale(map, ends) = particles.color_key() else { return };
    let (shown, maps) = (options.color_map.name(), ColorMap::ALL.map(|map| (map, map.name().to_owned())));
    row(ui, "Colour map", "From the least value to the greatest", |ui| {
        widgets::drop_down(ui, &mut options.color_map, shown, maps)
    });
    row(ui, "", "", |ui| {
        let (bar, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 10.0), egui::Sense::hover());
        for left in (0..bar.width() as u32).step_by(2).map(|left| left as f32) {
            let stripe = bar.with_min_x(bar.left() + left).with_max_x((bar.left() + left + 3.0).min(bar.right()));
            ui.painter().rect_filled(stripe, 0, theme::screen_color(map.color((left / bar.width()).into())));
        }
    });
    range(
        ui,
        ("Range", "The values at the map's two ends; the frame's own unless ticked"),
        &mut options.color_range,
        ends,
    );
}

pub fn types(ui: &mut Ui, particles: &ParticleModel, materials: &[String], options: &mut ParticleOptions) {
    let key = if let ColorKey::Labels(labels) = particles.color_key() { labels } else { Vec::new() };
    for name in particles.type_names().iter().take(MOST_TYPES) {
        let before = options.types.get(name).cloned().unwrap_or_default();
        let (mut own, label) = (before.clone(), before.name.as_ref().unwrap_or(name));
        let color = key.iter().find(|(known, _)| known == label).map_or(Color::new(0.5, 0.5, 0.5), |(_, color)| *color);
        ui.push_id(name, |ui| one_type(ui, particles, (name, color), materials, &mut own));
        if own != before {
            options.types.insert(name.clone(), own);
            options.types.retain(|_, own| *own != TypeOptions::default());
        }
    }
}

fn one_type(
    ui: &mut Ui,
    particles: &ParticleModel,
    (name, color): (&str, Color),
    materials: &[String],
    own: &mut TypeOptions,
) {
    let id = ui.make_persistent_id("more");
    let header = |ui: &mut Ui| {
        let (mut is_shown, mut picked) = (!own.hide, own.color.unwrap_or(color));
        ui.name_inputs(format!("Colour of {name}"), |ui| widgets::color_button(ui, &mut picked));
        ui.checkbox(&mut is_shown, name).on_hover_text("Untick to hide this type");
        (own.hide, own.color) =
            (!is_shown, if picked == own.color.unwrap_or(color) { own.color } else { Some(picked) });
    };
    let state = egui::collapsing_header::CollapsingState::load_with_default_open(ui.ctx(), id, false);
    state.show_header(ui, header).body(|ui| {
        let hint = "For the legend. An element's symbol brings its colour, size and bonds.";
        widgets::text(ui, "Name", hint, &mut own.name, name);
        widgets::optional(ui, ("Colour", "In place of the element's"), &mut own.color, color, |ui, color| {
            widgets::color_controls(ui, "Colour", color);
        });
        let sizes = spacing(particles) / 50.0..=spacing(particles) * 2.0;
        let radius = knob("Radius", "In place of any other", sizes).logarithmic();
        radius.show_optional(ui, &mut own.radius, rounded(particles.typical_radius()));
        let shown = match &own.material {
            Some(MaterialRef::Named(name)) => name.clone(),
            Some(MaterialRef::Inline(_)) => "Its own".to_owned(),
            None => "The model's".to_owned(),
        };
        let named =
            materials.iter().map(String::as_str).chain(Material::PRESETS).map(|it| (Some(it.into()), it.to_owned()));
        let choices = [(None, "The model's".to_owned())].into_iter().chain(named);
        row(ui, "Material", "In place of the model's", |ui| widgets::drop_down(ui, &mut own.material, &shown, choices));
    });
}
