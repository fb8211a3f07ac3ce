//! A frame of particles whose types and elements have been decided.

use std::sync::OnceLock;

use super::{Conclusion, Residues, Species, spacing};
use crate::data::particles::{Element, Labels, Particles};
use crate::math::Aabb;

/// Particles with what depends on them alone. Of a model's options, only `whole` and `align` touch them.
#[derive(Clone, Debug)]
pub struct TypedFrame {
    /// Their lengths are converted to ångström where the unit is known, and `types` has replaced their naming.
    pub particles: Particles,
    pub types: Labels,
    /// One for each type.
    pub elements: Vec<Option<Element>>,
    /// Why the types have those elements, or none.
    pub conclusion: Conclusion,
    /// The types, by index and in order, that are virtual sites: points of a force field that are no atoms.
    pub virtual_types: Vec<u32>,
    /// The box around the centres.
    pub bounds: Aabb,
    /// That box as it was before `whole` and `align` moved any particle.
    pub stored_bounds: Aabb,
    pub(super) spacing: OnceLock<f64>,
    pub(super) residues: OnceLock<Residues>,
}

impl TypedFrame {
    /// The median distance to the nearest neighbour. Virtual sites do not count, since they lie almost on their atoms.
    pub fn spacing(&self) -> f64 {
        let positions = &self.particles.positions;
        *self.spacing.get_or_init(|| {
            if self.virtual_types.is_empty() {
                return spacing(positions);
            }
            let real = (0..positions.len()).filter(|&particle| !self.is_virtual(particle));
            spacing(&Vec::from_iter(real.map(|particle| positions[particle])))
        })
    }

    /// They are found from those of [`RESIDUE_COLUMNS`](super::RESIDUE_COLUMNS) that were read.
    pub fn residues(&self) -> &Residues {
        self.residues.get_or_init(|| Residues::new(self))
    }

    pub fn element(&self, particle: usize) -> Option<Element> {
        self.elements[self.types.codes[particle] as usize]
    }

    pub fn is_hydrogen(&self, particle: usize) -> bool {
        self.element(particle).is_some_and(Element::is_hydrogen)
    }

    pub fn is_virtual(&self, particle: usize) -> bool {
        self.virtual_types.contains(&self.types.codes[particle])
    }

    /// Whether the types are beads of a coarse-grained model.
    pub fn has_beads(&self) -> bool {
        self.conclusion.species == Species::Beads
    }
}
