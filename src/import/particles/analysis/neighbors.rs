//! Finds the particles near a point in constant time, through periodic faces too.

use glam::{DVec3, I64Vec3};
use rayon::prelude::*;

use crate::error::OutOfMemory;
use crate::import::particles::Cell;
use crate::import::particles::frame::bounds;
use crate::import::particles::limits::NEIGHBORS;
use crate::io::memory;

/// Neighbours that are gathered before any is visited.
const FOUND: usize = 32;

/// Why neighbours cannot be found.
#[derive(Clone, Debug)]
pub enum SearchError {
    /// So many particles are within reach of one that the search would no longer take linear time.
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
pub struct Point {
    pub position: DVec3,
    pub particle: u32,
    pub is_image: bool,
}

/// Points sorted into cubes as wide as the reach. The grid folds over, so empty space costs nothing.
pub struct Grid {
    points: Vec<Point>,
    /// Where each cube's points start, and one more for the end.
    starts: Vec<u32>,
    low: DVec3,
    reach: f64,
    size: I64Vec3,
}

impl Grid {
    pub fn new(positions: &[DVec3], cell: Option<Cell>, reach: f64) -> Result<Self, SearchError> {
        let cell = cell.filter(|cell| cell.periodic.contains(&true));
        claim(positions, cell, reach)?;
        let wrap = cell.map(Cell::wrapper);
        let wrapped = wrap.map(|wrap| positions.par_iter().map(|&position| wrap(position)).collect::<Vec<_>>());
        let positions = wrapped.as_deref().unwrap_or(positions);
        let images = cell.map(|cell| images(positions, cell, reach)).unwrap_or_default();
        let point = |index: usize| match positions.get(index) {
            Some(&position) => Point { position, particle: index as u32, is_image: false },
            None => images[index - positions.len()],
        };
        let count = positions.len() + images.len();

        let [low, high] = bounds(positions);
        // With three cubes a side or more, no cube is its own neighbour.
        let mut size = ((high - low) / reach + 3.0).clamp(DVec3::splat(3.0), DVec3::splat(1e6)).as_i64vec3();
        while size.element_product() > 2 * count as i64 + 1000 {
            let longest = size.max_position();
            size[longest] = size[longest] * 3 / 4;
        }
        let starts = vec![0; size.element_product() as usize + 1];
        let mut grid = Self { points: Vec::new(), starts, low: low - reach, reach, size };

        // A counting sort, which fills each cube from its end.
        let indices = (0..count).into_par_iter().with_min_len(4096);
        let cubes: Vec<u32> = indices.map(|index| grid.index(grid.cube(point(index).position)) as u32).collect();
        cubes.iter().for_each(|&cube| grid.starts[cube as usize] += 1);
        (1..grid.starts.len()).for_each(|cube| grid.starts[cube] += grid.starts[cube - 1]);
        let mut order = vec![0u32; count];
        for (cube, index) in cubes.into_iter().zip(0..) {
            grid.starts[cube as usize] -= 1;
            order[grid.starts[cube as usize] as usize] = index;
        }
        grid.points = order.par_iter().with_min_len(4096).map(|&index| point(index as usize)).collect();
        Ok(grid)
    }

    /// The particles themselves, with those that are near each other together.
    pub fn particles(&self) -> impl ParallelIterator<Item = &Point> {
        self.points.par_iter().with_min_len(256).filter(|point| !point.is_image)
    }

    /// About `count` of the particles, from all over.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = &Point> {
        self.points.iter().step_by((self.points.len() / count) | 1).filter(|point| !point.is_image)
    }

    /// Shows `visit` every other point within reach of `center`, with its squared distance.
    #[inline]
    pub fn around(&self, center: &Point, mut visit: impl FnMut(&Point, f64)) -> Result<(), SearchError> {
        let cube = self.cube(center.position);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let (at, last) = (cube[axis], self.size[axis] - 1);
            [if at == 0 { last } else { at - 1 }, at, if at == last { 0 } else { at + 1 }]
        });
        // Three cubes in a row are one run of points, unless the grid folds between them.
        let (joined, apart) = ([(xs[0], 3)], xs.map(|x| (x, 1)));
        let runs = if xs[0] + 2 == xs[2] { &joined[..] } else { &apart[..] };
        let (reach_squared, mut seen) = (self.reach * self.reach, 0);
        // Whether a point is in reach is too hard to foresee for a branch, so each is noted, and kept only if it is.
        let (mut found, mut count) = ([(center, 0.0); FOUND], 0);
        for z in zs {
            for y in ys {
                for &(x, cubes) in runs {
                    let first = self.index(I64Vec3::new(x, y, z));
                    let run = &self.points[self.starts[first] as usize..self.starts[first + cubes] as usize];
                    seen += run.len();
                    // The 27 cubes hold six or seven times what the ball in their middle does.
                    if seen > 8 * NEIGHBORS {
                        return Err(SearchError::Crowded);
                    }
                    for point in run {
                        let squared = point.position.distance_squared(center.position);
                        found[count] = (point, squared);
                        count += usize::from((squared <= reach_squared) & !std::ptr::eq(point, center));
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
        let steps = (position - self.low) / self.reach;
        let is_inside = steps.cmpge(DVec3::ZERO).all() && steps.cmplt(self.size.as_dvec3()).all();
        if is_inside { steps.as_i64vec3() } else { steps.floor().as_i64vec3().rem_euclid(self.size) }
    }

    fn index(&self, cube: I64Vec3) -> usize {
        (cube.x + self.size.x * (cube.y + self.size.y * cube.z)) as usize
    }
}

/// The reach as a share of each edge that repeats.
fn margin(cell: Cell, reach: f64) -> DVec3 {
    let shares_from_offset = cell.edges.inverse();
    DVec3::from([0, 1, 2].map(|axis| shares_from_offset.row(axis).length() * reach)) * cell.repeats()
}

/// Fails if a grid would hold too many periodic images, or not fit in memory.
fn claim(positions: &[DVec3], cell: Option<Cell>, reach: f64) -> Result<(), SearchError> {
    let count = positions.len() as f64;
    let copies = cell.map_or(1.0, |cell| (margin(cell, reach) * 2.0 + 1.0).element_product());
    if (copies - 27.0) * count > 1e6 {
        return Err(SearchError::Crowded);
    }
    // A point has its cube, its place in the order and two cubes' starts. An image is held twice.
    let of_point = size_of::<Point>() + 4 * size_of::<u32>();
    let of_wrapping = cell.map_or(0, |_| size_of::<DVec3>());
    let bytes = count * (copies * of_point as f64 + (copies - 1.0) * size_of::<Point>() as f64 + of_wrapping as f64);
    Ok(memory::claim(bytes as usize, "the particles' neighbours")?)
}

/// The periodic images within `reach` of the cell, of particles that are inside it.
fn images(positions: &[DVec3], cell: Cell, reach: f64) -> Vec<Point> {
    let shares_from_offset = cell.edges.inverse();
    let margin = margin(cell, reach);
    let of_particle = |(particle, &position): (usize, &DVec3)| {
        let shares = shares_from_offset * (position - cell.origin);
        let steps = |bound: DVec3| (bound * cell.repeats()).as_i64vec3();
        let (from, to) = (steps((-margin - shares).ceil()), steps((1.0 + margin - shares).floor()));
        let plane = move |z| (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| I64Vec3::new(x, y, z)));
        (from.z..=to.z).flat_map(plane).filter(|&step| step != I64Vec3::ZERO).map(move |step| Point {
            position: position + cell.edges * step.as_dvec3(),
            particle: particle as u32,
            is_image: true,
        })
    };
    positions.par_iter().enumerate().flat_map_iter(of_particle).collect()
}
