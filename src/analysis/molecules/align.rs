//! Fits a frame to an earlier one by the least squares of some atoms' distances.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Molecules;
use crate::analysis::TypedFrame;
use crate::data::particles::Cell;
use crate::math::symmetric_eigenvectors;

/// The atoms that frames are fitted on, as the first frame has them.
#[derive(Debug)]
pub struct Reference {
    rows: Vec<usize>,
    /// A dump's rows come in any order, so their ids tell the atoms apart where there are no residues.
    ids: Option<Vec<f64>>,
    /// The number of particles in the frame.
    count: usize,
    center: DVec3,
    /// From the centre to each atom.
    arms: Vec<DVec3>,
    /// From the centre to the middle of all particles.
    to_middle: DVec3,
    /// The particles fill a rectangular brick, which is how GROMACS writes those of a slanted cell.
    is_brick: bool,
}

impl Reference {
    /// Some atom must be selected.
    pub fn new(frame: &TypedFrame, cell: Option<Cell>, is_selected: &[bool]) -> Self {
        let positions = &frame.particles.positions;
        let rows = Vec::from_iter((0..positions.len()).filter(|&row| is_selected[row]));
        let center = mean(rows.iter().map(|&row| positions[row]));
        let is_brick = cell.is_some_and(|Cell { edges, .. }| {
            let slanted = edges.x_axis.abs() + edges.y_axis.abs() + edges.z_axis.abs();
            let is_triangular = [edges.x_axis.y, edges.x_axis.z, edges.y_axis.z] == [0.0; 3];
            is_triangular && 2.0 * frame.stored_bounds.size().element_sum() < (slanted + edges.diagonal()).element_sum()
        });
        Self {
            ids: ids(frame).map(|ids| rows.iter().map(|&row| ids[row]).collect()),
            count: positions.len(),
            center,
            arms: rows.iter().map(|&row| positions[row] - center).collect(),
            to_middle: mean(positions.iter().copied()) - center,
            is_brick,
            rows,
        }
    }

    /// The rows that the atoms have in `frame`, or a phrase that says why they cannot be found.
    pub fn rows_in(&self, frame: &TypedFrame) -> Result<Vec<usize>, String> {
        let count = frame.particles.positions.len();
        match self.ids.as_ref().zip(ids(frame)) {
            Some((wanted, ids)) if !wanted.iter().zip(&self.rows).all(|(id, &row)| ids.get(row) == Some(id)) => {
                let rows = HashMap::<_, _, RandomState>::from_iter(ids.iter().map(|id| id.to_bits()).zip(0..));
                let row =
                    |id: &f64| rows.get(&id.to_bits()).copied().ok_or_else(|| format!("lacks the atom with id {id}"));
                wanted.iter().map(row).collect()
            }
            None if count != self.count => Err(format!("has {count} atoms where the first has {}", self.count)),
            _ => Ok(self.rows.clone()),
        }
    }

    /// Takes the other molecules to their images around the atoms in `rows`, as they are in the first frame. Else the
    /// solvent would drift away from a solute that is held still. Returns how far the cell has then moved.
    pub fn surround(&self, rows: &[usize], positions: &mut [DVec3], molecules: &Molecules, cell: Cell) -> DVec3 {
        let center = mean(rows.iter().map(|&row| positions[row]));
        let mut is_fixed = molecules.is_endless.clone();
        rows.iter().for_each(|&row| is_fixed[molecules.groups.of_member[row] as usize] = true);
        let fractional_from_cartesian = cell.edges.inverse();
        for (members, _) in molecules.groups.iter().zip(is_fixed).filter(|(_, is_fixed)| !is_fixed) {
            let offset = mean(members.iter().map(|&it| positions[it as usize])) - (center + self.to_middle);
            let shift = if self.is_brick {
                (0..3).rev().filter(|&axis| cell.periodic[axis]).fold(DVec3::ZERO, |shift, axis| {
                    let edge = cell.edges.col(axis);
                    let steps = ((offset - shift)[axis] / edge[axis]).round();
                    if steps.is_finite() { shift + edge * steps } else { shift }
                })
            } else {
                cell.edges * ((fractional_from_cartesian * offset).round() * cell.repeats())
            };
            members.iter().for_each(|&member| positions[member as usize] -= shift);
        }
        center - self.center
    }

    /// The turn and shift that bring the atoms in `rows` nearest to the first frame's (Horn 1987).
    pub fn fit(&self, rows: &[usize], positions: &[DVec3]) -> DAffine3 {
        let center = mean(rows.iter().map(|&row| positions[row]));
        let outer = |(&row, arm): (&usize, &DVec3)| {
            let own = positions[row] - center;
            DMat3::from_cols(*arm * own.x, *arm * own.y, *arm * own.z)
        };
        let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] =
            rows.iter().zip(&self.arms).map(outer).sum::<DMat3>().to_cols_array_2d();
        // Atoms in a line leave the turn about it open, and this chooses the least.
        let preference = 1e-9 * self.arms.iter().map(|arm| arm.length_squared()).sum::<f64>();
        let [[w, x, y, z], ..] = symmetric_eigenvectors([
            [xx + yy + zz + preference, yz - zy, zx - xz, xy - yx],
            [yz - zy, xx - yy - zz, xy + yx, zx + xz],
            [zx - xz, xy + yx, yy - xx - zz, yz + zy],
            [xy - yx, zx + xz, yz + zy, zz - xx - yy],
        ]);
        let rotation = DQuat::from_xyzw(x, y, z, w).normalize();
        DAffine3::from_rotation_translation(rotation, self.center - rotation * center)
    }
}

fn ids(frame: &TypedFrame) -> Option<&[f64]> {
    frame.particles.numbers("id").filter(|_| frame.particles.column("residue_id").is_none())
}

fn mean(points: impl ExactSizeIterator<Item = DVec3>) -> DVec3 {
    let count = points.len() as f64;
    points.sum::<DVec3>() / count
}
