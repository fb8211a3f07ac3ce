//! The atom styles, which decide the columns of the Atoms section. A file need not name its own.

use super::header::Header;
use super::without_comment;
use crate::data::particles::{AXES, IMAGE_FLAGS, NameField, limits};
use crate::import::particles::parse::lines::Chunk;
use crate::import::particles::parse::table::RowField;
use crate::import::particles::parse::words::{number, words};

/// Each style's names and columns.
const STYLES: &[(&[&str], &str)] = &[
    (&["atomic"], "id type x y z"),
    (&["molecular", "bond", "angle"], "id mol type x y z"),
    (&["charge"], "id type q x y z"),
    (&["full"], "id mol type q x y z"),
    (&["sphere"], "id type diameter density x y z"),
    (&["ellipsoid"], "id type ellipsoidflag density x y z"),
    (&["dipole"], "id type q x y z mux muy muz"),
    (&["spin"], "id type x y z spx spy spz sp"),
    (&["bpm/sphere"], "id mol type diameter density x y z"),
    (&["body"], "id type bodyflag mass x y z"),
    (&["line"], "id mol type lineflag density x y z"),
    (&["tri"], "id mol type triangleflag density x y z"),
    (&["peri"], "id type volume density x y z"),
    (&["electron"], "id type q espin eradius x y z"),
    (&["dpd"], "id type theta x y z"),
    (&["edpd"], "id type edpd_temp edpd_cv x y z"),
    (&["mdpd"], "id type rho x y z"),
    (&["sph", "meso"], "id type rho esph cv x y z"),
    (&["template"], "id mol type template_index template_atom x y z"),
];
/// The first so many styles are tried on a file that names none, the likelier first.
const USUAL_STYLES: usize = 7;

type Columns = Vec<String>;

/// The columns of the Atoms section, whose title has this `comment` and whose rows start with `sample`.
pub fn fields(header: &Header, comment: &str, sample: &Chunk<'_>) -> Result<Vec<RowField>, String> {
    let rows = || sample.lines().map(|line| without_comment(line.bytes)).filter(|row| words(row).next().is_some());
    let width = rows().next().map_or(0, |row| words(row).count());
    if width > limits::COLUMNS {
        return Err(format!("a frame may have at most {} columns", limits::COLUMNS));
    }
    // A row of another width is reported when it is read.
    let even_rows = || Vec::from_iter(rows().take(header.atoms).take_while(|row| words(row).count() == width));
    let columns = named(header, comment, width).map_or_else(|| guess(header, &even_rows(), width), Ok)?;
    let field = |name: String| match AXES.iter().position(|axis| *axis == name) {
        Some(axis) => RowField::Axis(axis),
        None if name == "type" => RowField::Key(NameField::Label),
        None if name == "id" => RowField::Required(name),
        None => RowField::Number(name),
    };
    Ok(columns.into_iter().map(field).collect())
}

fn columns_of(style: &str) -> Option<Columns> {
    // Accelerated variants have a suffix, as in `full/kk`.
    let style = style.strip_suffix("/kk").unwrap_or(style);
    let (_, columns) = STYLES.iter().find(|(names, _)| names.contains(&style))?;
    Some(columns.split(' ').map(String::from).collect())
}

/// The columns with or without image flags, if either has this width.
fn fitted(mut columns: Columns, width: usize) -> Option<Columns> {
    if columns.len() + IMAGE_FLAGS.len() == width {
        columns.extend(IMAGE_FLAGS.map(String::from));
    }
    (columns.len() == width).then_some(columns)
}

/// The columns of the style that the comment names, if the rows are as wide as that.
fn named(header: &Header, comment: &str, width: usize) -> Option<Columns> {
    let comment = comment.to_lowercase();
    let mut names = comment.split_whitespace();
    let style = names.next()?;
    if style != "hybrid" {
        return fitted(columns_of(style)?, width);
    }
    // Each part of a hybrid adds its own columns after the position.
    let mut columns = columns_of("atomic")?;
    for name in names.filter_map(columns_of).flatten() {
        if !columns.contains(&name) {
            columns.push(name);
        }
    }
    // LAMMPS itself does not name the parts, and always writes image flags.
    let has_flags = header.title.contains("write_data");
    let mut unnamed = columns_of("atomic")?;
    let end = width.saturating_sub(if has_flags { IMAGE_FLAGS.len() } else { 0 });
    unnamed.extend((unnamed.len()..end).map(|column| format!("column{}", column + 1)));
    let is_named = comment.split_whitespace().count() > 1;
    fitted(columns, width).filter(|_| is_named).or_else(|| fitted(unnamed, width))
}

/// The one usual style that the header and the values of `rows` allow.
fn guess(header: &Header, rows: &[&[u8]], width: usize) -> Result<Columns, String> {
    let has = |what: &str| header.count(what).is_some_and(|count| count > 0);
    let types = header.count("atom types").unwrap_or(usize::MAX) as f64;
    let is_possible = |(name, word): (&String, &[u8])| {
        let value = number(word);
        let whole = || value.filter(|_| !word.contains(&b'.'));
        match name.as_str() {
            "type" => value.is_none() || whole().is_some_and(|number| (1.0..=types).contains(&number)),
            "mol" | "ellipsoidflag" => whole() >= Some(0.0),
            "diameter" => value >= Some(0.0),
            "density" => value > Some(0.0),
            "ix" | "iy" | "iz" => whole().is_some(),
            _ => value.is_some(),
        }
    };
    let fits = |columns: &Columns| {
        let has_column = |name: &str| columns.iter().any(|column| column == name);
        has_column("ellipsoidflag") == has("ellipsoids")
            && (has_column("mol") || !has("bonds"))
            && rows.iter().all(|row| columns.iter().zip(words(row)).all(is_possible))
    };
    let candidate =
        |(names, _): &(&[&'static str], &str)| Some((names[0], fitted(columns_of(names[0])?, width).filter(fits)?));
    let mut candidates = STYLES[..USUAL_STYLES].iter().filter_map(candidate);
    let cure = "name the atom style in the section's title, as in \"Atoms # full\"";
    match (candidates.next(), candidates.next()) {
        (Some(("full", _)), Some(("sphere", _))) => {
            Err(format!("the atoms could be of the style full or sphere; {cure}"))
        }
        (Some((_, columns)), _) => Ok(columns),
        (None, _) => Err(format!("rows of these {width} values fit no usual style; correct them, or {cure}")),
    }
}
