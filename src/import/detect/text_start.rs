//! The start of a text file, split up for the formats' signatures to look at.

pub struct TextStart<'a> {
    pub text: &'a str,
    /// The whole lines, trimmed.
    pub lines: Vec<&'a str>,
    /// The lines that are neither blank nor `#` comments.
    pub statements: Vec<&'a str>,
}

impl<'a> TextStart<'a> {
    /// Unless `text` is the whole file, its last line may be cut short, and is left out.
    pub fn new(text: &'a str, is_whole: bool) -> Self {
        let mut lines = Vec::from_iter(text.split('\n').map(str::trim));
        if !is_whole {
            lines.pop();
        }
        let statements = lines.iter().copied().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        Self { text, lines, statements }
    }

    pub fn first_statement(&self) -> &'a str {
        self.statements.first().copied().unwrap_or_default()
    }

    /// Whether any statement starts so, in either letter case.
    pub fn has_statement(&self, start: &str) -> bool {
        self.statements.iter().any(|line| starts_with(line, start))
    }
}

/// In either letter case.
pub fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

pub fn is_number(word: &str) -> bool {
    word.trim().parse::<f64>().is_ok()
}

pub fn is_count(word: &str) -> bool {
    word.trim().parse::<u64>().is_ok()
}
