//! Point, spot, area and directional lights: their direction, falloff and size, before any shadow.

use std::f32::consts::{PI, TAU};

use crate::cpu::math::*;
use crate::cpu::sampling::{Disk, LIGHT_DIMENSION, Sampler, cos_sin};
use crate::pack::layout::{FAR, PackedLight};

/// The golden ratio's fraction.
const GOLDEN: f64 = 0.618_033_988_749_895;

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

/// An area light gives less the more it is turned away.
#[inline(always)]
pub fn facing_share<S: Simd>(light: &PackedLight, to_light: Vector<S>) -> Float<S> {
    if light.flags & PackedLight::AREA != 0 {
        (-to_light.dot(light.axis)).max(0.0)
    } else {
        splat(to_light.x.simd, 1.0)
    }
}

/// Samples a round light: a disk that faces the point from which it is seen.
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

/// Points that are spread evenly over an area light. An even number of them come in opposite pairs, which cancels most
/// of the noise in their sum.
pub struct AreaPoints<'a, S: Simd> {
    light: &'a PackedLight,
    start: (Float<S>, Float<S>),
    count: u32,
}

/// One point of an area light, as seen from a surface.
pub struct AreaSample<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Float<S>,
    /// The falloff, times the cosine at the light. It is 0 behind the light or the surface.
    pub strength: Float<S>,
}

impl<'a, S: Simd> AreaPoints<'a, S> {
    #[inline(always)]
    pub fn new(light: &'a PackedLight, sampler: &Sampler<S>, count: u32) -> Self {
        Self { light, start: sampler.sample_2d(LIGHT_DIMENSION + light.index), count }
    }

    #[inline(always)]
    pub fn sample(&self, index: u32, origin: Vector<S>, normal: Vector<S>) -> AreaSample<S> {
        let light = self.light;
        let in_group = 2 - self.count % 2;
        let group = index / in_group;
        let along = (self.start.0 + group as f32) * ((self.count / in_group) as f32).recip();
        let turn = (self.start.1 + (f64::from(group) * GOLDEN).fract() as f32).fract();
        let (x, y) = if light.flags & PackedLight::DISK != 0 {
            let (cos, sin) = cos_sin(turn);
            (cos * along.sqrt(), sin * along.sqrt())
        } else {
            (if in_group == 2 { along } else { along.mul_sub(2.0, 1.0) }, turn.mul_sub(2.0, 1.0))
        };
        let side = if index.is_multiple_of(in_group) { 1.0 } else { -1.0 };
        let from_center =
            Vector::gray(x).mul_add(light.half_width * side, Vector::gray(y) * (light.half_height * side));

        let to_point = light_direction(light, origin - from_center);
        let cos = facing_share(light, to_point.direction);
        let strength = only(to_point.direction.dot(normal).simd_gt(0.0), falloff(light, &to_point) * cos);
        AreaSample { direction: to_point.direction, distance: to_point.distance, strength }
    }
}

/// How large a light looks. Angles are given as versines, `1 − cos θ`, which are solid angles over 2π.
pub struct LightExtent<S: Simd> {
    /// The direction to its centre.
    pub center: Vector<S>,
    /// That of a cone with its solid angle.
    pub versine: Float<S>,
    /// An area light's half width and half height, scaled to distance 1, and whether it is a disk.
    outline: Option<([Vector<S>; 2], bool)>,
}

impl<S: Simd> LightExtent<S> {
    /// Of a ball, or of a directional light.
    #[inline(always)]
    pub fn round(light: &PackedLight, to_light: &LightDirection<S>) -> Self {
        let squared = to_light.spread * to_light.spread;
        let is_directional = light.flags & PackedLight::DIRECTIONAL != 0;
        let sin_squared = if is_directional { squared / (squared + 1.0) } else { squared.min(1.0) };
        Self { center: to_light.direction, versine: sin_squared / ((-sin_squared + 1.0).sqrt() + 1.0), outline: None }
    }

    /// Of an area light whose samples have this mean `strength`.
    #[inline(always)]
    pub fn flat(light: &PackedLight, to_light: &LightDirection<S>, strength: Float<S>) -> Self {
        let is_disk = light.flags & PackedLight::DISK != 0;
        let area = light.half_width.length() * light.half_height.length() * if is_disk { PI } else { 4.0 };
        let inverse = to_light.distance.recip();
        let mean_cos = strength / falloff(light, to_light).max(1e-30);
        let axes = [Vector::gray(inverse) * light.half_width, Vector::gray(inverse) * light.half_height];
        let versine = (mean_cos * (area / TAU) * inverse * inverse).min(1.0);
        Self { center: to_light.direction, versine, outline: Some((axes, is_disk)) }
    }

    /// From its centre to its edge, on the way to `direction`.
    #[inline(always)]
    pub fn versine_to_edge(&self, direction: Vector<S>) -> Float<S> {
        let Some(([across, up], is_disk)) = self.outline else { return self.versine };
        let x = direction.dot(up.cross(self.center));
        let y = direction.dot(self.center.cross(across));
        let reach = if is_disk { x.mul_add(x, y * y).sqrt() } else { x.abs().max(y.abs()) };
        let edge = across.mul_add(x, up.mul_add(y, self.center * reach)).normalize();
        (edge - self.center).length_squared() * 0.5
    }
}
