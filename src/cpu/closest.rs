//! The first surface along each ray.

use super::beam::Beam;
use super::intersect::intersect;
use super::simd::*;
use super::traverse::{Query, traverse};
use super::types::{Rays, Tracer, World};
use crate::pack::layout::FAR;

/// How far new rays start from a surface, as a share of the size of its coordinates: several times their rounding.
pub const SPAWN_OFFSET: f32 = 1e-6;

const NOTHING: u32 = u32::MAX;

/// The nearest hit so far.
pub struct Hit<S: Simd> {
    live: Mask<S>,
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
}

impl<S: Simd> Query<S> for Hit<S> {
    const ORDERED: bool = true;

    #[inline(always)]
    fn live(&self) -> Mask<S> {
        self.live
    }

    #[inline(always)]
    fn limit(&self) -> Float<S> {
        self.distance + self.slack
    }

    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let Some(span) = intersect(world, primitive, rays, self.live, self.limit()) else { return };
        let from_outside = span.near.simd_gt(0.0);
        let distance = from_outside.select(span.near, span.far);
        let cos = from_outside.select(span.near_cos, span.far_cos);
        // Wider than the spawn offset, so that no ray starts beyond a surface that it should have met.
        let slack = distance.mul_add(0.5 * SPAWN_OFFSET, span.magnitude * 2.0 * SPAWN_OFFSET) / cos.max(0.02);
        let lanes = span.lanes & distance.simd_gt(0.0);

        let rank = world.tag(primitive).order | u32::from(world.glass(primitive).is_some()) << 31;
        let coincides = lanes & (distance - self.distance).abs().simd_le(slack.max(self.slack));
        let nearer = lanes & !coincides & distance.simd_lt(self.distance);
        let wins = nearer | coincides & self.rank.simd_gt(rank);
        let simd = distance.simd;
        self.magnitude = coincides.select(self.magnitude.max(span.magnitude), self.magnitude);
        self.magnitude = nearer.select(splat(simd, span.magnitude), self.magnitude);
        self.distance = wins.select(distance, self.distance);
        self.slack = wins.select(slack, self.slack);
        self.primitive = wins.select(Uint::splat(simd, primitive), self.primitive);
        self.rank = wins.select(Uint::splat(simd, rank), self.rank);
    }
}

#[simd]
pub fn closest_hit<S: Simd>(tracer: &mut Tracer<S>, rays: &Rays<S>, live: Mask<S>) -> Hit<S> {
    let (world, zero, nothing) = (tracer.world, splat(tracer.simd, 0.0), Uint::splat(tracer.simd, NOTHING));
    let mut hit = Hit { live, distance: zero + FAR, primitive: nothing, magnitude: zero, slack: zero, rank: nothing };
    let beam = if world.has_nodes { Beam::around(rays, live) } else { None };
    traverse(world, rays, beam.as_ref(), &mut hit, &mut tracer.visits);
    hit
}
