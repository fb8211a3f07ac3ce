//! The list of a volume's isosurfaces.

use egui::Ui;

use super::filters::{list, removable_row};
use super::types;
use crate::assets::ParticleModel;
use crate::data::Grid;
use crate::math::Color;
use crate::scene::Isosurface;
use crate::viewer::ui::widgets::{self, Choice, SceneTable, slider};

const ISOSURFACE: SceneTable = SceneTable::Array("models.isosurfaces");

/// The automatic surfaces are listed as if the scene gave them, and are written into it at the first change.
pub fn show(ui: &mut Ui, particles: &ParticleModel, materials: &[String], listed: &mut Option<Vec<Isosurface>>) {
    let grids = particles.grids();
    let drawn = Vec::from_iter(particles.isosurfaces.iter().map(|surface| surface.options.clone()));
    let before = listed.clone().unwrap_or_else(|| drawn.clone());
    let mut surfaces = before.clone();
    list(ui, &mut surfaces, |ui, surface| {
        let is_kept = grid_row(ui, grids, surface);
        let in_use = drawn
            .iter()
            .find(|it| it.grid == surface.grid && surface.level.is_none_or(|level| it.level == Some(level)));
        let [least, greatest] = grids.get(surface.grid as usize).map_or([0.0, 1.0], Grid::range).map(f64::from);
        let level = in_use.and_then(|it| it.level).unwrap_or(least.midpoint(greatest));
        let key = ISOSURFACE.key("level", "In the file's own numbers; unticked, it suits the data");
        slider(key, least..=greatest.max(least.next_up())).show_optional(ui, &mut surface.level, level);
        let key = ISOSURFACE.key("color", "Unticked, it tells the level's sign");
        let color = in_use.and_then(|it| it.color).unwrap_or(Color::WHITE);
        widgets::optional(ui, &key, &mut surface.color, color, |ui, color| widgets::color_controls(ui, &key, color));
        types::opacity(ui, ISOSURFACE, &mut surface.opacity);
        types::material(ui, ISOSURFACE, materials, &mut surface.material);
        is_kept
    });
    if ui.button("Add an isosurface").clicked() {
        surfaces.push(Isosurface::default());
    }
    if surfaces != before {
        *listed = Some(surfaces);
    }
}

/// Returns whether the surface stays.
fn grid_row(ui: &mut Ui, grids: &[Grid], surface: &mut Isosurface) -> bool {
    let label = |index: u32| format!("{index} {}", grids.get(index as usize).map_or("", |grid| &grid.name));
    let before = surface.grid;
    let is_kept = removable_row(ui, &ISOSURFACE.key("grid", "Which of the file's grids, counted from 0"), |ui| {
        let choices = (0..grids.len() as u32).map(|index| Choice::new(index, label(index)));
        widgets::drop_down(ui, &mut surface.grid, &label(before), choices);
    });
    if surface.grid != before {
        surface.level = None;
    }
    is_kept
}
