//! One value for each particle: numbers, or labels from a short list.

use std::cmp::Ordering;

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

    pub fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        Self::new(self.names.iter().map(|name| rename(name)).collect(), self.codes)
    }
}

fn natural_order(a: &str, b: &str) -> Ordering {
    let number = |name: &str| name.parse::<i64>().unwrap_or(i64::MAX);
    number(a).cmp(&number(b)).then_with(|| a.cmp(b))
}
