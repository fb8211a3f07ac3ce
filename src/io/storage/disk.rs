//! The file system as a storage, with its pipes and standard input.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::{Stamp, Storage};
use crate::io::{STDIN, Stream};

pub(super) struct DiskStorage;

/// The cause within the error for a symbolic link whose target cannot be reached.
#[derive(Debug, thiserror::Error)]
#[error("it is a link that leads nowhere")]
pub(in crate::io) struct DanglingLink;

impl Storage for DiskStorage {
    fn open(&self, path: &Path) -> io::Result<Stream> {
        match fs::metadata(path) {
            _ if path.as_os_str() == STDIN => Stream::from_pipe(io::stdin()),
            Ok(found) if found.is_file() => File::open(path).map(Stream::from),
            // Standard input may be a socket, which cannot be opened by name.
            _ if path == Path::new("/dev/stdin") => Stream::from_pipe(io::stdin()),
            #[cfg(unix)]
            Ok(found) if std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type()) => {
                Stream::from_pipe(File::open(path)?)
            }
            Ok(_) => Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file or a pipe")),
            Err(error) => Err(error),
        }
    }

    /// Only a regular file has a stamp: a pipe's time changes as it is written, but what it has given does not.
    fn stamp(&self, path: &Path) -> io::Result<Stamp> {
        let metadata = (path.as_os_str() != STDIN).then(|| fs::metadata(path)).transpose()?;
        let file = metadata.filter(fs::Metadata::is_file);
        let file = file.ok_or_else(|| io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"))?;
        let age = file.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH);
        Ok(Stamp { length: file.len(), version: age.unwrap_or_else(|before| before.duration()).as_nanos() })
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let explain = |error| if path.is_symlink() { io::Error::new(ErrorKind::NotFound, DanglingLink) } else { error };
        path.canonicalize().map_err(explain)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
    }
}
