//! What particles carry in groups of columns: vectors, colours, orientations, semi-axes and image flags.
//!
//! The groups are known by the names that LAMMPS, OVITO and ASE give them.

use glam::{DQuat, DVec3, DVec4};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Column, ColumnValues, Particles};

/// How often a particle has crossed each pair of faces. The positions do not yet include that.
pub(crate) const IMAGE_FLAGS: [&str; 3] = ["ix", "iy", "iz"];
const UNWRAPPED_FLAGS: &str = "image";
/// Other programs' names for the image flags. Like the tables below, these are as [`spelling`] gives them.
const OTHER_IMAGE_FLAGS: [[&str; 3]; 2] = [
    ["periodicimagex", "periodicimagey", "periodicimagez"],
    ["periodicimage[1]", "periodicimage[2]", "periodicimage[3]"],
];
const COLORS: [[&str; 3]; 4] = [
    ["red", "green", "blue"],
    ["colorr", "colorg", "colorb"],
    ["color[1]", "color[2]", "color[3]"],
    ["colors[1]", "colors[2]", "colors[3]"],
];
/// A quaternion's x, y, z and w.
const ORIENTATIONS: [[&str; 4]; 6] = [
    ["quati", "quatj", "quatk", "quatw"],
    ["orientationx", "orientationy", "orientationz", "orientationw"],
    ["orientation[1]", "orientation[2]", "orientation[3]", "orientation[4]"],
    ["corient[1]", "corient[2]", "corient[3]", "corient[4]"],
    ["cq[2]", "cq[3]", "cq[4]", "cq[1]"],
    ["cquat[2]", "cquat[3]", "cquat[4]", "cquat[1]"],
];
const SEMI_AXES: [[&str; 3]; 2] = [
    ["asphericalshapex", "asphericalshapey", "asphericalshapez"],
    ["asphericalshape[1]", "asphericalshape[2]", "asphericalshape[3]"],
];
const DIAMETERS: [[&str; 3]; 3] = [
    ["shapex", "shapey", "shapez"],
    ["cshape[1]", "cshape[2]", "cshape[3]"],
    ["cdiameter[1]", "cdiameter[2]", "cdiameter[3]"],
];
/// LAMMPS's vectors, whose components end in x, y and z, and what they are called as a whole.
const SHORT_VECTORS: [(&str, &str); 7] = [
    ("v", "velocity"),
    ("f", "force"),
    ("mu", "dipole"),
    ("sp", "spin"),
    ("omega", "omega"),
    ("angmom", "angmom"),
    ("tq", "torque"),
];

/// A name in lower case, without what may stand between its words.
fn spelling(name: &str) -> String {
    name.chars().filter(|letter| !"._ ".contains(*letter)).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn is_among<const N: usize>(name: &str, groups: &[[&str; N]]) -> bool {
    groups.as_flattened().contains(&&*spelling(name))
}

/// Whether the column is one of an ellipsoid's three lengths.
pub(crate) fn is_length_of_shape(column: &str) -> bool {
    is_among(column, &SEMI_AXES) || is_among(column, &DIAMETERS)
}

/// Whether the column shows in a picture that no option asks for it, and so is always read.
pub(crate) fn is_always_read(column: &str) -> bool {
    let name = spelling(column);
    let groups = [&COLORS[..], &SEMI_AXES, &DIAMETERS, &OTHER_IMAGE_FLAGS].map(<[_]>::as_flattened);
    groups.into_iter().chain([ORIENTATIONS.as_flattened()]).any(|names| names.contains(&&*name))
}

/// Whether the column is true of one moment only, so that a topology's does not hold for a trajectory.
pub(crate) fn changes_with_time(column: &str) -> bool {
    let is_an_image_flag = is_among(column, &[IMAGE_FLAGS]) || is_among(column, &OTHER_IMAGE_FLAGS);
    is_an_image_flag || is_among(column, &ORIENTATIONS) || vector_of(column).is_some()
}

/// The vector that a column may be a component of, and which component, from 0. A fourth shows that it is no vector.
pub(crate) fn vector_of(column: &str) -> Option<(&str, usize)> {
    if let Some((name, number)) = column.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        return Some((name, number.parse::<usize>().ok()?.checked_sub(1)?)).filter(|_| !is_always_read(column));
    }
    let stem = column.strip_suffix(['x', 'y', 'z', 'X', 'Y', 'Z'])?;
    let last = column.as_bytes()[stem.len()];
    let short = SHORT_VECTORS.iter().find(|(short, _)| short.eq_ignore_ascii_case(stem)).map(|(_, name)| *name);
    // OVITO writes `VelocityX`.
    let is_camel_case = last.is_ascii_uppercase() && stem.ends_with(|letter: char| letter.is_lowercase());
    let name = short.or_else(|| stem.strip_suffix(['.', '_'])).or(is_camel_case.then_some(stem))?;
    let is_vector = !name.is_empty() && name != UNWRAPPED_FLAGS && !is_always_read(column);
    is_vector.then_some((name, usize::from(last.to_ascii_lowercase() - b'x')))
}

/// A column's name beside positions that may be unwrapped. Those include the image flags, which must then not be added
/// again, and so are called `image_x` and so on.
pub(crate) fn name_beside(column: &str, is_unwrapped: bool) -> String {
    let is_applied = is_unwrapped && IMAGE_FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(column));
    if is_applied { format!("{UNWRAPPED_FLAGS}_{}", &column[1..]) } else { column.to_owned() }
}

/// A vector for each particle.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<'a> {
    components: [&'a [f64]; 3],
    factor: f64,
}

impl Vectors<'_> {
    pub fn get(&self, particle: usize) -> DVec3 {
        DVec3::from(self.components.map(|component| component[particle])) * self.factor
    }
}

/// A rotation for each particle.
#[derive(Clone, Copy)]
pub(crate) struct Orientations<'a>([&'a [f64]; 4]);

impl Orientations<'_> {
    pub fn get(&self, particle: usize) -> DQuat {
        rotation(self.0.map(|component| component[particle]))
    }
}

/// Zeros, which point particles have, stand for no rotation.
fn rotation(quaternion: [f64; 4]) -> DQuat {
    DVec4::from(quaternion).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

impl Particles {
    /// The indices of the first of these groups of columns that has been read, as numbers.
    fn find_group<const N: usize>(&self, groups: &[[&str; N]]) -> Option<[usize; N]> {
        let is_numbers = |column: &Column| matches!(column.values, ColumnValues::Numbers(_));
        let names = Vec::from_iter(self.columns.iter().map(|it| is_numbers(it).then(|| spelling(&it.name))));
        let find = |name: &&str| names.iter().position(|own| own.as_deref() == Some(name));
        groups.iter().find_map(|group| group.iter().map(find).collect::<Option<Vec<_>>>()?.try_into().ok())
    }

    fn group<const N: usize>(&self, groups: &[[&str; N]]) -> Option<[&[f64]; N]> {
        self.find_group(groups).map(|indices| indices.map(|index| self.numbers_at(index)))
    }

    fn numbers_at(&self, column: usize) -> &[f64] {
        if let ColumnValues::Numbers(numbers) = &self.columns[column].values { numbers } else { &[] }
    }

    /// Each vector's name and its components' names, whether or not they were read.
    pub(crate) fn vector_names(&self) -> Vec<(&str, [&str; 3])> {
        let mut components = IndexMap::<&str, Vec<(usize, &str)>>::new();
        for column in &self.column_names {
            if let Some((name, axis)) = vector_of(column) {
                components.entry(name).or_default().push((axis, column));
            }
        }
        let complete = components.into_iter().filter_map(|(name, mut components)| {
            components.sort_unstable();
            if let [(0, x), (1, y), (2, z)] = components[..] { Some((name, [x, y, z])) } else { None }
        });
        complete.collect()
    }

    /// The vector of this name in either letter case, if it has been read.
    pub(crate) fn vectors(&self, name: &str) -> Option<Vectors<'_>> {
        let (_, names) = self.vector_names().into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        self.vectors_in(names)
    }

    fn vectors_in(&self, [x, y, z]: [&str; 3]) -> Option<Vectors<'_>> {
        Some(Vectors { components: [self.numbers(x)?, self.numbers(y)?, self.numbers(z)?], factor: 1.0 })
    }

    pub(crate) fn orientations(&self) -> Option<Orientations<'_>> {
        self.group(&ORIENTATIONS).map(Orientations)
    }

    /// The radii of each particle's ellipsoid.
    pub(crate) fn semi_axes(&self) -> Option<Vectors<'_>> {
        let scaled = |groups: &[[&str; 3]], factor| self.group(groups).map(|components| Vectors { components, factor });
        scaled(&SEMI_AXES, 1.0).or_else(|| scaled(&DIAMETERS, 0.5))
    }

    /// Adds what follows from the columns: the colours, the image flags, and each vector's magnitude under its name.
    pub(crate) fn derive_from_columns(&mut self) {
        if self.colors.is_none() {
            self.colors = self.group(&COLORS).and_then(colors);
        }
        if let Some(flags) = self.find_group(&OTHER_IMAGE_FLAGS).filter(|_| self.column(IMAGE_FLAGS[0]).is_none()) {
            for (column, name) in flags.into_iter().zip(IMAGE_FLAGS) {
                self.rename_column(&self.columns[column].name.clone(), name);
            }
        }
        let is_free =
            |name: &str| name != "type" && !self.column_names.iter().any(|taken| taken.eq_ignore_ascii_case(name));
        let magnitudes = self.vector_names().into_iter().filter(|(name, _)| is_free(name)).map(|(name, components)| {
            let rows = (0..self.positions.len()).into_par_iter().with_min_len(1 << 15);
            (name.to_owned(), self.vectors_in(components).map(|it| rows.map(|row| it.get(row).length()).collect()))
        });
        for (name, lengths) in Vec::from_iter(magnitudes) {
            match lengths {
                Some(lengths) => self.push_numbers(&name, lengths),
                None => self.column_names.push(name),
            }
        }
    }

    /// Turns the vectors that have been read, and the shapes, to go with positions that have been turned.
    pub(crate) fn turn_carried(&mut self, turn: DQuat) {
        let index_of = |name: &str| self.columns.iter().position(|column| column.name == name);
        let read = self.vector_names().into_iter().filter(|(_, names)| self.vectors_in(*names).is_some());
        let read = Vec::from_iter(read.filter_map(|(_, [x, y, z])| Some([index_of(x)?, index_of(y)?, index_of(z)?])));
        for columns in read {
            self.change_rows(columns, |vector| (turn * DVec3::from(vector)).to_array());
        }
        if let Some(columns) = self.find_group(&ORIENTATIONS) {
            self.change_rows(columns, |own| (turn * rotation(own)).to_array());
        } else if self.has_shapes() {
            for (name, value) in ORIENTATIONS[0].into_iter().zip(turn.to_array()) {
                self.push_numbers(name, vec![value; self.positions.len()]);
            }
        }
    }

    /// Whether the particles or their types have shapes of their own.
    pub(crate) fn has_shapes(&self) -> bool {
        self.semi_axes().is_some() || !self.shapes.is_empty()
    }

    fn change_rows<const N: usize>(&mut self, columns: [usize; N], change: impl Fn([f64; N]) -> [f64; N]) {
        for row in 0..self.positions.len() {
            let changed = change(columns.map(|column| self.columns[column].values.number(row)));
            for (column, value) in columns.into_iter().zip(changed) {
                if let ColumnValues::Numbers(numbers) = &mut self.columns[column].values {
                    numbers[row] = value;
                }
            }
        }
    }

    fn rename_column(&mut self, old: &str, new: &str) {
        let names = self.column_names.iter_mut().chain(self.columns.iter_mut().map(|column| &mut column.name));
        names.filter(|name| name.eq_ignore_ascii_case(old)).for_each(|name| new.clone_into(name));
    }
}

/// Programs write colours from 0 to 1, to 255 or to 65,535. OVITO writes -1 where it has none.
fn colors(channels: [&[f64]; 3]) -> Option<Vec<[u8; 3]>> {
    let most = channels.into_iter().flatten().copied().fold(-1.0, f64::max);
    let full = [1.001, 255.0].into_iter().find(|&full| most <= full).map_or(65_535.0, f64::floor);
    let color = |row: usize| channels.map(|channel| (channel[row] * 255.0 / full).round() as u8);
    (most >= 0.0).then(|| (0..channels[0].len()).map(color).collect())
}
