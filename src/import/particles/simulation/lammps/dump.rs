//! LAMMPS text dumps, of the `atom` and `custom` styles.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::{opened_if_flat, tilted_cell};
use crate::data::particles::{Cell, NameField, NameOrigin, Particles, Unit, limits, name_beside};
use crate::error::check::MAGNITUDE;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table, particle_count};
use crate::import::particles::parse::words::{number, numbers, quoted, text, words};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// The endings of a coordinate's name, best first, and whether each is scaled to the box.
const COORDINATES: [(&str, bool); 4] = [("", false), ("s", true), ("u", false), ("su", true)];

#[derive(Default)]
struct DumpHeader {
    count: Option<usize>,
    cell: Option<Cell>,
    attributes: BTreeMap<String, String>,
}

/// Dumps go by any name, even `.xyz`.
pub const READER: ParticleReader =
    ParticleReader::text(ParticleFormat::Lammps, read, |start| is_item(start.text.as_bytes()))
        .certain()
        .with_column_header();

fn is_item(line: &[u8]) -> bool {
    line.trim_ascii_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"ITEM:"))
}

fn read(source: &mut LineReader, _: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if !source.skip_blank_lines()? {
        return Ok(None);
    }
    let mut header = DumpHeader::default();
    loop {
        let line = source.nonblank_line()?;
        if !is_item(line.bytes) {
            return Err(line.error(format!("expected \"ITEM:\", found {}", quoted(line.bytes))));
        }
        let names: Vec<String> =
            text(&line.bytes.trim_ascii_start()[5..]).split_whitespace().map(String::from).collect();
        let item = names.join(" ").to_lowercase();
        let number = line.number;
        match item.split(' ').collect::<Vec<_>>()[..] {
            _ if line.is_unterminated => return Err(source.cut_short()),
            ["atoms", ..] => return read_atoms(source, header, &names[1..], number, request).map(Some),
            ["number", "of", "atoms"] => header.count = Some(particle_count(source.nonblank_line()?)?),
            ["number", "of", ..] => {
                return Err(line.error("this dump lists no atoms; use `dump atom` or `dump custom`"));
            }
            ["box", "bounds", ref flags @ ..] => header.cell = read_box(source, flags)?,
            ["timestep" | "time" | "units"] => {
                header.attributes.insert(item, text(source.nonblank_line()?.bytes.trim_ascii()));
            }
            _ => {
                while source.peek()?.is_some_and(|line| !is_item(line.bytes)) {
                    source.line()?;
                }
            }
        }
    }
}

fn read_box(source: &mut LineReader, flags: &[&str]) -> Result<Option<Cell>, ReadError> {
    let is_general = flags.contains(&"abc");
    let is_tilted = flags.contains(&"xy");
    let needed = if is_general { 4 } else { 2 + usize::from(is_tilted) };
    let mut rows = [[0.0; 4]; 3];
    for row in &mut rows {
        let line = source.nonblank_line()?;
        let values = numbers(line.bytes).filter(|values| values.len() >= needed);
        let error = || line.error(format!("expected {needed} numbers for the box, found {}", quoted(line.bytes)));
        row[..needed].copy_from_slice(&values.ok_or_else(error)?[..needed]);
    }
    let is_boundary = |flag: &&&str| flag.len() == 2 && flag.chars().all(|side| "pfsm".contains(side));
    let boundaries: Vec<_> = flags.iter().filter(is_boundary).collect();
    let periodic = [0, 1, 2].map(|axis| boundaries.get(axis).is_none_or(|flag| **flag == "pp"));
    let across = |column: usize| DVec3::from(rows.map(|row| row[column]));
    if is_general {
        return Ok(Cell::from_file(across(3), rows.map(|row| DVec3::from_slice(&row)), periodic));
    }
    // The header holds the box around a tilted cell, and not the cell.
    let [xy, xz, yz] = across(2).to_array();
    let low = across(0) - DVec3::new(xy.min(0.0) + xz.min(0.0), yz.min(0.0), 0.0);
    let size = across(1) - DVec3::new(xy.max(0.0) + xz.max(0.0), yz.max(0.0), 0.0) - low;
    Ok(tilted_cell(low, size, [xy, xz, yz], periodic))
}

fn read_atoms(
    source: &mut LineReader,
    header: DumpHeader,
    names: &[String],
    line: u64,
    request: &ReadRequest,
) -> Result<Particles, ReadError> {
    let malformed = |message: &str| ReadError::malformed(line, message);
    let count = header.count.ok_or_else(|| malformed("\"ITEM: NUMBER OF ATOMS\" must come before the atoms"))?;
    if names.len() > limits::COLUMNS {
        return Err(malformed(&format!("a frame may have at most {} columns", limits::COLUMNS)));
    }
    // Dumps from before 2009 do not name their columns.
    let unnamed = ["id", "type", "xs", "ys", "zs"].map(String::from);
    let names = if names.is_empty() { &unnamed } else { names };
    let axes = ["x", "y", "z"].map(|axis| find_coordinate(names, axis));
    if axes[0].is_none() || axes[1].is_none() {
        return Err(malformed("the atoms have no coordinates; dump x y z, xs ys zs or xu yu zu"));
    }
    let is_unwrapped = axes[0].is_some_and(|(column, _)| names[column].ends_with(['u', 'U']));
    let names = &Vec::from_iter(names.iter().map(|name| name_beside(name, is_unwrapped)));
    let (fields, origin) = fields(names, axes.map(|axis| axis.map(|(column, _)| column)), source.peek()?);
    let layout = RowLayout::new(fields, request);
    let mut table = Table::new(&layout);
    table.read(source, count, request.rows, |table, row| {
        let too_few = || format!("the frame ends before the {count} atoms that its header announces");
        table.push_words(row).map_err(|message| if is_item(row) { too_few() } else { message })
    })?;

    let mut particles = table.into_particles(origin);
    let scaled = axes.map(|axis| axis.is_some_and(|(_, is_scaled)| is_scaled));
    if scaled.contains(&true) {
        let cell = header.cell.ok_or_else(|| malformed("scaled coordinates need a box with some volume"))?;
        let unscale = |at: DVec3| {
            let fractional = DVec3::select(scaled.into(), at, DVec3::ZERO);
            DVec3::select(scaled.into(), cell.origin + cell.edges * fractional, at)
        };
        particles.positions.par_iter_mut().for_each(|position| *position = unscale(*position));
        if particles.positions.iter().any(|position| position.abs().max_element() > MAGNITUDE) {
            return Err(malformed(&format!("an atom's scaled coordinates put it further out than {MAGNITUDE:e}")));
        }
    }
    particles.cell = header.cell.map(|cell| opened_if_flat(cell, &particles.positions));
    particles.unit = header.attributes.get("units").and_then(|style| Unit::of_lammps_style(style));
    particles.attributes = header.attributes;
    Ok(particles)
}

/// The column that holds an axis, and whether it is scaled.
fn find_coordinate(names: &[String], axis: &str) -> Option<(usize, bool)> {
    COORDINATES.into_iter().find_map(|(ending, is_scaled)| {
        Some((names.iter().position(|name| name.eq_ignore_ascii_case(&format!("{axis}{ending}")))?, is_scaled))
    })
}

fn fields(names: &[String], axes: [Option<usize>; 3], first_row: Option<Line<'_>>) -> (Vec<RowField>, NameOrigin) {
    let first_row = Vec::from_iter(words(first_row.map_or(&[], |line| line.bytes)).take(names.len()));
    let word = |column: usize| first_row.get(column).copied().unwrap_or(b"0");
    let is_text = |column: usize| word(column)[0].is_ascii_alphabetic() && number(word(column)).is_none();
    let find = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    let label = find("type");
    let element = find("element");
    let name = element.or(find("typelabel"));
    let field = |(column, own): (usize, &String)| match axes.iter().position(|axis| *axis == Some(column)) {
        Some(axis) => RowField::Axis(axis),
        None if label == Some(column) => RowField::Key(NameField::Label),
        None if name == Some(column) => RowField::Key(NameField::Name),
        None if is_text(column) => RowField::Label(own.clone()),
        None => RowField::Number(own.clone()),
    };
    // An empty frame has no row to show whether its types are numbers.
    let is_empty = first_row.first().is_none_or(|word| is_item(word));
    let origin = match name.or(label) {
        _ if element.is_some() => NameOrigin::ElementColumn,
        Some(column) if is_empty || is_text(column) => NameOrigin::Labels,
        _ => NameOrigin::TypeIds,
    };
    (names.iter().enumerate().map(field).collect(), origin)
}
