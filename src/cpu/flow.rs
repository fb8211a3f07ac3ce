//! Takes a stream of shadow rays down the trees. Each node is loaded once and tested against all the rays that reach it.

use arrayvec::ArrayVec;
use fearless_simd::{mask8x16, u8x16};
use glam::Vec3;

use super::beam::Beam;
use super::intersect::{SphereChord, intersect};
use super::mesh::{MeshWalk, prefetch_child, through_mesh};
use super::simd::*;
use super::stream::{PACKETS, RAYS, Slabs, Stream, Sum};
use super::traverse::{Order, enter_box, passing_distance_squared, used_slots};
use super::types::{INDEX, INSTANCE, OTHER, World};
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::{Light, Material};

/// Rays whose entries into a node's children fit in one vector of bits.
const CHUNK: usize = 32;
/// Fewer rays than this do not repay taking the whole stream into a mesh's space.
const FEWEST_FOR_A_MESH: usize = 24;

/// For each ray, 1 until it is blocked.
struct Open([u8; RAYS]);

impl Open {
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S, packet: usize) -> Mask<S> {
        Mask::from_bitmask(simd, u8x16::load_array_ref(simd, &self.0.as_chunks().0[packet]).simd_ne(0).to_bitmask())
    }

    #[inline(always)]
    fn set_lanes<S: Simd>(&mut self, packet: usize, lanes: Mask<S>) {
        let (simd, flags) = (lanes.token(), &mut self.0.as_chunks_mut().0[packet]);
        mask8x16::from_bitmask(simd, lanes.to_bitmask())
            .select(u8x16::splat(simd, 1), u8x16::splat(simd, 0))
            .store_array(flags);
    }

    /// The rays that are open, among the first `packets`.
    #[inline(always)]
    fn list<'a, S: Simd>(&self, simd: S, packets: usize, list: &'a mut [u8; RAYS]) -> &'a [u8] {
        let mut length = 0;
        for (packet, flags) in self.0.as_chunks().0.iter().enumerate().take(packets) {
            let open = u8x16::load_array_ref(simd, flags).simd_ne(0);
            (u8x16::from_fn(simd, |lane| lane as u8) + (packet * LANES) as u8)
                .compress(open)
                .store_slice(&mut list[length..][..LANES]);
            length += open.to_bitmask().count_ones() as usize;
        }
        &list[..length]
    }
}

/// Traces a stream through the trees that are not just a leaf of plain shapes, adds the worth of the rays that get
/// through to `sums`, and empties it.
#[simd]
pub fn flush<S: Simd>(
    simd: S,
    world: &World,
    light: Option<&Light>,
    stream: &mut Stream,
    [slabs, spare]: &mut [Slabs; 2],
    sums: &mut [Sum],
) {
    if stream.length == 0 {
        return;
    }
    let footprint = stream.footprint(simd);
    let beam = match light {
        Some(light) => Beam::to_light(footprint, light),
        None => Beam::ball(footprint, world.frame.ao_distance),
    };
    let (mut open, mut list) = (Open([0; RAYS]), [0; RAYS]);
    for packet in 0..stream.length {
        let (rays, limit, live) = stream.packet(simd, packet);
        slabs.set(packet, &rays, limit);
        open.set_lanes(packet, live);
    }

    for (tree, contents) in [
        (&world.spheres, Contents::Spheres),
        (&world.others, Contents::Shapes),
        (&world.instances, Contents::Instances(spare)),
    ] {
        let root = tree.root.filter(|root| !root.is_leaf() || matches!(contents, Contents::Instances(_)));
        let Some(root) = root.and_then(|root| first_fork(simd, tree.nodes, root, beam.as_ref())) else { continue };
        let rays = open.list(simd, stream.length, &mut list);
        Flow { simd, world, stream, nodes: tree.nodes, contents, slabs, center: footprint.center, open: &mut open }
            .visit(root, rays);
    }
    for packet in 0..stream.length {
        stream.deliver(packet, open.lanes(simd, packet), sums);
    }
    stream.length = 0;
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
    /// With each packet in the mesh's space.
    Triangles(&'a [MeshWalk<'a, S>]),
}

/// One stream in one tree.
struct Flow<'a, S: Simd> {
    simd: S,
    world: &'a World<'a>,
    stream: &'a Stream,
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
            Contents::Triangles(walks) => {
                for &ray in rays {
                    let (packet, lane) = (usize::from(ray) / LANES, usize::from(ray) % LANES);
                    self.open.0[usize::from(ray)] &= u8::from(!walks[packet].blocks(child, lane, self.slabs.of(ray).1));
                }
            }
        }
    }

    #[inline(always)]
    fn visit_spheres(&mut self, leaf: Child, rays: &[u8]) {
        let ((centers, radii), used) = (self.world.spheres.leaf_balls(self.simd, leaf), used_slots(self.simd, leaf));
        for &ray in rays {
            let (origin, direction, limit) = self.stream.ray(ray);
            let chord = SphereChord::new(centers - origin, radii * radii, Vector::splat(self.simd, direction));
            let blocked = used & chord.first_ahead().simd_lt(limit) & chord.is_ahead();
            self.open.0[usize::from(ray)] &= u8::from(!blocked.any_true());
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
    if let Contents::Triangles([walk, ..]) = flow.contents {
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

/// Finds the packets that come near each shape of a leaf, and tests those whole.
#[simd]
fn visit_shapes<S: Simd>(flow: &mut Flow<S>, leaf: Child, rays: &[u8]) {
    let (simd, stream) = (flow.simd, flow.stream);
    let ((centers, radii), mut packets) = (flow.world.others.leaf_balls(simd, leaf), Uint::splat(simd, 0));
    for &ray in rays {
        let (origin, direction, limit) = stream.ray(ray);
        let near = passing_distance_squared(centers - origin, direction, limit).simd_le(radii * radii);
        packets = near.select(packets | 1 << (usize::from(ray) / LANES), packets);
    }
    for slot in ones(bits(packets.simd_ne(0) & used_slots(simd, leaf))) {
        for packet in ones(packets[slot]) {
            let ((rays, limit, _), live) = (stream.packet(simd, packet), flow.open.lanes(simd, packet));
            if let Some(span) =
                intersect(flow.world, (leaf.primitives().start + slot as u32) & INDEX | OTHER, &rays, live, limit)
            {
                let [at_near, at_far] = span.crossings_within(limit);
                flow.open.set_lanes(packet, live & !(at_near | at_far));
            }
        }
    }
}

#[simd]
fn visit_instance<S: Simd>(flow: &mut Flow<S>, primitive: u32, rays: &[u8]) {
    let Flow { simd, world, stream, contents: Contents::Instances(slabs), center, open, .. } = flow else { return };
    let (simd, world, stream) = (*simd, *world, *stream);
    if rays.len() < FEWEST_FOR_A_MESH || world.material(primitive).has(Material::MASK) {
        for packet in ones(rays.iter().fold(0, |packets, &ray| packets | 1 << (usize::from(ray) / LANES))) {
            let (rays, limit, _) = stream.packet(simd, packet);
            let live = open.lanes(simd, packet);
            open.set_lanes(packet, through_mesh(simd, world, primitive, &rays, live, limit).0);
        }
        return;
    }

    let mut walks = ArrayVec::<_, PACKETS>::new();
    for packet in 0..stream.length {
        let (rays, limit, _) = stream.packet(simd, packet);
        let walk = MeshWalk::new(world, primitive, &rays);
        slabs.set(packet, &walk.rays, limit * walk.stretch);
        walks.push(walk);
    }
    let (tree, center) =
        (&world.mesh(primitive).wide().tree, world.instance(primitive).mesh_from_packed.transform_point3(*center));
    if let Some(root) = tree.root {
        Flow { simd, world, stream, nodes: &tree.nodes, contents: Contents::Triangles(&walks), slabs, center, open }
            .visit(root, rays);
    }
}
