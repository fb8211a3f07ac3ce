//! What stands around a table of atoms: its tags, the cell, and the bounds of a `data_` block.

use super::row::{CifRow, ends_table};
use crate::data::particles::{Cell, limits};
use crate::import::particles::ReadError;
use crate::import::particles::molecule::sites::Site;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::words::number;

const SITES: &str = "_atom_site.";
/// The atoms of one ligand or residue, in a dictionary of those.
const COMPONENT: &str = "_chem_comp_atom.";
/// The tags that can give each field of a [`Site`], best first.
const SITE_TAGS: [&[&str]; 12] = [
    &["type_symbol"],
    &["cartn_x", "pdbx_model_cartn_x_ideal", "model_cartn_x", "x"],
    &["cartn_y", "pdbx_model_cartn_y_ideal", "model_cartn_y", "y"],
    &["cartn_z", "pdbx_model_cartn_z_ideal", "model_cartn_z", "z"],
    &["id", "pdbx_ordinal"],
    &["auth_atom_id", "label_atom_id", "atom_id"],
    &["auth_comp_id", "label_comp_id", "comp_id"],
    &["auth_seq_id", "label_seq_id"],
    &["auth_asym_id", "label_asym_id"],
    &["label_alt_id"],
    &["occupancy"],
    &["b_iso_or_equiv"],
];
/// The fields of a [`Site`] that are measurements.
const MEASURED: [usize; 5] = [1, 2, 3, 10, 11];
const CELL_TAGS: [&str; 6] = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];

/// Where a row of the table holds what.
#[derive(Clone, Copy, Debug)]
pub struct SiteColumns {
    pub count: usize,
    pub model: Option<usize>,
    pub is_component: bool,
    site: [Option<usize>; 12],
    /// A component that lacks ideal coordinates has those of an experiment.
    observed: [Option<usize>; 3],
}

impl SiteColumns {
    /// There are none unless the table has coordinates.
    fn new(tags: &[String], is_component: bool) -> Option<Self> {
        let find = |wanted: &[&str]| wanted.iter().find_map(|wanted| tags.iter().position(|tag| tag == wanted));
        let site = SITE_TAGS.map(find);
        let observed = ["model_cartn_x", "model_cartn_y", "model_cartn_z"].map(|tag| find(&[tag]));
        let model = find(&["pdbx_pdb_model_num"]);
        (!site[1..4].contains(&None)).then_some(Self { count: tags.len(), model, is_component, site, observed })
    }

    pub fn site<'a>(&self, row: &'a CifRow) -> Site<'a> {
        let mut site: Site = [&[]; 12];
        site.iter_mut().zip(self.site).for_each(|(value, column)| *value = row.get(column));
        if self.is_component && site[1].is_empty() {
            site[1..4].copy_from_slice(&self.observed.map(|column| row.get(column)));
        }
        for measured in MEASURED {
            site[measured] = without_uncertainty(site[measured]);
        }
        site
    }
}

/// A number may end in its standard uncertainty, as `12.34(5)` does.
fn without_uncertainty(value: &[u8]) -> &[u8] {
    let open = value.strip_suffix(b")").and_then(|rest| rest.iter().rposition(|&byte| byte == b'('));
    &value[..open.unwrap_or(value.len())]
}

/// The cell's lengths and angles, as far as they have been read.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellParameters([Option<f64>; 6]);

impl CellParameters {
    pub fn cell(self) -> Option<Cell> {
        let [a, b, c, alpha, beta, gamma] = self.0;
        Cell::from_lengths_and_angles([a?, b?, c?], [alpha?, beta?, gamma?])
    }
}

/// The head of a table of atoms.
pub struct TableHead {
    pub columns: SiteColumns,
    /// A table of one row may be written as pairs of tag and value.
    pub single: CifRow,
}

fn starts_with(line: Line<'_>, start: &str) -> bool {
    line.bytes.trim_ascii_start().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
}

pub fn starts_block(line: Line<'_>) -> bool {
    starts_with(line, "data_")
}

/// Reads as far as the first row of the block's next table of atoms, or else to the block's end.
pub fn next_table(source: &mut LineReader, cell: &mut CellParameters) -> Result<Option<TableHead>, ReadError> {
    let mut row = CifRow::default();
    let mut is_in_text = false;
    loop {
        let start = source.position();
        let Some(line) = source.line_unless(|line| !is_in_text && starts_block(line))? else { return Ok(None) };
        is_in_text ^= line.bytes.starts_with(b";");
        if is_in_text || !ends_table(line) {
            continue;
        }
        row.clear();
        row.add(line.bytes);
        for index in 0..row.values.len() {
            let Some(word) = row.bare_word(index) else { continue };
            if let Some(category) = [SITES, COMPONENT].into_iter().find(|category| word.starts_with(category)) {
                source.seek(start)?;
                match read_head(source, category)? {
                    Some(head) => return Ok(Some(head)),
                    None => break,
                }
            } else if let Some(place) = CELL_TAGS.iter().position(|tag| word.strip_prefix("_cell.") == Some(tag)) {
                cell.0[place] = number(without_uncertainty(row.get(Some(index + 1))));
            } else if word == "_atom_site_fract_x" {
                let message = "this is a small-molecule CIF, not mmCIF; convert it to extended XYZ or PDB";
                return Err(ReadError::malformed(start.line, message));
            }
        }
    }
}

/// Reads the tags of a category, from the line that holds the first. A structure lists components without coordinates.
fn read_head(source: &mut LineReader, category: &str) -> Result<Option<TableHead>, ReadError> {
    let mut tags = Vec::new();
    let mut single = CifRow::default();
    let mut row = CifRow::default();
    loop {
        let is_past_tags = |line: Line<'_>| {
            !tags.is_empty() && !starts_with(line, category) && !line.is_blank() && !starts_with(line, "#")
        };
        let Some(line) = source.line_unless(is_past_tags)? else { break };
        row.clear();
        row.add(line.bytes);
        for index in 0..row.values.len() {
            let word = row.bare_word(index).unwrap_or_default();
            if let Some(tag) = word.strip_prefix(category).filter(|_| tags.len() < limits::COLUMNS) {
                tags.push(tag.to_owned());
            } else if index == 1 && !tags.is_empty() && single.values.len() < limits::COLUMNS {
                single.add(&line.bytes[row.values[0].end..]);
            }
        }
    }
    match SiteColumns::new(&tags, category == COMPONENT) {
        None if category == SITES => Err(ReadError::malformed(
            source.position().line - 1,
            "the _atom_site table needs Cartn_x, Cartn_y and Cartn_z",
        )),
        columns => Ok(columns.map(|columns| TableHead { columns, single })),
    }
}
