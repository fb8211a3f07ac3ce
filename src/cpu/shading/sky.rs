//! The environment emitter: a gradient, or an equirectangular map with importance sampling and a table of irradiance.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use glam::Vec4;

use crate::cpu::math::*;
use crate::cpu::sampling::cos_sin;
use crate::cpu::types::World;
use crate::pack::layout::Uniforms;
use crate::pack::sky::{PackedSky, Panorama};

pub struct SkySample<S: Simd> {
    pub radiance: Vector<S>,
    /// The pdf, per solid angle, with which `sample_sky_map` gives this direction. It is 0 without a map.
    pub pdf: Float<S>,
}

#[inline(always)]
pub fn eval_sky<S: Simd>(world: &World, direction: Vector<S>, lanes: Mask<S>) -> SkySample<S> {
    let uniforms = world.uniforms;
    let simd = direction.x.simd;
    match world.sky {
        Some(map) => mapped_sky(simd, uniforms, map, direction, lanes),
        None => {
            let radiance = Vector::gray(direction.dot(uniforms.sky_up)).mul_add(uniforms.sky_rise, uniforms.sky_level);
            SkySample { radiance, pdf: splat(simd, 0.0) }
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
    let (u, v, level) = map_coordinates(uniforms, direction);
    let (radiance, pdf) = filter(&map.radiance, u, v * map.radiance.size.y as f32 - 0.5, lanes);
    SkySample { radiance: radiance * uniforms.sky_intensity, pdf: pdf / (level.max(1e-6) * (2.0 * PI * PI)) }
}

/// Where a direction is in a map, from 0 to 1 across and down, and the sine of its angle from the zenith.
#[inline(always)]
fn map_coordinates<S: Simd>(uniforms: &Uniforms, direction: Vector<S>) -> (Float<S>, Float<S>, Float<S>) {
    let x = direction.dot(uniforms.sky_up.cross(uniforms.sky_front));
    let y = direction.dot(uniforms.sky_up);
    let z = direction.dot(uniforms.sky_front);
    let level = x.mul_add(x, z * z).sqrt();
    (arc_tangent(x, -z).mul_add(0.5 * FRAC_1_PI, 0.5), arc_tangent(level, y) * FRAC_1_PI, level)
}

/// The angle of `(x, y)`, to 1e-7 (Abramowitz and Stegun 4.4.49).
#[inline(always)]
pub fn arc_tangent<S: Simd>(y: Float<S>, x: Float<S>) -> Float<S> {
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
    let width = image.size.x;
    let height = image.size.y;
    let column = u.mul_add(width as f32, 0.5);
    let row = row.max(0.0).min(height as f32 - 1.0);
    let across = column - column.floor();
    let down = row - row.floor();
    let second = whole(column).min(width);
    let top = whole(row).min(height - 1);
    let left = second.simd_eq(0).select(Uint::splat(u.simd, width - 1), second - 1);
    let right = second.simd_eq(width).select(Uint::splat(u.simd, 0), second);
    let bottom = (top + 1).min(height - 1) * width;
    let top = top * width;
    let corners = [top + left, top + right, bottom + left, bottom + right];

    let mut found = [Vec4::ZERO; LANES];
    for lane in ones(bits(lanes)) {
        let texel = |indices: &Uint<S>| image.texels[indices[lane] as usize];
        let upper = texel(&corners[0]).lerp(texel(&corners[1]), across[lane]);
        let lower = texel(&corners[2]).lerp(texel(&corners[3]), across[lane]);
        found[lane] = upper.lerp(lower, down[lane]);
    }
    Vector::from_records(u.simd, &found)
}

/// The cosine-weighted mean of a map around each normal, which is the irradiance over π.
#[inline(always)]
pub fn irradiance<S: Simd>(uniforms: &Uniforms, map: &PackedSky, normal: Vector<S>, lanes: Mask<S>) -> Vector<S> {
    let (across, down, _) = map_coordinates(uniforms, normal);
    filter(&map.irradiance, across, down * (map.irradiance.size.y - 1) as f32, lanes).0 * uniforms.sky_intensity
}

/// A position along a cell of `block` texels, drawn from the tent filters that spread their radiance. All samples of a
/// sun then have the same weight. Otherwise the ratio estimator would be biased.
#[inline(always)]
fn spread_as_filtered<S: Simd>(even: Float<S>, block: f32) -> Float<S> {
    let texel = (even * block).floor();
    let side = (even * block - texel) * 2.0 - 1.0;
    (texel + 0.5 + (-safe_sqrt(-side.abs() + 1.0) + 1.0).copysign(side)) / block
}

/// Importance-samples the map: gives direction `index` of `count`, stratified over its slots. Each slot names a cell of
/// the map, and brighter cells have more slots.
#[inline(always)]
pub fn sample_sky_map<S: Simd>(
    uniforms: &Uniforms,
    map: &PackedSky,
    point: (Float<S>, Float<S>),
    index: u32,
    count: u32,
) -> Vector<S> {
    let (first, second) = point;
    let block = (map.radiance.size.x / map.cells.x) as f32;
    let slot = whole((first + index as f32) * (map.slots.len() as f32 / count as f32)).min(map.slots.len() as u32 - 1);
    let mut cell = Uint::splat(first.simd, 0);
    for lane in 0..LANES {
        cell[lane] = map.slots[slot[lane] as usize];
    }
    let within_x = (second + index as f32 * 0.618_034).fract();
    let within_y = (second * 4_096.0).fract();
    let turn = (float(cell & 0xffff) + spread_as_filtered(within_x, block)) / map.cells.x as f32;
    let (ahead, sideways) = cos_sin(turn - turn.floor());
    let (up, level) =
        cos_sin((float(cell >> 16) + spread_as_filtered(within_y, block)).abs() * (0.5 / map.cells.y as f32));
    let level_part =
        Vector::gray(ahead) * uniforms.sky_front - Vector::gray(sideways) * uniforms.sky_up.cross(uniforms.sky_front);
    level_part.mul_add(level, Vector::gray(up) * uniforms.sky_up).normalize()
}
