//! PDBx/mmCIF: one frame for each model in each `data_` block.

mod items;
mod row;

use std::collections::BTreeMap;

use items::{CellParameters, SiteColumns, TableHead};
use row::CifRow;

use super::sites::{self, Sites};
use crate::data::particles::{Cell, Particles};
use crate::import::detect::text_start::{TextStart, starts_with};
use crate::import::particles::parse::lines::{FilePosition, LineReader};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// What a block's first model, which is always read before its others, found out for them.
#[derive(Clone, Copy, Debug)]
struct Block {
    columns: SiteColumns,
    cell: CellParameters,
    first_count: usize,
    is_read_to_its_end: bool,
}

/// The blocks that hold atoms, by the offset at which each one's first frame starts.
#[derive(Debug, Default)]
pub struct Blocks(BTreeMap<u64, Block>);

impl Blocks {
    fn around(&self, position: FilePosition) -> Option<(u64, Block)> {
        self.0.range(..=position.offset).next_back().map(|(&start, &block)| (start, block))
    }

    /// Of the block that a frame starts in.
    pub fn cell(&self, frame: FilePosition) -> Option<Cell> {
        self.around(frame)?.1.cell.cell()
    }

    pub fn is_read_to_its_end(&self, frame: FilePosition) -> bool {
        self.around(frame).is_none_or(|(_, block)| block.is_read_to_its_end)
    }
}

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Mmcif, read, is_mmcif).with_trailer();

fn is_mmcif(start: &TextStart<'_>) -> bool {
    starts_with(start.first_statement(), "data_")
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let position = source.position();
    state.is_first |= source.peek()?.is_some_and(items::starts_block);
    let (start, mut block, mut single) = match state.blocks.around(position) {
        Some((start, block)) if !state.is_first => (start, block, CifRow::default()),
        _ => {
            let Some((head, cell)) = first_table(source)? else { return Ok(None) };
            let fresh = Block { columns: head.columns, cell, first_count: 0, is_read_to_its_end: false };
            // An earlier reading may have found a cell after the last model.
            let known = state.blocks.0.get(&position.offset).filter(|_| cell.cell().is_none());
            (position.offset, known.map_or(fresh, |&known| Block { columns: head.columns, ..known }), head.single)
        }
    };
    loop {
        state.first_count = block.first_count;
        let (mut particles, is_last) = read_model(source, state, block.columns, single, request)?;
        let sites = if is_last { table_of_sites(source, &mut block.cell)? } else { None };
        let head = match sites {
            // A structure may describe its ligands before its own atoms.
            Some(head) if block.columns.is_component => head,
            Some(_) => {
                let message = "this is a second _atom_site table; start another `data_` block before it";
                return Err(ReadError::malformed(source.position().line - 1, message));
            }
            // The table was empty, so the frame is a later block's.
            None if particles.is_none() => {
                let Some((head, cell)) = first_table(source)? else { return Ok(None) };
                block.cell = cell;
                head
            }
            None => {
                block.first_count = state.first_count;
                block.is_read_to_its_end |= is_last;
                state.blocks.0.insert(start, block);
                particles.iter_mut().for_each(|particles| particles.cell = block.cell.cell());
                return Ok(particles);
            }
        };
        block.columns = head.columns;
        single = head.single;
    }
}

/// Passes over blocks that hold no atoms.
fn first_table(source: &mut LineReader) -> Result<Option<(TableHead, CellParameters)>, ReadError> {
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
fn table_of_sites(source: &mut LineReader, cell: &mut CellParameters) -> Result<Option<TableHead>, ReadError> {
    loop {
        match items::next_table(source, cell)? {
            Some(head) if head.columns.is_component => {}
            head => return Ok(head),
        }
    }
}

/// Returns the model, and whether the table ends with it.
fn read_model(
    source: &mut LineReader,
    state: &mut FileState,
    columns: SiteColumns,
    single: CifRow,
    request: &ReadRequest,
) -> Result<(Option<Particles>, bool), ReadError> {
    let layout = sites::layout(request);
    let mut sites = Sites::new(&layout, request.rows);
    if single.values.len() == columns.count {
        sites
            .push(|| columns.site(&single))
            .map_err(|message| ReadError::malformed(source.position().line - 1, message))?;
    }
    let mut row = CifRow::default();
    let mut model = Vec::new();
    let is_last = loop {
        let in_line = row.next_in_line(columns.count);
        if in_line.is_none() {
            sites.take_run(source, state, |part, row: &mut CifRow, line| {
                let is_ordinary = row.is_all_of(line, columns.count) && row.get(columns.model).iter().eq(&model);
                let pushed = is_ordinary.then(|| part.push(|| columns.site(row))).transpose();
                pushed.map(|_| is_ordinary).map_err(|message| line.error(message))
            })?;
        }
        let start = in_line.unwrap_or(source.position());
        let is_full = !state.is_first && sites.count >= state.first_count;
        let line = match row.advance(source, columns.count) {
            Ok(None) => break true,
            Ok(Some(line)) if sites.count == 0 || row.get(columns.model) == model => line,
            Err(error) if !(is_full && matches!(error, ReadError::CutShort { .. })) => return Err(error),
            // The next model's first row, whole or not.
            _ => {
                source.seek(start)?;
                break false;
            }
        };
        if sites.count == 0 {
            model = row.get(columns.model).to_vec();
        }
        sites.push(|| columns.site(&row)).map_err(|message| ReadError::malformed(line, message))?;
    };
    let is_closed = source.peek()?.is_some() || row.bytes.trim_ascii_start().starts_with(b"#");
    Ok((sites.finish(source, is_closed, state)?, is_last))
}
