//! Atoms as spheres, with or without rods for their bonds.

use std::cell::LazyCell;

use rayon::prelude::*;

use super::multiple_bonds::MultipleBonds;
use super::{ShownAtoms, hydrogen_bonds};
use crate::analysis::bonds::{BeadBonds, BondGraph};
use crate::data::particles::{BondList, BondOrder};
use crate::error::Error;
use crate::io::memory;
use crate::represent::atoms::{ParticleInstance, radii, rods, search_error};
use crate::represent::{Drawing, Rod};
use crate::scene::{ParticleStyle, Switch};

/// A triple bond between two elements has so many.
const MAX_RODS_OF_BOND: usize = 6;

/// One sphere for each atom. They must be the drawing's first spheres.
pub fn spheres(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    let count = atoms.len();
    memory::claim(count * (size_of::<glam::Vec4>() + size_of::<u32>()), format_args!("{count} particles"))?;
    let sphere = |it: ParticleInstance| (it.position - atoms.origin).as_vec3().extend(atoms.radii.radius(it));
    drawing.shapes.spheres = atoms.selection.instances(atoms.styled).map(sphere).collect();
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
    let is_a_guess = styled.complete_bonds().is_none()
        && !styled.is_atomic()
        && styled.options.cutoff.is_none()
        && styled.options.cutoffs.is_empty();
    let guess = is_a_guess.then(|| BeadBonds::new(&styled.frame, styled.cell)).transpose()?;
    let pairs = rods::bonded_spheres(styled, atoms.selection, guess.as_ref(), &mut drawing.warnings)?;
    let multiple = multiple_bonds(atoms, &pairs)?;
    let graph = LazyCell::new(|| BondGraph::new(&pairs));
    let radius = bond_radius as f32;
    drawing.shapes.rods = if multiple.is_empty() {
        rods::bonds(&pairs, &drawing.shapes, radius)?
    } else {
        let is_single = |pair: &[u32; 2]| multiple.binary_search_by_key(pair, |(pair, _)| *pair).is_err();
        let single: Vec<_> = pairs.par_iter().copied().filter(is_single).collect();
        let mut rods = rods::bonds(&single, &drawing.shapes, radius)?;
        memory::claim(2 * MAX_RODS_OF_BOND * multiple.len() * size_of::<Rod>(), "the bonds")?;
        let drawer = MultipleBonds::new(&drawing.shapes, &graph, radius);
        rods.par_extend(multiple.par_iter().flat_map_iter(|&(pair, order)| drawer.rods(pair, order)));
        rods
    };
    if let Switch::On(selection) = &styled.options.hydrogen_bonds {
        hydrogen_bonds::draw(atoms, &graph, selection, drawing)?;
    }
    drawing.follows_molecules = guess.is_some_and(|guess| !matches!(guess, BeadBonds::ByDistance));
    Ok(())
}

/// Those of the bonded `pairs` of atoms that are drawn as more than single bonds, in order.
fn multiple_bonds(atoms: &ShownAtoms<'_>, pairs: &[[u32; 2]]) -> Result<Vec<([u32; 2], BondOrder)>, Error> {
    let styled = atoms.styled;
    let standard = styled.standard_bonds().map_err(|error| search_error("style", error))?;
    let has_orders = |list: &&BondList| list.orders.iter().any(|&order| order != BondOrder::Single);
    let lists = Vec::from_iter(styled.particles().bonds.iter().chain(standard).filter(has_orders));
    if lists.is_empty() || !styled.options.bond_orders {
        return Ok(Vec::new());
    }
    let with_order = |&pair: &[u32; 2]| {
        let particles = pair.map(|atom| atoms.instance(atom as usize).particle as u32);
        // The file's own orders come first.
        let order = lists.iter().find_map(|list| list.order_of(particles)).filter(|&it| it != BondOrder::Single)?;
        // Framing knows a stray's rods by their ends, which must be at its centre.
        pair.iter().all(|atom| atoms.selection.strays.binary_search(atom).is_err()).then_some((pair, order))
    };
    Ok(pairs.par_iter().with_min_len(4096).filter_map(with_order).collect())
}
