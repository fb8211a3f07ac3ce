//! Which particles are drawn: filters on columns, and slices.

use egui::Ui;
use glam::DVec3;

use crate::assets::{ColumnSummary, ParticleModel};

use crate::scene::{Filter, Slice};
use crate::viewer::editor::round_point;
use crate::viewer::ui::widgets::{self, Caption, Choice, SceneTable, caption, slider};

const FILTER: SceneTable = SceneTable::Array("models.filters");
const SLICE: SceneTable = SceneTable::Array("models.slices");

/// With more labels than this, they are typed and not ticked.
const MAX_TICKED_LABELS: usize = 40;

/// Shows each item, and drops those for which `show_item` returns false.
pub fn list<T>(ui: &mut Ui, items: &mut Vec<T>, mut show_item: impl FnMut(&mut Ui, &mut T) -> bool) {
    let mut number = 0;
    items.retain_mut(|item| {
        number += 1;
        let is_kept = ui.push_id(number, |ui| show_item(ui, item)).inner;
        ui.separator();
        is_kept
    });
}

/// A row that ends in a button to remove its item. Returns whether the item stays.
pub fn removable_row(ui: &mut Ui, caption: &Caption, contents: impl FnOnce(&mut Ui)) -> bool {
    widgets::row(ui, caption, |ui| {
        ui.allocate_ui(egui::vec2((ui.available_width() - 32.0).max(20.0), 22.0), contents);
        !ui.button("×").accessible_name("Remove").on_hover_text("Remove").clicked()
    })
}

pub fn filters(
    ui: &mut Ui,
    particles: &ParticleModel,
    summaries: &[(String, ColumnSummary)],
    filters: &mut Vec<Filter>,
) {
    list(ui, filters, |ui, filter| {
        let mut column = filter.column.clone();
        let choices = particles.column_names().into_iter().map(|name| Choice::new(name.to_owned(), name));
        let is_kept = removable_row(ui, &FILTER.key("column", "The column whose values are tested"), |ui| {
            widgets::drop_down(ui, &mut column, &filter.column, choices);
        });
        if column != filter.column {
            *filter = Filter { column, ..Filter::default() };
        }
        let summary = summaries.iter().find(|(name, _)| name.eq_ignore_ascii_case(&filter.column));
        match summary.map(|(_, summary)| summary) {
            Some(ColumnSummary::Labels(labels)) if labels.len() <= MAX_TICKED_LABELS => tick_boxes(ui, labels, filter),
            Some(ColumnSummary::Range(Some(ends))) => {
                limits(ui, *ends, filter);
                value_lists(ui, filter);
            }
            _ => value_lists(ui, filter),
        }
        is_kept
    });
    if ui.button("Add a filter").clicked() {
        filters.push(Filter { column: "type".to_owned(), ..Filter::default() });
    }
}

/// A tick box for each label and its count. The unticked ones become the filter's `not`.
fn tick_boxes(ui: &mut Ui, labels: &[(String, usize)], filter: &mut Filter) {
    let is_among = |words: &[String], label: &str| words.iter().any(|word| word.eq_ignore_ascii_case(label));
    let passes =
        |label: &str| (filter.only.is_empty() || is_among(&filter.only, label)) && !is_among(&filter.not, label);
    let before = Vec::from_iter(labels.iter().map(|(label, _)| passes(label)));
    let mut ticked = before.clone();
    ui.horizontal_wrapped(|ui| {
        for ((label, count), is_ticked) in labels.iter().zip(&mut ticked) {
            let text = format!("{label} ({})", indicatif::HumanCount(*count as u64));
            widgets::switch(ui, &caption(text, "Unticked labels are listed in the filter's \"not\""), is_ticked);
        }
    });
    if ticked != before {
        let unticked = labels.iter().zip(ticked).filter(|(_, is_ticked)| !is_ticked);
        filter.not = unticked.map(|((label, _), _)| label.clone()).collect();
        filter.only.clear();
    }
}

fn limits(ui: &mut Ui, [min, max]: [f64; 2], filter: &mut Filter) {
    let range = min..=if max > min { max } else { min + 1.0 };
    slider(FILTER.key("min", "The least value kept"), range.clone()).show_optional(ui, &mut filter.min, min);
    slider(FILTER.key("max", "The greatest value kept"), range).show_optional(ui, &mut filter.max, max);
}

fn value_lists(ui: &mut Ui, filter: &mut Filter) {
    widgets::words(ui, &FILTER.key("only", "The only values kept, with commas between them"), &mut filter.only);
    widgets::words(ui, &FILTER.key("not", "Values left out, with commas between them"), &mut filter.not);
}

pub fn slices(ui: &mut Ui, particles: &ParticleModel, slices: &mut Vec<Slice>) {
    let bounds = particles.bounds();
    let step = bounds.diagonal().max(1e-30) / 1000.0;
    list(ui, slices, |ui, slice| {
        let is_kept =
            removable_row(ui, &caption("Cut away", "Sets the normal, and so the side that is removed"), |ui| {
                let axis = |axis: DVec3, name| Choice::new(axis, name).lit(axis == slice.normal.abs());
                // Subtracting from zero gives no −0, which would be saved as such.
                let flip = Choice::new(DVec3::ZERO - slice.normal, "Flip");
                let buttons = [axis(DVec3::X, "X"), axis(DVec3::Y, "Y"), axis(DVec3::Z, "Z"), flip];
                slice.normal = widgets::buttons(ui, buttons).unwrap_or(slice.normal);
            });
        let normal = slice.normal.normalize();
        let offset_before = slice.point.dot(normal);
        let mut offset = offset_before;
        let caption = caption("Offset", "Slides the point along the normal");
        if slider(caption, bounds.span_along(normal)).show(ui, &mut offset) {
            slice.point = round_point(slice.point + normal * (offset - offset_before), step / 100.0);
        }
        widgets::vector(ui, &SLICE.key("normal", "Points to what is removed"), &mut slice.normal, 0.005);
        let key = SLICE.key("point", "A point in the plane, in the file's coordinates");
        widgets::vector(ui, &key, &mut slice.point, step);
        is_kept
    });
    if ui.button("Add a slice").clicked() {
        let longest_axis = DVec3::AXES[bounds.size().max_position()];
        slices.push(Slice { point: round_point(bounds.center(), step), normal: longest_axis });
    }
}
