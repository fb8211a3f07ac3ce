//! Up to sixteen packets that go through each stage of the kernel together, so that they share its decisions.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::inspect::RayKind;
use crate::cpu::sampling::Sampler;
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::simd::*;
use crate::cpu::types::Rays;

/// Packets in a wave. A vector then has a lane for each, and one byte numbers their rays.
pub const PACKETS: usize = LANES;
pub const RAYS: usize = PACKETS * LANES;

/// Something for each packet of a wave, or for some of them.
pub type Each<T> = ArrayVec<T, PACKETS>;

/// Rays that are yet to be traced.
#[derive(Clone, Copy)]
pub struct Branch<S: Simd> {
    pub rays: Rays<S>,
    /// The share of what they bring that reaches the pixel.
    pub weight: Vector<S>,
    /// The GGX width of the lobe that they were drawn from.
    pub blur: Float<S>,
    /// The density with which they were drawn, for each ray that also sampled the sky; `FAR` if none did.
    pub density: Float<S>,
    pub sampler: Sampler<S>,
    pub live: Mask<S>,
    /// Surfaces hit before them.
    pub depth: u32,
    pub kind: RayKind,
    /// Whether they came from the camera without a reflection.
    pub straight: bool,
}

impl<S: Simd> Branch<S> {
    /// Rays that go on from where these hit, with all else as it is here.
    #[inline(always)]
    pub fn child(&self, kind: RayKind, rays: Rays<S>, weight: Vector<S>, live: Mask<S>) -> Self {
        let refracted = kind == RayKind::Refraction;
        let sampler = Sampler { path: self.sampler.path << 1 | u32::from(refracted), ..self.sampler };
        Self { rays, weight, live, sampler, depth: self.depth + 1, kind, straight: self.straight && refracted, ..*self }
    }

    #[inline(always)]
    fn copy_lane(&mut self, to: usize, other: &Self, from: usize) {
        self.rays.origin.set_lane(to, other.rays.origin.lane(from));
        self.rays.direction.set_lane(to, other.rays.direction.lane(from));
        self.weight.set_lane(to, other.weight.lane(from));
        (self.blur[to], self.density[to]) = (other.blur[from], other.density[from]);
        (self.sampler.pixel[to], self.sampler.sample[to]) = (other.sampler.pixel[from], other.sampler.sample[from]);
    }
}

/// Premultiplied colour, and the share of the pixel through which hidden sky would show.
#[derive(Clone, Copy)]
pub struct Radiance<S: Simd> {
    pub color: Vector<S>,
    pub clear: Float<S>,
}

impl<S: Simd> Radiance<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { color: Vector::splat(simd, Vec3::ZERO), clear: splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn add(&mut self, lanes: Mask<S>, other: &Self) {
        self.color.set(lanes, self.color + other.color);
        self.clear = lanes.select(self.clear + other.clear, self.clear);
    }
}

/// Branches that have come the same way: their depth, path and kind are the same.
pub struct Wave<S: Simd> {
    pub branches: Each<Branch<S>>,
    /// What each of them has brought.
    pub sums: Each<Radiance<S>>,
    /// The cone of each, and those of its reflected and its refracted rays. Both are empty in a scene without textures.
    pub cones: Each<RayCone<S>>,
    pub scattered_cones: Each<[RayCone<S>; 2]>,
    /// For each branch, its parent's place in the wave before, and the lanes that it has from there.
    parents: Each<(usize, Mask<S>)>,
    /// The rays that moved into another's free lanes: their numbers here and in the wave before.
    guests: ArrayVec<[u8; 2], RAYS>,
}

impl<S: Simd> Wave<S> {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            branches: Each::new(),
            sums: Each::new(),
            cones: Each::new(),
            scattered_cones: Each::new(),
            parents: Each::new(),
            guests: ArrayVec::new(),
        })
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.branches.clear();
        self.sums.clear();
        self.cones.clear();
        self.scattered_cones.clear();
        self.parents.clear();
        self.guests.clear();
    }

    /// Adds the child of a packet. If its rays fit in the free lanes of the one before, they go there.
    #[inline(always)]
    pub fn adopt(&mut self, branch: Branch<S>, parent: usize) {
        self.branches.push(branch);
        if let [.., host, guest] = &mut self.branches[..]
            && bits(host.live).count_ones() + bits(guest.live).count_ones() <= LANES as u32
        {
            let (host_place, mut taken) = (self.parents.len() - 1, bits(host.live));
            for from in ones(bits(guest.live)) {
                let to = taken.trailing_ones() as usize % LANES;
                host.copy_lane(to, guest, from);
                self.guests.push([(host_place * LANES + to) as u8, (parent * LANES + from) as u8]);
                taken |= 1 << to;
            }
            host.live = Mask::from_bitmask(host.live.token(), taken.into());
            self.branches.truncate(self.parents.len());
        } else {
            self.parents.push((parent, branch.live));
        }
    }

    /// Gives each ray the cone with which it left its parent's hit.
    #[inline(always)]
    pub fn inherit_cones(&mut self, scattered: &[[RayCone<S>; 2]]) {
        let kind = usize::from(self.branches[0].kind == RayKind::Refraction);
        for &(parent, _) in &self.parents {
            self.cones.push(scattered[parent][kind]);
        }
        for guest in &self.guests {
            let [(host, to), (parent, from)] = guest.map(packet_and_lane);
            self.cones[host].copy_lane(to, &scattered[parent][kind], from);
        }
    }

    /// Adds what each ray has brought to its parent's sum.
    #[inline(always)]
    pub fn deliver(&self, earlier: &mut [Radiance<S>]) {
        for (&(parent, lanes), sum) in self.parents.iter().zip(&self.sums) {
            earlier[parent].add(lanes, sum);
        }
        for guest in &self.guests {
            let [(host, from), (parent, to)] = guest.map(packet_and_lane);
            let (brought, sum) = (&self.sums[host], &mut earlier[parent]);
            sum.color.set_lane(to, sum.color.lane(to) + brought.color.lane(from));
            sum.clear[to] += brought.clear[from];
        }
    }
}

#[inline(always)]
pub fn packet_and_lane(ray: u8) -> (usize, usize) {
    (usize::from(ray) / LANES, usize::from(ray) % LANES)
}
