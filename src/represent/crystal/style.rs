//! The automatic style of crystals, surfaces, sheets and tubes.

use std::collections::HashSet;

use crate::analysis::lattice::{Form, SharedSites};
use crate::data::particles::Element;
use crate::represent::atoms::StyledFrame;
use crate::scene::ParticleStyle;

/// A periodic frame of no more atoms than this is drawn as a unit cell is, whatever its format.
const MAX_IN_CELL: usize = 1_000;
/// The same for a file that says it is a crystal, and for a net such as graphene. Past it, bonds are too thin to see.
const MAX_WITH_BONDS: usize = 20_000;
/// With more bonds for each atom, the sticks hide the structure.
const MAX_MEAN_BONDS: f64 = 7.0;
/// With fewer, the atoms are in chains or molecules.
const MIN_NET_BONDS: f64 = 2.5;
/// The fraction of atoms that must follow a rule.
const MOST: f64 = 0.8;
/// With fewer centres among the atoms, they are those of molecules.
const MIN_CENTERS: f64 = 0.03;
/// With fewer anions for each centre, as in rock salt or zinc blende, polyhedra would fill the cell.
const MIN_ANIONS: f64 = 1.2;

/// Whether the particles are neither a biomolecule nor a part of one.
pub fn is_material(styled: &StyledFrame) -> bool {
    let particles = styled.particles();
    let has_residues = particles.column_names.iter().any(|name| name == "residue");
    let has_no_polymer = || !styled.frame.residues().classes.iter().any(|class| class.is_polymer());
    !particles.positions.is_empty() && (!has_residues || particles.column("residue").is_some() && has_no_polymer())
}

/// Whether the frame is the cell of a crystal, a surface or the like, as opposed to a simulation's box.
pub fn is_unit_cell(styled: &StyledFrame) -> bool {
    let particles = styled.particles();
    let is_small = particles.positions.len() <= MAX_IN_CELL && styled.is_atomic();
    styled.cell.is_some_and(|cell| cell.periodic.contains(&true))
        && (particles.is_crystal || is_small && is_material(styled))
}

/// There is none for anything else.
pub fn automatic(styled: &StyledFrame) -> Option<ParticleStyle> {
    let count = styled.particles().positions.len();
    if count > MAX_WITH_BONDS || !is_material(styled) {
        return None;
    }
    let form = Form::of(&styled.frame, styled.cell);
    let is_thin = matches!(form, Form::Sheet { .. } | Form::Tube { .. });
    let is_of_net_formers =
        styled.elements.iter().all(|it| it.is_some_and(|it| matches!(it.number(), 1 | 5..=7 | 14 | 32)));
    let is_unit_cell = is_unit_cell(styled) && form != Form::Finite;
    let bonds = (is_unit_cell || is_thin || is_of_net_formers).then(|| styled.periodic_bonds("style").ok())??;
    let counts = (0..count).map(|particle| bonds.of(particle).len());
    let mean = counts.clone().sum::<usize>() as f64 / count as f64;
    if !is_unit_cell {
        // Four bonds to each atom make a solid, into which one can see only while it is small.
        let usual = if count <= MAX_IN_CELL { 2..=4 } else { 3..=3 };
        let is_net =
            mean >= MIN_NET_BONDS && counts.filter(|bonds| usual.contains(bonds)).count() as f64 >= MOST * count as f64;
        let is_open = is_thin && styled.is_atomic() && (2.0..=4.5).contains(&mean);
        return (is_net || is_open).then_some(ParticleStyle::BallAndStick);
    }
    if form == Form::Bulk && suits_polyhedra(styled) {
        return Some(ParticleStyle::Polyhedra);
    }
    let is_metal = |&code: &u32| styled.elements[code as usize].is_some_and(Element::is_metal);
    let is_mostly_metal = 3 * styled.frame.types.codes.iter().filter(|code| is_metal(code)).count() > 2 * count;
    let is_dense = mean > MAX_MEAN_BONDS || is_mostly_metal && mean > 4.0;
    (!is_dense).then_some(ParticleStyle::BallAndStick)
}

/// A polyhedron has one colour, so it would hide a centre that is shared or partly vacant.
fn suits_polyhedra(styled: &StyledFrame) -> bool {
    let count = styled.particles().positions.len();
    let Ok(polyhedra) = styled.polyhedra(0..count) else { return false };
    let centers = Vec::from_iter((0..count).filter(|&particle| polyhedra.is_of_center_type(particle)));
    let corners = Vec::from_iter(centers.iter().filter_map(|&center| polyhedra.corners(center)));
    let anions = HashSet::<u32>::from_iter(corners.iter().flatten().map(|bond| bond.to));
    let is_partial = |sites: SharedSites<'_>| centers.iter().any(|&center| !sites.occupants(center).is_empty());
    polyhedra.are_customary()
        && corners.len() as f64 >= (MOST * centers.len() as f64).max(MIN_CENTERS * count as f64)
        && anions.len() as f64 >= MIN_ANIONS * centers.len() as f64
        && !SharedSites::new(styled.particles()).is_some_and(is_partial)
}
