//! The bonds between the heavy atoms of standard residues.
//!
//! Each word is a path of atoms, with `-` for a single bond, `=` for a double one and `:` for an aromatic one. Where
//! programs spell an atom differently, each spelling has its path.

use super::names;
use crate::data::particles::BondOrder;

const BACKBONE: &str = "N-CA-C=O CA-CB C-OXT OT1=C-OT2 OC1=C-OC2 O1=C-O2";
const SIDE_CHAINS: [(&str, &str); 20] = [
    ("ARG", "CB-CG-CD-NE-CZ-NH1 CZ=NH2"),
    ("ASN", "CB-CG=OD1 CG-ND2"),
    ("ASP", "CB-CG=OD1 CG-OD2"),
    ("CYS", "CB-SG"),
    ("GLN", "CB-CG-CD=OE1 CD-NE2"),
    ("GLU", "CB-CG-CD=OE1 CD-OE2"),
    ("HIS", "CB-CG:ND1:CE1:NE2:CD2:CG"),
    ("ILE", "CG2-CB-CG1-CD1 CG1-CD"),
    ("LEU", "CB-CG-CD1 CG-CD2"),
    ("LYS", "CB-CG-CD-CE-NZ"),
    ("MET", "CB-CG-SD-CE"),
    ("MSE", "CB-CG-SE-CE"),
    ("PHE", "CB-CG:CD1:CE1:CZ:CE2:CD2:CG"),
    ("PRO", "CB-CG-CD-N"),
    ("SEC", "CB-SE"),
    ("SER", "CB-OG"),
    ("THR", "OG1-CB-CG2"),
    ("TRP", "CB-CG:CD1:NE1:CE2:CZ2:CH2:CZ3:CE3:CD2:CG CD2:CE2"),
    ("TYR", "CB-CG:CD1:CE1:CZ:CE2:CD2:CG CZ-OH"),
    ("VAL", "CG1-CB-CG2"),
];
const ACETYL: &str = "CH3-C=O CA-C";
const METHYL_AMIDE: &str = "CH3-N-C N-CA";

const SUGAR_AND_PHOSPHATE: &str = "OP1=P-OP2 O1P=P-O2P OP3-P-O3P P-O5'-C5'-C4'-C3'-O3' C4'-O4'-C1'-C2'-C3' C2'-O2'";
const ADENINE: &str = "C1'-N9:C8:N7:C5:C4:N9 C5:C6:N1:C2:N3:C4 C6-N6";
const GUANINE: &str = "C1'-N9:C8:N7:C5:C4:N9 C5-C6-N1-C2=N3-C4 C6=O6 C2-N2";
const CYTOSINE: &str = "C1'-N1-C2-N3=C4-C5=C6-N1 C2=O2 C4-N4";
/// Thymine is uracil with a methyl group.
const URACIL: &str = "C1'-N1-C2-N3-C4-C5=C6-N1 C2=O2 C4=O4 C7-C5-C5M";

/// The bonds of the residue with this name in upper case, by their atoms' names. An unknown residue has none.
pub fn bonds(residue: &str) -> impl Iterator<Item = ([&'static str; 2], BondOrder)> + use<> {
    let parts = match (names::amino_acid(residue), names::nucleotide(residue)) {
        (Some("ACE"), _) => [ACETYL, ""],
        (Some("NME"), _) => [METHYL_AMIDE, ""],
        (Some(name), _) => {
            [BACKBONE, SIDE_CHAINS.iter().find(|(known, _)| *known == name).map_or("", |(_, paths)| paths)]
        }
        (_, Some(b'A')) => [SUGAR_AND_PHOSPHATE, ADENINE],
        (_, Some(b'G')) => [SUGAR_AND_PHOSPHATE, GUANINE],
        (_, Some(b'C')) => [SUGAR_AND_PHOSPHATE, CYTOSINE],
        (_, Some(_)) => [SUGAR_AND_PHOSPHATE, URACIL],
        (None, None) => [""; 2],
    };
    parts.into_iter().flat_map(str::split_whitespace).flat_map(|path| {
        const SIGNS: [char; 3] = ['-', '=', ':'];
        let orders = path.matches(SIGNS).map(|sign| match sign {
            "=" => BondOrder::Double,
            ":" => BondOrder::Aromatic,
            _ => BondOrder::Single,
        });
        path.split(SIGNS).zip(path.split(SIGNS).skip(1)).map(<[_; 2]>::from).zip(orders)
    })
}
