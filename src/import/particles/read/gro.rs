//! GROMACS coordinate files. Lengths are turned from nanometres into ångström.

use glam::DVec3;
use memchr::memchr_iter;

use super::table::{Field, Layout, Table, particle_count};
use super::text::{Line, Text};
use super::words::{columns, next_decimal, number, numbers, quoted, text};
use super::{Fault, Want, title};
use crate::import::particles::cell::Cell;
use crate::import::particles::species::{Clue, Origin, Reading};

const ANGSTROM_PER_NM: f64 = 10.0;
/// Where the numbers start in a row.
const NUMBERS: usize = 20;
/// How much of a frame is searched for velocities, which some of its atoms may lack.
const SAMPLE_BYTES: usize = 1 << 13;

pub fn read(source: &mut Text, want: &Want) -> Result<Option<Reading>, Fault> {
    let first_line = source.place().line;
    if !source.skip_blank_lines()? {
        return Ok(None);
    }
    let is_count = |line: Line<'_>| line.bytes.trim_ascii().iter().all(u8::is_ascii_digit);
    let has_blank_title = source.peek()?.is_some_and(|line| line.number > first_line && is_count(line));
    let title = if has_blank_title { String::new() } else { text(source.needed_line()?.bytes) };
    let count = particle_count(source.filled_line()?)?;

    let (width, _) = number_format(source.peek()?.map_or(&[], |line| line.bytes));
    let has_velocities = source.look_ahead(SAMPLE_BYTES)?.lines().take(count).any(|line| number_format(line.bytes).1);
    let layout = Layout::new(fields(has_velocities), want);
    let mut table = Table::new(&layout);
    table.read(source, count, want.rows, |table, row| {
        if row.len() <= NUMBERS + 2 * width {
            return Err(format!("expected one of the frame's {count} atoms, found {}", quoted(row)));
        }
        let [residue_id, residue, name, id] = [0, 5, 10, 15].map(|start| columns(row, start..start + 5));
        let numbers = (NUMBERS..).step_by(width).map(|start| columns(row, start..start + width));
        table.push([name, residue, id, name, residue, residue_id].into_iter().chain(numbers))
    })?;

    let mut reading = table.into_reading(Origin::Residues);
    let frame = &mut reading.frame;
    frame.positions.iter_mut().for_each(|position| *position *= ANGSTROM_PER_NM);
    frame.is_in_angstrom = true;
    frame.cell = cell(source.filled_line()?)?;
    frame.attributes = title::attributes(&title);
    Ok(Some(reading))
}

/// The width of a number, which is the distance between decimal points, and whether velocities follow.
fn number_format(row: &[u8]) -> (usize, bool) {
    let mut points = memchr_iter(b'.', row.get(NUMBERS..).unwrap_or_default());
    let width = points.next().zip(points.next()).map_or(8, |(first, second)| second - first);
    (width, points.count() >= 4)
}

fn fields(has_velocities: bool) -> impl Iterator<Item = Field> {
    let names = [
        Field::Key(Clue::Name),
        Field::Key(Clue::Residue),
        Field::Loose("id"),
        Field::Label("name".into()),
        Field::Label("residue".into()),
        Field::Loose("residue_id"),
    ];
    let velocities = ["vx", "vy", "vz"].into_iter().filter(move |_| has_velocities);
    names.into_iter().chain((0..3).map(Field::Axis)).chain(velocities.map(Field::Loose))
}

fn cell(line: Line<'_>) -> Result<Option<Cell>, Fault> {
    let edges = match numbers(line.bytes).or_else(|| touching_numbers(line.bytes)).as_deref() {
        Some(&[x, y, z]) => [DVec3::X * x, DVec3::Y * y, DVec3::Z * z],
        Some(&[ax, by, cz, ay, az, bx, bz, cx, cy]) => [[ax, ay, az], [bx, by, bz], [cx, cy, cz]].map(DVec3::from),
        _ => return Err(line.fault(format!("expected the box's 3 or 9 numbers, found {}", quoted(line.bytes)))),
    };
    Ok(Cell::new(DVec3::ZERO, edges.map(|edge| edge * ANGSTROM_PER_NM), [true; 3]))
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
