//! A scene's list of lights.

use super::limits;
use crate::data::Light;
use crate::error::Invalid;

/// A scene's lights. By default they are a rig that follows the camera; any list replaces it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lights {
    listed: Option<Vec<Light>>,
}

impl Lights {
    /// No light at all.
    pub fn none() -> Self {
        Self { listed: Some(Vec::new()) }
    }

    /// Exactly these lights.
    pub fn list(lights: impl IntoIterator<Item = Light>) -> Result<Self, Invalid> {
        let mut list = Self::none();
        lights.into_iter().try_for_each(|light| list.add(light).map(drop))?;
        Ok(list)
    }

    /// Whether the scene is lit by the rig that follows the camera.
    pub fn follow_camera(&self) -> bool {
        self.listed.is_none()
    }

    /// The listed lights; the rig's are not among them.
    pub fn as_slice(&self) -> &[Light] {
        self.listed.as_deref().unwrap_or_default()
    }

    /// The number of listed lights.
    pub fn count(&self) -> usize {
        self.as_slice().len()
    }

    /// One light.
    pub fn get(&self, index: usize) -> Option<&Light> {
        self.as_slice().get(index)
    }

    /// One light, to change.
    pub fn get_mut(&mut self, index: usize) -> Option<&mut Light> {
        self.listed.as_mut()?.get_mut(index)
    }

    /// Adds a light and returns its index.
    pub fn add(&mut self, light: Light) -> Result<usize, Invalid> {
        let index = self.count();
        if index == limits::LIGHTS {
            return Err(Invalid::new("lights", format!("can hold at most {} lights", limits::LIGHTS)));
        }
        self.listed.get_or_insert_default().push(light);
        Ok(index)
    }

    /// Takes a light out, if there is one at `index`.
    pub fn remove(&mut self, index: usize) -> Option<Light> {
        self.listed.as_mut().filter(|lights| index < lights.len()).map(|lights| lights.remove(index))
    }

    /// Leaves just the one default light.
    pub fn reset(&mut self) {
        self.listed = Some(vec![Light::default()]);
    }
}
