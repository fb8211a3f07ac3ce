//! A scene as a PNG carries it.

use std::path::{Path, PathBuf};

use super::text::Text;
use super::{Override, paths};
use crate::scene::limits::{EMBEDDED_BYTES, EMBEDDED_OBJECTS};
use crate::{Error, Scene, output};

/// Stands in for a scene that is past the limits.
const TOO_LARGE: &str = "# The scene is too large to carry.\n";

impl Scene {
    /// The text that a PNG carries.
    pub(crate) fn to_embedded(&self) -> String {
        let text = (self.objects.len() <= EMBEDDED_OBJECTS).then(|| {
            let mut scene = self.clone();
            paths::all(&mut scene).for_each(|path| *path = name_of(path));
            scene.to_toml()
        });
        text.filter(|text| text.len() <= EMBEDDED_BYTES).unwrap_or_else(|| TOO_LARGE.to_owned())
    }

    /// Reads the scene that a PNG carries, and applies `overrides`.
    ///
    /// Each file that it names is taken to be in the first of `folders` that has it, or else in the last.
    pub fn from_png(picture: &Path, folders: &[&Path], overrides: &[Override]) -> Result<Self, Error> {
        let refuse = |reason: &str| Error::Read { path: picture.to_owned(), source: output::refusal(reason) };
        let text = output::read_settings(picture).map_err(|source| Error::Read { path: picture.to_owned(), source })?;
        let text = text.ok_or_else(|| {
            refuse("it carries no scene: it is not Raylume's, was written with --no-metadata, or has been edited")
        })?;
        if text == TOO_LARGE {
            return Err(refuse("its scene was too large for a picture to carry; use the scene file itself"));
        }
        let text = Text::new(format!("the scene in {}", picture.display()), &text);
        let (carried, mut scene) = (paths::list(&text.read(&[])?), text.read(overrides)?);
        for path in paths::all(&mut scene).filter(|path| carried.contains(path)) {
            let mut places = folders.iter().map(|folder| folder.join(name_of(path)));
            *path = places.clone().find(|place| place.exists()).or(places.next_back()).unwrap_or_else(|| name_of(path));
        }
        Ok(scene)
    }
}

fn name_of(path: &Path) -> PathBuf {
    path.file_name().unwrap_or_default().into()
}
