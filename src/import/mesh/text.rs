//! Lines, words and numbers of the text formats.

use glam::DVec3;

use crate::error::mesh::{Result, malformed};

/// About what one thread parses at a time.
const PIECE_BYTES: usize = 1 << 16;

/// Runs of whole lines, to share among threads. Each but the last ends in a line that is not blank and `may_end` it.
pub(super) fn pieces(mut text: &[u8], may_end: fn(&[u8]) -> bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let beyond = text.get(PIECE_BYTES..).unwrap_or_default();
        let mut ends = memchr::memchr_iter(b'\n', beyond).map(|end| PIECE_BYTES + end + 1);
        let mut start = ends.next().unwrap_or_default();
        let end = ends.find(|&end| {
            let line = text[std::mem::replace(&mut start, end)..end].trim_ascii();
            !line.is_empty() && may_end(line)
        });
        text.split_off(..end.unwrap_or(text.len())).filter(|piece| !piece.is_empty())
    })
}

/// The lines that are not blank, trimmed, each with its number.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    /// The number of the latest line.
    pub number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, number: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            let (line, rest) = self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
            self.rest = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
            self.number += 1;
            if let line @ [_, ..] = line.trim_ascii() {
                return Some((self.number, line));
            }
        }
        None
    }
}

/// The words of a line, up to one that starts a comment.
#[derive(Clone, Copy, Default)]
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start();
        if let [] | [b'#', ..] = text {
            return None;
        }
        let word;
        (word, self.0) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
        Some(word)
    }
}

impl Words<'_> {
    #[inline]
    pub fn number(&mut self) -> Result<f64> {
        number(self.next().ok_or_else(|| malformed("the line has too few numbers"))?)
    }

    pub fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.number()?, self.number()?, self.number()?))
    }

    /// The rest of the line, which may hold spaces, without quotes around it.
    pub fn name(self) -> String {
        String::from_utf8_lossy(self.0.trim_ascii()).trim_matches('"').to_owned()
    }

    /// The rest of the line as a file's name, with `/` between its parts.
    pub fn file_name(self) -> String {
        self.name().replace('\\', "/")
    }
}

#[inline]
pub(super) fn number(word: &[u8]) -> Result<f64> {
    fast_float2::parse(word).or_else(|_| unusual_number(word))
}

/// C libraries spell NaN `-1.#IND00`, `1.#QNAN` or `-nan(ind)`, and Fortran writes an exponent with a D.
#[cold]
fn unusual_number(word: &[u8]) -> Result<f64> {
    let text = String::from_utf8_lossy(word).to_ascii_lowercase();
    if ["1.#", "nan("].iter().any(|start| text.trim_start_matches(['-', '+']).starts_with(start)) {
        return Ok(f64::NAN);
    }
    fast_float2::parse(text.replace('d', "e")).map_err(|_| {
        let cure = if word.contains(&b',') { "; write decimals with a point, and spaces between numbers" } else { "" };
        malformed(format!("{} is not a number{cure}", quoted(word)))
    })
}

/// Drops what programs fill a file's end with: blanks, zeros and DOS's end-of-file mark.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    let last = bytes.iter().rposition(|&byte| !byte.is_ascii_whitespace() && byte != 0 && byte != 0x1a);
    &bytes[..last.map_or(0, |last| last + 1)]
}

pub(super) fn is_padding(bytes: &[u8]) -> bool {
    without_padding(bytes).is_empty()
}

/// A word of the file, made short and printable for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}
