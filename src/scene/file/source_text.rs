//! A scene's text together with its origin, which tells where the files that it names lie.

use std::path::Path;

use super::text::Text;
use super::{Override, PngTexts, Preset, StatedKeys, embedded, paths};
use crate::error::{Error, Invalid};
use crate::io::{SharedStorage, folder, has_extension, pattern};
use crate::scene::{AssetRoot, Scene};

/// Where a scene's text is.
#[derive(Clone, Copy)]
pub(crate) enum TextOrigin<'a> {
    Preset(Preset),
    SceneFile(&'a Path),
    Png(&'a Path),
}

impl<'a> TextOrigin<'a> {
    /// What a file's name says that it is, if that is a scene file or a PNG.
    pub fn of_file(path: &'a Path) -> Option<Self> {
        let kinds = [("toml", Self::SceneFile(path)), ("png", Self::Png(path))];
        kinds.into_iter().find(|(extension, _)| has_extension(path, extension)).map(|(_, origin)| origin)
    }
}

/// A scene's text, which can be read again and again with different overrides.
pub(crate) struct SourceText<'a> {
    text: Text,
    origin: TextOrigin<'a>,
    storage: &'a SharedStorage,
    asset_root: &'a AssetRoot,
}

impl<'a> SourceText<'a> {
    pub fn open(origin: TextOrigin<'a>, storage: &'a SharedStorage, asset_root: &'a AssetRoot) -> Result<Self, Error> {
        let text = match origin {
            TextOrigin::Preset(preset) => Text::new(format!("preset {}", preset.name), preset.text),
            TextOrigin::SceneFile(path) => Text::from_file(storage, path)?,
            TextOrigin::Png(path) => PngTexts::read(storage, path)?.scene_text()?,
        };
        Ok(Self { text, origin, storage, asset_root })
    }

    /// The scene, with paths that the storage can open. It fails if a model's file is missing or out of bounds.
    pub fn read(&self, overrides: &[Override]) -> Result<Scene, Error> {
        let scene = self.read_settings(overrides)?;
        self.require_files(&scene)?;
        Ok(scene)
    }

    /// Like [`SourceText::read`], but its files need not exist.
    pub fn read_settings(&self, overrides: &[Override]) -> Result<Scene, Error> {
        let mut scene = self.text.read(overrides)?;
        scene.asset_root = self.asset_root.clone();
        scene.storage = self.storage.clone();
        self.locate_files(&mut scene, overrides)?;
        Ok(scene)
    }

    /// Makes an error about a key point at the override that caused it, or else at its place in the text.
    pub fn blame(&self, error: Error, overrides: &[Override]) -> Error {
        if let Error::Invalid(error) = &error { self.text.blame(error, overrides) } else { error }
    }

    pub fn stated_keys(&self, overrides: &[Override]) -> Result<StatedKeys, Error> {
        StatedKeys::new(&self.text, overrides)
    }

    pub fn into_string(self) -> String {
        self.text.text
    }

    fn locate_files(&self, scene: &mut Scene, overrides: &[Override]) -> Result<(), Invalid> {
        let is_confined = *self.asset_root != AssetRoot::default();
        match self.origin {
            TextOrigin::Preset(_) => {}
            TextOrigin::SceneFile(path) => {
                if is_confined {
                    paths::confine(scene, path, overrides)?;
                }
                paths::resolve(scene, path);
            }
            TextOrigin::Png(path) if is_confined => {
                let own_folder = self.storage.real_path(folder(path)).unwrap_or_else(|_| folder(path).into());
                embedded::find_files(scene, &[&own_folder], overrides);
                paths::confine(scene, path, overrides)?;
            }
            TextOrigin::Png(path) => embedded::find_files(scene, &[folder(path), Path::new(".")], overrides),
        }
        Ok(())
    }

    /// A missing model is the text's fault, so it is reported at its line there.
    fn require_files(&self, scene: &Scene) -> Result<(), Invalid> {
        let cure = match self.origin {
            TextOrigin::Preset(_) => "paths start from the current folder",
            TextOrigin::SceneFile(_) => "paths start from the scene file's folder",
            TextOrigin::Png(_) => "a picture does not carry its data, so put that beside it",
        };
        for (index, model) in scene.models.iter().enumerate() {
            for (key, path) in [("file", model.source.path()), ("topology", model.topology.as_deref())] {
                if let Some(path) = path.filter(|path| pattern::is_missing(self.storage, path)) {
                    let reason = format!("names a file that does not exist: {}; {cure}", path.display());
                    return Err(Invalid::new(key, reason).under(index).under("models"));
                }
            }
        }
        Ok(())
    }
}
