//! The minimum image convention, in a cell of any shape.

use glam::{DMat3, DVec3};

use crate::data::particles::Cell;

/// A listed bond no longer than this, in ångström, does not go through a periodic face.
pub const LONGEST_DIRECT_BOND: f64 = 3.5;

/// Finds the shortest of a vector's periodic images.
#[derive(Clone, Copy, Debug)]
pub struct MinimumImage {
    edges: DMat3,
    fractional_from_cartesian: DMat3,
    repeats: DVec3,
    /// A vector within half the cell's least height is the shortest of its images. This is that length, squared.
    surely_shortest: f64,
}

impl MinimumImage {
    /// With no cell, a vector is its only image.
    pub fn new(cell: Option<Cell>) -> Self {
        Self {
            edges: cell.map_or(DMat3::ZERO, |cell| cell.edges),
            fractional_from_cartesian: cell.map_or(DMat3::ZERO, |cell| cell.edges.inverse()),
            repeats: cell.map_or(DVec3::ZERO, |cell| cell.repeats()),
            surely_shortest: cell.map_or(0.0, |cell| cell.margin(2.0).max_element()).powi(-2),
        }
    }

    /// The whole number of each edge that is nearest to `vector`.
    #[inline]
    pub fn in_edges(&self, vector: DVec3) -> DVec3 {
        (self.fractional_from_cartesian * vector).round() * self.repeats
    }

    /// How many of each edge must be added to `vector` to make it shortest.
    #[inline]
    pub fn steps(&self, vector: DVec3) -> DVec3 {
        if vector.length_squared() <= self.surely_shortest {
            return DVec3::ZERO;
        }
        let rounded = -self.in_edges(vector);
        let length = |steps: DVec3| (vector + self.edges * steps).length_squared();
        if length(rounded) <= self.surely_shortest {
            return rounded;
        }
        // In a slanted cell, rounding may miss by a step.
        let around = (0..27).map(|index| DVec3::from([index % 3, index / 3 % 3, index / 9].map(f64::from)) - 1.0);
        around
            .map(|step| rounded + step * self.repeats)
            .fold(rounded, |best, it| if length(it) < length(best) { it } else { best })
    }

    #[inline]
    pub fn shortest(&self, vector: DVec3) -> DVec3 {
        vector + self.edges * self.steps(vector)
    }
}
