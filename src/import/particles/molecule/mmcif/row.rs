//! The values of a CIF table. A row may take several lines, and a line may hold several rows.

use std::ops::Range;

use crate::data::particles::limits::LINE_BYTES;
use crate::import::particles::ReadError;
use crate::import::particles::parse::lines::{FilePosition, Line, LineReader};

/// Values, which may have come from several lines.
#[derive(Default)]
pub struct CifRow {
    pub bytes: Vec<u8>,
    pub values: Vec<Range<usize>>,
    /// Where the row starts in `values`, if others came before it in its line.
    first: usize,
    /// Where the text of the last line ends.
    last_line_end: FilePosition,
}

impl CifRow {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.values.clear();
        self.first = 0;
    }

    pub fn add(&mut self, line: &[u8]) {
        let mut at = self.bytes.len();
        self.bytes.extend_from_slice(line);
        let bytes = &self.bytes[..];
        let is_gap = |index: usize| bytes.get(index).is_none_or(|&byte| byte <= b' ');
        while let Some(&first) = bytes.get(at).filter(|&&first| first != b'#') {
            if first <= b' ' {
                at += 1;
                continue;
            }
            // A quote closes only before a gap, so 'O5'' is a value.
            let is_quoted = matches!(first, b'"' | b'\'');
            let start = at + usize::from(is_quoted);
            let length = match is_quoted {
                true => (start..bytes.len()).position(|index| bytes[index] == first && is_gap(index + 1)),
                false => bytes[start..].iter().position(|&byte| byte <= b' '),
            };
            let end = length.map_or(bytes.len(), |length| start + length);
            self.values.push(start..end);
            at = end + 1;
        }
    }

    /// Empty where the file has no value.
    #[inline]
    pub fn get(&self, column: Option<usize>) -> &[u8] {
        let span = column.and_then(|column| self.values.get(self.first + column));
        span.map(|span| &self.bytes[span.clone()]).filter(|value| !matches!(value, [b'.' | b'?'])).unwrap_or_default()
    }

    /// Adds one value, which `write` appends to the bytes.
    pub fn add_written(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        write(&mut self.bytes);
        self.values.push(start..self.bytes.len());
    }

    /// The tag or reserved word at `index`, in lower case. What is quoted is a value, whatever it says.
    pub fn keyword(&self, index: usize) -> Option<String> {
        let span = self.values.get(index)?.clone();
        let is_quoted = self.bytes[..span.start].last().is_some_and(|&byte| byte > b' ');
        let word = &self.bytes[span];
        (!is_quoted && starts_with_keyword(word)).then(|| String::from_utf8_lossy(word).to_lowercase())
    }

    /// Becomes the values of `line`, and tells whether that is one whole row and nothing else.
    pub fn is_all_of(&mut self, line: Line<'_>, count: usize) -> bool {
        self.clear();
        self.add(line.bytes);
        self.values.len() == count && !ends_table(line) && !line.bytes.starts_with(b";")
    }

    /// Where the next row starts, if that is in this one's last line.
    pub fn next_in_line(&self, count: usize) -> Option<FilePosition> {
        self.values.get(self.first + count)?;
        let end = self.values[self.first + count - 1].end;
        let FilePosition { offset: line_end, line } = self.last_line_end;
        let past_any_quote = end + usize::from(self.bytes[end] > b' ');
        Some(FilePosition { offset: line_end - (self.bytes.len() - past_any_quote) as u64, line })
    }

    /// Moves on to the next row of `count` values and returns its line, unless the table has ended.
    pub fn advance(&mut self, source: &mut LineReader, count: usize) -> Result<Option<u64>, ReadError> {
        if let Some(position) = self.next_in_line(count) {
            self.first += count;
            return Ok(Some(position.line));
        }
        self.clear();
        let mut first_line = 0;
        let mut found = 0;
        while self.values.len() < count {
            let start = source.position();
            let is_first = self.values.is_empty();
            let Some(line) = source.line_unless(ends_table)? else { break };
            if is_first && !line.is_blank() {
                self.clear();
            }
            if line.bytes.starts_with(b";") {
                source.seek(start)?;
                self.add_text(source)?;
            } else if self.bytes.len() < LINE_BYTES {
                self.add_rest_of(line, start, 0);
            }
            if is_first {
                first_line = start.line;
                found = self.values.len();
            }
        }
        match self.values.len() {
            0 => Ok(None),
            values if values.is_multiple_of(count) => Ok(Some(first_line)),
            values if values < count && source.peek()?.is_none() => Err(source.cut_short()),
            _ => Err(ReadError::malformed(
                first_line,
                format!("an atom needs {count} values here, and this has {found}"),
            )),
        }
    }

    fn add_rest_of(&mut self, line: Line<'_>, start: FilePosition, skipped: usize) {
        self.add(&line.bytes[skipped..]);
        self.last_line_end = FilePosition { offset: start.offset + line.bytes.len() as u64, line: line.number };
    }

    /// Adds the value between two lines that start with `;`, and any that follow the second.
    pub fn add_text(&mut self, source: &mut LineReader) -> Result<(), ReadError> {
        let mut text = source.required_line()?.bytes[1..].to_vec();
        loop {
            let start = source.position();
            let line = source.required_line()?;
            if line.bytes.starts_with(b";") {
                let text =
                    &text.trim_ascii()[..text.trim_ascii().len().min(LINE_BYTES.saturating_sub(self.bytes.len()))];
                self.values.push(self.bytes.len()..self.bytes.len() + text.len());
                self.bytes.extend(text.iter().chain(b";"));
                self.add_rest_of(line, start, 1);
                return Ok(());
            }
            if text.len() < LINE_BYTES {
                text.extend(b" ".iter().chain(line.bytes));
            }
        }
    }
}

pub fn ends_table(line: Line<'_>) -> bool {
    starts_with_keyword(line.bytes.trim_ascii_start())
}

fn starts_with_keyword(start: &[u8]) -> bool {
    let is_reserved = |word: &[u8]| [b"loop_", b"data_", b"save_"].iter().any(|it| it.eq_ignore_ascii_case(word));
    start.starts_with(b"_") || start.get(..5).is_some_and(is_reserved)
}
