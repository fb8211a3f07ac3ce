//! What reaches a point from a light, if nothing is in the way.

use crate::cpu::simd::*;
use crate::pack::layout::{FAR, PackedLight};

/// The way to a light's centre.
pub struct Incoming<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Float<S>,
    /// The radius of the light's disk, scaled to distance 1.
    pub spread: Float<S>,
}

#[inline(always)]
pub fn incoming<S: Simd>(light: &PackedLight, point: Vector<S>) -> Incoming<S> {
    let simd = point.x.simd;
    let position = Vector::splat(simd, light.position);
    if light.flags & PackedLight::DIRECTIONAL != 0 {
        return Incoming { direction: position, distance: splat(simd, FAR), spread: splat(simd, light.radius) };
    }
    let offset = position - point;
    let distance = offset.length_squared().max(1e-36).sqrt();
    let inverse = distance.recip();
    Incoming { direction: offset * inverse, distance, spread: inverse * light.radius }
}

/// The falloff times the cone.
#[inline(always)]
pub fn strength<S: Simd>(light: &PackedLight, incoming: &Incoming<S>) -> Float<S> {
    let distance = incoming.distance;
    let mut strength = splat(distance.simd, 1.0);
    if light.flags & PackedLight::FADES != 0 {
        let share = (distance * light.inverse_range).min(1.0);
        let window = -(share * share) * (share * share) + 1.0;
        let divisor = polynomial(distance, [light.attenuation.z, light.attenuation.y, light.attenuation.x]);
        strength = window * window / divisor.max(1e-30);
    }
    if light.flags & PackedLight::SPOT != 0 {
        let cone = saturate((-incoming.direction.dot(light.axis) - light.cos_outer) * light.cone_scale);
        strength *= cone * cone;
    }
    strength
}
