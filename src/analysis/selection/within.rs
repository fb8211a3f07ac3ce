//! Which particles are near any of some others. A k-d tree answers that at any distance, where the cubes of a cell
//! list would hold ever more particles.

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use crate::data::particles::{Cell, bounds};
use crate::error::OutOfMemory;
use crate::io::memory;
use crate::math::Aabb;

const LEAF_POINTS: usize = 16;

/// Points, sorted so that each node's two halves are its children's. Node `n` has the children `2n` and `2n + 1`.
struct KdTree {
    points: Vec<DVec3>,
    boxes: Vec<Aabb>,
}

impl KdTree {
    fn new(mut points: Vec<DVec3>) -> Self {
        let all = bounds(&points);
        sort(&mut points, all);
        let mut boxes = vec![Aabb::EMPTY; 2 * points.len().div_ceil(LEAF_POINTS).next_power_of_two()];
        fill_boxes(&points, 1, &mut boxes);
        Self { points, boxes }
    }

    fn gap_squared(&self, node: usize, point: DVec3) -> f64 {
        point.distance_squared(point.max(self.boxes[node].min).min(self.boxes[node].max))
    }

    fn has_near(&self, point: DVec3, squared: f64) -> bool {
        self.gap_squared(1, point) <= squared && self.has_near_in(1, &self.points, point, squared)
    }

    fn has_near_in(&self, node: usize, own: &[DVec3], point: DVec3, squared: f64) -> bool {
        if own.len() <= LEAF_POINTS {
            return own.iter().any(|other| other.distance_squared(point) <= squared);
        }
        let (low, high) = own.split_at(own.len() / 2);
        let mut children =
            [(2 * node, low), (2 * node + 1, high)].map(|it| (self.gap_squared(it.0, point), it.0, it.1));
        if children[1].0 < children[0].0 {
            children.swap(0, 1);
        }
        children.into_iter().any(|(gap, child, own)| gap <= squared && self.has_near_in(child, own, point, squared))
    }
}

fn sort(points: &mut [DVec3], space: Aabb) {
    if points.len() <= LEAF_POINTS {
        return;
    }
    let axis = space.size().max_position();
    let half = points.len() / 2;
    let median = points.select_nth_unstable_by(half, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
    let [mut low_space, mut high_space] = [space; 2];
    low_space.max[axis] = median;
    high_space.min[axis] = median;
    let (low, high) = points.split_at_mut(half);
    rayon::join(|| sort(low, low_space), || sort(high, high_space));
}

fn fill_boxes(points: &[DVec3], node: usize, boxes: &mut [Aabb]) -> Aabb {
    let (low, high) = points.split_at(points.len() / 2);
    let own = match points.len() {
        ..=LEAF_POINTS => points.iter().copied().collect(),
        _ => fill_boxes(low, 2 * node, boxes).union(fill_boxes(high, 2 * node + 1, boxes)),
    };
    boxes[node] = own;
    own
}

/// Whether each particle is a target, or within `distance` of one or of its periodic images.
pub fn within(
    positions: &[DVec3],
    cell: Option<Cell>,
    is_target: &[bool],
    distance: f64,
) -> Result<Vec<bool>, OutOfMemory> {
    let count = is_target.iter().filter(|&&is_target| is_target).count();
    if count == 0 || count == positions.len() {
        return Ok(is_target.to_vec());
    }
    memory::claim(2 * count * size_of::<DVec3>(), "the selection")?;
    let wrap = cell.map(Cell::wrapper);
    let wrapped = |position: DVec3| wrap.map_or(position, |wrap| wrap(position));
    let targets = positions.iter().zip(is_target).filter(|(_, is_target)| **is_target);
    let tree = KdTree::new(targets.map(|(&position, _)| wrapped(position)).collect());

    let faces = cell.map(|cell| (cell, cell.edges.inverse(), cell.margin(distance)));
    let is_near = |position: DVec3| {
        let point = wrapped(position);
        let Some((cell, fractional_from_cartesian, margin)) = faces else {
            return tree.has_near(point, distance * distance);
        };
        // The nearest image is at most two cells away, in all but the most slanted cell.
        let fractional = (fractional_from_cartesian * (point - cell.origin)) * cell.repeats();
        let steps = |bound: DVec3| bound.floor().clamp(DVec3::splat(-2.0), DVec3::splat(2.0)).as_ivec3();
        let from = steps(fractional - margin);
        let to = steps(fractional + margin);
        let plane = |z| (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| IVec3::new(x, y, z)));
        (from.z..=to.z)
            .flat_map(plane)
            .any(|step| tree.has_near(point - cell.edges * step.as_dvec3(), distance * distance))
    };
    let all = positions.par_iter().zip(is_target).with_min_len(1024);
    Ok(all.map(|(&position, &is_target)| is_target || is_near(position)).collect())
}
