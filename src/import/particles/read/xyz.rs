//! XYZ, and extended XYZ with its `Lattice` and `Properties`.

use std::collections::BTreeMap;

use glam::DVec3;

use super::table::{Field, Layout, Table, particle_count, take_labels};
use super::text::Text;
use super::words::{number, numbers, text, words};
use super::{Context, Fault, Want, species};
use crate::import::particles::cell::Cell;
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;

/// Lines that may follow the last frame.
const MOST_NOTES: usize = 16;

type Attributes = BTreeMap<String, String>;

pub fn read(source: &mut Text, context: &Context, want: &Want) -> Result<Option<Frame>, Fault> {
    if !source.skip_blank_lines()? {
        return Ok(None);
    }
    let line = source.needed_line()?;
    let (count, is_particle) = (particle_count(line), is_particle(line.bytes));
    if count.is_err() && !context.is_first && !is_particle && only_notes_follow(source)? {
        return Ok(None);
    }
    let count = count?;
    let comment = source.needed_line()?;
    let attributes = attributes(&text(comment.bytes));
    let cell = cell(&attributes).map_err(|message| comment.fault(message))?;
    // Free text may say "properties=..." too.
    let properties = attributes.get("properties").filter(|properties| properties.contains(':'));
    let fields = match properties {
        Some(properties) => fields(properties).map_err(|message| comment.fault(message))?,
        None => plain_fields(source)?,
    };
    let has_text = fields.iter().any(|field| matches!(field, Field::Label(_)));
    let layout = Layout::new(fields, want);
    let mut table = Table::new(&layout);
    if has_text {
        table.read(source, count, want.rows, |table, row| table.push(quotable_words(row)))?;
    } else {
        table.read(source, count, want.rows, Table::push_words)?;
    }

    let mut frame = table.into_frame();
    let types = take_labels(&mut frame, "type");
    let is_from_lammps = attributes["comment"].starts_with("Atoms. Timestep");
    species::set_types(&mut frame, types, !is_from_lammps);
    Ok(Some(Frame { cell, attributes, ..frame }))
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

fn is_particle(line: &[u8]) -> bool {
    let has_type = words(line).next().is_some_and(|word| !word.contains(&b'.'));
    let numbers = words(line).take(4).skip(usize::from(has_type)).filter_map(number).count();
    numbers == 3
}

/// Some collections, such as QM9, put a few lines of notes after the molecule.
fn only_notes_follow(source: &mut Text) -> Result<bool, Fault> {
    for _ in 0..MOST_NOTES {
        let Some(line) = source.line()? else { return Ok(true) };
        if is_particle(line.bytes) {
            break;
        }
    }
    Ok(false)
}

/// A type and a position, or a position alone.
fn plain_fields(source: &mut Text) -> Result<Vec<Field>, Fault> {
    let is_position = |bytes: &[u8]| {
        let starts_whole = words(bytes).next().is_some_and(|word| word.iter().all(u8::is_ascii_digit));
        !starts_whole && numbers(bytes).is_some_and(|values| values.len() == 3)
    };
    let has_type = !source.peek()?.is_some_and(|line| is_position(line.bytes));
    Ok(has_type.then_some(Field::Key("type")).into_iter().chain((0..3).map(Field::Axis)).collect())
}

/// From triples such as `species:S:1:pos:R:3`. A vector's columns are `name[1]`, `name[2]` and so on.
fn fields(properties: &str) -> Result<Vec<Field>, String> {
    let parts: Vec<&str> = properties.trim_end_matches(':').split(':').collect();
    let malformed = || "Properties must be name:type:count triples, as in species:S:1:pos:R:3".to_owned();
    let (triples, []) = parts.as_chunks::<3>() else { return Err(malformed()) };
    let find = |names: &[&str], count: &str| {
        names.iter().find_map(|name| triples.iter().position(|it| it[0].eq_ignore_ascii_case(name) && it[2] == count))
    };
    let position = find(&["pos", "position", "positions"], "3").ok_or("Properties has no pos:R:3")?;
    let species = find(&["species", "element", "Z", "type", "atom_types"], "1");
    let mut fields = Vec::new();
    for (index, [name, kind, count]) in triples.iter().enumerate() {
        let count: usize = count.parse().map_err(|_| malformed())?;
        if count.saturating_add(fields.len()) > limits::COLUMNS {
            return Err(format!("a frame may have at most {} columns", limits::COLUMNS));
        }
        let field = match kind.to_ascii_uppercase().as_str() {
            "R" | "I" => Field::Number,
            "S" | "L" => Field::Label,
            _ => return Err(malformed()),
        };
        match count {
            _ if index == position => fields.extend((0..3).map(Field::Axis)),
            _ if Some(index) == species => fields.push(Field::Key("type")),
            1 if name.eq_ignore_ascii_case("type") => fields.push(field("type_id".to_owned())),
            1 => fields.push(field((*name).to_owned())),
            _ => fields.extend((1..=count).map(|component| field(format!("{name}[{component}]")))),
        }
    }
    Ok(fields)
}

/// The comment line's `key=value` pairs, and the whole line as `comment`.
fn attributes(comment: &str) -> Attributes {
    let mut attributes = Attributes::from([("comment".to_owned(), comment.trim().to_owned())]);
    if let Some((_, step)) = comment.split_once("Timestep:") {
        attributes.extend(step.split_whitespace().next().map(|step| ("timestep".to_owned(), step.to_owned())));
    }
    let mut rest = comment;
    while let Some((before, after)) = rest.split_once('=') {
        let value;
        (value, rest) = split_value(after.trim_start());
        if let Some(key) = before.split_whitespace().next_back() {
            attributes.insert(key.trim_matches('"').to_lowercase(), value.to_owned());
        }
    }
    attributes
}

/// Splits off a bare, quoted or bracketed value.
fn split_value(rest: &str) -> (&str, &str) {
    let (inside, close) = match rest.chars().next() {
        Some('"') => (&rest[1..], "\""),
        Some('\'') => (&rest[1..], "'"),
        Some('{') => (&rest[1..], "}"),
        Some('[') => (&rest[1..], if rest[1..].trim_start().starts_with('[') { "]]" } else { "]" }),
        _ => {
            return rest
                .split_once(char::is_whitespace)
                .map_or((rest, ""), |(it, rest)| (it.trim_end_matches(','), rest));
        }
    };
    let end = inside.match_indices(close).find(|(at, _)| !inside[..*at].ends_with('\\'));
    end.map_or((inside, ""), |(at, _)| (&inside[..at], &inside[at + close.len()..]))
}

fn cell(attributes: &Attributes) -> Result<Option<Cell>, String> {
    let list = |key: &str| attributes.get(key).map(|value| value.replace([',', '[', ']'], " "));
    // Free text may say "lattice=fcc" or "lattice=3.6".
    let Some(lattice) = list("lattice").filter(|list| list.split_whitespace().count() > 1) else { return Ok(None) };
    let edges = match numbers(lattice.as_bytes()).as_deref() {
        Some(&[x, y, z]) => [DVec3::X * x, DVec3::Y * y, DVec3::Z * z],
        Some(all) if all.len() == 9 => [0, 3, 6].map(|start| DVec3::from_slice(&all[start..])),
        _ => return Err("Lattice must be nine numbers in quotes".to_owned()),
    };
    let origin = list("origin").and_then(|origin| <[f64; 3]>::try_from(numbers(origin.as_bytes())?).ok());
    let flags = list("pbc").unwrap_or_default();
    let flags: Vec<bool> = flags.split_whitespace().map(|flag| flag.starts_with(['T', 't', '1'])).collect();
    let periodic = [0, 1, 2].map(|axis| flags.get(axis).or(flags.first()).copied().unwrap_or(true));
    Ok(Cell::new(origin.map_or(DVec3::ZERO, DVec3::from), edges, periodic))
}
