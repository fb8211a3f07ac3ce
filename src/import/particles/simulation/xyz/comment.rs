//! What a frame's comment line may hold: pairs of key and value, a cell and a unit.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use crate::data::particles::Cell;
use crate::import::particles::parse::title;
use crate::import::particles::parse::words::{number, numbers};

/// Words that may stand among a cell's numbers.
const FILLERS: [&str; 13] = ["x", "y", "z", "a", "b", "c", "alpha", "beta", "gamma", "abcabc", "h", "genh", "size"];
/// How often a comment is searched for a cell.
const MAX_KEYWORDS: usize = 4;

pub type KeyValues = BTreeMap<String, String>;

/// The comment line's `key=value` pairs, and the whole line as `comment`.
pub fn attributes(comment: &str) -> KeyValues {
    let mut attributes = KeyValues::from([("comment".to_owned(), comment.trim().to_owned())]);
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

/// Extended XYZ's `Lattice`, or else a cell as other programs write it.
pub fn cell(attributes: &KeyValues) -> Result<Option<Cell>, String> {
    let list = |key: &str| attributes.get(key).map(|value| value.replace([',', '[', ']'], " "));
    // Free text may say "lattice=fcc" or "lattice=3.6".
    let Some(lattice) = list("lattice").filter(|list| list.split_whitespace().count() > 1) else {
        return Ok(cell_in_text(&attributes["comment"]));
    };
    let edges = match numbers(lattice.as_bytes()).as_deref() {
        Some(&[x, y, z]) => [DVec3::X * x, DVec3::Y * y, DVec3::Z * z],
        Some(all) if all.len() == 9 => [0, 3, 6].map(|start| DVec3::from_slice(&all[start..])),
        _ => return Err("Lattice must be nine numbers in quotes".to_owned()),
    };
    let origin = list("origin").and_then(|origin| <[f64; 3]>::try_from(numbers(origin.as_bytes())?).ok());
    let flags = list("pbc").unwrap_or_default();
    let flags: Vec<bool> = flags.split_whitespace().map(|flag| flag.starts_with(['T', 't', '1'])).collect();
    let periodic = [0, 1, 2].map(|axis| flags.get(axis).or(flags.first()).copied().unwrap_or(true));
    Ok(Cell::from_file(origin.map_or(DVec3::ZERO, DVec3::from), edges, periodic))
}

/// Such as cpptraj's `Box X: 7 0 0 Y: 0 7 0 Z: 0 0 7`, i-PI's `CELL(abcABC): 7 7 7 90 90 90`, or `box = 7 7 7`.
fn cell_in_text(comment: &str) -> Option<Cell> {
    let comment = comment.to_lowercase();
    let words = title::words(&comment);
    let starts = (0..words.len()).filter(|&index| ["box", "cell", "lattice"].contains(&words[index]));
    let cell = starts.take(MAX_KEYWORDS).find_map(|start| cell_after(words[start], &words[start + 1..]))?;
    title::in_unit_of_positions(cell, &comment)
}

fn cell_after(keyword: &str, words: &[&str]) -> Option<Cell> {
    let is_filler = |word: &&&str| FILLERS.contains(word);
    let written = words.iter().filter(|word| !is_filler(word)).take(10);
    let values = Vec::from_iter(written.clone().map_while(|word| number(word.as_bytes()).filter(|it| it.is_finite())));
    // "cell 2 2 2" is likelier to count copies than to give lengths.
    let are_lengths = keyword == "box" || written.take(3).all(|word| word.contains('.'));
    match values[..] {
        [a, b, c] if are_lengths => from_parameters(&[a, b, c, 90.0, 90.0, 90.0]),
        _ if values.len() == 9 => {
            let edges = DMat3::from_cols_slice(&values);
            // i-PI's matrix H has the edges as its columns, and is written row by row.
            let edges = if words[0] == "h" { edges.transpose() } else { edges };
            Cell::from_file(DVec3::ZERO, [edges.x_axis, edges.y_axis, edges.z_axis], [true; 3])
        }
        _ => from_parameters(&values),
    }
}

/// From three lengths and three angles, if the numbers can be such.
pub fn from_parameters(values: &[f64]) -> Option<Cell> {
    let &[a, b, c, alpha, beta, gamma] = values else { return None };
    let lengths = [a, b, c];
    let angles = [alpha, beta, gamma];
    let is_valid = lengths.iter().all(|&length| length > 0.0) && angles.iter().all(|it| (20.0..160.0).contains(it));
    Cell::from_lengths_and_angles(lengths, angles).filter(|_| is_valid)
}
