//! GROMACS coordinate files. Lengths are turned from nanometres into ångström.

use std::collections::BTreeMap;

use glam::DVec3;
use memchr::memchr_iter;

use super::table::{Field, Layout, Table, particle_count, take_labels};
use super::text::{Line, Text};
use super::words::{columns, numbers, quoted, text};
use super::{Fault, Want, species};
use crate::import::particles::cell::Cell;
use crate::import::particles::frame::Frame;

const ANGSTROM_PER_NM: f64 = 10.0;
/// Where the numbers start in a row.
const NUMBERS: usize = 20;

pub fn read(source: &mut Text, want: &Want) -> Result<Option<Frame>, Fault> {
    let first_line = source.place().line;
    if !source.skip_blank_lines()? {
        return Ok(None);
    }
    let is_count = |line: Line<'_>| line.bytes.trim_ascii().iter().all(u8::is_ascii_digit);
    let has_blank_title = source.peek()?.is_some_and(|line| line.number > first_line && is_count(line));
    let title = if has_blank_title { String::new() } else { text(source.needed_line()?.bytes) };
    let count = particle_count(source.filled_line()?)?;

    let (width, has_velocities) = number_format(source.peek()?.map_or(&[], |line| line.bytes));
    let layout = Layout::new(fields(has_velocities), want);
    let mut table = Table::new(&layout);
    table.read(source, count, want.rows, |table, row| {
        if row.len() <= NUMBERS + 2 * width {
            return Err(format!("expected one of the frame's {count} atoms, found {}", quoted(row)));
        }
        let [residue_id, residue, name, id] = [0, 5, 10, 15].map(|start| columns(row, start..start + 5));
        let numbers = (NUMBERS..).step_by(width).map(|start| columns(row, start..start + width));
        let symbol = species::symbol_in_name(name, residue, false);
        table.push([symbol, id, name, residue, residue_id].into_iter().chain(numbers))
    })?;

    let mut frame = table.into_frame();
    frame.positions.iter_mut().for_each(|position| *position *= ANGSTROM_PER_NM);
    let types = take_labels(&mut frame, "type");
    species::set_types(&mut frame, types, false);
    Ok(Some(Frame {
        cell: cell(source.filled_line()?)?,
        attributes: attributes(&title),
        is_in_angstrom: true,
        ..frame
    }))
}

/// The width of a number, which is the distance between decimal points, and whether velocities follow.
fn number_format(row: &[u8]) -> (usize, bool) {
    let points: Vec<_> = memchr_iter(b'.', row.get(NUMBERS..).unwrap_or_default()).take(6).collect();
    (if let [first, second, ..] = points[..] { second - first } else { 8 }, points.len() == 6)
}

fn fields(has_velocities: bool) -> impl Iterator<Item = Field> {
    let names = [
        Field::Key("type"),
        Field::Loose("id"),
        Field::Label("name".into()),
        Field::Label("residue".into()),
        Field::Loose("residue_id"),
    ];
    let velocities = ["vx", "vy", "vz"].into_iter().filter(move |_| has_velocities);
    names.into_iter().chain((0..3).map(Field::Axis)).chain(velocities.map(|name| Field::Number(name.into())))
}

fn cell(line: Line<'_>) -> Result<Option<Cell>, Fault> {
    let edges = match numbers(line.bytes).as_deref() {
        Some(&[x, y, z]) => [DVec3::X * x, DVec3::Y * y, DVec3::Z * z],
        Some(&[ax, by, cz, ay, az, bx, bz, cx, cy]) => [[ax, ay, az], [bx, by, bz], [cx, cy, cz]].map(DVec3::from),
        _ => return Err(line.fault(format!("expected the box's 3 or 9 numbers, found {}", quoted(line.bytes)))),
    };
    Ok(Cell::new(DVec3::ZERO, edges.map(|edge| edge * ANGSTROM_PER_NM), [true; 3]))
}

/// GROMACS ends a title with `t= 10.0 step= 5000`.
pub fn attributes(title: &str) -> BTreeMap<String, String> {
    let after = |mark: &str| format!(" {title}").split_once(mark)?.1.split_whitespace().next().map(str::to_owned);
    let found = [("title", Some(title.trim().to_owned())), ("time", after(" t=")), ("timestep", after(" step="))];
    found.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.filter(|it| !it.is_empty())?))).collect()
}
