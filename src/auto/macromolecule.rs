//! The view that shows the most of a protein or a nucleic acid.

use glam::DVec3;

use super::molecule::MoleculeView;
use crate::analysis::ResidueClass;
use crate::assets::{ParticleModel, StyledRepresentation};
use crate::math::principal_axes;
use crate::represent::atoms::ParticleInstance;

/// Points that stand for a representation.
const SAMPLE: usize = 5000;
/// In degrees. The camera looks down by this much, so that a floor shows and a turntable gives depth.
const PITCH: f64 = 15.0;
/// A membrane has at least so many lipids.
const MIN_MEMBRANE: usize = 40;

impl ParticleModel {
    /// The longest extent lies across the picture, and the shortest along the line of sight. Ligands are on the near
    /// side. None unless the picture is mostly of chains, and has no cell or cut to give it axes.
    pub(super) fn macromolecule_view(&self) -> Option<MoleculeView> {
        let options = &self.styled.options;
        let has_own_axes = options.cell || options.replicate != [1; 3] || !options.slices.is_empty();
        self.styled.particles().column("residue").filter(|_| !has_own_axes)?;
        let residues = self.styled.frame.residues();
        let mut chains = Vec::new();
        let mut ligands = Vec::new();
        let mut others = 0;
        for atom in self.representations.iter().flat_map(sample) {
            match residues.class_of(atom.particle) {
                class if class.is_polymer() => chains.push(atom.position),
                ResidueClass::Other => ligands.push(atom.position),
                _ => others += 1,
            }
        }
        if chains.len() <= others {
            return None;
        }
        let [long, wide, thin] = principal_axes(&chains);
        let mean = |points: &[DVec3]| points.iter().sum::<DVec3>() / points.len().max(1) as f64;
        let front = if ligands.is_empty() { thin } else { mean(&ligands) - mean(&chains) };
        let facing = |axis: DVec3| if axis.dot(front) < 0.0 { -axis } else { axis };
        let (sin, cos) = PITCH.to_radians().sin_cos();

        // A membrane lies across z, and its proteins are shown upright.
        if residues.classes.iter().filter(|&&class| class == ResidueClass::Lipid).count() >= MIN_MEMBRANE {
            let flattened = Vec::from_iter(chains.iter().map(|point| point.with_z(0.0)));
            let toward_eye = facing(principal_axes(&flattened)[0].cross(DVec3::Z).normalize_or(DVec3::NEG_Y));
            return Some(MoleculeView { forward: -toward_eye * cos - DVec3::Z * sin, up: DVec3::Z });
        }
        let toward_eye = facing(thin);
        let up = if toward_eye.cross(long).dot(wide) < 0.0 { -wide } else { wide };
        Some(MoleculeView { forward: -toward_eye, up: up * cos + toward_eye * sin })
    }
}

fn sample(representation: &StyledRepresentation) -> impl Iterator<Item = ParticleInstance> {
    let count = representation.placed_count();
    (0..count).step_by((count / SAMPLE) | 1).map(|atom| representation.placed(atom))
}
