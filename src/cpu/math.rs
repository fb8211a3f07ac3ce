//! Vectors and elementary functions, for sixteen lanes at a time. It passes on all of `simd`, which it is built on.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use glam::{Mat3A, Vec3, Vec4};

pub use super::simd::*;

/// A point, direction or colour for each lane.
#[derive(Clone, Copy)]
pub struct Vector<S: Simd> {
    pub x: Float<S>,
    pub y: Float<S>,
    pub z: Float<S>,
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

#[inline(always)]
pub fn lerp<S: Simd>(from: Float<S>, to: Float<S>, share: Float<S>) -> Float<S> {
    (to - from).mul_add(share, from)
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
    exp2(log2(base) * exponent)
}

/// The logarithm of a positive number, from the series of atanh on a mantissa in [√½, √2).
#[inline(always)]
pub fn log2<S: Simd>(base: Float<S>) -> Float<S> {
    let shifted = base.to_bits() - std::f32::consts::FRAC_1_SQRT_2.to_bits();
    let octave = shifted.cast_signed() >> 23;
    let mantissa = Float::from_bits(base.to_bits() - (octave.cast_unsigned() << 23));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [0.412_198_6, 0.577_078, 0.961_796_7, 2.885_39]);
    series.mul_add(ratio, octave.to_float::<Float<S>>())
}

/// 2 to the `exponent`, which must be at most 0.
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

    /// A vector and a number from each lane's record.
    #[inline(always)]
    pub fn gather<T>(records: &Gathered<S, T>, pick: impl Fn(&T) -> (Vec3, f32)) -> (Self, Float<S>) {
        let [x, y, z, fourth] = records.read(|record| Vec4::from(pick(record)).into());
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

    /// The minimum of each component over `lanes`.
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

    /// Sets the lanes of `mask` to `value`.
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
        let factor = factor.vector(self.x.simd);
        let addend = addend.vector(self.x.simd);
        Self {
            x: self.x.mul_add(factor.x, addend.x),
            y: self.y.mul_add(factor.y, addend.y),
            z: self.z.mul_add(factor.z, addend.z),
        }
    }

    #[inline(always)]
    pub fn lerp(self, to: impl IntoVector<S>, share: impl IntoVector<S>) -> Self {
        (to.vector(self.x.simd) - self).mul_add(share, self)
    }

    #[inline(always)]
    pub fn min(self, limit: f32) -> Self {
        Self { x: self.x.min(limit), y: self.y.min(limit), z: self.z.min(limit) }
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

    /// Completes this unit vector to an orthonormal basis (Duff et al. 2017).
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
