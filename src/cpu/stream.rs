//! What a stream of shadow rays keeps for each of them, laid out so that one byte finds it.

use fearless_simd::{mask8x16, u8x16};
use glam::Vec3;

use super::simd::*;
use super::types::Rays;
use super::wave::RAYS;

type Column = [f32; RAYS];

/// For each ray, 1 until it is blocked.
pub struct Open(pub [u8; RAYS]);

impl Open {
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, packet: usize) -> Mask<S> {
        Mask::from_bitmask(simd, u8x16::load_array_ref(simd, &self.0.as_chunks().0[packet]).simd_ne(0).to_bitmask())
    }

    #[inline(always)]
    pub fn set_lanes<S: Simd>(&mut self, packet: usize, lanes: Mask<S>) {
        let (simd, flags) = (lanes.token(), &mut self.0.as_chunks_mut().0[packet]);
        mask8x16::from_bitmask(simd, lanes.to_bitmask())
            .select(u8x16::splat(simd, 1), u8x16::splat(simd, 0))
            .store_array(flags);
    }

}

/// Writes the numbers of a packet's `lanes` at the start of `list`, and counts them.
#[inline(always)]
pub fn list_rays<S: Simd>(packet: usize, lanes: Mask<S>, list: &mut [u8]) -> usize {
    let simd = lanes.token();
    let numbers = u8x16::from_fn(simd, |lane| lane as u8) + (packet * LANES) as u8;
    numbers.compress(mask8x16::from_bitmask(simd, lanes.to_bitmask())).store_slice(&mut list[..LANES]);
    bits(lanes).count_ones() as usize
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
    pub fn of_packet<S: Simd>(&self, simd: S, packet: usize) -> [Vector<S>; 3] {
        [load(simd, &self.inverse, packet), load(simd, &self.inverse_size, packet), load(simd, &self.offset, packet)]
    }

    #[inline(always)]
    pub fn of(&self, ray: u8) -> ([Vec3; 3], f32) {
        ([at(&self.inverse, ray), at(&self.inverse_size, ray), at(&self.offset, ray)], self.limit[usize::from(ray)])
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
