//! The sky in a direction, and where a map of it is bright.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use glam::Vec4;

use crate::cpu::sampling::cos_sin;
use crate::cpu::simd::*;
use crate::cpu::types::World;
use crate::pack::layout::Uniforms;
use crate::pack::sky::{PackedSky, Panorama};

pub struct SkySample<S: Simd> {
    pub color: Vector<S>,
    /// The density, over directions, with which a map's bright places are sampled.
    pub density: Float<S>,
}

#[inline(always)]
pub fn sky<S: Simd>(world: &World, direction: Vector<S>, lanes: Mask<S>) -> SkySample<S> {
    let (uniforms, simd) = (world.uniforms, direction.x.simd);
    match world.sky {
        Some(map) => mapped_sky(simd, uniforms, map, direction, lanes),
        None => {
            let color = Vector::gray(direction.dot(uniforms.sky_up)).mul_add(uniforms.sky_rise, uniforms.sky_level);
            SkySample { color, density: splat(simd, 0.0) }
        }
    }
}

#[simd]
fn mapped_sky<S: Simd>(
    _: S,
    uniforms: &Uniforms,
    map: &PackedSky,
    direction: Vector<S>,
    lanes: Mask<S>,
) -> SkySample<S> {
    let (u, v, level) = panorama_place(uniforms, direction);
    let (color, density) = filter(&map.radiance, u, v * map.radiance.size.y as f32 - 0.5, lanes);
    SkySample { color: color * uniforms.sky_intensity, density: density / (level.max(1e-6) * (2.0 * PI * PI)) }
}

/// Where a direction is in a map, from 0 to 1 across and down, and the sine of its angle from the zenith.
#[inline(always)]
fn panorama_place<S: Simd>(uniforms: &Uniforms, direction: Vector<S>) -> (Float<S>, Float<S>, Float<S>) {
    let (x, y, z) = (
        direction.dot(uniforms.sky_up.cross(uniforms.sky_front)),
        direction.dot(uniforms.sky_up),
        direction.dot(uniforms.sky_front),
    );
    let level = x.mul_add(x, z * z).sqrt();
    (arc_tangent(x, -z).mul_add(0.5 * FRAC_1_PI, 0.5), arc_tangent(level, y) * FRAC_1_PI, level)
}

/// The angle of `(x, y)`, to 1e-7 (Abramowitz and Stegun 4.4.49).
#[inline(always)]
fn arc_tangent<S: Simd>(y: Float<S>, x: Float<S>) -> Float<S> {
    let ratio = y.abs().min(x.abs()) / y.abs().max(x.abs()).max(1e-30);
    let terms = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    let mut angle = ratio * polynomial(ratio * ratio, terms);
    angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

/// The colour and the fourth channel between the four texels around `u` and a fractional `row`.
#[inline(always)]
fn filter<S: Simd>(image: &Panorama, u: Float<S>, row: Float<S>, lanes: Mask<S>) -> (Vector<S>, Float<S>) {
    let (width, height) = (image.size.x, image.size.y);
    let (column, row) = (u.mul_add(width as f32, 0.5), row.max(0.0).min(height as f32 - 1.0));
    let (across, down) = (column - column.floor(), row - row.floor());
    let (second, top) = (whole(column).min(width), whole(row).min(height - 1));
    let left = second.simd_eq(0).select(Uint::splat(u.simd, width - 1), second - 1);
    let right = second.simd_eq(width).select(Uint::splat(u.simd, 0), second);
    let (top, bottom) = (top * width, (top + 1).min(height - 1) * width);
    let corners = [top + left, top + right, bottom + left, bottom + right];

    let mut found = [Vec4::ZERO; LANES];
    for lane in ones(bits(lanes)) {
        let texel = |indices: &Uint<S>| image.texels[indices[lane] as usize];
        let (upper, lower) = (
            texel(&corners[0]).lerp(texel(&corners[1]), across[lane]),
            texel(&corners[2]).lerp(texel(&corners[3]), across[lane]),
        );
        found[lane] = upper.lerp(lower, down[lane]);
    }
    Vector::from_records(u.simd, &found)
}

/// The cosine-weighted mean of a map around each normal.
#[inline(always)]
pub fn irradiance<S: Simd>(uniforms: &Uniforms, map: &PackedSky, normal: Vector<S>, lanes: Mask<S>) -> Vector<S> {
    let (across, down, _) = panorama_place(uniforms, normal);
    filter(&map.irradiance, across, down * (map.irradiance.size.y - 1) as f32, lanes).0 * uniforms.sky_intensity
}

/// A place along a cell of `block` texels, drawn from the tents over which filtering spreads their light. All rays to
/// a sun then weigh the same, without which the share that gets through would be biased.
#[inline(always)]
fn spread_as_filtered<S: Simd>(even: Float<S>, block: f32) -> Float<S> {
    let texel = (even * block).floor();
    let side = (even * block - texel) * 2.0 - 1.0;
    (texel + 0.5 + (-safe_sqrt(-side.abs() + 1.0) + 1.0).copysign(side)) / block
}

/// One of `count` directions that are spread evenly over the map's slots.
#[inline(always)]
pub fn bright_place<S: Simd>(
    uniforms: &Uniforms,
    map: &PackedSky,
    (first, second): (Float<S>, Float<S>),
    index: u32,
    count: u32,
) -> Vector<S> {
    let block = (map.radiance.size.x / map.cells.x) as f32;
    let slot = whole((first + index as f32) * (map.slots.len() as f32 / count as f32)).min(map.slots.len() as u32 - 1);
    let mut cell = Uint::splat(first.simd, 0);
    for lane in 0..LANES {
        cell[lane] = map.slots[slot[lane] as usize];
    }
    let (within_x, within_y) = ((second + index as f32 * 0.618_034).fract(), (second * 4_096.0).fract());
    let turn = (float(cell & 0xffff) + spread_as_filtered(within_x, block)) / map.cells.x as f32;
    let (ahead, sideways) = cos_sin(turn - turn.floor());
    let (up, level) =
        cos_sin((float(cell >> 16) + spread_as_filtered(within_y, block)).abs() * (0.5 / map.cells.y as f32));
    let level_part =
        Vector::gray(ahead) * uniforms.sky_front - Vector::gray(sideways) * uniforms.sky_up.cross(uniforms.sky_front);
    level_part.mul_add(level, Vector::gray(up) * uniforms.sky_up).normalize()
}
