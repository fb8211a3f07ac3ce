//! The cell and its periodic images, and the biological assembly.

use egui::Ui;

use super::MODEL;
use crate::assets::ParticleModel;
use crate::scene::ParticleOptions;
use crate::viewer::ui::widgets::{self, Choice};

const EDGES: [&str; 3] = ["a", "b", "c"];
const NO_ASSEMBLY: &str = "None";

pub fn show(ui: &mut Ui, particles: &ParticleModel, options: &mut ParticleOptions) {
    let assemblies = &particles.styled.particles().assemblies;
    widgets::row(ui, &MODEL.key("assembly", "One of the file's biological assemblies"), |ui| {
        let shown = options.assembly.clone().unwrap_or_else(|| NO_ASSEMBLY.to_owned());
        let listed = assemblies.iter().map(|assembly| Choice::new(Some(assembly.name.clone()), &assembly.name));
        widgets::drop_down(
            ui,
            &mut options.assembly,
            &shown,
            [Choice::new(None, NO_ASSEMBLY)].into_iter().chain(listed),
        );
    });
    let Some(cell) = particles.cell() else { return widgets::note(ui, "The file gives no cell.") };
    widgets::switch(ui, &MODEL.key("cell", "Draws the cell's edges"), &mut options.cell);
    widgets::switch(ui, &MODEL.key("wrap", "Moves each particle to its image inside the cell"), &mut options.wrap);
    let key = MODEL.key("boundary", "Repeats the atoms on the cell's faces, and completes molecules");
    widgets::switch(ui, &key, &mut options.boundary);

    let key = MODEL.key("periodic", "Along which edges the cell repeats; as the file says unless ticked");
    widgets::optional(ui, &key, &mut options.periodic, cell.periodic, |ui, periodic| {
        for (is_periodic, edge) in periodic.iter_mut().zip(EDGES) {
            ui.checkbox(is_periodic, edge);
        }
    });
    let key = MODEL.key("replicate", "Copies along each edge of the cell");
    widgets::row(ui, &key, |ui| widgets::numbers(ui, &key, EDGES, &mut options.replicate, 0.01));
    options.replicate = options.replicate.map(|copies| copies.max(1));
}
