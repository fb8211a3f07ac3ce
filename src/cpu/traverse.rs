//! Walks a packet down the wide trees.
//!
//! Here the lanes of a vector are a node's sixteen children, not rays. A node is tested against the packet's beam, or
//! against one ray after another where the beam is too wide, so no lane idles however the rays scatter.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::beam::Beam;
use super::simd::*;
use super::types::{INDEX, INSTANCE, OTHER, Rays, Tree, World};
use crate::pack::bvh::{Child, MAX_DEPTH, WideNode};
use crate::pack::layout::FAR;

/// A beam that touches more children than this is too wide for their node.
const BEAM_CHILDREN: u32 = 6;
/// Covers the rounding of a slab test.
const SLAB_MARGIN: f32 = 1.000_001;

/// What a walk is looking for.
pub trait Search<S: Simd> {
    /// Whether to visit nearer children first.
    const ORDERED: bool = false;
    /// Whether all of the beam counts, and not just the rays in it.
    const WHOLE_BEAM: bool = false;

    /// Whether a leaf costs so much for each ray that only those that truly enter its box should reach it.
    const COSTLY_LEAVES: bool = false;

    /// The lanes that are still looking, and how far each of them looks.
    fn reach(&self) -> (Mask<S>, Float<S>);
}

/// A search of the whole scene.
pub trait Query<S: Simd>: Search<S> {
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32);
    /// `lanes` are the live ones that may enter its box.
    fn test_instance(&mut self, world: &World, rays: &Rays<S>, primitive: u32, lanes: Mask<S>);
}

/// What a tree's leaves hold.
pub trait Leaves<Q> {
    /// `rays` has a bit for each ray that may enter the leaf.
    fn leaf(&self, leaf: Child, rays: u32, search: &mut Q);

    /// Hears which children of a node will be visited soon.
    #[inline(always)]
    fn expect(&self, _nodes: &[WideNode], _node: usize, _slots: u32) {}
}

/// A node whose children have been tested, but not all visited.
#[derive(Clone, Copy)]
struct Visit<S: Simd> {
    order: Order<S>,
    /// For each child, the rays that may enter it.
    rays: Uint<S>,
    node: usize,
    pending: u32,
}

/// Shows `query` every primitive of the trees that the rays may meet, each at most once.
#[inline(always)]
pub fn traverse<S: Simd, Q: Query<S>>(world: &World, rays: &Rays<S>, beam: Option<&Beam>, query: &mut Q) {
    Walk::<S, OTHER> { world, tree: &world.others, rays, beam }.run(query);
    Walk::<S, 0> { world, tree: &world.spheres, rays, beam }.run(query);
    Walk::<S, INSTANCE> { world, tree: &world.instances, rays, beam }.run(query);
}

/// One packet in one of the scene's trees. `FAMILY` is the high bits of its primitives' numbers.
struct Walk<'a, S: Simd, const FAMILY: u32> {
    world: &'a World<'a>,
    tree: &'a Tree<'a>,
    rays: &'a Rays<S>,
    beam: Option<&'a Beam>,
}

impl<S: Simd, const FAMILY: u32> Walk<'_, S, FAMILY> {
    #[inline(always)]
    fn run<Q: Query<S>>(&self, query: &mut Q) {
        match self.tree.root {
            Some(_) if !query.reach().0.any_true() => {}
            Some(root) if FAMILY == INSTANCE && root.is_leaf() => self.leaf(root, bits(query.reach().0), query),
            Some(root) => descend(self.rays, self.beam, self.tree.nodes, root, self, query),
            None => {}
        }
    }
}

impl<S: Simd, Q: Query<S>, const FAMILY: u32> Leaves<Q> for Walk<'_, S, FAMILY> {
    /// Narrows a leaf down by its primitives' balls, then tests those that are left.
    #[inline(always)]
    fn leaf(&self, leaf: Child, rays: u32, query: &mut Q) {
        let primitives = leaf.primitives();
        if FAMILY == INSTANCE {
            return query.test_instance(
                self.world,
                self.rays,
                primitives.start | INSTANCE,
                Mask::from_bitmask(self.rays.token(), rays.into()),
            );
        }
        let mut candidates = (1_u32 << primitives.len()) - 1;
        let beam = self.beam.filter(|_| Q::WHOLE_BEAM || rays.count_ones() > 2);
        let worth_it = primitives.len() > 2 && (beam.is_some() || primitives.len() as u32 > rays.count_ones());
        if Q::WHOLE_BEAM || worth_it {
            let (centers, radii) = self.tree.leaf_balls(self.rays.token(), leaf);
            if let Some(beam) = beam {
                candidates &= bits(beam.balls(centers, radii));
            }
            if !Q::WHOLE_BEAM && candidates.count_ones() > rays.count_ones() {
                candidates &= bits(enter_balls(centers, radii, rays, self.rays, query.reach().1));
            }
        }
        for place in ones(candidates) {
            query.test(self.world, self.rays, (primitives.start + place as u32) & INDEX | FAMILY);
        }
    }
}

/// What slab tests need of each ray, and of the beam.
struct Slabs<'a, S: Simd> {
    inverse: Vector<S>,
    inverse_size: Vector<S>,
    offset: Vector<S>,
    beam: Option<&'a Beam>,
    inverse_axis: Vec3,
}

impl<S: Simd> Slabs<'_, S> {
    /// Tests a node's children against the `rays` that reached it.
    #[inline(always)]
    fn open<Q: Search<S>>(&self, nodes: &[WideNode], index: usize, rays: u32, search: &Q) -> Visit<S> {
        let (simd, node) = (self.offset.x.simd, &nodes[index]);
        if let Some(beam) = self.beam.filter(|_| Q::WHOLE_BEAM || rays.count_ones() > 2) {
            let (touched, near) = beam.boxes(simd, self.inverse_axis, node);
            if Q::WHOLE_BEAM || !Q::COSTLY_LEAVES && bits(touched).count_ones() <= BEAM_CHILDREN {
                return Visit::new(index, touched, near, Uint::splat(simd, rays));
            }
            if bits(touched).count_ones() < rays.count_ones() {
                let entering = enter_few_boxes(node, bits(touched), self, search.reach().1) & rays;
                return Visit::new(index, entering.simd_ne(0), near, entering);
            }
        }
        let (entering, near) = enter_boxes(node, rays, self, search.reach().1);
        Visit::new(index, entering.simd_ne(0), near, entering)
    }
}

#[simd]
pub fn descend<S: Simd, Q: Search<S>>(
    rays: &Rays<S>,
    beam: Option<&Beam>,
    nodes: &[WideNode],
    root: Child,
    leaves: &impl Leaves<Q>,
    search: &mut Q,
) {
    let (inverse, inverse_axis) = (rays.direction.finite_recip(), beam.map_or(Vec3::ZERO, Beam::inverse_axis));
    let slabs = Slabs { inverse, inverse_size: inverse.abs(), offset: -rays.origin * inverse, beam, inverse_axis };
    let mut stack = ArrayVec::<Visit<S>, MAX_DEPTH>::new();
    let mut visit = slabs.open(nodes, root.node(), bits(search.reach().0), search);
    loop {
        if visit.pending == 0 {
            let Some(earlier) = stack.pop() else { return };
            visit = earlier;
        }
        let (slot, rays) = visit.take_next(search);
        if rays == 0 {
            continue;
        }
        let child = nodes[visit.node].children[slot];
        if child.is_leaf() {
            leaves.leaf(child, rays, search);
            if !Q::ORDERED && !search.reach().0.any_true() {
                return;
            }
        } else {
            if visit.pending != 0 {
                stack.push(visit);
            }
            visit = slabs.open(nodes, child.node(), rays, search);
            leaves.expect(nodes, visit.node, visit.pending);
        }
    }
}

/// Hands out a node's children from the nearest on.
#[derive(Clone, Copy)]
pub struct Order<S: Simd> {
    /// For each child, its distance with its slot in the low four bits, or all ones once it is of no interest.
    keys: Uint<S>,
}

impl<S: Simd> Order<S> {
    #[inline(always)]
    pub fn new(slots: Mask<S>, distance: Float<S>) -> Self {
        let keys = distance.to_bits() & 0x7fff_fff0 | Uint::load_array(distance.simd, LANE_NUMBERS);
        Self { keys: slots.select(keys, Uint::splat(distance.simd, u32::MAX)) }
    }

    /// A slot, and its distance rounded down.
    #[inline(always)]
    pub fn take_nearest(&mut self) -> (usize, f32) {
        let key = self.keys.reduce_min();
        self.keys = self.keys.simd_eq(key).select(Uint::splat(self.keys.simd, u32::MAX), self.keys);
        (key as usize % LANES, f32::from_bits(key & !15))
    }
}

impl<S: Simd> Visit<S> {
    #[inline(always)]
    fn new(node: usize, entered: Mask<S>, near: Float<S>, rays: Uint<S>) -> Self {
        Self { order: Order::new(entered, near), rays, node, pending: bits(entered) }
    }

    /// The next child's slot, and the rays that still have to look into it.
    #[inline(always)]
    fn take_next<Q: Search<S>>(&mut self, search: &Q) -> (usize, u32) {
        let (live, limit) = search.reach();
        let (mut slot, mut looking) = (self.pending.trailing_zeros() as usize % LANES, bits(live));
        if Q::ORDERED {
            let near;
            (slot, near) = self.order.take_nearest();
            looking &= bits(limit.simd_ge(near));
            if looking == 0 {
                self.pending = 0;
            }
        }
        self.pending &= !(1 << slot);
        (slot, self.rays[slot] & looking)
    }
}

#[inline(always)]
pub fn used_slots<S: Simd>(simd: S, leaf: Child) -> Mask<S> {
    first_lanes(simd, leaf.primitives().len())
}

/// Where rays enter boxes within `limit`, and how far along them: one ray and sixteen boxes, or the other way round.
#[inline(always)]
pub fn enter_box<S: Simd>(
    center: Vector<S>,
    half_size: Vector<S>,
    [inverse, inverse_size, offset]: [impl IntoVector<S> + Copy; 3],
    limit: impl SimdInto<Float<S>, S>,
) -> (Mask<S>, Float<S>) {
    let middle = center.mul_add(inverse, offset);
    let near = (-half_size).mul_add(inverse_size, middle).max_element().max(0.0);
    let far = half_size.mul_add(inverse_size, middle).min_element().min(limit);
    (near.simd_le(far * SLAB_MARGIN), near)
}

/// For each of a node's boxes: which of `rays` enter it, and the least distance at which one does.
#[inline(always)]
fn enter_boxes<S: Simd>(node: &WideNode, rays: u32, slabs: &Slabs<S>, limit: Float<S>) -> (Uint<S>, Float<S>) {
    let simd = limit.simd;
    let (center, half_size) = (Vector::load(simd, &node.center), Vector::load(simd, &node.half_size));
    let (mut entering, mut nearest) = (Uint::splat(simd, 0), splat(simd, FAR));
    for ray in ones(rays) {
        let of_ray = [slabs.inverse.lane(ray), slabs.inverse_size.lane(ray), slabs.offset.lane(ray)];
        let (enters, near) = enter_box(center, half_size, of_ray, limit[ray]);
        entering = enters.select(entering | 1 << ray, entering);
        nearest = enters.select(nearest.min(near), nearest);
    }
    (entering, nearest)
}

/// For each of a node's `slots`, which rays enter its box.
#[inline(always)]
fn enter_few_boxes<S: Simd>(node: &WideNode, slots: u32, slabs: &Slabs<S>, limit: Float<S>) -> Uint<S> {
    let (simd, mut entering) = (limit.simd, Uint::splat(limit.simd, 0));
    for slot in ones(slots) {
        let of_slot = |[x, y, z]: &[[f32; LANES]; 3]| Vec3::new(x[slot], y[slot], z[slot]);
        let (center, half_size) =
            (Vector::splat(simd, of_slot(&node.center)), Vector::splat(simd, of_slot(&node.half_size)));
        let enters = enter_box(center, half_size, [slabs.inverse, slabs.inverse_size, slabs.offset], limit).0;
        entering = lane_mask(simd, slot).select(Uint::splat(simd, bits(enters)), entering);
    }
    entering
}

/// How near one ray comes, within `limit`, to each of sixteen points at `offset` from its origin.
#[inline(always)]
pub fn passing_distance_squared<S: Simd>(offset: Vector<S>, direction: Vec3, limit: f32) -> Float<S> {
    let along = offset.dot(direction).max(0.0).min(limit);
    Vector::gray(-along).mul_add(direction, offset).length_squared()
}

/// Which balls any of the `lanes` of `rays` enters.
#[inline(always)]
fn enter_balls<S: Simd>(centers: Vector<S>, radii: Float<S>, lanes: u32, rays: &Rays<S>, limit: Float<S>) -> Mask<S> {
    let mut least = splat(radii.simd, FAR);
    for ray in ones(lanes) {
        least =
            least.min(passing_distance_squared(centers - rays.origin.lane(ray), rays.direction.lane(ray), limit[ray]));
    }
    least.simd_le(radii * radii)
}
