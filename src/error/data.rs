//! The error for a data file that cannot be used.

use std::path::{Path, PathBuf};

use super::Error;

/// Stands for the path of a file that a program gave as bytes.
pub(crate) const IN_MEMORY: &str = "data in memory";

/// What is wrong with a data file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", place(path, *line))]
pub(crate) struct DataError {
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

impl From<DataError> for Error {
    fn from(DataError { path, line, message }: DataError) -> Self {
        Self::Data { path, line, message }
    }
}

/// A file and its line, as compilers and editors write them.
pub(super) fn place(path: &Path, line: Option<u64>) -> String {
    line.map_or_else(|| path.display().to_string(), |line| format!("{}:{line}", path.display()))
}
