//! PDBx/mmCIF: one frame for each model in each `data_` block. A block that holds a crystal's sites is one frame.

mod head;
mod items;
mod row;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use head::SiteColumns;
use head::TableHead;
pub use items::{ItemColumn, Items};
pub use row::CifRow;

use super::assemblies;
use super::listed_structure::{self, ResidueRange};
use super::sites::{self, Sites};
use crate::data::particles::{Particles, SUBCHAIN};
use crate::import::detect::text_start::{TextStart, starts_with};
use crate::import::particles::crystal::cif;
use crate::import::particles::parse::lines::{FilePosition, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout};
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// Its files share the extension `.cif` with those of crystals.
pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Mmcif, read, is_mmcif).certain().with_trailer();

/// What a block's first model, which is always read before its others, found out for them.
#[derive(Clone, Debug)]
struct Block {
    columns: SiteColumns,
    items: Arc<Items>,
    first_count: usize,
    is_read_to_its_end: bool,
}

/// The blocks that hold atoms, by the offset at which each one's first frame starts.
#[derive(Debug, Default)]
pub struct Blocks(BTreeMap<u64, Block>);

impl Blocks {
    fn around(&self, position: FilePosition) -> Option<(u64, &Block)> {
        self.0.range(..=position.offset).next_back().map(|(&start, block)| (start, block))
    }

    /// How many items have been found in the block that a frame starts in.
    pub fn known_items(&self, frame: FilePosition) -> usize {
        self.around(frame).map_or(0, |(_, block)| block.items.len())
    }

    pub fn is_read_to_its_end(&self, frame: FilePosition) -> bool {
        self.around(frame).is_none_or(|(_, block)| block.is_read_to_its_end)
    }
}

fn is_mmcif(start: &TextStart<'_>) -> bool {
    let is_dotted_tag = |word: &str| word.starts_with('_') && word.contains('.');
    let mut words = start.statements.iter().flat_map(|line| line.split_whitespace());
    starts_with(start.first_statement(), "data_") && !cif::is_crystal(start) && words.any(is_dotted_tag)
}

pub fn layout(request: &ReadRequest) -> RowLayout {
    RowLayout::new(sites::fields().chain([RowField::Label(SUBCHAIN.to_owned())]), request)
}

/// Gives a model what the other items of its block say about it.
pub fn annotate(items: &Items, particles: &mut Particles) {
    particles.cell = items.cell();
    particles.assemblies = assemblies::of_items(items);
    listed_structure::add_column(&ResidueRange::of_items(items), particles);
}

pub(in crate::import::particles) fn read(
    source: &mut LineReader,
    state: &mut FileState,
    request: &ReadRequest,
) -> Result<Option<Particles>, ReadError> {
    let position = source.position();
    state.is_first |= source.peek()?.is_some_and(head::starts_block);
    let (start, mut block, mut single) = match state.blocks.around(position) {
        Some((start, block)) if !state.is_first => (start, block.clone(), CifRow::default()),
        _ => {
            let (head, items) = next_atoms(source)?;
            let Some(head) = head else { return crystal(source, &items, request) };
            let columns = head.columns;
            let fresh = Block { columns, items: Arc::new(items), first_count: 0, is_read_to_its_end: false };
            // An earlier reading may have found more items after the last model.
            let known = state.blocks.0.get(&position.offset).filter(|known| known.is_read_to_its_end);
            (position.offset, known.map_or(fresh, |known| Block { columns, ..known.clone() }), head.single)
        }
    };
    loop {
        state.first_count = block.first_count;
        let (mut particles, is_last) = read_model(source, state, block.columns, single, request)?;
        let sites = if is_last { table_of_sites(source, Arc::make_mut(&mut block.items))? } else { None };
        let head = match sites {
            // A structure may describe its ligands before its own atoms.
            Some(head) if block.columns.is_component => head,
            Some(_) => {
                let message = "this is a second _atom_site table; start another `data_` block before it";
                return Err(ReadError::malformed(source.position().line - 1, message));
            }
            // The table was empty, so the frame is a later block's.
            None if particles.is_none() => {
                let (head, items) = next_atoms(source)?;
                let Some(head) = head else { return crystal(source, &items, request) };
                block.items = Arc::new(items);
                head
            }
            None => {
                block.first_count = state.first_count;
                block.is_read_to_its_end |= is_last;
                particles.iter_mut().for_each(|particles| annotate(&block.items, particles));
                state.blocks.0.insert(start, block);
                return Ok(particles);
            }
        };
        block.columns = head.columns;
        single = head.single;
    }
}

/// Passes over blocks that hold no atoms. It stops at a table of atoms, after a crystal's block, or at the file's end.
fn next_atoms(source: &mut LineReader) -> Result<(Option<TableHead>, Items), ReadError> {
    loop {
        let mut items = Items::default();
        let head = head::next_table(source, &mut items)?;
        if head.is_some() || cif::has_sites(&items) || source.line()?.is_none() {
            return Ok((head, items));
        }
    }
}

/// The crystal of the block that has just been read, if it holds one.
fn crystal(source: &mut LineReader, items: &Items, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    match request.rows {
        _ if !cif::has_sites(items) => Ok(None),
        _ if source.peek()?.is_none() && source.is_truncated => Err(source.cut_short()),
        KeptRows::None => Ok(Some(Particles::default())),
        _ => cif::structure(items).map(Some),
    }
}

/// Reads the rest of a block, unless a structure's atoms are among it.
fn table_of_sites(source: &mut LineReader, items: &mut Items) -> Result<Option<TableHead>, ReadError> {
    loop {
        match head::next_table(source, items)? {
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
    let layout = layout(request);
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
