//! The list of a model's representations.

use egui::Ui;

use super::filters::removable_row;
use super::{RepresentationPage, annotations, appearance, molecules, types};
use crate::assets::ParticleModel;
use crate::scene::{ParticleOptions, ParticleStyle, RepresentationOptions};
use crate::viewer::ui::widgets::{self, SceneTable, caption};

pub const SHOW: SceneTable = SceneTable::Array("models.show");

/// `materials` are the names of the scene's materials.
pub fn show(ui: &mut Ui, particles: &ParticleModel, materials: &[String], options: &mut ParticleOptions) {
    let mut removed = None;
    for index in 0..options.show.len() {
        ui.push_id(index, |ui| {
            let title = caption(format!("Number {}", index + 1), "Its keys are one [[models.show]] table");
            if !removable_row(ui, &title, |ui| ui.set_min_width(ui.available_width())) {
                removed = Some(index);
            }
            let page = RepresentationPage::new(particles, Some(index));
            options.edit_representation(Some(index), |own| {
                appearance::style(ui, &page, own);
                appearance::color(ui, &page, own);
                molecules::representation(ui, &page, own);
                annotations::legend(ui, Some(index), own);
            });
            types::opacity(ui, SHOW, &mut options.show[index].opacity);
            types::material(ui, SHOW, materials, &mut options.show[index].material);
        });
        ui.separator();
    }
    removed.into_iter().for_each(|index| _ = options.show.remove(index));
    let automatic = &particles.styled.options.show;
    if options.show.is_empty() && !automatic.is_empty() && ui.button("Edit the automatic ones").clicked() {
        write_out(particles, options);
    }
    if ui.button("Add a representation").clicked() {
        let sticks = RepresentationOptions { style: Some(ParticleStyle::Sticks), ..RepresentationOptions::default() };
        add(particles, options, sticks);
    }
    if options.show.is_empty() {
        widgets::note(ui, "Or click an atom, and show its residue.");
    }
}

/// Adds a representation to what `particles` shows now. An automatic style would give way to it, so it is written out.
pub fn add(particles: &ParticleModel, options: &mut ParticleOptions, representation: RepresentationOptions) {
    write_out(particles, options);
    options.show.push(representation);
}

/// Replaces an automatic style by what it stands for, which for a protein is a list of representations.
fn write_out(particles: &ParticleModel, options: &mut ParticleOptions) {
    if options.show.is_empty() && options.style == ParticleStyle::Auto {
        options.show.clone_from(&particles.styled.options.show);
        if options.show.is_empty() {
            options.style = particles.representations[0].built.style;
        } else {
            options.select = None;
        }
    }
}
