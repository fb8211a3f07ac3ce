//! One value for each particle: numbers, or labels from a short list.

use std::cmp::Ordering;

use rayon::prelude::*;

/// A named value for each particle.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    pub name: String,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    Numbers(Vec<f64>),
    Labels(Labels),
}

/// Words that many particles share.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Labels {
    /// Distinct, with numbers first and in order of size.
    pub names: Vec<String>,
    /// Each particle's index into `names`.
    pub codes: Vec<u32>,
}

impl Labels {
    /// Sorts the names and merges equal ones, so that nothing depends on the order of a file's rows.
    pub fn new(names: Vec<String>, mut codes: Vec<u32>) -> Self {
        let mut sorted = names.clone();
        sorted.sort_by(|a, b| natural_order(a, b));
        sorted.dedup();
        if sorted != names {
            let place = |name: &String| sorted.partition_point(|other| natural_order(other, name).is_lt()) as u32;
            let places: Vec<u32> = names.iter().map(place).collect();
            codes.iter_mut().for_each(|code| *code = places[*code as usize]);
        }
        Self { names: sorted, codes }
    }
}

pub(super) fn natural_order(a: &str, b: &str) -> Ordering {
    let number = |name: &str| name.parse::<i64>().unwrap_or(i64::MAX);
    number(a).cmp(&number(b)).then_with(|| a.cmp(b))
}

impl Values {
    pub fn view(&self) -> View<'_> {
        match self {
            Self::Numbers(numbers) => View::Numbers(numbers),
            Self::Labels(labels) => View::Labels { names: &labels.names, codes: &labels.codes },
        }
    }
}

/// Any column that can be asked for by name.
#[derive(Clone, Copy, Debug)]
pub(super) enum View<'a> {
    Axis(usize),
    Numbers(&'a [f64]),
    Labels { names: &'a [String], codes: &'a [u32] },
}

/// The least and greatest of the finite values.
pub(super) fn finite_range(values: impl ParallelIterator<Item = f64>) -> Option<[f64; 2]> {
    values
        .filter(|value| value.is_finite())
        .map(|value| [value; 2])
        .reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Where `value` is in `range`, from 0 to 1. A range of one value puts it in the middle.
pub(super) fn share_of(value: f64, [from, to]: [f64; 2]) -> f64 {
    if from == to && !value.is_nan() { 0.5 } else { ((value - from) / (to - from)).clamp(0.0, 1.0) }
}
