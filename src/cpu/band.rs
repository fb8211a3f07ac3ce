//! Renders rows of a picture: tiles on all threads, packets of 4×4 pixels within a tile.

use std::ops::Range;

use rayon::prelude::*;

use super::camera::camera_ray;
use super::level::{Job, SimdLevel};
use super::sampling::Sampler;
use super::simd::*;
use super::trace::{Radiance, trace};
use super::types::{RayCounts, Tracer, World};
use crate::pack::PackedScene;

const TILE_WIDTH: usize = 64;
/// Bands are best a multiple of this many rows.
pub const TILE_HEIGHT: usize = 16;
const PACKET_SIDE: usize = 4;

/// Fills `pixels`, whole rows from `top` on, with the mean of `samples`.
pub fn render_band(
    scene: &PackedScene,
    level: SimdLevel,
    top: u32,
    samples: Range<u32>,
    pixels: &mut [[f32; 4]],
) -> RayCounts {
    let (world, width) = (World::new(scene), scene.frame.width as usize);
    let mut tiles = Vec::new();
    for (strip, top) in pixels.chunks_mut(width * TILE_HEIGHT).zip((top..).step_by(TILE_HEIGHT)) {
        let mut rows: Vec<_> = strip.chunks_mut(width).map(|row| row.chunks_mut(TILE_WIDTH)).collect();
        for left in (0..width as u32).step_by(TILE_WIDTH) {
            let rows = std::array::from_fn(|row| rows.get_mut(row).and_then(Iterator::next).unwrap_or_default());
            tiles.push(Tile { world: &world, left, top, samples: samples.clone(), rows });
        }
    }
    tiles.into_par_iter().with_max_len(1).map(|tile| tile.run_at(level)).reduce(RayCounts::default, |a, b| a + b)
}

struct Tile<'a> {
    world: &'a World<'a>,
    left: u32,
    top: u32,
    samples: Range<u32>,
    /// Empty below the band's end.
    rows: [&'a mut [[f32; 4]]; TILE_HEIGHT],
}

impl Job for Tile<'_> {
    type Output = RayCounts;

    fn run<S: Simd>(mut self, simd: S) -> RayCounts {
        let mut tracer = Tracer::new(simd, self.world);
        render_tile(&mut tracer, &mut self);
        tracer.counts
    }
}

#[simd]
fn render_tile<S: Simd>(tracer: &mut Tracer<S>, tile: &mut Tile) {
    let (simd, frame) = (tracer.simd, tracer.world.frame);
    let lane = Uint::load_array(simd, LANE_NUMBERS);
    let (width, height) = (tile.rows[0].len(), tile.rows.iter().take_while(|row| !row.is_empty()).count());
    let share = (tile.samples.len() as f32).recip();
    for column in (0..width).step_by(PACKET_SIDE) {
        for row in (0..height).step_by(PACKET_SIDE) {
            let (x, y) = ((lane & 3) + column as u32, (lane >> 2) + row as u32);
            let live = x.simd_lt(width as u32) & y.simd_lt(height as u32);
            let (x, y) = (x + tile.left, y + tile.top);

            let mut sum = Radiance::none(simd);
            for sample in tile.samples.clone() {
                let sampler = Sampler::new(x, y, frame.seed, sample);
                trace(tracer, camera_ray(frame, x, y, &sampler), live, sampler, &mut sum);
            }
            let (color, alpha) = (sum.color * share, saturate(-sum.clear / tile.samples.len() as f32 + 1.0));
            for (pixels, four) in tile.rows[row..height].iter_mut().zip(records([color.x, color.y, color.z, alpha])) {
                let four: [[f32; 4]; PACKET_SIDE] = bytemuck::cast(four.to_array());
                match pixels[column..].first_chunk_mut() {
                    Some(whole) => *whole = four,
                    None => pixels[column..].copy_from_slice(&four[..width - column]),
                }
            }
        }
    }
}
