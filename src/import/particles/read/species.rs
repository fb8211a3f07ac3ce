//! Which element each particle is, from what a file calls it.

use crate::import::particles::column::Labels;
use crate::import::particles::element::{Element, leading_letters};
use crate::import::particles::frame::Frame;

/// Gives the frame its types, or a single one if it has none, and the elements that their names stand for.
pub fn set_types(frame: &mut Frame, types: Option<Labels>, may_be_atomic_numbers: bool) {
    let types = types.unwrap_or_else(|| Labels::new(vec!["1".to_owned()], vec![0; frame.positions.len()]));
    // Types 1 and 2 are far likelier than hydrogen and helium, and A and B than anything with boron.
    let counts_from_one = types.names.iter().zip(1..).all(|(name, number)| name.parse() == Ok(number));
    let is_lettered = types.names.first().is_some_and(|name| name == "A")
        && types.names.iter().all(|name| matches!(name.as_bytes(), [b'A'..=b'F']));
    let by_number = |name: &str| Element::from_number(name.parse().ok()?);
    let has_atomic_numbers = may_be_atomic_numbers && !counts_from_one;
    frame.types = types.renamed(|name| {
        let element =
            Element::from_symbol(name.as_bytes()).filter(|element| element.symbol().eq_ignore_ascii_case(name));
        let element = element.or_else(|| by_number(name).filter(|_| has_atomic_numbers));
        element.map_or(name, |element| element.symbol()).to_owned()
    });
    frame.elements = frame.types.names.iter().map(|name| Element::from_label(name).filter(|_| !is_lettered)).collect();
}

/// The letters of an atom's name that are its element. `CA` is carbon in a protein, and calcium by itself.
///
/// `starts_wide` says that the name stands where PDB files put two-letter symbols.
pub fn symbol_in_name<'a>(name: &'a [u8], residue: &[u8], starts_wide: bool) -> &'a [u8] {
    let name = &name[name.iter().take_while(|byte| !byte.is_ascii_alphabetic()).count()..];
    let letters = leading_letters(name);
    let Some(pair) = letters.get(..2) else { return if letters.is_empty() { b"X" } else { letters } };
    if is_polymer_or_water(residue) {
        return &pair[..1];
    }
    let is_alone = letters.eq_ignore_ascii_case(leading_letters(residue)) || matches!(residue, b"" | b"ION");
    match letters {
        b"SOD" if is_alone => return b"Na",
        b"POT" if is_alone => return b"K",
        b"CES" if is_alone => return b"Cs",
        _ => {}
    }
    let is_unmistakable = pair[1].is_ascii_lowercase()
        || matches!(pair, b"CL" | b"SI" | b"SE" | b"CU" | b"NI")
        || !Element::from_symbol(&pair[..1]).is_some_and(Element::is_organic);
    let is_pair =
        (is_alone || starts_wide || is_unmistakable) && Element::from_symbol(pair).is_some_and(Element::is_natural);
    if is_pair { pair } else { &pair[..1] }
}

/// Standard residues, with the names that force fields give to their charge states and ends.
fn is_polymer_or_water(residue: &[u8]) -> bool {
    let is_known = |name: &[u8]| {
        matches!(
            name,
            b"ALA"
                | b"ARG"
                | b"ASN"
                | b"ASP"
                | b"CYS"
                | b"GLN"
                | b"GLU"
                | b"GLY"
                | b"HIS"
                | b"ILE"
                | b"LEU"
                | b"LYS"
                | b"MET"
                | b"PHE"
                | b"PRO"
                | b"SER"
                | b"THR"
                | b"TRP"
                | b"TYR"
                | b"VAL"
                | b"HID"
                | b"HIE"
                | b"HIP"
                | b"HSD"
                | b"HSE"
                | b"HSP"
                | b"CYX"
                | b"CYM"
                | b"ASH"
                | b"GLH"
                | b"LYN"
                | b"ACE"
                | b"NME"
                | b"HOH"
                | b"SOL"
                | b"WAT"
                | b"TIP"
        )
    };
    let is_nucleotide =
        matches!(residue, [b'D' | b'R', b'A' | b'C' | b'G' | b'T' | b'U'] | [b'A' | b'C' | b'G' | b'U']);
    is_nucleotide || residue.windows(3).any(is_known)
}
