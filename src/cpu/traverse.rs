//! Walks a packet down the wide trees.
//!
//! Here the lanes of a vector are a node's sixteen children, not rays. A node is tested against the packet's beam, or
//! against one ray after another where the beam is too wide, so no lane idles however the rays scatter.

use glam::Vec3;

use super::beam::Beam;
use super::simd::*;
use super::types::{OTHER, Rays, Tree, World};
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::FAR;

/// A beam that touches more children than this is too wide for their node.
const BEAM_CHILDREN: u32 = 6;
/// Covers the rounding of a slab test.
const SLAB_MARGIN: f32 = 1.000_001;

/// What a walk is looking for.
pub trait Query<S: Simd> {
    /// Whether to visit nearer children first.
    const ORDERED: bool = false;
    /// Whether all of the beam counts, and not just the rays in it.
    const WHOLE_BEAM: bool = false;

    /// The lanes that are still looking.
    fn live(&self) -> Mask<S>;
    /// How far each of them looks.
    fn limit(&self) -> Float<S>;
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32);
}

/// A node whose children have been tested, but not all visited.
#[derive(Clone, Copy)]
pub struct Visit<S: Simd> {
    /// For each child, its distance with its slot in the low four bits, or all ones once it is of no interest.
    keys: Uint<S>,
    /// For each child, the rays that may enter it.
    rays: Uint<S>,
    node: usize,
    pending: u32,
}

/// Shows `query` every primitive that the rays may meet, each at most once.
#[inline(always)]
pub fn traverse<S: Simd, Q: Query<S>>(
    world: &World,
    rays: &Rays<S>,
    beam: Option<&Beam>,
    query: &mut Q,
    stack: &mut Vec<Visit<S>>,
) {
    for plane in world.planes.clone() {
        query.test(world, rays, plane | OTHER);
    }
    Walk::<S, OTHER> { world, tree: &world.others, rays, beam }.start(query, stack);
    Walk::<S, 0> { world, tree: &world.spheres, rays, beam }.start(query, stack);
}

/// One packet in one tree. `FAMILY` is the high bit of its primitives' numbers.
struct Walk<'a, S: Simd, const FAMILY: u32> {
    world: &'a World<'a>,
    tree: &'a Tree<'a>,
    rays: &'a Rays<S>,
    beam: Option<&'a Beam>,
}

/// What slab tests need of each ray, and of the beam.
struct Slabs<S: Simd> {
    inverse: Vector<S>,
    inverse_size: Vector<S>,
    offset: Vector<S>,
    inverse_axis: Vec3,
}

impl<S: Simd, const FAMILY: u32> ExtractToken for Walk<'_, S, FAMILY> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.rays.origin.x.simd
    }
}

impl<S: Simd, const FAMILY: u32> Walk<'_, S, FAMILY> {
    #[inline(always)]
    fn start<Q: Query<S>>(&self, query: &mut Q, stack: &mut Vec<Visit<S>>) {
        match self.tree.root {
            Some(_) if !query.live().any_true() => {}
            Some(root) if root.is_leaf() => self.leaf(root, bits(query.live()), query),
            Some(root) => descend(self, root, query, stack),
            None => {}
        }
    }

    /// Tests a node's children against the `rays` that reached it.
    #[inline(always)]
    fn open<Q: Query<S>>(&self, index: usize, rays: u32, slabs: &Slabs<S>, query: &Q) -> Visit<S> {
        let (simd, node) = (self.token(), &self.tree.nodes[index]);
        if let Some(beam) = self.beam.filter(|_| Q::WHOLE_BEAM || rays.count_ones() > 2) {
            let (touched, near) = beam.boxes(simd, slabs.inverse_axis, node);
            if Q::WHOLE_BEAM || bits(touched).count_ones() <= BEAM_CHILDREN {
                return Visit::new(index, touched, near, Uint::splat(simd, rays));
            }
        }
        let (entering, near) = enter_boxes(node, rays, slabs, query.limit());
        Visit::new(index, entering.simd_ne(0), near, entering)
    }

    /// Narrows a leaf down by its primitives' balls, then tests those that are left.
    #[inline(always)]
    fn leaf<Q: Query<S>>(&self, leaf: Child, rays: u32, query: &mut Q) {
        let primitives = leaf.primitives();
        let mut candidates = (1_u32 << primitives.len()) - 1;
        let beam = self.beam.filter(|_| Q::WHOLE_BEAM || rays.count_ones() > 2);
        if primitives.len() > 2 && (beam.is_some() || !Q::WHOLE_BEAM && primitives.len() as u32 > rays.count_ones()) {
            let balls = &self.tree.balls[primitives.start as usize..][..LANES];
            let [x, y, z, radii] = columns(self.token(), &bytemuck::cast_slice(balls)[0]);
            if let Some(beam) = beam {
                candidates &= bits(beam.balls(Vector { x, y, z }, radii));
            }
            if !Q::WHOLE_BEAM && candidates.count_ones() > rays.count_ones() {
                candidates &= bits(enter_balls(Vector { x, y, z }, radii, rays, self.rays, query.limit()));
            }
        }
        for place in ones(candidates) {
            query.test(self.world, self.rays, (primitives.start + place as u32) & !OTHER | FAMILY);
        }
    }
}

#[simd]
fn descend<S: Simd, const FAMILY: u32, Q: Query<S>>(
    walk: &Walk<S, FAMILY>,
    root: Child,
    query: &mut Q,
    stack: &mut Vec<Visit<S>>,
) {
    let inverse = walk.rays.direction.finite_recip();
    let inverse_axis = walk.beam.map_or(Vec3::ZERO, Beam::inverse_axis);
    let slabs = Slabs { inverse, inverse_size: inverse.abs(), offset: -walk.rays.origin * inverse, inverse_axis };
    stack.clear();
    let mut visit = walk.open(root.node(), bits(query.live()), &slabs, query);
    loop {
        if visit.pending == 0 {
            let Some(earlier) = stack.pop() else { return };
            visit = earlier;
        }
        let (slot, rays) = visit.take_next(query);
        if rays == 0 {
            continue;
        }
        let child = walk.tree.nodes[visit.node].children[slot];
        if child.is_leaf() {
            walk.leaf(child, rays, query);
            if !Q::ORDERED && !query.live().any_true() {
                return;
            }
        } else {
            if visit.pending != 0 {
                stack.push(visit);
            }
            visit = walk.open(child.node(), rays, &slabs, query);
        }
    }
}

impl<S: Simd> Visit<S> {
    #[inline(always)]
    fn new(node: usize, entered: Mask<S>, near: Float<S>, rays: Uint<S>) -> Self {
        let slots = Uint::load_array(near.simd, LANE_NUMBERS);
        let keys = entered.select(near.to_bits() & 0x7fff_fff0 | slots, Uint::splat(near.simd, u32::MAX));
        Self { keys, rays, node, pending: bits(entered) }
    }

    /// The next child's slot, and the rays that still have to look into it.
    #[inline(always)]
    fn take_next<Q: Query<S>>(&mut self, query: &Q) -> (usize, u32) {
        let mut looking = bits(query.live());
        let mut slot = self.pending.trailing_zeros() as usize % LANES;
        if Q::ORDERED {
            let key = self.keys.reduce_min();
            self.keys = self.keys.simd_eq(key).select(Uint::splat(self.keys.simd, u32::MAX), self.keys);
            slot = key as usize % LANES;
            looking &= bits(query.limit().simd_ge(f32::from_bits(key & !15)));
            if looking == 0 {
                self.pending = 0;
            }
        }
        self.pending &= !(1 << slot);
        (slot, self.rays[slot] & looking)
    }
}

/// For each of a node's boxes: which of `rays` enter it, and the least distance at which one does.
#[inline(always)]
fn enter_boxes<S: Simd>(node: &WideNode, rays: u32, slabs: &Slabs<S>, limit: Float<S>) -> (Uint<S>, Float<S>) {
    let simd = limit.simd;
    let (center, half_size) = (Vector::load(simd, &node.center), Vector::load(simd, &node.half_size));
    let (mut entering, mut nearest) = (Uint::splat(simd, 0), splat(simd, FAR));
    for ray in ones(rays) {
        let middle = center.mul_add(slabs.inverse.lane(ray), slabs.offset.lane(ray));
        let near = (-half_size).mul_add(slabs.inverse_size.lane(ray), middle).max_element().max(0.0);
        let far = half_size.mul_add(slabs.inverse_size.lane(ray), middle).min_element().min(limit[ray]);
        let enters = near.simd_le(far * SLAB_MARGIN);
        entering = enters.select(entering | 1 << ray, entering);
        nearest = enters.select(nearest.min(near), nearest);
    }
    (entering, nearest)
}

/// Which balls any of the `lanes` of `rays` enters.
#[inline(always)]
fn enter_balls<S: Simd>(centers: Vector<S>, radii: Float<S>, lanes: u32, rays: &Rays<S>, limit: Float<S>) -> Mask<S> {
    let mut least = splat(radii.simd, FAR);
    for ray in ones(lanes) {
        let (offset, direction) = (centers - rays.origin.lane(ray), rays.direction.lane(ray));
        let along = offset.dot(direction).max(0.0).min(limit[ray]);
        least = least.min(Vector::gray(-along).mul_add(direction, offset).length_squared());
    }
    least.simd_le(radii * radii)
}
