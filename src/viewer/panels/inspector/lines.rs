//! The kinds of line that the inspector's pages are made of.

use egui::{Color32, Label, Response, RichText, Sides, Ui, vec2};
use glam::Vec3;

use crate::math::Color;
use crate::viewer::ui::theme;

pub const HEIGHT: f32 = 18.0;

pub fn heading(ui: &mut Ui, title: String, at_right: impl FnOnce(&mut Ui)) {
    Sides::new().shrink_left().height(22.0).show(ui, |ui| ui.label(RichText::new(title).strong()), at_right);
    ui.separator();
}

pub fn color_patch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(16.0, 13.0), egui::Sense::hover());
    ui.painter().rect(rect, 2, color, (1.0, Color32::from_gray(90)), egui::StrokeKind::Inside);
}

/// A name, and a linear radiance in figures and as a patch. Returns the name's widget.
pub fn radiance(ui: &mut Ui, name: impl Into<RichText>, color: Color) -> Response {
    let figures = |ui: &mut Ui| {
        color_patch(ui, theme::screen_color(color));
        let text = RichText::new(format!("{:.3} {:.3} {:.3}", color.r, color.g, color.b)).monospace().size(11.0);
        ui.add(Label::new(text).extend());
    };
    Sides::new().shrink_left().show(ui, |ui| ui.label(name.into()), figures).0
}

/// The radiance that a hit has from no point, spot or directional light.
pub fn ambient_and_emitted(ui: &mut Ui, color: Color) {
    let hint = "Ambient and environment light, times the albedo and the ambient occlusion; and emission";
    radiance(ui, "Ambient and emitted", color).on_hover_text(hint);
}

pub fn quantity(ui: &mut Ui, name: &str, value: String) {
    Sides::new().shrink_left().show(ui, |ui| ui.label(name), |ui| ui.add(Label::new(value).extend()));
}

/// Near 0 and 1 it has a decimal, so that a little is not shown as none.
pub fn percent(fraction: f32) -> String {
    let is_near_an_end = fraction > 0.0 && fraction < 0.1 || fraction > 0.99 && fraction < 1.0;
    format!("{:.1$}%", fraction * 100.0, usize::from(is_near_an_end))
}

pub fn channel_mean(color: Color) -> f32 {
    Vec3::from(color).element_sum() / 3.0
}
