//! Builds [`Particles`] from a program's own lists, and checks each list as it is added.

use std::ops::Index;

use foldhash::fast::RandomState;
use glam::DVec3;
use indexmap::IndexSet;

use super::{
    AXES, BondCoverage, BondList, BondOrder, Cell, Column, ColumnValues, Labels, NameField, NameOrigin, Naming,
    ParticleKind, ParticleShape, Particles, limits,
};
use crate::error::check::MAGNITUDE;
use crate::error::{Error, ParticlesError};

impl Particles {
    /// Particles of one plain type, with no cell.
    pub fn new(positions: impl IntoIterator<Item = impl Into<DVec3>>) -> Result<Self, Error> {
        let positions = positions.into_iter();
        require_at_most(positions.size_hint().0, limits::PARTICLES, "particles")?;
        let positions = Vec::from_iter(positions.map(Into::into).take(limits::PARTICLES + 1));
        require_at_most(positions.len(), limits::PARTICLES, "particles")?;
        let is_valid = |position: &DVec3| position.abs().cmple(DVec3::splat(MAGNITUDE)).all();
        if let Some(particle) = positions.iter().position(|position| !is_valid(position)) {
            return Err(ParticlesError::Position { particle }.into());
        }
        Ok(Self { naming: Naming::untyped(positions.len()), positions, ..Self::default() })
    }

    /// Gives each particle a type. Types mean what they do in an XYZ file: element symbols, atom names, atomic numbers
    /// or names of your own.
    pub fn with_types(mut self, types: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let (names, codes) = self.intern("the list of types", types)?;
        require_at_most(names.len(), limits::TYPES, "types of particle")?;
        let origin = NameOrigin::Labels;
        let kinds = names.into_iter().map(|name| ParticleKind::new([(NameField::Label, name)], origin));
        self.naming = Naming { origin, kinds: kinds.collect(), codes };
        Ok(self)
    }

    /// Adds a column of numbers, for `color_by`, `radius_by` and filters. NaN stands for a missing value.
    pub fn with_numbers(self, name: &str, numbers: impl IntoIterator<Item = f64>) -> Result<Self, Error> {
        let numbers = self.one_for_each(&format!("the column {name:?}"), numbers)?;
        self.with_column(name, ColumnValues::Numbers(numbers))
    }

    /// Adds a column of words, such as each atom's chain.
    pub fn with_labels(self, name: &str, labels: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let (names, codes) = self.intern(&format!("the column {name:?}"), labels)?;
        self.with_column(name, ColumnValues::Labels(Labels::new(names, codes)))
    }

    /// Gives each particle a colour of its own, in sRGB.
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = [u8; 3]>) -> Result<Self, Error> {
        self.colors = Some(self.one_for_each("the list of colours", colors)?);
        Ok(self)
    }

    /// Adds a vector for each particle, for arrows. The column `name` is then its magnitude, and `name[1]` its x.
    pub fn with_vectors(self, name: &str, vectors: impl IntoIterator<Item = impl Into<DVec3>>) -> Result<Self, Error> {
        let vectors = self.one_for_each(&format!("the column {name:?}"), vectors.into_iter().map(Into::into))?;
        let particles = self.with_numbers(name, vectors.iter().map(|vector: &DVec3| vector.length()))?;
        let names = [1, 2, 3].map(|component| format!("{name}[{component}]"));
        particles.with_components(names.each_ref().map(String::as_str), &vectors)
    }

    /// Turns each particle's shape, by a quaternion's x, y, z and w.
    pub fn with_orientations(self, quaternions: impl IntoIterator<Item = [f64; 4]>) -> Result<Self, Error> {
        let quaternions = self.one_for_each("the list of orientations", quaternions)?;
        self.with_components(["quati", "quatj", "quatk", "quatw"], &quaternions)
    }

    /// Makes each particle an ellipsoid, with these radii along its own x, y and z. One with zeros stays a sphere.
    pub fn with_ellipsoids(self, semi_axes: impl IntoIterator<Item = impl Into<DVec3>>) -> Result<Self, Error> {
        let diameters = semi_axes.into_iter().map(|radii| radii.into() * 2.0);
        let diameters = self.one_for_each("the list of semi-axes", diameters)?;
        self.with_components(["shapex", "shapey", "shapez"], &diameters)
    }

    /// Gives all the particles of one type a shape. Particles that were given no types are of the type `1`.
    pub fn with_shape(mut self, type_name: &str, shape: ParticleShape) -> Result<Self, Error> {
        shape.check().map_err(|fault| ParticlesError::Shape { name: type_name.to_owned(), fault })?;
        self.shapes.insert(type_name.to_owned(), shape);
        Ok(self)
    }

    /// Sets the cell, which must have a volume.
    pub fn with_cell(mut self, cell: Cell) -> Result<Self, Error> {
        self.cell = Some(Some(cell).filter(Cell::is_valid).ok_or(ParticlesError::Cell)?);
        Ok(self)
    }

    /// Sets the bonds, as pairs of indices from 0. A style that has bonds then draws these and no others.
    pub fn with_bonds(self, bonds: impl IntoIterator<Item = [u32; 2]>) -> Result<Self, Error> {
        self.with_ordered_bonds(bonds.into_iter().map(|pair| (pair, BondOrder::Single)))
    }

    /// Like [`Particles::with_bonds`], with the order of each bond.
    pub fn with_ordered_bonds(mut self, bonds: impl IntoIterator<Item = ([u32; 2], BondOrder)>) -> Result<Self, Error> {
        let count = self.positions.len();
        let mut checked = Vec::new();
        for (bond, (pair @ [a, b], order)) in bonds.into_iter().enumerate() {
            if a == b || a.max(b) as usize >= count {
                return Err(ParticlesError::Bond { bond, pair, count }.into());
            }
            if bond >= count * limits::BONDS {
                return Err(ParticlesError::TooMany { what: "bonds for each particle", limit: limits::BONDS }.into());
            }
            checked.push((pair, order));
        }
        self.bonds = Some(BondList::new(checked, BondCoverage::Complete));
        Ok(self)
    }

    /// Adds a fact about the whole frame, such as `timestep`, which a model's `label` can name.
    pub fn with_attribute(mut self, key: &str, value: impl ToString) -> Self {
        self.attributes.insert(key.to_lowercase(), value.to_string());
        self
    }

    fn with_components<const N: usize>(
        self,
        names: [&str; N],
        rows: &[impl Index<usize, Output = f64>],
    ) -> Result<Self, Error> {
        let add = |particles: Self, (index, name)| particles.with_numbers(name, rows.iter().map(|row| row[index]));
        names.into_iter().enumerate().try_fold(self, add)
    }

    fn with_column(mut self, name: &str, values: ColumnValues) -> Result<Self, Error> {
        let is_reserved = name.is_empty() || AXES.contains(&name) || name.eq_ignore_ascii_case("type");
        if is_reserved || self.column_names.iter().any(|taken| taken == name) {
            return Err(ParticlesError::ColumnName { name: name.to_owned() }.into());
        }
        require_at_most(self.columns.len() + 1, limits::COLUMNS, "columns")?;
        self.column_names.push(name.to_owned());
        self.columns.push(Column { name: name.to_owned(), values });
        Ok(self)
    }

    /// Returns the distinct words in the order in which they first occur, and each particle's index among them.
    fn intern(
        &self,
        what: &str,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(Vec<String>, Vec<u32>), ParticlesError> {
        let mut distinct = IndexSet::<String, RandomState>::default();
        let codes = words.into_iter().map(|word| {
            let word = word.as_ref();
            distinct.get_index_of(word).unwrap_or_else(|| distinct.insert_full(word.to_owned()).0) as u32
        });
        let codes = self.one_for_each(what, codes)?;
        Ok((distinct.into_iter().collect(), codes))
    }

    /// Collects `values`, which must be as many as the particles.
    fn one_for_each<T>(&self, what: &str, values: impl IntoIterator<Item = T>) -> Result<Vec<T>, ParticlesError> {
        let expected = self.positions.len();
        let mut values = values.into_iter();
        let kept = Vec::from_iter(values.by_ref().take(expected));
        // The surplus is counted only so far, since an iterator may have no end.
        let found = kept.len() + values.take(limits::PARTICLES).count();
        if found == expected {
            Ok(kept)
        } else {
            Err(ParticlesError::Length { what: what.to_owned(), found, expected })
        }
    }
}

fn require_at_most(count: usize, limit: usize, what: &'static str) -> Result<(), ParticlesError> {
    if count <= limit { Ok(()) } else { Err(ParticlesError::TooMany { what, limit }) }
}
