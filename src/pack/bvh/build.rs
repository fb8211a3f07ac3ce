//! Top-down binned SAH (Wald 2007), which in large trees judges each split from a sample of the primitives.

use glam::{Vec3A, Vec4};

use super::{Bvh2Node, PARALLEL_NODE};
use crate::math::Aabb32;

const BINS: usize = 16;
/// Below this depth every split halves its node, so no tree is deeper than 32 + log₂(primitives) < 64.
const SAH_DEPTH: u32 = 32;
/// Trees up to this size are cheap enough to build without sampling.
const EXACT_TREE: usize = 20_000;

/// A primitive to sort into a tree.
#[derive(Clone, Copy, Debug)]
pub struct BvhPrimitive<T> {
    /// Centre and radius. The radius is a fourth axis to split along, which parts large primitives from small.
    pub ball: [f32; 4],
    pub payload: T,
}

/// Builds a tree with at most `leaf_size` items a leaf, and sorts `items` into the order of its leaves.
pub fn build<T: Copy + Send>(
    items: &mut [BvhPrimitive<T>],
    leaf_size: usize,
    bounds: impl Fn(&BvhPrimitive<T>) -> Aabb32 + Sync,
) -> Vec<Bvh2Node> {
    let mut nodes = Vec::new();
    if !items.is_empty() {
        Builder { leaf_size, bounds, exact: items.len() <= EXACT_TREE }.subtree(items, 0, 0, &mut nodes);
    }
    nodes
}

struct Builder<B> {
    leaf_size: usize,
    bounds: B,
    exact: bool,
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
        items: &mut [BvhPrimitive<T>],
        first: usize,
        depth: u32,
        nodes: &mut Vec<Bvh2Node>,
    ) where
        B: Fn(&BvhPrimitive<T>) -> Aabb32,
    {
        let (index, count) = (nodes.len(), items.len());
        nodes.push(Bvh2Node { bounds: Aabb32::EMPTY, first: first as u32, count: count as u32, right_offset: 0 });
        if count <= self.leaf_size {
            nodes[index].bounds = items.iter().map(&self.bounds).fold(Aabb32::EMPTY, Aabb32::union);
            return;
        }

        let plane = if depth < SAH_DEPTH { self.cheapest_plane(items) } else { None };
        let middle = plane.map(|(axis, position)| partition(items, axis, position));
        let middle = middle.filter(|middle| (1..count).contains(middle)).unwrap_or_else(|| halve(items));
        let (left, right) = items.split_at_mut(middle);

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

    /// The axis and position of the split with the least expected cost.
    fn cheapest_plane<T>(&self, items: &[BvhPrimitive<T>]) -> Option<(usize, f32)>
    where
        B: Fn(&BvhPrimitive<T>) -> Aabb32,
    {
        // An odd stride does not fall in step with the rows of a crystal as readily.
        let wanted = if self.exact { items.len() } else { (items.len() / 16).clamp(32, 2_048) };
        let stride = (items.len() / wanted).max(1) | 1;
        let sample = || items.iter().step_by(stride);

        let (low, high) = ball_range(sample());
        let bins_per_unit = Vec4::select(high.cmpgt(low), (BINS as f32 - 0.01) / (high - low), Vec4::ZERO);
        let axes = if high.w > 2.0 * low.w { 4 } else { 3 };
        let mut bins = [[Bin::EMPTY; BINS]; 4];
        for item in sample() {
            let bin = Bin { bounds: (self.bounds)(item), count: 1 };
            let places = ((Vec4::from(item.ball) - low) * bins_per_unit).as_ivec4().to_array();
            for (row, place) in bins.iter_mut().zip(places).take(axes) {
                let slot = &mut row[place as usize % BINS];
                *slot = slot.union(bin);
            }
        }

        // A leaf costs the same however full it is, so count leaves and not primitives.
        let leaves_per_sample = stride as f32 / self.leaf_size as f32;
        let cost = |bin: Bin| bin.bounds.half_area() * ((bin.count as f32 * leaves_per_sample + 0.999) as i32 as f32);
        let mut best = (f32::INFINITY, 0, 0);
        for (axis, row) in bins.iter().enumerate().take(axes) {
            let mut right_costs = [0.0; BINS];
            let mut right = Bin::EMPTY;
            for place in (1..BINS).rev() {
                right = right.union(row[place]);
                right_costs[place] = cost(right);
            }
            let mut left = Bin::EMPTY;
            for place in 1..BINS {
                left = left.union(row[place - 1]);
                // An empty side costs NaN, which is never the least.
                let total = cost(left) + right_costs[place];
                if total < best.0 {
                    best = (total, axis, place);
                }
            }
        }
        let (cost, axis, place) = best;
        cost.is_finite().then(|| (axis, low[axis] + place as f32 / bins_per_unit[axis]))
    }
}

fn ball_range<'a, T: 'a>(items: impl Iterator<Item = &'a BvhPrimitive<T>>) -> (Vec4, Vec4) {
    let balls = items.map(|item| Vec4::from(item.ball));
    balls.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), ball| (low.min(ball), high.max(ball)))
}

/// Moves the items below `position` to the front and counts them. It always swaps, so that it never mispredicts.
fn partition<T: Copy>(items: &mut [BvhPrimitive<T>], axis: usize, position: f32) -> usize {
    let mut below = 0;
    for index in 0..items.len() {
        let is_below = items[index].ball[axis % 4] < position;
        items.swap(index, below);
        below += usize::from(is_below);
    }
    below
}

/// Splits at the median of the longest axis, which works even where all the items coincide.
fn halve<T>(items: &mut [BvhPrimitive<T>]) -> usize {
    let (low, high) = ball_range(items.iter());
    let axis = Vec3A::from_vec4(high - low).max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.ball[axis].total_cmp(&b.ball[axis]));
    middle
}
