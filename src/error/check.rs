//! The error for a value that a scene cannot hold, and the checks that raise it.

use std::fmt::{Arguments, Display};
use std::ops::RangeInclusive;

use glam::DVec3;

/// The largest magnitude of any number in a scene. Products of a few such numbers stay finite in 32 bits.
pub const MAGNITUDE: f64 = 1e15;

/// A value that a scene cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` {reason}", path.join("."))]
pub struct Invalid {
    /// The keys that lead to the value in a scene file, such as `["spheres", "2", "radius"]`.
    pub path: Vec<String>,
    /// What is wrong and what would be right, as the rest of a sentence about the key.
    pub reason: String,
}

impl Invalid {
    pub(crate) fn new(key: &str, reason: impl Into<String>) -> Self {
        Self { path: vec![key.to_owned()], reason: reason.into() }
    }

    /// For a `name` that is none of the `known` ones of its kind. It offers a near spelling, or else lists them.
    pub(crate) fn unknown_name<'a>(
        key: &str,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MOST_LISTED: usize = 30;
        let known = Vec::from_iter(known);
        let cure = match likely(name, known.iter().copied()) {
            Some(best) => format!("did you mean \"{best}\"?"),
            None if known.len() > MOST_LISTED => format!("there are {}, and more", known[..MOST_LISTED].join(", ")),
            None => format!("there are {}", known.join(", ")),
        };
        Self::new(key, format!("names no {kind}: \"{name}\"; {cure}"))
    }

    pub(crate) fn under(mut self, parent: impl Display) -> Self {
        self.path.insert(0, parent.to_string());
        self
    }
}

/// The known word that `word` is a misspelling of, if any is near enough to be what was meant.
pub(crate) fn likely<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let near =
        known.into_iter().filter_map(|candidate| Some((edits_if_near(&word, &candidate.to_lowercase())?, candidate)));
    near.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// The edit distance of two words, if at most a third of their letters differ or one is a prefix or a part of the other.
fn edits_if_near(first: &str, second: &str) -> Option<usize> {
    let (short, long) = if first.len() <= second.len() { (first, second) } else { (second, first) };
    let is_part = short.len() >= 3 && (long.starts_with(short) || long.split(['_', '-']).any(|part| part == short));
    let edits = strsim::osa_distance(short, long);
    (is_part || 3 * edits <= long.chars().count()).then_some(edits)
}

/// This is kept out of the checks so that they are small enough to inline. A scene may hold millions of values.
#[cold]
fn refuse(key: &str, reason: Arguments<'_>) -> Result<(), Invalid> {
    Err(Invalid::new(key, reason.to_string()))
}

#[inline]
pub(crate) fn require(holds: bool, key: &str, reason: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { refuse(key, format_args!("{reason}")) }
}

#[inline(always)]
pub(crate) fn within<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), Invalid> {
    if range.contains(&value) {
        return Ok(());
    }
    refuse(key, format_args!("must be from {} to {}, not {value}", range.start(), range.end()))
}

#[inline(always)]
pub(crate) fn finite(key: &str, value: impl Into<f64>) -> Result<(), Invalid> {
    let value = value.into();
    if value.abs() <= MAGNITUDE {
        return Ok(());
    }
    refuse(key, format_args!("must be a finite number no larger than {MAGNITUDE:e}, not {value:e}"))
}

#[inline(always)]
pub(crate) fn positive(key: &str, value: impl Into<f64> + Display + Copy) -> Result<(), Invalid> {
    finite(key, value)?;
    if value.into() > 0.0 { Ok(()) } else { refuse(key, format_args!("must be greater than 0, not {value}")) }
}

#[inline(always)]
pub(crate) fn not_negative(key: &str, value: impl Into<f64> + Display + Copy) -> Result<(), Invalid> {
    finite(key, value)?;
    if value.into() >= 0.0 { Ok(()) } else { refuse(key, format_args!("must be 0 or more, not {value}")) }
}

#[inline]
pub(crate) fn point(key: &str, value: DVec3) -> Result<(), Invalid> {
    value.to_array().into_iter().try_for_each(|coordinate| finite(key, coordinate))
}

pub(crate) fn direction(key: &str, value: DVec3) -> Result<(), Invalid> {
    point(key, value)?;
    require(value.try_normalize().is_some(), key, "is a direction, so it cannot be [0, 0, 0]")
}
