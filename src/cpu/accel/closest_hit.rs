//! The closest-hit query: the first surface along a ray.

use super::culling::beam::Beams;
use super::culling::shortlist::{PrimitiveTest, Shortlist};
use super::culling::view_list::CameraCulling;
use super::intersect::{intersect, local_magnitude};
use super::mesh::ClosestTriangles;
use super::scratch::Scratch;
use super::stream::entries::RayList;
use super::stream::mesh_traversal::{MeshScratch, traverse_mesh};
use super::stream::slabs::ENDED;
use super::traversal::{RayQuery, traverse_stream};
use super::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::shading::ghost::Ghosts;
use crate::cpu::types::{PerPacket, Rays, WITHIN_EDGES, World};
use crate::pack::layout::{FAR, PackedMaterial};

/// New rays start this far from a surface, relative to the size of its coordinates. That is several times their
/// rounding error, so a ray never hits the surface that it leaves.
pub const SPAWN_OFFSET: f32 = 1e-6;

const NOTHING: u32 = u32::MAX;

/// Surfaces within this distance of a hit count as coincident with it. The distance exceeds the spawn offset, so that
/// no new ray starts beyond a surface that it should have hit.
#[inline(always)]
pub fn tolerance<S: Simd>(distance: Float<S>, cos: Float<S>, magnitude: Float<S>) -> Float<S> {
    distance.mul_add(0.5 * SPAWN_OFFSET, magnitude * (2.0 * SPAWN_OFFSET)) / cos.max(0.02)
}

/// The closest hit so far.
#[derive(Clone, Copy)]
pub struct Hit<S: Simd> {
    pub distance: Float<S>,
    pub primitive: Uint<S>,
    /// The largest size of coordinates among the surfaces that coincide here, so that new rays start clear of them all.
    pub magnitude: Float<S>,
    /// Where glass lies against glass, the other primitive. It is kept only in scenes that need a ray's history.
    pub twin: Uint<S>,
    tolerance: Float<S>,
    /// Among coincident surfaces the lowest rank wins: opaque before transparent, then in file order.
    rank: Uint<S>,
}

impl<S: Simd> Hit<S> {
    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        self.primitive.simd_ne(NOTHING)
    }

    #[inline(always)]
    pub fn has_twin(&self) -> Mask<S> {
        self.twin.simd_ne(NOTHING)
    }

    /// Turns `lanes` into misses.
    #[inline(always)]
    pub fn discard(&mut self, lanes: Mask<S>) {
        self.primitive = lanes.select(Uint::splat(self.distance.simd, NOTHING), self.primitive);
    }

    /// Compares a primitive that `lanes` hit at `distance` with the closest hit so far. Returns the lanes where it
    /// wins.
    #[inline(always)]
    fn offer(
        &mut self,
        world: &World,
        primitive: u32,
        lanes: Mask<S>,
        distance: Float<S>,
        tolerance: Float<S>,
        magnitude: Float<S>,
    ) -> Mask<S> {
        let rank = world.info(primitive).id | u32::from(world.is_see_through(primitive)) << 31;
        let coincides = lanes & (distance - self.distance).abs().simd_le(tolerance.max(self.tolerance));
        let nearer = lanes & !coincides & distance.simd_lt(self.distance);
        let wins = nearer | coincides & self.rank.simd_gt(rank);
        let simd = distance.simd;
        if world.needs_history && world.is_see_through(primitive) {
            let loser = wins.select(self.primitive, Uint::splat(simd, primitive));
            let twin = (coincides & self.primitive.simd_ne(primitive)).select(loser, self.twin);
            self.twin = nearer.select(Uint::splat(simd, NOTHING), twin);
        }
        self.magnitude = coincides.select(self.magnitude.max(magnitude), self.magnitude);
        self.magnitude = nearer.select(magnitude, self.magnitude);
        self.distance = wins.select(distance, self.distance);
        self.tolerance = wins.select(tolerance, self.tolerance);
        self.primitive = wins.select(Uint::splat(simd, primitive), self.primitive);
        self.rank = wins.select(Uint::splat(simd, rank), self.rank);
        wins
    }
}

struct ClosestHitTest<'a, S: Simd> {
    live: Mask<S>,
    hit: &'a mut Hit<S>,
    passed: Option<&'a Ghosts<S>>,
}

impl<S: Simd> ClosestHitTest<'_, S> {
    /// Those of `lanes` for which a primitive exists.
    #[inline(always)]
    fn seeing(&self, world: &World, primitive: u32, lanes: Mask<S>) -> Mask<S> {
        match self.passed {
            Some(passed) => lanes & !passed.hides(world, primitive),
            None => lanes,
        }
    }
}

impl<S: Simd> PrimitiveTest<S> for ClosestHitTest<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let Some(span) = intersect(world, primitive, rays, self.live, self.hit.distance + self.hit.tolerance) else {
            return;
        };
        let from_outside = span.near.simd_gt(0.0);
        let distance = from_outside.select(span.near, span.far);
        let cos = from_outside.select(span.near_cos, span.far_cos);
        let lanes = self.seeing(world, primitive, span.lanes & distance.simd_gt(0.0));
        let tolerance = tolerance(distance, cos, span.magnitude);
        self.hit.offer(world, primitive & !WITHIN_EDGES, lanes, distance, tolerance, span.magnitude);
    }
}

/// One packet's closest-hit query, as the BVH traversal sees it.
struct ClosestHitQuery<'a, S: Simd> {
    rays: &'a Rays<S>,
    closest: ClosestHitTest<'a, S>,
    triangle_hits: &'a mut [TriangleHit; LANES],
    sees_backs: u32,
}

impl<S: Simd> RayQuery<S> for ClosestHitQuery<'_, S> {
    const OVERSHOOT: f32 = SPAWN_OFFSET;

    #[inline(always)]
    fn rays(&self) -> &Rays<S> {
        self.rays
    }

    #[inline(always)]
    fn limit(&self) -> Float<S> {
        let ClosestHitTest { live, hit, .. } = &self.closest;
        live.select(hit.distance + hit.tolerance, splat(live.token(), ENDED))
    }

    #[inline(always)]
    fn test(&mut self, world: &World, primitive: u32) {
        self.closest.test(world, self.rays, primitive);
    }

    #[inline(always)]
    fn test_mesh(queries: &mut [Self], world: &World, primitive: u32, rays: &RayList, scratch: &mut MeshScratch) {
        let simd = queries[0].rays.token();
        let magnitude = world.instance(primitive).magnitude;
        let mut nearest = ClosestTriangles::default();
        if world.material(primitive).has(PackedMaterial::ONE_SIDED) {
            nearest.sees_backs.iter_mut().zip(&*queries).for_each(|(lanes, query)| *lanes = query.sees_backs);
        }
        traverse_mesh(simd, world, primitive, rays, scratch, &mut nearest);
        for index in ones(scratch.packets).filter(|&index| nearest.found[index] != 0) {
            let ClosestHitQuery { rays, closest, triangle_hits, .. } = &mut queries[index];
            let new = &nearest.triangle_hits[index];
            let found = closest.seeing(world, primitive, Mask::from_bitmask(simd, nearest.found[index].into()));
            let distance = scratch.in_scene_units(index, Float::load_array_ref(simd, &nearest.distances[index]));
            let [.., cos] = columns(simd, bytemuck::cast_ref(new));
            let tolerance =
                tolerance(distance, cos, local_magnitude(magnitude, rays.origin.abs().max_element(), distance));
            // The rounding of the hit point itself is added later, axis by axis, with the shading frame.
            let magnitude = local_magnitude(magnitude, splat(simd, 0.0), distance);
            for lane in ones(bits(closest.hit.offer(world, primitive, found, distance, tolerance, magnitude))) {
                triangle_hits[lane] = new[lane];
            }
        }
    }
}

/// A packet, and the lanes of it that are to be traced.
#[derive(Clone, Copy)]
pub struct LiveRays<'a, S: Simd> {
    pub rays: &'a Rays<S>,
    pub live: Mask<S>,
}

/// Adds each packet's closest hit to `hits`. Lanes that end on a mesh leave their triangle in `scratch`.
#[inline(always)]
pub fn closest_hits<S: Simd>(
    simd: S,
    world: &World,
    scratch: &mut Scratch,
    packets: &[LiveRays<S>],
    culling: Option<&CameraCulling<S>>,
    hits: &mut PerPacket<Hit<S>>,
) {
    closest_hits_beyond(simd, world, scratch, packets, &[], culling, hits);
}

/// Likewise, but the ghosts that a packet has `passed` are not there. That list may be empty.
#[simd]
pub fn closest_hits_beyond<S: Simd>(
    simd: S,
    world: &World,
    scratch: &mut Scratch,
    packets: &[LiveRays<S>],
    passed: &[&Ghosts<S>],
    culling: Option<&CameraCulling<S>>,
    hits: &mut PerPacket<Hit<S>>,
) {
    // List the primitives that can be tested without a traversal.
    let mut list = Shortlist::new(simd);
    if let Some(culling) = culling {
        list_loose(world, &culling.beams, &mut list);
        for &(_, primitive) in &culling.list.primitives {
            list.add(primitive, culling.beams.touch(world.bounding_sphere(primitive)));
        }
    } else if !world.loose.is_empty() {
        list_loose(world, &Beams::around(simd, packets.iter().map(|packet| (packet.rays, packet.live))), &mut list);
    }

    // Test those, and the planes.
    let zero = splat(simd, 0.0);
    let nothing = Uint::splat(simd, NOTHING);
    for (index, packet) in packets.iter().enumerate() {
        let mut hit = Hit {
            distance: zero + FAR,
            primitive: nothing,
            magnitude: zero,
            twin: nothing,
            tolerance: zero,
            rank: nothing,
        };
        let mut closest = ClosestHitTest { live: packet.live, hit: &mut hit, passed: passed.get(index).copied() };
        for plane in world.planes() {
            closest.test(world, packet.rays, plane);
        }
        list.test_packet(index, world, packet.rays, &mut closest);
        hits.push(hit);
    }

    // Traverse the BVHs for all that the list leaves out.
    let horizon = culling.map_or(0.0, |culling| culling.list.horizon);
    if world.instances.root.is_some() || world.has_bvhs && horizon < f32::INFINITY {
        let sees_backs = scratch.sees_backs;
        let (stream, triangle_hits) = scratch.split();
        let mut queries = PerPacket::new();
        for ((packet, hit), triangle_hits) in packets.iter().zip(hits).zip(triangle_hits) {
            queries.push(ClosestHitQuery {
                rays: packet.rays,
                closest: ClosestHitTest { live: packet.live, hit, passed: passed.get(queries.len()).copied() },
                triangle_hits,
                sees_backs: sees_backs[queries.len()],
            });
        }
        traverse_stream(simd, world, &mut queries, horizon, stream);
    }
}

#[inline(always)]
fn list_loose<S: Simd>(world: &World, beams: &Beams<S>, list: &mut Shortlist<S>) {
    for loose in &world.loose {
        let mut packets = beams.touch(&loose.bounds);
        if loose.flat_bit != 0 && count_lanes(packets) > 2 {
            let [within, beyond] = beams.within_and_beyond(world.shape(loose.primitive));
            list.add(loose.primitive | WITHIN_EDGES, packets & within);
            packets &= !(within | beyond);
        }
        list.add(loose.primitive, packets);
    }
}
