//! OpenEXR, a few rows at a time.

use std::io::{self, BufWriter, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2};

use super::image_file::{Feed, Picture};
use crate::film::Developer;
use crate::io::AtomicFile;
use crate::math::parallel;

/// In the alphabetical order that the format demands, which is the reverse of a pixel's.
const CHANNELS: [&str; 4] = ["A", "B", "G", "R"];
/// ZIP would take longer than most renders, and gains little on 32-bit floats.
const COMPRESSION: Compression = Compression::RLE;
/// Of a row's values, one in this many must be 0 for it to be compressed. In floats, little else makes runs of bytes.
const VALUES_A_ZERO: usize = 4;
const BUFFER_BYTES: usize = 1 << 18;

pub(super) fn encode(file: &mut AtomicFile, picture: &Picture, feed: &mut Feed<'_>) -> io::Result<()> {
    let Picture { size, developer, .. } = picture;
    let [width, height] = size.map(|side| side as usize);
    let channels = CHANNELS.into_iter().map(|name| ChannelDescription::named(name, SampleType::F32)).collect();
    let mut header = Header::new("".into(), (width, height), channels);
    header = header.with_encoding(COMPRESSION, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    // Readers know a row that was left as it is by its length.
    let as_is = [Header { compression: Compression::Uncompressed, ..header.clone() }];
    let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, file);
    let written = exr::block::write(&mut buffered, [header].into_iter().collect(), true, |meta, writer| {
        let encode_row = |(row, top): (&[[f32; 4]], usize)| {
            let zeros = row.as_flattened().iter().map(|&value| u32::from(value == 0.0)).sum::<u32>() as usize;
            let headers = if zeros * VALUES_A_ZERO >= width * CHANNELS.len() { &meta.headers[..] } else { &as_is };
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

/// One row, in which each channel lies apart.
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
