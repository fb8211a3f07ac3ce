//! An error that points at a place in a scene file.

use std::ops::Range;

use super::Error;

/// Characters of the offending line that are shown on either side of the place.
const CONTEXT: usize = 70;

/// An [`Error::SceneFile`] whose message may still be added to.
pub(crate) struct FileError {
    file: String,
    line: usize,
    column: usize,
    pub message: String,
    /// The part of the line that is shown.
    pub excerpt: String,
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

impl From<FileError> for Error {
    fn from(FileError { file, line, column, message, excerpt, underline }: FileError) -> Self {
        let gutter = " ".repeat(line.to_string().len());
        let marks = " ".repeat(underline.start) + &"^".repeat(underline.len());
        Self::SceneFile { file, line, column, message, excerpt: format!(" {line} | {excerpt}\n {gutter} | {marks}") }
    }
}
