//! Errors that point at a place in a scene file.

use std::fmt;
use std::ops::Range;

use toml_edit::{Table, TomlError};

use super::node::Node;
use crate::scene::Invalid;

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
    excerpt: String,
    underline: Range<usize>,
}

impl FileError {
    pub(super) fn new(file: &str, text: &str, span: Range<usize>, message: String) -> Self {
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

    /// For text that is not TOML.
    pub(super) fn syntax(file: &str, text: &str, error: &TomlError) -> Self {
        let message = format!("this is not valid TOML: {}", error.message().trim_end().replace('\n', "; "));
        let mut error = Self::new(file, text, error.span().unwrap_or_default(), message);
        // Text pasted from a web page or a Windows path looks right, so the parser's words alone would puzzle.
        let code = error.excerpt.split(" #").next().unwrap_or_default();
        if let Some(odd) = code.chars().find(|c| !c.is_ascii() && (c.is_whitespace() || "“”‘’−\u{200b}".contains(*c)))
        {
            error.message +=
                &format!("; the line holds a typographic '{odd}' (U+{:04X}), so retype it", u32::from(odd));
        } else if code.contains('\\') {
            error.message += "; put text with backslashes in single quotes";
        }
        error
    }

    /// For a key or value that a scene cannot hold. `root` is `text`, parsed.
    pub(super) fn invalid(file: &str, text: &str, root: &Table, error: &Invalid) -> Self {
        Self::new(file, text, span_of(root, &error.path), error.to_string())
    }
}

/// The key at `path` with its value or, where the text leaves it out, the nearest thing around it.
fn span_of(root: &Table, path: &[String]) -> Range<usize> {
    let mut node = Node::Table(root);
    let mut span = 0..0;
    for step in path {
        let Some(child) = node.child(step) else { break };
        let key = node.table().and_then(|table| table.key(step)?.span());
        span = match (key, child.span()) {
            (Some(key), Some(value)) if child.value().is_some() => key.start..value.end,
            (key, value) => key.or(value).unwrap_or(span),
        };
        node = child;
    }
    span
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
