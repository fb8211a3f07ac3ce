//! A beam is a truncated cone around all the rays of a packet. Testing one beam against sixteen boxes or spheres, or a
//! wave's sixteen beams against one sphere, costs as much as one packet's test.

use glam::Vec3;

use crate::cpu::camera::in_picture_plane;
use crate::cpu::math::*;
use crate::cpu::types::Rays;
use crate::pack::bvh::Bvh16Node;
use crate::pack::layout::{FAR, PackedLight, PackedShape, Sphere, Uniforms};

/// A beam that widens faster than this culls too little to be worth its test.
const WIDEST_SPREAD: f32 = 0.6;

/// In each lane, a bounding sphere of one packet's points.
#[derive(Clone, Copy)]
pub struct PacketBounds<S: Simd> {
    pub center: Vector<S>,
    radius: Float<S>,
    /// The lanes that have a packet.
    used: Mask<S>,
}

impl<S: Simd> PacketBounds<S> {
    /// Pads the radii for rounding error.
    #[inline(always)]
    pub fn new(center: Vector<S>, radius: Float<S>, used: Mask<S>) -> Self {
        Self { center, radius: center.abs().dot(1e-6) + radius, used }
    }

    #[inline(always)]
    pub fn around<'a>(simd: S, packets: impl Iterator<Item = (&'a Vector<S>, Mask<S>)>) -> Self {
        let mut centers = Vector::splat(simd, Vec3::ZERO);
        let mut radii_squared = splat(simd, 0.0);
        let mut used = 0;
        for (packet, (points, lanes)) in packets.enumerate() {
            // The first and last lanes are opposite corners of a packet.
            let first = bits(lanes).trailing_zeros() as usize;
            let last = (bits(lanes) | 1).ilog2() as usize;
            let center = (Vector::splat(simd, points.lane(first % LANES)) + points.lane(last % LANES)) * 0.5;
            let farthest = only(lanes, (*points - center).length_squared()).reduce_max();
            let lane = lane_mask(simd, packet);
            centers.set(lane, center);
            radii_squared = lane.select(splat(simd, farthest), radii_squared);
            used |= 1 << packet;
        }
        Self::new(centers, radii_squared.sqrt(), Mask::from_bitmask(simd, used))
    }

    /// The packets that are not wholly beyond a light's range or outside its cone.
    #[inline(always)]
    pub fn reached_by(&self, light: &PackedLight) -> Mask<S> {
        if light.flags & (PackedLight::FADES | PackedLight::SPOT | PackedLight::AREA) == 0 {
            return self.used;
        }
        let offset = self.center - light.position;
        let distance = offset.length_squared().sqrt();
        let radius = distance.mul_add(1e-3, self.radius);
        if light.flags & PackedLight::AREA != 0 {
            let is_in_range = ((distance - radius - light.radius) * light.inverse_range).simd_le(1.0);
            return self.used & is_in_range & (offset.dot(light.axis) + radius).simd_gt(0.0);
        }
        let mut reached = self.used & ((distance - radius) * light.inverse_range).simd_le(1.0);
        if light.flags & PackedLight::SPOT != 0 {
            let along = offset.dot(light.axis);
            let sin = (1.0 - light.cos_outer * light.cos_outer).max(0.0).sqrt();
            let aside = Vector::gray(-along).mul_add(light.axis, offset).length_squared().sqrt();
            reached &= aside.mul_sub(light.cos_outer, along * sin).simd_le(radius);
        }
        reached
    }

    /// One bounding sphere of them all, in every lane.
    #[inline(always)]
    pub fn union(&self) -> Self {
        let simd = self.radius.simd;
        let center = Vector::splat(simd, self.center.least(self.used).midpoint(self.center.greatest(self.used)));
        let radius = only(self.used, (self.center - center).length_squared().sqrt() + self.radius).reduce_max();
        Self::new(center, splat(simd, radius), self.used)
    }
}

/// In each lane, the [`Beam`] of one packet.
#[derive(Clone, Copy)]
pub struct Beams<S: Simd> {
    origin: Vector<S>,
    axis: Vector<S>,
    radius: Float<S>,
    spread: Float<S>,
    length: Float<S>,
    /// The lanes that have a packet, and those of them whose beam is narrow enough to be of use.
    pub used: Mask<S>,
    narrow: Mask<S>,
}

impl<S: Simd> Beams<S> {
    #[inline(always)]
    fn new(start: &PacketBounds<S>, axis: Vector<S>, spread: Float<S>, length: Float<S>) -> Self {
        // A point's own distance along the axis may be less than that of the axis point it is measured from.
        let growth = (-spread + 1.0).recip();
        let narrow = start.used & spread.simd_lt(WIDEST_SPREAD);
        let radius = start.radius * growth;
        let spread = spread.mul_add(growth, 1e-6);
        Self { origin: start.center, axis, radius, spread, length, used: start.used, narrow }
    }

    #[inline(always)]
    pub fn around<'a>(simd: S, packets: impl Iterator<Item = (&'a Rays<S>, Mask<S>)> + Clone) -> Self {
        let origins = PacketBounds::around(simd, packets.clone().map(|(rays, lanes)| (&rays.origin, lanes)));
        let directions = PacketBounds::around(simd, packets.map(|(rays, lanes)| (&rays.direction, lanes)));
        let length = directions.center.length_squared().sqrt();
        let spread = directions.radius + (length - 1.0).abs();
        Self::new(&origins, directions.center * length.recip(), spread, splat(simd, FAR))
    }

    /// Bounds all the camera rays of squares of pixels, given their top left corners.
    #[inline(always)]
    pub fn through_pixels(uniforms: &Uniforms, [left, top]: [Float<S>; 2], side: usize, used: Mask<S>) -> Self {
        let simd = left.simd;
        let side = side as f32;
        let across = (left + (side - uniforms.width as f32) * 0.5) * uniforms.pixel_size;
        let downward = (top + (side - uniforms.height as f32) * 0.5) * uniforms.pixel_size;
        let middle = in_picture_plane(uniforms, across, downward);
        let corner = side * 0.708 * uniforms.pixel_size;
        let blur = uniforms.aperture / uniforms.focus_distance;
        let (start, radius, axis, spread) = if uniforms.orthographic != 0 {
            let center = uniforms.eye + uniforms.forward * uniforms.near;
            (middle + center, corner + uniforms.aperture, Vector::splat(simd, uniforms.forward), blur)
        } else {
            let ahead = middle + uniforms.forward;
            (ahead * uniforms.near + uniforms.eye, uniforms.aperture, ahead.normalize(), corner + blur)
        };
        // The rays have spread already where they start, on the near clipping plane.
        let radius = radius + spread * uniforms.near;
        Self::new(&PacketBounds::new(start, splat(simd, radius), used), axis, splat(simd, spread), splat(simd, FAR))
    }

    /// Bounds every segment from `start` to any point of `light`.
    #[inline(always)]
    pub fn to_light(start: &PacketBounds<S>, light: &PackedLight) -> Self {
        let simd = start.radius.simd;
        let position = Vector::splat(simd, light.position);
        if light.flags & PackedLight::DIRECTIONAL != 0 {
            return Self::new(start, position, splat(simd, light.radius), splat(simd, FAR));
        }
        let offset = position - start.center;
        let length = offset.length_squared().sqrt().max(1e-18);
        let inverse = length.recip();
        Self::new(start, offset * inverse, ((-start.radius + light.radius) * inverse).max(0.0), length)
    }

    /// One packet's beam, unless it is too wide.
    #[inline(always)]
    pub fn of(&self, packet: usize) -> Option<Beam> {
        let packet = packet % LANES;
        (bits(self.narrow) >> packet & 1 != 0).then_some(Beam {
            origin: self.origin.lane(packet),
            axis: self.axis.lane(packet),
            radius: self.radius[packet],
            spread: self.spread[packet],
            length: self.length[packet],
        })
    }

    /// The packets that may touch a sphere.
    #[inline(always)]
    pub fn touch(&self, bounds: &Sphere) -> Mask<S> {
        let simd = self.radius.simd;
        self.used & (self.overlap(Vector::splat(simd, bounds.center), splat(simd, bounds.radius)) | !self.narrow)
    }

    #[inline(always)]
    fn overlap(&self, centers: Vector<S>, radii: Float<S>) -> Mask<S> {
        let offset = centers - self.origin;
        let along = offset.dot(self.axis);
        let reach = (along + radii).max(0.0).mul_add(self.spread, radii + self.radius);
        let aside = self.axis.mul_add(-along.max(0.0).min(self.length), offset);
        aside.length_squared().simd_le(reach * reach)
    }

    /// The packets whose lines all pass within a triangle's edges, and those whose lines all pass outside them.
    ///
    /// It takes `spread` to bound each ray's direction, which it does not in a beam to a light.
    #[inline(always)]
    pub fn within_and_beyond(&self, triangle: &PackedShape) -> [Mask<S>; 2] {
        let simd = self.radius.simd;
        let mut sides = [[self.narrow; 2]; 3];
        let edges = [(triangle.a, triangle.b), (triangle.b, triangle.c), (triangle.c, triangle.a)];
        for (sides, (from, to)) in sides.iter_mut().zip(edges) {
            let offset = Vector::splat(simd, from) - self.origin;
            let normal = offset.cross(Vector::splat(simd, to - from));
            let shift = (offset.abs().dot(1e-5) + self.radius + triangle.magnitude * 1e-5) * from.distance(to);
            let side = normal.dot(self.axis);
            let doubt = normal.length_squared().sqrt().mul_add(self.spread, shift);
            *sides = [side.simd_gt(doubt), side.simd_lt(-doubt)];
        }
        let [[a_left, a_right], [b_left, b_right], [c_left, c_right]] = sides;
        [
            self.narrow & (a_left & b_left & c_left | a_right & b_right & c_right),
            self.narrow & (a_left | b_left | c_left) & (a_right | b_right | c_right),
        ]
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
    /// Which of a node's boxes the beam may touch, and a lower bound on their distance along its axis.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, inverse_axis: Vec3, node: &Bvh16Node) -> (Mask<S>, Float<S>) {
        let center = Vector::load(simd, &node.center) - self.origin;
        let half_size = Vector::load(simd, &node.half_size);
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

    /// A lower bound on the distance at which any ray of the beam can hit the sphere.
    #[inline(always)]
    pub fn least_distance(&self, bounds: &Sphere) -> f32 {
        (bounds.center - self.origin).dot(self.axis) * 0.999_999 - bounds.radius - self.radius
    }

    /// Which of sixteen spheres the beam may touch.
    #[inline(always)]
    pub fn spheres<S: Simd>(&self, centers: Vector<S>, radii: Float<S>) -> Mask<S> {
        let simd = radii.simd;
        let all = Mask::splat(radii.simd, true);
        let origin = Vector::splat(simd, self.origin);
        let axis = Vector::splat(simd, self.axis);
        let radius = splat(simd, self.radius);
        let spread = splat(simd, self.spread);
        let length = splat(simd, self.length);
        Beams { origin, axis, radius, spread, length, used: all, narrow: all }.overlap(centers, radii)
    }
}
