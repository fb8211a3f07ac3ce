//! LAMMPS's text dumps and data files.

pub mod data;
pub mod dump;

use glam::DVec3;

use crate::data::Cell;

/// The cell of a box with these tilts.
fn tilted_cell(low: DVec3, size: DVec3, [xy, xz, yz]: [f64; 3], periodic: [bool; 3]) -> Option<Cell> {
    Cell::from_file(low, [DVec3::X * size.x, DVec3::new(xy, size.y, 0.0), DVec3::new(xz, yz, size.z)], periodic)
}

/// LAMMPS gives a two-dimensional run a thin, periodic z, in which each atom would be its own nearest neighbour.
fn opened_if_flat(mut cell: Cell, positions: &[DVec3]) -> Cell {
    let is_flat = cell.origin.z < 0.0 && positions.iter().all(|position| position.z.abs() < cell.edges.z_axis.z * 1e-9);
    cell.periodic[2] &= !is_flat;
    cell
}
