//! PDBx/mmCIF: one frame for each model in each `data_` block.

mod items;
mod row;

use std::collections::BTreeMap;

use items::{CellParameters, Columns, TableHead};
use row::Row;

use super::sites::{self, Sites};
use super::text::{Place, Text};
use super::{Context, Fault, Want};
use crate::import::particles::cell::Cell;
use crate::import::particles::species::Reading;

/// What a block's first model, which is always read before its others, found out for them.
#[derive(Clone, Copy, Debug)]
struct Block {
    columns: Columns,
    cell: CellParameters,
    first_count: usize,
    is_read_to_its_end: bool,
}

/// The blocks that hold atoms, by the offset at which each one's first frame starts.
#[derive(Debug, Default)]
pub struct Blocks(BTreeMap<u64, Block>);

impl Blocks {
    fn around(&self, place: Place) -> Option<(u64, Block)> {
        self.0.range(..=place.offset).next_back().map(|(&start, &block)| (start, block))
    }

    /// Of the block that a frame starts in.
    pub fn cell(&self, frame: Place) -> Option<Cell> {
        self.around(frame)?.1.cell.cell()
    }

    pub fn is_read_to_its_end(&self, frame: Place) -> bool {
        self.around(frame).is_none_or(|(_, block)| block.is_read_to_its_end)
    }
}

pub fn read(source: &mut Text, context: &mut Context, want: &Want) -> Result<Option<Reading>, Fault> {
    let place = source.place();
    context.is_first |= source.peek()?.is_some_and(items::starts_block);
    let (start, mut block, mut single) = match context.blocks.around(place) {
        Some((start, block)) if !context.is_first => (start, block, Row::default()),
        _ => {
            let Some((head, cell)) = first_table(source)? else { return Ok(None) };
            let fresh = Block { columns: head.columns, cell, first_count: 0, is_read_to_its_end: false };
            // An earlier reading may have found a cell after the last model.
            let known = context.blocks.0.get(&place.offset).filter(|_| cell.cell().is_none());
            (place.offset, known.map_or(fresh, |&known| Block { columns: head.columns, ..known }), head.single)
        }
    };
    loop {
        context.first_count = block.first_count;
        let (mut reading, is_last) = read_model(source, context, block.columns, single, want)?;
        let sites = if is_last { table_of_sites(source, &mut block.cell)? } else { None };
        let head = match sites {
            // A structure may describe its ligands before its own atoms.
            Some(head) if block.columns.is_component => head,
            Some(_) => {
                let message = "this is a second _atom_site table; start another `data_` block before it";
                return Err(Fault::broken(source.place().line - 1, message));
            }
            // The table was empty, so the frame is a later block's.
            None if reading.is_none() => {
                let Some((head, cell)) = first_table(source)? else { return Ok(None) };
                block.cell = cell;
                head
            }
            None => {
                block.first_count = context.first_count;
                block.is_read_to_its_end |= is_last;
                context.blocks.0.insert(start, block);
                reading.iter_mut().for_each(|reading| reading.frame.cell = block.cell.cell());
                return Ok(reading);
            }
        };
        block.columns = head.columns;
        single = head.single;
    }
}

/// Passes over blocks that hold no atoms.
fn first_table(source: &mut Text) -> Result<Option<(TableHead, CellParameters)>, Fault> {
    loop {
        let mut cell = CellParameters::default();
        if let Some(head) = items::next_table(source, &mut cell)? {
            return Ok(Some((head, cell)));
        }
        if source.line()?.is_none() {
            return Ok(None);
        }
    }
}

/// Reads the rest of a block, unless a structure's atoms are among it.
fn table_of_sites(source: &mut Text, cell: &mut CellParameters) -> Result<Option<TableHead>, Fault> {
    loop {
        match items::next_table(source, cell)? {
            Some(head) if head.columns.is_component => {}
            head => return Ok(head),
        }
    }
}

/// Tells too whether the table ends with this model.
fn read_model(
    source: &mut Text,
    context: &mut Context,
    columns: Columns,
    single: Row,
    want: &Want,
) -> Result<(Option<Reading>, bool), Fault> {
    let layout = sites::layout(want);
    let mut sites = Sites::new(&layout, want.rows);
    if single.values.len() == columns.count {
        sites.push(|| columns.site(&single)).map_err(|message| Fault::broken(source.place().line - 1, message))?;
    }
    let mut row = Row::default();
    let mut model = Vec::new();
    let is_last = loop {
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
            Ok(None) => break true,
            Ok(Some(line)) if sites.count == 0 || row.get(columns.model) == model => line,
            Err(fault) if !(is_full && matches!(fault, Fault::CutShort { .. })) => return Err(fault),
            // The next model's first row, whole or not.
            _ => {
                source.seek(start)?;
                break false;
            }
        };
        if sites.count == 0 {
            model = row.get(columns.model).to_vec();
        }
        sites.push(|| columns.site(&row)).map_err(|message| Fault::broken(line, message))?;
    };
    let is_closed = source.peek()?.is_some() || row.bytes.trim_ascii_start().starts_with(b"#");
    Ok((sites.finish(source, is_closed, context)?, is_last))
}
