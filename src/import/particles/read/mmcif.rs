//! PDBx/mmCIF: the first `_atom_site` table, one frame for each model in it.

use super::cif_row::{Row, ends_table};
use super::sites::{self, Site, Sites};
use super::text::{Line, Text};
use super::words::{number, text};
use super::{Context, Fault, Want, species};
use crate::import::particles::cell::Cell;
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;

/// The tags that can give each field of a [`Site`], best first.
const SITE_TAGS: [&[&str]; 12] = [
    &["type_symbol"],
    &["cartn_x"],
    &["cartn_y"],
    &["cartn_z"],
    &["id"],
    &["auth_atom_id", "label_atom_id"],
    &["auth_comp_id", "label_comp_id"],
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
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns {
    count: usize,
    site: [Option<usize>; 12],
    model: Option<usize>,
}

impl Columns {
    fn new(tags: &[String], line: u64) -> Result<Self, Fault> {
        let find = |wanted: &[&str]| wanted.iter().find_map(|wanted| tags.iter().position(|tag| tag == wanted));
        let site = SITE_TAGS.map(find);
        if site[1..4].contains(&None) {
            return Err(Fault::broken(line, "the _atom_site table needs Cartn_x, Cartn_y and Cartn_z"));
        }
        Ok(Self { count: tags.len(), site, model: find(&["pdbx_pdb_model_num"]) })
    }

    fn site<'a>(&self, row: &'a Row) -> Site<'a> {
        let mut site: Site = [&[]; 12];
        site.iter_mut().zip(self.site).for_each(|(value, column)| *value = row.get(column));
        if site[0].is_empty() {
            site[0] = species::symbol_in_name(site[5], site[6], false);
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

pub fn read(source: &mut Text, context: &mut Context, want: &Want) -> Result<Option<Frame>, Fault> {
    let layout = sites::layout(want);
    let mut sites = Sites::new(&layout, want.rows);
    let mut row = Row::default();
    if context.is_first {
        let Some(columns) = read_header(source, context, &mut row)? else { return Ok(None) };
        context.columns = columns;
        // A table of one row may be written as pairs of tag and value.
        if row.values.len() == columns.count {
            sites.push(|| columns.site(&row)).map_err(|message| Fault::broken(source.place().line - 1, message))?;
        }
        row.clear();
    }
    let (columns, mut model) = (context.columns, Vec::new());
    loop {
        let in_line = row.next_in_line(columns.count);
        if in_line.is_none() {
            sites.take_run(source, context, |part, row: &mut Row, line| {
                let is_ordinary = row.is_all_of(line, columns.count) && row.get(columns.model).iter().eq(&model);
                let pushed = is_ordinary.then(|| part.push(|| columns.site(row))).transpose();
                pushed.map(|_| is_ordinary).map_err(|message| line.fault(message))
            })?;
        }
        let start = in_line.unwrap_or(source.place());
        let is_full = !context.is_first && sites.count >= context.first_count;
        let line = match row.advance(source, columns.count) {
            Ok(None) => break,
            Ok(Some(line)) if sites.count == 0 || row.get(columns.model) == model => line,
            Err(fault) if !(is_full && matches!(fault, Fault::CutShort { .. })) => return Err(fault),
            // The next model's first row, whole or not.
            _ => {
                source.seek(start)?;
                break;
            }
        };
        if sites.count == 0 {
            model = row.get(columns.model).to_vec();
        }
        sites.push(|| columns.site(&row)).map_err(|message| Fault::broken(line, message))?;
    }
    let is_closed = source.peek()?.is_some() || row.bytes.trim_ascii_start().starts_with(b"#");
    Ok(sites.finish(source, is_closed, context)?.map(|frame| Frame { cell: context.cell, ..frame }))
}

/// Reads as far as the table's first row. Values that stand beside the table's tags go to `single`.
fn read_header(source: &mut Text, context: &mut Context, single: &mut Row) -> Result<Option<Columns>, Fault> {
    let (mut tags, mut cell, mut is_in_text) = (Vec::new(), [None; 6], false);
    let is_site_tag = |line: Line<'_>| text(line.bytes).trim_start().to_lowercase().starts_with("_atom_site.");
    let mut row = Row::default();
    loop {
        let is_past_tags = |line: Line<'_>| {
            !tags.is_empty()
                && !is_site_tag(line)
                && line.bytes.trim_ascii_start().first().is_some_and(|it| *it != b'#')
        };
        let Some(line) = source.line_unless(is_past_tags)? else { break };
        is_in_text ^= line.bytes.starts_with(b";");
        if is_in_text || !ends_table(line) {
            continue;
        }
        row.clear();
        row.add(line.bytes);
        for index in 0..row.values.len() {
            let word = text(row.get(Some(index))).to_lowercase();
            if let Some(tag) = word.strip_prefix("_atom_site.").filter(|_| tags.len() < limits::COLUMNS) {
                tags.push(tag.to_owned());
            } else if let Some(place) = CELL_TAGS.iter().position(|tag| word.strip_prefix("_cell.") == Some(tag)) {
                cell[place] = number(without_uncertainty(row.get(Some(index + 1))));
            } else if word == "_atom_site_fract_x" {
                return Err(line.fault("this is a small-molecule CIF, not mmCIF; convert it to extended XYZ or PDB"));
            } else if index == 1 && !tags.is_empty() {
                single.add(&line.bytes[row.values[0].end..]);
            }
        }
    }
    if let [Some(a), Some(b), Some(c), Some(alpha), Some(beta), Some(gamma)] = cell {
        context.cell = Cell::from_lengths_and_angles([a, b, c], [alpha, beta, gamma]);
    }
    (!tags.is_empty()).then(|| Columns::new(&tags, source.place().line - 1)).transpose()
}
