//! Scene files in and out.
//!
//! `keys` lists what each table holds, `field` and `record` map values and tables to TOML, and `edit` saves changes.

mod choices;
mod data;
mod edit;
mod embedded;
mod error;
mod field;
mod in_memory;
mod keys;
mod node;
mod overrides;
mod paths;
mod pieces;
mod presets;
mod record;
mod source_text;
mod text;

use std::path::{Path, PathBuf};

pub(crate) use choices::StatedKeys;
pub(crate) use embedded::{PNG_KEYWORD, PngTexts};
use keys::root;
pub use overrides::Override;
pub use presets::Preset;
pub(crate) use source_text::{SourceText, TextOrigin};
use text::Text;

use super::{AssetRoot, Scene};
use crate::error::Error;
use crate::io::{AtomicFile, SharedStorage, refusal};

impl Scene {
    /// Reads a scene file, or the scene that a PNG carries. [`Source::open`](crate::scene::Source::open) also takes data files, presets and
    /// overrides, and loads the models.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let origin = TextOrigin::of_file(path).unwrap_or(TextOrigin::SceneFile(path));
        SourceText::open(origin, &SharedStorage::DISK, &AssetRoot::default())?.read_settings(&[])
    }

    /// Reads the text of a scene file. Its paths stay as they are spelt.
    ///
    /// ```
    /// let scene = raylume::Scene::from_toml("[[spheres]]\ncenter = [0, 1, 0]\nradius = 1\nmaterial = \"glass\"")?;
    /// assert_eq!(raylume::Scene::from_toml(&scene.to_toml())?, scene);
    /// # Ok::<(), raylume::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Text::new("scene", text).read(&[])
    }

    /// The text of a scene file, with defaults left out and paths as they stand.
    ///
    /// Data in memory is written as `{ in_memory = true }`, which reading refuses with the reason.
    pub fn to_toml(&self) -> String {
        root::write(self)
    }

    /// The files that its models and its sky map are read from.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        paths::list(self)
    }

    /// A JSON Schema of scene files, with which editors complete and check them.
    pub fn json_schema() -> String {
        format!("{:#}", root::schema())
    }

    /// Writes a scene file, whole or not at all, with its paths relative to the new place. Returns the text.
    ///
    /// `template` is the text that the scene was read from. Its comments and order are kept, and so is the spelling
    /// of every value that has not changed. A scene that holds data in memory, or names files of another storage
    /// than the disk, cannot be saved.
    pub fn save(&self, path: impl AsRef<Path>, template: Option<&str>) -> Result<String, Error> {
        let path = path.as_ref();
        self.validate()?;
        self.require_only_files()?;
        if self.storage != SharedStorage::DISK && !paths::list(self).is_empty() {
            let source =
                refusal("the scene names files that are not on disk, so a scene file there could not find them");
            return Err(Error::Write { path: path.to_owned(), source });
        }
        let file = AtomicFile::create(path)?;
        let earlier = template.and_then(|text| Some((Text::new("", text), Self::from_toml(text).ok()?)));
        let spellings: Vec<_> = earlier.iter().flat_map(|(_, scene)| paths::list(scene)).collect();
        let mut scene = self.clone();
        paths::respell(&mut scene, path, &spellings)
            .map_err(|source| Error::Write { path: path.to_owned(), source })?;
        // Values that no key spells, such as a PBR material's `shininess`, are not expected back.
        let scene = Self::from_toml(&scene.to_toml()).unwrap_or(scene);
        let updated = earlier.and_then(|(text, earlier)| edit::update(&text.text, &earlier, &scene));
        let text = updated.unwrap_or_else(|| scene.to_toml());
        file.commit_bytes(text.as_bytes()).map(|()| text)
    }
}
