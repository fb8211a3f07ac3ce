//! One value for each particle: numbers, or labels from a short list.

use std::cmp::Ordering;

use rayon::prelude::*;

/// A named value for each particle.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub values: ColumnValues,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ColumnValues {
    Numbers(Vec<f64>),
    Labels(Labels),
}

/// Words that many particles share.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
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

/// Whole numbers come first and by size, and other names after them as text.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let number = |name: &str| name.parse::<i64>().unwrap_or(i64::MAX);
    number(a).cmp(&number(b)).then_with(|| a.cmp(b))
}

impl ColumnValues {
    /// One particle's value. A label counts as its index among the column's labels.
    #[inline]
    pub fn number(&self, particle: usize) -> f64 {
        match self {
            Self::Numbers(numbers) => numbers[particle],
            Self::Labels(labels) => labels.codes[particle].into(),
        }
    }

    pub fn view(&self) -> ColumnView<'_> {
        match self {
            Self::Numbers(numbers) => ColumnView::Numbers(numbers),
            Self::Labels(labels) => ColumnView::Labels { names: &labels.names, codes: &labels.codes },
        }
    }
}

/// A borrowed column: one of the coordinates, numbers or labels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ColumnView<'a> {
    Axis(usize),
    Numbers(&'a [f64]),
    Labels { names: &'a [String], codes: &'a [u32] },
}

/// The least and greatest of the finite values.
pub(crate) fn finite_range(values: impl ParallelIterator<Item = f64>) -> Option<[f64; 2]> {
    values
        .filter(|value| value.is_finite())
        .map(|value| [value; 2])
        .reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Where `value` is in `range`, from 0 to 1. A range of one value puts it in the middle.
pub(crate) fn fraction_of(value: f64, [from, to]: [f64; 2]) -> f64 {
    if from == to && !value.is_nan() { 0.5 } else { ((value - from) / (to - from)).clamp(0.0, 1.0) }
}
