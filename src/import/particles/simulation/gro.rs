//! GROMACS coordinate files. Lengths are turned from nanometres into ångström.

use glam::DVec3;
use memchr::memchr_iter;

use crate::data::particles::{Cell, NameField, NameOrigin, Particles};
use crate::import::detect::text_start::{TextStart, is_count};
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table, particle_count};
use crate::import::particles::parse::title;
use crate::import::particles::parse::words::{columns, next_decimal, number, numbers, quoted, text};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

pub const ANGSTROM_PER_NM: f64 = 10.0;
/// Where the numbers start in a row.
const NUMBERS: usize = 20;
/// How much of a frame is searched for velocities, which some of its atoms may lack.
const SAMPLE_BYTES: usize = 1 << 13;

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Gro, read, is_gro);

/// A title, a count, and an atom whose residue and serial numbers are in their columns.
fn is_gro(start: &TextStart<'_>) -> bool {
    let mut lines = start.text.lines().skip(1);
    let has_count = lines.next().is_some_and(is_count);
    let atom = lines.next().unwrap_or_default();
    has_count && [0..5, 15..20].into_iter().all(|columns| atom.get(columns).is_some_and(is_count))
}

fn read(source: &mut LineReader, _: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let first_line = source.position().line;
    if !source.skip_blank_lines()? {
        return Ok(None);
    }
    let is_digits = |line: Line<'_>| line.bytes.trim_ascii().iter().all(u8::is_ascii_digit);
    let has_blank_title = source.peek()?.is_some_and(|line| line.number > first_line && is_digits(line));
    let title = if has_blank_title { String::new() } else { text(source.required_line()?.bytes) };
    let count = particle_count(source.nonblank_line()?)?;

    let (width, _) = number_format(source.peek()?.map_or(&[], |line| line.bytes));
    let has_velocities = source.look_ahead(SAMPLE_BYTES)?.lines().take(count).any(|line| number_format(line.bytes).1);
    let layout = RowLayout::new(fields(has_velocities), request);
    let mut table = Table::new(&layout);
    table.read(source, count, request.rows, |table, row| {
        if row.len() <= NUMBERS + 2 * width {
            return Err(format!("expected one of the frame's {count} atoms, found {}", quoted(row)));
        }
        let [residue_id, residue, name, id] = [0, 5, 10, 15].map(|start| columns(row, start..start + 5));
        let numbers = (NUMBERS..).step_by(width).map(|start| columns(row, start..start + width));
        table.push([name, residue, id, name, residue, residue_id].into_iter().chain(numbers))
    })?;

    let mut particles = table.into_particles(NameOrigin::Residues);
    particles.positions.iter_mut().for_each(|position| *position *= ANGSTROM_PER_NM);
    particles.is_in_angstrom = true;
    particles.cell = cell(source.nonblank_line()?)?;
    particles.attributes = title::attributes(&title);
    Ok(Some(particles))
}

/// The width of a number, which is the distance between decimal points, and whether velocities follow.
fn number_format(row: &[u8]) -> (usize, bool) {
    let mut points = memchr_iter(b'.', row.get(NUMBERS..).unwrap_or_default());
    let width = points.next().zip(points.next()).map_or(8, |(first, second)| second - first);
    (width, points.count() >= 4)
}

fn fields(has_velocities: bool) -> impl Iterator<Item = RowField> {
    let names = [
        RowField::Key(NameField::Name),
        RowField::Key(NameField::Residue),
        RowField::Optional("id"),
        RowField::Label("name".into()),
        RowField::Label("residue".into()),
        RowField::Optional("residue_id"),
    ];
    let velocities = ["vx", "vy", "vz"].into_iter().filter(move |_| has_velocities);
    names.into_iter().chain((0..3).map(RowField::Axis)).chain(velocities.map(RowField::Optional))
}

fn cell(line: Line<'_>) -> Result<Option<Cell>, ReadError> {
    match numbers(line.bytes).or_else(|| touching_numbers(line.bytes)).as_deref() {
        Some(&[x, y, z]) => Ok(cell_of_box([x, 0.0, 0.0, 0.0, y, 0.0, 0.0, 0.0, z])),
        Some(&[ax, by, cz, ay, az, bx, bz, cx, cy]) => Ok(cell_of_box([ax, ay, az, bx, by, bz, cx, cy, cz])),
        _ => Err(line.error(format!("expected the box's 3 or 9 numbers, found {}", quoted(line.bytes)))),
    }
}

/// From the three edges of a GROMACS box, one after the other.
pub fn cell_of_box(edges: [f64; 9]) -> Option<Cell> {
    let edges = [0, 3, 6].map(|start| DVec3::from_slice(&edges[start..]) * ANGSTROM_PER_NM);
    Cell::from_file(DVec3::ZERO, edges, [true; 3])
}

/// The last number shows how many decimals each has.
fn touching_numbers(row: &[u8]) -> Option<Vec<f64>> {
    let row = row.trim_ascii_end();
    let decimals = row.iter().rev().position(|&byte| byte == b'.')?;
    let mut values = Vec::new();
    let mut end = 0;
    while end < row.len() {
        let span = next_decimal(row, end, decimals)?;
        end = span.end;
        values.push(number(&row[span])?);
    }
    Some(values)
}
