//! The isosurfaces of a frame's volumes.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, IVec3, UVec3};

use super::lattice::Lattice;
use super::marching_cubes::{self, BLOCK_CUBES, Block, Region};
use super::{joined, levels};
use crate::data::Grid;
use crate::data::mesh::limits;
use crate::error::{Error, Invalid, check};
use crate::math::Color;
use crate::represent::atoms::StyledFrame;
use crate::represent::drawing::Placement;
use crate::represent::{Component, DrawnMesh, ModelShapes, SharedShapes, Swatch};
use crate::scene::Isosurface;

/// One isosurface, with all its choices made.
#[derive(Debug)]
pub(crate) struct DrawnIsosurface {
    /// With its level and colour.
    pub options: Isosurface,
    pub geometry: SharedShapes,
}

impl DrawnIsosurface {
    pub fn component(&self) -> Component {
        let Isosurface { color, opacity, material, .. } = self.options.clone();
        let swatch = Swatch { opacity: opacity.unwrap_or(1.0), ..Swatch::new(color.unwrap_or(Color::WHITE), material) };
        Component { geometry: self.geometry.clone(), swatches: vec![swatch] }
    }
}

/// The surfaces of the model that is `styled` so. `old` holds those of a frame that [`are_placed_alike`] with it.
pub(crate) fn draw(
    styled: &StyledFrame,
    old: &[DrawnIsosurface],
    warnings: &mut Vec<String>,
) -> Result<Vec<DrawnIsosurface>, Error> {
    let particles = styled.particles();
    let default = (!particles.grids.is_empty()).then(|| levels::default_entry(!particles.positions.is_empty()));
    let entries = styled.options.isosurfaces.as_deref().unwrap_or(default.as_slice());
    let mut drawn = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let grid =
            particles.grids.get(entry.grid as usize).ok_or_else(|| no_such_grid(index, particles.grids.len()))?;
        let [least, greatest] = grid.range();
        let surfaces = levels::completed(entry, grid);
        if surfaces.is_empty() {
            warnings.push(format!("grid {} has no isosurface: its values run from {least} to {greatest}", entry.grid));
        }
        let mut lattice = None;
        for options in surfaces {
            let level = options.level.unwrap_or_default();
            if !(least..=greatest).contains(&(level as f32)) {
                warnings.push(format!("no isosurface lies at {level}: the values run from {least} to {greatest}"));
                drawn
                    .push(DrawnIsosurface { options, geometry: SharedShapes::new(ModelShapes::default(), Vec::new()) });
                continue;
            }
            let geometry =
                match old.iter().find(|old| old.options.grid == options.grid && old.options.level == options.level) {
                    Some(old) => old.geometry.clone(),
                    None => geometry(styled, grid, lattice.get_or_insert_with(|| lattice_of(styled, grid)), level)?,
                };
            drawn.push(DrawnIsosurface { options, geometry });
        }
    }
    Ok(drawn)
}

fn no_such_grid(entry: usize, count: usize) -> Invalid {
    match count {
        0 => Invalid::new("isosurfaces", "need a volume, and the file has none"),
        _ => {
            let reason = format!("must be from 0 to {}, the file's last grid", count - 1);
            Invalid::new("grid", reason).under(entry).under("isosurfaces")
        }
    }
}

fn lattice_of<'a>(styled: &StyledFrame, grid: &'a Grid) -> Lattice<'a> {
    let unwrapped = if styled.options.wrap { &[][..] } else { &styled.particles().positions };
    Lattice::new(grid, styled.cell).around(unwrapped.iter().map(|position| position - grid.origin()))
}

/// Whether two styled frames have the same surface at any one level.
pub(crate) fn are_placed_alike(a: &StyledFrame, b: &StyledFrame) -> bool {
    let placement =
        |styled: &StyledFrame| (Arc::as_ptr(&styled.frame), styled.cell, styled.options.wrap, styled.options.replicate);
    placement(a) == placement(b)
}

fn geometry(styled: &StyledFrame, grid: &Grid, lattice: &Lattice<'_>, level: f64) -> Result<SharedShapes, Error> {
    let Region { first, last } = lattice.region();
    let middle = lattice.steps * (first + last).as_dvec3() / 2.0;
    let model_from_lattice = DAffine3::from_mat3_translation(lattice.steps, -middle).as_affine3a();
    let mesh = DrawnMesh { placements: placements(styled)?, ..mesh(lattice, level as f32, model_from_lattice)? };
    Ok(SharedShapes::new(ModelShapes { origin: grid.origin() + middle, ..ModelShapes::default() }, vec![mesh]))
}

/// One for each copy of the cell.
fn placements(styled: &StyledFrame) -> Result<Vec<Placement>, Invalid> {
    let copies = UVec3::from(styled.options.replicate);
    let too_many = format!("makes more than {} copies of a surface, which is the limit", limits::INSTANCES);
    check::require(copies.as_dvec3().element_product() <= limits::INSTANCES as f64, "replicate", &too_many)?;
    let place = |index: u32| {
        let copy = UVec3::new(index % copies.x, index / copies.x % copies.y, index / copies.x / copies.y);
        let shift = styled.cell.map_or(DVec3::ZERO, |cell| cell.edges * copy.as_dvec3());
        Placement { transform: Affine3A::from_translation(shift.as_vec3()), ..Placement::default() }
    };
    Ok((0..copies.element_product()).map(place).collect())
}

fn mesh(lattice: &Lattice<'_>, level: f32, model_from_lattice: Affine3A) -> Result<DrawnMesh, Error> {
    let sign = if level < 0.0 { -1.0 } else { 1.0 };
    let field = |value: f32| if value.is_nan() { -level.abs() } else { (value - level) * sign };
    let solid = lattice.region();
    // The cubes just outside the grid make the caps.
    let all = solid.grown(1);
    let blocks = Region { first: IVec3::ZERO, last: (all.last - all.first - 1) / BLOCK_CUBES };
    let blocks = blocks.rows().flat_map(|start| (0..=blocks.last.x).map(move |x| start.with_x(x)));
    joined("isosurfaces", blocks.collect(), |block| {
        let first = all.first + block * BLOCK_CUBES;
        let corners = Region { first, last: (first + BLOCK_CUBES).min(all.last) };
        let values = lattice.sample(corners.grown(1), field);
        let mut patch = Block { corners, values: &values, solid }.march(|_| ());
        marching_cubes::place(&mut patch, model_from_lattice);
        patch
    })
}
