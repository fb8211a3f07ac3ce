//! Takes a stream of shadow rays down the trees. Each node is loaded once and tested against all the rays that reach it.

use glam::Vec3;

use super::beam::{Beam, Beams, Footprints};
use super::intersect::SphereChord;
use super::mesh::{MeshWalk, prefetch_child};
use super::shadow::Shot;
use super::simd::*;
use super::stream::{Open, Slabs, list_rays};
use super::traverse::{Order, Query, enter_box, passing_distance_squared, used_slots};
use super::types::{INDEX, INSTANCE, OTHER, Tracer, World};
use super::wave::{PACKETS, RAYS, packet_and_lane};
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::{FAR, Light, Material};

/// Rays whose entries into a node's children fit in one vector of bits.
const CHUNK: usize = 32;

/// The shots are all to `light`, or all to the surroundings.
#[simd]
pub fn through_trees<S: Simd>(tracer: &mut Tracer<S>, shots: &mut [Shot<S>], light: Option<&Light>) {
    let (simd, world) = (tracer.simd, tracer.world);
    let [slabs, spare] = &mut **tracer.slabs.get_or_insert_with(|| Box::new([Slabs::new(), Slabs::new()]));
    let (mut open, mut list) = (Open([0; RAYS]), [0; RAYS]);
    for (packet, shot) in shots.iter().enumerate() {
        slabs.set(packet, &shot.rays, shot.carried.limit);
        open.set_lanes(packet, shot.carried.live);
    }
    let footprint = footprint(simd, shots);
    let beam = match light {
        Some(light) => Beams::to_light(&footprint, light),
        None => Beams::all_round(&footprint, world.frame.ao_distance),
    };
    let (beam, center) = (beam.of(0), footprint.center.first());

    for (tree, contents) in [
        (&world.spheres, Contents::Spheres),
        (&world.others, Contents::Shapes),
        (&world.instances, Contents::Instances(spare)),
    ] {
        let Some(root) = tree.root.and_then(|root| first_fork(simd, tree.nodes, root, beam.as_ref())) else { continue };
        let (middle, half_size) = (Vector::splat(simd, tree.bounds[0]), Vector::splat(simd, tree.bounds[1]));
        let mut length = 0;
        for (packet, shot) in shots.iter().enumerate() {
            let entering = enter_box(middle, half_size, slabs.of_packet(simd, packet), shot.carried.limit).0;
            length += list_rays(packet, entering & open.lanes(simd, packet), &mut list[length..]);
        }
        if length > 0 {
            Flow { simd, world, shots, nodes: tree.nodes, contents, slabs, center, open: &mut open }.visit(root, &list[..length]);
        }
    }
    for (packet, shot) in shots.iter_mut().enumerate() {
        shot.carried.live = open.lanes(simd, packet);
    }
}

/// A ball around all the origins.
#[inline(always)]
fn footprint<S: Simd>(simd: S, shots: &[Shot<S>]) -> Footprints<S> {
    let (mut low, mut high) = (Vector::splat(simd, Vec3::splat(FAR)), Vector::splat(simd, Vec3::splat(-FAR)));
    for Shot { rays, carried, .. } in shots {
        low.set(carried.live, low.min(rays.origin));
        high.set(carried.live, high.max(rays.origin));
    }
    let all = Mask::splat(simd, true);
    let (low, high) = (low.least(all), high.greatest(all));
    Footprints::new(Vector::splat(simd, low.midpoint(high)), splat(simd, low.distance(high) * 0.5), all)
}

/// Goes down for as long as the beam leaves only one way, since single rays need not be looked at until then.
#[inline(always)]
fn first_fork<S: Simd>(simd: S, nodes: &[WideNode], mut child: Child, beam: Option<&Beam>) -> Option<Child> {
    while let Some(beam) = beam.filter(|_| !child.is_leaf()) {
        let node = &nodes[child.node()];
        match bits(beam.boxes(simd, beam.inverse_axis(), node).0) {
            0 => return None,
            touched if touched.is_power_of_two() => child = node.children[touched.trailing_zeros() as usize % LANES],
            _ => break,
        }
    }
    Some(child)
}

/// What a tree's leaves hold.
enum Contents<'a, S: Simd> {
    Spheres,
    Shapes,
    /// With room for the slabs in a mesh's space.
    Instances(&'a mut Slabs),
    /// With the packets that came to the mesh, in its space. Light may pass through some triangles if `clear`.
    Triangles { walks: &'a [Option<MeshWalk<'a, S>>; PACKETS], clear: bool },
}

/// One stream in one tree.
struct Flow<'a, S: Simd> {
    simd: S,
    world: &'a World<'a>,
    shots: &'a mut [Shot<S>],
    nodes: &'a [WideNode],
    contents: Contents<'a, S>,
    slabs: &'a Slabs,
    /// The middle of the rays' origins.
    center: Vec3,
    open: &'a mut Open,
}

impl<S: Simd> ExtractToken for Flow<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<S: Simd> Flow<'_, S> {
    #[inline(always)]
    fn visit(&mut self, child: Child, rays: &[u8]) {
        match self.contents {
            _ if !child.is_leaf() => visit_node(self, &self.nodes[child.node()], rays),
            Contents::Spheres => self.visit_spheres(child, rays),
            Contents::Shapes => visit_shapes(self, child, rays),
            Contents::Instances(_) => visit_instance(self, child.primitives().start | INSTANCE, rays),
            Contents::Triangles { walks, clear: true } => visit_clear_triangles(self, walks, child, rays),
            Contents::Triangles { walks, clear: false } => {
                for &ray in rays {
                    let (packet, lane) = packet_and_lane(ray);
                    let Some(walk) = &walks[packet] else { continue };
                    self.open.0[usize::from(ray)] &= u8::from(!walk.blocks(child, lane, self.slabs.of(ray).1));
                }
            }
        }
    }

    /// One ray's origin, direction and limit.
    #[inline(always)]
    fn ray(&self, ray: u8) -> (Vec3, Vec3, f32) {
        let (packet, lane) = packet_and_lane(ray);
        let Shot { rays, carried, .. } = &self.shots[packet];
        (rays.origin.lane(lane), rays.direction.lane(lane), carried.limit[lane])
    }

    #[inline(always)]
    fn visit_spheres(&mut self, leaf: Child, rays: &[u8]) {
        let ((centers, radii), used) = (self.world.spheres.leaf_balls(self.simd, leaf), used_slots(self.simd, leaf));
        let clear = if self.world.has_glass { clear_slots(self.world, leaf) } else { 0 };
        let opaque = used & !Mask::from_bitmask(self.simd, clear.into());
        for &ray in rays {
            let (origin, direction, limit) = self.ray(ray);
            let chord = SphereChord::new(centers - origin, radii * radii, Vector::splat(self.simd, direction));
            let blocked = opaque & chord.first_ahead().simd_lt(limit) & chord.is_ahead();
            self.open.0[usize::from(ray)] &= u8::from(!blocked.any_true());
        }
        if clear != 0 {
            visit_clear_spheres(self, leaf, clear, rays);
        }
    }

    /// Finds the packets that come near each of a leaf's `slots`, and tests those whole.
    #[inline(always)]
    fn test_packets<const FAMILY: u32>(&mut self, leaf: Child, slots: u32, rays: &[u8]) {
        let (simd, tree) = (self.simd, if FAMILY == OTHER { &self.world.others } else { &self.world.spheres });
        let ((centers, radii), mut packets) = (tree.leaf_balls(simd, leaf), Uint::splat(simd, 0));
        for &ray in rays {
            let (origin, direction, limit) = self.ray(ray);
            let near = passing_distance_squared(centers - origin, direction, limit).simd_le(radii * radii);
            packets = near.select(packets | 1 << packet_and_lane(ray).0, packets);
        }
        for slot in ones(bits(packets.simd_ne(0)) & slots) {
            for packet in ones(packets[slot]) {
                let Shot { rays, carried, .. } = &mut self.shots[packet];
                carried.live = self.open.lanes(simd, packet);
                carried.test(self.world, rays, (leaf.primitives().start + slot as u32) & INDEX | FAMILY);
                self.open.set_lanes(packet, carried.live);
            }
        }
    }

    /// Those of `rays` that enter `slot` and are still open. It writes them all, so that it never mispredicts.
    #[inline(always)]
    fn pick<'a>(&self, rays: &[u8], entries: &[Uint<S>], slot: usize, picked: &'a mut [u8; RAYS]) -> &'a [u8] {
        let mut length = 0;
        for (chunk, entering) in rays.chunks(CHUNK).zip(entries) {
            let mut entering = entering[slot % LANES];
            while entering != 0 {
                let ray = chunk[entering.trailing_zeros() as usize];
                picked[length % RAYS] = ray;
                length += usize::from(self.open.0[usize::from(ray)]);
                entering &= entering - 1;
            }
        }
        &picked[..length]
    }
}

#[simd]
fn visit_node<S: Simd>(flow: &mut Flow<S>, node: &WideNode, rays: &[u8]) {
    let simd = flow.simd;
    let (center, half_size) = (Vector::load(simd, &node.center), Vector::load(simd, &node.half_size));
    // For each chunk of the rays and each child, a bit for each ray that enters it.
    let (mut entries, mut entered) = ([Uint::splat(simd, 0); RAYS / CHUNK], Mask::splat(simd, false));
    for (chunk, entering) in rays.chunks(CHUNK).zip(&mut entries) {
        let mut found = Uint::splat(simd, 0);
        for &ray in chunk.iter().rev() {
            let (slabs, limit) = flow.slabs.of(ray);
            found += found;
            found = enter_box(center, half_size, slabs, limit).0.select(found | 1, found);
        }
        *entering = found;
        entered |= found.simd_ne(0);
    }
    if let Contents::Triangles { walks, .. } = flow.contents
        && let Some(walk) = &walks[packet_and_lane(rays[0]).0]
    {
        ones(bits(entered)).for_each(|slot| prefetch_child(walk, flow.nodes, node.children[slot]));
    }

    // The nearest children come first: they block the most.
    let distance = ((center - flow.center).abs() - half_size).max(Vector::splat(simd, Vec3::ZERO)).length_squared();
    let (mut order, mut picked) = (Order::new(entered, distance), [0; RAYS]);
    for _ in 0..bits(entered).count_ones() {
        let slot = order.take_nearest().0;
        let picked = flow.pick(rays, &entries, slot, &mut picked);
        if !picked.is_empty() {
            flow.visit(node.children[slot], picked);
        }
    }
}

/// A bit for each of a leaf's spheres that light may get through.
#[inline(always)]
fn clear_slots(world: &World, leaf: Child) -> u32 {
    leaf.primitives().rev().fold(0, |slots, sphere| slots << 1 | u32::from(world.is_see_through(sphere & INDEX)))
}

#[simd]
fn visit_clear_spheres<S: Simd>(flow: &mut Flow<S>, leaf: Child, slots: u32, rays: &[u8]) {
    flow.test_packets::<0>(leaf, slots, rays);
}

#[simd]
fn visit_shapes<S: Simd>(flow: &mut Flow<S>, leaf: Child, rays: &[u8]) {
    flow.test_packets::<OTHER>(leaf, bits(used_slots(flow.simd, leaf)), rays);
}

#[simd]
fn visit_clear_triangles<S: Simd>(flow: &mut Flow<S>, walks: &[Option<MeshWalk<S>>; PACKETS], leaf: Child, rays: &[u8]) {
    for &ray in rays {
        let (packet, lane) = packet_and_lane(ray);
        let Some(walk) = &walks[packet] else { continue };
        let passed = walk.passes(leaf, lane, flow.slabs.of(ray).1);
        if passed != Vec3::ONE {
            let light = &mut flow.shots[packet].carried.light;
            light.set_lane(lane, light.lane(lane) * passed);
            flow.open.0[usize::from(ray)] &= u8::from(passed != Vec3::ZERO);
        }
    }
}

#[simd]
fn visit_instance<S: Simd>(flow: &mut Flow<S>, primitive: u32, rays: &[u8]) {
    let Flow { simd, world, shots, contents: Contents::Instances(slabs), center, open, .. } = flow else { return };
    let (simd, world, mut walks) = (*simd, *world, [const { None }; PACKETS]);
    for packet in ones(rays.iter().fold(0, |packets, &ray| packets | 1 << packet_and_lane(ray).0)) {
        let walk = walks[packet].insert(MeshWalk::new(world, primitive, &shots[packet].rays));
        slabs.set(packet, &walk.rays, shots[packet].carried.limit * walk.stretch);
    }
    let (tree, center) =
        (&world.mesh(primitive).wide().tree, world.instance(primitive).mesh_from_packed.transform_point3(*center));
    let clear = world.material(primitive).has(Material::SEE_THROUGH | Material::MASK);
    if let Some(root) = tree.root {
        let contents = Contents::Triangles { walks: &walks, clear };
        Flow { simd, world, shots, nodes: &tree.nodes, contents, slabs, center, open }.visit(root, rays);
    }
}
