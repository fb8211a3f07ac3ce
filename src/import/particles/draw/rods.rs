//! Bonds and the cell's edges, as rods.

use glam::{DVec3, Vec4Swizzles};
use rayon::prelude::*;

use super::selection::Selection;
use crate::import::particles::analysis::close_pairs;
use crate::import::particles::column::View;
use crate::import::particles::frame::ListedBonds;
use crate::import::particles::subject::{Subject, crowded};
use crate::import::{ModelShapes, Rod};
use crate::pipeline;
use crate::scene::Invalid;

/// Bonds that one thread draws at a time.
const BATCH: usize = 1 << 12;
/// A listed bond no longer than this, in ångström, does not go through a periodic face.
const LONGEST_DIRECT_BOND: f64 = 3.5;
/// Of the cell's longest diagonal: a pixel or two in a picture that the cell fills.
const EDGE_RADIUS: f64 = 0.0011;

/// Each half of a bond takes its particle's swatch.
pub fn bonds(subject: &Subject, selection: &Selection, shapes: &ModelShapes, radius: f32) -> Result<Vec<Rod>, Invalid> {
    let of_pair = |pair: &[u32; 2]| {
        let [a, b] = pair.map(|sphere| shapes.spheres[sphere as usize]);
        let [first, second] = pair.map(|sphere| shapes.sphere_swatches[sphere as usize]);
        let (from, to) = (a.xyz(), b.xyz());
        // The colours meet in the middle of the part that shows.
        let middle = from.lerp(to, (0.5 + (a.w - b.w) / (2.0 * from.distance(to))).clamp(0.1, 0.9));
        let halves =
            [Rod { from, to: middle, radius, swatch: first }, Rod { from: middle, to, radius, swatch: second }];
        let whole = [Some(Rod { to, ..halves[0] }), None];
        let parts = if first == second { whole } else { halves.map(Some) };
        parts.into_iter().flatten().filter(|rod| rod.from.distance(rod.to) > 0.0)
    };
    let pairs = bonded_spheres(subject, selection)?;
    let mut rods = Vec::with_capacity(pairs.len());
    let of_batch = |pairs: &[[u32; 2]]| Vec::from_iter(pairs.iter().flat_map(of_pair));
    pipeline::in_order(pairs.chunks(BATCH), of_batch, |batch| {
        rods.extend(batch);
        Ok(())
    })?;
    Ok(rods)
}

fn bonded_spheres(subject: &Subject, selection: &Selection) -> Result<Vec<[u32; 2]>, Invalid> {
    let frame = subject.frame();
    let (positions, types): (Vec<DVec3>, Vec<u32>) =
        selection.instances(subject).map(|it| (it.position, frame.types.codes[it.particle])).unzip();
    let mut pairs = close_pairs(&positions, &types, &subject.reach()).map_err(|_| crowded("style"))?;

    let altloc = subject.column("style", "altloc").ok();
    let conformer = |particle: usize| match altloc {
        Some(View::Labels { names, codes }) => names[codes[particle] as usize].as_str(),
        _ => "",
    };
    let is_drawn = |pair: &[u32; 2]| {
        let particles = pair.map(|sphere| selection.number(sphere as usize) % frame.positions.len());
        let is_listed = frame.bonds.as_ref().is_some_and(|listed| particles.iter().any(|&it| listed.is_complete[it]));
        let [a, b] = particles.map(conformer);
        !is_listed && (a.is_empty() || b.is_empty() || a == b)
    };
    if altloc.is_some() || frame.bonds.is_some() {
        pairs = pairs.into_par_iter().filter(is_drawn).collect();
    }
    pairs.extend(frame.bonds.iter().flat_map(|listed| listed_spheres(subject, selection, listed)));
    pairs.par_sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

/// A bond through a periodic face goes to the next copy of the cell, or is left out where there is none.
fn listed_spheres(subject: &Subject, selection: &Selection, listed: &ListedBonds) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    for &[a, b] in &listed.pairs {
        let [from, to] = [a, b].map(|particle| selection.numbered(subject, particle as usize).position);
        let cell = subject.cell.filter(|_| from.distance(to) > LONGEST_DIRECT_BOND);
        let step = cell.map_or(DVec3::ZERO, |cell| (cell.edges.inverse() * (from - to)).round() * cell.repeats());
        pairs.extend((0..selection.copies.element_product() as usize).filter_map(|index| {
            let here = selection.copy(index);
            let there = here.as_dvec3() + step;
            let is_drawn = there.cmpge(DVec3::ZERO).all() && there.cmplt(selection.copies.as_dvec3()).all();
            let (a, b) = (selection.sphere(a, here)?, selection.sphere(b, is_drawn.then(|| there.as_uvec3())?)?);
            Some([a.min(b), a.max(b)])
        }));
    }
    pairs
}

/// The twelve edges around all the copies.
pub fn cell_edges(subject: &Subject, origin: DVec3, swatch: u32) -> Vec<Rod> {
    let Some(cell) = subject.cell else { return Vec::new() };
    let edges = [0, 1, 2].map(|axis| cell.edges.col(axis) * f64::from(subject.options.replicate[axis]));
    let radius = EDGE_RADIUS * edges.iter().map(|edge| edge.length_squared()).sum::<f64>().sqrt();
    let along = |axis: usize| {
        let (edge, next, last) = (edges[axis], edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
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
