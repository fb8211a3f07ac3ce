//! How an object or a model names its material.

use crate::data::Material;

/// An object's material.
#[derive(Clone, Debug, PartialEq)]
pub enum MaterialRef {
    /// One of [`Scene::materials`](super::Scene::materials), or else a preset.
    Named(String),
    /// The object's own.
    Inline(Material),
}

impl From<Material> for MaterialRef {
    fn from(material: Material) -> Self {
        Self::Inline(material)
    }
}

impl From<&str> for MaterialRef {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}
