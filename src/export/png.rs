//! PNG, a few strips of rows at a time.

use std::io::{self, BufWriter, Write};

use png::chunk::IDAT;
use png::text_metadata::ITXtChunk;
use png::{ColorType, Encoder, PixelDimensions, SrgbRenderingIntent, Unit, Writer};

use super::encoder::{Feed, ImageHeader};
use super::zlib::{self, DeflatedPart, Trailer};
use crate::math::parallel;

/// The least that one thread filters and compresses at a time. Strips depend on the width alone, and so do the bytes.
const STRIP_PIXELS: usize = 1 << 14;
/// Pixels that are developed for each thread before they are compressed. Few enough to stay in cache.
const BATCH: usize = 1 << 16;
const METRES_PER_INCH: f64 = 0.0254;
const BUFFER_BYTES: usize = 1 << 18;
/// The format's number for the filter.
const PAETH: u8 = 4;
/// Texts up to this size are not compressed, so that any tool shows them.
const PLAIN_BYTES: usize = 1 << 14;

pub(super) fn encode(writer: impl Write + Send, header: &ImageHeader, feed: &mut Feed<'_>) -> io::Result<()> {
    let ImageHeader { size, developer, dpi, texts } = header;
    let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, writer);
    let mut encoder = Encoder::new(&mut buffered, size[0], size[1]);
    encoder.set_color(if developer.is_opaque() { ColorType::Rgb } else { ColorType::Rgba });
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    let per_metre = dpi.map(|dpi| (dpi / METRES_PER_INCH).round() as u32);
    encoder.set_pixel_dims(per_metre.map(|count| PixelDimensions { xppu: count, yppu: count, unit: Unit::Meter }));
    let mut writer = encoder.write_header()?;
    for (keyword, text) in texts {
        let mut chunk = ITXtChunk::new(*keyword, text);
        chunk.compressed = text.len() > PLAIN_BYTES;
        writer.write_text_chunk(&chunk)?;
    }
    if developer.is_opaque() {
        write_pixels::<3>(header, feed, &mut writer)
    } else {
        write_pixels::<4>(header, feed, &mut writer)
    }?;
    writer.finish()?;
    buffered.flush()
}

fn write_pixels<const N: usize>(
    header: &ImageHeader,
    feed: &mut Feed<'_>,
    writer: &mut Writer<impl Write + Send>,
) -> io::Result<()> {
    let width = header.size[0] as usize;
    let mut trailer = Trailer::new();
    let strip = STRIP_PIXELS.next_multiple_of(width);
    writer.write_chunk(IDAT, &zlib::HEADER)?;
    // The first of `rows` has been written already. It is kept because the filter predicts each row from the one above.
    let mut write_strips = |rows: &[[u8; N]]| {
        let strips = (width..rows.len()).step_by(strip).map(|top| &rows[top - width..rows.len().min(top + strip)]);
        let compress = |rows| DeflatedPart::compress(&filtered(rows, width));
        parallel::in_order(strips, compress, |part| -> io::Result<()> {
            let part = part?;
            trailer.include(&part);
            Ok(writer.write_chunk(IDAT, &part.bytes)?)
        })
    };
    let mut rows = vec![[0; N]; width];
    let mut filled = width;
    feed(&mut |pixels| {
        rayon::scope(|_| {
            pixels.chunks(BATCH * rayon::current_num_threads()).try_for_each(|batch| {
                let end = filled + batch.len();
                rows.resize(rows.len().max(end), [0; N]);
                header.developer.develop(batch, &mut rows[filled..end]);
                let in_whole_strips = (end - width) / strip * strip;
                write_strips(&rows[..width + in_whole_strips])?;
                rows.copy_within(in_whole_strips..end, 0);
                filled = end - in_whole_strips;
                Ok(())
            })
        })
    })?;
    write_strips(&rows[..filled])?;
    Ok(writer.write_chunk(IDAT, &trailer.bytes())?)
}

/// Every row but the first, as its differences from what the pixels to the left and above predict.
fn filtered<const N: usize>(rows: &[[u8; N]], width: usize) -> Vec<u8> {
    let rows = rows.as_flattened().chunks_exact(width * N);
    let mut bytes = vec![PAETH; (rows.len() - 1) * (width * N + 1)];
    for ((above, row), out) in rows.clone().zip(rows.skip(1)).zip(bytes.chunks_exact_mut(width * N + 1)) {
        let (first, rest) = out[1..].split_at_mut(N);
        first.iter_mut().zip(row).zip(above).for_each(|((out, own), up)| *out = own.wrapping_sub(*up));
        let neighbors = row.iter().zip(&above[N..]).zip(above);
        for ((out, own), ((&left, &up), &corner)) in rest.iter_mut().zip(&row[N..]).zip(neighbors) {
            *out = own.wrapping_sub(paeth(left, up, corner));
        }
    }
    bytes
}

/// The Paeth predictor (Paeth 1991): whichever of the three is nearest to `left + up - corner`.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let to_left = up.abs_diff(corner);
    let to_up = left.abs_diff(corner);
    // The corner can be nearest only if it lies between the others. So nothing needs more than 8 bits.
    let to_corner = if (left < corner) == (corner < up) { to_left.abs_diff(to_up) } else { u8::MAX };
    let (nearer, distance) = if to_left <= to_up { (left, to_left) } else { (up, to_up) };
    if distance <= to_corner { nearer } else { corner }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_predictor_is_the_formats() {
        for [left, up, corner, _] in (0..1u32 << 24).map(u32::to_le_bytes) {
            let guess = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest = [left, up, corner].into_iter().min_by_key(|&value| guess.abs_diff(value.into()));
            assert_eq!(Some(super::paeth(left, up, corner)), nearest);
        }
    }
}
