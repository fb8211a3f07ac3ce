//! Samples a direction to one emitter: a sphere evenly by solid angle, and any other shape evenly by area.

use std::f32::consts::TAU;

use crate::cpu::math::*;
use crate::cpu::sampling::{cos_sin, sample_cone};
use crate::cpu::types::Rays;
use crate::pack::lighting::layout::Emitter;

/// An emitter's shape in each lane. `Emitter` has the meaning of the fields.
pub struct EmitterShapes<S: Simd> {
    origin: Vector<S>,
    kind: Uint<S>,
    a: Vector<S>,
    radius: Float<S>,
    b: Vector<S>,
    area: Float<S>,
    normal: Vector<S>,
    pub source: Uint<S>,
}

pub struct ShapeSample<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Float<S>,
    /// Where it is on a flat shape, as multiples of `a` and `b`.
    pub along_a: Float<S>,
    pub along_b: Float<S>,
}

impl<S: Simd> EmitterShapes<S> {
    #[inline(always)]
    pub fn gather(emitters: &[Emitter], indices: Uint<S>, lanes: Mask<S>) -> Self {
        let emitters = Gathered::new(indices, lanes, |index| &emitters[index as usize]);
        let (origin, kind) = Vector::gather(&emitters, |own| (own.origin, f32::from_bits(own.kind)));
        let (a, radius) = Vector::gather(&emitters, |own| (own.a, own.radius));
        let (b, area) = Vector::gather(&emitters, |own| (own.b, own.area));
        let (normal, source) = Vector::gather(&emitters, |own| (own.normal, f32::from_bits(own.source)));
        Self { origin, kind: kind.to_bits(), a, radius, b, area, normal, source: source.to_bits() }
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> Mask<S> {
        (self.kind & flag).simd_ne(0)
    }

    #[inline(always)]
    fn is(&self, shape: u32) -> Mask<S> {
        (self.kind & Emitter::SHAPE_BITS).simd_eq(shape)
    }

    /// Whether it is a sphere that has no size, or that holds `from`. Its sample is then its centre.
    #[inline(always)]
    pub fn is_point_from(&self, from: Vector<S>) -> Mask<S> {
        self.is(Emitter::SPHERE) & self.cap_height(from).simd_eq(0.0)
    }

    /// `1 − cos θ` of the cone around a sphere, or 0 from inside it.
    #[inline(always)]
    fn cap_height(&self, from: Vector<S>) -> Float<S> {
        let sin_squared = self.radius * self.radius / (self.origin - from).length_squared().max(1e-36);
        only(sin_squared.simd_lt(1.0), sin_squared / (safe_sqrt(-sin_squared + 1.0) + 1.0))
    }

    #[inline(always)]
    pub fn sample(&self, from: Vector<S>, point: (Float<S>, Float<S>)) -> ShapeSample<S> {
        let spheres = self.is(Emitter::SPHERE);
        let tubes = self.is(Emitter::TUBE);
        let (along_a, along_b) = self.flat_coordinates(point);
        let mut offset = self.flat_point(along_a, along_b) - from;
        if tubes.any_true() {
            offset.set(tubes, self.tube_point(from, point) - from);
        }
        let mut distance = offset.length_squared().max(1e-36).sqrt();
        let mut direction = offset * distance.recip();

        // A sphere has no edges, so its offset leads to its centre.
        let height = self.cap_height(from);
        let sized = spheres & height.simd_gt(0.0);
        if sized.any_true() {
            let within = sample_cone(direction, height, point);
            let middle = offset.dot(within);
            let half_chord = safe_sqrt(self.radius * self.radius - within.mul_add(-middle, offset).length_squared());
            direction.set(sized, within);
            distance = sized.select(middle - half_chord, distance);
        }
        ShapeSample { direction, distance, along_a, along_b }
    }

    /// The pdf, per solid angle, of a direction that meets the shape at `distance`. It is 0 on a side that is not
    /// sampled.
    #[inline(always)]
    pub fn pdf(&self, from: Vector<S>, direction: Vector<S>, distance: Float<S>) -> Float<S> {
        let cos = -direction.dot(self.normal);
        let mut seen_area = self.has(Emitter::TWO_SIDED).select(cos.abs(), cos) * self.area;
        let tubes = self.is(Emitter::TUBE);
        if tubes.any_true() {
            let outward = self.across_axis(direction.mul_add(distance, from));
            seen_area = tubes.select(-direction.dot(outward) * self.area * 0.5, seen_area);
        }
        let solid_angle =
            self.is(Emitter::SPHERE).select(self.cap_height(from) * TAU, seen_area / (distance * distance));
        only(solid_angle.simd_gt(1e-18), solid_angle.recip())
    }

    /// Spreads a point of the unit square evenly over a flat shape.
    #[inline(always)]
    pub fn flat_coordinates(&self, (first, second): (Float<S>, Float<S>)) -> (Float<S>, Float<S>) {
        let root = first.sqrt();
        let triangles = self.is(Emitter::TRIANGLE);
        let mut along_a = triangles.select(root * second, first.mul_sub(2.0, 1.0));
        let mut along_b = triangles.select(root - along_a, second.mul_sub(2.0, 1.0));
        let ellipses = self.is(Emitter::ELLIPSE);
        if ellipses.any_true() {
            let (cos, sin) = cos_sin(second);
            along_a = ellipses.select(root * cos, along_a);
            along_b = ellipses.select(root * sin, along_b);
        }
        (along_a, along_b)
    }

    #[inline(always)]
    pub fn flat_point(&self, along_a: Float<S>, along_b: Float<S>) -> Vector<S> {
        self.a.mul_add(along_a, self.b.mul_add(along_b, self.origin))
    }

    /// A point on the half of a tube that is turned towards `from`.
    #[inline(always)]
    fn tube_point(&self, from: Vector<S>, (first, second): (Float<S>, Float<S>)) -> Vector<S> {
        let towards = self.across_axis(from);
        let (aside, ahead) = cos_sin(second * 0.5);
        let outward = towards.mul_add(ahead, self.a.normalize().cross(towards) * aside);
        outward.mul_add(self.radius, self.a.mul_add(first.mul_sub(2.0, 1.0), self.origin))
    }

    /// The unit vector from a tube's axis towards a point.
    #[inline(always)]
    fn across_axis(&self, point: Vector<S>) -> Vector<S> {
        let axis = self.a.normalize();
        let offset = point - self.origin;
        axis.mul_add(-offset.dot(axis), offset).normalize()
    }
}

/// The lanes that meet the side of a light that shines, and how far along their rays.
#[inline(always)]
pub fn meet_light<S: Simd>(emitter: &Emitter, rays: &Rays<S>) -> (Mask<S>, Float<S>) {
    let offset = rays.origin - emitter.origin;
    if emitter.shape() == Emitter::SPHERE {
        let middle = -offset.dot(rays.direction);
        let half_chord_squared =
            -rays.direction.mul_add(middle, offset).length_squared() + emitter.radius * emitter.radius;
        let distance = middle - safe_sqrt(half_chord_squared);
        return (half_chord_squared.simd_gt(0.0) & distance.simd_gt(0.0), distance);
    }
    let approach = -rays.direction.dot(emitter.normal);
    let distance = offset.dot(emitter.normal) * finite_recip(approach);
    let within = rays.direction.mul_add(distance, offset);
    let along_a = within.dot(emitter.a / emitter.a.length_squared()).abs();
    let along_b = within.dot(emitter.b / emitter.b.length_squared()).abs();
    let reach = if emitter.shape() == Emitter::ELLIPSE {
        along_a.mul_add(along_a, along_b * along_b)
    } else {
        along_a.max(along_b)
    };
    (approach.simd_gt(0.0) & distance.simd_gt(0.0) & reach.simd_le(1.0), distance)
}
