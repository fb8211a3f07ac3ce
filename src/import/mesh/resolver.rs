//! Finds the files that a model names, and keeps it from reading any that it should not.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{AssetRoot, limits};
use crate::error::mesh::AssetProblem;
use crate::io::{Folders, memory};

/// Supplies the buffers, material libraries and images that a model names.
pub trait Resolver: Sync {
    /// The bytes of the file `name`, which is relative to the model and has `/` between its parts.
    fn read(&self, name: &str) -> Result<Vec<u8>, AssetProblem>;
}

/// Reads from the folders that an [`AssetRoot`] allows, and never from the network.
#[derive(Debug, Default)]
pub struct FolderResolver {
    /// The first is the model's own.
    folders: Folders,
    /// The allowed files that were asked for, whether or not they exist.
    sought: Mutex<Vec<PathBuf>>,
}

impl FolderResolver {
    /// For the model file at `model`.
    pub fn beside(model: &Path, root: &AssetRoot) -> Self {
        let own = model.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folders = if *root == AssetRoot::None {
            Folders::default()
        } else {
            Folders::new([own].into_iter().chain(root.folder()))
        };
        Self { folders, ..Self::default() }
    }

    /// Refuses every name.
    pub fn none() -> Self {
        Self::default()
    }

    pub(super) fn into_sought(self) -> Vec<PathBuf> {
        self.sought.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: PathBuf) {
        self.sought.lock().unwrap_or_else(PoisonError::into_inner).push(path);
    }

    /// Follows `name` a part at a time, forgiving letter case as Windows and macOS do.
    fn locate(&self, from: &Path, name: &str) -> Result<PathBuf, AssetProblem> {
        let mut path = from.to_owned();
        for part in Path::new(name).components() {
            if part == Component::ParentDir && !self.folders.may_leave(&path) {
                return Err(AssetProblem::Outside);
            }
            let mut next = path.join(part);
            if matches!(part, Component::Normal(_)) && self.folders.hold(&path) && !next.exists() {
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                let alike = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(part));
                next = alike.map(|entry| entry.path()).min().unwrap_or(next);
            }
            path = match next.canonicalize() {
                Ok(real) => real,
                Err(error) if self.folders.hold(&path) => {
                    self.note(next);
                    return Err(error.into());
                }
                // Whether a file exists elsewhere is not for the model to learn.
                Err(_) => return Err(AssetProblem::Outside),
            };
        }
        if self.folders.hold(&path) { Ok(path) } else { Err(AssetProblem::Outside) }
    }
}

impl Resolver for FolderResolver {
    fn read(&self, name: &str) -> Result<Vec<u8>, AssetProblem> {
        let name = name.replace('\\', "/");
        // Windows takes both of these prefixes to other machines.
        if name.contains("://") || name.starts_with("//") || name.starts_with("/??/") {
            return Err(AssetProblem::Remote);
        }
        let own = self.folders.first().ok_or(AssetProblem::Forbidden)?;
        let path = self.locate(own, &name)?;
        self.note(path.clone());
        read_file(&path)
    }
}

/// It reads on one thread, since a thread that waits for others may take up a job that needs the very file.
fn read_file(path: &Path) -> Result<Vec<u8>, AssetProblem> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(AssetProblem::NotAFile);
    }
    let length = usize::try_from(metadata.len()).ok().filter(|&length| length <= limits::FILE_BYTES);
    memory::claim(length.ok_or(AssetProblem::TooLarge)?, "the file's contents").map_err(std::io::Error::from)?;
    Ok(fs::read(path)?)
}

/// Reads `name`, or else its last part from beside the model: OBJ and PLY files often keep paths of their author's disk.
pub(super) fn read_or_beside(resolver: &dyn Resolver, name: &str) -> Result<Vec<u8>, AssetProblem> {
    resolver.read(name).or_else(|problem| {
        let beside = name.rsplit_once('/').and_then(|(_, last)| resolver.read(last).ok());
        beside.ok_or(problem)
    })
}
