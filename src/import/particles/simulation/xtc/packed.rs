//! XTC's packed coordinates.
//!
//! Coordinates are whole numbers. An atom is stored in full, as one number whose three digits have the radices of the
//! frame's extent. A run of near atoms may follow, each as a small step from the one before, in a radix that adapts.
//!
//! For speed, each such number is read with one load and split by multiplications.

use glam::{DVec3, IVec3, UVec3};

use crate::import::particles::simulation::gro::ANGSTROM_PER_NM;

/// The fewest bits that a step may take.
const MIN_STEP_BITS: u32 = 9;
/// The radix of a step, by its bits. Each is near the cube root of their range, and the format fixes the odd ones too.
const STEP_RADICES: [u32; 64] = [
    8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 101, 128, 161, 203, 256, 322, 406, 512, 645, 812, 1024, 1290, 1625,
    2048, 2580, 3250, 4096, 5060, 6501, 8192, 10321, 13003, 16384, 20642, 26007, 32768, 41285, 52015, 65536, 82570,
    104031, 131072, 165140, 208063, 262144, 330280, 416127, 524287, 660561, 832255, 1048576, 1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216,
];
const STEPS: [Triple; STEP_RADICES.len()] = {
    let mut steps = [Triple::new(1, [1; 3]); STEP_RADICES.len()];
    let mut index = 0;
    while index < steps.len() {
        steps[index] = Triple::new(MIN_STEP_BITS + index as u32, [STEP_RADICES[index]; 3]);
        index += 1;
    }
    steps
};
/// Past this extent, a full atom's coordinates are stored one by one.
const MAX_JOINT_EXTENT: u32 = 0xff_ffff;
/// One load gives this many bits, wherever in a byte they start.
const LOAD_BITS: u32 = 57;

type Fault = &'static str;

/// The stated length of a frame's packed bytes, if so many atoms could have it. Each takes from 2 to 102 bits.
pub fn checked_length(length: u64, count: usize) -> Result<usize, Fault> {
    let possible = count / 4..=count * 13 + 64;
    usize::try_from(length).ok().filter(|it| possible.contains(it)).ok_or("its length does not fit its number of atoms")
}

/// What a frame's header says of its packed coordinates.
pub struct Packing {
    angstrom_per_unit: f64,
    least: IVec3,
    /// How many values each coordinate may take.
    extent: UVec3,
    first_step_bits: u32,
}

impl Packing {
    pub fn new(header: [u8; 32]) -> Result<Self, Fault> {
        let words = header.as_chunks::<4>().0;
        let corner = |first: usize| IVec3::from([0, 1, 2].map(|axis| i32::from_be_bytes(words[first + axis])));
        let precision = f64::from(f32::from_be_bytes(words[0]));
        if !(precision.is_finite() && precision > 0.0) {
            return Err("its precision is not a positive number");
        }
        let least = corner(1);
        let extent = UVec3::try_from(corner(4).as_i64vec3() - least.as_i64vec3() + 1).ok();
        let extent = extent.filter(|it| it.min_element() > 0).ok_or("its least coordinates are past its greatest")?;
        let first_step_bits = u32::from_be_bytes(words[7]);
        Ok(Self { angstrom_per_unit: ANGSTROM_PER_NM / precision, least, extent, first_step_bits })
    }

    pub fn unpack(&self, bytes: &[u8], count: usize) -> Result<Vec<DVec3>, Fault> {
        let product: u128 = self.extent.to_array().into_iter().map(u128::from).product();
        let joint = Triple::new(product.ilog2() + 1, self.extent.to_array());
        let is_joint = self.extent.max_element() <= MAX_JOINT_EXTENT;

        let mut bits = Bits { bytes, read: 0 };
        let mut positions = Vec::with_capacity(count);
        let mut greatest = UVec3::ZERO;
        // Until here, coordinates count from the least, so one that a step takes below it wraps to a great one.
        let mut position = |at: UVec3| {
            greatest = greatest.max(at);
            self.least.wrapping_add_unsigned(at).as_dvec3() * self.angstrom_per_unit
        };
        let mut step_index = self.first_step_bits.wrapping_sub(MIN_STEP_BITS);
        let mut run = 0;
        while positions.len() < count {
            let full = if is_joint { joint.read(&mut bits) } else { self.read_apart(&mut bits) };
            // A set bit announces a new length of run, and with it a smaller, equal or larger radix for the next.
            let mut next_step_index = step_index;
            let announcement = (bits.peek() >> 58) as u32;
            if announcement >= 32 {
                run = (announcement - 32) / 3;
                next_step_index = step_index.wrapping_add((announcement - 32) % 3).wrapping_sub(1);
            }
            bits.read += if announcement >= 32 { 6 } else { 1 };

            if run == 0 {
                positions.push(position(full));
            } else {
                let step = STEPS.get(step_index as usize).ok_or("its steps have an impossible size")?;
                if run as usize >= count - positions.len() {
                    return Err("its coordinates are of more atoms than it counts");
                }
                let middle = UVec3::splat(step.middle.value as u32 / 2);
                let mut advance = |from: UVec3| from.wrapping_add(step.read(&mut bits)).wrapping_sub(middle);
                // The first two are stored the other way round, which suits water.
                let mut latest = advance(full);
                positions.push(position(latest));
                positions.push(position(full));
                for _ in 1..run {
                    latest = advance(latest);
                    positions.push(position(latest));
                }
            }
            step_index = next_step_index;
        }
        if bits.read.div_ceil(8) > bytes.len() {
            return Err("its coordinates end before its last atom");
        }
        if greatest.cmpge(self.extent).any() {
            return Err("its coordinates lie outside the bounds that it states");
        }
        Ok(positions)
    }

    #[cold]
    fn read_apart(&self, bits: &mut Bits<'_>) -> UVec3 {
        UVec3::from(self.extent.to_array().map(|extent| bits.take(extent.ilog2() + 1)))
    }
}

/// Bits, the most significant of each byte first. Zeros follow the end.
struct Bits<'a> {
    bytes: &'a [u8],
    read: usize,
}

impl Bits<'_> {
    /// The next [`LOAD_BITS`] or more, from the top down.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.read / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(word) => *word,
            None => padded(self.bytes, start),
        };
        u64::from_be_bytes(word) << (self.read % 8)
    }

    /// From 1 to 32 bits.
    fn take(&mut self, count: u32) -> u32 {
        let value = self.peek() >> (64 - count);
        self.read += count as usize;
        value as u32
    }
}

#[cold]
fn padded(bytes: &[u8], start: usize) -> [u8; 8] {
    std::array::from_fn(|index| bytes.get(start + index).copied().unwrap_or(0))
}

/// Three coordinates as the digits of one number. Its bytes come least significant first, and the last may be short.
#[derive(Clone, Copy)]
struct Triple {
    bits: u32,
    middle: Radix,
    last: Radix,
}

impl Triple {
    const fn new(bits: u32, [_, middle, last]: [u32; 3]) -> Self {
        Self { bits, middle: Radix::new(middle), last: Radix::new(last) }
    }

    #[inline(always)]
    fn read(&self, bits: &mut Bits<'_>) -> UVec3 {
        if self.bits > LOAD_BITS {
            return self.read_long(bits);
        }
        let bytes = bits.peek().swap_bytes();
        bits.read += self.bits as usize;
        let whole_bits = (self.bits - 1) & !7;
        let last_byte = ((bytes >> whole_bits) & 0xff) >> (whole_bits + 8 - self.bits);
        let number = (bytes & ((1 << whole_bits) - 1)) | (last_byte << whole_bits);
        let (rest, z) = self.last.divide(number);
        let (x, y) = self.middle.divide(rest);
        UVec3::new(x as u32, y as u32, z as u32)
    }

    #[cold]
    fn read_long(&self, bits: &mut Bits<'_>) -> UVec3 {
        let byte = |shift: u32| u128::from(bits.take((self.bits - shift).min(8))) << shift;
        let number: u128 = (0..self.bits).step_by(8).map(byte).sum();
        let [middle, last] = [self.middle, self.last].map(|radix| u128::from(radix.value));
        UVec3::new((number / last / middle) as u32, (number / last % middle) as u32, (number % last) as u32)
    }
}

#[derive(Clone, Copy)]
struct Radix {
    value: u64,
    reciprocal: u64,
}

impl Radix {
    const fn new(value: u32) -> Self {
        Self { value: value as u64, reciprocal: u64::MAX / value as u64 }
    }

    /// The quotient and the remainder. The reciprocal is rounded down, which leaves the quotient at most 1 short.
    #[inline(always)]
    fn divide(self, number: u64) -> (u64, u64) {
        let quotient = ((u128::from(number) * u128::from(self.reciprocal)) >> 64) as u64;
        let remainder = number - quotient * self.value;
        let is_short = remainder >= self.value;
        (quotient + u64::from(is_short), if is_short { remainder - self.value } else { remainder })
    }
}
