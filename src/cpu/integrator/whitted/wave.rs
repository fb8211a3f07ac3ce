//! A wave is up to sixteen packets that pass through each stage together, so that they share its culling and traversal.

use arrayvec::ArrayVec;

use super::history::History;
use crate::cpu::counts::RayKind;
pub use crate::cpu::integrator::Radiance;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::types::{PerPacket, RAYS, Rays, packet_and_lane};

/// A branch of the tree of rays: a packet that is yet to be traced, with the state of its paths.
#[derive(Clone, Copy)]
pub struct Branch<S: Simd> {
    pub rays: Rays<S>,
    /// The share of their radiance that reaches the pixel.
    pub throughput: Vector<S>,
    /// The GGX alpha of the lobe that was sampled, for path regularisation.
    pub lobe_alpha: Float<S>,
    /// The BSDF's pdf over the number of sky map samples at the same hit, for MIS. It is `FAR` if there were none.
    pub pdf: Float<S>,
    pub sampler: Sampler<S>,
    pub live: Mask<S>,
    /// Surfaces hit before them.
    pub depth: u32,
    pub kind: RayKind,
    /// Whether they came from the camera without a reflection.
    pub unreflected: bool,
}

impl<S: Simd> Branch<S> {
    /// Rays that go on from this branch's hits. They inherit the rest of its state.
    #[inline(always)]
    pub fn child(&self, kind: RayKind, rays: Rays<S>, throughput: Vector<S>, live: Mask<S>) -> Self {
        let refracted = kind == RayKind::Refraction;
        let sampler = Sampler { path: self.sampler.path << 1 | u32::from(refracted), ..self.sampler };
        Self {
            rays,
            throughput,
            live,
            sampler,
            depth: self.depth + 1,
            kind,
            unreflected: self.unreflected && refracted,
            ..*self
        }
    }

    #[inline(always)]
    fn copy_lane(&mut self, to: usize, other: &Self, from: usize) {
        self.rays.origin.set_lane(to, other.rays.origin.lane(from));
        self.rays.direction.set_lane(to, other.rays.direction.lane(from));
        self.throughput.set_lane(to, other.throughput.lane(from));
        self.lobe_alpha[to] = other.lobe_alpha[from];
        self.pdf[to] = other.pdf[from];
        self.sampler.pixel[to] = other.sampler.pixel[from];
        self.sampler.sample[to] = other.sampler.sample[from];
    }
}

/// State that a ray takes from its parent, and that is kept apart from `Branch` since few scenes have it.
pub trait Inherited {
    fn copy_lane(&mut self, to: usize, other: &Self, from: usize);
}

impl<S: Simd> Inherited for RayCone<S> {
    #[inline(always)]
    fn copy_lane(&mut self, to: usize, other: &Self, from: usize) {
        RayCone::copy_lane(self, to, other, from);
    }
}

#[inline(always)]
fn copy_merged<'a, T: Inherited + 'a>(merged_rays: &[[u8; 2]], own: &mut [T], of_parent: impl Fn(usize) -> &'a T) {
    for merged in merged_rays {
        let [(target, to), (parent, from)] = merged.map(packet_and_lane);
        own[target].copy_lane(to, of_parent(parent), from);
    }
}

/// Branches with the same depth, kind and sequence of bounces.
pub struct Wave<S: Simd> {
    pub branches: PerPacket<Branch<S>>,
    /// The contribution of each branch so far.
    pub sums: PerPacket<Radiance<S>>,
    /// The ray cone of each branch, and those of its reflected and refracted rays. Both are empty in a scene without
    /// textures.
    pub cones: PerPacket<RayCone<S>>,
    pub scattered_cones: PerPacket<[RayCone<S>; 2]>,
    /// Likewise their histories, in a scene that needs them.
    pub histories: Vec<History<S>>,
    pub scattered_histories: Vec<[History<S>; 2]>,
    /// For each branch, its parent's index in the previous wave, and the lanes that it inherited from there.
    parents: PerPacket<(usize, Mask<S>)>,
    /// The rays that compaction moved into another packet's free lanes: their numbers here and in the previous wave.
    merged_rays: ArrayVec<[u8; 2], RAYS>,
}

impl<S: Simd> Wave<S> {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            branches: PerPacket::new(),
            sums: PerPacket::new(),
            cones: PerPacket::new(),
            scattered_cones: PerPacket::new(),
            histories: Vec::new(),
            scattered_histories: Vec::new(),
            parents: PerPacket::new(),
            merged_rays: ArrayVec::new(),
        })
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.branches.clear();
        self.sums.clear();
        self.cones.clear();
        self.scattered_cones.clear();
        self.histories.clear();
        self.scattered_histories.clear();
        self.parents.clear();
        self.merged_rays.clear();
    }

    /// Adds the child of a packet. If its rays fit in the free lanes of the previous child, they are compacted into
    /// those.
    #[inline(always)]
    pub fn add_child(&mut self, branch: Branch<S>, parent: usize) {
        self.branches.push(branch);
        if let [.., target, merged] = &mut self.branches[..]
            && count_lanes(target.live) + count_lanes(merged.live) <= LANES as u32
        {
            let target_place = self.parents.len() - 1;
            let mut taken = bits(target.live);
            for from in ones(bits(merged.live)) {
                let to = taken.trailing_ones() as usize % LANES;
                target.copy_lane(to, merged, from);
                self.merged_rays.push([(target_place * LANES + to) as u8, (parent * LANES + from) as u8]);
                taken |= 1 << to;
            }
            target.live = Mask::from_bitmask(target.live.token(), taken.into());
            self.branches.truncate(self.parents.len());
        } else {
            self.parents.push((parent, branch.live));
        }
    }

    /// Gives each ray the cone and the history with which it left its parent's hit. A wave of the same depth repeats
    /// its parents, and takes theirs.
    #[inline(always)]
    pub fn inherit(&mut self, earlier: &Self) {
        let repeats = self.branches[0].depth == earlier.branches[0].depth;
        let kind = usize::from(self.branches[0].kind == RayKind::Refraction);
        let cone =
            |parent: usize| if repeats { &earlier.cones[parent] } else { &earlier.scattered_cones[parent][kind] };
        if !earlier.cones.is_empty() {
            self.cones.extend(self.parents.iter().map(|&(parent, _)| *cone(parent)));
            copy_merged(&self.merged_rays, &mut self.cones, cone);
        }
        let history = |parent: usize| {
            if repeats { &earlier.histories[parent] } else { &earlier.scattered_histories[parent][kind] }
        };
        if !earlier.histories.is_empty() {
            self.histories.extend(self.parents.iter().map(|&(parent, _)| *history(parent)));
            copy_merged(&self.merged_rays, &mut self.histories, history);
        }
    }

    /// Adds each ray's contribution to its parent's sum.
    #[inline(always)]
    pub fn add_to_parents(&self, earlier: &mut [Radiance<S>]) {
        for (&(parent, lanes), sum) in self.parents.iter().zip(&self.sums) {
            earlier[parent].add(lanes, sum);
        }
        for merged in &self.merged_rays {
            let [(target, from), (parent, to)] = merged.map(packet_and_lane);
            let radiance = &self.sums[target];
            let sum = &mut earlier[parent];
            sum.color.set_lane(to, sum.color.lane(to) + radiance.color.lane(from));
            sum.clear[to] += radiance.clear[from];
        }
    }
}
