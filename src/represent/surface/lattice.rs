//! A grid as the mesher samples it: with its periodic axes known, and made finer if it is coarse.

use std::borrow::Cow;

use glam::{DMat3, DVec3, IVec3};
use rayon::prelude::*;

use super::marching_cubes::Region;
use crate::data::{Cell, Grid};
use crate::math::Aabb;

/// A coarse grid is refined until it has about this many points, so that its surfaces have no visible facets.
const REFINED_POINTS: f64 = 1.5e6;
const MOST_REFINEMENT: usize = 5;
/// Files round their steps, so a grid's span may miss an edge of the cell by this share of a step.
const SPAN_TOLERANCE: f64 = 0.05;
/// As shares of the cell: atoms that stick out farther than this and span less than that are a molecule in a box.
const LEAST_OVERHANG: f64 = 0.01;
const LARGEST_MOLECULE: f64 = 0.75;
/// In steps. Beyond it, 32 bits would place vertices too coarsely.
const FARTHEST_POINT: f64 = 1e4;

#[derive(Clone, Copy, Debug)]
struct Axis {
    points: usize,
    /// The number of steps after which the values repeat. Some files store the first point again at the end.
    period: Option<usize>,
}

impl Axis {
    fn cubes(self) -> usize {
        self.period.unwrap_or(self.points - 1)
    }

    /// The stored point that stands for this one.
    #[inline]
    fn stored(self, point: i32) -> usize {
        match self.period {
            Some(period) => point.rem_euclid(period as i32) as usize,
            None => point.clamp(0, self.points as i32 - 1) as usize,
        }
    }
}

/// Its first axis runs fastest.
pub struct Lattice<'a> {
    values: Cow<'a, [f32]>,
    axes: [Axis; 3],
    pub steps: DMat3,
    /// Where the part that is drawn starts. It is 0 along an axis that does not repeat.
    first: IVec3,
}

impl<'a> Lattice<'a> {
    /// The grid repeats along each axis that spans a periodic edge of the `cell`.
    pub fn new(grid: &'a Grid, cell: Option<Cell>) -> Self {
        let [c, b, a] = grid.steps();
        let axis = |step: DVec3, points: usize| {
            let spans_an_edge = |&steps: &usize| {
                let edges = cell
                    .iter()
                    .flat_map(|cell| (0..3).filter(|&edge| cell.periodic[edge]).map(|edge| cell.edges.col(edge)));
                edges
                    .flat_map(|edge| [edge, -edge])
                    .any(|edge| edge.distance(step * steps as f64) < SPAN_TOLERANCE * step.length())
            };
            Axis { points, period: [points, points - 1].into_iter().find(spans_an_edge) }
        };
        let shape = grid.shape();
        let axes = [axis(a, shape[2]), axis(b, shape[1]), axis(c, shape[0])];
        let lattice = Self { values: grid.values().into(), axes, steps: DMat3::from_cols(a, b, c), first: IVec3::ZERO };
        match ((REFINED_POINTS / grid.values().len() as f64).cbrt() as usize).min(MOST_REFINEMENT) {
            ..=1 => lattice,
            factor => (0..3).fold(lattice, |lattice, axis| lattice.refined(axis, factor)),
        }
    }

    /// Draws the period around a molecule that sticks out of the cell, so that the faces do not cut its surface apart.
    /// `atoms` are measured from the first point.
    pub fn around(mut self, atoms: impl Iterator<Item = DVec3>) -> Self {
        let lattice_from_model = self.steps.inverse();
        let Some(bounds) = Aabb::from_iter(atoms.map(|atom| lattice_from_model * atom)).non_empty() else {
            return self;
        };
        for (index, axis) in self.axes.iter().enumerate() {
            let Some(period) = axis.period.map(|period| period as f64) else { continue };
            let [least, greatest] = [bounds.min[index], bounds.max[index]].map(|end| end / period);
            let sticks_out = least < -LEAST_OVERHANG || greatest > 1.0 + LEAST_OVERHANG;
            let first = ((least.midpoint(greatest) - 0.5) * period).round();
            if sticks_out && greatest - least < LARGEST_MOLECULE && first.abs() < FARTHEST_POINT {
                self.first[index] = first as i32;
            }
        }
        self
    }

    /// The points that the surface may reach.
    pub fn region(&self) -> Region {
        Region { first: self.first, last: self.first + IVec3::from(self.axes.map(|axis| axis.cubes() as i32)) }
    }

    /// `field` of the value at each point of a region, which may reach past the grid.
    pub fn sample(&self, region: Region, field: impl Fn(f32) -> f32) -> Vec<f32> {
        let [x, y, z] = self.axes;
        let mut samples = Vec::with_capacity(region.size().element_product());
        for start in region.rows() {
            let row = &self.values[(z.stored(start.z) * y.points + y.stored(start.y)) * x.points..][..x.points];
            let mut point = start.x;
            while point <= region.last.x {
                let stored = x.stored(point);
                let run = x.period.map_or(if point < 0 { 1 } else { x.points - stored }, |period| period - stored);
                let run = run.min((region.last.x + 1 - point) as usize);
                samples.extend(row[stored..][..run].iter().map(|&value| field(value)));
                point += run as i32;
            }
        }
        samples
    }

    /// The same field with `factor` times as many steps along one axis.
    fn refined(mut self, along: usize, factor: usize) -> Self {
        let old = self.axes[along];
        let cubes = old.cubes() * factor;
        let new = Axis { points: cubes + usize::from(old.period.is_none()), period: old.period.map(|_| cubes) };
        let stride: usize = self.axes[..along].iter().map(|axis| axis.points).product();
        let mut values = vec![0.0; self.values.len() / old.points * new.points];
        let slabs = values.par_chunks_mut(stride * new.points).zip(self.values.par_chunks(stride * old.points));
        slabs.for_each(|(slab, coarse)| {
            for (point, row) in slab.chunks_mut(stride).enumerate() {
                let around =
                    [-1, 0, 1, 2].map(|step| &coarse[old.stored((point / factor) as i32 + step) * stride..][..stride]);
                let share = (point % factor) as f32 / factor as f32;
                for (place, value) in row.iter_mut().enumerate() {
                    *value = cubic([around[0][place], around[1][place], around[2][place], around[3][place]], share);
                }
            }
        });
        self.axes[along] = new;
        *self.steps.col_mut(along) /= factor as f64;
        Self { values: values.into(), ..self }
    }
}

/// A Catmull-Rom spline between the middle two values. Its slopes are limited (Hyman 1983), or the peak of a density at
/// a nucleus would ring, and make lobes that the data does not have.
#[inline]
fn cubic([before, from, to, after]: [f32; 4], share: f32) -> f32 {
    let slope = |left: f32, right: f32| {
        let limit = 3.0 * left.abs().min(right.abs());
        ((left + right) / 2.0).min(limit).max(-limit)
    };
    let rise = to - from;
    let start = slope(from - before, rise);
    let end = slope(rise, after - to);
    from + share * (start + share * (3.0 * rise - 2.0 * start - end + share * (start + end - 2.0 * rise)))
}
