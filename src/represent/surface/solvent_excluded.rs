//! The solvent-excluded surface (Richards 1977): the bound of all that a spherical probe cannot reach.
//!
//! The probe's centre keeps outside the atoms' spheres grown by its radius, whose bound is the accessible surface. One
//! probe is set on that surface in each cube that it crosses, and where it can be, right in a crease between atoms. The
//! field is then the distance to the nearest of those probes. All lengths here are in steps of the lattice.

use std::collections::BTreeMap;

use arrayvec::ArrayVec;
use glam::{Affine3A, IVec3, Vec3};
use rayon::prelude::*;

use super::joined;
use super::marching_cubes::{self, BLOCK_CUBES, Block, Region, Signs};
use crate::error::{Error, check};
use crate::io::memory;
use crate::represent::styles::ShownAtoms;
use crate::represent::{Drawing, DrawnMesh};

/// Water's radius and a typical atom's, in ångström. Particles in other units get a probe in this proportion.
const WATER_RADIUS: f32 = 1.4;
const ATOM_RADIUS: f32 = 1.65;
/// The lattice's step for few atoms, as a share of an atom's radius.
const FINEST_STEP: f32 = 0.21;
/// With more atoms than this the step grows, so that the number of triangles does not.
const ATOMS_AT_FINEST_STEP: f32 = 15_000.0;
/// In steps. These bound the work for one probe and for one atom.
const LARGEST_PROBE: f32 = 12.0;
const LARGEST_ATOM: f32 = 60.0;
/// How far from the middle 32 bits still place an atom well within a step.
const FARTHEST_ATOM: f32 = 1e6;
/// The field is exact this far inside the surface, which covers the samples that give a vertex its gradient.
const EXACT_DEPTH: f32 = 2.0;
/// How far from the middle of its cube a probe may be set.
const PROBE_PLAY: f32 = 1.0;
const NO_ATOM: u32 = u32::MAX;

/// An atom's sphere, grown by the probe's radius.
#[derive(Clone, Copy)]
struct Ball {
    center: Vec3,
    radius: f32,
}

impl Ball {
    /// The points that may be within `margin` of it.
    fn region(self, margin: f32) -> Region {
        let reach = self.radius + margin;
        Region { first: (self.center - reach).ceil().as_ivec3(), last: (self.center + reach).floor().as_ivec3() }
    }
}

/// The probe's radius in the model's units.
fn probe_radius(atoms: &ShownAtoms<'_>) -> f32 {
    let by_size = || {
        if atoms.styled.is_atomic() { WATER_RADIUS } else { atoms.typical_radius() as f32 * WATER_RADIUS / ATOM_RADIUS }
    };
    atoms.styled.options.probe_radius.map_or_else(by_size, |radius| radius as f32)
}

pub fn draw(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    memory::claim(atoms.len() * 32, "the surface")?;
    let sphere = |atom| Ball { center: atoms.center(atom), radius: atoms.radius(atom) };
    let mut balls: Vec<_> = (0..atoms.len()).into_par_iter().with_min_len(4096).map(sphere).collect();
    let largest = balls.iter().map(|ball| ball.radius).fold(0.0, f32::max);
    let probe = probe_radius(atoms);
    let coarsening = (balls.len() as f32 / ATOMS_AT_FINEST_STEP).sqrt().max(1.0);
    let step = (FINEST_STEP * atoms.typical_radius() as f32 * coarsening)
        .max(probe / LARGEST_PROBE)
        .max(largest / LARGEST_ATOM);
    balls.iter_mut().for_each(|ball| *ball = Ball { center: ball.center / step, radius: (ball.radius + probe) / step });
    let is_near = balls.iter().all(|ball| ball.center.abs().max_element() < FARTHEST_ATOM);
    check::require(
        is_near,
        "style",
        "cannot make one surface of particles so far apart; select those that belong together",
    )?;

    let surface = Surface { balls: &balls, swatches: atoms.swatches, probe: probe / step };
    drawing.meshes.push(joined("style", surface.blocks(), |(block, members)| {
        let mut patch = surface.patch(block, &members).unwrap_or_default();
        marching_cubes::place(&mut patch, Affine3A::from_scale(Vec3::splat(step)));
        patch
    })?);
    Ok(())
}

struct Surface<'a> {
    balls: &'a [Ball],
    swatches: &'a [u32],
    probe: f32,
}

/// How deep each point of a region is in the grown spheres.
struct Depths {
    region: Region,
    /// The greatest of `radius² − distance²` over the spheres, which is positive inside one.
    powers: Vec<f32>,
    /// The atom that gives it. On the accessible surface, that is the atom which the probe touches.
    owners: Vec<u32>,
}

impl Surface<'_> {
    /// The points around a block's samples in which a probe can affect them.
    fn halo(&self) -> i32 {
        (self.probe + EXACT_DEPTH + PROBE_PLAY + 0.5).ceil() as i32
    }

    /// Each block that an atom can affect, with those atoms in order.
    fn blocks(&self) -> Vec<(IVec3, Vec<u32>)> {
        let mut blocks = BTreeMap::<[i32; 3], Vec<u32>>::new();
        for (atom, ball) in self.balls.iter().enumerate() {
            let reach = ball.region(1.0).grown(self.halo() + 1);
            let [first, last] = [reach.first - 1, reach.last].map(|point| point.div_euclid(IVec3::splat(BLOCK_CUBES)));
            for start in (Region { first, last }).rows() {
                (first.x..=last.x).for_each(|x| blocks.entry([start.z, start.y, x]).or_default().push(atom as u32));
            }
        }
        blocks.into_iter().map(|([z, y, x], members)| (IVec3::new(x, y, z), members)).collect()
    }

    fn patch(&self, block: IVec3, members: &[u32]) -> Option<DrawnMesh> {
        let regions = members.iter().map(|&atom| self.balls[atom as usize].region(2.0));
        let occupied = regions.reduce(|a, b| Region { first: a.first.min(b.first), last: a.last.max(b.last) })?;
        let whole = Region { first: block * BLOCK_CUBES, last: (block + 1) * BLOCK_CUBES };
        let corners = whole.clipped_to(occupied).filter(|corners| corners.size().min_element() > 1)?;
        let sampled = corners.grown(1);
        let depths = self.depths(sampled.grown(self.halo()).clipped_to(occupied.grown(1))?, members);

        let reach = self.probe + EXACT_DEPTH;
        let mut field = vec![reach * reach; sampled.size().element_product()];
        Signs::new(depths.region, &depths.powers, depths.region).each_crossed_cube(depths.region, |cube, _| {
            let probe = Ball { center: self.probe_in(cube, &depths), radius: reach };
            each_row(probe, sampled, |index, across, along| {
                for (nearest, square) in field[index..][..along.len()].iter_mut().zip(along) {
                    *nearest = if square + across < *nearest { square + across } else { *nearest };
                }
            });
        });
        for (start, row) in sampled.rows().zip(field.chunks_mut(sampled.size().x)) {
            for (value, power) in row.iter_mut().zip(&depths.powers[depths.region.index(start)..]) {
                *value = if *power > 0.0 { value.sqrt() } else { -value.sqrt() } - self.probe;
            }
        }

        let mut swatches = Vec::new();
        let add_swatch = |inside| swatches.push(self.swatches[depths.owners[depths.region.index(inside)] as usize]);
        let patch = Block { corners, values: &field, solid: sampled }.march(add_swatch);
        Some(DrawnMesh { swatches, ..patch })
    }

    fn depths(&self, region: Region, members: &[u32]) -> Depths {
        let count = region.size().element_product();
        let mut powers = vec![f32::MIN; count];
        let mut owners = vec![NO_ATOM; count];
        for &atom in members {
            let ball = self.balls[atom as usize];
            each_row(Ball { radius: ball.radius + 1.0, ..ball }, region, |index, across, along| {
                let greatest = ball.radius * ball.radius - across;
                let row = powers[index..][..along.len()].iter_mut().zip(&mut owners[index..][..along.len()]);
                for ((power, owner), square) in row.zip(along) {
                    let is_deeper = greatest - square > *power;
                    *power = if is_deeper { greatest - square } else { *power };
                    *owner = if is_deeper { atom } else { *owner };
                }
            });
        }
        Depths { region, powers, owners }
    }

    /// A point of the accessible surface near a cube that it crosses, which touches as many of the cube's atoms as it can.
    fn probe_in(&self, cube: IVec3, depths: &Depths) -> Vec3 {
        let index = depths.region.index(cube);
        let [_, row, layer] = depths.region.strides();
        let mut atoms = ArrayVec::<u32, 8>::new();
        for offset in [0, 1, row, row + 1, layer, layer + 1, layer + row, layer + row + 1] {
            let owner = depths.owners[index + offset];
            if owner != NO_ATOM && !atoms.contains(&owner) {
                atoms.push(owner);
            }
        }
        // The cube's middle is the origin from here on.
        let middle = cube.as_vec3() + 0.5;
        let local =
            |&atom: &u32| Ball { center: self.balls[atom as usize].center - middle, ..self.balls[atom as usize] };
        let balls = ArrayVec::<Ball, 8>::from_iter(atoms.iter().map(local));
        let is_free = |point: &Vec3| {
            let is_outside = |ball: &Ball| ball.center.distance_squared(*point) > ball.radius * (ball.radius - 0.02);
            point.length_squared() <= PROBE_PLAY * PROBE_PLAY && balls.iter().all(is_outside)
        };
        let count = balls.len();
        let pairs = || (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
        let triples = pairs().flat_map(|(a, b)| (b + 1..count).map(move |c| [a, b, c]));
        let on_three = triples.map(|triple| touching_three(triple.map(|place| balls[place])));
        let on_two = pairs().map(|(a, b)| touching_two(balls[a], balls[b]));
        let on_one = balls.iter().map(|ball| ball.center - ball.center.normalize() * ball.radius);
        middle + on_three.chain(on_two).chain(on_one).find(is_free).unwrap_or(Vec3::ZERO)
    }
}

/// Visits the rows of `region` that pass through a ball. It gives the index at which the ball's box starts in the row,
/// the square of the row's distance from the centre, and the square of each point's offset along the row.
#[inline]
fn each_row(ball: Ball, region: Region, mut visit: impl FnMut(usize, f32, &[f32])) {
    let Some(part) = ball.region(0.0).clipped_to(region) else { return };
    let square = |point: i32, center: f32| (point as f32 - center) * (point as f32 - center);
    let along = ArrayVec::<f32, 128>::from_iter((part.first.x..=part.last.x).map(|x| square(x, ball.center.x)));
    let [_, row, layer] = region.strides();
    for (layers, z) in (part.first.z..part.last.z + 1).enumerate() {
        let start = region.index(part.first) + layers * layer;
        for (rows, y) in (part.first.y..part.last.y + 1).enumerate() {
            let across = square(y, ball.center.y) + square(z, ball.center.z);
            if across < ball.radius * ball.radius {
                visit(start + rows * row, across, &along);
            }
        }
    }
}

/// The circle in which two spheres meet: its centre, its unit axis and the square of its radius.
fn circle(a: Ball, b: Ball) -> (Vec3, Vec3, f32) {
    let distance = a.center.distance(b.center);
    let axis = (b.center - a.center) / distance;
    let offset = (distance * distance + a.radius * a.radius - b.radius * b.radius) / (2.0 * distance);
    (a.center + axis * offset, axis, a.radius * a.radius - offset * offset)
}

/// The point on both spheres that is nearest to the origin. It is NaN if there is none.
fn touching_two(a: Ball, b: Ball) -> Vec3 {
    let (center, axis, radius_squared) = circle(a, b);
    let outwards = (-center).reject_from_normalized(axis);
    center + outwards * (radius_squared / outwards.length_squared()).sqrt()
}

/// Likewise on three.
fn touching_three([a, b, c]: [Ball; 3]) -> Vec3 {
    let (center, axis, radius_squared) = circle(a, b);
    let (other_center, other_axis, _) = circle(a, c);
    // Both points lie on the line in which the two circles' planes meet.
    let line = axis.cross(other_axis);
    let towards_line = line.cross(axis);
    let foot = towards_line * ((other_center - center).dot(other_axis) / towards_line.dot(other_axis));
    let along = line * ((radius_squared - foot.length_squared()) / line.length_squared()).sqrt();
    center + foot + if along.dot(center + foot) < 0.0 { along } else { -along }
}
