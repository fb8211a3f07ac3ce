//! Controls for linear colours.

use egui::{Button, Color32, Response, Ui, vec2};

use super::{Caption, numbers, row};
use crate::math::Color;
use crate::viewer::ui::theme;

pub fn color(ui: &mut Ui, caption: &Caption, color: &mut Color) {
    row(ui, caption, |ui| color_controls(ui, caption, color));
}

/// A picker, and fields for the linear channels.
pub fn color_controls(ui: &mut Ui, caption: &Caption, color: &mut Color) {
    color_button(ui, color);
    let mut channels = color.to_array();
    numbers(ui, caption, ["red", "green", "blue"], &mut channels, 0.002);
    *color = channels.map(|channel| channel.max(0.0)).into();
}

/// A button that opens a picker. What is picked is rounded, so that it is saved with few digits.
pub fn color_button(ui: &mut Ui, color: &mut Color) {
    let mut channels = color.to_array();
    if ui.color_edit_button_rgb(&mut channels).changed() {
        *color = channels.map(|channel| (channel * 1e4).round() / 1e4).into();
    }
}

/// A button that is a patch of colour.
pub fn swatch(ui: &mut Ui, name: &str, fill: Color32, is_chosen: bool) -> Response {
    let button = ui.add(Button::new("").fill(fill).min_size(vec2(27.0, 20.0))).accessible_name(name);
    if is_chosen {
        ui.painter().rect_stroke(button.rect.expand(1.0), 5, (2.0, theme::ACCENT_TEXT), egui::StrokeKind::Outside);
    }
    button.on_hover_text(name)
}
