//! The field for a selection, which points at a mistake while it is typed.

use egui::text::LayoutJob;
use egui::{RichText, Stroke, TextEdit, TextFormat, Ui};

use crate::analysis::selection;
use crate::viewer::ui::theme;
use crate::viewer::ui::widgets::{self, Caption};

/// The text is taken when the field is left. One with a mistake stays in the field, and the scene keeps what it had.
pub fn show(ui: &mut Ui, caption: &Caption, selection: &mut Option<String>) {
    let id = ui.make_persistent_id("selection");
    let saved = selection.clone().unwrap_or_default();
    // A draft belongs to the selection that it was begun from, and so ends with an undo.
    let draft = ui.data_mut(|data| data.remove_temp::<[String; 2]>(id)).filter(|[from, _]| *from == saved);
    let mut text = draft.map_or_else(|| saved.clone(), |[_, text]| text);
    let field = TextEdit::singleline(&mut text).id(id).hint_text("all").desired_width(f32::INFINITY);
    let field = widgets::row(ui, caption, |ui| ui.add(field).accessible_name(&caption.label));

    let mistake = if text.trim().is_empty() { None } else { selection::mistake(&text) };
    if let Some((span, cause)) = &mistake {
        let font_id = egui::TextStyle::Monospace.resolve(ui.style());
        let plain = TextFormat { font_id, color: ui.visuals().weak_text_color(), ..TextFormat::default() };
        let marked = TextFormat { color: theme::WARNING, underline: Stroke::new(1.5, theme::WARNING), ..plain.clone() };
        let mut echo = LayoutJob::default();
        echo.append(&text[..span.start], 0.0, plain.clone());
        echo.append(if span.is_empty() { " ?" } else { &text[span.clone()] }, 0.0, marked);
        echo.append(&text[span.end..], 0.0, plain);
        ui.add(egui::Label::new(echo).wrap());
        ui.add(egui::Label::new(RichText::new(cause).color(theme::WARNING)).wrap());
    }
    if field.has_focus() || mistake.is_some() {
        ui.data_mut(|data| _ = data.insert_temp(id, [saved, text]));
    } else if text != saved {
        *selection = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    }
}
