//! Which entry of a list, as it was read, each entry of the edited list comes from.

use std::collections::{HashMap, VecDeque};

use crate::scene::file::data::Data;

/// Unclaimed entries that an edited one is compared with, so that the work stays linear.
const LOOKAHEAD: usize = 32;

/// For each of `new`, its index in `old`, if it has one. No index is given twice.
pub(super) fn align(old: &[&Data], new: &[&Data]) -> Vec<Option<usize>> {
    let mut sources = vec![None; new.len()];
    let mut claimed = vec![false; old.len()];

    // Equal entries: first those at the two ends, so that twins are not mixed up, then those that moved.
    let (head, tail) = common_ends(old, new);
    let mut by_value = HashMap::<_, VecDeque<_>>::new();
    (head..old.len() - tail).for_each(|index| by_value.entry(old[index]).or_default().push_back(index));
    for (index, source) in sources.iter_mut().enumerate() {
        *source = match new.len() - index {
            _ if index < head => Some(index),
            from_end if from_end <= tail => Some(old.len() - from_end),
            _ => by_value.get_mut(new[index]).and_then(VecDeque::pop_front),
        };
        source.iter().for_each(|&source| claimed[source] = true);
    }

    // An edited entry matches the most similar of the unclaimed ones that follow its predecessor.
    let mut next = 0;
    for (source, entry) in sources.iter_mut().zip(new) {
        if source.is_none() {
            let candidates = (next..old.len()).take_while(|&index| !claimed[index]).take(LOOKAHEAD);
            *source = candidates.min_by_key(|&index| differences(old[index], entry));
        }
        if let Some(source) = *source {
            claimed[source] = true;
            next = source + 1;
        }
    }
    sources
}

/// How many entries are the same at the start, and how many of the rest at the end.
pub(super) fn common_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    (head, old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count())
}

fn differences(old: &Data, new: &Data) -> usize {
    new.entries().iter().filter(|entry| !old.entries().contains(entry)).count()
}
