//! One pass of photons, sorted into hashed grids (Jensen 1996).
//!
//! A photon is copied into every cell that its light reaches, so that a shading point reads just one. Sorting, and not
//! the timing of threads, decides their order.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::layout::{PhotonGrid, PhotonLight, PhotonPlace};
use super::photon_plan::{SIZE_RATIO, SIZES};
use crate::math::Aabb;

/// Each size of photon has a grid. One more has a few wide photons, for caustics that are seen only by the light that
/// bounces off them: sharp ones would give fireflies there.
pub const GRIDS: usize = SIZES + 1;
pub const INDIRECT_GRID: usize = SIZES;
/// The kernel reads this many photons at a time, so the arrays have as many more.
const PADDING: usize = 16;
/// Between mirrors a photon lands again and again. This bounds a map at about 80 MB.
const MOST_PHOTONS: usize = 400_000;
/// On a curved surface, light reaches this share of the radius out of the photon's plane.
pub const THICKNESS: f32 = 0.25;

/// A photon as it was traced.
#[derive(Clone, Copy)]
pub struct Photon {
    pub place: PhotonPlace,
    pub light: PhotonLight,
    pub grid: u8,
}

#[derive(Debug)]
pub struct PhotonMap {
    pub pass: u32,
    pub grids: [PhotonGrid; GRIDS],
    /// The index of the first photon of each bucket of each grid, and then the number of photons.
    pub starts: Vec<u32>,
    pub places: Vec<PhotonPlace>,
    pub lights: Vec<PhotonLight>,
}

/// The size, from 0 on, of the photons in a grid.
pub const fn size_in_grid(grid: usize) -> usize {
    if grid == INDIRECT_GRID { 1 } else { grid }
}

impl PhotonMap {
    /// `radius` is that of the smallest photons.
    pub fn new(pass: u32, photons: &[Vec<Photon>], radius: f32) -> Self {
        let photons = &thinned(photons);
        let (grids, buckets) = lay_out(photons, radius);
        let entries_of = |(index, photon): (usize, &Photon)| {
            buckets_of(&grids[usize::from(photon.grid)], &photon.place)
                .map(move |bucket| u64::from(bucket) << 32 | index as u64)
        };
        let mut entries: Vec<u64> = photons.par_iter().enumerate().flat_map_iter(entries_of).collect();
        entries.par_sort_unstable();
        // Two of a photon's cells may share a bucket.
        entries.dedup();

        let mut starts = Vec::with_capacity(buckets as usize + 1);
        for (entry, index) in entries.iter().zip(0..) {
            starts.resize((entry >> 32) as usize + 1, index);
        }
        starts.resize(buckets as usize + 1, entries.len() as u32);
        let sorted = entries.par_iter().map(|&entry| photons[entry as u32 as usize]);
        let padded =
            sorted.map(|photon| (photon.place, photon.light)).chain(rayon::iter::repeat_n(Default::default(), PADDING));
        let (mut places, mut lights) = Default::default();
        padded.unzip_into_vecs(&mut places, &mut lights);
        Self { pass, grids, starts, places, lights }
    }
}

/// Keeps an even share of too many photons, and makes those brighter.
fn thinned(batches: &[Vec<Photon>]) -> Vec<Photon> {
    let stride = batches.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_PHOTONS).max(1);
    let brighter = |&photon: &Photon| Photon {
        light: PhotonLight { flux: photon.light.flux * stride as f32, ..photon.light },
        ..photon
    };
    batches.iter().flatten().step_by(stride).map(brighter).collect()
}

/// The grids, and the number of all their buckets.
fn lay_out(photons: &[Photon], radius: f32) -> ([PhotonGrid; GRIDS], u32) {
    let mut bounds = [Aabb { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY }; GRIDS];
    let mut counts = [0u32; GRIDS];
    for photon in photons {
        let grid = usize::from(photon.grid);
        bounds[grid].min = bounds[grid].min.min(photon.place.position);
        bounds[grid].max = bounds[grid].max.max(photon.place.position);
        counts[grid] += 1;
    }
    let mut grids = [PhotonGrid::default(); GRIDS];
    let mut buckets = 0;
    for index in (0..GRIDS).filter(|&index| counts[index] > 0) {
        let radius = radius * SIZE_RATIO.powi(size_in_grid(index) as i32);
        let count = counts[index].next_power_of_two();
        grids[index] = PhotonGrid {
            low: bounds[index].min - radius,
            radius,
            high: bounds[index].max + radius,
            first_bucket: buckets,
            bucket_mask: count - 1,
            padding: [0; 3],
        };
        buckets += count;
    }
    (grids, buckets)
}

/// The buckets of the cells that a photon's disk reaches.
fn buckets_of(grid: &PhotonGrid, place: &PhotonPlace) -> impl Iterator<Item = u32> + use<> {
    let [x, y, z, _] = place.normal_and_depth.to_le_bytes();
    let normal = Vec3::from([x, y, z].map(f32::from)) / 127.5 - 1.0;
    let reach = ((1.0 - normal * normal).max(Vec3::ZERO).map(f32::sqrt) + THICKNESS).min(Vec3::ONE) * 0.5;
    let in_cells = place.position * (0.5 / grid.radius);
    let first = (in_cells - reach).floor().as_ivec3().as_uvec3();
    let more = UVec3::select((in_cells + reach).floor().cmpgt((in_cells - reach).floor()), UVec3::ONE, UVec3::ZERO);
    let grid = *grid;
    let corners = (0..8).map(|corner| UVec3::new(corner & 1, corner >> 1 & 1, corner >> 2));
    corners.filter(move |corner| corner.cmple(more).all()).map(move |corner| {
        let cell = first.wrapping_add(corner).wrapping_mul(UVec3::from(CELL_FACTORS));
        let mixed = cell.x.wrapping_add(cell.y).wrapping_add(cell.z);
        grid.first_bucket + ((mixed ^ (mixed >> 15)) & grid.bucket_mask)
    })
}

/// A cell's hash starts as the sum of its coordinates times these.
pub const CELL_FACTORS: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

/// The latest map, which the next band or sample will most likely want again.
#[derive(Debug, Default)]
pub struct PhotonCache(Mutex<Option<Arc<PhotonMap>>>);

impl PhotonCache {
    /// `trace` runs outside the lock: a rayon thread that held it while it waited could pick up a job that needs it.
    pub fn get_or_trace(&self, pass: u32, trace: impl FnOnce() -> PhotonMap) -> Arc<PhotonMap> {
        let latest = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = latest().take().filter(|map| map.pass == pass);
        let map = kept.unwrap_or_else(|| Arc::new(trace()));
        *latest() = Some(Arc::clone(&map));
        map
    }
}
