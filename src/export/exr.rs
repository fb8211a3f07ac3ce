//! OpenEXR, a few rows at a time.

use std::io::{self, BufWriter, Seek, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2};

use super::encoder::{Feed, ImageHeader};
use crate::film::Developer;
use crate::math::parallel;

/// In the alphabetical order that the format demands, which is the reverse of a pixel's.
const CHANNELS: [&str; 4] = ["A", "B", "G", "R"];
/// ZIP would take longer than most renders, and gains little on 32-bit floats.
const COMPRESSION: Compression = Compression::RLE;
/// A row is compressed only if one in this many of its values is 0. In floats, little else makes runs of equal bytes.
const VALUES_PER_ZERO: usize = 4;
const BUFFER_BYTES: usize = 1 << 18;
/// A file that is larger than this waits on the disk, and not in memory, for a writer that cannot seek.
const SPOOL_BYTES: usize = 64 << 20;

/// The table of the rows' offsets comes first in the file, but is known only when all rows have been compressed.
pub(super) fn encode_without_seeking(
    mut writer: impl Write,
    image: &ImageHeader,
    feed: &mut Feed<'_>,
) -> io::Result<()> {
    let mut spool = tempfile::spooled_tempfile(SPOOL_BYTES);
    encode(&mut spool, image, feed)?;
    spool.rewind()?;
    io::copy(&mut spool, &mut writer).map(drop)
}

pub(super) fn encode(file: impl Write + Seek + Send, image: &ImageHeader, feed: &mut Feed<'_>) -> io::Result<()> {
    let ImageHeader { size, developer, .. } = image;
    let [width, height] = size.map(|side| side as usize);
    let channels = CHANNELS.into_iter().map(|name| ChannelDescription::named(name, SampleType::F32)).collect();
    let mut header = Header::new("".into(), (width, height), channels);
    header = header.with_encoding(COMPRESSION, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    header.own_attributes.horizontal_density = image.dpi.map(|dpi| dpi as f32);
    // The format lets any row stay uncompressed; readers tell by its length.
    let uncompressed = [Header { compression: Compression::Uncompressed, ..header.clone() }];
    let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, file);
    let written = exr::block::write(&mut buffered, [header].into_iter().collect(), true, |meta, writer| {
        let encode_row = |(row, top): (&[[f32; 4]], usize)| {
            let zeros = row.as_flattened().iter().map(|&value| u32::from(value == 0.0)).sum::<u32>() as usize;
            let headers =
                if zeros * VALUES_PER_ZERO >= width * CHANNELS.len() { &meta.headers[..] } else { &uncompressed };
            block(developer, row, top).compress_to_chunk(headers).map(|chunk| (top, chunk))
        };
        let mut top = 0;
        Ok(feed(&mut |pixels| {
            let rows = pixels.chunks(width).zip(top..);
            top += pixels.len() / width;
            parallel::in_order(rows, encode_row, |row| row.and_then(|(top, chunk)| writer.write_chunk(top, chunk)))
                .map_err(io::Error::other)
        })?)
    });
    written.map_err(io::Error::other)?;
    buffered.flush()
}

/// One row, as one run of values for each channel.
fn block(developer: &Developer, row: &[[f32; 4]], top: usize) -> UncompressedBlock {
    let mut values = vec![[0; 4]; row.len() * CHANNELS.len()];
    let (alphas, rest) = values.split_at_mut(row.len());
    let (blues, rest) = rest.split_at_mut(row.len());
    let (greens, reds) = rest.split_at_mut(row.len());
    for ((((pixel, red), green), blue), alpha) in row.iter().zip(reds).zip(greens).zip(blues).zip(alphas) {
        [*red, *green, *blue, *alpha] = developer.expose(*pixel).map(f32::to_ne_bytes);
    }
    UncompressedBlock {
        index: BlockIndex { layer: 0, pixel_position: Vec2(0, top), pixel_size: Vec2(row.len(), 1), level: Vec2(0, 0) },
        data: values.into_flattened(),
    }
}
