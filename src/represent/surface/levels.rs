//! The levels and colours of isosurfaces that a scene leaves open.

use crate::data::Grid;
use crate::math::Color;
use crate::scene::Isosurface;

/// About this many of a grid's values decide its level.
const SAMPLED_VALUES: usize = 200_000;
/// A field has two signs if the lesser holds this share of its absolute sum.
const MINOR_SIGN_SHARE: f64 = 0.05;
const DENSITY: Enclosure = Enclosure { power: 1, share: 0.8 };
const ORBITAL: Enclosure = Enclosure { power: 2, share: 0.92 };
/// Squares give the noise of a measured map little weight.
const MAP: Enclosure = Enclosure { power: 2, share: 0.8 };
/// A surface encloses no more than this share of the points, since a crystal's density is spread all through its cell.
const MOST_ENCLOSED_POINTS: f64 = 0.12;
/// Atoms show through a surface of this opacity.
const OPACITY_OVER_ATOMS: f32 = 0.72;

const POSITIVE: [u8; 3] = [0x3f, 0x8c, 0xe8];
const NEGATIVE: [u8; 3] = [0xf5, 0x9a, 0x23];

/// An automatic surface encloses this `share` of the sum of the values' powers.
#[derive(Clone, Copy)]
struct Enclosure {
    power: i32,
    share: f64,
}

/// The surfaces that an entry stands for, each with its level and colour. A constant grid has none.
pub(crate) fn completed(entry: &Isosurface, grid: &Grid) -> Vec<Isosurface> {
    let levels = entry.level.map_or_else(|| automatic_levels(grid), |level| vec![level]);
    let complete = |level: f64| {
        let by_sign = Color::from_srgb8(if level < 0.0 { NEGATIVE } else { POSITIVE });
        Isosurface { level: Some(level), color: entry.color.or(Some(by_sign)), ..entry.clone() }
    };
    levels.into_iter().map(complete).collect()
}

/// The entry of a model that has a volume and lists no isosurfaces.
pub(crate) fn default_entry(has_atoms: bool) -> Isosurface {
    Isosurface { opacity: has_atoms.then_some(OPACITY_OVER_ATOMS), ..Isosurface::default() }
}

fn automatic_levels(grid: &Grid) -> Vec<f64> {
    let [least, greatest] = grid.range().map(f64::from);
    // A stride that shares a factor with a side would visit only some of the planes.
    let is_coprime = |stride: &usize| {
        grid.shape().iter().all(|&side| (2..=*stride).all(|it| !side.is_multiple_of(it) || !stride.is_multiple_of(it)))
    };
    let stride = (grid.values().len() / SAMPLED_VALUES + 1..).find(is_coprime).unwrap_or(1);
    let sample = grid.values().iter().step_by(stride).filter(|value| !value.is_nan());
    let mut sample = Vec::from_iter(sample.map(|&value| f64::from(value)));
    if sample.is_empty() || least == greatest {
        return Vec::new();
    }
    let positive: f64 = sample.iter().map(|value| value.max(0.0)).sum();
    let negative: f64 = sample.iter().map(|value| (-value).max(0.0)).sum();
    if grid.is_measured {
        let middle = sample.len() / 2;
        let background = *sample.select_nth_unstable_by(middle, f64::total_cmp).1;
        let heights = sample.iter().map(|value| value.max(background));
        return vec![enclosing_level(heights, MAP, [background, greatest])];
    }
    let peak = greatest.max(-least);
    let has_two_signs = positive.min(negative) > MINOR_SIGN_SHARE * (positive + negative);
    let enclosure = if has_two_signs { ORBITAL } else { DENSITY };
    let nearest_to_zero = 0f64.clamp(least, greatest).abs();
    let level = enclosing_level(sample.iter().map(|value| value.abs()), enclosure, [nearest_to_zero, peak]);
    [level, -level].into_iter().filter(|&level| least < level && level < greatest).collect()
}

/// A level between `floor` and `peak`, in few digits, that encloses a share of what stands above the floor.
fn enclosing_level(values: impl Iterator<Item = f64>, enclosure: Enclosure, [floor, peak]: [f64; 2]) -> f64 {
    let level = floor + enclosing_height(values.map(|value| value - floor), enclosure, peak - floor);
    let tolerance = 0.05 * (peak - level).min(level - floor);
    let mut rounded = (1..9).filter_map(|decimals| format!("{level:.decimals$e}").parse::<f64>().ok());
    rounded.find(|rounded| (rounded - level).abs() <= tolerance).unwrap_or(level)
}

/// The height above which lies a share of the sum of the heights' powers. It is between 0 and `peak`.
fn enclosing_height(heights: impl Iterator<Item = f64>, Enclosure { power, share }: Enclosure, peak: f64) -> f64 {
    let mut heights = Vec::from_iter(heights);
    heights.sort_unstable_by(|a, b| b.total_cmp(a));
    let mut left = share * heights.iter().map(|height| height.powi(power)).sum::<f64>();
    let most = (heights.len() as f64 * MOST_ENCLOSED_POINTS) as usize;
    let is_last = |height: &f64| {
        left -= height.powi(power);
        left <= 0.0
    };
    let height = heights[heights[..most].iter().position(is_last).unwrap_or(most)];
    if 0.0 < height && height < peak {
        return height;
    }
    // The field has a flat top, as a mask does.
    (peak + heights.into_iter().find(|&height| height < peak).unwrap_or(0.0)) / 2.0
}
