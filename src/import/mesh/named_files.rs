//! Reads the files that a model names, and keeps it from reading any that it should not.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::limits;
use crate::error::mesh::AssetProblem;
use crate::io::{Folders, Input, folder};
use crate::scene::AssetRoot;

/// A model's buffers, material libraries and images, from the folders that an [`AssetRoot`] allows and never from the
/// network. The default refuses every name.
#[derive(Debug, Default)]
pub(super) struct NamedFiles {
    /// The first is the model's own.
    folders: Folders,
    /// The allowed files that were asked for, whether or not they exist.
    sought: Mutex<Vec<PathBuf>>,
}

impl NamedFiles {
    pub fn beside(model: &Input, root: &AssetRoot) -> Self {
        if *root == AssetRoot::None {
            return Self::default();
        }
        let allowed = [folder(model.path())].into_iter().chain(root.folder());
        Self { folders: Folders::new(model.storage(), allowed), ..Self::default() }
    }

    /// The bytes of the file `name`, which is relative to the model.
    pub fn read(&self, name: &str) -> Result<Vec<u8>, AssetProblem> {
        let name = name.replace('\\', "/");
        // Windows takes both of these prefixes to other machines.
        if name.contains("://") || name.starts_with("//") || name.starts_with("/??/") {
            return Err(AssetProblem::Remote);
        }
        let own_folder = self.folders.first().ok_or(AssetProblem::Forbidden)?;
        let path = self.locate(own_folder, &name)?;
        self.note(path.clone());
        let storage = self.folders.storage();
        // Opening a pipe could block for ever, and only a regular file has a stamp.
        storage.stamp(&path).map_err(|error| match error.kind() {
            ErrorKind::InvalidInput => AssetProblem::NotAFile,
            _ => error.into(),
        })?;
        // It reads on one thread, since a thread that waits for others may take up a job that needs this very file.
        Ok(storage.open(&path)?.whole(limits::FILE_BYTES)?)
    }

    /// Reads `name`, or else its last part from beside the model: OBJ and PLY files often keep their author's paths.
    pub fn read_or_beside(&self, name: &str) -> Result<Vec<u8>, AssetProblem> {
        self.read(name).or_else(|problem| {
            let beside = name.rsplit_once('/').and_then(|(_, last)| self.read(last).ok());
            beside.ok_or(problem)
        })
    }

    pub fn into_sought(self) -> Vec<PathBuf> {
        self.sought.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: PathBuf) {
        self.sought.lock().unwrap_or_else(PoisonError::into_inner).push(path);
    }

    /// Follows `name` a part at a time, and returns its real path.
    fn locate(&self, from: &Path, name: &str) -> Result<PathBuf, AssetProblem> {
        let mut path = from.to_owned();
        for part in Path::new(name).components() {
            let is_inside = self.folders.contain(&path);
            let next = match part {
                Component::ParentDir if !self.folders.may_leave(&path) => return Err(AssetProblem::Outside),
                Component::Normal(name) if is_inside => self.in_any_case(&path, name),
                _ => path.join(part),
            };
            path = match self.folders.storage().real_path(&next) {
                Ok(real) => real,
                Err(error) if is_inside => {
                    self.note(next);
                    return Err(error.into());
                }
                // The model must not learn whether a file exists elsewhere.
                Err(_) => return Err(AssetProblem::Outside),
            };
        }
        if self.folders.contain(&path) { Ok(path) } else { Err(AssetProblem::Outside) }
    }

    /// The entry of `folder` with this name, or else one that differs only in letter case, as on Windows and macOS.
    fn in_any_case(&self, folder: &Path, name: &OsStr) -> PathBuf {
        let storage = self.folders.storage();
        let exact = folder.join(name);
        if !storage.lacks(&exact) {
            return exact;
        }
        let alike = storage.list(folder).into_iter().filter(|entry| entry.eq_ignore_ascii_case(name));
        // In some storages a folder has no stamp, so the exact name may yet be listed.
        let best = alike.min_by_key(|entry| (entry != name, entry.clone()));
        best.map_or(exact, |entry| folder.join(entry))
    }
}
