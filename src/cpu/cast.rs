//! Single rays, for picking and probing. They go through the same kernel as a picture's.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::accel::closest_hit::{Hit, LiveRays, closest_hits};
use super::accel::scratch::Scratch;
use super::integrator::guides::GuideLobes;
use super::level::{SimdLevel, SimdTask};
use super::math::*;
use super::shading::surface::{Surface, surface_and_material};
use super::types::{PerPacket, RAYS, Rays, World};
use crate::math::Color;
use crate::pack::{PackedScene, Part, Ray};

/// Rays that one thread casts at a time.
const BATCH: usize = 4 * RAYS;

/// The first surface along a ray, in the scene's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// From the ray's origin.
    pub distance: f64,
    /// The point that was hit.
    pub point: DVec3,
    /// The unit normal, turned to face the ray.
    pub normal: DVec3,
    /// Whether the ray met the inside of a solid, or the back of a plane or triangle.
    pub from_inside: bool,
    /// The surface's colour there.
    pub color: Color,
    /// What was hit.
    pub part: Part,
}

impl RayHit {
    #[inline(always)]
    pub(super) fn of_lane<S: Simd>(
        scene: &PackedScene,
        world: &World,
        hit: &Hit<S>,
        surface: &Surface<S>,
        lane: usize,
    ) -> Self {
        Self {
            distance: hit.distance[lane].into(),
            point: scene.geometry.origin + surface.point.lane(lane).as_dvec3(),
            normal: surface.shading_normal.lane(lane).as_dvec3(),
            from_inside: !surface.entering.test(lane),
            color: surface.color.lane(lane).into(),
            part: scene.geometry.input.part(world.info(hit.primitive[lane]).id),
        }
    }
}

impl PackedScene {
    /// The first surface along a ray. `direction` may have any length; one of length 0 hits nothing.
    pub fn cast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>) -> Option<RayHit> {
        self.cast_all(&[Ray { origin: origin.into(), direction: direction.into() }]).pop().flatten()
    }

    /// Casts many rays, on all threads. It is fastest when neighbours in the list run close together.
    pub fn cast_all(&self, rays: &[Ray]) -> Vec<Option<RayHit>> {
        let world = World::new(self);
        let level = SimdLevel::best(None);
        let mut hits = vec![None; rays.len()];
        let batches = rays.par_chunks(BATCH).zip(hits.par_chunks_mut(BATCH));
        batches
            .for_each(|(rays, hits)| CastBatch { scene: self, world: &world, rays, hits, albedos: None }.run_at(level));
        hits
    }

    /// The albedo of the first surface along each ray, or 0.
    pub(crate) fn albedos(&self, rays: &[Ray]) -> Vec<Vec3> {
        let mut albedos = vec![Vec3::ZERO; rays.len()];
        let hits = &mut vec![None; rays.len()];
        CastBatch { scene: self, world: &World::new(self), rays, hits, albedos: Some(&mut albedos) }
            .run_at(SimdLevel::best(None));
        albedos
    }

    /// What the picture shows along rays from [`View::ray`](crate::pack::View::ray): nothing past the far clipping
    /// plane.
    pub fn pick(&self, rays: &[Ray]) -> Vec<Option<RayHit>> {
        let hits = self.cast_all(rays).into_iter();
        hits.map(|hit| hit.filter(|hit| self.view().reaches(hit.point))).collect()
    }
}

struct CastBatch<'a> {
    scene: &'a PackedScene,
    world: &'a World<'a>,
    rays: &'a [Ray],
    hits: &'a mut [Option<RayHit>],
    albedos: Option<&'a mut [Vec3]>,
}

impl SimdTask for CastBatch<'_> {
    type Output = ();

    fn run<S: Simd>(self, simd: S) {
        let mut scratch = Scratch::new();
        let mut albedos = self.albedos.into_iter().flat_map(|albedos| albedos.chunks_mut(RAYS));
        for (rays, hits) in self.rays.chunks(RAYS).zip(self.hits.chunks_mut(RAYS)) {
            cast_wave(simd, self.scene, self.world, &mut scratch, rays, hits, albedos.next());
        }
    }
}

#[simd]
fn cast_wave<S: Simd>(
    simd: S,
    scene: &PackedScene,
    world: &World,
    scratch: &mut Scratch,
    given: &[Ray],
    results: &mut [Option<RayHit>],
    mut albedos: Option<&mut [Vec3]>,
) {
    let mut packed = PerPacket::new();
    for given in given.chunks(LANES) {
        packed.push(packet(simd, scene, given));
    }
    let packets: PerPacket<_> = packed.iter().map(|(rays, live)| LiveRays { rays, live: *live }).collect();
    let mut hits = PerPacket::new();
    closest_hits(simd, world, scratch, &packets, None, &mut hits);
    for (index, results) in results.chunks_mut(LANES).enumerate() {
        let hit = &hits[index];
        let (surface, material) =
            surface_and_material(packets[index].rays, world, hit, &scratch.triangle_hits[index], None);
        for lane in ones(bits(hit.found())) {
            results[lane] = Some(RayHit::of_lane(scene, world, hit, &surface, lane));
        }
        if let Some(albedos) = &mut albedos {
            let eta = material.eta(surface.entering);
            let incoming = packets[index].rays.direction;
            let albedo = GuideLobes::new(world, &surface, &material, incoming, eta, hit.found()).albedo();
            ones(bits(hit.found())).for_each(|lane| albedos[index * LANES + lane] = albedo.lane(lane));
        }
    }
}

/// The rays in packed space, and those of them that can be traced.
#[inline(always)]
fn packet<S: Simd>(simd: S, scene: &PackedScene, given: &[Ray]) -> (Rays<S>, Mask<S>) {
    let mut origins = [[0.0; LANES]; 3];
    let mut directions = [[0.0; LANES]; 3];
    let mut live = 0;
    for (lane, ray) in given.iter().enumerate() {
        let origin = (ray.origin - scene.geometry.origin).as_vec3();
        let direction = ray.direction.try_normalize();
        let Some(direction) = direction.filter(|_| origin.is_finite()) else { continue };
        for axis in 0..3 {
            origins[axis][lane] = origin[axis];
            directions[axis][lane] = direction[axis] as f32;
        }
        live |= 1 << lane;
    }
    (
        Rays { origin: Vector::load(simd, &origins), direction: Vector::load(simd, &directions) },
        Mask::from_bitmask(simd, live),
    )
}
