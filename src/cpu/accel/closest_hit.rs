//! The first surface along each ray.

use super::culling::beam::Beams;
use super::culling::shortlist::{Query, Shortlist};
use super::culling::view_list::View;
use super::intersect::{intersect, local_magnitude};
use super::mesh::Nearest;
use super::stream::entries::RayList;
use super::stream::mesh_traversal::{MeshRoom, through_mesh};
use super::stream::slabs::ENDED;
use super::traversal::{Traveller, through_trees};
use super::triangle::Piercing;
use crate::cpu::integrator::whitted::tracer::Tracer;
use crate::cpu::integrator::whitted::wave::{Branch, Each};
use crate::cpu::simd::*;
use crate::cpu::types::{Rays, WITHIN_EDGES, World};
use crate::pack::layout::FAR;

/// How far new rays start from a surface, as a share of the size of its coordinates: several times their rounding.
pub const SPAWN_OFFSET: f32 = 1e-6;

const NOTHING: u32 = u32::MAX;

/// Surfaces within this distance of a hit coincide with it. It is wider than the spawn offset, so that no ray starts
/// beyond a surface that it should have met.
#[inline(always)]
pub fn slack<S: Simd>(distance: Float<S>, cos: Float<S>, magnitude: Float<S>) -> Float<S> {
    distance.mul_add(0.5 * SPAWN_OFFSET, magnitude * (2.0 * SPAWN_OFFSET)) / cos.max(0.02)
}

/// The nearest hit so far.
#[derive(Clone, Copy)]
pub struct Hit<S: Simd> {
    pub distance: Float<S>,
    pub primitive: Uint<S>,
    /// The greatest magnitude among the surfaces that coincide here, so that new rays start clear of them all.
    pub magnitude: Float<S>,
    slack: Float<S>,
    /// Of surfaces that coincide, the lowest wins: opaque before transparent, then in file order.
    rank: Uint<S>,
}

impl<S: Simd> Hit<S> {
    #[inline(always)]
    pub fn found(&self) -> Mask<S> {
        self.primitive.simd_ne(NOTHING)
    }

    /// Makes `lanes` misses.
    #[inline(always)]
    pub fn discard(&mut self, lanes: Mask<S>) {
        self.primitive = lanes.select(Uint::splat(self.distance.simd, NOTHING), self.primitive);
    }

    /// Weighs a primitive that `lanes` meet at `distance` against the hit so far. Returns the lanes that it wins.
    #[inline(always)]
    fn offer(
        &mut self,
        world: &World,
        primitive: u32,
        lanes: Mask<S>,
        distance: Float<S>,
        slack: Float<S>,
        magnitude: Float<S>,
    ) -> Mask<S> {
        let rank = world.info(primitive).id | u32::from(world.is_see_through(primitive)) << 31;
        let coincides = lanes & (distance - self.distance).abs().simd_le(slack.max(self.slack));
        let nearer = lanes & !coincides & distance.simd_lt(self.distance);
        let wins = nearer | coincides & self.rank.simd_gt(rank);
        let simd = distance.simd;
        self.magnitude = coincides.select(self.magnitude.max(magnitude), self.magnitude);
        self.magnitude = nearer.select(magnitude, self.magnitude);
        self.distance = wins.select(distance, self.distance);
        self.slack = wins.select(slack, self.slack);
        self.primitive = wins.select(Uint::splat(simd, primitive), self.primitive);
        self.rank = wins.select(Uint::splat(simd, rank), self.rank);
        wins
    }
}

struct Closest<'a, S: Simd> {
    live: Mask<S>,
    hit: &'a mut Hit<S>,
}

impl<S: Simd> Query<S> for Closest<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        let Some(span) = intersect(world, primitive, rays, self.live, self.hit.distance + self.hit.slack) else {
            return;
        };
        let from_outside = span.near.simd_gt(0.0);
        let (distance, cos) =
            (from_outside.select(span.near, span.far), from_outside.select(span.near_cos, span.far_cos));
        let lanes = span.lanes & distance.simd_gt(0.0);
        let slack = slack(distance, cos, span.magnitude);
        self.hit.offer(world, primitive & !WITHIN_EDGES, lanes, distance, slack, span.magnitude);
    }
}

/// A packet in a stream.
struct Seeker<'a, S: Simd> {
    rays: &'a Rays<S>,
    closest: Closest<'a, S>,
    piercings: &'a mut [Piercing; LANES],
}

impl<S: Simd> Traveller<S> for Seeker<'_, S> {
    const OVERSHOOT: f32 = SPAWN_OFFSET;

    #[inline(always)]
    fn rays(&self) -> &Rays<S> {
        self.rays
    }

    #[inline(always)]
    fn limit(&self) -> Float<S> {
        let Closest { live, hit } = &self.closest;
        live.select(hit.distance + hit.slack, splat(live.token(), ENDED))
    }

    #[inline(always)]
    fn test(&mut self, world: &World, primitive: u32) {
        self.closest.test(world, self.rays, primitive);
    }

    #[inline(always)]
    fn meet_mesh(seekers: &mut [Self], world: &World, primitive: u32, rays: &RayList, room: &mut MeshRoom) {
        let (simd, magnitude) = (seekers[0].rays.token(), world.instance(primitive).magnitude);
        let mut nearest = Nearest::default();
        through_mesh(simd, world, primitive, rays, room, &mut nearest);
        for place in ones(room.packets).filter(|&place| nearest.found[place] != 0) {
            let (Seeker { rays, closest, piercings }, new) = (&mut seekers[place], &nearest.piercings[place]);
            let found = Mask::from_bitmask(simd, nearest.found[place].into());
            let distance = room.in_scene_units(place, Float::load_array_ref(simd, &nearest.distances[place]));
            let [.., cos] = columns(simd, bytemuck::cast_ref(new));
            let slack = slack(distance, cos, local_magnitude(magnitude, rays.origin.abs().max_element(), distance));
            // The surface adds the point's own rounding later, axis by axis.
            let magnitude = local_magnitude(magnitude, splat(simd, 0.0), distance);
            for lane in ones(bits(closest.hit.offer(world, primitive, found, distance, slack, magnitude))) {
                piercings[lane] = new[lane];
            }
        }
    }
}

/// Lanes that end on a mesh leave their triangle in the tracer's `piercings`.
#[simd]
pub fn closest_hits<S: Simd>(
    tracer: &mut Tracer<S>,
    branches: &[Branch<S>],
    view: Option<&View<S>>,
    hits: &mut Each<Hit<S>>,
) {
    let (simd, world) = (tracer.simd, tracer.world);
    let mut list = Shortlist::new(simd);
    if let Some(view) = view {
        list_loose(world, &view.beams, &mut list);
        for &(_, primitive) in &view.list.primitives {
            list.add(primitive, view.beams.touch(world.ball(primitive)));
        }
    } else if !world.loose.is_empty() {
        list_loose(world, &Beams::around(simd, branches.iter().map(|branch| (&branch.rays, branch.live))), &mut list);
    }

    let (zero, nothing) = (splat(simd, 0.0), Uint::splat(simd, NOTHING));
    for (packet, branch) in branches.iter().enumerate() {
        let mut hit = Hit { distance: zero + FAR, primitive: nothing, magnitude: zero, slack: zero, rank: nothing };
        let mut closest = Closest { live: branch.live, hit: &mut hit };
        for plane in world.planes() {
            closest.test(world, &branch.rays, plane);
        }
        list.traverse(packet, world, &branch.rays, &mut closest);
        hits.push(hit);
    }

    let horizon = view.map_or(0.0, |view| view.list.horizon);
    if world.instances.root.is_some() || world.has_trees && horizon < f32::INFINITY {
        let mut seekers = Each::new();
        for ((branch, hit), piercings) in branches.iter().zip(hits).zip(&mut tracer.piercings) {
            seekers.push(Seeker { rays: &branch.rays, closest: Closest { live: branch.live, hit }, piercings });
        }
        through_trees(simd, world, &mut seekers, horizon, tracer.buffers.stream());
    }
}

#[inline(always)]
fn list_loose<S: Simd>(world: &World, beams: &Beams<S>, list: &mut Shortlist<S>) {
    for loose in &world.loose {
        let mut packets = beams.touch(&loose.ball);
        if loose.flat_bit != 0 && bits(packets).count_ones() > 2 {
            let [within, beyond] = beams.within_and_beyond(world.shape(loose.primitive));
            list.add(loose.primitive | WITHIN_EDGES, packets & within);
            packets &= !(within | beyond);
        }
        list.add(loose.primitive, packets);
    }
}
