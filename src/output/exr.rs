//! OpenEXR, a few blocks of rows at a time.

use std::io::{self, BufWriter, Write};

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2};
use rayon::prelude::*;

use super::image_file::{Feed, Picture};
use super::{AtomicFile, Developer};

/// In the alphabetical order that the format demands, which is the reverse of a pixel's.
const CHANNELS: [&str; 4] = ["A", "B", "G", "R"];
/// ZIP would take longer than most renders, and gains little on 32-bit floats.
const COMPRESSION: Compression = Compression::RLE;
const BLOCKS_A_THREAD: usize = 16;

pub(super) fn encode(file: &mut AtomicFile, picture: &Picture, feed: &mut Feed<'_>) -> io::Result<()> {
    let Picture { size, developer, .. } = picture;
    let [width, height] = size.map(|side| side as usize);
    let channels = CHANNELS.into_iter().map(|name| ChannelDescription::named(name, SampleType::F32)).collect();
    let mut header = Header::new("".into(), (width, height), channels);
    header = header.with_encoding(COMPRESSION, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    let rows = COMPRESSION.scan_lines_per_block();
    let mut buffered = BufWriter::new(file);
    let written = exr::block::write(&mut buffered, [header].into_iter().collect(), true, |meta, writer| {
        let mut blocks_done = 0;
        let mut write_blocks = |pixels: &[[f32; 4]]| -> io::Result<()> {
            let compress = |(index, pixels)| {
                block(developer, pixels, width, (blocks_done + index) * rows).compress_to_chunk(&meta.headers)
            };
            let chunks: Vec<_> = pixels.par_chunks(rows * width).enumerate().map(compress).collect();
            for chunk in chunks {
                chunk.and_then(|chunk| writer.write_chunk(blocks_done, chunk)).map_err(io::Error::other)?;
                blocks_done += 1;
            }
            Ok(())
        };
        // Bands are regrouped into whole blocks.
        let batch = rayon::current_num_threads() * BLOCKS_A_THREAD * rows * width;
        let mut pending = Vec::new();
        feed(&mut |mut pixels| {
            while let Some(part) = pixels.split_off(..pixels.len().min(batch - pending.len())).filter(|p| !p.is_empty())
            {
                pending.extend_from_slice(part);
                if pending.len() == batch {
                    write_blocks(&pending)?;
                    pending.clear();
                }
            }
            Ok(())
        })?;
        Ok(write_blocks(&pending)?)
    });
    written.map_err(io::Error::other)?;
    buffered.flush()
}

/// Whole rows from `top` down. Within a row, each channel lies apart.
fn block(developer: &Developer, pixels: &[[f32; 4]], width: usize, top: usize) -> UncompressedBlock {
    let mut data = Vec::with_capacity(size_of_val(pixels));
    for row in pixels.chunks(width) {
        for channel in (0..CHANNELS.len()).rev() {
            data.extend(row.iter().flat_map(|pixel| developer.expose(*pixel)[channel].to_ne_bytes()));
        }
    }
    let pixel_size = Vec2(width, pixels.len() / width);
    UncompressedBlock {
        index: BlockIndex { layer: 0, pixel_position: Vec2(0, top), pixel_size, level: Vec2(0, 0) },
        data,
    }
}
