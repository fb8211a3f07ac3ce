//! TIFF, as journals ask for it: 8 bits a channel, compressed with LZW, and with its resolution.

use std::io::{self, Cursor, Write};

use tiff::TiffResult;
use tiff::encoder::colortype::{ColorType, RGB8, RGBA8};
use tiff::encoder::{Compression, Predictor, Rational, TiffEncoder};
use tiff::tags::{ResolutionUnit, Tag};

use super::encoder::{Feed, ImageHeader};
use crate::io::memory;

/// The format's number for an alpha that the colours are not multiplied by.
const STRAIGHT_ALPHA: u16 = 2;
/// A resolution is stored as a fraction with this denominator.
const DENOMINATOR: u32 = 1000;

pub(super) fn encode(mut writer: impl Write, header: &ImageHeader, feed: &mut Feed<'_>) -> io::Result<()> {
    let bytes = match header.developer.is_opaque() {
        true => compress::<RGB8>(header, &header.gather::<3>(feed)?),
        false => compress::<RGBA8>(header, &header.gather::<4>(feed)?),
    };
    writer.write_all(&bytes.map_err(io::Error::other)?)
}

/// The file begins with a place that is known only at its end, so it is put together in memory.
fn compress<C: ColorType<Inner = u8>>(header: &ImageHeader, pixels: &[u8]) -> TiffResult<Vec<u8>> {
    memory::claim(pixels.len() / 2, "the picture").map_err(io::Error::from)?;
    let mut file = Cursor::new(Vec::new());
    let mut encoder =
        TiffEncoder::new(&mut file)?.with_compression(Compression::Lzw).with_predictor(Predictor::Horizontal);
    let mut image = encoder.new_image::<C>(header.size[0], header.size[1])?;
    if !header.developer.is_opaque() {
        image.encoder().write_tag(Tag::ExtraSamples, STRAIGHT_ALPHA)?;
    }
    if let Some(dpi) = header.dpi {
        image.resolution(
            ResolutionUnit::Inch,
            Rational { n: (dpi * f64::from(DENOMINATOR)).round() as u32, d: DENOMINATOR },
        );
    }
    image.write_data(pixels)?;
    Ok(file.into_inner())
}
