//! Lists the primitives that may lie between a wave's shading points and one light.

use super::beam::{Beams, PacketBounds};
use super::beam_traversal::{BeamVisitor, traverse_beam};
use super::shortlist::{PrimitiveTest, Shortlist};
use crate::cpu::accel::intersect::{flat_normal, height_above};
use crate::cpu::accel::transmittance::Transmittance;
use crate::cpu::math::*;
use crate::cpu::types::{INSTANCE, Rays, World};
use crate::pack::layout::{PackedLight, PackedShape};

/// With more of the BVHs' primitives than this near the beam to a light, a ray stream is faster than a list.
const MOST_OFFERS: u32 = 32;

/// The planes and loose triangles that a light or a set of points is wholly above, and wholly below. Each has the bit
/// of its index in `World::flats`. One that has both ends of a shadow ray on the same side cannot block it.
#[derive(Clone, Copy, Default)]
pub struct FlatSides {
    above: u64,
    below: u64,
}

impl FlatSides {
    #[inline(always)]
    fn of_origins<'a, S: Simd>(
        simd: S,
        world: &World,
        packets: impl Iterator<Item = (&'a Vector<S>, Mask<S>)> + Clone,
    ) -> Self {
        let mut sides = Self::default();
        for (index, &flat) in world.flats.iter().enumerate() {
            let mut low = Mask::splat(simd, false);
            let mut high = Mask::splat(simd, false);
            for (origin, lanes) in packets.clone() {
                let height = height_above(flat, *origin);
                low |= lanes & height.simd_le(0.0);
                high |= lanes & height.simd_ge(0.0);
            }
            sides.above |= u64::from(!low.any_true()) << index;
            sides.below |= u64::from(!high.any_true()) << index;
        }
        sides
    }

    pub fn of_light(flats: &[&PackedShape], light: &PackedLight) -> Self {
        let mut sides = Self::default();
        for (index, shape) in flats.iter().enumerate() {
            let height = light.position.dot(flat_normal(shape))
                - if light.flags & PackedLight::DIRECTIONAL == 0 { shape.size_x } else { 0.0 };
            let reach = if light.flags & PackedLight::AREA != 0 {
                light.half_width.dot(flat_normal(shape)).abs() + light.half_height.dot(flat_normal(shape)).abs()
            } else {
                light.radius
            };
            sides.above |= u64::from(height > reach) << index;
            sides.below |= u64::from(height < -reach) << index;
        }
        sides
    }
}

/// Bounds on the origins of a wave's shadow rays.
pub struct OriginBounds<S: Simd> {
    pub packets: PacketBounds<S>,
    /// One sphere around all the packets. It is computed only if there is a BVH to search.
    whole: PacketBounds<S>,
    sides: FlatSides,
}

impl<S: Simd> ExtractToken for OriginBounds<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.whole.center.x.simd
    }
}

impl<S: Simd> OriginBounds<S> {
    #[inline(always)]
    pub fn new<'a>(simd: S, world: &World, origins: impl Iterator<Item = (&'a Vector<S>, Mask<S>)> + Clone) -> Self {
        let packets = PacketBounds::around(simd, origins.clone());
        let whole = if world.has_bvhs { packets.union() } else { packets };
        Self { packets, whole, sides: FlatSides::of_origins(simd, world, origins) }
    }
}

/// The primitives that may shadow each packet from one light.
pub struct LightList<S: Simd> {
    pub(super) beams: Beams<S>,
    shortlist: Shortlist<S>,
    /// Whether any plane may cast a shadow.
    planes: bool,
    /// The packets that need a BVH traversal, because too many primitives are in their way for a list.
    crowded: Mask<S>,
}

impl<S: Simd> LightList<S> {
    /// `light` is an index into the world's lights.
    #[inline(always)]
    pub fn new(origins: &OriginBounds<S>, world: &World, light: usize) -> Self {
        let simd = origins.token();
        let sides = world.light_sides[light];
        let light = &world.lights[light];
        let cleared = origins.sides.above & sides.above | origins.sides.below & sides.below;
        let mut list = Self {
            beams: Beams::to_light(&origins.packets, light),
            shortlist: Shortlist::new(simd),
            planes: world.plane_bits.is_none_or(|planes| planes & !cleared != 0),
            crowded: Mask::splat(simd, false),
        };
        for loose in world.loose.iter().filter(|loose| loose.flat_bit & cleared == 0) {
            list.shortlist.add(loose.primitive, list.beams.touch(&loose.bounds));
        }
        if world.has_bvhs {
            list_from_bvhs(origins, world, light, &mut list);
        }
        list
    }

    /// A bit for each packet that anything may shadow.
    #[inline(always)]
    pub fn maybe_shadowed(&self) -> u32 {
        bits(if self.planes { self.beams.used } else { self.shortlist.packets | self.crowded })
    }

    #[inline(always)]
    pub fn is_crowded(&self, packet: usize) -> bool {
        bits(self.crowded) >> packet & 1 != 0
    }

    /// Tests a packet that is not crowded against all that may shadow it.
    #[inline(always)]
    pub(super) fn test_packet(&self, packet: usize, world: &World, rays: &Rays<S>, query: &mut impl PrimitiveTest<S>) {
        if self.planes {
            for plane in world.planes() {
                query.test(world, rays, plane);
            }
        }
        self.shortlist.test_packet(packet, world, rays, query);
    }

    /// The transmittance to the light along the rays of a packet that is not crowded. The scene must have no ghosts
    /// and no glass that absorbs.
    #[inline(always)]
    pub fn transmittance(
        &self,
        packet: usize,
        world: &World,
        rays: &Rays<S>,
        live: Mask<S>,
        limit: Float<S>,
    ) -> Vector<S> {
        let mut transmittance = Transmittance::new(live, limit);
        self.test_packet(packet, world, rays, &mut transmittance);
        transmittance.value()
    }
}

#[simd]
fn list_from_bvhs<S: Simd>(origins: &OriginBounds<S>, world: &World, light: &PackedLight, list: &mut LightList<S>) {
    let mut visitor = OccluderVisitor { world, list, offers: 0 };
    let beam = Beams::to_light(&origins.whole, light).of(0);
    if let Some(beam) = &beam {
        for bvh in world.bvhs() {
            traverse_beam(origins.token(), bvh, beam, &mut visitor);
        }
    }
    if beam.is_none() || visitor.offers > MOST_OFFERS {
        list.crowded = list.beams.used;
    }
}

struct OccluderVisitor<'a, S: Simd> {
    world: &'a World<'a>,
    list: &'a mut LightList<S>,
    offers: u32,
}

impl<S: Simd> BeamVisitor for OccluderVisitor<'_, S> {
    #[inline(always)]
    fn horizon(&self) -> f32 {
        if self.offers <= MOST_OFFERS { f32::INFINITY } else { -1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, primitive: u32) {
        self.offers += 1;
        let packets = self.list.beams.touch(self.world.bounding_sphere(primitive));
        // A mesh has too many triangles to list.
        if primitive & INSTANCE != 0 {
            self.list.crowded |= packets;
        } else {
            self.list.shortlist.add(primitive, packets);
        }
    }
}
