//! Point, spot and directional lights: their direction, falloff and area, before any shadow.

use crate::cpu::math::*;
use crate::cpu::sampling::Disk;
use crate::pack::layout::{FAR, PackedLight};

/// The direction and distance to a light's centre.
pub struct LightDirection<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Float<S>,
    /// The radius of the light's disk, scaled to distance 1.
    pub spread: Float<S>,
}

#[inline(always)]
pub fn light_direction<S: Simd>(light: &PackedLight, point: Vector<S>) -> LightDirection<S> {
    let simd = point.x.simd;
    let position = Vector::splat(simd, light.position);
    if light.flags & PackedLight::DIRECTIONAL != 0 {
        return LightDirection { direction: position, distance: splat(simd, FAR), spread: splat(simd, light.radius) };
    }
    let offset = position - point;
    let distance = offset.length_squared().max(1e-36).sqrt();
    let inverse = distance.recip();
    LightDirection { direction: offset * inverse, distance, spread: inverse * light.radius }
}

/// The attenuation with distance, times a spot light's angular falloff.
#[inline(always)]
pub fn falloff<S: Simd>(light: &PackedLight, to_light: &LightDirection<S>) -> Float<S> {
    let distance = to_light.distance;
    let mut product = splat(distance.simd, 1.0);
    if light.flags & PackedLight::FADES != 0 {
        let share = (distance * light.inverse_range).min(1.0);
        let window = -(share * share) * (share * share) + 1.0;
        let divisor = polynomial(distance, [light.attenuation.z, light.attenuation.y, light.attenuation.x]);
        product = window * window / divisor.max(1e-30);
    }
    if light.flags & PackedLight::SPOT != 0 {
        let cone = saturate((-to_light.direction.dot(light.axis) - light.cos_outer) * light.cone_scale);
        product *= cone * cone;
    }
    product
}

/// Samples an area light: a disk that faces the point from which it is seen.
pub struct LightDisk<S: Simd> {
    to_center: Vector<S>,
    points: Disk<S>,
    /// The disk's axes, scaled to distance 1.
    axes: (Vector<S>, Vector<S>),
}

impl<S: Simd> LightDisk<S> {
    #[inline(always)]
    pub fn new(to_center: Vector<S>, spread: Float<S>, points: Disk<S>) -> Self {
        let (u, v) = to_center.tangents();
        Self { to_center, points, axes: (u * spread, v * spread) }
    }

    /// The unit direction to the next point, and its distance as a multiple of the centre's.
    #[inline(always)]
    pub fn sample(&mut self) -> (Vector<S>, Float<S>) {
        let (x, y) = self.points.next_point();
        let (u, v) = self.axes;
        let toward = u.mul_add(x, v.mul_add(y, self.to_center));
        let stretch = toward.length_squared().sqrt();
        (toward * stretch.recip(), stretch)
    }
}
