//! Finds the place in a scene file that an error is about.

use std::ops::Range;

use toml_edit::{Table, TomlError};

use super::node::Node;
use crate::error::{FileError, Invalid};

impl FileError {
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
