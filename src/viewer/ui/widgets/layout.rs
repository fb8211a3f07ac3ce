//! Sections, columns, and rows with a label at the left.

use egui::{Align, Layout, RichText, Ui, vec2};

use super::Caption;

const LABEL_WIDTH: f32 = 116.0;
/// In a narrow panel, labels take at most this fraction of a row.
const MAX_LABEL_FRACTION: f32 = 0.37;
const GUTTER: f32 = 24.0;

pub fn section(ui: &mut Ui, title: impl Into<Caption>) {
    let title = title.into();
    ui.add_space(7.0);
    ui.horizontal(|ui| {
        ui.set_height(14.0);
        title.describe(ui.label(heading(&title)));
        ui.add(egui::Separator::default().horizontal());
    });
}

/// A section that folds away.
pub fn fold(ui: &mut Ui, title: impl Into<Caption>, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    let title = title.into();
    let header = egui::CollapsingHeader::new(heading(&title)).id_salt(&title.label).default_open(starts_open);
    title.describe(header.show_unindented(ui, contents).header_response);
}

fn heading(title: &Caption) -> RichText {
    RichText::new(title.label.to_uppercase()).small().weak().extra_letter_spacing(0.8)
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).weak()).wrap());
}

pub fn label(ui: &mut Ui, caption: &Caption) {
    caption.describe(ui.label(&caption.label));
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

pub fn row<R>(ui: &mut Ui, caption: &Caption, contents: impl FnOnce(&mut Ui) -> R) -> R {
    row_with_head(ui, caption, |ui| label(ui, caption), contents)
}

/// A row that continues the one above it.
pub fn unlabelled_row<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    row_with_head(ui, &Caption::default(), |_| (), contents)
}

/// A row for a value that may be left out. Ticking it starts from `default`.
pub fn optional<T: Clone>(
    ui: &mut Ui,
    caption: &Caption,
    value: &mut Option<T>,
    default: T,
    contents: impl FnOnce(&mut Ui, &mut T),
) {
    let was_on = value.is_some();
    let mut is_on = was_on;
    let mut shown = value.clone().unwrap_or(default);
    let head = |ui: &mut Ui| _ = super::switch(ui, caption, &mut is_on);
    row_with_head(ui, caption, head, |ui| ui.add_enabled_ui(was_on, |ui| contents(ui, &mut shown)));
    *value = is_on.then_some(shown);
}

fn row_with_head<R>(
    ui: &mut Ui,
    caption: &Caption,
    head: impl FnOnce(&mut Ui),
    contents: impl FnOnce(&mut Ui) -> R,
) -> R {
    let lay_out = |ui: &mut Ui| {
        let width = (ui.available_width() * MAX_LABEL_FRACTION).floor().clamp(0.0, LABEL_WIDTH);
        let size = vec2(width, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            head(ui);
        });
        ui.name_inputs(&caption.label, contents)
    };
    ui.push_id(caption, |ui| ui.horizontal(lay_out).inner).inner
}
