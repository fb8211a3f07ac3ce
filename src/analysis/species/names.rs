//! What one name could mean, before distances and the other names are considered.

use crate::data::particles::{Element, ParticleKind};

/// With the names that force fields give to charge states and caps.
const AMINO_ACIDS: [&str; 35] = [
    "ALA", "ARG", "ASN", "ASP", "CYS", "GLN", "GLU", "GLY", "HIS", "ILE", "LEU", "LYS", "MET", "PHE", "PRO", "SER",
    "THR", "TRP", "TYR", "VAL", "MSE", "SEC", "HID", "HIE", "HIP", "HSD", "HSE", "HSP", "CYX", "CYM", "ASH", "GLH",
    "LYN", "ACE", "NME",
];
/// How the names of water's residues start.
const WATERS: [&str; 11] = ["HOH", "DOD", "H2O", "SOL", "WAT", "TIP", "SPC", "OPC", "T3P", "T4", "SWM"];
/// CHARMM's ions that do not start with their symbols.
const IONS: [(&str, &str); 4] = [("SOD", "Na"), ("POT", "K"), ("RUB", "Rb"), ("CES", "Cs")];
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
    VirtualSite,
    Unknown,
}

impl ElementGuess {
    /// The likelier element, where distances have not decided.
    pub fn element(self) -> Option<Element> {
        match self {
            Self::Sure(element) | Self::Either { initial: element, .. } => Some(element),
            Self::VirtualSite | Self::Unknown => None,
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
    let pair = pair.filter(|element| element.is_natural());
    let is_atom_name = kind.label.is_none();
    let sure = match (organic, pair) {
        _ if letters.len() == 1 => initial,
        _ if in_standard_residue.is_some() => in_standard_residue,
        _ if is_unmistakable => pair,
        (Some(initial), Some(symbol)) if letters.len() == 2 => return ElementGuess::Either { initial, symbol },
        (Some(_), _) if is_atom_name || is_like_an_atom_name(letters) => organic,
        (None, _) if is_atom_name => pair.or(initial.filter(|element| ["F", "B", "H"].contains(&element.symbol()))),
        _ => by_symbol(kind),
    };
    sure.map_or(ElementGuess::Unknown, ElementGuess::Sure)
}

/// Such as `OW`, `HXT` or `hc`. Force fields for minerals spell silicon `st`, so that small letters prove less.
fn is_like_an_atom_name(letters: &str) -> bool {
    let is_in_capitals = letters.bytes().all(|letter| letter.is_ascii_uppercase());
    if is_in_capitals { letters.len() <= 3 } else { letters.len() == 2 && !letters.starts_with(['s', 'S', 'p', 'P']) }
}

/// The element of a residue that has this one atom, if it is named as an ion is.
pub fn ion(kind: &ParticleKind) -> Option<Element> {
    let name = letters(&kind.name).to_uppercase();
    let residue = letters(&kind.residue);
    let is_named_alike = name.len() >= 2 && (residue.starts_with(&name) || ["ION", "IONS"].contains(&residue));
    let listed = IONS.iter().find(|(known, _)| *known == name).map(|(_, symbol)| *symbol);
    let symbol = listed.or(name.get(..2)).filter(|_| is_named_alike && name.len() <= 3);
    element(symbol?).filter(|element| element.is_natural())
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

pub fn is_in_amino_acid(kind: &ParticleKind) -> bool {
    // The ends of a chain may be NALA and CALA, and a charge state LYSH.
    AMINO_ACIDS.iter().any(|known| kind.residue.contains(known))
}

fn is_in_water(kind: &ParticleKind) -> bool {
    WATERS.iter().any(|known| kind.residue.starts_with(known))
}

pub fn is_in_standard_residue(kind: &ParticleKind) -> bool {
    let base = kind.residue.trim_end_matches(['3', '5']).as_bytes();
    let is_nucleotide = matches!(base, [b'D' | b'R', b'A' | b'C' | b'G' | b'T' | b'U'] | [b'A' | b'C' | b'G' | b'U']);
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
