//! Which columns of a plain XYZ file hold what. Where that is in doubt, the file is refused: axes are never guessed.

use std::collections::HashSet;
use std::ops::Range;

use glam::DVec3;

use crate::data::particles::{Element, NameField, NameOrigin, limits};
use crate::import::particles::parse::table::RowField;
use crate::import::particles::parse::words::{number, text};

const COLOR_COLUMNS: [&str; 3] = ["red", "green", "blue"];
const TYPE_NAMES: [&str; 8] = ["element", "symbol", "species", "type", "name", "atom", "label", "el"];
/// Other columns that a comment may name before the position.
const LEADING_NAMES: [&str; 10] = ["flag", "id", "index", "no", "mol", "charge", "q", "mass", "z", "number"];
/// Columns that a comment may name after the position, where no type comes before it.
const TRAILING_NAMES: [&str; 9] = ["r", "g", "b", "radius", "red", "green", "blue", "intensity", "type"];
/// If at least this many numbers all differ, they are ids and not types.
const MIN_IDS: usize = 32;
/// With fewer rows than this, three columns may all lie between 0 and 1 by chance.
const MIN_FLOAT_COLORS: usize = 8;
/// The atoms whose nearest neighbours show whether three columns are a position.
const BOND_SAMPLES: usize = 64;
/// How far bonds differ from the sum of their covalent radii, at most, as a fraction of it. A triple bond has 0.23.
const MAX_BOND_ERROR: f64 = 0.25;
/// If two readings' errors differ by less than this, neither is preferred.
const BOND_ERROR_NOISE: f64 = 0.03;

#[derive(Clone, Debug)]
pub struct XyzColumns {
    pub fields: Vec<RowField>,
    pub origin: NameOrigin,
    /// Text may be in quotes.
    pub may_quote: bool,
    /// What stands between values, if not blanks.
    pub separator: Option<u8>,
}

impl XyzColumns {
    pub fn new(fields: Vec<RowField>, origin: NameOrigin) -> Self {
        Self { fields, origin, may_quote: false, separator: None }
    }

    /// A type and a position.
    pub fn standard() -> Self {
        Self::new([RowField::Key(NameField::Label)].into_iter().chain(axes()).collect(), NameOrigin::Labels)
    }

    pub fn tinker() -> Self {
        let before = [RowField::Optional("id"), RowField::Key(NameField::Label)];
        Self::new(before.into_iter().chain(axes()).chain([RowField::Optional("type_id")]).collect(), NameOrigin::Labels)
    }

    pub fn has_types(&self) -> bool {
        self.fields.contains(&RowField::Key(NameField::Label))
    }
}

fn axes() -> impl Iterator<Item = RowField> {
    (0..3).map(RowField::Axis)
}

fn names_in(comment: &str) -> Vec<String> {
    let words = comment.split(|it: char| it.is_whitespace() || ",;".contains(it));
    let names = words.map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase());
    names.filter(|name| !name.is_empty()).collect()
}

fn position_in(names: &[String]) -> Option<usize> {
    names.windows(3).position(|names| names == ["x", "y", "z"])
}

pub fn names_axes(line: &[u8]) -> bool {
    position_in(&names_in(&text(line))).is_some()
}

/// A frame's first rows, less those that are not shaped like the very first, which are reported when they are read.
pub struct RowSample<'a> {
    rows: Vec<Vec<&'a [u8]>>,
    width: usize,
}

impl<'a> RowSample<'a> {
    pub fn new(rows: impl Iterator<Item = Vec<&'a [u8]>>) -> Self {
        let mut rows = Vec::from_iter(rows);
        let shape = |row: &[&[u8]]| Vec::from_iter(row.iter().map(|value| number(value).is_some()));
        let first = rows.first().map(|row| shape(row)).unwrap_or_default();
        rows.retain(|row| shape(row) == first);
        Self { rows, width: first.len() }
    }

    pub fn columns(&self, comment: &str, has_count: bool) -> Result<XyzColumns, String> {
        if let Some(columns) = self.as_named(&names_in(comment)) {
            return Ok(columns);
        }
        let Some(start) = (0..self.width.min(4)).find(|&start| self.are_numbers(start..start + 3)) else {
            return Ok(XyzColumns::standard());
        };
        if start > 0 { self.after_text(start) } else { self.of_numbers(has_count) }
    }

    /// As a comment such as `id type x y z` has it, if that fits the rows.
    fn as_named(&self, names: &[String]) -> Option<XyzColumns> {
        let position = position_in(names).filter(|_| self.width <= limits::COLUMNS)?;
        let after = &names[position + 3..];
        let start = self.width.checked_sub(3 + after.len())?;
        let (earlier, names) = names.split_at(position.checked_sub(start)?);
        // In "id type x y z (Å)", the last word is no column, and the first is one.
        if earlier.last().is_some_and(|name| TYPE_NAMES.iter().chain(&LEADING_NAMES).any(|known| known == name)) {
            return None;
        }
        let is_type = |column: usize| TYPE_NAMES.contains(&&*names[column]) && self.could_be_types(column);
        let is_known = |column: usize| is_type(column) || LEADING_NAMES.contains(&&*names[column]);
        // "x y z coordinates" is prose, above rows that start with a type.
        let is_prose = start == 0 && self.is_integers(0) && !after.iter().all(|name| TRAILING_NAMES.contains(&&**name));
        if is_prose || !self.are_numbers(start..start + 3) || !(0..start).all(is_known) {
            return None;
        }
        let types = (0..self.width).filter(|&column| is_type(column));
        let label = types.clone().find(|&column| !self.is_numbers(column)).or(types.clone().next_back());
        let is_rgb = |names: &[String]| names == ["r", "g", "b"] || names == COLOR_COLUMNS;
        let colors = names.windows(3).position(is_rgb).filter(|&first| self.are_numbers(first..first + 3));
        let field = |(column, name): (usize, &String)| match colors.and_then(|first| column.checked_sub(first)) {
            _ if (start..start + 3).contains(&column) => RowField::Axis(column - start),
            _ if label == Some(column) => RowField::Key(NameField::Label),
            Some(channel @ 0..3) => RowField::Required(COLOR_COLUMNS[channel].to_owned()),
            _ if !self.is_numbers(column) => RowField::Label(name.clone()),
            _ if name == "r" => RowField::Number("radius".to_owned()),
            _ if ["z", "type"].contains(&&**name) => unnamed(column),
            _ => RowField::Number(name.clone()),
        };
        Some(XyzColumns::new(names.iter().enumerate().map(field).collect(), NameOrigin::Labels))
    }

    /// The first three numbers in a row are at `start`, after some text.
    fn after_text(&self, start: usize) -> Result<XyzColumns, String> {
        let Some(label) = (0..start).find(|&column| !self.is_numbers(column)) else {
            return Ok(XyzColumns::standard());
        };
        if !self.are_numbers(start..start + 4) {
            return Ok(self.with_position_at(start, Some(label), NameOrigin::Labels));
        }
        if self.is_nuclear_charges(start, label) {
            return Ok(self.with_position_at(start + 1, Some(start), NameOrigin::AtomicNumbers));
        }
        let has_extra_integer = self.is_integers(start) && self.have_points(start + 1..start + 4);
        if has_extra_integer && self.values(start).all(|value| value == 0.0) {
            let position = self.position_by_bonds(start, label).ok_or_else(|| ambiguous(start, "x or a flag"))?;
            return Ok(self.with_position_at(position, Some(label), NameOrigin::Labels));
        }
        Ok(self.with_position_at(start + usize::from(has_extra_integer), Some(label), NameOrigin::Labels))
    }

    /// Where the position starts, if the `zeros` are a flag or a planar molecule's x, and bond lengths tell which.
    fn position_by_bonds(&self, zeros: usize, label: usize) -> Option<usize> {
        let as_x = self.bond_error(zeros, label)?;
        let as_flag = self.bond_error(zeros + 1, label)?;
        // With one value throughout the last column, both readings give the same flat shape.
        let last = Vec::from_iter(self.values(zeros + 3));
        if !self.is_numbers(zeros + 4) && last.iter().all(|&value| value == last[0]) {
            return None;
        }
        if as_x <= MAX_BOND_ERROR && as_x <= as_flag + BOND_ERROR_NOISE {
            return Some(zeros);
        }
        (as_flag <= MAX_BOND_ERROR).then_some(zeros + 1)
    }

    /// The mean relative error of the shortest bonds, with the position at `start`, if every label is a symbol.
    fn bond_error(&self, start: usize, label: usize) -> Option<f64> {
        let atom = |row: &Vec<&[u8]>| {
            let symbol = row[label].split(|byte| !byte.is_ascii_alphabetic()).next()?;
            let position = DVec3::new(number(row[start])?, number(row[start + 1])?, number(row[start + 2])?);
            Some((position, Element::from_symbol(symbol)?.covalent_radius()))
        };
        let atoms: Vec<_> = self.rows.iter().map(atom).collect::<Option<_>>()?;
        let error = |own: usize| {
            let (position, radius) = atoms[own];
            let others = atoms[..own].iter().chain(&atoms[own + 1..]);
            let ratios = others.map(|(other, other_radius)| other.distance(position) / (radius + other_radius));
            (ratios.fold(f64::INFINITY, f64::min) - 1.0).abs()
        };
        let count = atoms.len().min(BOND_SAMPLES);
        Some((0..count).map(error).sum::<f64>() / count as f64)
    }

    /// The rows start with three numbers or more.
    fn of_numbers(&self, has_count: bool) -> Result<XyzColumns, String> {
        let integers = (0..self.width).take_while(|&column| self.is_integers(column)).count();
        let could_be_types = self.could_be_types(0);
        if !self.are_numbers(0..4) {
            let is_flat = has_count && integers == 1 && could_be_types && self.have_points(1..3);
            return if is_flat { Err(ambiguous(0, "x or a type")) } else { Ok(self.cloud()) };
        }
        let is_colored = self.width == 6 && self.is_colors(3) && (3..6).all(|column| self.is_integers(column));
        if !could_be_types || is_colored && integers == 0 {
            return Ok(self.cloud());
        }
        if (1..=3).contains(&integers) && self.have_points(integers..integers + 3) {
            if integers > 1 && !(0..2).any(|column| self.is_distinct(column)) {
                return Err(ambiguous(0, "x or a type"));
            }
            // As in `id type x y z`, `id mol type x y z` or `type id x y z`.
            let is_ids = |column: usize| self.is_distinct(column) && (integers > 1 || self.rows.len() >= MIN_IDS);
            let is_types = |&column: &usize| integers == 1 || self.values(column).any(|value| value != 0.0);
            let mut candidates = (0..integers).rev().filter(is_types);
            let label = candidates.clone().find(|&column| !is_ids(column));
            let label = label.or(candidates.next().filter(|_| integers > 1));
            return Ok(self.with_position_at(integers, label, NameOrigin::Labels));
        }
        if !has_count {
            return Ok(self.cloud());
        }
        let could_be_id_first = self.are_numbers(0..5) && self.is_distinct(0) && self.rows.len() > 1 && integers >= 2;
        if could_be_id_first && self.values(1).all(|value| value >= 1.0) {
            return Err(ambiguous(1, "x or a type"));
        }
        // A table of floats has its types as floats too, but so has a grid its x.
        let is_plainly_types = self.values(0).all(|value| value >= 1.0) && !(self.is_whole(1) && self.is_whole(2));
        if integers == 0 && !is_plainly_types || is_colored && integers > 1 {
            return Err(ambiguous(0, "x or a type"));
        }
        Ok(XyzColumns::standard())
    }

    fn with_position_at(&self, start: usize, label: Option<usize>, origin: NameOrigin) -> XyzColumns {
        let field = |column: usize| match column {
            _ if label == Some(column) => RowField::Key(NameField::Label),
            _ if !self.is_numbers(column) => RowField::Label(column_name(column)),
            0 => RowField::Optional("id"),
            _ => unnamed(column),
        };
        XyzColumns::new((0..start).map(field).chain(axes()).collect(), origin)
    }

    /// A position first, and perhaps a colour: next, or after an intensity or a normal.
    fn cloud(&self) -> XyzColumns {
        let has_alpha = self.width == 7 && self.is_numbers(6) && self.values(6).all(|alpha| alpha == 255.0);
        let places = if self.width == 7 && !has_alpha { [4, 3, 6] } else { [3, 4, 6] };
        let colors = places.into_iter().find(|&first| self.is_colors(first));
        let field = |column: usize| match colors.and_then(|first| column.checked_sub(first)) {
            Some(channel @ 0..3) => RowField::Required(COLOR_COLUMNS[channel].to_owned()),
            _ if self.is_numbers(column) => unnamed(column),
            _ if column == 3 && self.width == 4 => RowField::Key(NameField::Label),
            _ => RowField::Label(column_name(column)),
        };
        XyzColumns::new(axes().chain((3..self.width.min(limits::COLUMNS)).map(field)).collect(), NameOrigin::Labels)
    }

    fn is_colors(&self, first: usize) -> bool {
        if !self.are_numbers(first..first + 3) {
            return false;
        }
        let values = || (first..first + 3).flat_map(|column| self.values(column));
        let most = values().fold(0.0, f64::max);
        let is_a_normal = |row: &Vec<&[u8]>| {
            let squared: f64 = row[first..first + 3].iter().filter_map(|it| number(it)).map(|it| it * it).sum();
            (squared - 1.0).abs() < 0.01 || squared == 0.0
        };
        let are_integers = most <= 65_535.0 && (first..first + 3).all(|column| self.is_whole(column));
        let are_fractions = self.rows.len() >= MIN_FLOAT_COLORS && !self.rows.iter().all(is_a_normal);
        values().all(|value| value >= 0.0) && if most > 1.0 { are_integers } else { are_fractions }
    }

    /// GAMESS writes the atomic number after each name, which may be any word.
    fn is_nuclear_charges(&self, column: usize, label: usize) -> bool {
        let fits = |(row, charge): (&Vec<&[u8]>, f64)| {
            let name = row[label];
            let Some(element) = Element::from_number(charge as usize) else { return false };
            let is_symbol = |length| name.get(..length).and_then(Element::from_symbol) == Some(element);
            is_symbol(1) || is_symbol(2) || name.len() >= 4 && name.iter().all(u8::is_ascii_alphabetic)
        };
        self.is_whole(column) && self.rows.iter().zip(self.values(column)).all(fits)
    }

    fn values(&self, column: usize) -> impl Iterator<Item = f64> {
        self.rows.iter().filter_map(move |row| number(row[column]))
    }

    fn is_numbers(&self, column: usize) -> bool {
        column < self.width && self.values(column).next().is_some()
    }

    fn are_numbers(&self, mut columns: Range<usize>) -> bool {
        columns.all(|column| self.is_numbers(column))
    }

    /// Spelt with no point or exponent.
    fn is_integers(&self, column: usize) -> bool {
        let is_integer = |value: &[u8]| value.iter().all(|byte| byte.is_ascii_digit() || b"+-".contains(byte));
        self.is_numbers(column) && self.rows.iter().all(|row| is_integer(row[column]))
    }

    /// However they are written.
    fn is_whole(&self, column: usize) -> bool {
        self.values(column).all(|value| value.fract() == 0.0)
    }

    fn have_points(&self, columns: Range<usize>) -> bool {
        self.are_numbers(columns.clone())
            && self.rows.iter().all(|row| row[columns.clone()].iter().all(|value| value.contains(&b'.')))
    }

    fn could_be_types(&self, column: usize) -> bool {
        self.values(column).all(|value| value >= 0.0 && value.fract() == 0.0)
    }

    fn is_distinct(&self, column: usize) -> bool {
        HashSet::<_>::from_iter(self.rows.iter().map(|row| row[column])).len() == self.rows.len()
    }
}

fn column_name(column: usize) -> String {
    format!("column{}", column + 1)
}

fn unnamed(column: usize) -> RowField {
    RowField::Number(column_name(column))
}

fn ambiguous(column: usize, meanings: &str) -> String {
    let cure = "name the columns in the comment line, as in \"id type x y z\" or \"x y z radius\"";
    format!("column {} could be {meanings}; {cure}", column + 1)
}
