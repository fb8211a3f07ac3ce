//! Modal dialogs.

use egui::{Align, Button, Layout, RichText, Ui, vec2};

use crate::viewer::ui::theme;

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
