//! JPEG and WebP. Their encoders take a whole picture, so it is gathered as 8-bit pixels.

use std::io::{self, BufWriter, Write};

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::encoder::{Feed, ImageHeader};
use crate::io::refusal;

/// High enough to leave no ringing around text and outlines.
const JPEG_QUALITY: u8 = 92;
/// The format's own limit.
const WEBP_SIDE: u32 = 16_383;

pub(super) fn encode_jpeg(writer: impl Write, header: &ImageHeader, feed: &mut Feed<'_>) -> io::Result<()> {
    if !header.developer.is_opaque() {
        return Err(refusal("JPEG has no alpha; write a transparent picture as .png or .webp"));
    }
    let mut buffered = BufWriter::new(writer);
    let mut encoder = JpegEncoder::new_with_quality(&mut buffered, JPEG_QUALITY);
    if let Some(dpi) = header.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi.round() as u16));
    }
    gather::<3>(encoder, header, feed)?;
    buffered.flush()
}

/// Encodes without loss.
pub(super) fn encode_webp(writer: impl Write, header: &ImageHeader, feed: &mut Feed<'_>) -> io::Result<()> {
    if header.size.iter().any(|&side| side > WEBP_SIDE) {
        return Err(refusal(format!("a WebP picture has at most {WEBP_SIDE} pixels a side; write a .png")));
    }
    let encoder = WebPEncoder::new_lossless(writer);
    if header.developer.is_opaque() { gather::<3>(encoder, header, feed) } else { gather::<4>(encoder, header, feed) }
}

fn gather<const N: usize>(encoder: impl ImageEncoder, header: &ImageHeader, feed: &mut Feed<'_>) -> io::Result<()> {
    let [width, height] = header.size;
    let color = if N == 3 { ExtendedColorType::Rgb8 } else { ExtendedColorType::Rgba8 };
    encoder.write_image(&header.gather::<N>(feed)?, width, height, color).map_err(io::Error::other)
}
