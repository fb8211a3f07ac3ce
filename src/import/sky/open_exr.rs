//! OpenEXR maps, unpacked on all threads.

use std::io::{Read, Seek};

use exr::block::UncompressedBlock;
use exr::meta::attribute::{AttributeValue, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Vec2, f16};
use glam::{DVec2, Mat3, Vec3};

use super::color_space::Chromaticities;
use super::{check_claim, malformed};
use crate::data::SkyMap;
use crate::error::SkyError;
use crate::io::memory;
use crate::math::parallel;

pub(super) const SIGNATURE: &[u8] = b"v/1\x01";
/// Blocks that are read from the file at a time, for each thread.
const BLOCKS_A_THREAD: usize = 16;

/// The display window of the first layer that has colours, or else a luminance, and the matrix that makes it sRGB.
pub(super) fn read(data: impl Read + Seek, file_bytes: u64) -> Result<(SkyMap, Mat3), SkyError> {
    let reader = exr::block::read(data, false).map_err(malformed)?;
    let meta = reader.meta_data().clone();
    let layer_with = |names: [&str; 3]| {
        let mut flat = meta.headers.iter().enumerate().filter(|(_, header)| !header.deep);
        flat.find_map(|(layer, header)| {
            let [r, g, b] = names.map(|name| header.channels.find_index_of_channel(&name.into()));
            Some((layer, header, [r?, g?, b?]))
        })
    };
    let grey = || layer_with(["Y"; 3]).filter(|_| layer_with(["Y", "RY", "BY"]).is_none());
    let (layer, header, channels) = (layer_with(["R", "G", "B"]).or_else(grey))
        .ok_or_else(|| malformed("it has neither the channels R, G and B nor a channel Y without chroma"))?;
    let Vec2(width, height) = header.shared_attributes.display_window.size;
    let mut map = SkyMap::black(width as u32, height as u32, file_bytes)?;
    // The data window and the blocks may be far larger than the display window.
    let block_texels = header.max_block_pixel_size().area();
    check_claim(header.layer_size.area().max(block_texels), file_bytes)?;
    let block_bytes = block_texels.saturating_mul(header.channels.bytes_per_pixel + size_of::<Vec3>());
    memory::claim(block_bytes.saturating_mul(header.chunk_count.min(rayon::current_num_threads())), "the sky map")?;

    let wanted = reader.filter_chunks(false, |_, _, block| block.layer == layer && block.level == Vec2(0, 0));
    let mut chunks = wanted.map_err(malformed)?;
    // The file cannot go to another thread.
    let count = BLOCKS_A_THREAD * rayon::current_num_threads();
    while chunks.len() > 0 {
        let batch: Vec<_> = chunks.by_ref().take(count).collect::<Result<_, _>>().map_err(malformed)?;
        let unpack = |chunk| {
            let block = UncompressedBlock::decompress_chunk(chunk, &meta, false).map_err(malformed)?;
            let is_wanted = block.index.layer == layer && block.index.pixel_size.area() > 0;
            let block = is_wanted.then_some(block).ok_or_else(|| malformed("a block is out of place"))?;
            Ok((block.index, texels(&block, header, channels)))
        };
        parallel::in_order(batch.into_iter(), unpack, |block: Result<_, SkyError>| {
            block
                .map(|(index, texels)| paste(&mut map, header, index.pixel_position, texels.chunks(index.pixel_size.0)))
        })?;
    }
    let is_grey = channels[0] == channels[1];
    Ok((map, chromaticities(header).filter(|_| !is_grey).map_or(Mat3::IDENTITY, |it| it.srgb_from_rgb())))
}

/// A file gives its colour space as numbers or, since OpenEXR 3.4, by name.
fn chromaticities(header: &Header) -> Option<Chromaticities> {
    let point = |Vec2(x, y): Vec2<f32>| DVec2::new(x.into(), y.into());
    let as_numbers = header
        .shared_attributes
        .chromaticities
        .map(|it| Chromaticities { primaries: [it.red, it.green, it.blue].map(point), white: point(it.white) });
    let others = [&header.own_attributes.other, &header.shared_attributes.other];
    as_numbers.or_else(|| {
        match others.into_iter().find_map(|attributes| attributes.get(b"colorInteropID".as_slice()))? {
            AttributeValue::Text(name) => Chromaticities::named(name.as_slice()),
            _ => None,
        }
    })
}

/// `channels` has the place among the layer's of red, green and blue.
fn texels(block: &UncompressedBlock, header: &Header, channels: [usize; 3]) -> Vec<Vec3> {
    let mut texels = vec![Vec3::ZERO; block.index.pixel_size.area()];
    for line in block.lines(&header.channels) {
        let top = line.location.position.y() - block.index.pixel_position.y();
        let row = &mut texels[top * block.index.pixel_size.width()..];
        for color in (0..3).filter(|&color| channels[color] == line.location.channel) {
            let values = row.iter_mut().map(|texel| &mut texel.as_mut()[color]);
            match header.channels.list[line.location.channel].sample_type {
                SampleType::F16 => fill(values, line.value, |bytes| f16::from_ne_bytes(bytes).to_f32_const()),
                SampleType::F32 => fill(values, line.value, f32::from_ne_bytes),
                SampleType::U32 => fill(values, line.value, |bytes| u32::from_ne_bytes(bytes) as f32),
            }
        }
    }
    texels
}

fn fill<'a, const N: usize>(values: impl Iterator<Item = &'a mut f32>, bytes: &[u8], read: impl Fn([u8; N]) -> f32) {
    values.zip(bytes.as_chunks().0).for_each(|(value, bytes)| *value = read(*bytes));
}

/// Copies the part of a block that lies in the display window. Its `corner` is measured from the data window's.
fn paste<'a>(map: &mut SkyMap, header: &Header, corner: Vec2<usize>, rows: impl Iterator<Item = &'a [Vec3]>) {
    let data = header.own_attributes.layer_position;
    let display = header.shared_attributes.display_window.position;
    let left = corner.0 as i64 + i64::from(data.0) - i64::from(display.0);
    let top = corner.1 as i64 + i64::from(data.1) - i64::from(display.1);
    for (row, y) in rows.zip(top..).filter(|(_, y)| (0..map.height.into()).contains(y)) {
        let in_map = map.texels[y as usize * map.width as usize..][..map.width as usize].iter_mut();
        let pairs = in_map.skip(left.max(0) as usize).zip(row.iter().skip((-left).max(0) as usize));
        pairs.for_each(|(to, from)| *to = *from);
    }
}
