//! gzip, bzip2, xz and zstd, known by their first bytes.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use flate2::bufread::GzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// What compressors add to a file's name.
pub(crate) const SUFFIXES: [&str; 7] = ["gz", "gzip", "bgz", "bz2", "xz", "zst", "zstd"];

/// How many times its own size a file may unpack to, once past [`FREE_BYTES`].
const RATIO: u64 = 200;
/// What any file may unpack to.
const FREE_BYTES: u64 = 64 << 20;
/// The largest dictionary that an xz file may ask for. That of `xz -9` is a quarter of it.
const XZ_MEMORY_KIB: u32 = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub(super) enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// The bytes that [`Compression::of`] looks at.
    pub const SIGNATURE_BYTES: usize = 6;

    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Reads every member of the file, since `cat` and parallel compressors join several.
    ///
    /// A file that is cut short gives [`ErrorKind::UnexpectedEof`], after all that could be unpacked.
    pub fn unpack(self, packed: impl Read + Send + 'static) -> impl Read + Send {
        let tally = Arc::new(Tally::default());
        let packed = BufReader::with_capacity(1 << 15, Tallied { packed, tally: Arc::clone(&tally) });
        let decoder: Box<dyn Read + Send> = match self {
            Self::Gzip => Box::new(GzipMembers(Some(GzDecoder::new(packed)))),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Self::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, XZ_MEMORY_KIB)),
            Self::Zstd => Box::new(ZstdFrames { packed, frame: FrameDecoder::new(), failure: None }),
        };
        Bounded { decoder, tally, unpacked: 0 }
    }
}

/// How far a decoder has read.
#[derive(Default)]
struct Tally {
    bytes: AtomicU64,
    has_ended: AtomicBool,
}

struct Tallied<R> {
    packed: R,
    tally: Arc<Tally>,
}

impl<R: Read> Read for Tallied<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.packed.read(buffer)?;
        self.tally.bytes.fetch_add(count as u64, Relaxed);
        self.tally.has_ended.store(count == 0, Relaxed);
        Ok(count)
    }
}

/// Holds a decoder to the limit on expansion.
struct Bounded {
    decoder: Box<dyn Read + Send>,
    tally: Arc<Tally>,
    unpacked: u64,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            if self.tally.has_ended.load(Relaxed) {
                return io::Error::new(ErrorKind::UnexpectedEof, "the compressed data is cut short");
            }
            io::Error::new(ErrorKind::InvalidData, format!("the compressed data cannot be unpacked: {error}"))
        })?;
        self.unpacked += count as u64;
        if self.unpacked > FREE_BYTES && self.unpacked / RATIO > self.tally.bytes.load(Relaxed) {
            let reason = format!(
                "it unpacks to more than the limit of {RATIO} times its size; if you trust it, unpack it first"
            );
            return Err(io::Error::new(ErrorKind::InvalidData, reason));
        }
        Ok(count)
    }
}

/// flate2's own reader of several members refuses the zeros with which tapes and block devices pad a file.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            while member.get_mut().fill_buf()?.first() == Some(&0) {
                member.get_mut().consume(1);
            }
            let has_ended = member.get_mut().fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| !has_ended).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// An empty block that ends a zstd frame, with room for a checksum.
const LAST_ZSTD_BLOCK: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

/// ruzstd decodes one frame, and leaves the rest of a file, and each checksum, to its caller.
struct ZstdFrames<R> {
    packed: R,
    frame: FrameDecoder,
    /// It is reported after all that was decoded before it.
    failure: Option<FrameDecoderError>,
}

impl<R: BufRead> ZstdFrames<R> {
    /// Returns whether there was another.
    fn start_frame(&mut self) -> io::Result<bool> {
        self.failure.take().map_or(Ok(()), |failure| Err(io::Error::other(failure)))?;
        let stated = self.frame.get_checksum_from_data();
        if stated.is_some() && stated != self.frame.get_calculated_checksum() {
            return Err(io::Error::other("the checksum is wrong"));
        }
        while !self.packed.fill_buf()?.is_empty() {
            match self.frame.reset(&mut self.packed) {
                Ok(()) => return Ok(true),
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())?;
                }
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        Ok(false)
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                self.failure = self.frame.decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1)).err();
                if self.failure.is_some() {
                    // The decoder holds its window back until the frame ends.
                    self.frame
                        .decode_blocks(&LAST_ZSTD_BLOCK[..], BlockDecodingStrategy::All)
                        .map_err(io::Error::other)?;
                }
            } else if !self.start_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}
