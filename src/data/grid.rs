//! A volume: values at the points of a regular grid.

use std::fmt;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use super::{Cell, FrameSource, Particles};
use crate::error::{Error, InvalidData};

/// The most values in all the grids of one frame.
pub(crate) const GRID_VALUES: usize = 1 << 30;

/// Values at the points of a regular grid, which may be slanted: a density, an orbital or a potential.
///
/// A model draws it as isosurfaces, alone or [with its atoms](Particles::with_grid). Clones share the values.
///
/// ```
/// use raylume::data::Grid;
/// use raylume::scene::Model;
///
/// let place = |index: usize| (index as f32 - 9.5) * 0.3;
/// let p_orbital = (0..20 * 20 * 20).map(|index| {
///     let [x, y, z] = [index / 400, index / 20 % 20, index % 20].map(place);
///     z * (-(x * x + y * y + z * z)).exp()
/// });
/// let grid = Grid::new([20, 20, 20], p_orbital)?.with_spacing([0.3; 3])?.with_origin([-2.85; 3])?;
/// let mut scene = raylume::Scene::default();
/// scene.models.push(Model::new(grid));
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Grid {
    shape: [usize; 3],
    values: Arc<Vec<f32>>,
    range: [f32; 2],
    origin: DVec3,
    steps: DMat3,
    is_periodic: bool,
    /// What its file calls it, if anything.
    pub(crate) name: String,
    /// Its file lists the fastest axis first.
    pub(crate) is_listed_in_reverse: bool,
    /// It is a measured map, whose low and negative values are noise.
    pub(crate) is_measured: bool,
}

impl Grid {
    /// A grid of points one unit apart along x, y and z, from the origin. It has at least two along each axis.
    ///
    /// The last index runs fastest, as in a C or NumPy array. NaN stands for a missing value.
    pub fn new(shape: [usize; 3], values: impl IntoIterator<Item = f32>) -> Result<Self, Error> {
        let count = Self::point_count(shape)?;
        Ok(Self::from_vec(shape, values.into_iter().take(count + 1).collect())?)
    }

    /// The number of points in a grid of this shape, if there can be one.
    pub(crate) fn point_count(shape: [usize; 3]) -> Result<usize, InvalidData> {
        if shape.iter().any(|&side| side < 2) {
            return Err(InvalidData::Grid("must have at least two points along each axis"));
        }
        let count = shape.into_iter().try_fold(1, usize::checked_mul).filter(|&count| count <= GRID_VALUES);
        count.ok_or(InvalidData::TooLarge { what: "values in a grid", limit: GRID_VALUES })
    }

    pub(crate) fn from_vec(shape: [usize; 3], values: Vec<f32>) -> Result<Self, InvalidData> {
        if values.len() != Self::point_count(shape)? {
            return Err(InvalidData::Grid("must have as many values as the product of its shape"));
        }
        let range = range(&values);
        if !range.iter().all(|end| end.is_finite()) {
            return Err(InvalidData::Grid("must hold some number, and none that is infinite"));
        }
        Ok(Self {
            shape,
            values: Arc::new(values),
            range,
            origin: DVec3::ZERO,
            steps: DMat3::IDENTITY,
            is_periodic: false,
            name: String::new(),
            is_listed_in_reverse: false,
            is_measured: false,
        })
    }

    /// Sets where the first point is.
    pub fn with_origin(self, origin: impl Into<DVec3>) -> Result<Self, Error> {
        let steps = self.steps();
        Ok(self.placed(origin.into(), steps)?)
    }

    /// Sets the distances between points along x, y and z.
    pub fn with_spacing(self, spacing: impl Into<DVec3>) -> Result<Self, Error> {
        self.with_steps(DMat3::from_diagonal(spacing.into()).to_cols_array_2d())
    }

    /// Sets the vector from one point to the next along each axis.
    pub fn with_steps(self, steps: [impl Into<DVec3>; 3]) -> Result<Self, Error> {
        let origin = self.origin;
        Ok(self.placed(origin, steps.map(Into::into))?)
    }

    /// Makes it one cell of a crystal: one step past its last point comes its first again.
    pub fn periodic(self) -> Self {
        Self { is_periodic: true, ..self }
    }

    pub(crate) fn placed(self, origin: DVec3, [a, b, c]: [DVec3; 3]) -> Result<Self, InvalidData> {
        let placed = Self { origin, steps: DMat3::from_cols(a, b, c), ..self };
        let fault = InvalidData::Grid("must have a finite origin, and finite steps that span a volume");
        if placed.cell().is_valid() { Ok(placed) } else { Err(fault) }
    }

    pub(crate) fn move_rigidly(&mut self, motion: DAffine3) {
        self.origin = motion.transform_point3(self.origin);
        self.steps = motion.matrix3 * self.steps;
    }

    /// The number of points along each axis.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The values. The last index runs fastest.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The least and the greatest value.
    pub fn range(&self) -> [f32; 2] {
        self.range
    }

    /// Where the first point is.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The vector from one point to the next along each axis.
    pub fn steps(&self) -> [DVec3; 3] {
        [0, 1, 2].map(|axis| self.steps.col(axis))
    }

    /// The cell that it fills, if each point is given one step.
    pub(crate) fn cell(&self) -> Cell {
        let edges = [0, 1, 2].map(|axis| self.steps.col(axis) * self.shape[axis] as f64);
        Cell { origin: self.origin, periodic: [self.is_periodic; 3], ..Cell::new(edges) }
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Grid").field("shape", &self.shape).field("range", &self.range).finish_non_exhaustive()
    }
}

/// The least and greatest value. NaN fails every comparison, and so is passed over.
fn range(values: &[f32]) -> [f32; 2] {
    const LANES: usize = 16;
    const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];
    let union = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_batch = |batch: &[f32]| {
        let (groups, rest) = batch.as_chunks::<LANES>();
        let [mut least, mut greatest] = EMPTY.map(|start| [start; LANES]);
        for group in groups {
            for lane in 0..LANES {
                least[lane] = if group[lane] < least[lane] { group[lane] } else { least[lane] };
                greatest[lane] = if group[lane] > greatest[lane] { group[lane] } else { greatest[lane] };
            }
        }
        let lanes = (0..LANES).map(|lane| [least[lane], greatest[lane]]);
        lanes.chain(rest.iter().map(|&value| [value; 2])).fold(EMPTY, union)
    };
    values.par_chunks(1 << 16).map(of_batch).reduce(|| EMPTY, union)
}

impl Particles {
    /// Adds a volume that goes with the particles, such as their electron density.
    ///
    /// If they have no cell, they take the one that the grid fills.
    pub fn with_grid(mut self, grid: Grid) -> Self {
        self.cell.get_or_insert_with(|| grid.cell());
        self.grids.push(grid);
        self
    }

    /// The volumes that go with the particles.
    pub fn grids(&self) -> &[Grid] {
        &self.grids
    }
}

/// A volume alone is one frame of no particles.
impl FrameSource for Grid {
    fn frame_count(&self) -> Result<usize, Error> {
        Ok(1)
    }

    fn frame(&self, index: usize) -> Result<Particles, Error> {
        Particles::default().with_grid(self.clone()).frame(index)
    }
}
