//! Confinement: the folders in which a file from someone else may name other files.

use std::ffi::OsStr;
use std::io;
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

/// Where a name leads.
pub(crate) enum Destination {
    Inside {
        real: PathBuf,
        /// False where the name's last part is a link that lies outside and leads in.
        is_named_inside: bool,
    },
    /// The way ends at `path`, in a folder that lies inside.
    Missing {
        path: PathBuf,
        error: io::Error,
    },
    Outside,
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
    fn contain(&self, real: &Path) -> bool {
        self.folders.iter().any(|folder| lies_in(real, folder))
    }

    /// Whether a path may go up from `real`. From anywhere else, `..` would reveal whether a folder exists there.
    fn may_leave(&self, real: &Path) -> bool {
        self.contain(real) || self.folders.iter().any(|folder| lies_in(folder, real))
    }

    /// Follows `name` from the first folder, a part at a time and through links.
    ///
    /// `entry` gives the path that a name stands for in a folder, and is asked only about folders that lie inside.
    pub fn follow(&self, name: &Path, entry: impl Fn(&Path, &OsStr) -> PathBuf) -> Destination {
        let Some(mut real) = self.first().map(Path::to_owned) else { return Destination::Outside };
        let mut is_named_inside = true;
        for part in name.components() {
            is_named_inside = self.contain(&real);
            let path = match part {
                Component::ParentDir if !self.may_leave(&real) => return Destination::Outside,
                Component::Normal(name) if is_named_inside => entry(&real, name),
                _ => real.join(part),
            };
            real = match self.storage.real_path(&path) {
                Ok(real) => real,
                Err(error) if is_named_inside => return Destination::Missing { path, error },
                // Nobody must learn whether a file exists elsewhere.
                Err(_) => return Destination::Outside,
            };
        }
        if self.contain(&real) { Destination::Inside { real, is_named_inside } } else { Destination::Outside }
    }

    /// Whether `name`, from the first folder, leads inside once links are followed, or would if the file were there.
    pub fn allow(&self, name: &Path) -> bool {
        match self.follow(name, |folder, name| folder.join(name)) {
            // A model may read the files beside its name, so that folder must lie inside too.
            Destination::Inside { is_named_inside, .. } => is_named_inside,
            // A dangling link counts as outside, so that it reveals nothing of what exists there.
            Destination::Missing { error, .. } => !error.get_ref().is_some_and(|cause| cause.is::<DanglingLink>()),
            Destination::Outside => false,
        }
    }
}

/// A storage's top folder is the empty path, which `/` and `..` start with too, though they lie outside it.
fn lies_in(path: &Path, folder: &Path) -> bool {
    path.strip_prefix(folder).is_ok_and(|rest| rest.components().all(|part| matches!(part, Component::Normal(_))))
}
