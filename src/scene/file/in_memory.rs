//! Data in memory, which a scene can hold and a scene file cannot.

use std::fmt::Display;
use std::path::PathBuf;

use super::data::{Data, Entry};
use super::field::Field;
use super::node::{Node, refuse};
use super::text::Text;
use super::{Override, paths};
use crate::error::{Error, Invalid};
use crate::scene::{ModelSource, Scene, SkySource};

const MARKER_KEY: &str = "in_memory";

/// What is written in the place of a file's name: `{ in_memory = true }`.
pub(super) fn marker() -> Data {
    Data::Table(vec![Entry::given(MARKER_KEY, true.write())])
}

/// Fails if `node` is the [`marker`].
pub(super) fn refuse_marker(node: Node<'_>) -> Result<(), Invalid> {
    let reason = "stands for data that a program held in memory; write that data to a file, and name the file here";
    node.child(MARKER_KEY).map_or(Ok(()), |_| Err(refuse(reason)))
}

impl Scene {
    /// Fails, naming the key, if the scene holds data that no scene file could name.
    pub(super) fn require_only_files(&self) -> Result<(), Invalid> {
        let reason = "is data in memory, which a scene file cannot hold; write it to a file, and name that";
        if let Some(index) = self.models.iter().position(|model| model.source.path().is_none()) {
            return Err(Invalid::new("file", reason).under(index).under("models"));
        }
        match self.sky.map {
            Some(SkySource::Map(_)) => Err(Invalid::new("map", reason).under("sky")),
            _ => Ok(()),
        }
    }

    /// A copy with `overrides` applied in order. Data in memory stays, unless an override replaces it.
    pub fn with_overrides(&self, overrides: &[Override]) -> Result<Self, Error> {
        // Overrides change a scene's text, in which data in memory goes by a placeholder.
        let mut named = self.clone();
        for (index, model) in named.models.iter_mut().enumerate().filter(|(_, model)| model.source.path().is_none()) {
            model.source = ModelSource::File(placeholder(index));
        }
        if let Some(map @ SkySource::Map(_)) = &mut named.sky.map {
            *map = SkySource::File(placeholder("sky"));
        }
        let mut changed = Text::new("the automatic scene", &named.to_toml()).read(overrides)?;
        changed.asset_root = self.asset_root.clone();
        changed.storage = self.storage.clone();
        // TOML cannot spell a path that is not UTF-8.
        for (mut path, original) in paths::all(&mut changed).zip(paths::list(&named)) {
            if path.to_string_lossy() == original.to_string_lossy() {
                *path = original;
            }
        }
        for (index, (model, original)) in changed.models.iter_mut().zip(&self.models).enumerate() {
            if model.source == ModelSource::File(placeholder(index)) {
                model.source = original.source.clone();
            }
        }
        if changed.sky.map == Some(SkySource::File(placeholder("sky"))) {
            changed.sky.map.clone_from(&self.sky.map);
        }
        Ok(changed)
    }
}

/// No file's name holds a NUL.
fn placeholder(owner: impl Display) -> PathBuf {
    format!("\0{owner}").into()
}
