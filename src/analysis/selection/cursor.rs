//! Steps through the text of a selection. What a word is depends on its place: `O5*` and `Na+` are names in a list,
//! and would be sums and products in a comparison.

use std::ops::Range;

use super::Mistake;

/// How deeply brackets and operators may nest.
const MAX_DEPTH: usize = 64;

/// A piece of the text.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// Without its quotes.
    pub text: &'a str,
    pub span: Range<usize>,
    pub quote: Option<char>,
}

impl Word<'_> {
    /// Whether it is this keyword, in either letter case.
    pub fn is(&self, keyword: &str) -> bool {
        self.quote.is_none() && self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn mistake(&self, cause: impl Into<String>) -> Mistake {
        Mistake { span: self.span.clone(), cause: cause.into() }
    }
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    /// The next byte, which is never a blank.
    pub at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: text.len() - text.trim_start().len(), depth: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Takes so many bytes, and the blanks after them.
    pub fn take(&mut self, bytes: usize) -> Word<'a> {
        let span = self.at..self.at + bytes;
        self.at = self.text.len() - self.text[span.end..].trim_start().len();
        Word { text: &self.text[span.clone()], span, quote: None }
    }

    pub fn take_sign(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign) && !self.take(sign.len()).text.is_empty()
    }

    pub fn take_keyword(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.word().is_ok_and(|word| word.is_some_and(|word| word.is(keyword)));
        if is_next {
            *self = ahead;
        }
        is_next
    }

    /// Takes a text in quotes, or all up to a blank, a bracket or a comparison's sign.
    pub fn word(&mut self) -> Result<Option<Word<'a>>, Mistake> {
        let rest = self.rest();
        if let Some(quote @ ('"' | '\'')) = rest.chars().next() {
            let length = rest[1..].find(quote).ok_or_else(|| self.mistake("this quote is never closed"))?;
            return Ok(Some(Word { text: &rest[1..=length], quote: Some(quote), ..self.take(length + 2) }));
        }
        let length = rest.find(|letter: char| letter.is_whitespace() || "()<>=!,".contains(letter));
        Ok(Some(length.unwrap_or(rest.len())).filter(|&length| length > 0).map(|length| self.take(length)))
    }

    /// A mistake at what comes next.
    pub fn mistake(&self, cause: impl Into<String>) -> Mistake {
        let rest = self.rest();
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let length = rest.find(|letter: char| letter.is_whitespace() || "()".contains(letter)).unwrap_or(rest.len());
        Mistake { span: self.at..self.at + length.max(first), cause: cause.into() }
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Mistake>) -> Result<T, Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(self.mistake(format!("a selection may nest at most {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
