//! A cone around all the rays of a packet. Testing it against sixteen boxes or balls costs as much as testing one ray.

use glam::Vec3;

use super::simd::*;
use super::types::Rays;
use crate::pack::bvh::WideNode;
use crate::pack::layout::{FAR, Light};

/// A cone that opens faster than this culls too little to be worth its test.
const WIDEST_SPREAD: f32 = 0.6;

/// A ball around some lanes' points.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub center: Vec3,
    pub radius: f32,
}

impl Footprint {
    /// The first and last lanes are opposite corners of a packet, so the point between them is near its middle.
    #[inline(always)]
    pub fn around<S: Simd>(points: &Vector<S>, lanes: Mask<S>) -> Self {
        let (first, last) = (bits(lanes).trailing_zeros() as usize, 31 - (bits(lanes) | 1).leading_zeros() as usize);
        let center = points.lane(first % LANES).midpoint(points.lane(last % LANES));
        let radius = only(lanes, (*points - center).length_squared()).reduce_max().sqrt();
        Self { center, radius: radius + center.abs().element_sum() * 1e-6 }
    }
}

/// Every point of the rays is within `radius + spread · s` of the axis, where `s` is its distance along the axis.
#[derive(Clone, Copy)]
pub struct Beam {
    origin: Vec3,
    axis: Vec3,
    radius: f32,
    spread: f32,
    length: f32,
}

impl Beam {
    #[inline(always)]
    fn new(start: Footprint, axis: Vec3, spread: f32, length: f32) -> Option<Self> {
        // A point's own distance along the axis may be less than that of the axis point it is measured from.
        let growth = (1.0 - spread).recip();
        let beam =
            Self { origin: start.center, axis, radius: start.radius * growth, spread: spread * growth + 1e-6, length };
        (spread < WIDEST_SPREAD).then_some(beam)
    }

    #[inline(always)]
    pub fn around<S: Simd>(rays: &Rays<S>, lanes: Mask<S>) -> Option<Self> {
        let directions = Footprint::around(&rays.direction, lanes);
        let length = directions.center.length();
        let spread = directions.radius + (1.0 - length).abs();
        Self::new(Footprint::around(&rays.origin, lanes), directions.center / length, spread, FAR)
    }

    /// Around every line from `start` to any point of `light`.
    #[inline(always)]
    pub fn to_light(start: Footprint, light: &Light) -> Option<Self> {
        if light.flags & Light::DIRECTIONAL != 0 {
            return Self::new(start, light.position, light.radius, FAR);
        }
        let offset = light.position - start.center;
        let length = offset.length().max(1e-18);
        let inverse = length.recip();
        Self::new(start, offset * inverse, ((light.radius - start.radius) * inverse).max(0.0), length)
    }

    /// Which of a node's boxes it may touch, and how far along its axis at the least.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, inverse_axis: Vec3, node: &WideNode) -> (Mask<S>, Float<S>) {
        let (center, half_size) = (Vector::load(simd, &node.center) - self.origin, Vector::load(simd, &node.half_size));
        let farthest = (center.dot(self.axis) + half_size.dot(self.axis.abs())).max(0.0);
        let grown = half_size + farthest.mul_add(self.spread, self.radius);
        let middle = center * inverse_axis;
        let near = grown.mul_add(-inverse_axis.abs(), middle).max_element().max(0.0);
        let far = grown.mul_add(inverse_axis.abs(), middle).min_element().min(self.length);
        (near.simd_le(far), near)
    }

    #[inline(always)]
    pub fn inverse_axis(&self) -> Vec3 {
        self.axis.abs().max(Vec3::splat(1e-18)).copysign(self.axis).recip()
    }

    /// Which balls it may touch.
    #[inline(always)]
    pub fn balls<S: Simd>(&self, centers: Vector<S>, radii: Float<S>) -> Mask<S> {
        let offset = centers - self.origin;
        let along = offset.dot(self.axis);
        let reach = (along + radii).max(0.0).mul_add(self.spread, radii + self.radius);
        let aside = Vector::gray(-along.max(0.0).min(self.length)).mul_add(self.axis, offset);
        aside.length_squared().simd_le(reach * reach)
    }
}
