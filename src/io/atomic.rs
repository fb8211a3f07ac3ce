//! Files that appear whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use super::folder;
use crate::error::Error;

/// Links that are followed before a chain of them counts as a loop.
const LONGEST_CHAIN: usize = 40;

/// Held for reading while a file has its temporary name.
static COMMITS: RwLock<()> = RwLock::new(());

/// A file that takes its name only on [`AtomicFile::commit`]. Until then, a file of that name stays as it was.
///
/// A link is followed and kept. A device, a pipe or an open descriptor, such as `/dev/stdout`, is written to rather than
/// replaced.
#[derive(Debug)]
pub(crate) struct AtomicFile {
    path: PathBuf,
    destination: Destination,
    /// Has no name, so a process that is killed during a long render leaves nothing behind.
    draft: File,
    /// Some encoders write their last bytes when dropped and cannot report a failure, so it is kept here.
    failure: Option<io::Error>,
}

/// Where the finished draft goes.
#[derive(Debug)]
pub(super) enum Destination {
    /// In place of this file, which is no link.
    File(PathBuf),
    /// To a device or a pipe. It is opened last, since opening a pipe waits for its reader.
    Device,
    /// To a descriptor that this process has open.
    #[cfg(unix)]
    Descriptor(File),
}

impl AtomicFile {
    /// Fails at once if `path` cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        match prepare(&path) {
            Ok((destination, draft)) => Ok(Self { path, destination, draft, failure: None }),
            Err(source) => Err(Error::Write { path, source }),
        }
    }

    /// Writes `bytes` and commits.
    pub fn commit_bytes(mut self, bytes: &[u8]) -> Result<(), Error> {
        self.write_all(bytes).map_err(|source| self.error(source))?;
        self.commit()
    }

    /// Puts what was written in place.
    pub fn commit(mut self) -> Result<(), Error> {
        self.publish().map_err(|source| self.error(source))
    }

    /// Runs `action` at a moment when no file has a temporary name, so that ending the process leaves none behind.
    #[cfg(feature = "cli")]
    pub(crate) fn between_commits(action: impl FnOnce()) {
        let _alone = COMMITS.write();
        action();
    }

    /// Another handle on what is being written, for a child process.
    pub(crate) fn draft(&self) -> io::Result<File> {
        self.draft.try_clone()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the destination is a device, pipe or descriptor, so that no file is replaced.
    pub(crate) fn is_device(&self) -> bool {
        !matches!(self.destination, Destination::File(_))
    }

    pub(crate) fn error(&self, source: io::Error) -> Error {
        Error::Write { path: self.path.clone(), source }
    }

    fn publish(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)?;
        self.draft.rewind()?;
        let mut stream = match &self.destination {
            Destination::File(target) => return self.replace(target),
            Destination::Device => OpenOptions::new().append(true).open(&self.path)?,
            #[cfg(unix)]
            Destination::Descriptor(file) => file.try_clone()?,
        };
        io::copy(&mut self.draft, &mut stream).map(drop)
    }

    fn replace(&self, target: &Path) -> io::Result<()> {
        let _committing = COMMITS.read();
        let mut names = tempfile::Builder::new();
        let named = names.prefix(".raylume-").make_in(folder(target), |path| name(&self.draft, path))?;
        let file = named.as_file().as_ref().unwrap_or(&self.draft);
        if let Ok(earlier) = fs::metadata(target) {
            file.set_permissions(earlier.permissions())?;
        }
        if let Some(mut copy) = named.as_file().as_ref() {
            io::copy(&mut &self.draft, &mut copy)?;
        }
        file.sync_data()?;
        named.persist(target).map(drop).map_err(|failed| failed.error)
    }
}

/// Gives `draft` the name `path` where the system can. Elsewhere it returns a new file of that name, for a copy.
fn name(#[cfg_attr(not(target_os = "linux"), expect(unused))] draft: &File, path: &Path) -> io::Result<Option<File>> {
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, linkat};
        if linkat(CWD, format!("/proc/self/fd/{}", draft.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(None);
        }
    }
    // Created as any new file is, so that it gets the usual permissions and not a temporary file's.
    File::create_new(path).map(Some)
}

fn prepare(path: &Path) -> io::Result<(Destination, File)> {
    let links = std::iter::successors(Some(path.to_owned()), |link| Some(folder(link).join(fs::read_link(link).ok()?)));
    let mut chain = Vec::from_iter(links.take(LONGEST_CHAIN));
    #[cfg(unix)]
    if let Some(destination) = chain.iter().find_map(|link| super::descriptor::destination(link)) {
        return Ok((destination?, tempfile::tempfile()?));
    }
    let names_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator);
    match fs::metadata(path) {
        _ if names_folder || path.is_dir() => return Err(refusal("it is a folder; name a file")),
        Ok(found) if !found.is_file() => return Ok((Destination::Device, tempfile::tempfile()?)),
        // Renaming would get around a file's own write protection.
        Ok(_) => drop(OpenOptions::new().write(true).open(path)?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error),
    }
    let target = chain.pop().unwrap_or_default();
    let folder = folder(&target);
    if !folder.is_dir() {
        return Err(refusal(format!("the folder {} does not exist; create it first", folder.display())));
    }
    let draft = tempfile::tempfile_in(folder).map_err(|error| {
        let reason = format!("no file can be made in {} ({}); choose another folder", folder.display(), error.kind());
        io::Error::new(error.kind(), reason)
    })?;
    Ok((Destination::File(target), draft))
}

/// An error for a bad request, as opposed to a failure of the system.
pub(crate) fn refusal(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason.into())
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write_all(bytes).inspect_err(|error| self.failure = Some(error.kind().into()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.draft.seek(position)
    }
}
