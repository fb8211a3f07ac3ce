//! The slab test for rays and boxes (Kay and Kajiya 1986), with its terms precomputed for every ray of a wave.

use glam::Vec3;

use crate::cpu::math::*;
use crate::cpu::types::{RAYS, Rays};

/// Covers the rounding of a slab test.
const SLAB_MARGIN: f32 = 1.000_001;
/// The limit of a ray whose query is finished.
pub const ENDED: f32 = -1.0;

type Column = [f32; RAYS];

/// Where rays enter boxes within `limit`, and how far along them: one ray and sixteen boxes, or the other way round.
#[inline(always)]
fn enter_box<S: Simd>(
    center: Vector<S>,
    half_size: Vector<S>,
    [inverse, inverse_size, offset]: [impl IntoVector<S> + Copy; 3],
    limit: Float<S>,
) -> (Mask<S>, Float<S>) {
    let middle = center.mul_add(inverse, offset);
    let near = (-half_size).mul_add(inverse_size, middle);
    let far = half_size.mul_add(inverse_size, middle);
    let near = in_order(in_order(near.x, near.y).1, in_order(near.z, splat(limit.simd, 0.0)).1).1;
    let far = in_order(in_order(far.x, far.y).0, in_order(far.z, limit).0).0;
    (near.simd_le(far * SLAB_MARGIN), near)
}

/// The terms of the slab test for each ray of a wave, in the scene's space or in a mesh's.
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
        self.set_limits(packet, limit);
    }

    #[inline(always)]
    pub fn set_limits<S: Simd>(&mut self, packet: usize, limit: Float<S>) {
        limit.store_array(&mut self.limit.as_chunks_mut().0[packet]);
    }

    #[inline(always)]
    pub fn limits<S: Simd>(&self, simd: S, packet: usize) -> Float<S> {
        Float::load_array_ref(simd, &self.limit.as_chunks().0[packet])
    }

    /// The lanes of a packet that enter one box.
    #[inline(always)]
    pub fn entering<S: Simd>(&self, simd: S, packet: usize, [center, half_size]: [Vec3; 2]) -> Mask<S> {
        let slabs = [
            load(simd, &self.inverse, packet),
            load(simd, &self.inverse_size, packet),
            load(simd, &self.offset, packet),
        ];
        enter_box(Vector::splat(simd, center), Vector::splat(simd, half_size), slabs, self.limits(simd, packet)).0
    }

    /// Which of sixteen boxes, given as centres and half sizes, one ray enters, and how far along it.
    #[inline(always)]
    pub fn enter_boxes<S: Simd>(&self, ray: u8, [center, half_size]: [Vector<S>; 2]) -> (Mask<S>, Float<S>) {
        let slabs = [at(&self.inverse, ray), at(&self.inverse_size, ray), at(&self.offset, ray)];
        enter_box(center, half_size, slabs, splat(center.x.simd, self.limit(ray)))
    }

    #[inline(always)]
    pub fn direction(&self, ray: u8) -> Vec3 {
        at(&self.inverse, ray).recip()
    }

    #[inline(always)]
    pub fn limit(&self, ray: u8) -> f32 {
        self.limit[usize::from(ray)]
    }

    #[inline(always)]
    pub fn set_limit(&mut self, ray: u8, limit: f32) {
        self.limit[usize::from(ray)] = limit;
    }

    /// Ends a ray if it is `blocked`. This has no branch, since occlusion is unpredictable.
    #[inline(always)]
    pub fn end_if(&mut self, ray: u8, blocked: bool) {
        let limit = &mut self.limit[usize::from(ray)];
        *limit = f32::from_bits(std::hint::select_unpredictable(blocked, ENDED.to_bits(), limit.to_bits()));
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
