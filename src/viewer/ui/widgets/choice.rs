//! Controls that pick one of several things: tick boxes, rows of buttons, lists and tabs.

use egui::{Button, Response, RichText, Ui, vec2};

use super::Caption;
use crate::viewer::command::{Action, UiCommand};
use crate::viewer::ui::theme;

/// A tick box. Returns whether the value changed.
pub fn switch(ui: &mut Ui, caption: &Caption, value: &mut bool) -> bool {
    caption.describe(ui.checkbox(value, &caption.label)).changed()
}

/// One button of a row, or one entry of a list.
pub struct Choice<T> {
    value: T,
    label: String,
    is_lit: bool,
}

impl<T> Choice<T> {
    pub fn new(value: T, label: impl Into<String>) -> Self {
        Self { value, label: label.into(), is_lit: false }
    }

    /// Shows a button as the one in force.
    pub fn lit(self, is_lit: bool) -> Self {
        Self { is_lit, ..self }
    }
}

/// Buttons that share the rest of the row. Returns the value of the one that was clicked.
pub fn buttons<T>(ui: &mut Ui, choices: impl IntoIterator<Item = Choice<T>>) -> Option<T> {
    const GAP: f32 = 3.0;
    let choices = Vec::from_iter(choices);
    let count = choices.len();
    let lay_out = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        ui.spacing_mut().button_padding.x = 2.0;
        let mut clicked = None;
        for (index, choice) in choices.into_iter().enumerate() {
            let width = (ui.available_width() + GAP) / (count - index) as f32 - GAP;
            let size = vec2(width, ui.spacing().interact_size.y).floor().max(vec2(1.0, 1.0));
            if ui.add_sized(size, Button::new(choice.label).selected(choice.is_lit)).clicked() {
                clicked = Some(choice.value);
            }
        }
        clicked
    };
    ui.horizontal(lay_out).inner
}

/// One of a few values, each with a button.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) {
    let choices = choices.iter().map(|&(choice, label)| Choice::new(choice, label).lit(choice == *value));
    *value = buttons(ui, choices).unwrap_or(*value);
}

/// Buttons for actions, which share the row.
pub fn actions(ui: &mut Ui, actions: &[Action], commands: &mut Vec<UiCommand>) {
    commands.extend(buttons(ui, actions.iter().map(|action| Choice::new(action.command, action.name))));
}

/// One of many values, from a list that drops down.
pub fn drop_down<T: PartialEq>(ui: &mut Ui, value: &mut T, shown: &str, choices: impl IntoIterator<Item = Choice<T>>) {
    let list = egui::ComboBox::from_id_salt("list").width(ui.available_width()).height(420.0).truncate();
    list.selected_text(shown).show_ui(ui, |ui| {
        for choice in choices {
            ui.selectable_value(value, choice.value, choice.label);
        }
    });
}

pub fn list_row(ui: &mut Ui, is_chosen: bool, text: impl Into<RichText>) -> Response {
    let button = Button::selectable(is_chosen, (text.into(), egui::Atom::grow())).truncate();
    ui.add(button.min_size(vec2(ui.available_width(), 0.0)))
}

/// A tab for each page, with a line under the one that is open. Their widths follow the lengths of their names.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, open: &mut T, pages: &[(T, &str)]) {
    let letters: usize = pages.iter().map(|(_, name)| name.len() + 2).sum();
    let letter_width = ui.available_width().max(0.0) / letters as f32;
    let bar = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 0.0;
        let mut open_tab = None;
        for &(page, name) in pages {
            let text = if page == *open { RichText::new(name).strong() } else { RichText::new(name).weak() };
            let width = (letter_width * (name.len() + 2) as f32).floor();
            let tab = ui.add_sized([width, 26.0], Button::new(text).frame_when_inactive(false));
            open_tab = open_tab.or((page == *open).then_some(tab.rect));
            if tab.clicked() {
                *open = page;
            }
        }
        open_tab
    });
    let baseline = bar.response.rect.bottom() + 1.0;
    ui.painter().hline(bar.response.rect.x_range(), baseline, ui.visuals().widgets.noninteractive.bg_stroke);
    if let Some(tab) = bar.inner {
        ui.painter().hline(tab.x_range(), baseline, (2.0, theme::ACCENT_TEXT));
    }
    ui.add_space(6.0);
}
