//! The light that a path runs into: the sky, lights with a size, and glowing surfaces.
//!
//! Each is weighed against the chance that the last vertex sampled the same light.

use super::state::{AFTER_BROAD, INDIRECT, Path, REFLECTED, SCATTERED, power_heuristic};
use super::vertex::Vertex;
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::shading::emitters::distant::Sun;
use crate::cpu::shading::emitters::shapes::meet_light;
use crate::cpu::shading::emitters::{emitter_pdf, find_emitter, light_radiance};
use crate::cpu::shading::medium::beer_lambert;
use crate::cpu::shading::sky::eval_sky;
use crate::cpu::types::World;
use crate::pack::layout::{FAR, PackedMaterial};
use crate::pack::lighting::Lighting;
use crate::pack::lighting::layout::Emitter;

/// For the `lanes` that hit nothing.
#[simd]
#[inline(never)]
pub fn add_distant_light<S: Simd>(mut lanes: Mask<S>, world: &World, lighting: &Lighting, path: &mut Path<S>) {
    let simd = lanes.token();
    let uniforms = world.uniforms;
    let direction = path.rays.direction;
    let settings = &lighting.settings;
    if world.has_ghosts_or_absorption {
        // A sea has no far side.
        path.throughput.set(lanes, path.throughput * beer_lambert(path.interior.absorption(world, lanes) * FAR));
    }

    for (light, choice) in world.lights.iter().zip(&lighting.choices).filter(|(_, choice)| choice.probability > 0.0) {
        let sun = Sun::new(light);
        let within = (direction - light.position).length_squared().simd_lt(2.0 * sun.height);
        let by_photons = path.is_caustic() & Mask::splat(simd, choice.sends_photons != 0);
        let seen = lanes & within & path.has(SCATTERED) & !by_photons;
        if seen.any_true() {
            let weight = power_heuristic(path.pdf, splat(simd, sun.pdf * choice.probability));
            path.add_light(settings, seen, path.throughput * sun.radiance * weight, path.has(INDIRECT));
        }
    }

    if uniforms.hide_sky != 0 {
        let hidden = lanes & !path.has(REFLECTED);
        path.sum.clear += only(hidden, path.throughput.dot(1.0 / 3.0) / path.index_scale);
        lanes &= !hidden;
    }
    if lanes.any_true() {
        let seen = eval_sky(world, direction, lanes);
        let mut radiance = seen.radiance * power_heuristic(path.pdf, seen.pdf * settings.sky_probability);
        radiance.set(path.has(AFTER_BROAD), radiance.mul_add(uniforms.sky_light, uniforms.ambient_light));
        path.add_light(settings, lanes, path.throughput * radiance, path.has(INDIRECT));
    }
}

/// Adds the lights that the rays pass through before their hit. Lights hide nothing, and the camera does not see them.
#[inline(always)]
pub fn add_lights_on_the_way<S: Simd>(world: &World, lighting: &Lighting, path: &mut Path<S>, hit: &Hit<S>) {
    for choice in lighting.choices.iter().filter(|choice| choice.emitter != Emitter::NONE) {
        let emitter = &lighting.emitters.list[choice.emitter as usize];
        if emitter.area > 0.0 {
            let (meets, distance) = meet_light(emitter, &path.rays);
            let lanes = path.live & path.has(SCATTERED) & meets & distance.simd_lt(hit.distance);
            if lanes.any_true() {
                add_light(lanes, world, lighting, path, choice.emitter, distance);
            }
        }
    }
}

#[simd]
#[inline(never)]
fn add_light<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    lighting: &Lighting,
    path: &mut Path<S>,
    index: u32,
    distance: Float<S>,
) {
    let emitter = &lighting.emitters.list[index as usize];
    let from = path.previous.point;
    let direction = path.rays.direction;
    let whole_way = (path.rays.origin - from).dot(direction) + distance;
    let radiance = light_radiance(&world.lights[emitter.source as usize], emitter, from, direction, whole_way);
    let weight = emitter_weight(lanes, lighting, path, Uint::splat(lanes.token(), index), whole_way);
    let passed = beer_lambert(path.interior.absorption(world, lanes) * distance);
    path.add_light(&lighting.settings, lanes, path.throughput * radiance * passed * weight, path.has(INDIRECT));
}

#[inline(always)]
pub fn add_surface_emission<S: Simd>(
    world: &World,
    lighting: &Lighting,
    path: &mut Path<S>,
    hit: &Hit<S>,
    triangle_hits: &[TriangleHit; LANES],
    vertex: &Vertex<S>,
) {
    let Vertex { material, surface, .. } = vertex;
    let emission = Vector::select(material.has(PackedMaterial::UNLIT), material.params.color, material.params.emission);
    let is_dark_side = material.has(PackedMaterial::ONE_SIDED) & !surface.entering;
    let lanes = vertex.lanes & !is_dark_side & emission.max_element().simd_gt(0.0);
    if !lanes.any_true() {
        return;
    }

    // Light sampling knows only the outside of a solid.
    let mut indices = Uint::splat(lanes.token(), Emitter::NONE);
    for lane in ones(bits(lanes & (path.pdf.simd_lt(FAR) | path.is_caustic()))) {
        let normal = surface.smooth_normal.lane(lane);
        let found = find_emitter(world, &lighting.emitters, hit.primitive[lane], triangle_hits[lane].triangle, normal);
        let is_sampled = |&index: &u32| {
            surface.entering.test(lane) || lighting.emitters.list[index as usize].has(Emitter::TWO_SIDED)
        };
        indices[lane] = found.filter(is_sampled).unwrap_or(Emitter::NONE);
    }
    let known = indices.simd_ne(Emitter::NONE);
    let mut weight = vertex.coverage;
    if known.any_true() {
        let whole_way = (surface.point - path.previous.point).dot(path.rays.direction);
        weight = known.select(weight * emitter_weight(known, lighting, path, indices, whole_way), weight);
    }
    path.add_light(&lighting.settings, lanes, path.throughput * emission * weight, path.has(INDIRECT));
}

/// The path's share of an emitter's light, beside light sampling and photons.
#[inline(always)]
fn emitter_weight<S: Simd>(
    lanes: Mask<S>,
    lighting: &Lighting,
    path: &Path<S>,
    indices: Uint<S>,
    distance: Float<S>,
) -> Float<S> {
    let sampled = emitter_pdf(lanes, &lighting.emitters, &path.previous, indices, path.rays.direction, distance);
    only(!(path.is_caustic() & sampled.sends_photons), power_heuristic(path.pdf, sampled.pdf))
}
