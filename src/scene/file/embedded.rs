//! A scene as a PNG carries it.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use png::text_metadata::ITXtChunk;

use super::text::Text;
use super::{Override, paths};
use crate::error::{Error, hint};
use crate::io::{STDIN, SharedStorage, located, pattern, refusal};
use crate::scene::Scene;
use crate::scene::limits::{EMBEDDED_BYTES, EMBEDDED_OBJECTS};

/// The name of the text chunk that holds the scene.
pub(crate) const PNG_KEYWORD: &str = "raylume:scene";
/// The most that is held of a PNG which comes through a pipe.
const PIPED_PNG_BYTES: usize = 1 << 30;
/// Stands in for a scene that is past the limits.
const TOO_LARGE: &str = "# The scene is too large to carry.\n";
/// Stands in for a scene that holds data in memory.
const IN_MEMORY: &str = "# The scene held data in memory, which a picture cannot carry.\n";

impl Scene {
    /// The text that a PNG carries.
    pub(crate) fn to_embedded(&self) -> String {
        if self.require_only_files().is_err() {
            return IN_MEMORY.to_owned();
        }
        let text = (self.objects.len() <= EMBEDDED_OBJECTS).then(|| {
            let mut scene = self.clone();
            drop_folders(&mut scene);
            scene.to_toml()
        });
        text.filter(|text| text.len() <= EMBEDDED_BYTES).unwrap_or_else(|| TOO_LARGE.to_owned())
    }

    /// Reads the scene that a PNG carries, and applies `overrides`.
    ///
    /// Each file that it names is taken to be in the first of `folders` that has it, or else in the last.
    pub fn from_png(picture: &Path, folders: &[&Path], overrides: &[Override]) -> Result<Self, Error> {
        PngTexts::read(&SharedStorage::DISK, picture)?.scene(folders, overrides)
    }
}

/// The text chunks of a PNG.
pub(crate) struct PngTexts<'a> {
    storage: &'a SharedStorage,
    picture: &'a Path,
    chunks: Vec<ITXtChunk>,
}

impl<'a> PngTexts<'a> {
    pub fn read(storage: &'a SharedStorage, picture: &'a Path) -> Result<Self, Error> {
        let file = storage.open(picture).and_then(|stream| stream.seekable(PIPED_PNG_BYTES));
        let file = file.map_err(|source| Error::Read { path: picture.to_owned(), source })?;
        let reader = png::Decoder::new(file).read_info().map_err(|error| broken(picture, error))?;
        Ok(Self { storage, picture, chunks: reader.info().utf8_text.clone() })
    }

    /// The text of that name, if there is one.
    pub fn get(&self, keyword: &str) -> Result<Option<String>, Error> {
        let chunk = self.chunks.iter().find(|chunk| chunk.keyword == keyword).cloned();
        let text =
            chunk.map(|mut chunk| chunk.decompress_text_with_limit(EMBEDDED_BYTES).and_then(|()| chunk.get_text()));
        text.transpose().map_err(|error| broken(self.picture, error))
    }

    /// As [`Scene::from_png`] describes it.
    pub fn scene(&self, folders: &[&Path], overrides: &[Override]) -> Result<Scene, Error> {
        let mut scene = self.scene_text()?.read(overrides)?;
        scene.storage = self.storage.clone();
        find_files(&mut scene, folders, overrides);
        Ok(scene)
    }

    pub(super) fn scene_text(&self) -> Result<Text, Error> {
        let refuse = |reason: &str| Error::Read { path: self.picture.to_owned(), source: refusal(reason) };
        let text = self.get(PNG_KEYWORD)?.ok_or_else(|| {
            refuse(&format!("it carries no scene: it is not Raylume's, {}, or has been edited", hint::WITHOUT_METADATA))
        })?;
        if text == TOO_LARGE {
            return Err(refuse("its scene was too large for a picture to carry; use the scene file itself"));
        }
        if text == IN_MEMORY {
            return Err(refuse("it carries no scene: a program drew it from data in memory, which is in no file"));
        }
        Ok(Text::new(format!("the scene in {}", self.picture.display()), &text))
    }
}

fn broken(picture: &Path, error: png::DecodingError) -> Error {
    Error::Read { path: picture.to_owned(), source: refusal(format!("it is not a sound PNG file: {error}")) }
}

/// Folders are private, so a path keeps only its file's name, and the folders that tell it from others of that name.
fn drop_folders(scene: &mut Scene) {
    let mut namesakes = HashMap::<_, HashSet<_>>::new();
    for mut path in paths::all(scene) {
        *path = located(&path);
        namesakes.entry(name_of(&path)).or_default().insert(path.clone());
    }
    for mut path in paths::all(scene) {
        let is_shared = |folder: &&Path| namesakes[&name_of(&path)].iter().all(|other| other.starts_with(folder));
        let below_shared = path.ancestors().skip(1).find(is_shared).and_then(|folder| path.strip_prefix(folder).ok());
        *path = below_shared.map_or_else(|| name_of(&path), Path::to_owned);
    }
}

/// Turns the names that a picture carries into paths, in the first of `folders` that has each, or else in the last.
pub(crate) fn find_files(scene: &mut Scene, folders: &[&Path], overrides: &[Override]) {
    let storage = scene.storage.clone();
    for (_, mut path) in paths::from_text(scene, overrides).filter(|(_, path)| ***path != *STDIN) {
        // Anyone can write a picture, so a name never leads out of the folders.
        let leads_down = path.components().all(|part| matches!(part, Component::Normal(_)));
        let name = if leads_down { path.clone() } else { name_of(&path) };
        let mut places = folders.iter().map(|folder| folder.join(&name));
        *path =
            places.clone().find(|place| !pattern::is_missing(&storage, place)).or(places.next_back()).unwrap_or(name);
    }
}

fn name_of(path: &Path) -> PathBuf {
    path.file_name().unwrap_or_default().into()
}
