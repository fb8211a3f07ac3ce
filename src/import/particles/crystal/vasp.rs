//! VASP's structures, POSCAR and CONTCAR, and its trajectory, XDATCAR.
//!
//! Every column is read whatever was asked for, so that no single row is ever asked for again.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use glam::{DMat3, DVec3};

use crate::data::particles::{
    Cell, Column, ColumnValues, Element, NameField, NameOrigin, Naming, ParticleKind, Particles, limits,
};
use crate::error::check::MAGNITUDE;
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table};
use crate::import::particles::parse::words::{number, quoted, text, words};
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// Its signature is weak, since a CHGCAR file starts in the same way.
pub const POSCAR: ParticleReader = ParticleReader::text(ParticleFormat::Poscar, read_poscar, is_poscar).weak();
pub const XDATCAR: ParticleReader =
    ParticleReader::text(ParticleFormat::Xdatcar, read_xdatcar, is_xdatcar).certain().with_trailer();

/// Enough to hold any header.
const HEADER_BYTES: usize = 1 << 12;
/// The lines of the block of lattice velocities in a CONTCAR file.
const LATTICE_VELOCITY_LINES: usize = 8;

pub fn is_poscar(start: &TextStart<'_>) -> bool {
    is_header(start.lines.iter().map(|line| line.as_bytes()))
}

fn is_xdatcar(start: &TextStart<'_>) -> bool {
    is_poscar(start) && start.lines.iter().skip(6).take(12).any(|line| line.contains("configuration="))
}

/// Whether the lines are a title, a scale, three vectors, perhaps the species, and their counts.
fn is_header<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut lines = lines.skip(1).filter(|line| !line.trim_ascii().is_empty());
    lines.next().is_some_and(|line| matches!(leading_numbers(line).count(), 1 | 3))
        && (0..3).all(|_| lines.next().and_then(vector).is_some())
        && lines.take(4).find(|line| !starts_with_letter(line)).is_some_and(|line| counts(line).is_some())
}

fn header_follows(source: &mut LineReader) -> Result<bool, ReadError> {
    let is_row = source.peek()?.is_some_and(|line| vector(line.bytes).is_some());
    Ok(!is_row && is_header(source.look_ahead(HEADER_BYTES)?.lines().map(|line| line.bytes)))
}

/// The words of a line before any comment.
fn values(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(line.split(|byte| b"!#".contains(byte)).next().unwrap_or_default())
}

fn leading_numbers(line: &[u8]) -> impl Iterator<Item = f64> {
    values(line).map_while(number).take_while(|value| value.is_finite())
}

pub(super) fn vector(line: &[u8]) -> Option<DVec3> {
    let mut numbers = leading_numbers(line);
    Some(DVec3::new(numbers.next()?, numbers.next()?, numbers.next()?))
}

fn counts(line: &[u8]) -> Option<Vec<usize>> {
    let counts = values(line).take_while(|word| !starts_with_letter(word)).map(|word| text(word).parse().ok());
    counts.collect::<Option<Vec<_>>>().filter(|counts| !counts.is_empty())
}

fn first_letter(line: &[u8]) -> u8 {
    line.trim_ascii_start().first().map_or(b' ', u8::to_ascii_lowercase)
}

fn starts_with_letter(line: &[u8]) -> bool {
    first_letter(line).is_ascii_alphabetic()
}

fn is_cartesian(line: &[u8]) -> bool {
    matches!(first_letter(line), b'c' | b'k')
}

/// The element of a potential's name, such as `Fe_pv/1a2b` or `H.75`.
fn element(name: &[u8]) -> Option<Element> {
    Element::from_symbol(name.split(|byte| !byte.is_ascii_alphabetic()).next()?)
}

/// What stands before the positions.
#[derive(Clone, Debug)]
struct Header {
    title: String,
    /// What Cartesian positions are multiplied by.
    scale: DVec3,
    cell: Cell,
    /// One for each count. VASP 4 has none.
    species: Vec<String>,
    counts: Vec<usize>,
}

impl Header {
    fn read(source: &mut LineReader) -> Result<Self, ReadError> {
        let mut title = text(source.required_line()?.bytes.trim_ascii());
        source.skip_blank_lines()?;
        if title.is_empty() && source.peek()?.is_some_and(|line| leading_numbers(line.bytes).next().is_none()) {
            title = text(source.required_line()?.bytes.trim_ascii());
        }
        let (scale, cell) = read_lattice(source)?;
        let mut species = Vec::new();
        while source.skip_blank_lines()?
            && species.len() <= limits::TYPES
            && let Some(line) = source.line_unless(|line| !starts_with_letter(line.bytes))?
        {
            species.extend(values(line.bytes).map(|name| element(name).map_or_else(|| text(name), symbol)));
        }
        let counts = read_counts(source, species.len())?;
        Ok(Self { title, scale, cell, species, counts })
    }

    fn atoms(&self) -> usize {
        self.counts.iter().sum()
    }

    /// VASP 4 leaves the species to another file, so people write them after each position or as the title. `labels`
    /// are the words after the positions.
    fn unlisted_species(&self, labels: &Naming) -> Option<Vec<String>> {
        let mut start = 0;
        let of_first_row = |count: &usize| {
            let code = *labels.codes.get(start)?;
            start += count;
            element(labels.kinds[code as usize].name.as_bytes()).map(symbol)
        };
        let after_positions: Option<Vec<_>> = self.counts.iter().map(of_first_row).collect();
        after_positions.or_else(|| self.species_in_title())
    }

    /// From a title that is nothing but the symbols, or a formula with the same counts.
    fn species_in_title(&self) -> Option<Vec<String>> {
        let mut rest = self.title.trim_start_matches(['#', ' ']);
        let mut species = Vec::new();
        for count in &self.counts {
            let name = rest.get(..2).filter(|name| name.ends_with(|letter: char| letter.is_ascii_lowercase()));
            let name = name.or_else(|| rest.get(..1))?;
            species.push(Element::from_symbol(name.as_bytes()).map(symbol).filter(|symbol| symbol == name)?);
            rest = &rest[name.len()..];
            rest = rest.strip_prefix(&count.to_string()).unwrap_or(rest).trim_start();
        }
        rest.is_empty().then_some(species)
    }

    fn naming(&self, labels: &Naming) -> Naming {
        let listed = Some(self.species.clone()).filter(|species| !species.is_empty());
        let (origin, names) = match listed.or_else(|| self.unlisted_species(labels)) {
            Some(names) if names.iter().all(|name| element(name.as_bytes()).is_some()) => (NameOrigin::Symbols, names),
            Some(names) => (NameOrigin::Labels, names),
            None => (NameOrigin::TypeIds, (1..=self.counts.len()).map(|number| number.to_string()).collect()),
        };
        let mut kinds = indexmap::IndexSet::new();
        let mut codes = Vec::with_capacity(labels.codes.len());
        for (name, &count) in names.into_iter().zip(&self.counts).filter(|(_, count)| **count > 0) {
            let (code, _) = kinds.insert_full(ParticleKind::new([(NameField::Label, name)], origin));
            codes.extend(repeat_n(code as u32, count));
        }
        Naming { origin, kinds: kinds.into_iter().collect(), codes }
    }
}

fn symbol(element: Element) -> String {
    element.symbol().to_owned()
}

/// Returns the scale of each axis, and the cell. A negative scale is the cell's volume.
fn read_lattice(source: &mut LineReader) -> Result<(DVec3, Cell), ReadError> {
    let line = source.nonblank_line()?;
    let first_line = line.number;
    let stated = match Vec::from_iter(leading_numbers(line.bytes))[..] {
        [x, y, z] if x.min(y).min(z) > 0.0 => DVec3::new(x, y, z),
        [scale] if scale != 0.0 => DVec3::splat(scale),
        _ => return Err(line.error(format!("expected the scale, found {}", quoted(line.bytes)))),
    };
    let edges = read_edges(source)?;
    let scale = if stated.x < 0.0 { DVec3::splat((-stated.x / edges.determinant().abs()).cbrt()) } else { stated };
    let cell = Cell::from_file(DVec3::ZERO, [0, 1, 2].map(|axis| edges.col(axis) * scale), [true; 3]);
    Ok((scale, cell.ok_or_else(|| ReadError::malformed(first_line, "the scale and the vectors make no cell"))?))
}

pub(super) fn read_edges(source: &mut LineReader) -> Result<DMat3, ReadError> {
    let mut edge = || {
        let line = source.nonblank_line()?;
        vector(line.bytes).ok_or_else(|| line.error(format!("expected a cell's vector, found {}", quoted(line.bytes))))
    };
    Ok(DMat3::from_cols(edge()?, edge()?, edge()?))
}

/// Reads the counts of so many `species`, or of any number if there are none. VASP wraps a long list.
fn read_counts(source: &mut LineReader, species: usize) -> Result<Vec<usize>, ReadError> {
    let mut all = Vec::new();
    loop {
        let line = source.nonblank_line()?;
        let expected = if species == 0 { "each".to_owned() } else { format!("each of the {species}") };
        let refusal = || line.error(format!("expected a count for {expected} species, found {}", quoted(line.bytes)));
        all.extend(counts(line.bytes).ok_or_else(refusal)?);
        if species > 0 && all.len() > species {
            return Err(refusal());
        }
        if all.iter().fold(0, |sum: usize, &count| sum.saturating_add(count)) > limits::PARTICLES {
            return Err(line.error(format!("a frame may hold at most {} particles", limits::PARTICLES)));
        }
        if all.len() >= species {
            return Ok(all);
        }
    }
}

/// Reads a header and its positions, and stops after the last of them.
pub fn read_structure(source: &mut LineReader, request: &ReadRequest) -> Result<Particles, ReadError> {
    let header = Header::read(source)?;
    read_positions(source, &header, request)
}

/// Reads from the line that says what the coordinates are. A blank one means that they are fractional.
fn read_positions(source: &mut LineReader, header: &Header, request: &ReadRequest) -> Result<Particles, ReadError> {
    let mut is_selective = false;
    let mut are_cartesian = false;
    while source.skip_blank_lines()?
        && let Some(line) = source.line_unless(|line| !starts_with_letter(line.bytes))?
    {
        if first_letter(line.bytes) != b's' {
            are_cartesian = is_cartesian(line.bytes);
            break;
        }
        is_selective = true;
    }
    let fixed = is_selective.then(|| RowField::Required("fixed".to_owned()));
    let label = header.species.is_empty().then_some(RowField::Key(NameField::Label));
    let layout = RowLayout::new((0..3).map(RowField::Axis).chain(fixed).chain(label), request);
    let mut table = Table::new(&layout);
    let rows = if request.rows == KeptRows::None { KeptRows::None } else { KeptRows::All };
    table.read(source, header.atoms(), rows, |table, row| push_row(table, row, is_selective))?;

    let mut particles = table.into_particles(NameOrigin::Labels);
    let matrix = if are_cartesian { DMat3::from_diagonal(header.scale) } else { header.cell.edges };
    particles.positions.iter_mut().for_each(|position| *position = matrix * *position);
    if particles.positions.iter().any(|position| position.abs().max_element() > MAGNITUDE) {
        let message = format!("the scaled positions must be no larger than {MAGNITUDE:e}");
        return Err(ReadError::malformed(source.position().line - 1, message));
    }
    if rows == KeptRows::All {
        particles.naming = header.naming(&particles.naming);
    }
    particles.cell = Some(header.cell);
    particles.is_in_angstrom = true;
    particles.is_crystal = true;
    particles.attributes.extend((!header.title.is_empty()).then(|| ("title".to_owned(), header.title.clone())));
    Ok(particles)
}

/// A position, with selective dynamics a flag for each axis, and perhaps a label.
fn push_row(table: &mut Table<'_>, row: &[u8], is_selective: bool) -> Result<(), String> {
    let mut words = row.split(|&byte| byte <= b' ' || byte == b'!' || byte == b'#').filter(|word| !word.is_empty());
    let [Some(x), Some(y), Some(z)] = [words.next(), words.next(), words.next()] else {
        return Err(format!("expected a position, found {}", quoted(row)));
    };
    let is_fixed = |flag: &&[u8]| first_letter(flag.strip_prefix(b".").unwrap_or(flag)) == b'f';
    let fixed = is_selective.then(|| words.by_ref().take(3).filter(is_fixed).count());
    let fixed = fixed.map(|count| &b"0123"[count..=count]);
    table.push([x, y, z].into_iter().chain(fixed).chain(words).chain([&b""[..]]))
}

/// Structures that were joined into one file are frames.
fn read_poscar(
    source: &mut LineReader,
    state: &mut FileState,
    request: &ReadRequest,
) -> Result<Option<Particles>, ReadError> {
    if source.peek()?.is_none() && !state.is_first {
        return Ok(None);
    }
    let header = Header::read(source)?;
    let mut particles = read_positions(source, &header, request)?;
    if let Some(line) = source.peek()?.filter(|line| vector(line.bytes).is_some()) {
        let remark = format!("the counts add up to {}, so the positions from line {} on", header.atoms(), line.number);
        particles.remarks.push(format!("{remark} are left out"));
    } else if let Some(velocities) = read_velocities(source, &header)? {
        for (axis, name) in ["vx", "vy", "vz"].into_iter().enumerate().filter(|_| request.rows != KeptRows::None) {
            let values = ColumnValues::Numbers(velocities.iter().map(|velocity| velocity[axis]).collect());
            particles.columns.push(Column { name: name.to_owned(), values });
            particles.column_names.push(name.to_owned());
        }
    }
    // What remains is the state of the integrator.
    while !header_follows(source)? && source.line()?.is_some() {}
    Ok(Some(particles))
}

/// The velocities that follow the positions, unless there are none or all are zero.
fn read_velocities(source: &mut LineReader, header: &Header) -> Result<Option<Vec<DVec3>>, ReadError> {
    if header_follows(source)? {
        return Ok(None);
    }
    if source.peek()?.is_some_and(|line| line.bytes.trim_ascii_start().starts_with(b"Lattice vel")) {
        (0..LATTICE_VELOCITY_LINES).try_for_each(|_| source.required_line().map(drop))?;
    }
    let is_fractional = source.line()?.is_some_and(|line| !line.is_blank() && !is_cartesian(line.bytes));
    let matrix = if is_fractional { header.cell.edges } else { DMat3::IDENTITY };
    let mut velocities = Vec::new();
    if source.peek()?.and_then(|line| vector(line.bytes)).is_none() {
        return Ok(None);
    }
    for _ in 0..header.atoms() {
        let line = source.nonblank_line()?;
        let refusal = || line.error(format!("expected a velocity, found {}", quoted(line.bytes)));
        velocities.push(matrix * vector(line.bytes).ok_or_else(refusal)?);
    }
    Ok(Some(velocities).filter(|velocities| velocities.iter().any(|velocity| *velocity != DVec3::ZERO)))
}

/// The headers so far, by the index of the frame that each comes before. It holds until the next.
#[derive(Default)]
struct Headers(BTreeMap<usize, Header>);

fn read_xdatcar(
    source: &mut LineReader,
    state: &mut FileState,
    request: &ReadRequest,
) -> Result<Option<Particles>, ReadError> {
    let frame = state.frame;
    let Headers(headers) = state.own();
    // A run whose cell changes may write a first header that has no positions.
    while headers.is_empty() || header_follows(source)? {
        headers.insert(frame, Header::read(source)?);
    }
    if !source.skip_blank_lines()? {
        return if frame == 0 { Err(source.cut_short()) } else { Ok(None) };
    }
    let opening = source.peek()?.filter(|line| vector(line.bytes).is_none());
    let configuration = opening.and_then(configuration);
    if opening.is_some_and(|line| !is_opening(line)) {
        // It is a header that is damaged or cut short, and reading it tells which.
        headers.insert(frame, Header::read(source)?);
    }
    let Some((_, header)) = headers.range(..=frame).next_back() else { return Ok(None) };
    let mut particles = read_positions(source, header, request)?;
    particles.attributes.extend(configuration.map(|number| ("configuration".to_owned(), number)));
    Ok(Some(particles))
}

fn is_opening(line: Line<'_>) -> bool {
    let first = words(line.bytes).next().unwrap_or_default().to_ascii_lowercase();
    [&b"direct"[..], b"cartesian", b"konfig"].iter().any(|word| first.starts_with(word))
}

/// The number in `Direct configuration=  12`.
fn configuration(line: Line<'_>) -> Option<String> {
    let (_, number) = line.bytes.split_at(memchr::memchr(b'=', line.bytes)? + 1);
    Some(text(number.trim_ascii()))
}
