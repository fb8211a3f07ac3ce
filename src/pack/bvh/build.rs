//! Builds a binary BVH from the top down, by the binned surface area heuristic (SAH; Wald 2007).
//!
//! In a large BVH, the cost of each split is estimated from a sample of the primitives.

use glam::{Vec3A, Vec4};

use super::{Bvh2Node, PARALLEL_NODE};
use crate::math::Aabb32;

const BINS: usize = 16;
/// Past this depth every split is at the median, so no BVH is deeper than 32 + log₂(primitives) < 64.
const SAH_DEPTH: u32 = 32;
/// BVHs with up to this many primitives are cheap enough to build without sampling.
const MOST_UNSAMPLED: usize = 20_000;

/// A primitive to sort into a BVH.
#[derive(Clone, Copy, Debug)]
pub struct BvhPrimitive<T> {
    /// The centre and radius of its bounding sphere. The radius is a fourth axis to split along, which separates
    /// large primitives from small.
    pub sphere: [f32; 4],
    pub payload: T,
}

/// Builds a BVH with at most `leaf_size` primitives in a leaf, and sorts `primitives` into the order of its leaves.
pub fn build<T: Copy + Send>(
    primitives: &mut [BvhPrimitive<T>],
    leaf_size: usize,
    bounds: impl Fn(&BvhPrimitive<T>) -> Aabb32 + Sync,
) -> Vec<Bvh2Node> {
    let mut nodes = Vec::new();
    if !primitives.is_empty() {
        Builder { leaf_size, bounds, exact: primitives.len() <= MOST_UNSAMPLED }.subtree(primitives, 0, 0, &mut nodes);
    }
    nodes
}

struct Builder<B> {
    leaf_size: usize,
    bounds: B,
    exact: bool,
}

#[derive(Clone, Copy)]
struct SplitPlane {
    /// 0 to 2 for the centre, 3 for the radius.
    axis: usize,
    position: f32,
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb32,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb32::EMPTY, count: 0 };

    fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }
}

impl<B: Sync> Builder<B> {
    fn subtree<T: Copy + Send>(
        &self,
        primitives: &mut [BvhPrimitive<T>],
        first: usize,
        depth: u32,
        nodes: &mut Vec<Bvh2Node>,
    ) where
        B: Fn(&BvhPrimitive<T>) -> Aabb32,
    {
        let index = nodes.len();
        let count = primitives.len();
        nodes.push(Bvh2Node { bounds: Aabb32::EMPTY, first: first as u32, count: count as u32, right_offset: 0 });
        if count <= self.leaf_size {
            nodes[index].bounds = primitives.iter().map(&self.bounds).fold(Aabb32::EMPTY, Aabb32::union);
            return;
        }

        let plane = if depth < SAH_DEPTH { self.best_sah_split(primitives) } else { None };
        let middle = plane.map(|plane| partition(primitives, plane));
        let middle = middle.filter(|middle| (1..count).contains(middle)).unwrap_or_else(|| split_at_median(primitives));
        let (left, right) = primitives.split_at_mut(middle);

        let right_index;
        if count >= PARALLEL_NODE {
            let mut right_nodes = Vec::new();
            rayon::join(
                || self.subtree(left, first, depth + 1, nodes),
                || self.subtree(right, first + middle, depth + 1, &mut right_nodes),
            );
            right_index = nodes.len();
            nodes.append(&mut right_nodes);
        } else {
            self.subtree(left, first, depth + 1, nodes);
            right_index = nodes.len();
            self.subtree(right, first + middle, depth + 1, nodes);
        }
        nodes[index].bounds = nodes[index + 1].bounds.union(nodes[right_index].bounds);
        nodes[index].right_offset = (right_index - index) as u32;
    }

    /// The split with the least SAH cost, if there is one with primitives on both sides.
    fn best_sah_split<T>(&self, primitives: &[BvhPrimitive<T>]) -> Option<SplitPlane>
    where
        B: Fn(&BvhPrimitive<T>) -> Aabb32,
    {
        // An odd stride does not fall in step with the rows of a crystal as readily.
        let wanted = if self.exact { primitives.len() } else { (primitives.len() / 16).clamp(32, 2_048) };
        let stride = (primitives.len() / wanted).max(1) | 1;
        let sample = || primitives.iter().step_by(stride);

        let (low, high) = sphere_range(sample());
        let bins_per_unit = Vec4::select(high.cmpgt(low), (BINS as f32 - 0.01) / (high - low), Vec4::ZERO);
        let axes = if high.w > 2.0 * low.w { 4 } else { 3 };
        let mut bins = [[Bin::EMPTY; BINS]; 4];
        for primitive in sample() {
            let bin = Bin { bounds: (self.bounds)(primitive), count: 1 };
            let bin_indices = ((Vec4::from(primitive.sphere) - low) * bins_per_unit).as_ivec4().to_array();
            for (row, bin_index) in bins.iter_mut().zip(bin_indices).take(axes) {
                let slot = &mut row[bin_index as usize % BINS];
                *slot = slot.union(bin);
            }
        }

        // A leaf costs the same however full it is, so count leaves and not primitives.
        let leaves_per_sample = stride as f32 / self.leaf_size as f32;
        let cost = |bin: Bin| bin.bounds.half_area() * ((bin.count as f32 * leaves_per_sample + 0.999) as i32 as f32);
        let mut least_cost = f32::INFINITY;
        let mut best = None;
        for (axis, row) in bins.iter().enumerate().take(axes) {
            let mut right_costs = [0.0; BINS];
            let mut right = Bin::EMPTY;
            for bin_index in (1..BINS).rev() {
                right = right.union(row[bin_index]);
                right_costs[bin_index] = cost(right);
            }
            let mut left = Bin::EMPTY;
            for bin_index in 1..BINS {
                left = left.union(row[bin_index - 1]);
                // An empty side costs NaN, which is never the least.
                let total = cost(left) + right_costs[bin_index];
                if total < least_cost {
                    least_cost = total;
                    best = Some((axis, bin_index));
                }
            }
        }
        best.map(|(axis, bin_index)| SplitPlane { axis, position: low[axis] + bin_index as f32 / bins_per_unit[axis] })
    }
}

/// The least and greatest centres and radii.
fn sphere_range<'a, T: 'a>(primitives: impl Iterator<Item = &'a BvhPrimitive<T>>) -> (Vec4, Vec4) {
    let spheres = primitives.map(|primitive| Vec4::from(primitive.sphere));
    spheres.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), sphere| (low.min(sphere), high.max(sphere)))
}

/// Moves the primitives below the plane to the front and counts them. It always swaps, so that it has no branch.
fn partition<T: Copy>(primitives: &mut [BvhPrimitive<T>], SplitPlane { axis, position }: SplitPlane) -> usize {
    let mut below = 0;
    for index in 0..primitives.len() {
        let is_below = primitives[index].sphere[axis % 4] < position;
        primitives.swap(index, below);
        below += usize::from(is_below);
    }
    below
}

/// Splits at the median of the longest axis, which works even where all the primitives coincide.
fn split_at_median<T>(primitives: &mut [BvhPrimitive<T>]) -> usize {
    let (low, high) = sphere_range(primitives.iter());
    let axis = Vec3A::from_vec4(high - low).max_position();
    let middle = primitives.len() / 2;
    primitives.select_nth_unstable_by(middle, |a, b| a.sphere[axis].total_cmp(&b.sphere[axis]));
    middle
}
