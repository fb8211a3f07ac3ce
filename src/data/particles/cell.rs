//! The simulation or unit cell.

use glam::{DMat3, DVec3};

use crate::error::check::MAGNITUDE;

/// A parallelepiped that may repeat along each of its edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The corner that the edges start from.
    pub origin: DVec3,
    /// The three edges, as columns.
    pub edges: DMat3,
    /// Whether it repeats along each edge.
    pub periodic: [bool; 3],
}

impl Cell {
    /// A cell with these three edges from the origin, which repeats along all of them.
    pub fn new(edges: [impl Into<DVec3>; 3]) -> Self {
        let [a, b, c] = edges.map(Into::into);
        Self { origin: DVec3::ZERO, edges: DMat3::from_cols(a, b, c), periodic: [true; 3] }
    }

    /// Files write zeros for "no cell". One or two missing edges, as of a sheet or a wire, become short open ones.
    pub(crate) fn from_file(origin: DVec3, mut edges: [DVec3; 3], mut periodic: [bool; 3]) -> Option<Self> {
        let longest = edges.iter().map(|edge| edge.length()).fold(0.0, f64::max);
        for axis in 0..3 {
            if edges[axis] == DVec3::ZERO {
                let [next, last] = [1, 2].map(|step| edges[(axis + step) % 3]);
                let across = || (next + last).try_normalize().map(|edge| edge.any_orthonormal_vector());
                edges[axis] = next.cross(last).try_normalize().or_else(across)? * longest * 1e-6;
                periodic[axis] = false;
            }
        }
        Some(Self { origin, periodic, ..Self::new(edges) }).filter(Self::is_valid)
    }

    /// Whether it has a volume, and all its numbers are of a size that can be worked with.
    pub(crate) fn is_valid(&self) -> bool {
        let longest = (0..3).map(|axis| self.edges.col(axis).length()).fold(0.0, f64::max);
        let has_volume = self.edges.determinant().abs() > 1e-18 * longest.powi(3);
        (1.0 / MAGNITUDE..=MAGNITUDE).contains(&longest) && self.origin.length() <= MAGNITUDE && has_volume
    }

    /// From a crystallographer's a, b, c and α, β, γ in degrees. A unit cube stands for "no crystal".
    pub(crate) fn from_lengths_and_angles(lengths: [f64; 3], angles: [f64; 3]) -> Option<Self> {
        let cosine = |angle: f64| if angle == 90.0 { 0.0 } else { angle.to_radians().cos() };
        let [cos_alpha, cos_beta, cos_gamma] = angles.map(cosine);
        let sin_gamma = angles[2].to_radians().sin();
        let third_y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
        let third = DVec3::new(cos_beta, third_y, (1.0 - cos_beta * cos_beta - third_y * third_y).sqrt());
        let edges = [DVec3::X * lengths[0], DVec3::new(cos_gamma, sin_gamma, 0.0) * lengths[1], third * lengths[2]];
        Self::from_file(DVec3::ZERO, edges, [true; 3]).filter(|_| lengths != [1.0; 3])
    }

    /// The same cell in another unit.
    pub(crate) fn scaled(self, factor: f64) -> Option<Self> {
        Self::from_file(self.origin * factor, [0, 1, 2].map(|axis| self.edges.col(axis) * factor), self.periodic)
    }

    /// 1 along the edges that repeat, else 0.
    pub(crate) fn repeats(&self) -> DVec3 {
        DVec3::from(self.periodic.map(f64::from))
    }

    /// A distance as a fraction of the cell's height along each edge that repeats, and 0 along the others.
    pub(crate) fn margin(&self, distance: f64) -> DVec3 {
        let fractional_from_cartesian = self.edges.inverse();
        DVec3::from([0, 1, 2].map(|axis| fractional_from_cartesian.row(axis).length() * distance)) * self.repeats()
    }

    /// Takes a point to its image inside the cell.
    pub(crate) fn wrapper(self) -> impl Fn(DVec3) -> DVec3 + Sync + Copy {
        let fractional_from_cartesian = self.edges.inverse();
        let repeats = self.repeats();
        // Rounding must not send a particle on a face across the cell.
        move |point| {
            point - self.edges * ((fractional_from_cartesian * (point - self.origin) + 1e-12).floor() * repeats)
        }
    }
}
