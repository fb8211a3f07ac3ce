//! The one interface through which scene files, models, the files that they name and sky maps are read.

mod disk;
mod in_memory;

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

pub(super) use disk::DanglingLink;
use disk::DiskStorage;
pub use in_memory::MemoryStorage;

use super::Stream;
use super::paths::normalized;

/// A place that files are read from. Two methods are enough for a storage that has no links.
pub trait Storage: Send + Sync {
    /// Starts to read the file at `path`. A file may be open several times at once.
    fn open(&self, path: &Path) -> io::Result<Stream>;

    /// The file's present state. A file that is not there gives [`io::ErrorKind::NotFound`].
    fn stamp(&self, path: &Path) -> io::Result<Stamp>;

    /// `path` with its links, `.` and `..` resolved. Confinement to an asset root compares these paths.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalized(path))
    }

    /// The names in a folder, among which a model's files are also found in another letter case.
    fn list(&self, _folder: &Path) -> Vec<OsString> {
        Vec::new()
    }
}

/// Enough of a file to tell whether it has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// In bytes.
    pub length: u64,
    /// Any number that changes when the file does, such as the time of the last change.
    pub version: u128,
}

/// A scene's [`Storage`], by default the disk. Clones share the storage, and are equal.
#[derive(Clone, Default)]
pub struct SharedStorage(Option<Arc<dyn Storage>>);

impl SharedStorage {
    /// The file system, with its pipes. The name `-` is standard input.
    pub const DISK: Self = Self(None);

    /// Any other storage.
    pub fn new(storage: impl Storage + 'static) -> Self {
        Self(Some(Arc::new(storage)))
    }

    /// Whether the storage says that nothing has this name.
    pub(crate) fn lacks(&self, path: &Path) -> bool {
        self.stamp(path).is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }
}

impl Deref for SharedStorage {
    type Target = dyn Storage;

    fn deref(&self) -> &Self::Target {
        self.0.as_deref().unwrap_or(&DiskStorage)
    }
}

impl PartialEq for SharedStorage {
    fn eq(&self, other: &Self) -> bool {
        let address = |storage: &Self| storage.0.as_ref().map(|shared| Arc::as_ptr(shared).addr());
        address(self) == address(other)
    }
}

impl Eq for SharedStorage {}

impl fmt::Debug for SharedStorage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.0.is_none() { "the disk" } else { "a program's own storage" })
    }
}
