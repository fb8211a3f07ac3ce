//! The `cutoffs` key: which types each of its pairs names.

use super::StyledFrame;
use super::selection::absent;
use crate::analysis::bonds::BondCutoffs;

/// The ways to read a key as two names. A type's own name may hold a hyphen, as `Cl-` does.
fn readings(key: &str) -> impl Iterator<Item = [&str; 2]> {
    key.match_indices('-').map(|(at, _)| [key[..at].trim(), key[at + 1..].trim()])
}

/// How well a name fits a type: best by its own name, less by its element, or not at all.
fn fit(styled: &StyledFrame, code: usize, name: &str) -> Option<u8> {
    let is_own = styled.frame.types.names[code].eq_ignore_ascii_case(name);
    let given = styled.type_options[code].name.as_deref();
    let mut others = given.into_iter().chain(styled.elements[code].map(|element| element.symbol()));
    (is_own || others.any(|other| other.eq_ignore_ascii_case(name))).then_some(u8::from(is_own))
}

pub(super) fn bond_cutoffs(styled: &StyledFrame) -> BondCutoffs {
    let pairs =
        styled.options.cutoffs.iter().flat_map(|(key, &length)| readings(key).map(move |names| (names, length)));
    let pairs = Vec::from_iter(pairs);
    // Types that every name fits alike are one class.
    let mut classes = indexmap::IndexSet::new();
    let fits = |code: usize| Vec::from_iter(pairs.iter().map(|(names, _)| names.map(|name| fit(styled, code, name))));
    let of_types = Vec::from_iter((0..styled.elements.len()).map(|code| classes.insert_full(fits(code)).0 as u16));
    let length = |a: usize, b: usize| {
        let both = classes[a].iter().zip(&classes[b]).zip(&pairs);
        let fitting = both.filter_map(|((a, b), (_, length))| {
            let sum = |first: Option<u8>, second: Option<u8>| Some(first? + second?);
            Some((sum(a[0], b[1]).max(sum(a[1], b[0]))?, *length))
        });
        fitting.max_by_key(|(fit, _)| *fit).map_or(0.0, |(_, length)| length)
    };
    let of_particles = styled.frame.types.codes.iter().map(|&code| of_types[code as usize]).collect();
    BondCutoffs::of_classes(of_particles, classes.len(), length)
}

/// A warning for each pair that names a type which the frame lacks.
pub(crate) fn unused(styled: &StyledFrame) -> impl Iterator<Item = String> {
    let is_absent = |name: &&str| (0..styled.elements.len()).all(|code| fit(styled, code, name).is_none());
    styled.options.cutoffs.keys().filter_map(move |key| {
        let missing = readings(key).map(|names| names.into_iter().find(is_absent)).collect::<Option<Vec<_>>>()?;
        Some(absent("type", missing.first()?, &styled.frame.types.names))
    })
}
