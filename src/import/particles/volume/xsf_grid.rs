//! The grids of an XSF file. Their vectors span from the first point to the last, which in a crystal is the first again.

use glam::DVec3;

use super::values::{self, GridHeader};
use crate::data::Grid;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::words::{numbers, quoted, text, words};
use crate::import::particles::{ReadError, ReadRequest};

/// Reads a block of three-dimensional grids, whose first line has been read, through its last line.
pub fn read_block(source: &mut LineReader, request: &ReadRequest, grids: &mut Vec<Grid>) -> Result<(), ReadError> {
    let mut name = String::new();
    let mut last_count = None;
    loop {
        let line = statement(source)?;
        let word = text(words(line.bytes).next().unwrap_or_default());
        let keyword = word.to_ascii_uppercase();
        if keyword.starts_with("END_BLOCK") {
            return Ok(());
        }
        if let Some(count) = last_count.take().filter(|_| numbers(line.bytes).is_some()) {
            return Err(values::too_many(line, count));
        }
        let Some([x, y, z]) = values::shape(line.bytes).filter(|_| !name.is_empty()) else {
            if !name.is_empty() && numbers(line.bytes).is_some() {
                return Err(line.error(format!("expected the grid's three sizes, found {}", quoted(line.bytes))));
            }
            name = if keyword.trim_start_matches("BEGIN_").starts_with("DATAGRID") { word } else { String::new() };
            continue;
        };
        let line = line.number;
        let [origin, a, b, c] = [vector(source)?, vector(source)?, vector(source)?, vector(source)?];
        let steps = [(c, z), (b, y), (a, x)].map(|(span, points)| span / (points as f64 - 1.0));
        let header = GridHeader { shape: [z, y, x], origin, steps, line };
        let own_name = name.split_once("3D").map_or("", |(_, rest)| rest.trim_start_matches('_')).to_owned();
        header.read_reversed(source, request, own_name, grids)?;
        last_count = Some(header.value_count(1)?);
        name.clear();
    }
}

/// The next line that is neither blank nor a comment.
fn statement(source: &mut LineReader) -> Result<Line<'_>, ReadError> {
    while source.line_unless(|line| !matches!(line.bytes.trim_ascii_start(), [] | [b'#', ..]))?.is_some() {}
    source.required_line()
}

fn vector(source: &mut LineReader) -> Result<DVec3, ReadError> {
    let line = statement(source)?;
    match numbers(line.bytes).as_deref() {
        Some(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        _ => Err(line.error(format!("expected the grid's origin or one of its vectors, found {}", quoted(line.bytes)))),
    }
}
