//! The folders that a file from someone else may name files in.

use std::path::{Path, PathBuf};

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

    /// Whether `path` leads inside once links are followed, or would if the file were there.
    pub fn reach(&self, path: &Path) -> bool {
        // Joined to the current folder, even a bare name has an ancestor that exists.
        let path = Path::new(".").join(path);
        // A link that leads nowhere ends the search, so that it tells nothing of what exists outside.
        let nearest = path.ancestors().find(|place| place.symlink_metadata().is_ok());
        nearest.and_then(|place| place.canonicalize().ok()).is_some_and(|real| self.hold(&real))
    }
}
