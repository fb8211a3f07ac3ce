//! MOL files, and SDF files, which are many of them with data between. Each record is a frame.

mod v2000;
mod v3000;

use std::collections::BTreeMap;

use super::connection_table::{ConnectionTable, expected, whole_number};
use crate::data::particles::{BondOrder, Column, ColumnValues, NameField, NameOrigin, Particles, limits};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout};
use crate::import::particles::parse::words::{columns, text, words};
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Sdf, read, is_sdf).listing_bonds();

/// The molecule's name, the program's and a comment come before the counts. Each may be blank.
const HEADER_LINES: usize = 3;
const RECORD_END: &[u8] = b"$$$$";
/// The most data items of a record that are kept.
const MAX_ITEMS: usize = limits::COLUMNS;

/// What a record's counts line says.
enum Counts {
    V2000 { atoms: usize, bonds: usize, atom_lists: usize },
    V3000,
}

impl Counts {
    fn new(row: &[u8]) -> Option<Self> {
        if version(row).is_some_and(|version| version.eq_ignore_ascii_case(b"V3000")) {
            return Some(Self::V3000);
        }
        let [atoms, bonds] = v2000::leading_numbers(row)?;
        Some(Self::V2000 { atoms, bonds, atom_lists: whole_number(columns(row, 6..9)).unwrap_or(0) })
    }
}

/// The version that ends a counts line. The oldest files have none.
fn version(row: &[u8]) -> Option<&[u8]> {
    let row = row.trim_ascii();
    let version = &row[row.len().checked_sub(5)?..];
    let is_known = version.eq_ignore_ascii_case(b"V2000") || version.eq_ignore_ascii_case(b"V3000");
    (is_known && words(row).take(2).all(|word| whole_number(word).is_some())).then_some(version)
}

fn is_sdf(start: &TextStart<'_>) -> bool {
    let has_version = start.lines.iter().take(2 * HEADER_LINES).any(|line| version(line.as_bytes()).is_some());
    let has_counts = start.text.lines().nth(HEADER_LINES).is_some_and(|line| Counts::new(line.as_bytes()).is_some());
    has_version || has_counts && start.lines.iter().any(|line| ends_molecule(line.as_bytes()))
}

/// An atom's number, and its formal charge.
type Charge = (usize, f64);

fn read(source: &mut LineReader, _: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let first_line = source.position().line;
    let Some((name, counts)) = header(source)? else { return Ok(None) };
    let layout = RowLayout::new((0..3).map(RowField::Axis).chain([RowField::Key(NameField::Label)]), request);
    let mut table = ConnectionTable::new(&layout, request.rows);
    let charges = match counts {
        Counts::V2000 { atoms, bonds, atom_lists } => v2000::read(source, &mut table, atoms, bonds, atom_lists)?,
        Counts::V3000 => v3000::read(source, &mut table)?,
    };
    let mut particles = table.finish(NameOrigin::Symbols, first_line)?;
    add_charges(&mut particles, &charges, request.rows);
    particles.attributes = data_items(source, request.rows != KeptRows::None)?;
    if !name.is_empty() {
        particles.attributes.entry("name".to_owned()).or_insert(name);
    }
    Ok(Some(particles))
}

/// Reads up to the counts. People who paste records lose blank lines or add some, so the version marks that line too.
fn header(source: &mut LineReader) -> Result<Option<(String, Counts)>, ReadError> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut place = 0;
    while let Some(line) = source.line()? {
        if version(line.bytes).is_some() || place >= HEADER_LINES && !line.is_blank() {
            if let Some(counts) = Counts::new(line.bytes) {
                let name = lines.into_iter().next().filter(|(first, _)| first + HEADER_LINES <= place);
                return Ok(Some((name.map(|(_, name)| name).unwrap_or_default(), counts)));
            }
            if lines.len() >= HEADER_LINES || words(line.bytes).all(|word| word[0].is_ascii_digit()) {
                return Err(
                    line.error(expected("the numbers of atoms and bonds, in a record's fourth line", line.bytes))
                );
            }
        }
        lines.extend((!line.is_blank()).then(|| (place, text(line.bytes.trim_ascii()))));
        place += 1;
    }
    if lines.is_empty() { Ok(None) } else { Err(source.cut_short()) }
}

fn ends_molecule(row: &[u8]) -> bool {
    let mut words = words(row);
    [b"M" as &[u8], b"END"].iter().all(|known| words.next().is_some_and(|word| word.eq_ignore_ascii_case(known)))
}

fn ends_record(line: Line<'_>) -> bool {
    line.bytes.trim_ascii_start().starts_with(RECORD_END)
}

/// The types past 4 are patterns for searches, and coordinate or hydrogen bonds.
fn bond_order(kind: usize) -> BondOrder {
    match kind {
        2 => BondOrder::Double,
        3 => BondOrder::Triple,
        4 => BondOrder::Aromatic,
        _ => BondOrder::Single,
    }
}

/// `charges` are by row, counted from 1.
fn add_charges(particles: &mut Particles, charges: &[Charge], rows: KeptRows) {
    let first = if let KeptRows::One(row) = rows { row + 1 } else { 1 };
    let mut values = vec![0.0; particles.positions.len()];
    for &(atom, charge) in charges {
        if let Some(value) = atom.checked_sub(first).and_then(|row| values.get_mut(row)) {
            *value = charge;
        }
    }
    particles.column_names.push("charge".to_owned());
    particles.columns.push(Column { name: "charge".to_owned(), values: ColumnValues::Numbers(values) });
}

/// Reads to the record's end. Each item is a line such as `> <NAME>`, and then its value, of which one line is kept.
fn data_items(source: &mut LineReader, is_wanted: bool) -> Result<BTreeMap<String, String>, ReadError> {
    let mut items = BTreeMap::new();
    let mut name = None;
    let mut is_in_item = false;
    while let Some(line) = source.line()?.filter(|&line| !ends_record(line)) {
        if line.bytes.starts_with(b">") {
            let rest = line.bytes.splitn(2, |&byte| byte == b'<').nth(1).filter(|_| is_wanted);
            name = rest.and_then(|rest| rest.split(|&byte| byte == b'>').next()).map(|it| text(it).to_lowercase());
            is_in_item = true;
        } else if line.is_blank() {
            name = None;
        } else if let Some(name) = name.take().filter(|_| items.len() < MAX_ITEMS) {
            items.insert(name, text(line.bytes.trim_ascii()));
        } else if !is_in_item && version(line.bytes).is_some() {
            return Err(line.error("another molecule starts here; end the one before it with a line of $$$$"));
        }
    }
    Ok(items)
}
