//! Joins the molecules that a periodic cell's faces cut, and holds them still through a trajectory.

mod align;
mod complexes;
mod forest;
mod links;

pub use align::Reference;
use forest::Forest;
use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::groups::Groups;
use super::{SearchError, TypedFrame};
use crate::analysis::bonds::BondCutoffs;
use crate::data::particles::{BondList, Cell, Element, IMAGE_FLAGS, Particles, bounds};
use crate::error::OutOfMemory;
use crate::io::memory;

/// Fewer particles than this are no bulk that image flags could scatter.
const MIN_BULK: usize = 50;
/// Image flags gather the particles if they shrink the box around them to this fraction.
const GATHERED: f64 = 0.9;
/// No real flag is larger, and sums of such flags fit in 32 bits.
const MAX_FLAG: f64 = 1e6;

/// A frame in a cell that repeats.
#[derive(Clone, Copy)]
pub struct PeriodicFrame<'a> {
    pub frame: &'a TypedFrame,
    pub cell: Cell,
    /// For each type, the element whose size it has.
    pub elements: &'a [Option<Element>],
    pub standard_bonds: Option<&'a BondList>,
    /// The user's own, which replace names and elements.
    pub cutoffs: Option<&'a BondCutoffs>,
}

/// A frame's molecules. The chains and ligands of a complex count as one.
#[derive(Debug)]
pub struct Molecules {
    pub groups: Groups,
    /// For each, whether it is bonded to its own images, as a crystal or a sheet is.
    pub is_endless: Vec<bool>,
}

/// What joining a frame's molecules gave.
#[derive(Default)]
pub struct Joined {
    /// None if no particle has moved.
    pub positions: Option<Vec<DVec3>>,
    /// None if nothing tells the molecules.
    pub molecules: Option<Molecules>,
}

struct ImageFlags<'a> {
    columns: [Option<&'a [f64]>; 3],
    repeats: DVec3,
}

impl<'a> ImageFlags<'a> {
    /// None if all are zero.
    fn new(particles: &'a Particles, cell: Cell) -> Option<Self> {
        let flags = Self { columns: IMAGE_FLAGS.map(|name| particles.numbers(name)), repeats: cell.repeats() };
        let count = if flags.columns == [None; 3] { 0 } else { particles.positions.len() };
        (0..count).any(|particle| flags.of(particle) != DVec3::ZERO).then_some(flags)
    }

    fn of(&self, particle: usize) -> DVec3 {
        let flag = |column: Option<&[f64]>| column.map(|it| it[particle].round()).filter(|flag| flag.abs() <= MAX_FLAG);
        DVec3::from(self.columns.map(|column| flag(column).unwrap_or(0.0))) * self.repeats
    }
}

impl PeriodicFrame<'_> {
    /// Moves particles by whole edges of the cell, so that each molecule is in one piece.
    ///
    /// A molecule stays where most of its particles are. Flags count every exit since a run began, so they would
    /// scatter a liquid. They place a molecule only in a small system, or where they gather the particles.
    pub fn join(&self) -> Result<Joined, OutOfMemory> {
        let stored = &self.frame.particles.positions;
        let flags = ImageFlags::new(&self.frame.particles, self.cell);
        let moved = |steps: &(dyn Fn(usize) -> DVec3 + Sync)| -> Result<Vec<DVec3>, OutOfMemory> {
            memory::claim(size_of_val(&stored[..]), "the whole molecules")?;
            let all = stored.par_iter().enumerate().with_min_len(4096);
            Ok(all.map(|(particle, &position)| position + self.cell.edges * steps(particle)).collect())
        };
        let unwrapped = flags.as_ref().map(|flags| moved(&|particle| flags.of(particle))).transpose()?;
        let extent = |positions: &[DVec3]| bounds(positions).size().element_sum();
        let unwrapped = unwrapped.filter(|all| all.len() < MIN_BULK || extent(all) < GATHERED * extent(stored));

        let Some(forest) = self.forest(flags.as_ref())? else {
            return Ok(Joined { positions: unwrapped, molecules: None });
        };
        let (molecules, mut steps) = molecules_of(&forest, stored.len());
        let anchors = flags.filter(|_| unwrapped.is_some());
        let mut scratch = Vec::new();
        for (members, &is_endless) in molecules.groups.iter().zip(&molecules.is_endless) {
            if is_endless {
                members.iter().for_each(|&member| steps[member as usize] = IVec3::ZERO);
                continue;
            }
            let anchor =
                |member: u32| anchors.as_ref().map_or(IVec3::ZERO, |flags| flags.of(member as usize).as_ivec3());
            let shift = commonest(members.iter().map(|&it| anchor(it).wrapping_sub(steps[it as usize])), &mut scratch);
            members.iter().for_each(|&member| steps[member as usize] = steps[member as usize].wrapping_add(shift));
        }
        let has_moved = steps.iter().any(|&steps| steps != IVec3::ZERO);
        let positions = has_moved.then(|| moved(&|particle| steps[particle].as_dvec3())).transpose()?;
        Ok(Joined { positions, molecules: Some(molecules) })
    }

    /// Particles that are too crowded to be searched, as in a cell that is only a placeholder, form no molecules.
    fn forest(&self, flags: Option<&ImageFlags<'_>>) -> Result<Option<Forest>, OutOfMemory> {
        let unless_crowded = |error| if let SearchError::Memory(error) = error { Err(*error) } else { Ok(()) };
        let mut forest = links::find(self, flags).or_else(|error| unless_crowded(error).map(|()| None))?;
        if let Some(forest) = &mut forest {
            complexes::gather(self, forest).or_else(unless_crowded)?;
        }
        Ok(forest)
    }
}

/// The molecules in the order of their first particles, and the steps that join each particle to its molecule.
fn molecules_of(forest: &Forest, count: usize) -> (Molecules, Vec<IVec3>) {
    let mut number_of_root = vec![u32::MAX; count];
    let mut is_endless = Vec::new();
    let place = |particle: u32| {
        let member = forest.member(particle);
        let number = &mut number_of_root[member.root as usize];
        if *number == u32::MAX {
            *number = is_endless.len() as u32;
            is_endless.push(member.is_endless);
        }
        (*number, member.steps)
    };
    let (numbers, steps) = (0..count as u32).map(place).unzip();
    (Molecules { groups: Groups::new(numbers), is_endless }, steps)
}

/// The value that occurs most often, or the first of those that tie.
fn commonest(values: impl Iterator<Item = IVec3> + Clone, scratch: &mut Vec<([i32; 3], usize)>) -> IVec3 {
    let first = values.clone().next().unwrap_or_default();
    if values.clone().all(|value| value == first) {
        return first;
    }
    scratch.clear();
    scratch.extend(values.map(|value| value.to_array()).zip(0..));
    scratch.sort_unstable();
    let runs = scratch.chunk_by(|a, b| a.0 == b.0);
    runs.min_by_key(|run| (std::cmp::Reverse(run.len()), run[0].1)).map_or(first, |run| run[0].0.into())
}
