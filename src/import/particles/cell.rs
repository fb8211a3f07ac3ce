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
        let is_sound = longest <= MAGNITUDE && origin.length() <= MAGNITUDE && edges.determinant().is_normal();
        is_sound.then_some(Self { origin, edges, periodic })
    }
}
