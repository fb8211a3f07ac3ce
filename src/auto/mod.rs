//! The automatic set-up: a camera, lights, exposure and style that suit a model.

mod element_colors;
mod floor;
mod lamps;
mod macromolecule;
mod materials;
mod molecule;
mod particles;
mod studio;

use crate::assets::{Assets, ModelData};
use crate::scene::Scene;

impl Assets {
    /// Gives `scene` the camera, sky and settings that suit its first model, as a bare data file gets them.
    pub fn set_up(&self, scene: &mut Scene) {
        scene.render.shadow_floor = 0.0;
        scene.camera.focus_near = true;
        match self.models.first().map(|model| &model.source) {
            Some(ModelData::Particles(particles)) => particles.set_up(scene),
            Some(ModelData::Meshes(meshes, _)) => studio::set_up(meshes, self, scene),
            None => {}
        }
    }

    /// Writes into `scene` the choices that its models' data made, so that they stay the same in other frames.
    pub fn freeze(&self, scene: &mut Scene) {
        for (model, loaded) in scene.models.iter_mut().zip(&self.models) {
            if let Some(particles) = loaded.particles() {
                model.particles = particles.frozen_options();
            }
        }
    }
}
