//! The field for a selection.

use egui::{TextEdit, Ui};

use crate::viewer::ui::widgets::{self, Caption};

/// The text is taken when the field is left, since half a selection is mostly none.
pub fn show(ui: &mut Ui, caption: &Caption, selection: &mut Option<String>) {
    widgets::row(ui, caption, |ui| {
        let id = ui.make_persistent_id("selection");
        let mut text =
            ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| selection.clone().unwrap_or_default());
        let field = ui.add(TextEdit::singleline(&mut text).id(id).hint_text("all").desired_width(f32::INFINITY));
        if field.has_focus() {
            ui.data_mut(|data| _ = data.insert_temp(id, text));
        } else if field.lost_focus() {
            *selection = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        }
    });
}
