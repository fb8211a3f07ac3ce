//! Sends photons from small lights at mirrors and glass, and keeps those that then land on a broad lobe.
//!
//! Both back ends gather from the photons that are traced here.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::caustics::pack;
use super::queue::PathQueue;
use super::state::{FROM_CASTER, PHOTON, Path, SCATTERED};
use super::trace::find_hits;
use super::vertex::Vertex;
use crate::cpu::accel::closest_hit::{Hit, SPAWN_OFFSET};
use crate::cpu::accel::scratch::Scratch;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::level::{SimdLevel, SimdTask};
use crate::cpu::math::*;
use crate::cpu::sampling::{CHOICE_DIMENSION, LENS_DIMENSION, PIXEL_DIMENSION, Sampler, sample_cone};
use crate::cpu::shading::emitters::distant::Sun;
use crate::cpu::shading::emitters::shapes::EmitterShapes;
use crate::cpu::shading::lights::{LightDirection, facing_share, falloff};
use crate::cpu::types::{PerPacket, RAYS, Rays, World};
use crate::pack::PackedScene;
use crate::pack::layout::FAR;
use crate::pack::lighting::Lighting;
use crate::pack::lighting::layout::{Emitter, PhotonLight, PhotonPlace};
use crate::pack::lighting::photon_map::{INDIRECT_GRID, Photon, PhotonMap};
use crate::pack::lighting::photon_plan::{Aim, PhotonSource, SAMPLES_PER_PASS, SIZE_RATIO, SIZES, Spread};

/// Photons that one thread traces at a time.
const BATCH: u32 = 4_096;
/// Of each size of photon, one in this many also goes into the grid for indirect light.
const INDIRECT_STRIDES: [f32; SIZES] = [16.0, 4.0, 1.0, 1.0];
/// Grazing light spreads its photons over more of a surface, up to this cosine.
const LEAST_COS: f32 = 0.1;

/// The photons that go with a pixel's `sample`. There are none in a scene without caustics.
pub fn photon_map(scene: &PackedScene, level: SimdLevel, sample: u32) -> Option<Arc<PhotonMap>> {
    let lighting = scene.lighting.as_ref().filter(|_| scene.has_photons())?;
    let pass = sample / SAMPLES_PER_PASS;
    Some(lighting.photon_cache.get_or_trace(pass, || {
        let world = &World::new(scene);
        let mut batches = Vec::new();
        for (aim, index) in lighting.photons.aims.iter().zip(0..) {
            let numbers = (0..aim.count).step_by(BATCH as usize).map(|first| first..aim.count.min(first + BATCH));
            batches.extend(numbers.map(|numbers| PhotonBatch { world, lighting, pass, aim: index, numbers }));
        }
        let photons: Vec<_> = batches.into_par_iter().map(|batch| batch.run_at(level)).collect();
        PhotonMap::new(pass, &photons, lighting.photons.radius(pass))
    }))
}

struct PhotonBatch<'a> {
    world: &'a World<'a>,
    lighting: &'a Lighting,
    pass: u32,
    aim: u32,
    /// Among the aim's photons.
    numbers: Range<u32>,
}

impl SimdTask for PhotonBatch<'_> {
    type Output = Vec<Photon>;

    fn run<S: Simd>(self, simd: S) -> Vec<Photon> {
        trace_batch(simd, &self)
    }
}

#[simd]
fn trace_batch<S: Simd>(simd: S, batch: &PhotonBatch) -> Vec<Photon> {
    let world = batch.world;
    let mut scratch = Scratch::new();
    let mut queue = PathQueue::new(world);
    let mut wave = Box::<PerPacket<Path<S>>>::default();
    let mut unsent = batch.numbers.clone().step_by(LANES).peekable();
    let mut landed = Vec::new();
    while unsent.peek().is_some() || queue.len() > 0 {
        if queue.len() >= RAYS || unsent.peek().is_none() {
            queue.pop_wave(simd, &mut wave);
        } else {
            for first in unsent.by_ref().take(wave.capacity()) {
                wave.push(emit(simd, batch, first));
            }
        }
        let mut hits = PerPacket::new();
        find_hits(simd, world, &mut scratch, &wave, None, &mut hits);
        for ((path, hit), triangle_hits) in wave.iter_mut().zip(&hits).zip(&scratch.triangle_hits) {
            if hit.found().any_true() {
                land_and_bounce(simd, batch, path, hit, triangle_hits, &mut landed);
                queue.push(path);
            }
        }
        wave.clear();
    }
    landed
}

/// Sixteen photons, from number `first` on. A light's falloff is left for their first vertex.
///
/// A photon brings nothing back. So its `sum` holds how far it is from its neighbours, how fast that grows, and its
/// rank from 0 to 1 among the aim's photons. Those up to any rank are evenly spread.
#[inline(always)]
fn emit<S: Simd>(simd: S, batch: &PhotonBatch, first: u32) -> Path<S> {
    let PhotonBatch { world, lighting, .. } = *batch;
    let aims = &lighting.photons.aims;
    let aim = &aims[batch.aim as usize];
    let number = Uint::load_array(simd, LANE_NUMBERS) + first;
    // The sequence runs on from pass to pass, so that later photons fill the gaps between earlier ones.
    let sampler = Sampler {
        sample: (number + batch.pass.wrapping_mul(aim.count)).reverse_bits(),
        ..Sampler::new(Uint::splat(simd, batch.aim), Uint::splat(simd, 0xffff), world.uniforms.seed, 0)
    };
    let mut path = match (aim.source, aim.spread) {
        (PhotonSource::Directional(slot), Spread::Beam { through, lead }) => {
            let light = &world.lights[slot as usize];
            let height = splat(simd, Sun::new(light).height);
            let direction =
                -sample_cone(Vector::splat(simd, light.position), height, sampler.sample_2d(PIXEL_DIMENSION));
            let origin =
                direction.mul_add(-lead, disk_across(direction, &sampler).0.mul_add(through.radius, through.center));
            Path::new(Rays { origin, direction }, Mask::splat(simd, true), sampler)
        }
        (PhotonSource::Emitter(index), Spread::Cone { axis, height }) => {
            let direction =
                sample_cone(Vector::splat(simd, axis), splat(simd, height), sampler.sample_2d(PIXEL_DIMENSION));
            leave_emitter(lighting, index, direction, sampler)
        }
        _ => unreachable!("only a directional light has beams"),
    };

    // Any of the source's aims may have sent a photon this way, so their densities add up. For a photon's size, each
    // fades towards its edge, since a step in size would show as a ring.
    let mut density = splat(simd, 0.0);
    let mut faded = density;
    let mut sparsest = splat(simd, FAR);
    for (other, index) in aims.iter().zip(0..).filter(|(other, _)| other.source == aim.source) {
        let inward = -off_axis(other, &path.rays) + 1.0;
        let covers = inward.simd_ge(0.0) | Mask::splat(simd, index == batch.aim);
        let own = splat(simd, other.count as f32 / other.spread.measure());
        let fade = (inward * 1.5).max(0.0).min(1.0);
        density += only(covers, own);
        faded += own * fade * fade;
        sparsest = covers.select(sparsest.min(own), sparsest);
    }
    path.throughput = path.throughput * density.recip() * aim.strength;
    let spacing = faded.max(sparsest).recip().sqrt();
    match aim.spread {
        Spread::Beam { .. } => path.sum.color.x = spacing,
        // A lamp in a bulb lights a whole room, which should be smooth rather than sharp.
        Spread::Cone { height, .. } => path.sum.color.y = spacing * (1.0 + height.min(1.0)),
    }
    path.sum.clear = (float(number) + 0.5) * (aim.count as f32).recip();
    path.flags = Uint::splat(simd, PHOTON);
    path
}

/// A point of the unit disk that is perpendicular to `direction`, and the height of the unit sphere over it.
#[inline(always)]
fn disk_across<S: Simd>(direction: Vector<S>, sampler: &Sampler<S>) -> (Vector<S>, Float<S>) {
    let (x, y) = sampler.disk(LENS_DIMENSION, 1).next_point();
    let (u, v) = direction.tangents();
    (u.mul_add(x, v * y), safe_sqrt(-x.mul_add(x, y * y) + 1.0))
}

/// Photons whose throughput is the emitter's intensity in their direction, over its strength.
#[inline(always)]
fn leave_emitter<S: Simd>(lighting: &Lighting, index: u32, direction: Vector<S>, sampler: Sampler<S>) -> Path<S> {
    let simd = direction.x.simd;
    let emitter = &lighting.emitters.list[index as usize];
    let clearance = (emitter.origin.abs().max_element() + emitter.area.sqrt()) * 8.0 * SPAWN_OFFSET;
    let mut center = Vector::splat(simd, emitter.origin);
    let origin;
    let seen_area;
    if emitter.shape() == Emitter::SPHERE {
        let (across, along) = disk_across(direction, &sampler);
        origin = direction.mul_add(along, across).mul_add(emitter.radius + clearance, center);
        seen_area = splat(simd, emitter.area / 4.0);
    } else {
        let shapes = EmitterShapes::gather(&lighting.emitters.list, Uint::splat(simd, index), Mask::splat(simd, true));
        let (along_a, along_b) = shapes.flat_coordinates(sampler.sample_2d(LENS_DIMENSION));
        let cos = direction.dot(emitter.normal);
        center = shapes.flat_point(along_a, along_b);
        origin = Vector::gray(splat(simd, clearance).copysign(cos)).mul_add(emitter.normal, center);
        seen_area = if emitter.has(Emitter::TWO_SIDED) { cos.abs() } else { cos.max(0.0) } * emitter.area;
    }

    let mut path = Path::new(Rays { origin, direction }, Mask::splat(simd, true), sampler);
    path.previous.point = center;
    if !emitter.has(Emitter::OF_LIGHT) {
        path.throughput = Vector::gray(seen_area);
    }
    path
}

/// The square of how far rays are from the middle of an aim, which is 1 at its edge.
#[inline(always)]
fn off_axis<S: Simd>(aim: &Aim, rays: &Rays<S>) -> Float<S> {
    match aim.spread {
        // A whole sphere has no edge.
        Spread::Cone { height, .. } if height >= 2.0 => splat(rays.token(), 0.0),
        Spread::Cone { axis, height } => (rays.direction - axis).length_squared() * (0.5 / height),
        Spread::Beam { through, .. } => {
            (rays.origin - through.center).cross(rays.direction).length_squared() * through.radius.powi(-2)
        }
    }
}

#[simd]
#[inline(never)]
fn land_and_bounce<S: Simd>(
    _: S,
    batch: &PhotonBatch,
    path: &mut Path<S>,
    hit: &Hit<S>,
    triangle_hits: &[TriangleHit; LANES],
    landed: &mut Vec<Photon>,
) {
    let world = batch.world;
    let vertex = Vertex::new(world, path, hit, triangle_hits);
    let bsdf = vertex.scattering(path, 0.0);
    path.sum.color.x = path.sum.color.y.mul_add(hit.distance, path.sum.color.x);

    // A gather meets a partly covered surface only by chance, so a photon lands whether or not it meets it.
    let lands = vertex.lanes & path.has(SCATTERED) & bsdf.has_broad() & vertex.coverage.simd_gt(0.0);
    if lands.any_true() {
        store(lands, batch, path, &vertex, landed);
    }

    let before = *path;
    let bounce = vertex.bounce(world, path, hit, &bsdf, path.sampler.sample_2d(CHOICE_DIMENSION).0);
    let left_light = path.has(SCATTERED) & !before.has(SCATTERED);
    path.live &= (!bounce.turned | bounce.sharp)
        & (!left_light | path.has(FROM_CASTER))
        & path.depth.simd_lt(world.uniforms.max_depth);
    if (path.live & left_light).any_true() {
        arrive_from_light(path.live & left_light, batch, &before, path);
    }

    // Glass reflects only one photon in twenty or so, short of total reflection. So those are a size farther apart.
    let cos = before.rays.direction.dot(vertex.surface.shading_normal);
    let is_partial = ((-cos * cos + 1.0) * vertex.eta * vertex.eta).simd_lt(1.0);
    let is_rare = bounce.turned & !bounce.transmitted & vertex.material.is_solid() & is_partial;
    path.sum.color.set(is_rare, path.sum.color * SIZE_RATIO);
}

/// At a photon's first vertex, applies its light's falloff.
#[inline(always)]
fn arrive_from_light<S: Simd>(lanes: Mask<S>, batch: &PhotonBatch, before: &Path<S>, path: &mut Path<S>) {
    let PhotonSource::Emitter(index) = batch.lighting.photons.aims[batch.aim as usize].source else { return };
    let emitter = &batch.lighting.emitters.list[index as usize];
    if emitter.has(Emitter::OF_LIGHT) {
        let offset = before.previous.point - path.previous.point;
        let distance = offset.length_squared().max(1e-36).sqrt();
        let to_light = LightDirection { direction: offset * distance.recip(), distance, spread: distance };
        let light = &batch.world.lights[emitter.source as usize];
        let factor = falloff(light, &to_light) * facing_share(light, to_light.direction) * distance * distance;
        path.throughput.set(lanes, path.throughput * factor);
    }
}

/// Keeps the photons, each with a size that suits how far it is from its neighbours.
#[inline(always)]
fn store<S: Simd>(lanes: Mask<S>, batch: &PhotonBatch, path: &Path<S>, vertex: &Vertex<S>, landed: &mut Vec<Photon>) {
    let plan = &batch.lighting.photons;
    let sign = if plan.aims[batch.aim as usize].is_hidden { -1.0 } else { 1.0 };
    let cos = path.rays.direction.dot(vertex.surface.smooth_normal).abs().max(LEAST_COS);
    let spacing = path.sum.color.x / cos.sqrt();
    let rank = path.sum.clear;
    // Between two sizes, more and more photons take the larger.
    let dithered = spacing * (rank * 0.6 + 0.4);
    let mut sizes = Uint::splat(lanes.token(), 0);
    let mut strides = splat(lanes.token(), INDIRECT_STRIDES[0]);
    let mut limit = plan.least_spacing;
    for stride in &INDIRECT_STRIDES[1..] {
        sizes = dithered.simd_gt(limit).select(sizes + 1, sizes);
        strides = spacing.simd_gt(limit * SIZE_RATIO.sqrt()).select(splat(lanes.token(), *stride), strides);
        limit *= SIZE_RATIO;
    }
    let normals = pack(vertex.surface.smooth_normal, 8) | path.depth << 24;
    let directions = pack(-path.rays.direction, 10);
    for lane in ones(bits(lanes & path.throughput.dot(1.0).simd_lt(FAR))) {
        let size = sizes[lane] as u8;
        let place = PhotonPlace { position: vertex.surface.point.lane(lane), normal_and_depth: normals[lane] };
        let light = PhotonLight { flux: path.throughput.lane(lane) * sign, direction: directions[lane] };
        landed.push(Photon { place, light, grid: size });
        if rank[lane] * strides[lane] < 1.0 {
            let flux = light.flux * strides[lane];
            landed.push(Photon { place, light: PhotonLight { flux, ..light }, grid: INDIRECT_GRID as u8 });
        }
    }
}
