//! Shadow rays in bulk. Where nothing is transparent, a shadow ray only decides whether a known amount is added to a
//! pixel, so it can wait until many others take the same way down the trees, and share the cost of each step.

use fearless_simd::{mask8x16, u8x16};
use glam::Vec3;

use super::beam::{Beam, Footprint};
use super::intersect::{SphereChord, intersect};
use super::simd::*;
use super::traverse::{Order, enter_box, passing_distance_squared, used_slots};
use super::types::{INDEX, OTHER, Rays, Tree, World};
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::{FAR, Light};

/// Packets in a stream. Their rays are then numbered by exactly one byte.
const PACKETS: usize = 16;
const RAYS: usize = PACKETS * LANES;
/// Rays whose entries into a node's children fit in one vector of bits.
const CHUNK: usize = 32;

type Column = [f32; RAYS];
/// A colour for each lane of a packet.
pub type Sum = [[f32; LANES]; 3];

/// Shadow rays that wait to be traced: all to one light, or all for ambient occlusion.
#[repr(C, align(64))]
pub struct Stream {
    origin: [Column; 3],
    direction: [Column; 3],
    limit: Column,
    /// What each ray adds if nothing blocks it.
    worth: [Column; 3],
    /// For each packet, its live lanes and the index of the sum that it adds to.
    packets: [(u32, usize); PACKETS],
    length: usize,
}

/// A stream on its way down the trees.
#[repr(C, align(64))]
pub struct Scratch {
    inverse: [Column; 3],
    inverse_size: [Column; 3],
    offset: [Column; 3],
    /// 1 until the ray is blocked.
    open: [u8; RAYS],
}

impl Stream {
    pub fn new() -> Self {
        let zero = [[0.0; RAYS]; 3];
        Self { origin: zero, direction: zero, limit: zero[0], worth: zero, packets: [(0, 0); PACKETS], length: 0 }
    }

    /// Returns whether the stream is now full.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        rays: &Rays<S>,
        limit: Float<S>,
        live: Mask<S>,
        worth: Vector<S>,
        sum: usize,
    ) -> bool {
        let packet = self.length % PACKETS;
        store(&mut self.origin, packet, rays.origin);
        store(&mut self.direction, packet, rays.direction);
        store(&mut self.worth, packet, worth);
        limit.store_array(&mut self.limit.as_chunks_mut().0[packet]);
        self.packets[packet] = (bits(live), sum);
        self.length = packet + 1;
        self.length == PACKETS
    }

    #[inline(always)]
    fn packet<S: Simd>(&self, simd: S, packet: usize) -> (Rays<S>, Float<S>, Mask<S>) {
        let rays = Rays { origin: load(simd, &self.origin, packet), direction: load(simd, &self.direction, packet) };
        let limit = Float::load_array_ref(simd, &self.limit.as_chunks().0[packet]);
        (rays, limit, Mask::from_bitmask(simd, self.packets[packet].0.into()))
    }

    /// A ball around all the origins.
    #[inline(always)]
    fn footprint<S: Simd>(&self, simd: S) -> Footprint {
        let (mut low, mut high) = (Vector::splat(simd, Vec3::splat(FAR)), Vector::splat(simd, Vec3::splat(-FAR)));
        for packet in 0..self.length {
            let (rays, _, live) = self.packet(simd, packet);
            low.set(live, low.min(rays.origin));
            high.set(live, high.max(rays.origin));
        }
        let low = Vec3::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min());
        let high = Vec3::new(high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max());
        Footprint::new(low.midpoint(high), low.distance(high) * 0.5)
    }
}

impl Scratch {
    pub fn new() -> Self {
        let zero = [[0.0; RAYS]; 3];
        Self { inverse: zero, inverse_size: zero, offset: zero, open: [0; RAYS] }
    }
}

#[inline(always)]
fn store<S: Simd>([x, y, z]: &mut [Column; 3], packet: usize, value: Vector<S>) {
    value.x.store_array(&mut x.as_chunks_mut().0[packet]);
    value.y.store_array(&mut y.as_chunks_mut().0[packet]);
    value.z.store_array(&mut z.as_chunks_mut().0[packet]);
}

#[inline(always)]
fn load<S: Simd>(simd: S, [x, y, z]: &[Column; 3], packet: usize) -> Vector<S> {
    Vector::load(simd, &[x.as_chunks().0[packet], y.as_chunks().0[packet], z.as_chunks().0[packet]])
}

#[inline(always)]
fn at([x, y, z]: &[Column; 3], ray: u8) -> Vec3 {
    Vec3::new(x[usize::from(ray)], y[usize::from(ray)], z[usize::from(ray)])
}

/// Traces a stream through the trees that have nodes, adds the worth of the rays that get through to `sums`, and empties it.
#[simd]
pub fn flush<S: Simd>(
    simd: S,
    world: &World,
    light: Option<&Light>,
    stream: &mut Stream,
    scratch: &mut Scratch,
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
    let mut flow = Flow {
        simd,
        world,
        tree: &world.spheres,
        family: 0,
        stream,
        scratch,
        center: footprint.center,
        beam,
        listed: None,
    };
    flow.through_tree();
    (flow.tree, flow.family) = (&world.others, OTHER);
    flow.through_tree();

    let traced = flow.listed.is_some();
    for (packet, &(live, sum)) in stream.packets.iter().enumerate().take(stream.length) {
        let open = if traced { open_lanes(simd, scratch, packet) } else { live };
        let mut total = Vector::load(simd, &sums[sum]);
        total.set(Mask::from_bitmask(simd, open.into()), total + load(simd, &stream.worth, packet));
        sums[sum] = [*total.x, *total.y, *total.z];
    }
    stream.length = 0;
}

#[inline(always)]
fn open_lanes<S: Simd>(simd: S, scratch: &Scratch, packet: usize) -> u32 {
    u8x16::load_array_ref(simd, &scratch.open.as_chunks().0[packet]).simd_ne(0).to_bitmask() as u32
}

/// Some of a stream's rays.
#[derive(Clone, Copy)]
struct List {
    rays: [u8; RAYS],
    length: usize,
}

/// One stream in one tree.
struct Flow<'a, S: Simd> {
    simd: S,
    world: &'a World<'a>,
    tree: &'a Tree<'a>,
    family: u32,
    stream: &'a Stream,
    scratch: &'a mut Scratch,
    center: Vec3,
    beam: Option<Beam>,
    /// The live rays, once the scratch has been set up for them.
    listed: Option<List>,
}

impl<S: Simd> ExtractToken for Flow<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

/// Which rays of a list enter each of sixteen boxes or balls.
struct Entries<S: Simd> {
    chunks: [Uint<S>; RAYS / CHUNK],
    /// Those that any ray enters.
    entered: Mask<S>,
}

impl<S: Simd> Flow<'_, S> {
    #[inline(always)]
    fn through_tree(&mut self) {
        let Some(mut root) = self.tree.root.filter(|root| !root.is_leaf()) else { return };
        // While the beam leaves at most one way to go, single rays need not be looked at.
        while let Some(beam) = self.beam.filter(|_| !root.is_leaf()) {
            let node = &self.tree.nodes[root.node()];
            match bits(beam.boxes(self.simd, beam.inverse_axis(), node).0) {
                0 => return,
                touched if touched.is_power_of_two() => root = node.children[touched.trailing_zeros() as usize % LANES],
                _ => break,
            }
        }
        let list = self.listed.unwrap_or_else(|| set_up(self.simd, self.stream, self.scratch));
        self.listed = Some(list);
        self.visit(root, &list.rays[..list.length]);
    }

    #[inline(always)]
    fn visit(&mut self, child: Child, rays: &[u8]) {
        if !child.is_leaf() {
            visit_node(self, &self.tree.nodes[child.node()], rays);
        } else if self.family == OTHER {
            visit_shapes(self, child, rays);
        } else {
            let ((centers, radii), used) = (self.tree.leaf_balls(self.simd, child), used_slots(self.simd, child));
            for &ray in rays {
                let direction = Vector::splat(self.simd, at(&self.stream.direction, ray));
                let chord = SphereChord::new(centers - at(&self.stream.origin, ray), radii * radii, direction);
                let blocked =
                    used & chord.first_ahead().simd_lt(self.stream.limit[usize::from(ray)]) & chord.is_ahead();
                self.scratch.open[usize::from(ray)] &= u8::from(!blocked.any_true());
            }
        }
    }

    /// Those of `rays` that enter `slot` and are still open. It writes them all, so that it never mispredicts.
    #[inline(always)]
    fn pick<'a>(&self, rays: &[u8], entries: &Entries<S>, slot: usize, picked: &'a mut [u8; RAYS]) -> &'a [u8] {
        let mut length = 0;
        for (chunk, entering) in rays.chunks(CHUNK).zip(&entries.chunks) {
            let mut entering = entering[slot % LANES];
            while entering != 0 {
                let ray = chunk[entering.trailing_zeros() as usize];
                picked[length % RAYS] = ray;
                length += usize::from(self.scratch.open[usize::from(ray)]);
                entering &= entering - 1;
            }
        }
        &picked[..length]
    }
}

/// Works out what slab tests need of each ray, and lists the live ones.
#[simd]
fn set_up<S: Simd>(simd: S, stream: &Stream, scratch: &mut Scratch) -> List {
    let (mut listed, mut length) = ([0; RAYS], 0);
    for packet in 0..stream.length {
        let (rays, _, live) = stream.packet(simd, packet);
        let inverse = rays.direction.finite_recip();
        store(&mut scratch.inverse, packet, inverse);
        store(&mut scratch.inverse_size, packet, inverse.abs());
        store(&mut scratch.offset, packet, -rays.origin * inverse);
        let live = mask8x16::from_bitmask(simd, live.to_bitmask());
        let numbers = u8x16::from_fn(simd, |lane| lane as u8) + (packet * LANES) as u8;
        numbers.compress(live).store_slice(&mut listed[length..][..LANES]);
        length += live.to_bitmask().count_ones() as usize;
        live.select(u8x16::splat(simd, 1), u8x16::splat(simd, 0))
            .store_array(&mut scratch.open.as_chunks_mut().0[packet]);
    }
    List { rays: listed, length }
}

#[simd]
fn visit_node<S: Simd>(flow: &mut Flow<S>, node: &WideNode, rays: &[u8]) {
    let (simd, scratch) = (flow.simd, &*flow.scratch);
    let (center, half_size) = (Vector::load(simd, &node.center), Vector::load(simd, &node.half_size));
    let mut entries = Entries { chunks: [Uint::splat(simd, 0); RAYS / CHUNK], entered: Mask::splat(simd, false) };
    for (chunk, entering) in rays.chunks(CHUNK).zip(&mut entries.chunks) {
        let mut found = Uint::splat(simd, 0);
        for &ray in chunk.iter().rev() {
            let slabs = [at(&scratch.inverse, ray), at(&scratch.inverse_size, ray), at(&scratch.offset, ray)];
            found += found;
            found = enter_box(center, half_size, slabs, flow.stream.limit[usize::from(ray)]).0.select(found | 1, found);
        }
        *entering = found;
        entries.entered |= entering.simd_ne(0);
    }

    // The nearest children come first: they block the most.
    let distance = ((center - flow.center).abs() - half_size).max(Vector::splat(simd, Vec3::ZERO)).length_squared();
    let (mut order, mut picked) = (Order::new(entries.entered, distance), [0; RAYS]);
    for _ in 0..bits(entries.entered).count_ones() {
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
    let ((centers, radii), mut packets) = (flow.tree.leaf_balls(simd, leaf), Uint::splat(simd, 0));
    for &ray in rays {
        let near = passing_distance_squared(
            centers - at(&stream.origin, ray),
            at(&stream.direction, ray),
            stream.limit[usize::from(ray)],
        );
        packets = near.simd_le(radii * radii).select(packets | 1 << (usize::from(ray) / LANES), packets);
    }
    for slot in ones(bits(packets.simd_ne(0) & used_slots(simd, leaf))) {
        block_packets(flow, (leaf.primitives().start + slot as u32) & INDEX | OTHER, packets[slot]);
    }
}

/// Tests whole packets, one for each bit of `packets`, against one primitive.
#[simd]
fn block_packets<S: Simd>(flow: &mut Flow<S>, primitive: u32, packets: u32) {
    for packet in ones(packets) {
        let (rays, limit, live) = flow.stream.packet(flow.simd, packet);
        if let Some(span) = intersect(flow.world, primitive, &rays, live, limit) {
            let [at_near, at_far] = span.crossings_within(limit);
            let blocked = mask8x16::from_bitmask(flow.simd, (at_near | at_far).to_bitmask());
            let open = &mut flow.scratch.open.as_chunks_mut().0[packet];
            blocked.select(u8x16::splat(flow.simd, 0), u8x16::load_array(flow.simd, *open)).store_array(open);
        }
    }
}
