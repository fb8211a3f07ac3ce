//! Names such as `/dev/stdout`, which stand for a file that a process has open.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{BorrowedFd, RawFd};
use std::path::Path;

use super::atomic::Destination;
use super::{folder, refusal};

/// The folders that list this process's descriptors.
const OWN_FOLDERS: [&str; 3] = ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"];

/// Where to write, if `path` itself is a descriptor's entry. Links to one are the caller's to follow.
pub(super) fn destination(path: &Path) -> Option<io::Result<Destination>> {
    let number: RawFd = path.file_name()?.to_str()?.parse().ok()?;
    let folder = folder(path).canonicalize().ok()?;
    if OWN_FOLDERS.iter().any(|own| fs::canonicalize(own).is_ok_and(|own| own == folder)) {
        return Some(duplicate(path, number).map(Destination::Descriptor));
    }
    // Another process's descriptor can only be opened anew.
    (folder.starts_with("/proc") && folder.ends_with("fd")).then(|| fs::metadata(path).map(|_| Destination::Device))
}

/// A duplicate shares its position with whoever else writes there. Opening the name again would not.
fn duplicate(path: &Path, number: RawFd) -> io::Result<File> {
    path.symlink_metadata().map_err(|_| refusal(format!("descriptor {number} is not open")))?;
    // SAFETY: the descriptor has an entry, so it is open, and it is borrowed only to be duplicated.
    #[expect(unsafe_code, reason = "no safe call reaches a descriptor by its number")]
    let borrowed = unsafe { BorrowedFd::borrow_raw(number) };
    let mut file = File::from(borrowed.try_clone_to_owned()?);
    // Writing nothing tells whether anything can be written.
    if file.metadata()?.is_file() && file.write(&[]).is_err() {
        return Err(refusal(format!("descriptor {number} is not open for writing")));
    }
    Ok(file)
}
