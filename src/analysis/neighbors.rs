//! A cell list (Allen and Tildesley, "Computer Simulation of Liquids", 1987), which finds the particles near a point in
//! constant time, through periodic faces too.

use glam::{DVec3, I64Vec3};
use rayon::prelude::*;

use crate::data::particles::limits::{BONDS, NEIGHBORS};
use crate::data::particles::{Cell, bounds};
use crate::error::OutOfMemory;
use crate::io::memory;

/// Neighbours that are gathered before any is visited.
const FOUND: usize = 32;

/// Why neighbours cannot be found.
#[derive(Clone, Debug)]
pub enum SearchError {
    /// So many particles are within the cutoff of one that the search would no longer take linear time.
    Crowded,
    /// Boxed, so that the result of each particle's search stays small.
    Memory(Box<OutOfMemory>),
}

impl From<OutOfMemory> for SearchError {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(Box::new(error))
    }
}

/// A particle, or one of its periodic images.
#[derive(Clone, Copy, Debug, Default)]
pub struct CellListEntry {
    pub position: DVec3,
    pub particle: u32,
    pub is_image: bool,
}

/// Two particles that are near each other, with the lesser first. Both are one particle if it is near its own image.
#[derive(Clone, Copy, Debug)]
pub struct ClosePair {
    pub pair: [u32; 2],
    /// From the first to the near image of the second.
    pub vector: DVec3,
}

/// Points sorted into cubes as wide as the cutoff. Cube indices wrap around, so empty space costs nothing.
pub struct CellList {
    points: Vec<CellListEntry>,
    /// Where each cube's points start, and one more for the end.
    starts: Vec<u32>,
    low: DVec3,
    cutoff: f64,
    size: I64Vec3,
}

impl CellList {
    pub fn new(positions: &[DVec3], cell: Option<Cell>, cutoff: f64) -> Result<Self, SearchError> {
        let cell = cell.filter(|cell| cell.periodic.contains(&true));
        claim(positions, cell, cutoff)?;
        let wrap = cell.map(Cell::wrapper);
        let wrapped = wrap.map(|wrap| positions.par_iter().map(|&position| wrap(position)).collect::<Vec<_>>());
        let positions = wrapped.as_deref().unwrap_or(positions);
        let images = cell.map(|cell| images(positions, cell, cutoff)).unwrap_or_default();
        let point = |index: usize| match positions.get(index) {
            Some(&position) => CellListEntry { position, particle: index as u32, is_image: false },
            None => images[index - positions.len()],
        };
        let count = positions.len() + images.len();

        let bounds = bounds(positions);
        // With three cubes a side or more, no cube is its own neighbour.
        let mut size = (bounds.size() / cutoff + 3.0).clamp(DVec3::splat(3.0), DVec3::splat(1e6)).as_i64vec3();
        while size.element_product() > 2 * count as i64 + 1000 {
            let longest = size.max_position();
            size[longest] = size[longest] * 3 / 4;
        }
        let starts = vec![0; size.element_product() as usize + 1];
        let mut cell_list = Self { points: Vec::new(), starts, low: bounds.min - cutoff, cutoff, size };

        // A counting sort, which fills each cube from its end.
        let indices = (0..count).into_par_iter().with_min_len(4096);
        let cubes: Vec<u32> =
            indices.map(|index| cell_list.index(cell_list.cube(point(index).position)) as u32).collect();
        cubes.iter().for_each(|&cube| cell_list.starts[cube as usize] += 1);
        (1..cell_list.starts.len()).for_each(|cube| cell_list.starts[cube] += cell_list.starts[cube - 1]);
        let mut order = vec![0u32; count];
        for (cube, index) in cubes.into_iter().zip(0..) {
            cell_list.starts[cube as usize] -= 1;
            order[cell_list.starts[cube as usize] as usize] = index;
        }
        cell_list.points = order.par_iter().with_min_len(4096).map(|&index| point(index as usize)).collect();
        Ok(cell_list)
    }

    /// The particles themselves, with those that are near each other together.
    pub fn particles(&self) -> impl ParallelIterator<Item = &CellListEntry> {
        self.points.par_iter().with_min_len(256).filter(|point| !point.is_image)
    }

    /// About `count` of the particles, spread evenly over all of them.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = &CellListEntry> {
        self.points.iter().step_by((self.points.len() / count) | 1).filter(|point| !point.is_image)
    }

    /// The pairs within the cutoff that `is_wanted` holds for, given their squared distance.
    pub fn pairs(&self, is_wanted: impl Fn([u32; 2], f64) -> bool + Sync) -> Result<Vec<ClosePair>, SearchError> {
        let found = self.particles().try_fold(Vec::new, |mut pairs, center| {
            let before = pairs.len();
            if pairs.capacity() - before < BONDS {
                memory::claim(2 * before * size_of::<ClosePair>(), "the particles' neighbours")?;
            }
            self.around(center, |other, squared| {
                let pair = [center.particle, other.particle];
                if pair[0] <= pair[1] && is_wanted(pair, squared) {
                    pairs.push(ClosePair { pair, vector: other.position - center.position });
                }
            })?;
            if pairs.len() - before > BONDS { Err(SearchError::Crowded) } else { Ok(pairs) }
        });
        Ok(found.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Calls `visit` with every other point within the cutoff of `center`, with its squared distance.
    #[inline]
    pub fn around(
        &self,
        center: &CellListEntry,
        mut visit: impl FnMut(&CellListEntry, f64),
    ) -> Result<(), SearchError> {
        let cube = self.cube(center.position);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let at = cube[axis];
            let last = self.size[axis] - 1;
            [if at == 0 { last } else { at - 1 }, at, if at == last { 0 } else { at + 1 }]
        });
        // Three cubes in a row are one run of points, unless the indices wrap between them.
        let joined = [(xs[0], 3)];
        let apart = xs.map(|x| (x, 1));
        let runs = if xs[0] + 2 == xs[2] { &joined[..] } else { &apart[..] };
        let cutoff_squared = self.cutoff * self.cutoff;
        let mut seen = 0;
        // A branch on the distance would be mispredicted, so every point is written, and the count moves only past near ones.
        let mut found = [(center, 0.0); FOUND];
        let mut count = 0;
        for z in zs {
            for y in ys {
                for &(x, cubes) in runs {
                    let first = self.index(I64Vec3::new(x, y, z));
                    let run = &self.points[self.starts[first] as usize..self.starts[first + cubes] as usize];
                    seen += run.len();
                    // The 27 cubes hold six or seven times as many points as the cutoff sphere does.
                    if seen > 8 * NEIGHBORS {
                        return Err(SearchError::Crowded);
                    }
                    for point in run {
                        let squared = point.position.distance_squared(center.position);
                        found[count] = (point, squared);
                        count += usize::from((squared <= cutoff_squared) & !std::ptr::eq(point, center));
                        if count == FOUND {
                            found[..std::mem::take(&mut count)]
                                .iter()
                                .for_each(|&(point, squared)| visit(point, squared));
                        }
                    }
                }
            }
        }
        found[..count].iter().for_each(|&(point, squared)| visit(point, squared));
        Ok(())
    }

    #[inline]
    fn cube(&self, position: DVec3) -> I64Vec3 {
        let steps = (position - self.low) / self.cutoff;
        let is_inside = steps.cmpge(DVec3::ZERO).all() && steps.cmplt(self.size.as_dvec3()).all();
        if is_inside { steps.as_i64vec3() } else { steps.floor().as_i64vec3().rem_euclid(self.size) }
    }

    fn index(&self, cube: I64Vec3) -> usize {
        (cube.x + self.size.x * (cube.y + self.size.y * cube.z)) as usize
    }
}

/// Fails if a cell list would hold too many periodic images, or not fit in memory.
fn claim(positions: &[DVec3], cell: Option<Cell>, cutoff: f64) -> Result<(), SearchError> {
    let count = positions.len() as f64;
    let copies = cell.map_or(1.0, |cell| (cell.margin(cutoff) * 2.0 + 1.0).element_product());
    if (copies - 27.0) * count > 1e6 {
        return Err(SearchError::Crowded);
    }
    // A point has its cube, its place in the order and two cubes' starts. An image is held twice.
    let of_point = size_of::<CellListEntry>() + 4 * size_of::<u32>();
    let of_wrapping = cell.map_or(0, |_| size_of::<DVec3>());
    let bytes =
        count * (copies * of_point as f64 + (copies - 1.0) * size_of::<CellListEntry>() as f64 + of_wrapping as f64);
    Ok(memory::claim(bytes as usize, "the particles' neighbours")?)
}

/// The periodic images within `cutoff` of the cell, of particles that are inside it.
fn images(positions: &[DVec3], cell: Cell, cutoff: f64) -> Vec<CellListEntry> {
    let fractional_from_cartesian = cell.edges.inverse();
    let margin = cell.margin(cutoff);
    let of_particle = |(particle, &position): (usize, &DVec3)| {
        let fractional = fractional_from_cartesian * (position - cell.origin);
        let steps = |bound: DVec3| (bound * cell.repeats()).as_i64vec3();
        let from = steps((-margin - fractional).ceil());
        let to = steps((1.0 + margin - fractional).floor());
        let plane = move |z| (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| I64Vec3::new(x, y, z)));
        (from.z..=to.z).flat_map(plane).filter(|&step| step != I64Vec3::ZERO).map(move |step| CellListEntry {
            position: position + cell.edges * step.as_dvec3(),
            particle: particle as u32,
            is_image: true,
        })
    };
    positions.par_iter().enumerate().flat_map_iter(of_particle).collect()
}
