//! What one name could mean, before distances and the other names are considered.

use std::collections::HashMap;

use crate::analysis::residues::names::{amino_acid, is_water, nucleotide};
use crate::data::particles::{Element, ParticleKind};

/// CHARMM's ions whose names are more than their symbols.
const IONS: [(&str, &str); 6] =
    [("LIT", "Li"), ("SOD", "Na"), ("POT", "K"), ("RUB", "Rb"), ("CES", "Cs"), ("BAR", "Ba")];
/// ClayFF's cations whose names would be read as other elements, in a file that has its bridging oxygen `ob`.
const CLAY_CATIONS: [(&str, &str); 5] = [("ST", "Si"), ("AO", "Al"), ("AT", "Al"), ("CAO", "Ca"), ("CAH", "Ca")];
/// Endings, besides a single letter, that tell two kinds of one element apart.
const SPINS: [&str; 4] = ["up", "dn", "dw", "down"];
/// Symbols that start with an organic element's letter, and that nobody uses for a position in a molecule.
const UNMISTAKABLE: [&str; 8] = ["Cl", "Si", "Se", "Cu", "Ni", "Pt", "Pd", "Sn"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ElementGuess {
    Sure(Element),
    /// Such as `CA`, which is an α-carbon by its initial and calcium by both letters.
    Either {
        initial: Element,
        symbol: Element,
    },
    /// Such as `IAE`, `Fea` or `T` for tritium, which may as well stand for no element.
    IfBonded(Element),
    VirtualSite,
    Unknown,
}

impl ElementGuess {
    /// The likelier element, where distances have not decided.
    pub fn element(self) -> Option<Element> {
        match self {
            Self::Sure(element) | Self::Either { initial: element, .. } => Some(element),
            Self::IfBonded(_) | Self::VirtualSite | Self::Unknown => None,
        }
    }
}

/// The first run of letters, as `HB` is in `1HB2`.
pub fn letters(name: &str) -> &str {
    let rest = name.trim_start_matches(|it: char| it.is_ascii_digit());
    rest.split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default()
}

fn element(symbol: &str) -> Option<Element> {
    Element::from_symbol(symbol.as_bytes())
}

pub fn by_number(kind: &ParticleKind) -> Option<Element> {
    Element::from_number(kind.name.parse().ok()?)
}

/// From a symbol in any letter case, which may have a suffix, as in `FE`, `Ca2+` or `O_w`.
pub fn by_symbol(kind: &ParticleKind) -> Option<Element> {
    // Oganesson must be spelt properly, since `OG` is so much likelier serine's oxygen.
    element(letters(&kind.name)).filter(|element| element.is_natural() || element.symbol() == kind.name)
}

/// The element that the file's own column gives.
pub fn stated(kind: &ParticleKind) -> Option<Element> {
    element(&kind.symbol)
}

/// A guess for each kind, with what the other names tell of it.
pub fn guesses(kinds: &[ParticleKind]) -> Vec<ElementGuess> {
    let mut names_in_residue = HashMap::<&str, usize>::new();
    kinds.iter().for_each(|kind| *names_in_residue.entry(&kind.residue).or_default() += 1);
    let is_clay = kinds.iter().any(|kind| letters(&kind.name).eq_ignore_ascii_case("ob"))
        && kinds.iter().any(|kind| ["ST", "AO"].contains(&&*letters(&kind.name).to_uppercase()));
    let in_context = |kind: &ParticleKind| {
        let is_alone = names_in_residue[&*kind.residue] == 1 || kind.residue.starts_with("ION");
        let in_clay = || listed(&CLAY_CATIONS, letters(&kind.name)).filter(|_| is_clay);
        let element = ion(kind).filter(|_| is_alone).or_else(in_clay).filter(|_| stated(kind).is_none());
        element.map_or_else(|| guess(kind), ElementGuess::Sure)
    };
    kinds.iter().map(in_context).collect()
}

fn listed(table: &[(&str, &str)], name: &str) -> Option<Element> {
    element(table.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?.1)
}

/// From one kind's own names.
pub fn guess(kind: &ParticleKind) -> ElementGuess {
    let letters = letters(&kind.name);
    if is_virtual_site(kind) {
        return ElementGuess::VirtualSite;
    }
    let initial = letters.get(..1).and_then(element);
    let organic = initial.filter(|element| element.is_organic());
    let pair = letters.get(..2).and_then(element);
    let is_unmistakable = letters.len() <= 3 && pair.is_some_and(|pair| UNMISTAKABLE.contains(&pair.symbol()));
    let in_standard_residue = organic.filter(|_| !is_unmistakable && is_in_standard_residue(kind));
    if let Some(stated) = stated(kind) {
        // Some programs fill the column from the name's first letters, and so make calcium of an α-carbon.
        return ElementGuess::Sure(in_standard_residue.filter(|_| pair == Some(stated)).unwrap_or(stated));
    }
    let sure = |element: Option<Element>| element.map_or(ElementGuess::Unknown, ElementGuess::Sure);
    let if_bonded = |element: Option<Element>| element.map_or(ElementGuess::Unknown, ElementGuess::IfBonded);
    let listed_ion = listed(&IONS, letters);
    let symbol = listed_ion.or(pair).filter(|element| element.is_natural());
    let is_in_residue = kind.label.is_none();
    let is_atom_name = is_in_residue || is_like_an_atom_name(letters);
    let initial_among = |symbols: &[&str]| initial.filter(|element| symbols.contains(&element.symbol()));
    let first_letter = organic.or(initial_among(&["B", "F"]).filter(|_| letters.len() > 2));
    match (first_letter, symbol) {
        _ if letters == "T" => if_bonded(element("H")),
        _ if letters.len() == 1 => sure(initial),
        _ if in_standard_residue.is_some() => sure(in_standard_residue),
        _ if is_unmistakable => sure(pair),
        (Some(initial), Some(symbol)) if letters.len() == 2 || is_atom_name => ElementGuess::Either { initial, symbol },
        (_, None) if is_atom_name && organic.is_some() => sure(organic),
        (_, None) if is_atom_name => if_bonded(initial_among(&["B", "F", "I"])),
        (_, Some(_)) if letters.len() == 2 || is_in_residue || listed_ion.is_some() => sure(symbol),
        (_, Some(_)) if letters.len() == 3 || SPINS.contains(&&*letters[2..].to_lowercase()) => if_bonded(symbol),
        _ => sure(by_symbol(kind)),
    }
}

/// Such as `OW`, `HXT` or `hc`. Force fields for minerals spell silicon `st`, so that small letters prove less.
fn is_like_an_atom_name(letters: &str) -> bool {
    let is_in_capitals = letters.bytes().all(|letter| letter.is_ascii_uppercase());
    let is_halogen = letters.len() == 4 && ["CL", "BR"].contains(&&letters[..2]);
    if is_in_capitals {
        letters.len() <= 3 || is_halogen
    } else {
        letters.len() == 2 && !letters.starts_with(['s', 'S', 'p', 'P'])
    }
}

/// The element of a residue that has this one atom, if it is named as an ion is.
fn ion(kind: &ParticleKind) -> Option<Element> {
    let name = letters(&kind.name).to_uppercase();
    let residue = letters(&kind.residue);
    let is_named_alike = name.len() >= 2 && (residue.starts_with(&name) || ["ION", "IONS"].contains(&residue));
    let element = listed(&IONS, &name).or_else(|| element(name.get(..2)?));
    element.filter(|element| is_named_alike && name.len() <= 3 && element.is_natural())
}

/// A point of a force field that carries charge or mass and is no atom.
fn is_virtual_site(kind: &ParticleKind) -> bool {
    let letters = letters(&kind.name).to_uppercase();
    let is_named_so = ["MW", "EP", "EPW", "VS"].contains(&&*letters) || letters.starts_with("LP") && letters.len() <= 3;
    // GROMACS calls the masses that stand in for a methyl or amino group MCB1, MNZ1 and so on.
    let is_dummy_mass = is_in_amino_acid(kind) && (letters.starts_with("MC") || letters.starts_with("MN"));
    let is_in_water = is_in_water(kind) && ["M", "OM"].contains(&&*letters) || kind.label.is_some() && kind.name == "M";
    is_in_water || ["EP", "VS"].contains(&&*kind.symbol) || is_named_so || is_dummy_mass && stated(kind).is_none()
}

/// A marker that quantum chemistry programs put among atoms.
pub fn is_placeholder(kind: &ParticleKind) -> bool {
    ["X", "XX", "BQ", "DU"].contains(&&*letters(&kind.name).to_uppercase())
}

/// Whether the file's column or a bare symbol gives its element. A Drude particle's name starts with deuterium's D.
pub fn is_surely_an_atom(kind: &ParticleKind) -> bool {
    let is_symbol = element(&kind.name).is_some_and(|element| kind.name.len() == 2 || element.is_organic());
    (is_symbol || stated(kind).is_some()) && !kind.name.starts_with('D')
}

/// Whether its atoms are hardly ever found without bonds.
pub fn forms_molecules(element: Element) -> bool {
    element.is_organic() || element.symbol() == "B"
}

/// Whether it is an atom of an amino acid or a nucleotide, whose name leaves no doubt.
pub fn is_biopolymer_atom(kind: &ParticleKind) -> bool {
    is_in_standard_residue(kind)
        && !is_in_water(kind)
        && letters(&kind.name).starts_with(['C', 'H', 'N', 'O', 'P', 'S'])
}

pub fn is_in_amino_acid(kind: &ParticleKind) -> bool {
    amino_acid(&kind.residue).is_some()
}

fn is_in_water(kind: &ParticleKind) -> bool {
    is_water(&kind.residue)
}

pub fn is_in_standard_residue(kind: &ParticleKind) -> bool {
    let is_nucleotide = nucleotide(&kind.residue).is_some();
    is_nucleotide || is_in_amino_acid(kind) || is_in_water(kind) && letters(&kind.name).starts_with(['O', 'H'])
}

/// Whether the name is one of Martini's for a backbone, a side chain, glycerol or water.
pub fn suggests_a_bead(kind: &ParticleKind) -> bool {
    let is_water = kind.name.starts_with('W') && ["W", "WF", "WN", "PW"].contains(&&*kind.residue);
    is_water || ["BB", "BB1", "SC1", "GL1"].contains(&&*kind.name)
}

/// No atom has such a name in such a residue.
pub fn is_surely_a_bead(kind: &ParticleKind) -> bool {
    suggests_a_bead(kind) && (is_in_standard_residue(kind) || kind.residue == "PW")
}
