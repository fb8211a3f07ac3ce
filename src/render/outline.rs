//! Outlines: lines along the discontinuities in depth between a model and what is behind it.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use crate::annotate::{FilmRows, Silhouettes};
use crate::pack::{PackedScene, Part, Ray, View};

/// Depth samples along each side of a pixel.
const SAMPLES_PER_SIDE: usize = 2;
/// Rows of pixels that are outlined at once, which bounds the memory.
const STRIP_ROWS: usize = 64;

#[derive(Clone, Copy)]
struct DepthSample {
    distance: f64,
    part: Option<Part>,
}

impl Silhouettes {
    pub fn draw(&self, scene: &PackedScene, rows: &mut FilmRows<'_>) {
        let width = rows.width;
        let reach = (self.width_px / 2.0).ceil() as usize + 1;
        for top in (rows.top..rows.bottom()).step_by(STRIP_ROWS) {
            let strip = top..(top + STRIP_ROWS).min(rows.bottom());
            let searched = top.saturating_sub(reach)..(strip.end + reach).min(scene.size()[1] as usize);
            let mut coverage = vec![0.0f32; strip.len() * width];
            for edge in self.edges(scene, width, searched) {
                self.splat(edge, &strip, width, &mut coverage);
            }
            strip
                .zip(coverage.chunks(width))
                .for_each(|(row, shares)| rows.blend(0, row, self.color, shares.iter().copied()));
        }
    }

    /// The points between neighbouring samples that lie on either side of a silhouette.
    fn edges(&self, scene: &PackedScene, width: usize, rows: Range<usize>) -> Vec<Vec2> {
        let place = |x: usize, y: usize| {
            (Vec2::new(x as f32, (rows.start * SAMPLES_PER_SIDE + y) as f32) + 0.5) / SAMPLES_PER_SIDE as f32
        };
        let sample_row = |y: usize| -> Vec<DepthSample> {
            let hits = scene.pick(&rays_across(scene.view(), place(0, y).y.into(), width));
            let miss = DepthSample { distance: f64::INFINITY, part: None };
            hits.iter()
                .map(|hit| hit.map_or(miss, |hit| DepthSample { distance: hit.distance, part: Some(hit.part) }))
                .collect()
        };
        let samples: Vec<_> = (0..rows.len() * SAMPLES_PER_SIDE).into_par_iter().map(sample_row).collect();
        let in_row = |y: usize| {
            let row = &samples[y];
            let below = samples.get(y + 1).map_or(&[][..], Vec::as_slice);
            let mut edges = Vec::new();
            for (x, here) in row.iter().enumerate() {
                for (next, next_x, next_y) in [(row.get(x + 1), x + 1, y), (below.get(x), x, y + 1)] {
                    if next.is_some_and(|next| self.separates(here, next)) {
                        edges.push(place(x, y).midpoint(place(next_x, next_y)));
                    }
                }
            }
            edges
        };
        (0..samples.len()).into_par_iter().flat_map_iter(in_row).collect()
    }

    fn separates(&self, a: &DepthSample, b: &DepthSample) -> bool {
        let (near, far) = if a.distance < b.distance { (a, b) } else { (b, a) };
        let is_ours = matches!(near.part, Some(Part::ModelSphere { model, .. } | Part::ModelRod { model, .. } | Part::ModelMesh { model, .. }) if model == self.model);
        // A mesh can stand before itself, which a sphere or a rod cannot.
        let can_overlap = near.part != far.part || matches!(near.part, Some(Part::ModelMesh { .. }));
        far.distance - near.distance > self.depth && is_ours && can_overlap
    }

    /// Adds an anti-aliased disc of the line's width to `coverage`.
    fn splat(&self, center: Vec2, strip: &Range<usize>, width: usize, coverage: &mut [f32]) {
        let radius = self.width_px / 2.0 + 0.5;
        let first = (center - radius).as_usizevec2();
        let end = (center + radius + 1.0).as_usizevec2();
        for y in first.y.max(strip.start)..end.y.min(strip.end) {
            for x in first.x..end.x.min(width) {
                let share = radius - center.distance(Vec2::new(x as f32, y as f32) + 0.5);
                let covered = &mut coverage[(y - strip.start) * width + x];
                *covered = covered.max(share.min(self.width_px).min(1.0));
            }
        }
    }
}

/// The rays of one row of samples. They all pass through the line between those at the picture's two sides.
fn rays_across(view: &View, y_px: f64, width: usize) -> Vec<Ray> {
    // The two are symmetric about the camera's axis, so interpolating them spaces the rays evenly on the film.
    let left = view.ray(0.0, y_px);
    let right = view.ray(width as f64, y_px);
    let count = width * SAMPLES_PER_SIDE;
    let ray = |share: f64| Ray {
        origin: left.origin + (right.origin - left.origin) * share,
        direction: left.direction + (right.direction - left.direction) * share,
    };
    (0..count).map(|x| ray((x as f64 + 0.5) / count as f64)).collect()
}
