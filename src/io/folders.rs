//! Confinement: the folders in which a file from someone else may name other files.

use std::path::{Component, Path, PathBuf};

use super::SharedStorage;
use super::storage::DanglingLink;

/// Some folders of a storage, with all that lies below them.
#[derive(Debug, Default)]
pub(crate) struct Folders {
    storage: SharedStorage,
    /// With their links resolved.
    folders: Vec<PathBuf>,
}

impl Folders {
    pub fn new<'a>(storage: &SharedStorage, folders: impl IntoIterator<Item = &'a Path>) -> Self {
        let real = |folder: &Path| storage.real_path(folder).unwrap_or_else(|_| folder.into());
        Self { storage: storage.clone(), folders: folders.into_iter().map(real).collect() }
    }

    pub fn storage(&self) -> &SharedStorage {
        &self.storage
    }

    /// The folder that names start from, with its links resolved.
    pub fn first(&self) -> Option<&Path> {
        self.folders.first().map(PathBuf::as_path)
    }

    /// Whether a path whose links are resolved lies in one of the folders.
    pub fn contain(&self, real: &Path) -> bool {
        self.folders.iter().any(|folder| lies_in(real, folder))
    }

    /// Whether a path may go up from `real`. From anywhere else, `..` would reveal whether a folder exists there.
    pub fn may_leave(&self, real: &Path) -> bool {
        self.contain(real) || self.folders.iter().any(|folder| lies_in(folder, real))
    }

    /// Whether `name`, from the first folder, leads inside once links are followed, or would if the file were there.
    pub fn allow(&self, name: &Path) -> bool {
        let Some(mut place) = self.first().map(Path::to_owned) else { return false };
        let mut is_from_inside = true;
        for part in name.components() {
            if part == Component::ParentDir && !self.may_leave(&place) {
                return false;
            }
            is_from_inside = self.contain(&place);
            match self.storage.real_path(&place.join(part)) {
                Ok(real) => place = real,
                // A dangling link counts as outside, so that it reveals nothing of what exists there.
                Err(error) => {
                    return is_from_inside && !error.get_ref().is_some_and(|cause| cause.is::<DanglingLink>());
                }
            }
        }
        // A model may read the files beside its name, so that folder must lie inside too.
        is_from_inside && self.contain(&place)
    }
}

/// A storage's top folder is the empty path, which `/` and `..` start with too, though they lie outside it.
fn lies_in(path: &Path, folder: &Path) -> bool {
    path.strip_prefix(folder).is_ok_and(|rest| rest.components().all(|part| matches!(part, Component::Normal(_))))
}
