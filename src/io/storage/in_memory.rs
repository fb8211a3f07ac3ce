//! A storage that holds its files in memory.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{SharedStorage, Stamp, Storage};
use crate::io::Stream;
use crate::io::paths::normalized;

/// Files in memory, by path. Clones share them, so a file can be replaced while a scene uses the storage.
///
/// ```
/// use raylume::scene::{AssetRoot, Source};
/// use raylume::storage::MemoryStorage;
///
/// let files = MemoryStorage::default();
/// files.insert("figure.toml", "[[models]]\nfile = 'data/ion.xyz'");
/// files.insert("data/ion.xyz", "2\n\nO 0 0 0\nH 0.97 0 0\n");
/// let opened = Source::File("figure.toml".into()).open_from(&files.into(), &[], &AssetRoot::default())?;
/// assert_eq!(opened.scene.models.len(), 1);
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct MemoryStorage(Arc<Mutex<BTreeMap<PathBuf, MemoryFile>>>);

#[derive(Clone)]
struct MemoryFile {
    bytes: Arc<Vec<u8>>,
    /// How often the file has been replaced.
    version: u128,
}

impl AsRef<[u8]> for MemoryFile {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl MemoryStorage {
    /// Adds a file, or replaces the one at `path`.
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let path = normalized(path.as_ref());
        let bytes = Arc::new(bytes.into());
        let mut files = self.files();
        let version = files.get(&path).map_or(0, |old| old.version + 1);
        files.insert(path, MemoryFile { bytes, version });
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, MemoryFile>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn file(&self, path: &Path) -> io::Result<MemoryFile> {
        let found = self.files().get(&normalized(path)).cloned();
        found.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "the storage holds no such file"))
    }
}

impl Storage for MemoryStorage {
    fn open(&self, path: &Path) -> io::Result<Stream> {
        self.file(path).map(|file| Stream::new(Cursor::new(file)))
    }

    fn stamp(&self, path: &Path) -> io::Result<Stamp> {
        self.file(path).map(|file| Stamp { length: file.bytes.len() as u64, version: file.version })
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let folder = normalized(folder);
        let first_name = |path: &PathBuf| Some(path.strip_prefix(&folder).ok()?.iter().next()?.to_owned());
        let mut names: Vec<_> = self.files().keys().filter_map(first_name).collect();
        names.dedup();
        names
    }
}

impl From<MemoryStorage> for SharedStorage {
    fn from(storage: MemoryStorage) -> Self {
        Self::new(storage)
    }
}

impl fmt::Debug for MemoryStorage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.files().keys()).finish()
    }
}
