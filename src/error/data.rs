//! The error for a data file that cannot be used.

use std::path::{Path, PathBuf};

/// What is wrong with a data file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct DataError {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, where the fault has one.
    pub line: Option<u64>,
    /// What is wrong, and what would be right.
    pub message: String,
}

impl DataError {
    pub(crate) fn new(path: &Path, line: Option<u64>, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line, message: message.into() }
    }

    pub(crate) fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self::new(path, None, format!("cannot read the file: {error}"))
    }
}
