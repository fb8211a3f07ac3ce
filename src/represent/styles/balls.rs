//! Atoms as spheres, with or without rods for their bonds.

use rayon::prelude::*;

use super::ShownAtoms;
use crate::analysis::bonds::BeadBonds;
use crate::error::Error;
use crate::io::memory;
use crate::represent::Drawing;
use crate::represent::atoms::{radii, rods};
use crate::scene::ParticleStyle;

/// One sphere for each atom. They must be the drawing's first spheres.
pub fn spheres(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    let count = atoms.len();
    memory::claim(count * (size_of::<glam::Vec4>() + size_of::<u32>()), format_args!("{count} particles"))?;
    let sphere = |atom| atoms.center(atom).extend(atoms.radius(atom));
    drawing.shapes.spheres = (0..count).into_par_iter().with_min_len(4096).map(sphere).collect();
    drawing.shapes.sphere_swatches = atoms.swatches.to_vec();
    drawing.has_atom_spheres = true;
    Ok(())
}

pub fn ball_and_stick(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    with_bonds(atoms, radii::bond_radius(atoms.styled, ParticleStyle::BallAndStick), drawing)
}

/// The spheres are the sticks' round ends, so the two scale together.
pub fn sticks(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    let radius = radii::bond_radius(atoms.styled, ParticleStyle::Sticks);
    with_bonds(atoms, radius * atoms.styled.options.radius_scale, drawing)
}

fn with_bonds(atoms: &ShownAtoms<'_>, bond_radius: f64, drawing: &mut Drawing) -> Result<(), Error> {
    spheres(atoms, drawing)?;
    let styled = atoms.styled;
    let is_a_guess = styled.complete_bonds().is_none() && !styled.is_atomic() && styled.options.cutoff.is_none();
    let guess = is_a_guess.then(|| BeadBonds::new(&styled.frame, styled.cell)).transpose()?;
    let pairs = rods::bonded_spheres(styled, atoms.selection, guess.as_ref(), &mut drawing.warnings)?;
    drawing.shapes.rods = rods::bonds(&pairs, &drawing.shapes, bond_radius as f32)?;
    drawing.follows_molecules = guess.is_some_and(|guess| !matches!(guess, BeadBonds::ByDistance));
    Ok(())
}
