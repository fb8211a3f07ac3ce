//! The shapes, sizes and colours of particles.

use egui::Ui;

use super::{MODEL, RepresentationPage, round_length, selection_field, spacing};
use crate::assets::ParticleModel;
use crate::math::Color;
use crate::represent::{ColorKey, styles};
use crate::scene::{ColorMap, ElementRadii, ParticleOptions, ParticleStyle};
use crate::viewer::ui::theme;
use crate::viewer::ui::widgets::{self, Caption, Choice, SliderRow, row, slider};

const STYLES_IN_A_ROW: usize = 3;

pub fn style(ui: &mut Ui, page: &RepresentationPage<'_>, options: &mut ParticleOptions) {
    let RepresentationPage { particles, shown, table } = *page;
    let mut in_use = shown.styled.options.clone();
    shown.freeze(&mut in_use);
    let length = |key, spacings| length_slider(particles, key, spacings);

    let key = table.key("select", "The atoms to show, such as: protein and within 5 of resname HEM");
    selection_field::show(ui, &key, &mut options.select);
    widgets::row(ui, &table.key("style", "The shapes that stand for the atoms"), |ui| {
        options.style = style_buttons(ui, &ParticleStyle::ALL[..1], options.style);
    });
    for styles in ParticleStyle::ALL[1..].chunks(STYLES_IN_A_ROW) {
        options.style = style_buttons(ui, styles, options.style);
    }
    slider(table.key("radius_scale", "Multiplies every radius; 100% is 1"), 0.1..=2.0)
        .percent()
        .show(ui, &mut options.radius_scale);
    let typical_radius = round_length(shown.built.typical_radius / in_use.radius_scale);
    let key = table.key("radius", "One radius for all particles, in the file's units");
    length(key, 2.0).show_optional(ui, &mut options.radius, typical_radius);

    let key = table.key("radius_by", "A column of radii, or of any numbers to size the particles by");
    if row(ui, &key, |ui| column_list(ui, particles, &mut options.radius_by, "Automatic")) {
        options.radius_range = None;
    }
    if options.radius_by.is_some() {
        let key = table.key("radius_range", "The values that get a quarter of the radius, and all of it");
        range(ui, &key, &mut options.radius_range, in_use.radius_range.unwrap_or([0.0, 1.0]));
    }
    if in_use.element_radii != ElementRadii::Auto {
        let choices = ElementRadii::ALL.map(|radii| Choice::new(radii, radii.name()));
        let name = options.element_radii.name();
        row(ui, &table.key("element_radii", "Covalent for solids, van der Waals for molecules"), |ui| {
            widgets::drop_down(ui, &mut options.element_radii, name, choices);
        });
    }
    if in_use.style == ParticleStyle::Surface {
        let key = table.key("probe_radius", "Of the sphere that the surface keeps out; water's unless ticked");
        length(key, 2.0).show_optional(ui, &mut options.probe_radius, 1.4);
    }
    if in_use.style == ParticleStyle::Arrows {
        arrows(ui, page, options, in_use.vector_scale.unwrap_or(1.0));
    }
    if let Some(radius) = in_use.bond_radius {
        let key = table.key("bond_radius", "Of the cylinders that draw bonds");
        length(key, 0.5).show_optional(ui, &mut options.bond_radius, round_length(radius));
    }
}

/// `scale` is the one that the picture has.
fn arrows(ui: &mut Ui, page: &RepresentationPage<'_>, options: &mut ParticleOptions, scale: f64) {
    let names = page.particles.styled.particles().vector_names();
    let choices = names.into_iter().map(|(name, _)| Choice::new(Some(name.to_owned()), name));
    let before = options.vectors.clone();
    row(
        ui,
        &page.table.key("vectors", "What the arrows show; by default what colours them, or else the first"),
        |ui| {
            let choices = [Choice::new(None, "Automatic")].into_iter().chain(choices);
            widgets::drop_down(ui, &mut options.vectors, before.as_deref().unwrap_or("Automatic"), choices);
        },
    );
    options.vector_scale.take_if(|_| options.vectors != before);
    let key = page.table.key("vector_scale", "The length of an arrow whose vector is 1 long");
    let fitted = styles::arrows::fitted_scale(&page.shown.styled).unwrap_or(1.0);
    slider(key, fitted / 30.0..=fitted * 30.0).logarithmic().show_optional(ui, &mut options.vector_scale, scale);
}

fn style_buttons(ui: &mut Ui, styles: &[ParticleStyle], current: ParticleStyle) -> ParticleStyle {
    let label = |name: &str| name[..1].to_uppercase() + &name[1..];
    let buttons = styles.iter().map(|&style| Choice::new(style, label(style.name())).lit(style == current));
    widgets::buttons(ui, buttons).unwrap_or(current)
}

/// A slider for a length of up to so many of the particles' `spacings`.
fn length_slider(particles: &ParticleModel, key: Caption, spacings: f64) -> SliderRow {
    let longest = spacing(particles) * spacings;
    slider(key, longest / 100.0..=longest).logarithmic()
}

pub fn cutoff(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    let key = MODEL.key("cutoff", "Particles nearer than this are bonded, and count towards the coordination");
    match options.cutoff.or_else(|| particles.cutoff()) {
        Some(cutoff) => length_slider(particles, key, 2.0).show_optional(ui, &mut options.cutoff, cutoff),
        None => widgets::optional(ui, &key, &mut options.cutoff, particles.cutoff_by_spacing(), |ui, _| {
            ui.label("By element");
        }),
    }
}

pub fn color(ui: &mut Ui, page: &RepresentationPage<'_>, options: &mut ParticleOptions) {
    let RepresentationPage { particles, shown, table } = *page;
    let key = table.key("color", "One colour for all");
    widgets::optional(ui, &key, &mut options.color, Color::new(0.2, 0.45, 0.8), |ui, color| {
        widgets::color_controls(ui, &key, color);
    });
    if options.color.is_some() {
        options.color_by = None;
        return;
    }
    let key = table.key("color_by", "Any column. \"coordination\" and \"structure\" are computed, and show defects.");
    if row(ui, &key, |ui| column_list(ui, particles, &mut options.color_by, "Each type's own")) {
        options.color_labels.clear();
        options.color_range = None;
        return;
    }
    match shown.color_key() {
        ColorKey::Scale(map, ends) => {
            let name = options.color_map.name();
            let maps = ColorMap::ALL.map(|map| Choice::new(map, map.name()));
            row(ui, &table.key("color_map", "From the least value to the greatest"), |ui| {
                widgets::drop_down(ui, &mut options.color_map, name, maps);
            });
            widgets::unlabelled_row(ui, |ui| color_bar(ui, map));
            let key = table.key("color_range", "The values at the map's two ends; the frame's own unless ticked");
            range(ui, &key, &mut options.color_range, ends);
        }
        _ if options.color_by.is_some() => {
            let hint = "Labels that the legend lists even in a frame that lacks them, with commas between them";
            widgets::words(ui, &table.key("color_labels", hint), &mut options.color_labels);
        }
        _ => {}
    }
}

fn color_bar(ui: &mut Ui, map: ColorMap) {
    let (bar, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 10.0), egui::Sense::hover());
    for left in (0..bar.width() as u32).step_by(2).map(|left| left as f32) {
        let stripe = bar.with_min_x(bar.left() + left).with_max_x((bar.left() + left + 3.0).min(bar.right()));
        ui.painter().rect_filled(stripe, 0, theme::screen_color(map.color((left / bar.width()).into())));
    }
}

fn range(ui: &mut Ui, caption: &Caption, range: &mut Option<[f64; 2]>, automatic: [f64; 2]) {
    let automatic = if automatic[0] == automatic[1] { [automatic[0], automatic[0] + 1.0] } else { automatic };
    widgets::optional(ui, caption, range, automatic, |ui, ends| {
        let step = (ends[1] - ends[0]).abs() / 1000.0;
        widgets::numbers(ui, caption, ["from", "to"], ends, step);
    });
}

/// A list of the columns, after an entry for no column. Returns whether another was picked.
fn column_list(ui: &mut Ui, particles: &ParticleModel, column: &mut Option<String>, label_for_none: &str) -> bool {
    let before = column.clone();
    let columns = particles.column_names().into_iter().map(|name| Choice::new(Some(name.to_owned()), name));
    let choices = [Choice::new(None, label_for_none)].into_iter().chain(columns);
    widgets::drop_down(ui, column, before.as_deref().unwrap_or(label_for_none), choices);
    *column != before
}
