//! Shadow rays in bulk. Where nothing is transparent, a shadow ray only decides whether a known amount is added to a
//! pixel, so it can wait until many others take the same way down the trees, and share the cost of each step.

use glam::Vec3;

use super::beam::Footprint;
use super::simd::*;
use super::types::Rays;
use crate::pack::layout::FAR;

/// Packets in a stream. Their rays are then numbered by exactly one byte.
pub const PACKETS: usize = 16;
pub const RAYS: usize = PACKETS * LANES;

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
    pub length: usize,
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
    pub fn packet<S: Simd>(&self, simd: S, packet: usize) -> (Rays<S>, Float<S>, Mask<S>) {
        let rays = Rays { origin: load(simd, &self.origin, packet), direction: load(simd, &self.direction, packet) };
        let limit = Float::load_array_ref(simd, &self.limit.as_chunks().0[packet]);
        (rays, limit, Mask::from_bitmask(simd, self.packets[packet].0.into()))
    }

    /// One ray's origin, direction and limit.
    #[inline(always)]
    pub fn ray(&self, ray: u8) -> (Vec3, Vec3, f32) {
        (at(&self.origin, ray), at(&self.direction, ray), self.limit[usize::from(ray)])
    }

    /// Adds the worth of a packet's `open` lanes to its sum.
    #[inline(always)]
    pub fn deliver<S: Simd>(&self, packet: usize, open: Mask<S>, sums: &mut [Sum]) {
        let (simd, sum) = (open.token(), &mut sums[self.packets[packet].1]);
        let mut total = Vector::load(simd, sum);
        total.set(open, total + load(simd, &self.worth, packet));
        *sum = [*total.x, *total.y, *total.z];
    }

    /// A ball around all the origins.
    #[inline(always)]
    pub fn footprint<S: Simd>(&self, simd: S) -> Footprint {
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

/// What slab tests need of each ray of a stream, in the scene's space or in a mesh's.
#[repr(C, align(64))]
pub struct Slabs {
    inverse: [Column; 3],
    inverse_size: [Column; 3],
    offset: [Column; 3],
    limit: Column,
}

impl Slabs {
    pub fn new() -> Self {
        let zero = [[0.0; RAYS]; 3];
        Self { inverse: zero, inverse_size: zero, offset: zero, limit: zero[0] }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, packet: usize, rays: &Rays<S>, limit: Float<S>) {
        let inverse = rays.direction.finite_recip();
        store(&mut self.inverse, packet, inverse);
        store(&mut self.inverse_size, packet, inverse.abs());
        store(&mut self.offset, packet, -rays.origin * inverse);
        limit.store_array(&mut self.limit.as_chunks_mut().0[packet]);
    }

    #[inline(always)]
    pub fn of(&self, ray: u8) -> ([Vec3; 3], f32) {
        ([at(&self.inverse, ray), at(&self.inverse_size, ray), at(&self.offset, ray)], self.limit[usize::from(ray)])
    }
}
