//! Gaussian cube files: atoms and one grid, or several orbitals whose values alternate. Files may follow one another.

use glam::DVec3;

use super::values::{self, GridHeader};
use crate::data::Particles;
use crate::data::particles::{Element, NameField, NameOrigin, Unit, limits};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table};
use crate::import::particles::parse::words::{number, numbers, quoted, text, words};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::io::memory;
use crate::scene::ParticleFormat;

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Cube, read, is_cube);

const TITLE_LINES: usize = 2;

/// A line of the header: a whole number and a vector. The first line may add the number of values at each point.
struct HeaderLine {
    count: i64,
    vector: DVec3,
    values_at_a_point: usize,
}

impl HeaderLine {
    fn parse(line: &[u8]) -> Option<Self> {
        let count = str::from_utf8(words(line).next()?).ok()?.parse().ok()?;
        match *numbers(line)? {
            [_, x, y, z] => Some(Self { count, vector: DVec3::new(x, y, z), values_at_a_point: 1 }),
            [_, x, y, z, values] => {
                Some(Self { count, vector: DVec3::new(x, y, z), values_at_a_point: (values as usize).max(1) })
            }
            _ => None,
        }
    }

    fn of(line: Line<'_>, what: &str) -> Result<Self, ReadError> {
        Self::parse(line.bytes).ok_or_else(|| line.error(format!("expected {what}, found {}", quoted(line.bytes))))
    }
}

/// Two titles and four lines of header. An XYZ file of atomic numbers looks alike, but starts with its count.
fn is_cube(start: &TextStart<'_>) -> bool {
    let is_count = |line: &&str| line.parse::<u64>().is_ok();
    let header = start.lines.get(TITLE_LINES..TITLE_LINES + 4).filter(|_| !start.lines.first().is_some_and(is_count));
    header.is_some_and(|lines| {
        lines.iter().all(|line| line.contains('.') && HeaderLine::parse(line.as_bytes()).is_some())
    })
}

fn read(source: &mut LineReader, _: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let Some(title) = read_titles(source)? else { return Ok(None) };
    let line = source.required_line()?;
    let first_line = line.number;
    let first = HeaderLine::of(line, "the number of atoms and the grid's origin")?;
    let mut axis = || HeaderLine::of(source.nonblank_line()?, "an axis's number of points and its step");
    let axes = [axis()?, axis()?, axis()?];
    // A negative number of points stands for ångström, and a negative number of atoms for a list of orbitals.
    let scale = if axes[0].count < 0 { 1.0 } else { Unit::Bohr.in_angstrom().unwrap_or(1.0) };
    let header = GridHeader {
        shape: axes.each_ref().map(|axis| axis.count.unsigned_abs() as usize),
        origin: first.vector * scale,
        steps: axes.each_ref().map(|axis| axis.vector * scale),
        line: first_line + 1,
    };
    header.value_count(1)?;
    if first.count.unsigned_abs() > limits::PARTICLES as u64 {
        return Err(ReadError::malformed(
            first_line,
            format!("a frame may have at most {} particles", limits::PARTICLES),
        ));
    }

    let mut particles = read_atoms(source, first.count.unsigned_abs() as usize, request)?;
    particles.positions.iter_mut().for_each(|position| *position *= scale);
    particles.is_in_angstrom = true;
    particles.attributes.insert("comment".to_owned(), title);
    let orbitals = if first.count < 0 { read_orbitals(source)? } else { Vec::new() };
    let grids = if orbitals.is_empty() { first.values_at_a_point } else { orbitals.len() };
    if grids > limits::COLUMNS {
        return Err(ReadError::malformed(first_line, format!("a file may have at most {} grids", limits::COLUMNS)));
    }
    let count = header.value_count(grids)?;
    let values = values::read(source, count, request)?;
    require_end(source, count)?;
    for (index, values) in values.map_or(Ok(Vec::new()), |values| separated(values, grids))?.into_iter().enumerate() {
        let mut grid = header.grid(values)?;
        grid.name = orbitals.get(index).map(|number| format!("orbital {number}")).unwrap_or_default();
        particles = particles.with_grid(grid);
    }
    Ok(Some(particles))
}

/// Reads up to the header, and returns the titles as one line, unless the file has no more. Either may be blank.
fn read_titles(source: &mut LineReader) -> Result<Option<String>, ReadError> {
    let first_line = source.position().line;
    let mut titles = Vec::new();
    while source.skip_blank_lines()? {
        let is_header =
            |line: Line<'_>| line.number >= first_line + TITLE_LINES as u64 && HeaderLine::parse(line.bytes).is_some();
        if titles.len() == TITLE_LINES || source.peek()?.is_some_and(is_header) {
            return Ok(Some(titles.join(" ")));
        }
        titles.push(text(source.required_line()?.bytes.trim_ascii()));
    }
    if titles.is_empty() { Ok(None) } else { Err(source.cut_short()) }
}

/// Each row has an atomic number, a charge that some programs leave out, and a position.
fn read_atoms(source: &mut LineReader, count: usize, request: &ReadRequest) -> Result<Particles, ReadError> {
    let fields = [RowField::Key(NameField::Label)].into_iter().chain((0..3).map(RowField::Axis));
    let layout = RowLayout::new(fields, request);
    let mut table = Table::new(&layout);
    table.read(source, count, request.rows, |table, row| {
        let fields = Vec::from_iter(words(row).take(6));
        let fault = || format!("expected one of the {count} atoms, found {}", quoted(row));
        let ([kind, _, x, y, z] | [kind, x, y, z]) = fields[..] else { return Err(fault()) };
        let symbol = match number(kind) {
            Some(number) if number.fract() != 0.0 => return Err(fault()),
            Some(number) => Element::from_number(number as usize).map_or("X", Element::symbol).as_bytes(),
            None => kind,
        };
        table.push([symbol, x, y, z].into_iter())
    })?;
    Ok(table.into_particles(NameOrigin::Symbols))
}

/// The list is its own length and then the orbitals' numbers, on as many lines as that takes.
fn read_orbitals(source: &mut LineReader) -> Result<Vec<u32>, ReadError> {
    let mut list: Vec<u32> = Vec::new();
    while list.first().is_none_or(|&count| list.len() <= count as usize) {
        let line = source.nonblank_line()?;
        let fault = || line.error(format!("expected the list of orbitals, found {}", quoted(line.bytes)));
        for word in words(line.bytes) {
            list.push(text(word).parse().map_err(|_| fault())?);
        }
        if list.first().is_none_or(|&count| list.len() > count as usize + 1) {
            return Err(fault());
        }
    }
    Ok(list.split_off(1))
}

/// Fails if more numbers follow, since the header is then wrong and the grid would be scrambled.
fn require_end(source: &mut LineReader, count: usize) -> Result<(), ReadError> {
    let chunk = source.look_ahead(256)?;
    match chunk.lines().find(|line| !line.is_blank()) {
        Some(line) if line.bytes.contains(&b'.') && numbers(line.bytes).is_some() => Err(values::too_many(line, count)),
        _ => Ok(()),
    }
}

/// Takes apart the values of grids that alternate.
fn separated(values: Vec<f32>, grids: usize) -> Result<Vec<Vec<f32>>, ReadError> {
    if grids == 1 {
        return Ok(vec![values]);
    }
    memory::claim(size_of_val(&values[..]), "the orbitals")?;
    Ok((0..grids).map(|grid| values[grid..].iter().step_by(grids).copied().collect()).collect())
}
