//! Words and numbers within a line.

use std::ops::Range;

/// The runs of bytes between spaces, tabs and other control characters.
pub fn words(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || {
        let start = rest.iter().position(|&byte| byte > b' ')?;
        let length = rest[start..].iter().position(|&byte| byte <= b' ').unwrap_or(rest.len() - start);
        let word;
        (word, rest) = rest[start..].split_at(length);
        Some(word)
    })
}

#[inline]
pub fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| number_with_other_exponent(word))
}

/// A whole number with no sign.
#[inline]
pub fn integer(word: &[u8]) -> Option<usize> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| usize::from(byte - b'0'));
    word.iter()
        .try_fold(0_usize, |sum, &byte| sum.checked_mul(10)?.checked_add(digit(byte)?))
        .filter(|_| !word.is_empty())
}

/// Fortran writes `1.5D-3`, and Mathematica `1.5*^-3`.
#[cold]
fn number_with_other_exponent(word: &[u8]) -> Option<f64> {
    fast_float2::parse(text(word).replace(['D', 'd'], "e").replace("*^", "e")).ok()
}

/// Every word as a finite number, or nothing.
pub fn numbers(bytes: &[u8]) -> Option<Vec<f64>> {
    words(bytes).map(|word| number(word).filter(|value| value.is_finite())).collect()
}

/// Where the next number with a decimal point is, if only blanks come before it.
///
/// Numbers that fill their fields touch, as in `1200.001200.00`. The first then ends after so many `decimals`.
pub fn next_decimal(row: &[u8], from: usize, decimals: usize) -> Option<Range<usize>> {
    let past_digits = |start: usize| start + row[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let start = from + row.get(from..)?.iter().position(|&byte| byte > b' ')?;
    let point = past_digits(start + usize::from(matches!(row[start], b'-' | b'+')));
    let end = (row.get(point) == Some(&b'.')).then(|| past_digits(point + 1))?;
    Some(start..if row.get(end) == Some(&b'.') { end.min(point + 1 + decimals) } else { end })
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A file's bytes for a message: short, quoted, and with nothing that a terminal would obey.
pub fn quoted(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii();
    let more = if bytes.len() > 40 { "..." } else { "" };
    format!("{:?}{more}", text(&bytes[..bytes.len().min(40)]))
}

/// A field of fixed width, less its padding. It is empty past the row's end.
#[inline]
pub fn columns(row: &[u8], span: Range<usize>) -> &[u8] {
    row.get(span.start..span.end.min(row.len())).unwrap_or_default().trim_ascii()
}
