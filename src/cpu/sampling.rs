//! The sampler. Each point is a pure function of the seed, pixel, sample number, path and dimension.

use std::f32::consts::PI;

use super::math::*;

pub const PIXEL_DIMENSION: u32 = 0;
pub const LENS_DIMENSION: u32 = 1;
pub const AO_DIMENSION: u32 = 2;
pub const SKY_DIMENSION: u32 = 3;
pub const BSDF_DIMENSION: u32 = 4;
/// A path's choice of a lobe and of a light; of going on and of photons; of meeting a surface and of a wavelength.
pub const CHOICE_DIMENSION: u32 = 8;
pub const ROULETTE_DIMENSION: u32 = 9;
pub const SURFACE_DIMENSION: u32 = 10;
/// A light's index is added to this.
pub const LIGHT_DIMENSION: u32 = 16;

/// The cosine and sine of the golden angle, 0.618034 of a turn.
const GOLDEN_TURN: [f32; 2] = [-0.737_368_9, -0.675_490_3];

/// Identifies one sample of each lane's pixel, and one ray in that sample's tree.
#[derive(Clone, Copy)]
pub struct Sampler<S: Simd> {
    pub pixel: Uint<S>,
    /// The sample's number, with its bits reversed.
    pub sample: Uint<S>,
    /// A leading 1, then a bit for each bounce: 1 for a refraction.
    pub path: u32,
}

impl<S: Simd> Sampler<S> {
    #[inline(always)]
    pub fn new(x: Uint<S>, y: Uint<S>, seed: u32, sample: u32) -> Self {
        let pixel = hash((x | y << 16) + seed.wrapping_mul(0x9e37_79b9)) ^ seed;
        Self { pixel, sample: Uint::splat(x.simd, sample.reverse_bits()), path: 1 }
    }

    /// A point in the unit square: shuffled, Owen-scrambled Sobol (Burley 2020), stratified over a pixel's samples.
    #[inline(always)]
    pub fn sample_2d(&self, dimension: u32) -> (Float<S>, Float<S>) {
        let key =
            hash(self.pixel ^ self.path.wrapping_mul(0x85eb_ca6b).wrapping_add(dimension.wrapping_mul(0xc2b2_ae35)));
        let index = scramble(self.sample, key);
        // Sobol's second dimension is Pascal's triangle modulo 2.
        let mut second = index;
        for (shift, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)] {
            second ^= (second >> shift) & mask;
        }
        (
            unit_interval(scramble(index, (key >> 11) ^ (key * 0x2c1b_3c6d))),
            unit_interval(scramble(second, (key >> 19) ^ (key * 0x297a_2d39))),
        )
    }

    #[inline(always)]
    pub fn hemisphere(&self, normal: Vector<S>, count: u32) -> Hemisphere<S> {
        Hemisphere { disk: self.disk(AO_DIMENSION, count), tangents: normal.tangents(), normal }
    }

    /// `count` points on the unit disk, one in each ring of equal area, a golden angle apart.
    #[inline(always)]
    pub fn disk(&self, dimension: u32, count: u32) -> Disk<S> {
        let (within_ring, turn) = self.sample_2d(dimension);
        let (cos, sin) = cos_sin(turn);
        Disk { ring: within_ring, cos, sin, ring_area: (count as f32).recip() }
    }
}

/// Cosine-weighted directions around a normal, by Malley's method: points of a disk, lifted onto the hemisphere.
pub struct Hemisphere<S: Simd> {
    disk: Disk<S>,
    tangents: (Vector<S>, Vector<S>),
    normal: Vector<S>,
}

impl<S: Simd> Hemisphere<S> {
    #[inline(always)]
    pub fn next_direction(&mut self) -> Vector<S> {
        let (x, y) = self.disk.next_point();
        let (u, v) = self.tangents;
        let rise = safe_sqrt(-x.mul_add(x, y * y) + 1.0);
        u.mul_add(x, v.mul_add(y, self.normal * rise))
    }
}

pub struct Disk<S: Simd> {
    ring: Float<S>,
    cos: Float<S>,
    sin: Float<S>,
    ring_area: f32,
}

impl<S: Simd> Disk<S> {
    #[inline(always)]
    pub fn next_point(&mut self) -> (Float<S>, Float<S>) {
        let radius = (self.ring * self.ring_area).sqrt();
        let point = (self.cos * radius, self.sin * radius);
        let [cos, sin] = GOLDEN_TURN;
        let turned_cos = self.cos.mul_sub(cos, self.sin * sin);
        self.sin = self.sin.mul_add(cos, self.cos * sin);
        self.cos = turned_cos;
        self.ring += 1.0;
        point
    }
}

/// Spreads a point of the unit square evenly over the directions within `1 − cos θ = height` of `axis`.
#[inline(always)]
pub fn sample_cone<S: Simd>(axis: Vector<S>, height: Float<S>, (first, turn): (Float<S>, Float<S>)) -> Vector<S> {
    let drop = first * height;
    let radius = safe_sqrt(drop * (-drop + 2.0));
    let (cos, sin) = cos_sin(turn);
    let (u, v) = axis.tangents();
    u.mul_add(cos * radius, v.mul_add(sin * radius, axis * (-drop + 1.0))).normalize()
}

#[inline(always)]
fn hash<S: Simd>(mut value: Uint<S>) -> Uint<S> {
    value = (value ^ (value >> 16)) * 0x7feb_352d;
    value = (value ^ (value >> 15)) * 0x846c_a68b;
    value ^ (value >> 16)
}

/// Owen-scrambles a fraction (Laine and Karras 2011). It takes the bits reversed, and returns them in order.
#[inline(always)]
fn scramble<S: Simd>(reversed: Uint<S>, key: Uint<S>) -> Uint<S> {
    let mut value = reversed + key;
    for factor in [0x6c50_b47c, 0xb82f_1e52, 0xc7af_e638, 0x8d22_f6e6] {
        value ^= value * factor;
    }
    value.reverse_bits()
}

#[inline(always)]
fn unit_interval<S: Simd>(fraction: Uint<S>) -> Float<S> {
    float(fraction >> 8) * (1.0 / 16_777_216.0)
}

/// The cosine and sine of an angle from 0 to 1 turn, from the Taylor series of half its offset from a half turn.
#[inline(always)]
pub fn cos_sin<S: Simd>(turn: Float<S>) -> (Float<S>, Float<S>) {
    let half = (turn - 0.5) * PI;
    let squared = half * half;
    let sin = half * polynomial(squared, [1.0 / 362_880.0, -1.0 / 5_040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let cos = polynomial(squared, [-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    (sin.mul_sub(sin, cos * cos), sin * cos * -2.0)
}
