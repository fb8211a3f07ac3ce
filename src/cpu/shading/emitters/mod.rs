//! Light sampling: directions towards what gives light, with its radiance and their pdfs.
//!
//! Lights with a position and glowing surfaces are *emitters*, which `light_bvh` chooses among. Directional lights and
//! the sky map are `distant`.

pub mod distant;
mod light_bvh;
pub mod shapes;
#[cfg(test)]
mod tests;

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::lights::{LightDirection, facing_share, falloff, light_direction};
use super::mesh_point::MeshPoints;
use super::surface::take_equal_lanes;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::{FAMILY, INSTANCE, OTHER, World};
use crate::pack::layout::{PackedLight, PackedShape};
use crate::pack::lighting::Emitters;
use crate::pack::lighting::layout::Emitter;
use light_bvh::{Route, descend};
use shapes::{EmitterShapes, ShapeSample};

/// The point that light is sampled for.
#[derive(Clone, Copy)]
pub struct Receiver<S: Simd> {
    pub point: Vector<S>,
    /// Only light from this side counts. It is zero where light from either side does.
    pub normal: Vector<S>,
}

pub struct LightSample<S: Simd> {
    pub direction: Vector<S>,
    pub distance: Float<S>,
    /// For a delta light, the irradiance of a surface that faces it.
    pub radiance: Vector<S>,
    /// Per solid angle, times the chance of choosing this light; for a delta light, only that chance. It is 0 in the
    /// lanes that have no sample.
    pub pdf: Float<S>,
    /// A light of no size, which no path can hit.
    pub is_delta: Mask<S>,
    pub is_sky: Mask<S>,
    pub sends_photons: Mask<S>,
}

/// How light sampling would have found a point that a path has hit.
pub struct EmitterPdf<S: Simd> {
    pub pdf: Float<S>,
    pub sends_photons: Mask<S>,
}

/// Chooses an emitter with `pick`, and a direction to it with `point`. There must be at least one.
#[simd]
#[inline(never)]
pub fn sample_emitter<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    emitters: &Emitters,
    receiver: &Receiver<S>,
    pick: Float<S>,
    point: (Float<S>, Float<S>),
) -> LightSample<S> {
    let simd = lanes.token();
    let (indices, chance) = descend(lanes, emitters, receiver, Route::Random(pick));
    let shapes = EmitterShapes::gather(&emitters.list, indices, lanes);
    let sample = shapes.sample(receiver.point, point);
    let of_light = shapes.has(Emitter::OF_LIGHT);
    let is_delta = of_light & shapes.is_point_from(receiver.point);
    let pdf = chance * is_delta.select(splat(simd, 1.0), shapes.pdf(receiver.point, sample.direction, sample.distance));
    let lanes = lanes & pdf.simd_gt(0.0);

    let mut radiance = Vector::splat(simd, Vec3::ZERO);
    let mut left = lanes & of_light;
    while left.any_true() {
        let (index, alike) = take_equal_lanes(indices, &mut left);
        let emitter = &emitters.list[index as usize];
        let light = &world.lights[emitter.source as usize];
        radiance.set(alike, light_radiance(light, emitter, receiver.point, sample.direction, sample.distance));
    }
    let mut left = lanes & !of_light;
    while left.any_true() {
        let (appearance, alike) = take_equal_lanes(shapes.source, &mut left);
        let material = &world.materials[world.appearances[appearance as usize].material as usize];
        radiance.set(alike, material.emission * material.opacity);
    }
    let varying = lanes & shapes.has(Emitter::VARIES);
    if varying.any_true() {
        radiance.set(varying, varying_radiance(varying, world, emitters, indices, &sample));
    }
    LightSample {
        direction: sample.direction,
        distance: sample.distance,
        radiance,
        pdf: only(lanes, pdf),
        is_delta,
        is_sky: Mask::splat(simd, false),
        sends_photons: shapes.has(Emitter::SENDS_PHOTONS),
    }
}

/// The pdf with which `sample_emitter` gives `direction`, which meets the emitters `indices` at `distance`.
#[simd]
#[inline(never)]
pub fn emitter_pdf<S: Simd>(
    lanes: Mask<S>,
    emitters: &Emitters,
    receiver: &Receiver<S>,
    indices: Uint<S>,
    direction: Vector<S>,
    distance: Float<S>,
) -> EmitterPdf<S> {
    let shapes = EmitterShapes::gather(&emitters.list, indices, lanes);
    let (_, chance) = descend(lanes, emitters, receiver, Route::To(indices));
    EmitterPdf {
        pdf: only(lanes, chance * shapes.pdf(receiver.point, direction, distance)),
        sends_photons: lanes & shapes.has(Emitter::SENDS_PHOTONS),
    }
}

/// The radiance of a light as `from` sees it, or the irradiance that it gives if it is a point from there.
///
/// Any falloff holds over the distance to `from`, so the inverse square that a light of fixed radiance has by nature
/// is divided out.
#[inline(always)]
pub fn light_radiance<S: Simd>(
    light: &PackedLight,
    emitter: &Emitter,
    from: Vector<S>,
    direction: Vector<S>,
    distance: Float<S>,
) -> Vector<S> {
    let factor = if emitter.shape() == Emitter::SPHERE {
        let to_center = light_direction(light, from);
        let sin = to_center.distance.recip() * emitter.radius;
        let is_point = sin.simd_ge(1.0) | sin.simd_eq(0.0);
        falloff(light, &to_center)
            * facing_share(light, to_center.direction)
            * is_point.select(splat(sin.simd, PI), (sin * sin).recip())
    } else {
        let to_point = LightDirection { direction, distance, spread: splat(distance.simd, 0.0) };
        falloff(light, &to_point) * distance * distance * (PI / emitter.area)
    };
    Vector::gray(factor) * light.color
}

/// The emission of sampled triangles, with their textures and alpha.
#[simd]
#[inline(never)]
fn varying_radiance<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    emitters: &Emitters,
    indices: Uint<S>,
    sample: &ShapeSample<S>,
) -> Vector<S> {
    let mut triangle_hits = [TriangleHit::default(); LANES];
    let mut instances = indices;
    for lane in ones(bits(lanes)) {
        let emitter = &emitters.list[indices[lane] as usize];
        let barycentrics = Vec2::new(sample.along_a[lane], sample.along_b[lane]);
        triangle_hits[lane] = TriangleHit { triangle: emitter.triangle, barycentrics, cos: 1.0 };
        instances[lane] = emitter.instance | INSTANCE;
    }
    let mut radiance = Vector::splat(lanes.token(), Vec3::ZERO);
    let mut left = lanes;
    while left.any_true() {
        let (primitive, alike) = take_equal_lanes(instances, &mut left);
        let points = MeshPoints::new(world, primitive, &triangle_hits, alike);
        radiance.set(alike, points.emission() * (points.coverage() * world.material(primitive).opacity));
    }
    radiance
}

/// The emitter at a hit on a glowing primitive, whose `normal` points outwards.
#[inline]
pub fn find_emitter(world: &World, emitters: &Emitters, primitive: u32, triangle: u32, normal: Vec3) -> Option<u32> {
    let id = world.info(primitive).id;
    emitters.find(match primitive & FAMILY {
        0 => [id, 0, 0, 0],
        OTHER => [id, face_of(world.shape(primitive), normal), 0, 0],
        _ => {
            let [first, second, third] = world.mesh(primitive).triangles[triangle as usize];
            [id, first, second, third]
        }
    })
}

/// A box has two faces on each of its axes in turn. A cylinder has its side, and then its two ends.
fn face_of(shape: &PackedShape, normal: Vec3) -> u32 {
    let face_on = |axis: Vec3| (axis.dot(normal).abs() > 0.7).then(|| u32::from(axis.dot(normal) < 0.0));
    match shape.kind {
        PackedShape::BOX => {
            shape.slabs().iter().zip([0, 2, 4]).find_map(|(slab, first)| Some(first + face_on(slab.0)?)).unwrap_or(0)
        }
        PackedShape::CYLINDER => face_on(shape.b).map_or(0, |end| 1 + end),
        _ => 0,
    }
}
