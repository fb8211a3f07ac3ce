//! The error for a value that a scene cannot hold, and the checks that raise it.

use std::fmt::{Arguments, Display};
use std::ops::RangeInclusive;

use glam::DVec3;

use super::limits::MAGNITUDE;

/// A value that a scene cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` {reason}", path.join("."))]
pub struct Invalid {
    /// The way to the value in a scene file, such as `["spheres", "2", "radius"]`.
    pub path: Vec<String>,
    /// What is wrong and what would be right, as the rest of a sentence about the key.
    pub reason: String,
}

impl Invalid {
    pub(crate) fn new(key: &str, reason: impl Into<String>) -> Self {
        Self { path: vec![key.to_owned()], reason: reason.into() }
    }

    /// For a `name` that is none of the `known` ones of its kind. It offers the nearest spelling.
    pub(crate) fn unknown_name<'a>(
        key: &str,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let cure = nearest(name, known).map(|best| format!("; did you mean \"{best}\"?"));
        Self::new(key, format!("names no {kind}: \"{name}\"{}", cure.unwrap_or_default()))
    }

    pub(crate) fn under(mut self, parent: impl Display) -> Self {
        self.path.insert(0, parent.to_string());
        self
    }
}

/// The known word that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().max_by(|a, b| likeness(word, a).total_cmp(&likeness(word, b)))
}

/// The [`nearest`] word, if it is near enough to be what was meant.
pub(crate) fn likely<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(word, known).filter(|best| likeness(word, best) > 0.8)
}

/// Jaro-Winkler similarity, with a bonus for a single slip, which it underrates in short words.
fn likeness(word: &str, candidate: &str) -> f64 {
    let (word, candidate) = (word.to_lowercase(), candidate.to_lowercase());
    strsim::jaro_winkler(&word, &candidate) + f64::from(strsim::osa_distance(&word, &candidate) <= 1)
}

/// Apart from the checks, so that those are small enough to inline: a scene may hold millions of values.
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
