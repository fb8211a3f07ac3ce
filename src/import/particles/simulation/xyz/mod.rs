//! XYZ and its dialects: extended XYZ, Tinker's, and bare lists of points.

mod columns;
mod comment;
mod properties;

use columns::RowSample;
pub use columns::XyzColumns;

use crate::data::particles::{NameOrigin, Particles, limits};
use crate::import::detect::text_start::{TextStart, is_count, is_number};
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowLayout, Table, particle_count};
use crate::import::particles::parse::title;
use crate::import::particles::parse::words::{number, numbers, text, words};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// Lines that may stand between frames, or after the last.
const MAX_NOTES: usize = 16;
/// How much of a frame is looked at to tell its columns apart.
const SAMPLE_BYTES: usize = 1 << 15;

/// What comes before a frame's rows.
struct FrameHeader {
    /// A bare list has none, and runs to the file's end.
    count: Option<usize>,
    comment: String,
    /// The comment's line.
    line: u64,
    is_tinker: bool,
}

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Xyz, read, is_xyz);

/// A count, a comment, and a row that holds a position; or a list of points with no count.
fn is_xyz(start: &TextStart<'_>) -> bool {
    let mut lines = start.lines.iter().skip_while(|line| line.is_empty());
    let has_count = lines.next().and_then(|line| line.split_whitespace().next()).is_some_and(is_count);
    let has_position = |row: &&str| row.split_whitespace().filter(|word| is_number(word)).count() >= 3;
    has_count && lines.nth(1).is_some_and(has_position) || is_point_list(start)
}

/// Rows of one width that start with a position, at most under remarks or the columns' names.
fn is_point_list(start: &TextStart<'_>) -> bool {
    let shape = |row: &&str| {
        let values = row.split([' ', '\t', ',', ';']).filter(|value| !value.is_empty());
        Vec::from_iter(values.map(is_number))
    };
    let is_remark = |line: &&&str| line.starts_with(['%', '/', 'x', 'X']);
    let shapes = Vec::from_iter(start.statements.iter().skip_while(is_remark).map(shape));
    shapes.len() >= 2 && shapes.iter().all(|shape| shape.len() == shapes[0].len() && shape.starts_with(&[true; 3]))
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let Some(head) = read_head(source, state)? else { return Ok(None) };
    let malformed = |message| ReadError::malformed(head.line, message);
    let attributes = comment::attributes(&head.comment);
    let cell = match numbers(head.comment.as_bytes()) {
        Some(values) if head.is_tinker => comment::from_parameters(&values),
        _ => comment::cell(&attributes).map_err(malformed)?,
    };
    // Free text may say "properties=..." too.
    let columns = match attributes.get("properties").filter(|properties| properties.contains(':')) {
        Some(properties) => properties::columns(properties).map_err(malformed)?,
        None => plain_columns(source, state, &head)?,
    };

    let layout = RowLayout::new(columns.fields, request);
    let mut table = Table::new(&layout);
    let most = head.count.unwrap_or(limits::PARTICLES + 1);
    let count = match columns.separator {
        Some(separator) => table.read_up_to(source, most, request.rows, |table, row| table.push(parts(row, separator))),
        None if columns.may_quote => {
            table.read_up_to(source, most, request.rows, |table, row| table.push(quotable_words(row)))
        }
        None => table.read_up_to(source, most, request.rows, Table::push_words),
    }?;
    if head.count.map_or(source.is_truncated, |announced| count < announced) {
        return Err(source.cut_short());
    }
    if count > limits::PARTICLES {
        return Err(malformed(format!("a frame may hold at most {} particles", limits::PARTICLES)));
    }

    let mut particles = table.into_particles(columns.origin);
    // LAMMPS writes its types' numbers, unless it is given elements.
    let is_numbered = |name: &str| name.starts_with(|it: char| it.is_ascii_digit());
    if head.comment.trim_start().starts_with("Atoms. Timestep")
        && particles.naming.kinds.first().is_some_and(|kind| is_numbered(&kind.name))
    {
        particles.naming.origin = NameOrigin::TypeIds;
    }
    particles.unit = title::unit(&head.comment);
    Ok(Some(Particles { cell, attributes, ..particles }))
}

fn read_head(source: &mut LineReader, state: &FileState) -> Result<Option<FrameHeader>, ReadError> {
    if !state.is_first {
        skip_notes(source, state)?;
    }
    if !source.skip_blank_lines()? {
        return Ok(None);
    }
    if let Some(head) = state.is_first.then(|| head_of_bare_list(source)).transpose()?.flatten() {
        return Ok(Some(head));
    }
    let line = source.required_line()?;
    let count = particle_count(line)?;
    let mut head = FrameHeader { count: Some(count), comment: String::new(), line: line.number, is_tinker: true };
    // Tinker has its title beside the count, and a second line only for a cell.
    let is_first_atom = |line: Line<'_>| count > 0 && is_tinker_atom(line.bytes, b"1");
    if !source.peek()?.is_some_and(is_first_atom) {
        let comment = source.required_line()?;
        if comment.is_unterminated && count > 0 {
            return Err(source.cut_short());
        }
        head.comment = text(comment.bytes);
        head.line = comment.number;
        head.is_tinker = source.peek()?.is_some_and(is_first_atom);
    }
    Ok(Some(head))
}

/// An id, a name, a position and a type's number.
fn is_tinker_atom(row: &[u8], id: &[u8]) -> bool {
    let mut words = words(row);
    words.next() == Some(id)
        && words.next().is_some_and(|name| name[0].is_ascii_alphabetic())
        && words.by_ref().take(3).filter_map(number).count() == 3
        && words.next().is_some_and(|kind| kind.iter().all(u8::is_ascii_digit))
}

/// Scanners and scripts write rows with no count, at most under a few lines of remarks or the columns' names.
fn head_of_bare_list(source: &mut LineReader) -> Result<Option<FrameHeader>, ReadError> {
    let ahead = source.look_ahead(SAMPLE_BYTES)?;
    let mut head = FrameHeader { count: None, comment: String::new(), line: ahead.start.line, is_tinker: false };
    let lines = Vec::from_iter(ahead.lines().filter(|line| !line.is_blank()));
    let mut lines = lines.iter().copied().peekable();
    let is_remark = |line: &Line<'_>| {
        matches!(line.bytes.trim_ascii_start(), [b'#' | b'%', ..] | [b'/', b'/', ..]) || columns::names_axes(line.bytes)
    };
    while let Some(remark) = lines.next_if(|line| is_remark(line) && particle_count(*line).is_err()) {
        head.comment = text(remark.bytes);
    }
    let Some(first) = lines.peek().copied() else { return Ok(None) };
    let separator = separator(first.bytes);
    let shape =
        |line: Line<'_>| Vec::from_iter(values(line.bytes, separator).into_iter().map(|it| number(it).is_some()));
    let first_shape = shape(first);
    let is_list = first_shape.windows(3).any(|are_numbers| are_numbers == [true; 3])
        && (particle_count(first).is_err() || lines.take(3).all(|line| shape(line) == first_shape));
    if is_list {
        let start = ahead.position_of(first);
        source.seek(start)?;
    }
    Ok(is_list.then_some(head))
}

/// Passes over what follows a frame, such as ORCA's `>` or QM9's frequencies. A stray particle is left to be reported.
fn skip_notes(source: &mut LineReader, state: &FileState) -> Result<(), ReadError> {
    let has_types = state.plain_columns.as_ref().is_none_or(|(_, columns)| columns.has_types());
    let is_a_note = |line: Line<'_>| {
        let mut words = words(line.bytes);
        let starts_with_a_real = words.next().is_some_and(|word| word.contains(&b'.') && number(word).is_some());
        let more_numbers = words.take(4).filter_map(number).count();
        if starts_with_a_real && more_numbers > 0 {
            return has_types;
        }
        particle_count(line).is_err() && more_numbers < 3
    };
    let start = source.position();
    for _ in 0..MAX_NOTES {
        source.skip_blank_lines()?;
        match source.peek()? {
            Some(line) if is_a_note(line) => drop(source.line()?),
            Some(line) if particle_count(line).is_err() => break,
            _ => return Ok(()),
        }
    }
    source.seek(start)
}

/// Frames whose rows are as wide as the first frame's have its columns, so that no chance value can change them.
fn plain_columns(source: &mut LineReader, state: &mut FileState, head: &FrameHeader) -> Result<XyzColumns, ReadError> {
    let has_rows = head.count != Some(0) && source.skip_blank_lines()?;
    let Some(first) = source.peek()?.filter(|_| has_rows) else { return Ok(XyzColumns::standard()) };
    let separator = separator(first.bytes);
    let width = values(first.bytes, separator).len();
    if let Some((_, columns)) = state.plain_columns.as_ref().filter(|(known, _)| *known == width) {
        return Ok(columns.clone());
    }
    let ahead = source.look_ahead(SAMPLE_BYTES)?;
    let lines = ahead.lines().filter(|line| !line.is_blank()).take(head.count.unwrap_or(usize::MAX));
    let lines = Vec::from_iter(lines);
    let sample = RowSample::new(lines.iter().map(|line| values(line.bytes, separator)));
    let columns =
        if head.is_tinker { Ok(XyzColumns::tinker()) } else { sample.columns(&head.comment, head.count.is_some()) };
    let columns = XyzColumns { separator, ..columns.map_err(|message| lines[0].error(message))? };
    if state.plain_columns.is_none() && !lines[0].is_unterminated {
        state.plain_columns = Some((width, columns.clone()));
    }
    Ok(columns)
}

/// A comma or a semicolon, if that is all that stands between the row's values. A decimal comma does not count.
fn separator(row: &[u8]) -> Option<u8> {
    let separates = |&separator: &u8| {
        parts(row, separator).count() >= 3 && parts(row, separator).all(|part| words(part).count() <= 1)
    };
    b";,".iter().copied().find(separates)
}

fn parts(row: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let row = row.trim_ascii_end();
    row.strip_suffix(&[separator]).unwrap_or(row).split(move |&byte| byte == separator).map(<[u8]>::trim_ascii)
}

fn values(row: &[u8], separator: Option<u8>) -> Vec<&[u8]> {
    separator.map_or_else(|| words(row).collect(), |separator| parts(row, separator).collect())
}

/// A row's values, where one in double quotes may hold spaces.
fn quotable_words(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|&byte| byte > b' ')?..];
        let is_close = |&at: &usize| rest[at] == b'"' && rest[at - 1] != b'\\';
        let close = if rest[0] == b'"' { (1..rest.len()).find(is_close) } else { None };
        let word = if let Some(close) = close { &rest[1..close] } else { words(rest).next()? };
        rest = &rest[close.map_or(word.len(), |close| close + 1)..];
        Some(word)
    })
}
