//! A slider over a value's usual range, beside a field that takes any value.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Slider, Ui};

use super::number::scaled;
use super::{Caption, add_number, number, optional, row};

const FIELD_WIDTH: f32 = 62.0;

pub struct SliderRow {
    caption: Caption,
    range: RangeInclusive<f64>,
    is_logarithmic: bool,
    is_bounded: bool,
    suffix: &'static str,
    /// The value is shown times this.
    factor: f64,
}

pub fn slider(caption: Caption, range: RangeInclusive<f64>) -> SliderRow {
    SliderRow { caption, range, is_logarithmic: false, is_bounded: false, suffix: "", factor: 1.0 }
}

/// A slider from 0 to 1 and no farther.
pub fn fraction(caption: Caption) -> SliderRow {
    slider(caption, 0.0..=1.0).bounded()
}

impl SliderRow {
    pub fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    /// Keeps typed values within the slider's range too.
    pub fn bounded(self) -> Self {
        Self { is_bounded: true, ..self }
    }

    pub fn degrees(self) -> Self {
        Self { suffix: "°", ..self }
    }

    pub fn percent(self) -> Self {
        Self { suffix: "%", factor: 100.0, ..self }
    }

    /// Returns whether the value changed.
    pub fn show<N: Numeric>(self, ui: &mut Ui, value: &mut N) -> bool {
        let before = *value;
        row(ui, &self.caption, |ui| self.controls(ui, value));
        *value != before
    }

    pub fn show_optional<N: Numeric>(self, ui: &mut Ui, value: &mut Option<N>, default: N) {
        optional(ui, &self.caption, value, default, |ui, value| self.controls(ui, value));
    }

    /// The slider and the field, without the label.
    pub fn controls<N: Numeric>(&self, ui: &mut Ui, value: &mut N) {
        let [low, high] = [self.range.start(), self.range.end()].map(|end| end * self.factor);
        ui.spacing_mut().slider_width = (ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x).max(20.0);
        let span = if self.is_logarithmic { value.to_f64().max(low) * self.factor * 4.0 } else { high - low };
        let step = if N::INTEGRAL { 0.1 } else { span / 400.0 };

        let slider = Slider::from_get_set(low..=high, scaled(value, self.factor)).show_value(false);
        ui.add(slider.logarithmic(self.is_logarithmic).clamping(egui::SliderClamping::Never));
        let field = number(value, step, self.factor).suffix(self.suffix);
        let field = if self.is_bounded { field.range(low..=high) } else { field };
        add_number(ui, FIELD_WIDTH, field).accessible_name(&self.caption.label);
    }
}
