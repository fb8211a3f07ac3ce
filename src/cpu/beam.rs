//! A cone around all the rays of a packet. Testing it against sixteen boxes or balls costs as much as testing one ray.

use glam::Vec3;

use super::simd::*;
use super::types::Rays;
use crate::pack::bvh::WideNode;
use crate::pack::layout::{FAR, Frame, Light, Sphere};

/// A cone that opens faster than this culls too little to be worth its test.
const WIDEST_SPREAD: f32 = 0.6;

/// A ball around some lanes' points.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub center: Vec3,
    pub radius: f32,
}

impl Footprint {
    /// Leaves room for rounding.
    #[inline(always)]
    pub fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius: radius + center.abs().element_sum() * 1e-6 }
    }

    /// The points of the first and last lanes, which are opposite corners of a packet.
    #[inline(always)]
    pub fn corners<S: Simd>(points: &Vector<S>, lanes: Mask<S>) -> [Vec3; 2] {
        let (first, last) = (bits(lanes).trailing_zeros() as usize, 31 - (bits(lanes) | 1).leading_zeros() as usize);
        [points.lane(first % LANES), points.lane(last % LANES)]
    }

    #[inline(always)]
    pub fn around<S: Simd>(points: &Vector<S>, lanes: Mask<S>) -> Self {
        let [first, last] = Self::corners(points, lanes);
        let center = first.midpoint(last);
        let radius = only(lanes, (*points - center).length_squared()).reduce_max().sqrt();
        Self::new(center, radius)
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

    /// Around all the camera rays of a square of pixels, whose top left corner is at `left` and `top`.
    #[inline(always)]
    pub fn through_pixels(frame: &Frame, left: u32, top: u32, side: u32) -> Option<Self> {
        let from_middle = |start: u32, size: u32| (start as f32 + (side as f32 - size as f32) * 0.5) * frame.pixel_size;
        let middle = frame.right * from_middle(left, frame.width) + frame.down * from_middle(top, frame.height);
        let (corner, blur) = (side as f32 * 0.708 * frame.pixel_size, frame.aperture / frame.focus_distance);
        if frame.orthographic != 0 {
            return Self::new(Footprint::new(frame.eye + middle, corner + frame.aperture), frame.forward, blur, FAR);
        }
        Self::new(Footprint::new(frame.eye, frame.aperture), (frame.forward + middle).normalize(), corner + blur, FAR)
    }

    /// Around every line from `start` that is at most `length` long.
    #[inline(always)]
    pub fn ball(start: Footprint, length: f32) -> Option<Self> {
        Self::new(Footprint { radius: start.radius + length, ..start }, Vec3::X, 0.0, 0.0).filter(|_| length < FAR)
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

    #[inline(always)]
    pub fn axis<S: Simd>(&self, simd: S) -> Rays<S> {
        Rays { origin: Vector::splat(simd, self.origin), direction: Vector::splat(simd, self.axis) }
    }

    /// No ray of the beam meets the ball sooner.
    #[inline(always)]
    pub fn least_distance(&self, ball: &Sphere) -> f32 {
        (ball.center - self.origin).dot(self.axis) * 0.999_999 - ball.radius - self.radius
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
