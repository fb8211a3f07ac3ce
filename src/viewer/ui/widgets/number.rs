//! Fields for numbers, which are dragged or typed into.

use egui::emath::Numeric;
use egui::{DragValue, Response, Ui, vec2};
use glam::DVec3;

use super::{Caption, row};
use crate::viewer::ui::theme;

const AXIS_NAMES: [&str; 3] = ["X", "Y", "Z"];

/// A field that takes any number, and shows it times `factor`.
///
/// It shows only the digits that matter at this `step`. The value keeps the others unless it is edited.
pub fn number<N: Numeric>(value: &mut N, step: f64, factor: f64) -> DragValue<'_> {
    let decimals = if N::INTEGRAL { 0 } else { (-step.log10()).ceil().clamp(0.0, 15.0) as usize };
    let format = move |value: f64| match format!("{value:.decimals$}").parse::<f64>() {
        // Adding zero turns −0 into 0.
        Ok(rounded) if rounded != 0.0 || value.abs() < step * 1e-6 => (rounded + 0.0).to_string(),
        _ => format!("{value:.1e}"),
    };
    let shown = format(value.to_f64() * factor);
    let parse = move |text: &str| {
        let typed = text.trim().trim_end_matches(['%', '°']).trim_end().replace('−', "-");
        typed.parse().ok().filter(|_| text != shown)
    };
    let field = DragValue::from_get_set(scaled(value, factor)).speed(step * 2.0).update_while_editing(false);
    field.custom_formatter(move |value, _| format(value)).custom_parser(parse).clamp_existing_to_range(false)
}

/// The getter and setter, in egui's form, of `value` times `factor`.
pub(super) fn scaled<N: Numeric>(value: &mut N, factor: f64) -> impl FnMut(Option<f64>) -> f64 {
    move |new| {
        if let Some(new) = new.filter(|new| *new != value.to_f64() * factor) {
            *value = N::from_f64(if N::INTEGRAL { new.round() } else { new / factor });
        }
        value.to_f64() * factor
    }
}

/// Adds a field of just this width, however long its number.
pub fn add_number(ui: &mut Ui, width: f32, field: DragValue<'_>) -> Response {
    let size = vec2(width, ui.spacing().interact_size.y);
    let add = |ui: &mut Ui| {
        ui.spacing_mut().interact_size = size;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.add_sized(size, field.clip_text(true))
    };
    ui.scope(add).inner
}

/// A field for each component of a value. They share the rest of the row.
pub fn numbers<N: Numeric, const COUNT: usize>(
    ui: &mut Ui,
    caption: &Caption,
    components: [&str; COUNT],
    values: &mut [N; COUNT],
    step: f64,
) {
    let gap = ui.spacing().item_spacing.x;
    let width = ((ui.available_width() + gap) / COUNT as f32 - gap).floor().clamp(20.0, 110.0);
    for (value, component) in values.iter_mut().zip(components) {
        let field = add_number(ui, width, number(value, step, 1.0));
        let field = field.accessible_name(caption.component(component).label).on_hover_text(component);
        if let Some(axis) = AXIS_NAMES.iter().position(|axis| *axis == component) {
            ui.painter().vline(field.rect.left() + 1.0, field.rect.y_range().shrink(4.0), (2.0, theme::AXES[axis]));
        }
    }
}

pub fn vector(ui: &mut Ui, caption: &Caption, value: &mut DVec3, step: f64) {
    row(ui, caption, |ui| numbers(ui, caption, AXIS_NAMES, value.as_mut(), step));
}
