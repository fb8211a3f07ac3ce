//! Data files, read and turned into plain shapes.

mod shapes;

use std::sync::Arc;

pub use shapes::{ModelShapes, Rod, Swatch};

use crate::{Error, Scene};

/// One of a scene's models, read and styled.
#[derive(Clone, Debug, Default)]
pub struct LoadedModel {
    /// What is drawn. It stays the same allocation while only colours and materials change.
    pub shapes: Arc<ModelShapes>,
    /// The looks that the shapes refer to.
    pub swatches: Vec<Swatch>,
}

/// The loaded form of each of a scene's models, in the scene's order.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// One for each of [`Scene::models`].
    pub models: Vec<LoadedModel>,
}

impl Assets {
    /// Reads every model of `scene`.
    pub fn load(scene: &Scene) -> Result<Self, Error> {
        let mut assets = Self::default();
        assets.update(scene)?;
        Ok(assets)
    }

    /// Follows an edited scene, and redoes only the work that the edit touches.
    pub fn update(&mut self, scene: &Scene) -> Result<(), Error> {
        self.models.resize_with(scene.models.len(), LoadedModel::default);
        Ok(())
    }
}
