//! Atoms and other particles: one frame of them, and a source of many frames.

mod assembly;
mod bonds;
mod builder;
mod carried;
mod cell;
mod chemistry;
mod column;
mod element;
pub mod limits;
mod naming;
mod rows;
mod secondary_structure;
mod shape;
mod source;
mod unit;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use assembly::{Assembly, AssemblyFault, Generator, SUBCHAIN};
pub use bonds::BondOrder;
pub(crate) use bonds::{BondCoverage, BondList};
pub(crate) use carried::{
    IMAGE_FLAGS, Vectors, changes_with_time, is_always_read, is_length_of_shape, name_beside, vector_of,
};
pub use cell::Cell;
pub(crate) use column::{Column, ColumnValues, ColumnView, Labels, finite_range, fraction_of, natural_order};
pub(crate) use element::Element;
use glam::DVec3;
pub(crate) use naming::{NameField, NameOrigin, Naming, ParticleKind, is_mass_column};
use rayon::prelude::*;
pub(crate) use secondary_structure::{SECONDARY_STRUCTURE, SecondaryStructure};
pub use shape::ParticleShape;
pub use source::FrameSource;
pub(crate) use unit::Unit;

use crate::math::Aabb;

/// The names of the three coordinates, as columns.
pub(crate) const AXES: [&str; 3] = ["x", "y", "z"];
/// A crystal's site with at least this occupancy counts as full.
pub(crate) const FULL_OCCUPANCY: f64 = 0.98;

/// The particles at one moment, as a file or a program gives them. Every value of this type has been checked.
///
/// Whether they are atoms, and of which elements, is decided when a model loads them. Atoms are measured in ångström.
///
/// ```
/// use raylume::data::{Cell, Particles};
///
/// let water = Particles::new([[0.0, 0.0, 0.0], [0.96, 0.0, 0.0], [-0.24, 0.93, 0.0]])?
///     .with_types(["O", "H", "H"])?
///     .with_numbers("charge", [-0.8, 0.4, 0.4])?
///     .with_bonds([[0, 1], [0, 2]])?
///     .with_cell(Cell::new([[5.0, 0.0, 0.0], [0.0, 5.0, 0.0], [0.0, 0.0, 5.0]]))?;
/// assert_eq!(water.positions().len(), 3);
/// assert!(water.with_types(["O", "H"]).is_err());
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) naming: Naming,
    /// Each particle's own colour in sRGB, as in a scanner's point cloud.
    pub(crate) colors: Option<Vec<[u8; 3]>>,
    /// The shapes of types, by the types' labels.
    pub(crate) shapes: BTreeMap<String, ParticleShape>,
    /// A reader fills in only the columns that it was asked for.
    pub(crate) columns: Vec<Column>,
    /// The names of all columns, whether or not they were read.
    pub(crate) column_names: Vec<String>,
    pub(crate) cell: Option<Cell>,
    /// The unit of length that the frame states.
    pub(crate) unit: Option<Unit>,
    /// Whether lengths are known to be in ångström. Otherwise they may be in any unit.
    pub(crate) is_in_angstrom: bool,
    /// A reader fills this in only if it was asked to.
    pub(crate) bonds: Option<BondList>,
    /// Whether the format says that they are the contents of a crystal's unit cell.
    pub(crate) is_crystal: bool,
    pub(crate) assemblies: Arc<[Assembly]>,
    /// What the reader left out or had to choose, as warnings for the user.
    pub(crate) remarks: Vec<String>,
    /// The volumes that go with the particles, of which there may then be none.
    pub(crate) grids: Vec<super::Grid>,
    /// The keys are in lower case.
    pub(crate) attributes: BTreeMap<String, String>,
}

impl Particles {
    /// The particles' centres.
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// The simulation or unit cell.
    pub fn cell(&self) -> Option<Cell> {
        self.cell
    }

    /// The listed bonds, sorted, with the lesser particle first.
    pub fn bonds(&self) -> &[[u32; 2]] {
        self.bonds.as_ref().map_or(&[], |list| &list.pairs)
    }

    /// The order of each listed bond.
    pub fn bond_orders(&self) -> &[BondOrder] {
        self.bonds.as_ref().map_or(&[], |list| &list.orders)
    }

    /// The column of this name, if it holds numbers.
    pub fn numbers(&self, name: &str) -> Option<&[f64]> {
        if let ColumnValues::Numbers(numbers) = &self.column(name)?.values { Some(numbers) } else { None }
    }

    /// The column of exactly this name, or else of the same name in another letter case.
    pub(crate) fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|column| column.name == name);
        exact.or_else(|| self.columns.iter().find(|column| column.name.to_lowercase() == name.to_lowercase()))
    }

    /// About how much memory the particles take.
    fn bytes(&self) -> usize {
        let of_particle = size_of::<DVec3>() + size_of::<u32>() + self.columns.len() * size_of::<f64>();
        self.positions.len() * of_particle + size_of_val(self.bonds())
    }

    /// Whether no column was left unread.
    pub(crate) fn has_every_column(&self) -> bool {
        self.columns.len() >= self.column_names.len()
    }
}

/// The box around the points, found on all threads.
pub(crate) fn bounds(points: &[DVec3]) -> Aabb {
    points.par_chunks(1 << 14).map(|chunk| chunk.iter().copied().collect()).reduce(|| Aabb::EMPTY, Aabb::union)
}
