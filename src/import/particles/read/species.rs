//! Which element each particle is, from what a file calls it.

use crate::import::particles::column::Labels;
use crate::import::particles::element::Element;
use crate::import::particles::frame::Frame;

/// Gives the frame its types, or a single one if it has none, and the elements that their names stand for.
pub fn set_types(frame: &mut Frame, types: Option<Labels>, may_be_atomic_numbers: bool) {
    let types = types.unwrap_or_else(|| Labels::new(vec!["1".to_owned()], vec![0; frame.positions.len()]));
    // Types 1 and 2 are far likelier than hydrogen and helium, and A and B than anything with boron.
    let counts_from_one = types.names.iter().zip(1..).all(|(name, number)| name.parse() == Ok(number));
    let is_lettered = types.names.iter().any(|name| name == "A");
    let by_number = |name: &str| Element::from_number(name.parse().ok()?);
    let has_atomic_numbers = may_be_atomic_numbers && !counts_from_one;
    frame.types = types.renamed(|name| {
        let element = Element::from_symbol(name).filter(|element| element.symbol().eq_ignore_ascii_case(name));
        let element = element.or_else(|| by_number(name).filter(|_| has_atomic_numbers));
        element.map_or(name, |element| element.symbol()).to_owned()
    });
    frame.elements = frame.types.names.iter().map(|name| Element::from_label(name).filter(|_| !is_lettered)).collect();
}
