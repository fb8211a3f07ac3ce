//! Fills a cell up to its faces: what lies on one face is repeated on the opposite one, and no molecule is cut.

use glam::{DVec3, IVec3, UVec3};

use crate::analysis::lattice::{Units, vacuum_centers};
use crate::data::particles::Cell;
use crate::error::Error;
use crate::io::memory;
use crate::represent::atoms::{PeriodicImage, StyledFrame};

/// How near a face counts as on it, in ångström. A relaxed structure's atoms stray this far.
const ON_FACE: f64 = 0.05;
/// The most that this may be of the cell's width, which matters in other units.
const MAX_FRACTION: f64 = 0.01;

pub struct FilledCell {
    /// Each particle, with the middle of its unit inside the cell.
    pub positions: Vec<DVec3>,
    /// The repeats on the far faces of the block of `copies`, in order.
    pub images: Vec<PeriodicImage>,
}

pub fn fill(styled: &StyledFrame, cell: Cell, copies: UVec3) -> Result<FilledCell, Error> {
    let stored = &styled.particles().positions;
    memory::claim(4 * size_of_val(&stored[..]), "the atoms on the cell's faces")?;
    let element = |atom: u32| styled.elements[styled.frame.types.codes[atom as usize] as usize];
    let Units { mut positions, centers } = match styled.options.whole {
        true => Units::new(stored, styled.periodic_bonds("boundary")?, element),
        false => Units::single(stored),
    };

    let fractional_from_cartesian = cell.edges.inverse();
    let tolerance = [0, 1, 2].map(|axis| (ON_FACE * fractional_from_cartesian.row(axis).length()).min(MAX_FRACTION));
    // A slab stays in one piece, and has no image on the far side of its vacuum.
    let vacuum = vacuum_centers(&styled.frame, cell);
    let start = DVec3::from([0, 1, 2].map(|axis| vacuum[axis].map_or(-tolerance[axis], |center| center - 0.5)));
    let mut images = Vec::new();
    for (particle, (position, center)) in (0..).zip(positions.iter_mut().zip(centers)) {
        let fractional = fractional_from_cartesian * (center - cell.origin);
        let cells_away = (fractional - start).floor() * cell.repeats();
        *position -= cell.edges * cells_away;
        let inside = fractional - cells_away;
        let is_on_face =
            [0, 1, 2].map(|axis| cell.periodic[axis] && vacuum[axis].is_none() && inside[axis] < tolerance[axis]);
        if is_on_face.contains(&true) {
            let ends = copies.as_ivec3() + IVec3::from(is_on_face.map(i32::from));
            memory::reserve(
                &mut images,
                (ends.element_product() as u32 - copies.element_product()) as usize,
                "the atoms on the cell's faces",
            )?;
            let shifts = (0..ends.x).flat_map(|x| (0..ends.y).flat_map(move |y| (0..ends.z).map(move |z| [x, y, z])));
            let beyond = shifts.filter(|&shift| IVec3::from(shift).cmpge(copies.as_ivec3()).any());
            images.extend(beyond.map(|shift| PeriodicImage { particle, shift }));
        }
    }
    Ok(FilledCell { positions, images })
}
