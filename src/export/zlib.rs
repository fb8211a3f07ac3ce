//! One zlib stream, from parts that are compressed apart and so on all threads.

use std::io::{self, Write};

/// Deflate with a 32 KiB window, at the fastest level.
pub(super) const HEADER: [u8; 2] = [0x78, 0x01];
/// The length of an empty stored block, and its complement.
const EMPTY: [u8; 4] = [0, 0, 0xff, 0xff];
/// A block's header: whether it is the last, and its type.
const BLOCK_HEADER_BITS: u32 = 3;
/// The CRC-32 of the start of fdeflate's streams. It declares one last block, whose end code finishes with a set bit.
const KNOWN_START: u32 = 0xbed6_ad3f;
const KNOWN_START_BYTES: usize = 53;
const ADLER_MODULUS: u64 = 65_521;

/// Deflate blocks that end on a whole byte, so that any others can follow.
pub(super) struct DeflatedPart {
    pub bytes: Vec<u8>,
    checksum: u32,
    plain_length: usize,
}

impl DeflatedPart {
    /// fdeflate is twice as fast as flate2's fastest level, and its files are a fifth smaller. It cannot flush, so its
    /// stream is reopened by hand. That is sound only for the code table that we know; flate2 stands in for any other.
    pub fn compress(plain: &[u8]) -> io::Result<Self> {
        let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(plain.len() / 2))?;
        compressor.write_data(plain)?;
        let stream = compressor.finish()?;
        let (blocks, checksum) = stream.split_last_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
        let bytes = reopened(blocks).map_or_else(|| flushed(plain), Ok)?;
        Ok(Self { bytes, checksum: u32::from_be_bytes(*checksum), plain_length: plain.len() })
    }
}

/// The blocks of a stream with no checksum, so that more can follow. None unless it starts as [`KNOWN_START`] says.
fn reopened(stream: &[u8]) -> Option<Vec<u8>> {
    let mut crc = flate2::Crc::new();
    crc.update(stream.get(..KNOWN_START_BYTES)?);
    let [_, _, first, middle @ .., last] = stream else { return None };
    // The block is no longer the last, and an empty one follows. Its header is zeros, as the padding is.
    let padding: &[u8] = if last.leading_zeros() < BLOCK_HEADER_BITS { &[0] } else { &[] };
    (crc.sum() == KNOWN_START).then(|| [&[first & !1], middle, &[*last], padding, &EMPTY].concat())
}

fn flushed(plain: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain)?;
    encoder.flush()?;
    Ok(std::mem::take(encoder.get_mut()))
}

/// What ends a stream: an empty last block, and the Adler-32 checksum of all its parts.
pub(super) struct Trailer {
    sum: u64,
    sum_of_sums: u64,
}

impl Trailer {
    pub fn new() -> Self {
        Self { sum: 1, sum_of_sums: 0 }
    }

    /// Combines the checksums. A part's own sums began at 1, and not where the earlier parts had left them.
    pub fn include(&mut self, part: &DeflatedPart) {
        let checksum = u64::from(part.checksum);
        let lead = self.sum + ADLER_MODULUS - 1;
        self.sum_of_sums = (self.sum_of_sums + (checksum >> 16) + lead * part.plain_length as u64) % ADLER_MODULUS;
        self.sum = (lead + (checksum & 0xffff)) % ADLER_MODULUS;
    }

    pub fn bytes(&self) -> Vec<u8> {
        [&[1][..], &EMPTY, &((self.sum_of_sums << 16 | self.sum) as u32).to_be_bytes()].concat()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn only_the_known_kind_of_stream_is_reopened() {
        let mut stream = fdeflate::compress_to_vec(b"pixels");
        assert!(reopened(&stream).is_some());
        stream[9] ^= 1;
        assert!(reopened(&stream).is_none());
    }

    #[test]
    fn parts_that_end_on_any_bit_make_a_sound_stream() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut plain = Vec::new();
        let mut stream = HEADER.to_vec();
        let mut trailer = Trailer::new();
        for length in (0..200).chain([100_000]) {
            let bytes = Vec::from_iter((0..length).map(|_| if random.bool() { 0 } else { random.u8(..) }));
            let mut part = DeflatedPart::compress(&bytes).unwrap();
            if length % 7 == 3 {
                part.bytes = flushed(&bytes).unwrap();
            }
            trailer.include(&part);
            plain.extend(bytes);
            stream.extend(part.bytes);
        }
        stream.extend(trailer.bytes());
        let mut unpacked = Vec::new();
        flate2::read::ZlibDecoder::new(&stream[..]).read_to_end(&mut unpacked).unwrap();
        assert_eq!(unpacked, plain);
    }
}
