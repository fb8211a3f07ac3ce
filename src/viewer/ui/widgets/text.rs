//! Fields for text.

use egui::{TextEdit, Ui};

use super::{Caption, row};

/// Text that may be left out.
pub fn text(ui: &mut Ui, caption: &Caption, value: &mut Option<String>, placeholder: &str) {
    let mut text = value.clone().unwrap_or_default();
    let field = TextEdit::singleline(&mut text).hint_text(placeholder).desired_width(f32::INFINITY);
    if row(ui, caption, |ui| ui.add(field).accessible_name(&caption.label)).changed() {
        *value = Some(text).filter(|text| !text.is_empty());
    }
}

/// Words with commas between them. They are taken when the field is left, since half a word may match nothing.
pub fn words(ui: &mut Ui, caption: &Caption, words: &mut Vec<String>) {
    row(ui, caption, |ui| {
        let id = ui.make_persistent_id("words");
        let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| words.join(", "));
        let field = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY));
        if field.has_focus() {
            ui.data_mut(|data| _ = data.insert_temp(id, text));
        } else if field.lost_focus() && text != words.join(", ") {
            *words = text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(String::from).collect();
        }
    });
}
