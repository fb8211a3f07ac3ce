//! What the editor knows of its models' data.

use std::sync::Arc;

use super::{Editor, Selection, Tab, Tool};
use crate::assets::{LoadedModel, ModelData, ParticleModel};

impl Editor {
    /// A model's data, once the picture shows that model.
    pub fn loaded(&self, model: usize) -> Option<&LoadedModel> {
        let stage = self.stage.as_ref()?;
        (stage.scene.models.get(model)?.source == self.scene().models.get(model)?.source)
            .then(|| &stage.assets.models[model])
    }

    pub fn particles(&self, model: usize) -> Option<&Arc<ParticleModel>> {
        if let ModelData::Particles(particles) = &self.loaded(model)?.source { Some(particles) } else { None }
    }

    pub fn has_own_lights(&self, model: usize) -> bool {
        self.loaded(model).and_then(LoadedModel::meshes).is_some_and(|meshes| !meshes.lights.is_empty())
    }

    /// The model that the Atoms page and the timeline are about: the selected particle file, or else the first.
    pub fn particle_model(&self) -> Option<usize> {
        let selected = if let Some(Selection::Model(index)) = self.selection { Some(index) } else { None };
        selected.into_iter().chain(0..self.scene().models.len()).find(|&index| self.particles(index).is_some())
    }

    /// The selection, if it has handles. A click on an atom asks about the atom, so only the Objects page moves those.
    pub fn movable(&self) -> Option<Selection> {
        let is_atoms =
            |selection: &Selection| matches!(*selection, Selection::Model(index) if self.particles(index).is_some());
        self.selection
            .filter(|selection| self.tool == Tool::Select && (self.tab == Tab::Objects || !is_atoms(selection)))
    }

    /// Shows another frame. Automatic framing ends, so that the camera holds still.
    pub fn go_to_frame(&mut self, model: usize, frame: u32) {
        let frame = i32::try_from(frame).unwrap_or(i32::MAX);
        if self.scene().models.get(model).is_some_and(|model| model.particles.frame != frame) {
            self.pin_camera();
            self.document.look_at_frame(model, frame);
        }
    }
}
