//! Sixteen of everything: the vector types that the kernel is written in.
//!
//! Small functions are `#[inline(always)]` and large ones `#[simd]`, because only then are they compiled with the
//! instruction set that was chosen at run time.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

pub use fearless_simd::prelude::*;
pub use fearless_simd_macros::simd;
use glam::{Mat3A, Vec3, Vec4};

/// Rays in a packet.
pub const LANES: usize = 16;
/// A packet of camera rays is a square of pixels.
pub const PACKET_SIDE: usize = 4;
pub const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub type Float<S> = fearless_simd::f32x16<S>;
pub type Uint<S> = fearless_simd::u32x16<S>;
pub type Mask<S> = fearless_simd::mask32x16<S>;

/// A point, direction or colour for each lane.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd> {
    pub x: Float<S>,
    pub y: Float<S>,
    pub z: Float<S>,
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Float<S> {
    Float::splat(simd, value)
}

/// Of a number below 2³¹.
#[inline(always)]
pub fn float<S: Simd>(value: Uint<S>) -> Float<S> {
    value.cast_signed().to_float()
}

/// Rounds towards 0. A negative result wraps around.
#[inline(always)]
pub fn whole<S: Simd>(value: Float<S>) -> Uint<S> {
    value.to_int::<fearless_simd::i32x16<S>>().cast_unsigned()
}

#[inline(always)]
pub fn lane_mask<S: Simd>(simd: S, lane: usize) -> Mask<S> {
    Mask::from_bitmask(simd, 1 << lane)
}

#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    Mask::from_bitmask(simd, (1 << count) - 1)
}

/// One bit for each lane.
#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> u32 {
    mask.to_bitmask() as u32
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// The first lane. Without the barrier, the compiler keeps that lane apart from the rest wherever the value goes.
#[inline(always)]
pub fn first<S: Simd, V: SimdBase<S>>(value: V) -> V::Element {
    std::hint::black_box(value).as_slice()[0]
}

/// The square root, or 0 of a value that rounded below zero.
#[inline(always)]
pub fn safe_sqrt<S: Simd>(value: Float<S>) -> Float<S> {
    value.max(0.0).sqrt()
}

#[inline(always)]
pub fn saturate<S: Simd>(value: Float<S>) -> Float<S> {
    value.max(0.0).min(1.0)
}

/// `value` where `mask` is set, and 0 elsewhere, even if it is NaN there.
#[inline(always)]
pub fn only<S: Simd>(mask: Mask<S>, value: Float<S>) -> Float<S> {
    mask.select(value, splat(value.simd, 0.0))
}

/// `1 / value`, kept finite so that a ray along an axis gives no NaN in a slab test.
#[inline(always)]
pub fn finite_recip<S: Simd>(value: Float<S>) -> Float<S> {
    value.abs().max(1e-18).copysign(value).recip()
}

#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(x: Float<S>, highest_first: [f32; N]) -> Float<S> {
    let mut sum = splat(x.simd, highest_first[0]);
    for &coefficient in &highest_first[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// `base` to the `exponent`, for a base in (0, 1], to about one part in a million.
#[inline(always)]
pub fn power<S: Simd>(base: Float<S>, exponent: Float<S>) -> Float<S> {
    // log₂ from the series of atanh, on a mantissa in [√½, √2).
    let shifted = base.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits();
    let octave = shifted.cast_signed() >> 23;
    let mantissa = Float::from_bits(base.to_bits() - (octave.cast_unsigned() << 23));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [0.412_198_6, 0.577_078, 0.961_796_7, 2.885_39]);
    exp2(series.mul_add(ratio, octave.to_float::<Float<S>>()) * exponent)
}

/// For an exponent of at most 0.
#[inline(always)]
pub fn exp2<S: Simd>(exponent: Float<S>) -> Float<S> {
    let exponent = exponent.max(-100.0).min(0.0);
    let octave = exponent.round_ties_even();
    let terms = [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 0.055_504_11, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    Float::from_bits(polynomial(exponent - octave, terms).to_bits() + (whole(octave) << 23))
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    #[inline(always)]
    pub fn gray(value: Float<S>) -> Self {
        Self { x: value, y: value, z: value }
    }

    #[inline(always)]
    pub fn load(simd: S, axes: &[[f32; LANES]; 3]) -> Self {
        let [x, y, z] = axes;
        Self { x: Float::load_array_ref(simd, x), y: Float::load_array_ref(simd, y), z: Float::load_array_ref(simd, z) }
    }

    /// The first three numbers of each lane's record, and the fourth.
    #[inline(always)]
    pub fn from_records(simd: S, records: &[Vec4; LANES]) -> (Self, Float<S>) {
        let [x, y, z, fourth] = columns(simd, bytemuck::cast_ref(records));
        (Self { x, y, z }, fourth)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn first(self) -> Vec3 {
        Vec3::new(first(self.x), first(self.y), first(self.z))
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = value.into();
    }

    /// Of each element, over `lanes`.
    #[inline(always)]
    pub fn least(self, lanes: Mask<S>) -> Vec3 {
        let Self { x, y, z } = Self::select(lanes, self, Self::splat(self.x.simd, Vec3::INFINITY));
        Vec3::new(x.reduce_min(), y.reduce_min(), z.reduce_min())
    }

    #[inline(always)]
    pub fn greatest(self, lanes: Mask<S>) -> Vec3 {
        -(-self).least(lanes)
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, if_set: Self, if_clear: Self) -> Self {
        Self {
            x: mask.select(if_set.x, if_clear.x),
            y: mask.select(if_set.y, if_clear.y),
            z: mask.select(if_set.z, if_clear.z),
        }
    }

    /// Takes `value` in the lanes of `mask`.
    #[inline(always)]
    pub fn set(&mut self, mask: Mask<S>, value: impl IntoVector<S>) {
        *self = Self::select(mask, value.vector(self.x.simd), *self);
    }

    #[inline(always)]
    pub fn dot(self, other: impl IntoVector<S>) -> Float<S> {
        let other = other.vector(self.x.simd);
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    #[inline(always)]
    pub fn transform(self, matrix: &Mat3A) -> Self {
        let of_z = Self::gray(self.z) * Vec3::from(matrix.z_axis);
        Self::gray(self.x)
            .mul_add(Vec3::from(matrix.x_axis), Self::gray(self.y).mul_add(Vec3::from(matrix.y_axis), of_z))
    }

    /// `self · factor + addend`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: impl IntoVector<S>, addend: impl IntoVector<S>) -> Self {
        let (factor, addend) = (factor.vector(self.x.simd), addend.vector(self.x.simd));
        Self {
            x: self.x.mul_add(factor.x, addend.x),
            y: self.y.mul_add(factor.y, addend.y),
            z: self.z.mul_add(factor.z, addend.z),
        }
    }

    #[inline(always)]
    pub fn length_squared(self) -> Float<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length_squared().max(1e-37).sqrt().recip()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        Self { x: self.x.max(low.x).min(high.x), y: self.y.max(low.y).min(high.y), z: self.z.max(low.z).min(high.z) }
    }

    #[inline(always)]
    pub fn finite_recip(self) -> Self {
        Self { x: finite_recip(self.x), y: finite_recip(self.y), z: finite_recip(self.z) }
    }

    #[inline(always)]
    pub fn max_element(self) -> Float<S> {
        self.x.max(self.y).max(self.z)
    }

    #[inline(always)]
    pub fn min_element(self) -> Float<S> {
        self.x.min(self.y).min(self.z)
    }

    /// Two unit vectors square to this unit vector and to each other (Duff et al. 2017).
    #[inline(always)]
    pub fn tangents(self) -> (Self, Self) {
        // The threshold keeps the seam off the axes, where rounding would pick a different side on each back end.
        let sign = self.z.simd_lt(-0.123).select(splat(self.z.simd, -1.0), splat(self.z.simd, 1.0));
        let scale = -(sign + self.z).recip();
        let mixed = self.x * self.y * scale;
        let first = Self { x: (sign * self.x * self.x).mul_add(scale, 1.0), y: sign * mixed, z: -sign * self.x };
        (first, Self { x: mixed, y: (self.y * self.y).mul_add(scale, sign), z: -self.y })
    }
}

/// Whatever can stand on the right of a vector operation, as in WGSL.
pub trait IntoVector<S: Simd> {
    fn vector(self, simd: S) -> Vector<S>;
}

macro_rules! into_vector {
    ($($from:ty => |$value:ident, $simd:pat_param| $vector:expr;)*) => {$(
        impl<S: Simd> IntoVector<S> for $from {
            #[inline(always)]
            fn vector(self, $simd: S) -> Vector<S> {
                let $value = self;
                $vector
            }
        }
    )*};
}

into_vector! {
    Vector<S> => |value, _| value;
    Float<S> => |value, _| Vector::gray(value);
    Vec3 => |value, simd| Vector::splat(simd, value);
    f32 => |value, simd| Vector::gray(splat(simd, value));
}

macro_rules! by_element {
    ($($operation:ident $method:ident),*) => {$(
        impl<S: Simd, R: IntoVector<S>> $operation<R> for Vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: R) -> Self {
                let other = other.vector(self.x.simd);
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    )*};
}

by_element!(Add add, Sub sub, Mul mul);

impl<S: Simd, R: IntoVector<S>> AddAssign<R> for Vector<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: R) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

/// Turns sixteen records of four numbers into four vectors.
#[inline(always)]
pub fn columns<S: Simd>(simd: S, records: &[[f32; LANES]; 4]) -> [Float<S>; 4] {
    let (xz_low, yw_low) =
        Float::load_array_ref(simd, &records[0]).deinterleave(Float::load_array_ref(simd, &records[1]));
    let (xz_high, yw_high) =
        Float::load_array_ref(simd, &records[2]).deinterleave(Float::load_array_ref(simd, &records[3]));
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    [x, y, z, w]
}

/// The inverse of [`columns`]: each result holds four records.
#[inline(always)]
pub fn records<S: Simd>([x, y, z, w]: [Float<S>; 4]) -> [Float<S>; 4] {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (x.interleave(z), y.interleave(w));
    let ((first, second), (third, fourth)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    [first, second, third, fourth]
}

/// Stores four vectors as sixteen records.
#[inline(always)]
pub fn store_records<S: Simd, T: bytemuck::Pod>(columns: [Float<S>; 4], out: &mut [T; LANES]) {
    for (four, out) in records(columns).into_iter().zip(bytemuck::cast_slice_mut(out)) {
        four.store_array(out);
    }
}

#[inline(always)]
fn is_sse2<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx2().is_none();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The lesser and the greater, except that negative numbers may be in any order among themselves.
///
/// That lets them be compared as integers, which more of a processor's units can do.
#[inline(always)]
pub fn in_order<S: Simd>(a: Float<S>, b: Float<S>) -> (Float<S>, Float<S>) {
    if is_sse2(a.simd) {
        return (a.min(b), a.max(b));
    }
    let (a, b) = (a.to_bits().cast_signed(), b.to_bits().cast_signed());
    (Float::from_bits(a.min(b).cast_unsigned()), Float::from_bits(a.max(b).cast_unsigned()))
}

/// Writes the lanes of `values` that have a bit in `chosen` at the start of `out`, and anything after them.
#[inline(always)]
pub fn store_chosen<S: Simd, V: SimdBase<S>>(values: V, chosen: u32, out: &mut [V::Element]) {
    let (simd, out) = (values.token(), &mut out[..V::LEN]);
    // SSE2 has no shuffle for this, and the library's stand-in looks at every byte.
    if is_sse2(simd) {
        let mut left = chosen;
        for out in &mut out[..chosen.count_ones() as usize] {
            *out = values.as_slice()[left.trailing_zeros() as usize];
            left &= left - 1;
        }
        return;
    }
    values.compress(V::Mask::from_bitmask(simd, chosen.into())).store_slice(out);
}

/// Asks for `value` to be brought into the cache. In a large mesh, waiting for memory is most of a walk.
#[inline(always)]
pub fn prefetch<S: Simd, T>(simd: S, value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(sse: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        for offset in (0..size_of::<T>()).step_by(64) {
            line(sse, std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, value);
}
