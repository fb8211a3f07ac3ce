//! The controls that panels are made of. Each is a row with a name, and a hint for whoever points at it.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Align, Button, Color32, DragValue, Layout, Response, RichText, Slider, Ui, vec2};
use glam::DVec3;

use super::theme;
use crate::math::Color;
use crate::viewer::command::{Action, UiCommand};

const NAME_WIDTH: f32 = 100.0;
const NUMBER_WIDTH: f32 = 62.0;
const GUTTER: f32 = 24.0;

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(7.0);
    ui.horizontal(|ui| {
        ui.set_height(14.0);
        ui.label(caption(title));
        ui.add(egui::Separator::default().horizontal());
    });
}

/// A section that folds away.
pub fn fold(ui: &mut Ui, title: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    let head = egui::CollapsingHeader::new(caption(title)).id_salt(title).default_open(is_open);
    head.show_unindented(ui, contents);
}

fn caption(title: &str) -> RichText {
    RichText::new(title.to_uppercase()).small().weak().extra_letter_spacing(0.8)
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).weak()).wrap());
}

/// Columns of equal width, with a gutter between them.
pub fn columns<const COUNT: usize>(ui: &mut Ui, contents: impl FnOnce(&mut [Ui; COUNT])) {
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, GUTTER);
    ui.columns_const(|columns: &mut [Ui; COUNT]| {
        columns.iter_mut().for_each(|ui| ui.spacing_mut().item_spacing.x = gap);
        contents(columns);
    });
    ui.spacing_mut().item_spacing.x = gap;
}

fn row_with<R>(ui: &mut Ui, name: &str, head: impl FnOnce(&mut Ui), contents: impl FnOnce(&mut Ui) -> R) -> R {
    let lay_out = |ui: &mut Ui| {
        let size = vec2(NAME_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            head(ui);
        });
        ui.name_inputs(name, contents)
    };
    ui.push_id(name, |ui| ui.horizontal(lay_out).inner).inner
}

pub fn row<R>(ui: &mut Ui, name: &str, hint: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    row_with(ui, name, |ui| drop(ui.label(name).on_hover_text(hint)), contents)
}

/// A row for a value that may be left out. Ticking it starts from `default`.
pub fn optional<T: Clone>(
    ui: &mut Ui,
    (name, hint): (&str, &str),
    value: &mut Option<T>,
    default: T,
    contents: impl FnOnce(&mut Ui, &mut T),
) {
    let (was_on, mut shown) = (value.is_some(), value.clone().unwrap_or(default));
    let mut is_on = was_on;
    let head = |ui: &mut Ui| drop(ui.checkbox(&mut is_on, name).on_hover_text(hint));
    row_with(ui, name, head, |ui| ui.add_enabled_ui(was_on, |ui| contents(ui, &mut shown)));
    *value = is_on.then_some(shown);
}

pub fn switch(ui: &mut Ui, name: &str, hint: &str, value: &mut bool) -> bool {
    ui.checkbox(value, name).on_hover_text(hint).changed()
}

/// A field that takes any number. It shows what matters at this `step`, and leaves the rest alone unless edited.
pub fn number<'a, N: Numeric>(value: &'a mut N, step: f64, factor: f64) -> DragValue<'a> {
    let decimals = if N::INTEGRAL { 0 } else { (-step.log10()).ceil().clamp(0.0, 15.0) as usize };
    let format = move |value: f64| match format!("{value:.decimals$}").parse::<f64>() {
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

fn scaled<N: Numeric>(value: &mut N, factor: f64) -> impl FnMut(Option<f64>) -> f64 {
    move |new| {
        if let Some(new) = new.filter(|new| *new != value.to_f64() * factor) {
            *value = N::from_f64(if N::INTEGRAL { new.round() } else { new / factor });
        }
        value.to_f64() * factor
    }
}

/// A slider over the usual range, and a field for any value.
pub struct Knob<'a> {
    name: &'a str,
    hint: &'a str,
    range: RangeInclusive<f64>,
    is_logarithmic: bool,
    is_bounded: bool,
    suffix: &'a str,
    factor: f64,
}

pub fn knob<'a>(name: &'a str, hint: &'a str, range: RangeInclusive<f64>) -> Knob<'a> {
    Knob { name, hint, range, is_logarithmic: false, is_bounded: false, suffix: "", factor: 1.0 }
}

/// A knob from 0 to 1 and no farther.
pub fn share<'a>(name: &'a str, hint: &'a str) -> Knob<'a> {
    knob(name, hint, 0.0..=1.0).bounded()
}

impl Knob<'_> {
    pub fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    /// No value outside the range means anything.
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
        row(ui, self.name, self.hint, |ui| self.controls(ui, value));
        *value != before
    }

    pub fn show_optional<N: Numeric>(self, ui: &mut Ui, value: &mut Option<N>, default: N) {
        optional(ui, (self.name, self.hint), value, default, |ui, value| self.controls(ui, value));
    }

    pub fn controls<N: Numeric>(&self, ui: &mut Ui, value: &mut N) {
        let [low, high] = [self.range.start(), self.range.end()].map(|end| end * self.factor);
        let span = if self.is_logarithmic { value.to_f64().max(low) * self.factor * 4.0 } else { high - low };
        let step = if N::INTEGRAL { 0.1 } else { span / 400.0 };
        ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x).max(20.0);
        let slider = Slider::from_get_set(low..=high, scaled(value, self.factor)).show_value(false);
        ui.add(slider.logarithmic(self.is_logarithmic).clamping(egui::SliderClamping::Never));
        let field = number(value, step, self.factor).suffix(self.suffix);
        wide(ui, NUMBER_WIDTH, if self.is_bounded { field.range(low..=high) } else { field })
            .accessible_name(self.name);
    }
}

/// Adds a field of just this width, however long its number.
pub fn wide(ui: &mut Ui, width: f32, field: DragValue<'_>) -> Response {
    let size = vec2(width, ui.spacing().interact_size.y);
    let add = |ui: &mut Ui| {
        (ui.spacing_mut().interact_size, ui.spacing_mut().button_padding.x) = (size, 2.0);
        ui.add_sized(size, field.clip_text(true))
    };
    ui.scope(add).inner
}

/// Fields that share the rest of the row. Each is named by the row's name and its own.
pub fn numbers<N: Numeric, const COUNT: usize>(
    ui: &mut Ui,
    (name, parts): (&str, [&str; COUNT]),
    values: &mut [N; COUNT],
    step: f64,
) {
    let gap = ui.spacing().item_spacing.x;
    let width = ((ui.available_width() + gap) / COUNT as f32 - gap).floor().clamp(20.0, 110.0);
    for (value, part) in values.iter_mut().zip(parts) {
        let axis = ["X", "Y", "Z"].iter().position(|axis| *axis == part);
        let field =
            wide(ui, width, number(value, step, 1.0)).accessible_name(format!("{name} {part}")).on_hover_text(part);
        if let Some(axis) = axis {
            ui.painter().vline(field.rect.left() + 1.0, field.rect.y_range().shrink(4.0), (2.0, theme::AXES[axis]));
        }
    }
}

pub fn vector(ui: &mut Ui, name: &str, hint: &str, value: &mut DVec3, step: f64) {
    row(ui, name, hint, |ui| numbers(ui, (name, ["X", "Y", "Z"]), value.as_mut(), step));
}

pub fn color_button(ui: &mut Ui, color: &mut Color) {
    let mut channels = color.to_array();
    if ui.color_edit_button_rgb(&mut channels).changed() {
        *color = channels.map(|channel| (channel * 1e4).round() / 1e4).into();
    }
}

/// A picker, and fields for the linear channels.
pub fn color_controls(ui: &mut Ui, name: &str, color: &mut Color) {
    color_button(ui, color);
    let mut channels = color.to_array();
    numbers(ui, (name, ["red", "green", "blue"]), &mut channels, 0.002);
    *color = channels.map(|channel| channel.max(0.0)).into();
}

pub fn color(ui: &mut Ui, name: &str, hint: &str, color: &mut Color) {
    row(ui, name, hint, |ui| color_controls(ui, name, color));
}

/// A button that is a patch of colour.
pub fn swatch(ui: &mut Ui, name: &str, fill: Color32, is_chosen: bool) -> Response {
    let button = ui.add(Button::new("").fill(fill).min_size(vec2(28.0, 20.0))).accessible_name(name);
    if is_chosen {
        ui.painter().rect_stroke(button.rect.expand(1.0), 5, (2.0, theme::ACCENT_TEXT), egui::StrokeKind::Outside);
    }
    button.on_hover_text(name)
}

/// Buttons that share the rest of the row. Returns the one that was clicked.
pub fn buttons<T>(ui: &mut Ui, choices: impl IntoIterator<Item = (T, impl Into<String>, bool)>) -> Option<T> {
    let choices: Vec<_> = choices.into_iter().collect();
    let lay_out = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 2.0);
        let (count, mut clicked) = (choices.len(), None);
        for (index, (value, name, is_chosen)) in choices.into_iter().enumerate() {
            let size = vec2((ui.available_width() + 3.0) / (count - index) as f32 - 3.0, ui.spacing().interact_size.y);
            if ui.add_sized(size.floor().max(vec2(1.0, 1.0)), Button::new(name.into()).selected(is_chosen)).clicked() {
                clicked = Some(value);
            }
        }
        clicked
    };
    ui.horizontal(lay_out).inner
}

/// One of a few values, each with a button.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) {
    *value = buttons(ui, choices.iter().map(|&(choice, name)| (choice, name, choice == *value))).unwrap_or(*value);
}

/// One of many values, from a list that drops down.
pub fn drop_down<T: PartialEq>(
    ui: &mut Ui,
    value: &mut T,
    shown: &str,
    choices: impl IntoIterator<Item = (T, String)>,
) {
    let list = egui::ComboBox::from_id_salt("list").width(ui.available_width()).height(420.0).truncate();
    list.selected_text(shown).show_ui(ui, |ui| {
        choices.into_iter().for_each(|(choice, name)| drop(ui.selectable_value(value, choice, name)));
    });
}

/// Text that may be left out.
pub fn text(ui: &mut Ui, name: &str, hint: &str, value: &mut Option<String>, placeholder: &str) {
    let mut text = value.clone().unwrap_or_default();
    let field = egui::TextEdit::singleline(&mut text).hint_text(placeholder).desired_width(f32::INFINITY);
    if row(ui, name, hint, |ui| ui.add(field).accessible_name(name)).changed() {
        *value = Some(text).filter(|text| !text.is_empty());
    }
}

/// Words with commas between them. They are taken when the field is left, since half a word may match nothing.
pub fn words(ui: &mut Ui, words: &mut Vec<String>) {
    let id = ui.make_persistent_id("words");
    let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| words.join(", "));
    let field = ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY));
    if field.has_focus() {
        ui.data_mut(|data| _ = data.insert_temp(id, text));
    } else if field.lost_focus() && text != words.join(", ") {
        *words = text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(String::from).collect();
    }
}

pub fn list_row(ui: &mut Ui, is_chosen: bool, text: impl Into<RichText>) -> Response {
    let button = Button::selectable(is_chosen, (text.into(), egui::Atom::grow())).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), 0.0)))
}

/// Buttons for actions, which share the row.
pub fn actions(ui: &mut Ui, actions: &[Action], commands: &mut Vec<UiCommand>) {
    commands.extend(buttons(ui, actions.iter().map(|action| (action.command, action.name, false))));
}

/// A dialog's buttons, of which the first is the main one. Returns the index of the one that was clicked.
pub fn answer(ui: &mut Ui, answers: &[&str]) -> Option<usize> {
    ui.add_space(10.0);
    let lay_out = |ui: &mut Ui| {
        let mut clicked = None;
        for (index, answer) in answers.iter().enumerate() {
            let button = Button::new(*answer).min_size(vec2(84.0, 26.0));
            if ui.add_sized([84.0, 26.0], if index == 0 { button.fill(theme::ACCENT) } else { button }).clicked() {
                clicked = Some(index);
            }
        }
        clicked
    };
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), lay_out).inner
}

/// A dialog. Escape, or a click outside it, gives `dismissed`.
pub fn modal<T>(
    context: &egui::Context,
    title: &str,
    width: f32,
    dismissed: T,
    contents: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<T> {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(18).corner_radius(8);
    let shown = egui::Modal::new(egui::Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 40.0).max(200.0));
        ui.label(RichText::new(title).heading().strong());
        ui.add_space(6.0);
        let room = (context.content_rect().height() - 72.0).max(40.0);
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, contents).inner
    });
    let is_dismissed = shown.should_close();
    shown.inner.or(is_dismissed.then_some(dismissed))
}

/// The heads of pages, with a line under the one that is open.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, open: &mut T, pages: &[(T, &str)]) {
    let letters: usize = pages.iter().map(|(_, name)| name.len() + 2).sum();
    let letter_width = ui.available_width().max(0.0) / letters as f32;
    let bar = ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 0.0);
        let mut underline = None;
        for &(page, name) in pages {
            let text = if page == *open { RichText::new(name).strong() } else { RichText::new(name).weak() };
            let head = ui.add_sized(
                [(letter_width * (name.len() + 2) as f32).floor(), 26.0],
                Button::new(text).frame_when_inactive(false),
            );
            underline = underline.or((page == *open).then_some(head.rect));
            if head.clicked() {
                *open = page;
            }
        }
        underline
    });
    let (rect, line) = (bar.response.rect, ui.visuals().widgets.noninteractive.bg_stroke);
    ui.painter().hline(rect.x_range(), rect.bottom() + 1.0, line);
    bar.inner.map(|head| ui.painter().hline(head.x_range(), rect.bottom() + 1.0, (2.0, theme::ACCENT_TEXT)));
    ui.add_space(6.0);
}
