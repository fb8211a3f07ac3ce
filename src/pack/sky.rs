//! A sky map as an environment light: its radiance, its irradiance, and a table for importance sampling.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2, Vec3A, Vec4};
use rayon::prelude::*;

use crate::data::SkyMap;

/// The finest grid of the sampling distribution.
const MOST_CELLS: UVec2 = UVec2::new(2_048, 1_024);
const FEWEST_SLOTS: usize = 65_536;
/// The irradiance table's size. Its first and last rows are the poles themselves.
const IRRADIANCE_SIZE: UVec2 = UVec2::new(64, 33);
/// The map is summed over this grid before the irradiance is taken.
const PATCHES: UVec2 = UVec2::new(64, 32);

/// An equirectangular image.
#[derive(Debug)]
pub struct Panorama {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

#[derive(Debug)]
pub struct PackedSky {
    pub source: Arc<SkyMap>,
    /// In `w`, the pdf with which `slots` samples the texel, over the image's area. It is filtered like the colour.
    pub radiance: Panorama,
    /// For each normal, the cosine-weighted mean of the sky around it.
    pub irradiance: Panorama,
    pub cells: UVec2,
    /// The inverse CDF as a table: cells as `x | y << 16`, each repeated in proportion to its probability.
    ///
    /// They follow a Hilbert curve, so that stratified samples stay stratified. It is empty for a uniform sky.
    pub slots: Vec<u32>,
}

impl PackedSky {
    pub fn new(map: &Arc<SkyMap>) -> Self {
        let size = UVec2::new(map.width, map.height);
        // Cells are square blocks of texels that tile the map exactly.
        let block = size.x.div_ceil(MOST_CELLS.x).max(size.y.div_ceil(MOST_CELLS.y));
        let block =
            (block..=size.min_element()).find(|block| size.x.is_multiple_of(*block) && size.y.is_multiple_of(*block));
        let block = block.filter(|block| size.x / block >= MOST_CELLS.x / 16).unwrap_or(1);
        let cells = size / block;
        let (irradiance, InverseCdf { slots, counts }) =
            rayon::join(|| irradiance(map), || inverse_cdf(&importance(map, cells, block), cells));

        let pdf_per_slot = counts.len() as f32 / slots.len().max(1) as f32;
        let mut texels = bytemuck::zeroed_vec(map.texels.len());
        let rows = texels.par_chunks_mut(size.x as usize).zip(map.texels.par_chunks(size.x as usize));
        rows.enumerate().for_each(|(y, (row, colors)): (_, (&mut [Vec4], _))| {
            let counts = &counts[y / block as usize * cells.x as usize..];
            for ((cell, colors), &count) in
                row.chunks_mut(block as usize).zip(colors.chunks(block as usize)).zip(counts)
            {
                cell.iter_mut()
                    .zip(colors)
                    .for_each(|(texel, color)| *texel = color.extend(count as f32 * pdf_per_slot));
            }
        });
        Self { source: Arc::clone(map), radiance: Panorama { size, texels }, irradiance, cells, slots }
    }
}

/// The solid angle of a row's texels, relative to those at the horizon.
fn sin_theta(row: u32, rows: u32) -> f32 {
    ((row as f32 + 0.5) / rows as f32 * PI).sin()
}

/// How far each cell exceeds the mean. Cosine-weighted rays cover the rest (MIS compensation; Karlík et al. 2019).
fn importance(map: &SkyMap, cells: UVec2, block: u32) -> Vec<f32> {
    let mut values = vec![0.0; cells.element_product() as usize];
    let strips = map.texels.par_chunks((map.width * block) as usize);
    values.par_chunks_mut(cells.x as usize).zip(strips).for_each(|(values, strip)| {
        for row in strip.chunks(map.width as usize) {
            for (value, cell) in values.iter_mut().zip(row.chunks(block as usize)) {
                *value = cell.iter().fold(*value, |sum, texel| sum + texel.element_sum());
            }
        }
    });

    let mut sum = 0.0;
    let mut area = 0.0;
    for (row, y) in values.chunks(cells.x as usize).zip(0..) {
        let width = f64::from(sin_theta(y, cells.y));
        sum += row.iter().copied().map(f64::from).sum::<f64>() * width;
        area += f64::from(cells.x) * width;
    }
    let threshold = (sum / area * 1.001) as f32;
    for (row, y) in values.chunks_mut(cells.x as usize).zip(0..) {
        let width = sin_theta(y, cells.y);
        row.iter_mut().for_each(|value| *value = (*value - threshold).max(0.0) * width);
    }
    values
}

struct InverseCdf {
    slots: Vec<u32>,
    /// The number of slots of each cell.
    counts: Vec<u32>,
}

/// Gives each cell its share of slots, and carries the rounding error on to the next cell.
fn inverse_cdf(importance: &[f32], cells: UVec2) -> InverseCdf {
    let mut counts = vec![0; importance.len()];
    let total: f64 = importance.iter().copied().map(f64::from).sum();
    let wanted = FEWEST_SLOTS.max(4 * importance.iter().filter(|&&value| value > 0.0).count());
    let mut slots = Vec::new();
    let mut owed = 0.5;
    let mut give = |cell: UVec2| {
        let index = (cell.y * cells.x + cell.x) as usize;
        owed += f64::from(importance[index]) / total * wanted as f64;
        counts[index] = owed as u32;
        owed -= f64::from(counts[index]);
        slots.extend(std::iter::repeat_n(cell.x | cell.y << 16, counts[index] as usize));
    };
    if total > 0.0 {
        let side = cells.max_element().next_power_of_two() as i32;
        hilbert(IVec2::ZERO, IVec2::X * side, IVec2::Y * side, cells.as_ivec2(), &mut give);
    }
    InverseCdf { slots, counts }
}

/// Visits the cells below `limit` in the square that `along` and `across` span from `corner`.
fn hilbert(corner: IVec2, along: IVec2, across: IVec2, limit: IVec2, visit: &mut impl FnMut(UVec2)) {
    let least = corner.min(corner + along + across);
    if !least.cmplt(limit).all() {
        return;
    }
    if along.abs().max_element() == 1 {
        return visit(least.as_uvec2());
    }
    let [along, across] = [along / 2, across / 2];
    hilbert(corner, across, along, limit, visit);
    hilbert(corner + across, along, across, limit, visit);
    hilbert(corner + across + along, along, across, limit, visit);
    hilbert(corner + across + along * 2, -across, -along, limit, visit);
}

/// A part of the sky as one distant light.
#[derive(Clone, Copy, Default)]
struct SkyPatch {
    /// Radiance times solid angle.
    power: Vec3A,
    /// The sum of its directions, weighted by brightness, so that a sun keeps its exact place.
    moment: Vec3A,
}

fn irradiance(map: &SkyMap) -> Panorama {
    // A tiny map is read at a finer pitch than its texels, so that every patch gets some.
    let pitch = UVec2::new(map.width, map.height) * (PATCHES.x * 2).div_ceil(map.width);
    let column = |x: u32| {
        let direction = Vec3A::from(SkyMap::direction(Vec2::new((x as f32 + 0.5) / pitch.x as f32, 0.5)));
        (direction, (x * map.width / pitch.x) as usize, (x * PATCHES.x / pitch.x) as usize)
    };
    let columns: Vec<_> = (0..pitch.x).map(column).collect();
    let mut patches = vec![SkyPatch::default(); PATCHES.element_product() as usize];
    patches.par_chunks_mut(PATCHES.x as usize).enumerate().for_each(|(row, patches)| {
        for y in row as u32 * pitch.y / PATCHES.y..(row as u32 + 1) * pitch.y / PATCHES.y {
            let (sin_polar, cos_polar) = ((y as f32 + 0.5) / pitch.y as f32 * PI).sin_cos();
            let solid_angle = sin_polar * TAU * PI / pitch.element_product() as f32;
            let texels = &map.texels[(y * map.height / pitch.y * map.width) as usize..];
            for &(direction, texel, patch) in &columns {
                let power = Vec3A::from(texels[texel]) * solid_angle;
                patches[patch].power += power;
                patches[patch].moment += (direction * sin_polar + Vec3A::Y * cos_polar) * power.element_sum();
            }
        }
    });
    patches.iter_mut().for_each(|patch| patch.moment /= patch.power.element_sum().max(f32::MIN_POSITIVE));

    let around = |index: u32| {
        let x = (index % IRRADIANCE_SIZE.x) as f32 + 0.5;
        let y = (index / IRRADIANCE_SIZE.x) as f32;
        let normal = Vec3A::from(SkyMap::direction(Vec2::new(x, y) / (IRRADIANCE_SIZE - UVec2::Y).as_vec2()));
        (patches.iter().map(|patch| patch.power * patch.moment.dot(normal).max(0.0)).sum::<Vec3A>() / PI).extend(0.0)
    };
    Panorama {
        size: IRRADIANCE_SIZE,
        texels: (0..IRRADIANCE_SIZE.element_product()).into_par_iter().map(around).collect(),
    }
}
