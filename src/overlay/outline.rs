//! Lines where a model stands clear of what is behind it, found from depth.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::mark::Rows;
use crate::pack::{PackedScene, Part};
use crate::scene::Color;

/// Depths along each side of a pixel.
const FINE: usize = 2;
/// Rows of pixels that are outlined at once, which bounds the memory.
const STRIP: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Silhouettes {
    pub model: usize,
    pub width_px: f32,
    pub color: Color,
    /// The least step that gets a line, in the scene's units.
    pub depth: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    distance: f64,
    part: Option<Part>,
}

impl Silhouettes {
    pub fn draw(&self, scene: &PackedScene, rows: &mut Rows<'_>) {
        let (width, reach) = (rows.width, (self.width_px / 2.0).ceil() as usize + 1);
        for top in (rows.top..rows.bottom()).step_by(STRIP) {
            let strip = top..(top + STRIP).min(rows.bottom());
            let searched = top.saturating_sub(reach)..(strip.end + reach).min(scene.size()[1] as usize);
            let mut coverage = vec![0.0f32; strip.len() * width];
            for edge in self.edges(scene, width, searched) {
                self.stamp(edge, &strip, width, &mut coverage);
            }
            strip
                .zip(coverage.chunks(width))
                .for_each(|(row, shares)| rows.blend(0, row, self.color, shares.iter().copied()));
        }
    }

    /// The points between neighbouring samples that lie on either side of a silhouette.
    fn edges(&self, scene: &PackedScene, width: usize, rows: Range<usize>) -> Vec<Vec2> {
        let place = |x: usize, y: usize| (Vec2::new(x as f32, (rows.start * FINE + y) as f32) + 0.5) / FINE as f32;
        let sample_row = |y: usize| -> Vec<Sample> {
            let ray = |at: Vec2| scene.view().ray(at.x.into(), at.y.into());
            let hits = scene.cast_all(&(0..width * FINE).map(|x| ray(place(x, y))).collect::<Vec<_>>());
            let miss = Sample { distance: f64::INFINITY, part: None };
            hits.iter()
                .map(|hit| hit.map_or(miss, |hit| Sample { distance: hit.distance, part: Some(hit.part) }))
                .collect()
        };
        let samples: Vec<_> = (0..rows.len() * FINE).into_par_iter().map(sample_row).collect();
        let in_row = |y: usize| {
            let samples = &samples;
            let pairs = (0..width * FINE).flat_map(move |x| [(x, x + 1, y), (x, x, y + 1)]);
            pairs.filter_map(move |(x, next_x, next_y)| {
                let is_edge = self.separates(samples[y][x], *samples.get(next_y)?.get(next_x)?);
                is_edge.then(|| place(x, y).midpoint(place(next_x, next_y)))
            })
        };
        (0..samples.len()).into_par_iter().flat_map_iter(in_row).collect()
    }

    fn separates(&self, a: Sample, b: Sample) -> bool {
        let (near, far) = if a.distance < b.distance { (a, b) } else { (b, a) };
        let is_ours = matches!(near.part, Some(Part::ModelSphere { model, .. } | Part::ModelRod { model, .. }) if model == self.model);
        is_ours && near.part != far.part && far.distance - near.distance > self.depth
    }

    fn stamp(&self, center: Vec2, strip: &Range<usize>, width: usize, coverage: &mut [f32]) {
        let radius = self.width_px / 2.0 + 0.5;
        let (first, end) = ((center - radius).as_usizevec2(), (center + radius + 1.0).as_usizevec2());
        for y in first.y.max(strip.start)..end.y.min(strip.end) {
            for x in first.x..end.x.min(width) {
                let share = radius - center.distance(Vec2::new(x as f32, y as f32) + 0.5);
                let covered = &mut coverage[(y - strip.start) * width + x];
                *covered = covered.max(share.min(self.width_px).min(1.0));
            }
        }
    }
}
