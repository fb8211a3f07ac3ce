//! Renders rows of a picture: tiles on all threads, blocks of 16×16 pixels within a tile, packets of 4×4 within a
//! block.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::accel::culling::beam::Beams;
use super::accel::culling::view_list::{CameraCulling, ViewList, list_view};
use super::camera::camera_ray;
use super::counts::RayCounts;
use super::integrator::guides::{GuideSums, GuideTracer};
use super::integrator::path::PathIntegrator;
use super::integrator::path::photons::photon_map;
use super::integrator::whitted::Whitted;
use super::integrator::{BlockSums, Integrator, Radiance};
use super::level::{SimdLevel, SimdTask};
use super::math::*;
use super::sampling::Sampler;
use super::tiles::{BLOCK_SIDE, Tile, Tiles};
use super::types::{PACKETS, PerPacket, World};
use crate::film::Guides;
use crate::pack::PackedScene;
use crate::pack::lighting::Lighting;
use crate::pack::lighting::photon_map::PhotonMap;

/// A thread takes about this many waves at a time, so that it seldom waits for the lock.
const TILE_WAVES: usize = 8;

/// Where a band of a denoised picture puts its guides.
pub struct BandGuides<'a> {
    pub pixels: &'a mut [Guides],
    /// Only the samples below this one trace guides.
    pub guided_end: u32,
}

/// Fills `pixels`, whole rows from `top` on, with the mean of `samples`. Those must share a pass of photons, if the scene
/// has any.
pub fn render_band(
    scene: &PackedScene,
    level: SimdLevel,
    top: u32,
    samples: Range<u32>,
    pixels: &mut [[f32; 4]],
    guides: Option<BandGuides<'_>>,
) -> RayCounts {
    let world = World::new(scene);
    let width = scene.uniforms.width as usize;
    let threads = rayon::current_num_threads();
    let most_blocks = TILE_WAVES.div_ceil(samples.len());
    let tiles = Tiles::new(pixels, width, top, most_blocks, threads);
    let guided_end = guides.as_ref().map(|guides| guides.guided_end);
    let guide_tiles = guides.map(|guides| Tiles::new(guides.pixels, width, top, most_blocks, threads));
    let mut counts = vec![RayCounts::default(); threads.min(tiles.blocks_left())];
    let photons = photon_map(scene, level, samples.start);
    let work = BandWork {
        world: &world,
        lighting: scene.lighting.as_ref(),
        photons: photons.as_deref(),
        samples,
        guided_end,
        tiles: Mutex::new((tiles, guide_tiles)),
    };
    // The caller works too, so that tracing starts before any other thread has woken.
    rayon::in_place_scope(|scope| {
        let Some((own, others)) = counts.split_first_mut() else { return };
        others.iter_mut().for_each(|counts| scope.spawn(|_| *counts = work.run_at(level)));
        *own = work.run_at(level);
    });
    counts.into_iter().fold(RayCounts::default(), |a, b| a + b)
}

/// The work that the threads of a band share.
struct BandWork<'a> {
    world: &'a World<'a>,
    lighting: Option<&'a Lighting>,
    photons: Option<&'a PhotonMap>,
    samples: Range<u32>,
    guided_end: Option<u32>,
    /// Both are cut alike.
    tiles: Mutex<(Tiles<'a>, Option<Tiles<'a, Guides>>)>,
}

/// A thread's means of tracing the guides of its tile.
struct TileGuides<'a, 'b, S: Simd> {
    tracer: &'b mut GuideTracer<'a, S>,
    tile: Tile<'b, Guides>,
    guided_end: u32,
}

impl SimdTask for &BandWork<'_> {
    type Output = RayCounts;

    fn run<S: Simd>(self, simd: S) -> RayCounts {
        match self.lighting {
            Some(lighting) => self.render_tiles(simd, PathIntegrator::new(simd, self.world, lighting, self.photons)),
            None => self.render_tiles(simd, Whitted::new(simd, self.world)),
        }
    }
}

impl BandWork<'_> {
    fn render_tiles<S: Simd>(&self, simd: S, mut integrator: impl Integrator<S>) -> RayCounts {
        let mut guide_tracer = self.guided_end.map(|end| (GuideTracer::new(simd, self.world), end));
        let next = || {
            let (tiles, guide_tiles) = &mut *self.tiles.lock().unwrap_or_else(PoisonError::into_inner);
            Some((tiles.next()?, guide_tiles.as_mut().and_then(Tiles::next)))
        };
        while let Some((mut tile, guide_tile)) = next() {
            let guides = guide_tracer.as_mut().zip(guide_tile);
            let mut guides = guides.map(|((tracer, end), tile)| TileGuides { tracer, tile, guided_end: *end });
            for column in (0..tile.rows[0].len()).step_by(BLOCK_SIDE) {
                render_block(
                    simd,
                    self.world,
                    &mut integrator,
                    &mut tile,
                    guides.as_mut(),
                    column,
                    self.samples.clone(),
                );
            }
        }
        integrator.finish()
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
    simd: S,
    world: &World,
    integrator: &mut impl Integrator<S>,
    tile: &mut Tile,
    mut guides: Option<&mut TileGuides<S>>,
    column: usize,
    samples: Range<u32>,
) {
    let uniforms = world.uniforms;
    let lane = Uint::load_array(simd, LANE_NUMBERS);
    let width = tile.rows[0].len() - column;
    let height = tile.rows.iter().take_while(|row| !row.is_empty()).count();
    let left = tile.left + column as u32;
    let top = tile.top;
    let mut list = ViewList::default();
    if world.has_bvhs {
        let corner = [splat(simd, left as f32), splat(simd, top as f32)];
        if let Some(beam) = Beams::through_pixels(uniforms, corner, BLOCK_SIDE, Mask::splat(simd, true)).of(0) {
            list_view(simd, world, &beam, &mut list);
        }
    }

    let packets: PerPacket<_> =
        (0..PACKETS).filter(|&packet| corner(packet).0 < width && corner(packet).1 < height).collect();
    let mut sums = BlockSums::new(simd, guides.is_some());
    let mut indices = PerPacket::new();
    let mut corners = [splat(simd, 0.0); 2];
    for (index, &packet) in packets.iter().enumerate() {
        let across = corner(packet).0 as u32;
        let down = corner(packet).1 as u32;
        let x = (lane & 3) + across;
        let y = (lane >> 2) + down;
        let live = x.simd_lt(width as u32) & y.simd_lt(height as u32);
        let x = x + left;
        let y = y + top;
        for sample in samples.clone() {
            let sampler = Sampler::new(x, y, uniforms.seed, sample);
            corners[0][indices.len()] = (left + across) as f32;
            corners[1][indices.len()] = (top + down) as f32;
            let rays = camera_ray(uniforms, x, y, &sampler);
            integrator.add_packet(rays, live, sampler);
            if let Some(guides) = &mut guides {
                guides.tracer.add_packet(rays, live & Mask::splat(simd, sample < guides.guided_end), index);
            }
            indices.push(index);
            if indices.is_full() || (index + 1, sample + 1) == (packets.len(), samples.end) {
                let beams = Beams::through_pixels(uniforms, corners, PACKET_SIDE, first_lanes(simd, indices.len()));
                let culling = CameraCulling { beams, list: &list };
                integrator.trace_wave(&culling, &indices, &mut sums);
                if let Some(guides) = &mut guides {
                    guides.tracer.trace_wave(&culling);
                }
                indices.clear();
            }
        }
    }
    integrator.end_block(&mut sums);
    for (&packet, sum) in packets.iter().zip(&sums.packets) {
        let (across, down) = corner(packet);
        write_means(sum, samples.len() as f32, &mut tile.rows[down..height], column + across);
    }
    if let (Some(guides), Some(squares)) = (guides, &sums.squares) {
        for ((&packet, sum), &square) in packets.iter().zip(&guides.tracer.sums).zip(squares) {
            let (across, down) = corner(packet);
            write_guides(sum, square, samples.len() as f32, &mut guides.tile.rows[down..height], column + across);
        }
        guides.tracer.clear_sums();
    }
}

/// As [`write_means`], for the guides.
#[inline(always)]
fn write_guides<S: Simd>(
    sum: &GuideSums<S>,
    square: Float<S>,
    samples: f32,
    rows: &mut [&mut [Guides]],
    column: usize,
) {
    for (down, row) in rows.iter_mut().take(PACKET_SIDE).enumerate() {
        for (pixel, lane) in row[column..].iter_mut().take(PACKET_SIDE).zip(down * PACKET_SIDE..) {
            *pixel = Guides {
                albedo: sum.albedo.lane(lane) / samples,
                depth: sum.depth[lane] / samples,
                normal: sum.normal.lane(lane) / samples,
                mean_square: square[lane] / samples,
            };
        }
    }
}

/// Stores a packet from `column` on in the first of `rows`, as far as they reach.
#[inline(always)]
fn write_means<S: Simd>(sum: &Radiance<S>, samples: f32, rows: &mut [&mut [[f32; 4]]], column: usize) {
    let color = sum.color * samples.recip();
    let alpha = saturate(-sum.clear / samples + 1.0);
    for (row, four) in rows.iter_mut().zip(records([color.x, color.y, color.z, alpha])) {
        let pixels = &mut row[column..];
        let four: [[f32; 4]; PACKET_SIDE] = bytemuck::cast(four.to_array());
        match pixels.first_chunk_mut() {
            Some(whole) => *whole = four,
            None => pixels.copy_from_slice(&four[..pixels.len()]),
        }
    }
}
