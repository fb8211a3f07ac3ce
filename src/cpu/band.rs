//! Renders rows of a picture: tiles on all threads, blocks of 16×16 pixels within a tile, packets of 4×4 within a block.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::accel::culling::beam::Beams;
use super::accel::culling::view_list::{View, ViewList, list_view};
use super::camera::camera_ray;
use super::counts::RayCounts;
use super::integrator::whitted::trace::{camera_branch, trace};
use super::integrator::whitted::tracer::Tracer;
use super::integrator::whitted::wave::{Each, PACKETS, Radiance, Wave};
use super::level::{Job, SimdLevel};
use super::sampling::Sampler;
use super::simd::*;
use super::tiles::{BLOCK_SIDE, Tile, Tiles};
use super::types::World;
use crate::pack::PackedScene;

/// A thread takes about this many waves at a time, so that it seldom waits for its turn to.
const TILE_WAVES: usize = 8;

/// Fills `pixels`, whole rows from `top` on, with the mean of `samples`.
pub fn render_band(
    scene: &PackedScene,
    level: SimdLevel,
    top: u32,
    samples: Range<u32>,
    pixels: &mut [[f32; 4]],
) -> RayCounts {
    let (world, width) = (World::new(scene), scene.uniforms.width as usize);
    let threads = rayon::current_num_threads();
    let tiles = Tiles::new(pixels, width, top, TILE_WAVES.div_ceil(samples.len()), threads);
    let mut counts = vec![RayCounts::default(); threads.min(tiles.blocks_left())];
    let share = Share { world: &world, samples, tiles: Mutex::new(tiles) };
    // The caller works too, so that tracing starts before any other thread has woken.
    rayon::in_place_scope(|scope| {
        let Some((own, others)) = counts.split_first_mut() else { return };
        others.iter_mut().for_each(|counts| scope.spawn(|_| *counts = share.run_at(level)));
        *own = share.run_at(level);
    });
    counts.into_iter().fold(RayCounts::default(), |a, b| a + b)
}

/// What the threads of a band have in common.
struct Share<'a> {
    world: &'a World<'a>,
    samples: Range<u32>,
    tiles: Mutex<Tiles<'a>>,
}

impl Job for &Share<'_> {
    type Output = RayCounts;

    fn run<S: Simd>(self, simd: S) -> RayCounts {
        let mut tracer = Tracer::new(simd, self.world);
        let mut wave = tracer.buffers.empty_wave();
        let next = || self.tiles.lock().unwrap_or_else(PoisonError::into_inner).next();
        while let Some(mut tile) = next() {
            for column in (0..tile.rows[0].len()).step_by(BLOCK_SIDE) {
                render_block(&mut tracer, &mut wave, &mut tile, column, self.samples.clone());
            }
        }
        tracer.buffers.give_back(wave);
        tracer.finish()
    }
}

/// The first pixel of a block's packet. They go in Z order, so that a few in a row are close together.
#[inline(always)]
fn corner(packet: usize) -> (usize, usize) {
    ((packet & 1 | packet >> 1 & 2) * PACKET_SIDE, (packet >> 1 & 1 | packet >> 2 & 2) * PACKET_SIDE)
}

/// A wave takes all the samples of one packet before those of the next, which keeps its rays closest together.
#[simd]
fn render_block<S: Simd>(
    tracer: &mut Tracer<S>,
    wave: &mut Wave<S>,
    tile: &mut Tile,
    column: usize,
    samples: Range<u32>,
) {
    let (simd, uniforms, lane) = (tracer.simd, tracer.world.uniforms, Uint::load_array(tracer.simd, LANE_NUMBERS));
    let (width, height) = (tile.rows[0].len() - column, tile.rows.iter().take_while(|row| !row.is_empty()).count());
    let (left, top, mut list) = (tile.left + column as u32, tile.top, ViewList::default());
    if tracer.world.has_trees {
        let corner = [splat(simd, left as f32), splat(simd, top as f32)];
        if let Some(beam) = Beams::through_pixels(uniforms, corner, BLOCK_SIDE, Mask::splat(simd, true)).of(0) {
            list_view(simd, tracer.world, &beam, &mut list);
        }
    }

    let packets: Each<_> =
        (0..PACKETS).filter(|&packet| corner(packet).0 < width && corner(packet).1 < height).collect();
    let (mut sums, mut places) = ([Radiance::none(simd); PACKETS], Each::new());
    let mut corners = [splat(simd, 0.0); 2];
    for (place, &packet) in packets.iter().enumerate() {
        let (across, down) = (corner(packet).0 as u32, corner(packet).1 as u32);
        let (x, y) = ((lane & 3) + across, (lane >> 2) + down);
        let live = x.simd_lt(width as u32) & y.simd_lt(height as u32);
        let (x, y) = (x + left, y + top);
        for sample in samples.clone() {
            let sampler = Sampler::new(x, y, uniforms.seed, sample);
            (corners[0][places.len()], corners[1][places.len()]) = ((left + across) as f32, (top + down) as f32);
            wave.branches.push(camera_branch(camera_ray(uniforms, x, y, &sampler), live, sampler));
            places.push(place);
            if places.is_full() || (place + 1, sample + 1) == (packets.len(), samples.end) {
                let beams = Beams::through_pixels(uniforms, corners, PACKET_SIDE, first_lanes(simd, places.len()));
                trace(tracer, wave, Some(&View { beams, list: &list }));
                for (place, sum) in places.drain(..).zip(&wave.sums) {
                    sums[place].add(Mask::splat(simd, true), sum);
                }
                wave.clear();
            }
        }
    }
    for (&packet, sum) in packets.iter().zip(&sums) {
        let (across, down) = corner(packet);
        write_means(sum, samples.len() as f32, &mut tile.rows[down..height], column + across);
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
