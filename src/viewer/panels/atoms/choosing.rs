//! Which particles are drawn: filters, slices and the cell's copies.

use egui::Ui;
use glam::DVec3;

use crate::assets::{ColumnSummary, ParticleModel};
use crate::scene::{Filter, ParticleOptions, Slice};
use crate::viewer::editor::orbit::tidy;
use crate::viewer::ui::widgets::{self, knob, row};

/// With more labels than this, they are typed and not ticked.
const MOST_LABELS: usize = 40;

/// Draws each item, drops those for which `item` returns false, and returns whether another is wanted.
fn list<T>(ui: &mut Ui, items: &mut Vec<T>, add: &str, mut item: impl FnMut(&mut Ui, &mut T) -> bool) -> bool {
    let mut number = 0;
    items.retain_mut(|it| {
        number += 1;
        let is_kept = ui.push_id(number, |ui| item(ui, it)).inner;
        ui.separator();
        is_kept
    });
    ui.button(add).clicked()
}

/// A row that ends in a button to remove its item. Returns whether the item stays.
fn removable(ui: &mut Ui, (name, hint): (&str, &str), contents: impl FnOnce(&mut Ui)) -> bool {
    row(ui, name, hint, |ui| {
        ui.allocate_ui(egui::vec2((ui.available_width() - 32.0).max(20.0), 22.0), contents);
        !ui.button("×").accessible_name("Remove").on_hover_text("Remove").clicked()
    })
}

pub fn filters(ui: &mut Ui, particles: &ParticleModel, columns: &[(String, ColumnSummary)], filters: &mut Vec<Filter>) {
    let one = |ui: &mut Ui, filter: &mut Filter| {
        let (mut name, names) = (filter.column.clone(), particles.column_names());
        let is_kept = removable(ui, ("Filter on", "Only the particles that pass every filter are drawn"), |ui| {
            widgets::drop_down(
                ui,
                &mut name,
                &filter.column,
                names.into_iter().map(|it| (it.to_owned(), it.to_owned())),
            );
        });
        if name != filter.column {
            *filter = Filter { column: name, ..Filter::default() };
        }
        match columns.iter().find(|(name, _)| name.eq_ignore_ascii_case(&filter.column)).map(|(_, contents)| contents) {
            Some(ColumnSummary::Labels(labels)) if labels.len() <= MOST_LABELS => ticks(ui, labels, filter),
            Some(ColumnSummary::Range(Some(ends))) => limits(ui, *ends, filter),
            _ => words(ui, filter),
        }
        is_kept
    };
    if list(ui, filters, "Add a filter", one) {
        filters.push(Filter { column: "type".to_owned(), ..Filter::default() });
    }
}

fn ticks(ui: &mut Ui, labels: &[(String, usize)], filter: &mut Filter) {
    let is_among = |words: &[String], label: &str| words.iter().any(|word| word.eq_ignore_ascii_case(label));
    let passes =
        |label: &str| (filter.only.is_empty() || is_among(&filter.only, label)) && !is_among(&filter.not, label);
    let before = Vec::from_iter(labels.iter().map(|(label, _)| passes(label)));
    let mut ticked = before.clone();
    ui.horizontal_wrapped(|ui| {
        for ((label, count), is_ticked) in labels.iter().zip(&mut ticked) {
            ui.checkbox(is_ticked, format!("{label} ({})", indicatif::HumanCount(*count as u64)));
        }
    });
    if ticked != before {
        let unticked = labels.iter().zip(ticked).filter(|(_, is_ticked)| !is_ticked);
        (filter.only, filter.not) = (Vec::new(), unticked.map(|((label, _), _)| label.clone()).collect());
    }
}

fn limits(ui: &mut Ui, [least, most]: [f64; 2], filter: &mut Filter) {
    let range = least..=if most > least { most } else { least + 1.0 };
    knob("At least", "The least value kept", range.clone()).show_optional(ui, &mut filter.min, least);
    knob("At most", "The greatest value kept", range).show_optional(ui, &mut filter.max, most);
    words(ui, filter);
}

fn words(ui: &mut Ui, filter: &mut Filter) {
    row(ui, "Only", "The only values kept, with commas between them", |ui| widgets::words(ui, &mut filter.only));
    row(ui, "Not", "Values left out, with commas between them", |ui| widgets::words(ui, &mut filter.not));
}

pub fn slices(ui: &mut Ui, particles: &ParticleModel, slices: &mut Vec<Slice>) {
    let bounds = particles.bounds();
    let step = bounds.diagonal().max(1e-30) / 1000.0;
    let one = |ui: &mut Ui, slice: &mut Slice| {
        let is_kept = removable(ui, ("Cut away", "The side that is removed"), |ui| {
            let sides = [(DVec3::X, "X"), (DVec3::Y, "Y"), (DVec3::Z, "Z"), (0.0 - slice.normal + 0.0, "Flip")];
            let buttons = sides.map(|(side, name)| (side, name, name != "Flip" && side == slice.normal.abs()));
            slice.normal = widgets::buttons(ui, buttons).unwrap_or(slice.normal);
        });
        let normal = slice.normal.normalize();
        let mut offset = slice.point.dot(normal);
        if knob("Position", "Slides the plane along its normal", bounds.span_along(normal)).show(ui, &mut offset) {
            slice.point = tidy(slice.point + normal * (offset - slice.point.dot(normal)), step / 100.0);
        }
        widgets::vector(ui, "Normal", "Points to what is removed", &mut slice.normal, 0.005);
        widgets::vector(ui, "Point", "A point in the plane, in the file's coordinates", &mut slice.point, step);
        is_kept
    };
    if list(ui, slices, "Add a slice", one) {
        slices.push(Slice { point: tidy(bounds.center(), step), normal: DVec3::AXES[bounds.size().max_position()] });
    }
}

pub fn cell(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    let Some(cell) = particles.cell() else { return widgets::note(ui, "The file gives no cell.") };
    widgets::switch(ui, "Draw the cell", "Its edges, as thin rods", &mut options.cell);
    widgets::switch(ui, "Wrap into the cell", "Moves each particle to its image inside", &mut options.wrap);
    let names = ("Periodic", "Along which edges the cell repeats; as the file says unless ticked");
    widgets::optional(ui, names, &mut options.periodic, cell.periodic, |ui, edges| {
        edges.iter_mut().zip(["a", "b", "c"]).for_each(|(repeats, edge)| drop(ui.checkbox(repeats, edge)));
    });
    row(ui, "Copies", "Along each edge of the cell", |ui| {
        widgets::numbers(ui, ("Copies", ["a", "b", "c"]), &mut options.replicate, 0.01)
    });
    options.replicate = options.replicate.map(|copies| copies.max(1));
}
