//! Bonds, labels, and what keeps molecules whole and still.

use egui::{DragValue, TextEdit, Ui};

use super::filters::removable_row;
use super::{MODEL, RepresentationPage, round_length, selection_field};
use crate::assets::ParticleModel;
use crate::data::particles::limits::CUTOFFS;
use crate::represent::styles;
use crate::scene::{ParticleOptions, Switch};
use crate::viewer::ui::widgets::{self, Caption, caption, slider};

/// The keys that each representation has.
pub fn representation(ui: &mut Ui, page: &RepresentationPage<'_>, options: &mut ParticleOptions) {
    let table = page.table;
    if styles::has_bonds(page.shown.built.style) {
        let key = table.key("bond_orders", "Draws double, triple and aromatic bonds as such");
        widgets::switch(ui, &key, &mut options.bond_orders);
        let key = table.key("hydrogen_bonds", "Dashes among the atoms shown, where one end is in this selection");
        switched_selection(ui, &key, &mut options.hydrogen_bonds, || "all");
    }
    let key = table.key("labels", "atoms, residues, or a text with columns in braces, such as {resname}{resid}");
    widgets::row(ui, &key, |ui| {
        // Half a column's name would be an error, so the text is taken when the field is left.
        let id = ui.make_persistent_id("labels");
        let mut text = ui.data_mut(|data| data.remove_temp(id)).or_else(|| options.labels.clone()).unwrap_or_default();
        let field = ui.add(TextEdit::singleline(&mut text).id(id).hint_text("none").desired_width(f32::INFINITY));
        if field.has_focus() {
            ui.data_mut(|data| _ = data.insert_temp(id, text));
        } else if field.lost_focus() {
            options.labels = Some(text).filter(|text| !text.is_empty());
        }
    });
    let key = table.key("label_size", "Of the labels' text, as a fraction of the picture's height");
    slider(key, 0.01..=0.08).percent().show(ui, &mut options.label_size);
}

/// The keys of the whole model.
pub fn model(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    widgets::switch(ui, &MODEL.key("whole", "Joins the molecules that the cell's faces cut"), &mut options.whole);
    let has_backbone = || particles.styled.frame.residues().classes.iter().any(|class| class.is_polymer());
    let key = MODEL.key("align", "Fits each frame to the first, on the atoms of this selection");
    switched_selection(ui, &key, &mut options.align, || if has_backbone() { "backbone" } else { "all" });
    cutoffs(ui, particles, options);
}

/// A tick box, and under it the selection, which is `usual` at first.
fn switched_selection(ui: &mut Ui, key: &Caption, switch: &mut Switch<String>, usual: impl FnOnce() -> &'static str) {
    let mut is_on = matches!(switch, Switch::On(_));
    if widgets::switch(ui, key, &mut is_on) {
        *switch = if is_on { Switch::On(usual().to_owned()) } else { Switch::Off };
    }
    if let Switch::On(text) = switch {
        let mut selection = Some(text.clone());
        ui.push_id(&key.label, |ui| selection_field::show(ui, &caption("Of atoms", "A selection"), &mut selection));
        *text = selection.unwrap_or_else(|| "all".to_owned());
    }
}

fn cutoffs(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    /// A list of every pair of more types than this would be too long to use.
    const MAX_TYPES: usize = 24;
    let usual = round_length(particles.cutoff_by_spacing());
    let types = &particles.type_names()[..particles.type_names().len().min(MAX_TYPES)];
    let pairs = (0..types.len()).flat_map(|a| (a..types.len()).map(move |b| format!("{}-{}", types[a], types[b])));
    let unused = pairs.filter(|pair| !options.cutoffs.contains_key(pair) && options.cutoffs.len() < CUTOFFS);
    let choices = Vec::from_iter(unused.map(|pair| widgets::Choice::new(Some(pair.clone()), pair)));
    let mut added = None;
    let key = MODEL.key("cutoffs", "Bonds only these pairs of types, each within its own distance");
    widgets::row(ui, &key, |ui| widgets::drop_down(ui, &mut added, "Add a pair", choices));
    options.cutoffs.extend(added.map(|pair| (pair, usual)));
    options.cutoffs.retain(|pair, length| {
        removable_row(ui, &caption(pair.clone(), "The longest bond between the two"), |ui| {
            ui.add(
                DragValue::new(length)
                    .speed(usual / 200.0)
                    .range(usual / 100.0..=f64::MAX)
                    .clamp_existing_to_range(false),
            );
        })
    });
}
