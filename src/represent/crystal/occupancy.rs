//! Shows a site that is shared or partly vacant as one ball with a band for each occupant, and a white one for vacancy.
//!
//! Each occupant keeps its own sphere, so that it can be picked and coloured. The spheres are shifted a little along one
//! axis, and sized so that each is outermost over its own band. By Archimedes' theorem, a band's area is its share.

use glam::{Vec3, Vec4};

use crate::analysis::lattice::SharedSites;
use crate::data::particles::FULL_OCCUPANCY;
use crate::represent::ModelShapes;
use crate::represent::atoms::{ParticleInstance, ParticleSelection, StyledFrame};
use crate::represent::styles::ShownAtoms;

/// From one band's sphere to the next, in radii.
const STEP: f32 = 0.01;
/// It leans towards the automatic views of a crystal, so that the last and narrowest band is in sight.
const AXIS: Vec3 = Vec3::new(0.36, -0.48, 0.8);
/// Partial atoms nearer than this fraction of their covalent radii are alternatives, and never there together.
const ALTERNATIVE: f64 = 0.7;

/// Reshapes the atoms' spheres, and adds those of the vacancies with this swatch. Tells whether there are any of those.
pub fn draw_bands(atoms: &ShownAtoms<'_>, shapes: &mut ModelShapes, vacancy_swatch: u32) -> bool {
    let Some(sites) = SharedSites::new(atoms.styled.particles()) else { return false };
    let before = shapes.spheres.len();
    for atom in 0..atoms.len() {
        let instance = atoms.instance(atom);
        let occupants = sites.occupants(instance.particle);
        let Some(place) = occupants.iter().position(|&occupant| occupant == instance.particle) else { continue };
        let total: f64 = occupants.iter().map(|&occupant| sites.occupancy(occupant)).sum();
        let has_vacancy = total < FULL_OCCUPANCY;
        let whole = if has_vacancy { 1.0 } else { total };
        let shares = occupants.iter().map(|&occupant| (sites.occupancy(occupant) / whole) as f32);
        let radius = atoms.radii.radius(ParticleInstance { particle: occupants[0], ..instance });
        let ball = atoms.center(atom).extend(radius);
        shapes.spheres[atom] = band(ball, shares.clone().take(place));
        if place == 0 && has_vacancy {
            shapes.spheres.push(band(ball, shares));
            shapes.sphere_swatches.push(vacancy_swatch);
        }
    }
    shapes.spheres.len() > before
}

/// The sphere that is outermost above the bands with these `shares` of `ball`.
fn band(ball: Vec4, shares: impl Iterator<Item = f32>) -> Vec4 {
    let mut height = -1.0;
    shares.fold(ball, |sphere, share| {
        height += 2.0 * share;
        sphere + AXIS.extend(-height) * STEP * ball.w
    })
}

/// Leaves one set of bonds to each shared site, and none between alternatives. `pairs` are of shown atoms.
pub fn drop_false_bonds(styled: &StyledFrame, selection: &ParticleSelection, pairs: &mut Vec<[u32; 2]>) {
    let Some(sites) = SharedSites::new(styled.particles()) else { return };
    let radius = |particle: usize| {
        styled.elements[styled.frame.types.codes[particle] as usize].map_or(0.0, |it| it.covalent_radius())
    };
    pairs.retain(|pair| {
        let [a, b] = pair.map(|atom| selection.numbered(styled, selection.number(atom as usize)));
        let are_partial = [a, b].iter().all(|end| sites.occupancy(end.particle) < FULL_OCCUPANCY);
        let are_too_near = a.position.distance(b.position) < ALTERNATIVE * (radius(a.particle) + radius(b.particle));
        !(sites.is_minor(a.particle) || sites.is_minor(b.particle) || are_partial && are_too_near)
    });
}
