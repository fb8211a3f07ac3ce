//! The items of a `data_` block, but for its table of atoms. Text and BinaryCIF fill the same store.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::data::particles::{Cell, limits};
use crate::import::particles::ReadError;
use crate::import::particles::parse::words::{number, quoted};
use crate::io::memory;

/// How the tags start that anything reads. All others are passed over.
const KEPT: [&str; 10] = [
    "cell_",
    "symmetry_",
    "space_group_",
    "atom_site_",
    "atom_type_symbol",
    "chemical_formula_sum",
    "pdbx_struct_assembly_gen_",
    "pdbx_struct_oper_list_",
    "struct_conf_",
    "struct_sheet_range_",
];
const CELL_TAGS: [&str; 6] =
    ["cell_length_a", "cell_length_b", "cell_length_c", "cell_angle_alpha", "cell_angle_beta", "cell_angle_gamma"];

/// The values of each tag. A tag is in lower case with no leading `_`, and has `_` for any dot, so that the spellings of
/// DDL1 and DDL2 are one.
#[derive(Clone, Debug, Default)]
pub struct Items(HashMap<String, ItemColumn, RandomState>);

/// The values of one tag: one for each row of its loop, or one alone.
#[derive(Clone, Debug, Default)]
pub struct ItemColumn {
    tag: String,
    bytes: Vec<u8>,
    values: Vec<Value>,
    /// Where its loop lost step, if the values do not fill the last row.
    ragged_line: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Value {
    end: usize,
    line: u64,
}

static ABSENT: ItemColumn = ItemColumn { tag: String::new(), bytes: Vec::new(), values: Vec::new(), ragged_line: None };

/// A number may end in its standard uncertainty, as `12.34(5)` does.
pub fn without_uncertainty(value: &[u8]) -> &[u8] {
    let open = value.strip_suffix(b")").and_then(|rest| rest.iter().rposition(|&byte| byte == b'('));
    &value[..open.unwrap_or(value.len())]
}

impl ItemColumn {
    /// An empty column for a tag as a file spells it, if anything reads that tag.
    pub fn kept(tag: &str) -> Option<Self> {
        let tag = tag.trim_start_matches('_').to_lowercase().replace('.', "_");
        let is_kept = KEPT.iter().any(|start| tag.starts_with(start)) && !tag.starts_with("atom_site_aniso");
        is_kept.then(|| Self { tag, ..Self::default() })
    }

    pub fn push(&mut self, value: &[u8], line: u64) -> Result<(), ReadError> {
        memory::reserve(&mut self.bytes, value.len(), "the file's items")?;
        memory::reserve(&mut self.values, 1, "the file's items")?;
        self.bytes.extend_from_slice(value);
        self.values.push(Value { end: self.bytes.len(), line });
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Empty where the file has no value.
    pub fn get(&self, row: usize) -> &[u8] {
        let Some(value) = self.values.get(row) else { return &[] };
        &self.bytes[row.checked_sub(1).map_or(0, |before| self.values[before].end)..value.end]
    }

    pub fn number(&self, row: usize) -> Option<f64> {
        number(without_uncertainty(self.get(row))).filter(|value| value.is_finite())
    }

    pub fn required_number(&self, row: usize) -> Result<f64, ReadError> {
        let message = || format!("_{} must be a finite number, not {}", self.tag.escape_debug(), quoted(self.get(row)));
        self.number(row).ok_or_else(|| self.error(row, message()))
    }

    pub fn line(&self, row: usize) -> u64 {
        self.values.get(row).or(self.values.last()).map_or(0, |value| value.line)
    }

    pub fn error(&self, row: usize, message: impl Into<String>) -> ReadError {
        ReadError::malformed(self.line(row), message)
    }

    /// Fails if its loop lacks a value or has one too many.
    pub fn check(&self) -> Result<(), ReadError> {
        let message =
            || format!("the loop of _{} needs one value for each of its tags in each row", self.tag.escape_debug());
        self.ragged_line.map_or(Ok(()), |line| Err(ReadError::malformed(line, message())))
    }
}

impl Items {
    /// It replaces an earlier column of the same tag.
    pub fn insert(&mut self, column: ItemColumn) {
        if self.len() < limits::COLUMNS {
            self.0.insert(column.tag.clone(), column);
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// It has no rows if the block lacks the tag.
    pub fn column(&self, tag: &str) -> &ItemColumn {
        self.0.get(tag).unwrap_or(&ABSENT)
    }

    /// The first of these that has a value.
    pub fn first_of(&self, tags: &[&str]) -> Option<&ItemColumn> {
        tags.iter().map(|tag| self.column(tag)).find(|column| !column.get(0).trim_ascii().is_empty())
    }

    /// An angle that is left out is a right angle.
    pub fn cell(&self) -> Option<Cell> {
        let [a, b, c, alpha, beta, gamma] = CELL_TAGS.map(|tag| self.column(tag));
        let angle = |column: &ItemColumn| if column.get(0).is_empty() { Some(90.0) } else { column.number(0) };
        let lengths = [a.number(0)?, b.number(0)?, c.number(0)?];
        Cell::from_lengths_and_angles(lengths, [angle(alpha)?, angle(beta)?, angle(gamma)?])
    }

    /// Why there is no cell, if the block tries to give one.
    pub fn cell_error(&self) -> Option<ReadError> {
        let first = self.first_of(&CELL_TAGS)?;
        let mut stated = CELL_TAGS.iter().filter_map(|tag| self.first_of(&[tag]));
        let message = match CELL_TAGS[..3].iter().find(|tag| self.first_of(&[tag]).is_none()) {
            Some(missing) => format!("the cell lacks _{missing}"),
            None => "these lengths and angles make no cell".to_owned(),
        };
        Some(stated.find_map(|column| column.required_number(0).err()).unwrap_or_else(|| first.error(0, message)))
    }
}

/// A loop, or one tag with its value, as far as it has been read.
#[derive(Default)]
pub struct OpenItem {
    is_loop: bool,
    /// One for each tag, and none for one that is passed over.
    columns: Vec<Option<ItemColumn>>,
    is_kept: bool,
    values: usize,
    /// The first line that ended inside a row.
    odd_line: Option<u64>,
}

impl OpenItem {
    /// Whether its values are wanted. If not, one call of [`OpenItem::pass_values`] may stand for many of them.
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    /// Takes a tag or a reserved word, in lower case.
    pub fn add_keyword(&mut self, word: &str, items: &mut Items) {
        let is_tag = word.starts_with('_');
        if !is_tag || !self.is_loop || self.values > 0 {
            self.finish(items);
            self.is_loop = word == "loop_";
        }
        if is_tag && self.columns.len() < limits::COLUMNS {
            let column = ItemColumn::kept(word);
            self.is_kept |= column.is_some();
            self.columns.push(column);
        }
    }

    pub fn add_value(&mut self, value: &[u8], line: u64) -> Result<(), ReadError> {
        let place = self.values.checked_rem(self.columns.len());
        self.values += 1;
        let Some(column) = place.and_then(|place| self.columns[place].as_mut()) else { return Ok(()) };
        if self.is_loop || column.len() == 0 {
            return column.push(value, line);
        }
        // Some programs leave the quotes off a name such as `P 21/c`.
        if column.line(0) == line {
            column.bytes.extend(b" ".iter().chain(value));
            column.values[0].end = column.bytes.len();
        }
        Ok(())
    }

    pub fn pass_values(&mut self) {
        self.values += 1;
    }

    pub fn end_line(&mut self, line: u64) {
        if !self.values.is_multiple_of(self.columns.len()) {
            self.odd_line.get_or_insert(line);
        }
    }

    pub fn finish(&mut self, items: &mut Items) {
        let Self { is_loop, columns, values, odd_line, .. } = std::mem::take(self);
        let ragged_line = odd_line.filter(|_| is_loop && !values.is_multiple_of(columns.len()));
        columns.into_iter().flatten().for_each(|column| items.insert(ItemColumn { ragged_line, ..column }));
    }
}
