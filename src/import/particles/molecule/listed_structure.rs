//! The helices and strands that a file lists: PDB's `HELIX` and `SHEET`, and mmCIF's `struct_conf` and
//! `struct_sheet_range`.

use super::mmcif::Items;
use crate::data::particles::{Column, ColumnValues, Particles, SECONDARY_STRUCTURE, SecondaryStructure};
use crate::import::particles::parse::words::{columns, number, text};

/// A helix or a strand, by the numbers of its residues.
#[derive(Clone, Debug)]
pub struct ResidueRange {
    chain: String,
    first: f64,
    last: f64,
    structure: SecondaryStructure,
}

impl ResidueRange {
    /// From a `HELIX` or a `SHEET` record, if its numbers are in their columns.
    pub fn of_record(row: &[u8]) -> Option<Self> {
        let (structure, chain, first) = match row.first()?.to_ascii_uppercase() {
            b'H' => (SecondaryStructure::Helix, 19..20, 21..25),
            _ => (SecondaryStructure::Strand, 21..22, 22..26),
        };
        let [first, last] = [first, 33..37].map(|span| number(columns(row, span)));
        Some(Self { chain: text(columns(row, chain)), first: first?, last: last?, structure })
    }

    pub fn of_items(items: &Items) -> Vec<Self> {
        let mut ranges = Vec::new();
        let types = items.column("struct_conf_conf_type_id");
        for category in ["struct_conf", "struct_sheet_range"] {
            // The author's numbering comes first, as it does for atoms.
            let column = |end: &str, name: &str| {
                let [author, label] = ["auth", "label"].map(|source| format!("{category}_{end}_{source}_{name}"));
                items.first_of(&[&author, &label]).unwrap_or(items.column(&author))
            };
            let [chains, firsts, lasts] = [column("beg", "asym_id"), column("beg", "seq_id"), column("end", "seq_id")];
            let range = |row: usize| {
                let structure = match &*text(types.get(row)).to_uppercase() {
                    _ if category != "struct_conf" => SecondaryStructure::Strand,
                    "STRN" => SecondaryStructure::Strand,
                    // Polyproline helices are stretched, and drawn as coil.
                    kind if kind.starts_with("HELX") && !kind.contains("PP") => SecondaryStructure::Helix,
                    _ => return None,
                };
                Some(Self {
                    chain: text(chains.get(row)),
                    first: firsts.number(row)?,
                    last: lasts.number(row)?,
                    structure,
                })
            };
            ranges.extend((0..firsts.len()).filter_map(range));
        }
        ranges
    }
}

/// Gives `particles` their secondary structure, if their chains and residues were read and any is in the `ranges`.
pub fn add_column(ranges: &[ResidueRange], particles: &mut Particles) {
    let chains = particles.column("chain").filter(|_| !ranges.is_empty()).map(|column| &column.values);
    let (Some(ColumnValues::Labels(chains)), Some(numbers)) = (chains, particles.numbers("residue_id")) else { return };
    let mut sorted = Vec::from_iter(ranges);
    sorted.sort_by(|a, b| a.chain.cmp(&b.chain).then(a.first.total_cmp(&b.first)));
    // A strand that is in two sheets is listed twice, and the shorter entry must not hide the longer.
    sorted.dedup_by(|later, earlier| later.chain == earlier.chain && later.last <= earlier.last);
    let mut structure = Vec::with_capacity(numbers.len());
    for (row, (&code, &number)) in chains.codes.iter().zip(numbers).enumerate() {
        let look_up = || {
            let chain = &chains.names[code as usize];
            let started = sorted.partition_point(|range| (&range.chain, range.first) <= (chain, number));
            let range = sorted[..started].last().filter(|range| range.chain == *chain && number <= range.last);
            range.map_or(SecondaryStructure::Coil, |range| range.structure)
        };
        let is_same_residue = row > 0 && chains.codes[row - 1] == code && numbers[row - 1] == number;
        structure.push(if is_same_residue { structure[row - 1] } else { look_up() });
    }
    if structure.iter().any(|&kind| kind != SecondaryStructure::Coil) {
        let values = SecondaryStructure::column(structure);
        particles.column_names.push(SECONDARY_STRUCTURE.to_owned());
        particles.columns.push(Column { name: SECONDARY_STRUCTURE.to_owned(), values });
    }
}
