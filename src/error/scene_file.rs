//! An error that points at a place in a scene file.

use std::fmt;
use std::ops::Range;

/// Characters of the offending line that are shown on either side of the place.
const CONTEXT: usize = 70;

/// A fault in a scene file, with its place. It prints with the offending line underlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    /// The file's path, or what stands for it.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// What is wrong and what would be right.
    pub message: String,
    pub(crate) excerpt: String,
    underline: Range<usize>,
}

impl FileError {
    pub(crate) fn new(file: &str, text: &str, span: Range<usize>, message: String) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let rest = after.lines().next().unwrap_or_default();
        let column = lead.chars().count();
        let start = column.min(CONTEXT);
        let shown = lead.chars().skip(column - start).chain(rest.chars().take(CONTEXT));
        let width = rest.char_indices().take(CONTEXT).take_while(|(offset, _)| *offset < span.len()).count();
        Self {
            file: file.to_owned(),
            line: before.matches('\n').count() + 1,
            column: column + 1,
            message,
            excerpt: shown.map(|letter| if letter.is_control() { ' ' } else { letter }).collect(),
            underline: start..start + width.max(1),
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message, excerpt, underline } = self;
        let gutter = " ".repeat(line.to_string().len());
        writeln!(out, "{file}:{line}:{column}: {message}")?;
        writeln!(out, " {line} | {excerpt}")?;
        write!(out, " {gutter} | {}{}", " ".repeat(underline.start), "^".repeat(underline.len()))
    }
}

impl std::error::Error for FileError {}
