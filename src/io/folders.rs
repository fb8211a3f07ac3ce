//! The folders that a file from someone else may name files in.

use std::path::{Component, Path, PathBuf};

/// Some folders, with all that lies below them.
#[derive(Debug, Default)]
pub(crate) struct Folders(Vec<PathBuf>);

impl Folders {
    pub fn new<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Self {
        Self(folders.into_iter().map(|folder| folder.canonicalize().unwrap_or_else(|_| folder.into())).collect())
    }

    /// With its links resolved.
    pub fn first(&self) -> Option<&Path> {
        self.0.first().map(PathBuf::as_path)
    }

    /// For a path whose links are resolved.
    pub fn hold(&self, real: &Path) -> bool {
        self.0.iter().any(|folder| real.starts_with(folder))
    }

    /// Whether a path may go up from `real`. From anywhere else, that would tell whether a folder exists there.
    pub fn may_leave(&self, real: &Path) -> bool {
        self.hold(real) || self.0.iter().any(|folder| folder.starts_with(real))
    }

    /// Whether `name`, from the first folder, leads inside once links are followed, or would if the file were there.
    pub fn reach(&self, name: &Path) -> bool {
        let Some(mut place) = self.0.first().cloned() else { return false };
        let mut is_from_inside = true;
        for part in name.components() {
            if part == Component::ParentDir && !self.may_leave(&place) {
                return false;
            }
            is_from_inside = self.hold(&place);
            let next = place.join(part);
            match next.canonicalize() {
                Ok(real) => place = real,
                // A link that leads nowhere counts as outside, so that it tells nothing of what exists there.
                Err(_) => return is_from_inside && !next.is_symlink(),
            }
        }
        // A model may read the files beside its name, so that must lie inside too.
        is_from_inside && self.hold(&place)
    }
}
