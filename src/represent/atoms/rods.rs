//! Bonds and the cell's edges, as rods.

use glam::{DVec3, Vec4Swizzles};
use rayon::prelude::*;

use super::selection::ParticleSelection;
use super::styled::{StyledFrame, search_error};
use crate::analysis::bonds::{BeadBonds, bonded_pairs};
use crate::analysis::periodic::LONGEST_DIRECT_BOND;
use crate::data::particles::{BondCoverage, BondList, ColumnView};
use crate::error::Error;
use crate::io::memory;
use crate::math::parallel;
use crate::represent::crystal::occupancy;
use crate::represent::{ModelShapes, Rod};

/// Bonds that one thread draws at a time.
const BATCH: usize = 1 << 12;
/// In ångström. A rigid water's hydrogens are farther apart, and the bond that a topology gives them is none.
const LONGEST_HYDROGEN_MOLECULE: f64 = 1.2;
/// A list that has less than this fraction of the bonds among its own atoms names only some of them.
const COMPLETE_FRACTION: f64 = 0.9;
/// As a fraction of the cell's longest diagonal: a pixel or two in a picture that the cell fills.
const EDGE_RADIUS: f64 = 0.0011;
const CELL_EDGES: usize = 12;

/// The rod between two spheres. It is in two halves if their swatches differ.
#[inline]
pub fn halves(pair: [u32; 2], shapes: &ModelShapes, radius: f32) -> impl Iterator<Item = Rod> + use<> {
    let [a, b] = pair.map(|sphere| shapes.spheres[sphere as usize]);
    let [first, second] = pair.map(|sphere| shapes.sphere_swatches[sphere as usize]);
    let [from, to] = [a, b].map(Vec4Swizzles::xyz);
    // The two colours meet in the middle of the part that the spheres leave visible.
    let middle = from.lerp(to, (0.5 + (a.w - b.w) / (2.0 * from.distance(to))).clamp(0.1, 0.9));
    let halves = [Rod { from, to: middle, radius, swatch: first }, Rod { from: middle, to, radius, swatch: second }];
    let whole = [Some(Rod { to, ..halves[0] }), None];
    let parts = if first == second { whole } else { halves.map(Some) };
    parts.into_iter().flatten().filter(|rod| rod.from.distance(rod.to) > 0.0)
}

/// The rods of single bonds.
pub fn bonds(pairs: &[[u32; 2]], shapes: &ModelShapes, radius: f32) -> Result<Vec<Rod>, Error> {
    let is_split =
        |pair: &&[u32; 2]| shapes.sphere_swatches[pair[0] as usize] != shapes.sphere_swatches[pair[1] as usize];
    let count = pairs.len() + pairs.par_iter().with_min_len(BATCH).filter(is_split).count() + CELL_EDGES;
    memory::claim(count * size_of::<Rod>(), format_args!("{} bonds", pairs.len()))?;
    let mut rods = Vec::with_capacity(count);
    let of_batch = |pairs: &[[u32; 2]]| Vec::from_iter(pairs.iter().flat_map(|&pair| halves(pair, shapes, radius)));
    parallel::in_order(pairs.chunks(BATCH), of_batch, |batch| {
        rods.extend(batch);
        Ok::<_, Error>(())
    })?;
    Ok(rods)
}

/// The pairs of spheres that are bonded, in order.
pub fn bonded_spheres(
    styled: &StyledFrame,
    selection: &ParticleSelection,
    guess: Option<&BeadBonds<'_>>,
    warnings: &mut Vec<String>,
) -> Result<Vec<[u32; 2]>, Error> {
    if let Some(bonds) = styled.complete_bonds() {
        let longest_direct = if styled.is_atomic() { LONGEST_DIRECT_BOND } else { 0.0 };
        let mut pairs = in_every_copy(styled, selection, bonds, longest_direct)?;
        let is_constraint = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|sphere| selection.numbered(styled, selection.number(sphere as usize)));
            let are_hydrogens = styled.frame.is_hydrogen(a.particle) && styled.frame.is_hydrogen(b.particle);
            are_hydrogens && a.position.distance(b.position) > LONGEST_HYDROGEN_MOLECULE && !styled.is_drawing()
        };
        pairs.retain(|pair| !is_constraint(pair));
        pairs.par_sort_unstable();
        return Ok(pairs);
    }
    let frame = styled.particles();
    let particles =
        |pair: &[u32; 2]| pair.map(|sphere| selection.numbered(styled, selection.number(sphere as usize)).particle);
    let mut pairs = match guess {
        Some(BeadBonds::Chains(pairs, _)) => in_every_copy(styled, selection, pairs, 0.0)?,
        _ => close_spheres(styled, selection)?,
    };
    if let Some(&BeadBonds::WithinMolecules(mol)) = guess {
        let molecule = |particle| mol.number(particle);
        pairs.retain(|pair| matches!(particles(pair).map(molecule), [a, b] if a == b));
    }
    if let Ok(ColumnView::Labels { names, codes }) = styled.column("style", "altloc")
        && names.len() > 1
    {
        let conformer = |particle: usize| names[codes[particle] as usize].as_str();
        pairs.retain(|pair| matches!(particles(pair).map(conformer), [a, b] if a.is_empty() || b.is_empty() || a == b));
    }
    let standard = styled.standard_bonds().map_err(|error| search_error("style", error))?;
    if let Some(BondList { pairs: named, coverage: BondCoverage::Partial(is_named), .. }) =
        standard.filter(|_| styled.options.cutoff.is_none())
    {
        pairs.retain(|pair| particles(pair).map(|particle| is_named[particle]) != [true; 2]);
        pairs.extend(in_every_copy(styled, selection, named, LONGEST_DIRECT_BOND)?);
    }
    let listed = frame.bonds.as_ref().filter(|listed| !listed.pairs.is_empty() && styled.options.cutoffs.is_empty());
    if let Some(BondList { pairs: listed, coverage: BondCoverage::Partial(is_complete), .. }) = listed {
        drop_unlisted(styled, listed, is_complete, &mut pairs, particles);
    }
    warnings.extend(guess.filter(|_| listed.is_none() || !pairs.is_empty()).map(|guess| guess.remark()));
    if let Some(listed) = listed {
        pairs.extend(in_every_copy(styled, selection, &listed.pairs, LONGEST_DIRECT_BOND)?);
    }
    occupancy::drop_false_bonds(styled, selection, &mut pairs);
    pairs.par_sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

fn close_spheres(styled: &StyledFrame, selection: &ParticleSelection) -> Result<Vec<[u32; 2]>, Error> {
    let bond_cutoffs = styled.bond_cutoffs().map_err(|error| search_error("style", error))?;
    memory::claim(selection.len() * (size_of::<DVec3>() + size_of::<u16>()), "the bonds")?;
    let (positions, classes): (Vec<DVec3>, Vec<u16>) =
        selection.instances(styled).map(|it| (it.position, bond_cutoffs.classes[it.particle])).unzip();
    bonded_pairs(&positions, &classes, bond_cutoffs).map_err(|error| search_error("style", error))
}

/// Takes out the pairs that the file's own list of bonds rules out. `particles` maps a pair of spheres to its particles.
fn drop_unlisted(
    styled: &StyledFrame,
    listed: &[[u32; 2]],
    is_complete: &[bool],
    pairs: &mut Vec<[u32; 2]>,
    particles: impl Fn(&[u32; 2]) -> [usize; 2],
) {
    let are_listed = |pair: &[u32; 2]| particles(pair).map(|particle| is_complete[particle]);
    if !styled.is_atomic() {
        return pairs.retain(|pair| are_listed(pair) == [false; 2]);
    }
    let is_in_list = |pair: &&[u32; 2]| {
        let [a, b] = particles(pair).map(|particle| particle as u32);
        listed.binary_search(&[a.min(b), a.max(b)]).is_ok()
    };
    let among_listed = pairs.iter().filter(|pair| are_listed(pair) == [true; 2]);
    if among_listed.clone().filter(is_in_list).count() as f64 >= COMPLETE_FRACTION * among_listed.count() as f64 {
        pairs.retain(|pair| are_listed(pair) != [true; 2]);
    }
}

/// The spheres of pairs of particles. A bond that is longer than `longest_direct` may go through a periodic face. It
/// then goes to the next copy of the cell, or is left out where there is none.
fn in_every_copy(
    styled: &StyledFrame,
    selection: &ParticleSelection,
    bonds: &[[u32; 2]],
    longest_direct: f64,
) -> Result<Vec<[u32; 2]>, Error> {
    let most = bonds.len() * selection.copies.element_product() as usize;
    memory::claim(most * size_of::<[u32; 2]>(), "the bonds")?;
    let mut pairs = Vec::with_capacity(most);
    for &[a, b] in bonds {
        let [from, to] = [a, b].map(|particle| selection.numbered(styled, particle as usize).position);
        let cell = styled.cell.filter(|_| from.distance(to) > longest_direct);
        let step = cell.map_or(DVec3::ZERO, |cell| (cell.edges.inverse() * (from - to)).round() * cell.repeats());
        pairs.extend(selection.shifts(a).filter_map(|here| {
            let a = selection.sphere(a, here)?;
            let b = selection.sphere(b, here.saturating_add(step.as_ivec3()))?;
            Some([a.min(b), a.max(b)])
        }));
    }
    Ok(pairs)
}

/// The twelve edges around all the copies.
pub fn cell_edges(styled: &StyledFrame, origin: DVec3, swatch: u32) -> Vec<Rod> {
    let Some(cell) = styled.cell else { return Vec::new() };
    let edges = [0, 1, 2].map(|axis| cell.edges.col(axis) * f64::from(styled.options.replicate[axis]));
    // A crystal's cell is part of its structure, and not only a frame for it.
    let weight = if styled.options.boundary { 1.6 } else { 1.0 };
    let radius = weight * EDGE_RADIUS * edges.iter().map(|edge| edge.length_squared()).sum::<f64>().sqrt();
    let along = |axis: usize| {
        let [edge, next, last] = [0, 1, 2].map(|step| edges[(axis + step) % 3]);
        // The overhang closes the corners.
        let overhang = edge.normalize() * radius * 0.7;
        [DVec3::ZERO, next, last, next + last].map(|corner| cell.origin - origin + corner).map(|from| Rod {
            from: (from - overhang).as_vec3(),
            to: (from + edge + overhang).as_vec3(),
            radius: radius as f32,
            swatch,
        })
    };
    (0..3).flat_map(along).collect()
}
