//! The sixteen-lane types that the kernel is written in, and operations on their lanes.
//!
//! Small functions are `#[inline(always)]` and large ones `#[simd]`, because only then are they compiled with the
//! instruction set that was chosen at run time.

pub use fearless_simd::prelude::*;
pub use fearless_simd_macros::simd;

/// Rays in a packet.
pub const LANES: usize = 16;
/// A packet of camera rays is a square of pixels.
pub const PACKET_SIDE: usize = 4;
pub const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub type Float<S> = fearless_simd::f32x16<S>;
pub type Uint<S> = fearless_simd::u32x16<S>;
pub type Mask<S> = fearless_simd::mask32x16<S>;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Float<S> {
    Float::splat(simd, value)
}

/// Converts numbers below 2³¹.
#[inline(always)]
pub fn float<S: Simd>(value: Uint<S>) -> Float<S> {
    value.cast_signed().to_float()
}

/// Rounds towards 0. A negative result wraps around.
#[inline(always)]
pub fn whole<S: Simd>(value: Float<S>) -> Uint<S> {
    value.to_int::<fearless_simd::i32x16<S>>().cast_unsigned()
}

#[inline(always)]
pub fn lane_mask<S: Simd>(simd: S, lane: usize) -> Mask<S> {
    Mask::from_bitmask(simd, 1 << lane)
}

#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    Mask::from_bitmask(simd, (1 << count) - 1)
}

/// One bit for each lane.
#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> u32 {
    mask.to_bitmask() as u32
}

#[inline(always)]
pub fn count_lanes<S: Simd>(mask: Mask<S>) -> u32 {
    bits(mask).count_ones()
}

/// The indices of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// The first lane. Without the barrier, the compiler would carry that lane as a separate scalar through the hot path.
#[inline(always)]
pub fn first<S: Simd, V: SimdBase<S>>(value: V) -> V::Element {
    std::hint::black_box(value).as_slice()[0]
}

/// `value` where `mask` is set, and 0 elsewhere, even if it is NaN there.
#[inline(always)]
pub fn only<S: Simd>(mask: Mask<S>, value: Float<S>) -> Float<S> {
    mask.select(value, splat(value.simd, 0.0))
}

/// Turns sixteen records of four numbers into four vectors.
#[inline(always)]
pub fn columns<S: Simd>(simd: S, records: &[[f32; LANES]; 4]) -> [Float<S>; 4] {
    let (xz_low, yw_low) =
        Float::load_array_ref(simd, &records[0]).deinterleave(Float::load_array_ref(simd, &records[1]));
    let (xz_high, yw_high) =
        Float::load_array_ref(simd, &records[2]).deinterleave(Float::load_array_ref(simd, &records[3]));
    let (x, z) = xz_low.deinterleave(xz_high);
    let (y, w) = yw_low.deinterleave(yw_high);
    [x, y, z, w]
}

/// A record of a table for each lane, from which any four numbers can be read as vectors.
pub struct Gathered<'a, S: Simd, T> {
    simd: S,
    first: &'a T,
    /// `None` if every lane has the first.
    each: Option<[&'a T; LANES]>,
}

impl<'a, S: Simd, T> Gathered<'a, S, T> {
    #[inline(always)]
    pub fn same(simd: S, record: &'a T) -> Self {
        Self { simd, first: record, each: None }
    }

    /// `lanes` must not be empty. The others repeat its first.
    #[inline(always)]
    pub fn new(indices: Uint<S>, lanes: Mask<S>, look_up: impl Fn(u32) -> &'a T) -> Self {
        let index = indices[bits(lanes).trailing_zeros() as usize % LANES];
        let mut gathered = Self::same(indices.simd, look_up(index));
        if (lanes & indices.simd_ne(index)).any_true() {
            let indices = lanes.select(indices, Uint::splat(indices.simd, index));
            let each = gathered.each.insert([gathered.first; LANES]);
            for (record, &index) in each.iter_mut().zip(indices.as_slice()) {
                *record = look_up(index);
            }
        }
        gathered
    }

    #[inline(always)]
    pub fn read(&self, pick: impl Fn(&T) -> [f32; 4]) -> [Float<S>; 4] {
        let Some(each) = &self.each else {
            let [x, y, z, w] = pick(self.first);
            return [splat(self.simd, x), splat(self.simd, y), splat(self.simd, z), splat(self.simd, w)];
        };
        let mut rows = [[0.0; 4]; LANES];
        for (row, record) in rows.iter_mut().zip(each) {
            *row = pick(record);
        }
        columns(self.simd, bytemuck::cast_ref(&rows))
    }
}

/// The inverse of [`columns`]: each result holds four records.
#[inline(always)]
pub fn records<S: Simd>([x, y, z, w]: [Float<S>; 4]) -> [Float<S>; 4] {
    let (xz_low, xz_high) = x.interleave(z);
    let (yw_low, yw_high) = y.interleave(w);
    let (first, second) = xz_low.interleave(yw_low);
    let (third, fourth) = xz_high.interleave(yw_high);
    [first, second, third, fourth]
}

/// Stores four vectors as sixteen records.
#[inline(always)]
pub fn store_records<S: Simd, T: bytemuck::Pod>(columns: [Float<S>; 4], out: &mut [T; LANES]) {
    for (four, out) in records(columns).into_iter().zip(bytemuck::cast_slice_mut(out)) {
        four.store_array(out);
    }
}

#[inline(always)]
fn is_sse2<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx2().is_none();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[inline(always)]
pub fn is_avx512<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The lesser and the greater, except that negative numbers may be in any order among themselves.
///
/// That lets them be compared as integers, which more of a processor's units can do.
#[inline(always)]
pub fn in_order<S: Simd>(a: Float<S>, b: Float<S>) -> (Float<S>, Float<S>) {
    if is_sse2(a.simd) {
        return (a.min(b), a.max(b));
    }
    let a = a.to_bits().cast_signed();
    let b = b.to_bits().cast_signed();
    (Float::from_bits(a.min(b).cast_unsigned()), Float::from_bits(a.max(b).cast_unsigned()))
}

/// Writes the lanes of `values` that have a bit in `chosen` at the start of `out`, and anything after them.
#[inline(always)]
pub fn store_chosen<S: Simd, V: SimdBase<S>>(values: V, chosen: u32, out: &mut [V::Element]) {
    let simd = values.token();
    let out = &mut out[..V::LEN];
    // SSE2 has no shuffle for this, and the library's stand-in looks at every byte.
    if is_sse2(simd) {
        let mut left = chosen;
        for out in &mut out[..chosen.count_ones() as usize] {
            *out = values.as_slice()[left.trailing_zeros() as usize];
            left &= left - 1;
        }
        return;
    }
    values.compress(V::Mask::from_bitmask(simd, chosen.into())).store_slice(out);
}

/// Asks for `value` to be brought into the cache. In a large mesh, traversal mostly waits for memory.
#[inline(always)]
pub fn prefetch<S: Simd, T>(simd: S, value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(sse: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
            }
        );
        for offset in (0..size_of::<T>()).step_by(64) {
            line(sse, std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, value);
}
