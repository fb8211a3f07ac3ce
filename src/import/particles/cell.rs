//! The simulation or unit cell.

use glam::{DMat3, DVec3};

use crate::scene::limits::MAGNITUDE;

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
    /// Files write zeros for "no cell". One or two missing edges, as of a sheet or a wire, become short open ones.
    pub(super) fn new(origin: DVec3, mut edges: [DVec3; 3], mut periodic: [bool; 3]) -> Option<Self> {
        let longest = edges.iter().map(|edge| edge.length()).fold(0.0, f64::max);
        for axis in 0..3 {
            if edges[axis] == DVec3::ZERO {
                let (next, last) = (edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
                let across = || (next + last).try_normalize().map(|edge| edge.any_orthonormal_vector());
                edges[axis] = next.cross(last).try_normalize().or_else(across)? * longest * 1e-6;
                periodic[axis] = false;
            }
        }
        let edges = DMat3::from_cols(edges[0], edges[1], edges[2]);
        let is_solid = edges.determinant().abs() > 1e-18 * longest.powi(3);
        let is_sound = (1.0 / MAGNITUDE..=MAGNITUDE).contains(&longest) && origin.length() <= MAGNITUDE && is_solid;
        is_sound.then_some(Self { origin, edges, periodic })
    }

    /// From a crystallographer's a, b, c and α, β, γ in degrees. A unit cube stands for "no crystal".
    pub(super) fn from_lengths_and_angles(lengths: [f64; 3], angles: [f64; 3]) -> Option<Self> {
        let cosine = |angle: f64| if angle == 90.0 { 0.0 } else { angle.to_radians().cos() };
        let ([alpha, beta, gamma], sine) = (angles.map(cosine), angles[2].to_radians().sin());
        let lean = (alpha - beta * gamma) / sine;
        let third = DVec3::new(beta, lean, (1.0 - beta * beta - lean * lean).sqrt());
        let edges = [DVec3::X * lengths[0], DVec3::new(gamma, sine, 0.0) * lengths[1], third * lengths[2]];
        Self::new(DVec3::ZERO, edges, [true; 3]).filter(|_| lengths != [1.0; 3])
    }

    /// The same cell in another unit.
    pub(super) fn scaled(self, factor: f64) -> Option<Self> {
        Self::new(self.origin * factor, [0, 1, 2].map(|axis| self.edges.col(axis) * factor), self.periodic)
    }

    /// 1 along the edges that repeat, else 0.
    pub(super) fn repeats(&self) -> DVec3 {
        DVec3::from(self.periodic.map(f64::from))
    }

    /// Takes a point to its image inside the cell.
    pub(super) fn wrapper(self) -> impl Fn(DVec3) -> DVec3 + Sync + Copy {
        let (shares_from_offset, repeats) = (self.edges.inverse(), self.repeats());
        // Rounding must not send a particle on a face across the cell.
        move |point| point - self.edges * ((shares_from_offset * (point - self.origin) + 1e-12).floor() * repeats)
    }
}
