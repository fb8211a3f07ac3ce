//! Renders rows of a picture: tiles on all threads, blocks of 16×16 pixels within a tile, packets of 4×4 within a block.

use std::ops::Range;

use rayon::prelude::*;

use super::beam::Beam;
use super::camera::camera_ray;
use super::defer::{BLOCK_PACKETS, Deferred};
use super::level::{Job, SimdLevel};
use super::sampling::Sampler;
use super::simd::*;
use super::trace::{Radiance, trace};
use super::types::{RayCounts, Tracer, World};
use super::view_list::{ViewList, list_view};
use crate::pack::PackedScene;

const TILE_WIDTH: usize = 64;
/// Bands are best a multiple of this many rows.
pub const TILE_HEIGHT: usize = 16;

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
        tracer.deferred = Deferred::take(self.world);
        render_tile(&mut tracer, &mut self);
        if let Some(deferred) = tracer.deferred {
            deferred.give_back();
        }
        tracer.counts
    }
}

#[simd]
fn render_tile<S: Simd>(tracer: &mut Tracer<S>, tile: &mut Tile) {
    let (simd, frame) = (tracer.simd, tracer.world.frame);
    let lane = Uint::load_array(simd, LANE_NUMBERS);
    let (width, height) = (tile.rows[0].len(), tile.rows.iter().take_while(|row| !row.is_empty()).count());
    let mut view = ViewList::new();
    for block in (0..width).step_by(TILE_HEIGHT) {
        let corner = |packet: usize| (block + packet % 4 * PACKET_SIDE, packet / 4 * PACKET_SIDE);
        let packets = (0..BLOCK_PACKETS).filter(|&packet| corner(packet).0 < width && corner(packet).1 < height);
        let beam = Beam::through_pixels(frame, tile.left + block as u32, tile.top, TILE_HEIGHT as u32);
        let listed = beam.is_some_and(|beam| list_view(simd, tracer.world, &beam, &mut view));
        let mut sums = [Radiance::none(simd); BLOCK_PACKETS];
        for packet in packets.clone() {
            let (x, y) = ((lane & 3) + corner(packet).0 as u32, (lane >> 2) + corner(packet).1 as u32);
            let live = x.simd_lt(width as u32) & y.simd_lt(height as u32);
            let (x, y) = (x + tile.left, y + tile.top);
            let (left, top) = (tile.left + corner(packet).0 as u32, tile.top + corner(packet).1 as u32);
            tracer.in_view = if listed { view.narrow(simd, tracer.world, left, top) } else { None };
            if let Some(deferred) = &mut tracer.deferred {
                deferred.packet = packet;
            }
            for sample in tile.samples.clone() {
                let sampler = Sampler::new(x, y, frame.seed, sample);
                trace(tracer, camera_ray(frame, x, y, &sampler), live, sampler, &mut sums[packet]);
            }
        }
        if let Some(deferred) = &mut tracer.deferred {
            deferred.finish_block(tracer.world, &mut sums);
        }
        for packet in packets {
            let (column, row) = corner(packet);
            write_means(&sums[packet], tile.samples.len() as f32, &mut tile.rows[row..height], column);
        }
    }
}

/// Stores a packet from `column` on in the first of `rows`, as far as they reach.
#[inline(always)]
fn write_means<S: Simd>(sum: &Radiance<S>, samples: f32, rows: &mut [&mut [[f32; 4]]], column: usize) {
    let (color, alpha) = (sum.color * samples.recip(), saturate(-sum.clear / samples + 1.0));
    for (row, four) in rows.iter_mut().zip(records([color.x, color.y, color.z, alpha])) {
        let (pixels, four): (_, [[f32; 4]; PACKET_SIDE]) = (&mut row[column..], bytemuck::cast(four.to_array()));
        match pixels.first_chunk_mut() {
            Some(whole) => *whole = four,
            None => pixels.copy_from_slice(&four[..pixels.len()]),
        }
    }
}
