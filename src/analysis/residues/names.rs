//! How the archive and the force fields spell residues.

/// Each standard amino acid, and the names that force fields give to its charge states.
const AMINO_ACIDS: [&str; 24] = [
    "ALA",
    "ARG ARN",
    "ASN",
    "ASP ASH",
    "CYS CYX CYM",
    "GLN",
    "GLU GLH",
    "GLY",
    "HIS HID HIE HIP HSD HSE HSP",
    "ILE",
    "LEU",
    "LYS LYN LSN",
    "MET",
    "PHE",
    "PRO",
    "SER",
    "THR",
    "TRP",
    "TYR",
    "VAL",
    "MSE",
    "SEC",
    "ACE",
    "NME NMA",
];
/// How the names of water's residues start.
const WATERS: [&str; 11] = ["HOH", "DOD", "H2O", "SOL", "WAT", "TIP", "SPC", "OPC", "T3P", "T4", "SWM"];
/// Martini's water beads.
const WATER_BEADS: [&str; 6] = ["W", "WF", "WN", "SW", "TW", "PW"];
/// CHARMM's and Martini's names of ions that are no element's symbol.
const IONS: [&str; 8] = ["ION", "SOD", "POT", "CLA", "CAL", "CES", "LIT", "NA+"];
/// Sterols and cardiolipins.
const OTHER_LIPIDS: [&str; 7] = ["CHOL", "CHL", "CHL1", "ERG", "CDL0", "CDL1", "CDL2"];
/// The heads and tails that Amber builds its lipids from.
const LIPID_PARTS: [&str; 10] = ["PA", "OL", "MY", "ST", "PC", "PE", "PS", "PGR", "PGS", "PH-"];

/// The standard name of an amino acid or a cap, from a name in upper case.
pub fn amino_acid(residue: &str) -> Option<&'static str> {
    // The ends of a chain may be NALA and CALA, a mirror image DALA, and a charge state LYSH. STYR is styrene.
    let unprefixed = residue.strip_prefix(['N', 'C', 'D']).unwrap_or_default();
    let standard = |name: &str| {
        let spellings = AMINO_ACIDS.into_iter().find(|all| all.split(' ').any(|known| name.starts_with(known)))?;
        Some(&spellings[..3])
    };
    standard(unprefixed).or_else(|| standard(residue))
}

/// The letter of a nucleotide's base. The ends of a chain may be DA5 and DA3.
pub fn nucleotide(residue: &str) -> Option<u8> {
    match residue.trim_end_matches(['3', '5']).as_bytes() {
        &[b'D' | b'R', base @ (b'A' | b'C' | b'G' | b'T' | b'U')] | &[base @ (b'A' | b'C' | b'G' | b'U')] => Some(base),
        name @ (b"ADE" | b"CYT" | b"GUA" | b"THY" | b"URA") => Some(name[0]),
        _ => None,
    }
}

pub fn is_water(residue: &str) -> bool {
    WATERS.iter().any(|known| residue.starts_with(known))
}

pub fn is_water_bead(residue: &str) -> bool {
    WATER_BEADS.contains(&residue)
}

pub fn is_ion(residue: &str) -> bool {
    IONS.contains(&residue)
}

/// A phospholipid has two letters for its tails and two for its head, as POPC has.
pub fn is_lipid(residue: &str) -> bool {
    let is_phospholipid = matches!(
        residue.as_bytes(),
        [b'D' | b'P' | b'S', _, b'P', b'A' | b'C' | b'E' | b'G' | b'I' | b'S'] | [b'D' | b'P', _, b'S', b'M']
    );
    is_phospholipid || OTHER_LIPIDS.contains(&residue) || LIPID_PARTS.contains(&residue)
}
