//! BinaryCIF: mmCIF's tables as compressed columns, in MessagePack. Their meaning is left to [`mmcif`].

mod decode;

use std::ops::Range;

use decode::{Encoded, Values, fault};
use serde::Deserialize;

use super::mmcif::{self, CifRow, ItemColumn, Items, SiteColumns};
use super::sites::Sites;
use crate::data::particles::{Particles, limits};
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, NO_LINE, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

pub const READER: ParticleReader = ParticleReader::binary(ParticleFormat::Bcif, read, is_bcif).certain().with_trailer();

const MAX_BYTES: usize = 1 << 31;
/// The format nests a dozen deep.
const MAX_DEPTH: usize = 32;

/// A short map, among whose first keys is the list of blocks.
fn is_bcif(start: &[u8]) -> bool {
    let is_map = matches!(start.first(), Some(0x81..=0x8f | 0xde));
    is_map && memchr::memmem::find(&start[..start.len().min(512)], b"\xaadataBlocks").is_some()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    #[serde(borrow)]
    data_blocks: Vec<DataBlock<'a>>,
}

#[derive(Deserialize)]
struct DataBlock<'a> {
    #[serde(borrow)]
    categories: Vec<Category<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Category<'a> {
    name: &'a str,
    row_count: usize,
    #[serde(borrow)]
    columns: Vec<EncodedColumn<'a>>,
}

#[derive(Deserialize)]
struct EncodedColumn<'a> {
    name: &'a str,
    #[serde(borrow)]
    data: Encoded<'a>,
    #[serde(borrow, default)]
    mask: Option<Encoded<'a>>,
}

struct DecodedColumn {
    values: Values,
    /// Not zero where a value is missing.
    mask: Option<Vec<i32>>,
}

impl DecodedColumn {
    fn write(&self, row: usize, text: &mut Vec<u8>) {
        if self.mask.as_ref().is_none_or(|mask| mask[row] == 0) {
            self.values.write(row, text);
        }
    }
}

impl Category<'_> {
    fn is(&self, name: &str) -> bool {
        self.name.trim_start_matches('_').eq_ignore_ascii_case(name)
    }

    fn decode(&self, column: &EncodedColumn<'_>) -> Result<DecodedColumn, ReadError> {
        let decode = || {
            if self.row_count > limits::PARTICLES {
                return Err(fault(format!("a table may have at most {} rows", limits::PARTICLES)));
            }
            let mask = column.mask.as_ref().map(|mask| mask.decode(self.row_count)?.into_integers()).transpose()?;
            Ok(DecodedColumn { values: column.data.decode(self.row_count)?, mask })
        };
        decode().map_err(|error| match error {
            ReadError::Malformed { message, .. } => {
                fault(format!("the column {:?} is damaged: {message}", format!("{}.{}", self.name, column.name)))
            }
            other => other,
        })
    }

    fn site_columns(&self) -> Option<SiteColumns> {
        let tags = Vec::from_iter(self.columns.iter().map(|column| column.name.to_lowercase()));
        SiteColumns::new(&tags, self.is("chem_comp_atom")).filter(|_| self.row_count > 0)
    }
}

/// A block that holds atoms. Its columns span all its models, so they are decoded once and kept.
struct Block {
    layout: SiteColumns,
    /// There are none for the columns that nothing reads.
    columns: Vec<Option<DecodedColumn>>,
    items: Items,
}

struct Model {
    block: usize,
    rows: Range<usize>,
}

#[derive(Default)]
struct Contents {
    blocks: Vec<Block>,
    models: Vec<Model>,
}

impl Contents {
    fn parse(bytes: &[u8]) -> Result<Self, ReadError> {
        use rmp_serde::decode::Error::{InvalidDataRead, InvalidMarkerRead};
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
        deserializer.set_max_depth(MAX_DEPTH);
        let file = File::deserialize(&mut deserializer).map_err(|error| match error {
            InvalidMarkerRead(_) | InvalidDataRead(_) => ReadError::CUT_SHORT,
            other => fault(format!("this is no sound BinaryCIF: {}", other.to_string().escape_debug())),
        })?;
        let mut contents = Self::default();
        file.data_blocks.iter().try_for_each(|block| contents.add(block))?;
        Ok(contents)
    }

    fn add(&mut self, block: &DataBlock<'_>) -> Result<(), ReadError> {
        let table = |name: &str| {
            let category = block.categories.iter().find(|category| category.is(name))?;
            Some((category, category.site_columns()?))
        };
        let Some((atoms, layout)) = table("atom_site").or_else(|| table("chem_comp_atom")) else { return Ok(()) };
        let decode = |(index, column)| layout.reads(index).then(|| atoms.decode(column)).transpose();
        let columns = atoms.columns.iter().enumerate().map(decode).collect::<Result<Vec<_>, _>>()?;

        let numbers = layout.model.and_then(|column| columns[column].as_ref());
        let mut model = Vec::new();
        let mut next = Vec::new();
        for row in 0..atoms.row_count {
            next.clear();
            numbers.inspect(|numbers| numbers.write(row, &mut next));
            match self.models.last_mut().filter(|_| row > 0 && next == model) {
                Some(last) => last.rows.end += 1,
                None => self.models.push(Model { block: self.blocks.len(), rows: row..row + 1 }),
            }
            std::mem::swap(&mut model, &mut next);
        }
        self.blocks.push(Block { layout, columns, items: items(block)? });
        Ok(())
    }
}

fn items(block: &DataBlock<'_>) -> Result<Items, ReadError> {
    let mut items = Items::default();
    let mut value = Vec::new();
    for category in block.categories.iter().filter(|category| !category.is("atom_site")) {
        for column in &category.columns {
            let Some(mut kept) = ItemColumn::kept(&format!("{}.{}", category.name, column.name)) else { continue };
            let decoded = category.decode(column)?;
            for row in 0..category.row_count {
                value.clear();
                decoded.write(row, &mut value);
                kept.push(&value, NO_LINE)?;
            }
            items.insert(kept);
        }
    }
    Ok(items)
}

fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let frame = state.frame;
    let contents = match state.own::<Option<Contents>>() {
        Some(contents) => contents,
        unread => unread.insert(Contents::parse(source.rest(MAX_BYTES)?)?),
    };
    let Some(model) = contents.models.get(frame) else { return Ok(None) };
    let block = &contents.blocks[model.block];
    let layout = mmcif::layout(request);
    let mut sites = Sites::new(&layout, KeptRows::All);
    let mut row = CifRow::default();
    for index in model.rows.clone().filter(|index| request.rows.includes(index - model.rows.start)) {
        row.clear();
        for column in &block.columns {
            row.add_written(|text| column.iter().for_each(|column| column.write(index, text)));
        }
        sites.make_room()?;
        sites.push(|| block.layout.site(&row)).map_err(|message| fault(format!("atom {}: {message}", index + 1)))?;
    }
    let mut particles = sites.into_particles();
    mmcif::annotate(&block.items, &mut particles);
    Ok(Some(particles))
}
