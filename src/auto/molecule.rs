//! The view of a small molecule in which no atom hides another.

use glam::{DMat3, DVec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use crate::assets::ParticleModel;
use crate::data::particles::Element;
use crate::math::principal_axes;
use crate::represent::styles;
use crate::scene::{Camera, ParticleOptions};

/// Past this many atoms, some hide others from every side.
const MAX_ATOMS: usize = 500;
/// The most directions that are tried, and the most pairs of atoms in all of them.
const MAX_DIRECTIONS: usize = 2000;
const MAX_PAIRS: usize = 12_000_000;
/// Atoms count as this much larger, which leaves their bonds in sight too.
const CLEARANCE: f64 = 1.45;
/// A view from the molecule's edge is as bad as this many hidden atoms, for each atom.
const EDGE_ON_COST: f64 = 0.01;

/// Where the camera looks, and what is up, in the file's axes.
pub struct MoleculeView {
    pub forward: DVec3,
    pub up: DVec3,
}

impl MoleculeView {
    /// `rotation` takes the file's axes to the scene's. Three decimals keep a saved scene readable.
    pub fn aim(self, camera: &mut Camera, rotation: DMat3) {
        let placed = |axis: DVec3| ((rotation * axis).normalize() * 1000.0).round() / 1000.0 + 0.0;
        camera.direction = Some(placed(self.forward));
        camera.up = placed(self.up);
    }
}

impl ParticleModel {
    /// None unless the picture is a few atoms and their bonds, with no cell to give it axes.
    pub(super) fn molecule_view(&self, options: &ParticleOptions) -> Option<MoleculeView> {
        let has_own_axes =
            options.cell || options.boundary || options.replicate != [1; 3] || !options.slices.is_empty();
        let shapes = &self.composite.shapes;
        let is_organic = |code| self.styled.sized_element(code).is_some_and(Element::is_organic);
        let is_molecule = self.representations.iter().all(|it| styles::has_bonds(it.built.style))
            && (0..self.styled.elements.len()).any(is_organic)
            && !self.styled.particles().is_crystal;
        let bulk = (0..shapes.spheres.len()).filter(|&sphere| !shapes.strays.has_sphere(sphere));
        let spheres = Vec::from_iter(bulk.map(|sphere| shapes.spheres[sphere]).take(MAX_ATOMS + 1));
        (is_molecule && !has_own_axes && (2..=MAX_ATOMS).contains(&spheres.len())).then(|| clearest_view(&spheres))
    }
}

fn clearest_view(spheres: &[Vec4]) -> MoleculeView {
    // A chemist has already laid a drawing out.
    if spheres.iter().all(|sphere| sphere.z == spheres[0].z) {
        return MoleculeView { forward: DVec3::NEG_Z, up: DVec3::Y };
    }
    let centers = Vec::from_iter(spheres.iter().map(|sphere| sphere.xyz().as_dvec3()));
    let [long, wide, normal] = principal_axes(&centers);
    let pairs = (0..spheres.len()).flat_map(|a| (0..a).map(move |b| [spheres[a], spheres[b]]));
    let pairs = Vec::from_iter(pairs.map(|[a, b]| AtomPair {
        offset: (a - b).xyz().as_dvec3(),
        touching: CLEARANCE * f64::from(a.w + b.w),
        diameter: CLEARANCE * 2.0 * f64::from(a.w.min(b.w)),
    }));
    // A spiral that covers a hemisphere evenly, from the face of the molecule outwards.
    let count = (MAX_PAIRS / pairs.len()).min(MAX_DIRECTIONS);
    let direction = |index: usize| {
        let height = 1.0 - index as f64 / count as f64;
        let (sin, cos) = (index as f64 * std::f64::consts::PI * (3.0 - 5f64.sqrt())).sin_cos();
        -(normal * height + (long * cos + wide * sin) * (1.0 - height * height).sqrt())
    };
    let cost = |index: usize| {
        let forward = direction(index);
        let hidden: f64 = pairs.iter().map(|pair| pair.hidden_fraction(forward).powi(3)).sum();
        hidden + EDGE_ON_COST * spheres.len() as f64 * (1.0 - forward.dot(normal).abs())
    };
    let costs: Vec<f64> = (0..count).into_par_iter().map(cost).collect();
    let forward = direction((0..count).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0));
    // The longest extent lies across the picture.
    let up = long.cross(forward).try_normalize().unwrap_or(wide);
    MoleculeView { forward, up }
}

struct AtomPair {
    offset: DVec3,
    /// The distance in the picture at which they touch.
    touching: f64,
    /// The smaller one's.
    diameter: f64,
}

impl AtomPair {
    /// About how much of the smaller atom the other covers.
    fn hidden_fraction(&self, forward: DVec3) -> f64 {
        let squared = (self.offset.length_squared() - self.offset.dot(forward).powi(2)).max(0.0);
        if squared >= self.touching * self.touching {
            0.0
        } else {
            ((self.touching - squared.sqrt()) / self.diameter).min(1.0)
        }
    }
}
