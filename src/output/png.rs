//! PNG, a few rows at a time.

use std::io::{self, Write};

use png::{ColorType, Compression, Encoder, Filter, SrgbRenderingIntent};

use super::image_file::{Feed, Picture};
use super::{AtomicFile, Developer};

/// Pixels that are developed while as many are compressed. Few enough to stay in cache.
const BATCH: usize = 1 << 16;
const CHUNK_BYTES: usize = 1 << 18;

pub(super) fn encode(file: &mut AtomicFile, picture: &Picture, feed: &mut Feed<'_>) -> io::Result<()> {
    let Picture { size, developer } = picture;
    let mut encoder = Encoder::new(file, size[0], size[1]);
    encoder.set_color(if developer.is_opaque() { ColorType::Rgb } else { ColorType::Rgba });
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    encoder.set_compression(Compression::Fast);
    encoder.set_filter(Filter::Paeth);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    if developer.is_opaque() {
        pump::<3>(developer, feed, &mut stream)
    } else {
        pump::<4>(developer, feed, &mut stream)
    }?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// Compression cannot be split, so it runs beside the developing of the next batch.
fn pump<const N: usize>(
    developer: &Developer,
    feed: &mut Feed<'_>,
    stream: &mut (impl Write + Send),
) -> io::Result<()> {
    let (mut ready, mut next) = (Vec::<[u8; N]>::new(), Vec::new());
    feed(&mut |pixels| {
        rayon::scope(|_| {
            pixels.chunks(BATCH).try_for_each(|batch| {
                next.resize(batch.len(), [0; N]);
                let (written, ()) =
                    rayon::join(|| stream.write_all(ready.as_flattened()), || developer.develop(batch, &mut next));
                std::mem::swap(&mut ready, &mut next);
                written
            })
        })
    })?;
    stream.write_all(ready.as_flattened())
}
