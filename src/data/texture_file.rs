//! The name of an image file, in a form that a material can copy.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// The path of a [`Material`](super::Material)'s image.
///
/// It is `Copy`, as materials are, because each distinct path is stored once for the life of the process.
///
/// ```
/// use raylume::data::{Material, TextureFile};
///
/// let wood = Material { texture: Some(TextureFile::new("wood.png")), ..Material::default() };
/// assert_eq!(wood.texture.unwrap().path().to_str(), Some("wood.png"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureFile(&'static OsString);

impl TextureFile {
    /// Nothing is read until the scene's assets are loaded.
    pub fn new(path: impl AsRef<Path>) -> Self {
        static KNOWN: Mutex<BTreeSet<&OsString>> = Mutex::new(BTreeSet::new());
        let path = path.as_ref().as_os_str().to_owned();
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let stored = known.get(&path).copied().unwrap_or_else(|| Box::leak(Box::new(path)));
        known.insert(stored);
        Self(stored)
    }

    /// The path, as it was given.
    pub fn path(self) -> &'static Path {
        self.0.as_ref()
    }
}
