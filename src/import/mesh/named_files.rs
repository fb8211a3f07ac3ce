//! Reads the files that a model names, and keeps it from reading any that it should not.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::limits;
use crate::error::mesh::AssetProblem;
use crate::io::{Destination, Folders, Input, folder};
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
        let path = self.locate(&name)?;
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

    /// The real path of `name`.
    fn locate(&self, name: &str) -> Result<PathBuf, AssetProblem> {
        self.folders.first().ok_or(AssetProblem::Forbidden)?;
        match self.folders.follow(name.as_ref(), |folder, name| self.in_any_case(folder, name)) {
            Destination::Inside { real, .. } => Ok(real),
            Destination::Missing { path, error } => {
                self.note(path);
                Err(error.into())
            }
            Destination::Outside => Err(AssetProblem::Outside),
        }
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
