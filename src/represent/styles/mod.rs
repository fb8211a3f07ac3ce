//! The styles: each turns the atoms that a representation shows into spheres, rods and meshes.
//!
//! A style gives its shapes swatches, and never colours or materials, so that those can change while the shapes stay.

pub(crate) mod arrows;
mod balls;
mod hydrogen_bonds;
mod multiple_bonds;
mod own_shapes;
mod polyhedra;

use glam::{DVec3, Vec3};

use super::atoms::radii::Radii;
use super::atoms::{ParticleInstance, ParticleSelection, StyledFrame};
use super::surface::solvent_excluded;
use super::{Drawing, cartoon};
use crate::analysis::RESIDUE_COLUMNS;
use crate::analysis::bonds::BOND_COLUMNS;
use crate::error::Error;
use crate::scene::ParticleStyle;

/// The atoms that one representation shows. They are numbered as its selection numbers them.
pub(crate) struct ShownAtoms<'a> {
    /// The frame, with this representation's options.
    pub styled: &'a StyledFrame,
    pub selection: &'a ParticleSelection,
    /// Each atom's swatch, by the colour keys.
    pub swatches: &'a [u32],
    /// The swatch of hydrogen bonds.
    pub dash_swatch: u32,
    /// The swatch of the edges of cells and polyhedra.
    pub ink_swatch: u32,
    pub radii: &'a Radii<'a>,
    /// The point that shapes are measured from.
    pub origin: DVec3,
}

impl ShownAtoms<'_> {
    pub fn len(&self) -> usize {
        self.selection.len()
    }

    #[inline]
    pub fn instance(&self, atom: usize) -> ParticleInstance {
        self.selection.numbered(self.styled, self.selection.number(atom))
    }

    /// Measured from the origin.
    #[inline]
    pub fn center(&self, atom: usize) -> Vec3 {
        (self.instance(atom).position - self.origin).as_vec3()
    }

    #[inline]
    pub fn radius(&self, atom: usize) -> f32 {
        self.radii.radius(self.instance(atom))
    }

    /// The mean radius, over a few of the atoms.
    pub fn typical_radius(&self) -> f64 {
        let sample = (0..self.len()).step_by(self.len() / 1000 + 1);
        let count = sample.len();
        if count == 0 { 1.0 } else { sample.map(|atom| f64::from(self.radius(atom))).sum::<f64>() / count as f64 }
    }
}

/// Adds the shapes of `atoms` to `drawing`.
pub(crate) fn draw(style: ParticleStyle, atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    match style {
        ParticleStyle::Auto | ParticleStyle::Spheres => balls::spheres(atoms, drawing),
        ParticleStyle::Shapes => own_shapes::draw(atoms, drawing),
        ParticleStyle::Arrows => arrows::draw(atoms, drawing),
        ParticleStyle::BallAndStick => balls::ball_and_stick(atoms, drawing),
        ParticleStyle::Sticks => balls::sticks(atoms, drawing),
        ParticleStyle::Surface => solvent_excluded::draw(atoms, drawing),
        ParticleStyle::Cartoon | ParticleStyle::Trace => cartoon::draw(style, atoms, drawing),
        ParticleStyle::Polyhedra => polyhedra::draw(atoms, drawing),
    }
}

/// Whether a style follows bonds, so that a file's own must be read.
pub(crate) fn has_bonds(style: ParticleStyle) -> bool {
    matches!(style, ParticleStyle::BallAndStick | ParticleStyle::Sticks | ParticleStyle::Polyhedra)
}

/// Whether a style follows the chains of proteins and nucleic acids.
pub(crate) fn follows_chains(style: ParticleStyle) -> bool {
    matches!(style, ParticleStyle::Cartoon | ParticleStyle::Trace)
}

/// The columns that a style reads if the file has them, in lower case.
pub(crate) fn columns(style: ParticleStyle) -> &'static [&'static str] {
    match style {
        ParticleStyle::BallAndStick | ParticleStyle::Sticks => &BOND_COLUMNS,
        ParticleStyle::Cartoon | ParticleStyle::Trace => &RESIDUE_COLUMNS,
        _ => &[],
    }
}
