//! File names with wildcards, such as `dump.*`, which stand for a numbered series of files.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{SharedStorage, folder, has_extension};
use crate::error::DataError;

/// What is made from a series often lies beside it under a like name, and is no part of it.
const OUTPUTS: [&str; 14] =
    ["toml", "png", "jpg", "jpeg", "webp", "exr", "tif", "tiff", "gif", "apng", "mp4", "mov", "mkv", "webm"];

/// Whether the file's name has a `*` or a `?`, and no file is really called so.
fn is_pattern(storage: &SharedStorage, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.iter().any(|byte| b"*?".contains(byte)) && storage.stamp(path).is_err()
}

/// The files that `path` stands for, in order. That is itself, unless it is a pattern that some file matches.
pub fn expand(storage: &SharedStorage, path: &Path) -> Vec<PathBuf> {
    let found = is_pattern(storage, path).then(|| Vec::from_iter(files(storage, path, &names(storage, path))));
    found.filter(|found| !found.is_empty()).unwrap_or_else(|| vec![path.to_owned()])
}

/// The first file that `path` stands for.
pub fn first(storage: &SharedStorage, path: &Path) -> Result<PathBuf, DataError> {
    if !is_pattern(storage, path) {
        return Ok(path.to_owned());
    }
    let names = names(storage, path);
    files(storage, path, &names).next().ok_or_else(|| DataError::new(path, None, "no file matches this pattern"))
}

/// Changes when the file does. A pattern's changes when a file comes or goes, and when the last one changes.
#[cfg(feature = "viewer")]
pub fn stamp(storage: &SharedStorage, path: &Path) -> Option<super::Stamp> {
    if !is_pattern(storage, path) {
        return storage.stamp(path).ok();
    }
    let names = names(storage, path);
    let last =
        storage.stamp(&path.with_file_name(names.iter().max_by_key(|&name| numeric_key(name))?)).unwrap_or_default();
    Some(super::Stamp { version: last.version ^ ((names.len() as u128) << 96), ..last })
}

/// Whether `path` stands for no file.
pub fn is_missing(storage: &SharedStorage, path: &Path) -> bool {
    if is_pattern(storage, path) { names(storage, path).is_empty() } else { storage.lacks(path) }
}

/// The names that match, in no order. Hidden files and editors' backups are left out.
pub fn names(storage: &SharedStorage, pattern: &Path) -> Vec<OsString> {
    let wanted = pattern.file_name().unwrap_or_default().as_encoded_bytes();
    let is_member = |name: &OsString| {
        let bytes = name.as_encoded_bytes();
        let is_hidden = bytes.starts_with(b".") && !wanted.starts_with(b".") || bytes.ends_with(b"~");
        matches(wanted, bytes) && !is_hidden && !OUTPUTS.iter().any(|end| has_extension(Path::new(name), end))
    };
    storage.list(folder(pattern)).into_iter().filter(is_member).collect()
}

/// Those of the `names` beside `pattern` that are files, in numeric order.
pub fn files(storage: &SharedStorage, pattern: &Path, names: &[OsString]) -> impl Iterator<Item = PathBuf> {
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|&name| (numeric_key(name), name));
    names.into_iter().map(|name| pattern.with_file_name(name)).filter(|path| storage.stamp(path).is_ok())
}

/// Orders names by their text, and by the value of each run of digits: 9 comes before 10.
fn numeric_key(name: &OsStr) -> Vec<(usize, &[u8])> {
    let runs = name.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let keys = runs.map(|run| {
        let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
        if run[0].is_ascii_digit() { (digits.len(), digits) } else { (usize::MAX, run) }
    });
    keys.collect()
}

/// A `*` stands for any bytes, and a `?` for one. Only the latest `*` is ever tried again, which keeps this quick.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    let mut in_pattern = 0;
    let mut in_name = 0;
    let mut retry = None;
    while in_name < name.len() {
        match (pattern.get(in_pattern), retry) {
            (Some(b'*'), _) => {
                in_pattern += 1;
                retry = Some((in_pattern, in_name));
            }
            (Some(&wanted), _) if wanted == b'?' || wanted == name[in_name] => {
                in_pattern += 1;
                in_name += 1;
            }
            (_, Some((after_star, start))) => {
                in_pattern = after_star;
                in_name = start + 1;
                retry = Some((after_star, in_name));
            }
            (_, None) => return false,
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}
