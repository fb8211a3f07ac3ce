//! Direct light: the sum over the point, spot, area and directional lights.

use super::area_light::sample_area_light;
use super::tracer::Tracer;
use super::visibility::{LightSample, visibility};
use crate::cpu::accel::culling::light_list::{LightList, OriginBounds};
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::bsdf::Incident;
use crate::cpu::shading::lights::{LightExtent, falloff, light_direction};
use crate::cpu::shading::surface::Surface;
use crate::cpu::types::PerPacket;
use crate::pack::layout::PackedLight;

/// One side of the hits of one packet, as lights see it.
pub struct ShadingPoint<'a, S: Simd> {
    /// On a smooth mesh this lies on the curved surface, so that shadow rays aim at the light from where they start.
    point: Vector<S>,
    /// The shading normal, turned to the side that is lit.
    pub normal: Vector<S>,
    pub shadow_origin: Vector<S>,
    pub lanes: Mask<S>,
    pub sampler: &'a Sampler<S>,
}

impl<'a, S: Simd> ShadingPoint<'a, S> {
    /// The side that the rays came from.
    #[inline(always)]
    pub fn front(sampler: &'a Sampler<S>, surface: &Surface<S>, lanes: Mask<S>) -> Self {
        let shadow_origin = surface.shadow_origin;
        Self {
            point: shadow_origin - surface.spawn_offset,
            normal: surface.shading_normal,
            shadow_origin,
            lanes,
            sampler,
        }
    }

    #[inline(always)]
    pub fn back(sampler: &'a Sampler<S>, surface: &Surface<S>, lanes: Mask<S>) -> Self {
        Self {
            normal: -surface.shading_normal,
            shadow_origin: surface.spawn_point(-1.0),
            ..Self::front(sampler, surface, lanes)
        }
    }
}

/// The BSDF at a shading point, and the sum of what it has scattered to the eye.
pub trait LightReceiver<S: Simd> {
    /// Whether `eval` has any use for a light's extent.
    const SHOWS_SIZE: bool;

    /// The BSDF's `eval`.
    fn eval(&self, incident: &Incident<S>, extent: Option<&LightExtent<S>>) -> Vector<S>;

    /// Whether the shading point is on the side away from the eye.
    fn is_behind(&self) -> bool;

    /// Adds a light's contribution. `unshadowed` is what that would be with nothing in the way.
    fn add(&mut self, lanes: Mask<S>, contribution: Vector<S>, unshadowed: Vector<S>);
}

/// Adds every light to the receiver of each shading point.
#[simd]
pub fn direct_light<S: Simd>(
    tracer: &mut Tracer<S>,
    points: &[ShadingPoint<S>],
    receivers: &mut [impl LightReceiver<S>],
) {
    let world = tracer.world;
    let floor = world.uniforms.shadow_floor;
    if points.is_empty() || world.lights.is_empty() {
        return;
    }
    let origins = OriginBounds::new(tracer.simd, world, points.iter().map(|point| (&point.shadow_origin, point.lanes)));
    let mut samples = PerPacket::new();
    for (index, light) in world.lights.iter().enumerate() {
        let rays = if light.radius > 0.0 { world.uniforms.shadow_samples } else { 1 };
        if !origins.packets.reached_by(light).any_true() {
            tracer.counts.shadow += u64::from(rays * count_facing(light, points));
            continue;
        }

        // Packets that nothing can shadow are lit at once, except for the inspector, which is told of each light below.
        let list = LightList::new(&origins, world, index);
        let maybe_shadowed = if tracer.recorder.is_some() { u32::MAX } else { list.maybe_shadowed() };
        if light.flags & PackedLight::AREA != 0 {
            sample_area_light(tracer, light, &list, points, receivers, maybe_shadowed, &mut samples);
        } else {
            let facing = sample_light(*light, points, receivers, maybe_shadowed, &mut samples);
            tracer.counts.shadow += u64::from(rays * facing);
            if samples.is_empty() {
                continue;
            }
            // The others need shadow rays.
            visibility(tracer, light, &list, points, &mut samples);
        }
        for sample in &samples {
            let &LightSample { point, live, unshadowed, visibility, direction, .. } = sample;
            let contribution = unshadowed * visibility.mul_add(1.0 - floor, floor);
            receivers[point].add(live, contribution, unshadowed);
            if let Some(recorder) = &mut tracer.recorder {
                let cos = first(points[point].normal.dot(direction));
                recorder.light(light, cos, unshadowed.first(), visibility.first(), contribution.first());
            }
        }
        samples.clear();
    }
}

/// Counts the lanes that face a light that has a position. Out of its reach, their shadow rays count as culled.
#[inline(always)]
fn count_facing<S: Simd>(light: &PackedLight, points: &[ShadingPoint<S>]) -> u32 {
    let mut count = 0;
    for point in points {
        count += count_lanes(point.lanes & (point.point - light.position).dot(point.normal).simd_lt(0.0));
    }
    count
}

/// Evaluates one light at every point. Those with a bit in `maybe_shadowed` go to `samples`, and the rest straight to
/// their receivers. Returns the number of lanes that face the light.
#[inline(always)]
fn sample_light<S: Simd, R: LightReceiver<S>>(
    light: PackedLight,
    points: &[ShadingPoint<S>],
    receivers: &mut [R],
    maybe_shadowed: u32,
    samples: &mut PerPacket<LightSample<S>>,
) -> u32 {
    let mut count = 0;
    for (index, (point, receiver)) in points.iter().zip(receivers).enumerate() {
        let to_light = light_direction(&light, point.point);
        let cos = point.normal.dot(to_light.direction);
        let lanes = point.lanes & cos.simd_gt(0.0);
        if !lanes.any_true() {
            continue;
        }
        count += count_lanes(lanes);
        let incident = Incident { direction: to_light.direction, cos, behind: receiver.is_behind(), lanes };
        let extent =
            if R::SHOWS_SIZE && light.radius > 0.0 { Some(LightExtent::round(&light, &to_light)) } else { None };
        let unshadowed = receiver.eval(&incident, extent.as_ref()) * falloff(&light, &to_light) * light.color;
        if maybe_shadowed >> index & 1 == 0 {
            receiver.add(lanes, unshadowed, unshadowed);
            continue;
        }
        let live = lanes & unshadowed.max_element().simd_gt(0.0);
        if live.any_true() {
            samples.push(LightSample::new(index, &to_light, live, unshadowed));
        }
    }
    count
}
