//! What stands around a table of atoms: its tags, the other items, and the bounds of a `data_` block.

use super::items::{Items, OpenItem, without_uncertainty};
use super::row::{CifRow, ends_table};
use crate::data::particles::limits;
use crate::import::particles::ReadError;
use crate::import::particles::molecule::sites::{SITE_FIELDS, Site};
use crate::import::particles::parse::lines::{Line, LineReader};

const SITES: &str = "_atom_site.";
/// The atoms of one ligand or residue, in a dictionary of those.
const COMPONENT: &str = "_chem_comp_atom.";
/// The tags that can give each field of a [`Site`], best first.
const SITE_TAGS: [&[&str]; SITE_FIELDS] = [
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
    &["label_asym_id"],
];
/// The fields of a [`Site`] that are measurements.
const MEASURED: [usize; 5] = [1, 2, 3, 10, 11];

/// Where a row of the table holds what.
#[derive(Clone, Copy, Debug)]
pub struct SiteColumns {
    pub count: usize,
    pub model: Option<usize>,
    pub is_component: bool,
    site: [Option<usize>; SITE_FIELDS],
    /// A component that lacks ideal coordinates has those of an experiment.
    observed: [Option<usize>; 3],
}

impl SiteColumns {
    /// There are none unless the table has coordinates.
    pub fn new(tags: &[String], is_component: bool) -> Option<Self> {
        let find = |wanted: &[&str]| wanted.iter().find_map(|wanted| tags.iter().position(|tag| tag == wanted));
        let site = SITE_TAGS.map(find);
        let observed = ["model_cartn_x", "model_cartn_y", "model_cartn_z"].map(|tag| find(&[tag]));
        let model = find(&["pdbx_pdb_model_num"]);
        (!site[1..4].contains(&None)).then_some(Self { count: tags.len(), model, is_component, site, observed })
    }

    /// Whether anything is read from the column with this index.
    pub fn reads(&self, column: usize) -> bool {
        self.site.iter().chain(&self.observed).chain([&self.model]).any(|&own| own == Some(column))
    }

    pub fn site<'a>(&self, row: &'a CifRow) -> Site<'a> {
        let mut site: Site = [&[]; SITE_FIELDS];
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

/// Reads as far as the first row of the block's next table of atoms, or else to the block's end. What it passes is added
/// to `items`.
pub fn next_table(source: &mut LineReader, items: &mut Items) -> Result<Option<TableHead>, ReadError> {
    let mut open = OpenItem::default();
    let mut row = CifRow::default();
    let mut is_crystal = false;
    let head = 'lines: loop {
        let start = source.position();
        let Some(line) = source.line_unless(starts_block)? else { break None };
        let is_text = line.bytes.starts_with(b";");
        row.clear();
        if !open.is_kept() && !ends_table(line) {
            if !line.is_blank() && !starts_with(line, "#") {
                open.pass_values();
            }
            while is_text && source.line()?.is_some_and(|line| !line.bytes.starts_with(b";")) {}
            continue;
        } else if is_text {
            source.seek(start)?;
            row.add_text(source)?;
        } else {
            row.add(line.bytes);
        }
        for index in 0..row.values.len() {
            let Some(word) = row.keyword(index).filter(|_| !is_text || index > 0) else {
                open.add_value(row.get(Some(index)), start.line)?;
                continue;
            };
            let category = [SITES, COMPONENT].into_iter().find(|category| word.starts_with(category) && !is_crystal);
            if let Some(category) = category {
                source.seek(start)?;
                match read_head(source, category)? {
                    Some(head) => break 'lines Some(head),
                    None if category == COMPONENT => open.add_keyword(&word, items),
                    None => {
                        is_crystal = true;
                        source.seek(start)?;
                    }
                }
                continue 'lines;
            }
            open.add_keyword(&word, items);
        }
        open.end_line(start.line);
    };
    open.finish(items);
    Ok(head)
}

/// Reads the tags of a category, from the line that holds the first. There is no head where a structure lists its
/// components without coordinates, or where the sites are a crystal's.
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
            let word = row.keyword(index).unwrap_or_default();
            if let Some(tag) = word.strip_prefix(category).filter(|_| tags.len() < limits::COLUMNS) {
                tags.push(tag.to_owned());
            } else if index == 1 && !tags.is_empty() && single.values.len() < limits::COLUMNS {
                single.add(&line.bytes[row.values[0].end..]);
            }
        }
    }
    match SiteColumns::new(&tags, category == COMPONENT) {
        None if category == SITES && !tags.iter().any(|tag| tag == "fract_x") => Err(ReadError::malformed(
            source.position().line - 1,
            "the _atom_site table needs Cartn_x, Cartn_y and Cartn_z",
        )),
        columns => Ok(columns.map(|columns| TableHead { columns, single })),
    }
}
