//! PNG, a few rows at a time.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use png::text_metadata::ITXtChunk;
use png::{ColorType, Compression, Decoder, Encoder, Filter, SrgbRenderingIntent};

use super::image_file::{Feed, Picture};
use super::{AtomicFile, Developer, refusal};
use crate::scene::limits::EMBEDDED_BYTES;

/// Pixels that are developed while as many are compressed. Few enough to stay in cache.
const BATCH: usize = 1 << 16;
const CHUNK_BYTES: usize = 1 << 18;
/// The name of the text chunk that holds the scene.
const KEYWORD: &str = "raylume:scene";
/// Settings up to this size are not compressed, so that any tool shows them.
const PLAIN_BYTES: usize = 1 << 14;

pub(super) fn encode(file: &mut AtomicFile, picture: &Picture, feed: &mut Feed<'_>) -> io::Result<()> {
    let Picture { size, developer, settings } = picture;
    let mut encoder = Encoder::new(file, size[0], size[1]);
    encoder.set_color(if developer.is_opaque() { ColorType::Rgb } else { ColorType::Rgba });
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    encoder.set_compression(Compression::Fast);
    encoder.set_filter(Filter::Paeth);
    let mut writer = encoder.write_header()?;
    if let Some(settings) = settings {
        let mut chunk = ITXtChunk::new(KEYWORD, settings);
        chunk.compressed = settings.len() > PLAIN_BYTES;
        writer.write_text_chunk(&chunk)?;
    }
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    if developer.is_opaque() {
        pump::<3>(developer, feed, &mut stream)
    } else {
        pump::<4>(developer, feed, &mut stream)
    }?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// The settings that a PNG carries, if it does.
pub(crate) fn read_settings(path: &Path) -> io::Result<Option<String>> {
    let broken = |error| refusal(format!("it is not a sound PNG file: {error}"));
    let reader = Decoder::new(BufReader::new(File::open(path)?)).read_info().map_err(broken)?;
    let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD).cloned();
    let text = chunk.map(|mut chunk| chunk.decompress_text_with_limit(EMBEDDED_BYTES).and_then(|()| chunk.get_text()));
    text.transpose().map_err(broken)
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
