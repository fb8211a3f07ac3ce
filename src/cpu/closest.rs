//! The first surface along each ray.

use super::beam::Beam;
use super::intersect::intersect;
use super::mesh::{Piercing, closest_triangles};
use super::nearby::traverse_list;
use super::simd::*;
use super::traverse::{Query, Search, traverse};
use super::types::{Rays, Tracer, World};
use crate::pack::layout::FAR;

/// How far new rays start from a surface, as a share of the size of its coordinates: several times their rounding.
pub const SPAWN_OFFSET: f32 = 1e-6;

const NOTHING: u32 = u32::MAX;

/// The nearest hit so far.
pub struct Hit<S: Simd> {
    pub distance: Float<S>,
    pub primitive: Uint<S>,
    /// The greatest magnitude among the surfaces that coincide here, so that new rays start clear of them all.
    pub magnitude: Float<S>,
    /// Surfaces within this distance of the hit coincide with it.
    slack: Float<S>,
    /// Of surfaces that coincide, the lowest wins: opaque before transparent, then in file order.
    rank: Uint<S>,
}

impl<S: Simd> Hit<S> {
    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        self.primitive.simd_ne(NOTHING)
    }

    /// Weighs a primitive that `lanes` meet at `distance` against the hit so far. Returns the lanes that it wins.
    #[inline(always)]
    fn offer(
        &mut self,
        world: &World,
        primitive: u32,
        lanes: Mask<S>,
        distance: Float<S>,
        cos: Float<S>,
        magnitude: f32,
    ) -> Mask<S> {
        // Wider than the spawn offset, so that no ray starts beyond a surface that it should have met.
        let slack = distance.mul_add(0.5 * SPAWN_OFFSET, magnitude * 2.0 * SPAWN_OFFSET) / cos.max(0.02);
        let rank = world.tag(primitive).order | u32::from(world.is_see_through(primitive)) << 31;
        let coincides = lanes & (distance - self.distance).abs().simd_le(slack.max(self.slack));
        let nearer = lanes & !coincides & distance.simd_lt(self.distance);
        let wins = nearer | coincides & self.rank.simd_gt(rank);
        let simd = distance.simd;
        self.magnitude = coincides.select(self.magnitude.max(magnitude), self.magnitude);
        self.magnitude = nearer.select(splat(simd, magnitude), self.magnitude);
        self.distance = wins.select(distance, self.distance);
        self.slack = wins.select(slack, self.slack);
        self.primitive = wins.select(Uint::splat(simd, primitive), self.primitive);
        self.rank = wins.select(Uint::splat(simd, rank), self.rank);
        wins
    }
}

struct Closest<'a, S: Simd> {
    live: Mask<S>,
    hit: Hit<S>,
    piercings: &'a mut [Piercing; LANES],
}

impl<S: Simd> Search<S> for Closest<'_, S> {
    const ORDERED: bool = true;

    #[inline(always)]
    fn reach(&self) -> (Mask<S>, Float<S>) {
        (self.live, self.hit.distance + self.hit.slack)
    }
}

impl<S: Simd> Query<S> for Closest<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let Some(span) = intersect(world, primitive, rays, self.live, self.reach().1) else { return };
        let from_outside = span.near.simd_gt(0.0);
        let (distance, cos) =
            (from_outside.select(span.near, span.far), from_outside.select(span.near_cos, span.far_cos));
        self.hit.offer(world, primitive, span.lanes & distance.simd_gt(0.0), distance, cos, span.magnitude);
    }

    #[inline(always)]
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32, lanes: Mask<S>) {
        let (simd, magnitude) = (rays.token(), world.instance(primitive).magnitude);
        let nearest = closest_triangles(simd, world, primitive, rays, lanes, self.reach().1 + magnitude * SPAWN_OFFSET);
        if !nearest.found.any_true() {
            return;
        }
        let cos = Float::load_array(simd, nearest.piercings.map(|piercing| piercing.cos));
        for lane in ones(bits(self.hit.offer(world, primitive, nearest.found, nearest.distance, cos, magnitude))) {
            self.piercings[lane] = nearest.piercings[lane];
        }
    }
}

/// Lanes that end on a mesh leave their triangle in the tracer's `piercings`.
#[simd]
pub fn closest_hit<S: Simd>(tracer: &mut Tracer<S>, rays: &Rays<S>, live: Mask<S>, from_camera: bool) -> Hit<S> {
    let (world, zero, nothing) = (tracer.world, splat(tracer.simd, 0.0), Uint::splat(tracer.simd, NOTHING));
    let hit = Hit { distance: zero + FAR, primitive: nothing, magnitude: zero, slack: zero, rank: nothing };
    let mut closest = Closest { live, hit, piercings: &mut tracer.piercings };
    if let Some(in_view) = tracer.in_view.as_ref().filter(|_| from_camera) {
        traverse_list(world, rays, &in_view.primitives, &mut closest);
        closest.live &= closest.reach().1.simd_ge(in_view.horizon);
    }
    if closest.live.any_true() {
        let beam = if world.has_nodes && bits(closest.live).count_ones() > 2 {
            Beam::around(rays, closest.live)
        } else {
            None
        };
        traverse(world, rays, beam.as_ref(), &mut closest);
    }
    closest.hit
}
