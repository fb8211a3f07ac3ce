//! Radiance HDR maps. The image crate decodes the texels, but applies none of the header's lines.

use std::io::{BufRead, Read};

use glam::{DVec2, Mat3, Vec3};
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use super::color_space::Chromaticities;
use super::malformed;
use crate::data::SkyMap;
use crate::error::SkyError;

/// A program's name follows, which is mostly `RADIANCE` or `RGBE`.
pub(super) const SIGNATURE: &[u8] = b"#?";
const MOST_HEADER_BYTES: u64 = 1 << 20;
/// Radiance's lumens to the watt. Its XYZ files hold luminance where its RGB files hold radiance.
const WHITE_EFFICACY: f32 = 179.0;

/// The map, and the matrix that makes it sRGB radiance.
pub(super) fn read(mut data: impl BufRead, file_bytes: u64) -> Result<(SkyMap, Mat3), SkyError> {
    let mut lines = data.by_ref().take(MOST_HEADER_BYTES).split(b'\n');
    let mut next_line = || -> Result<String, SkyError> {
        let line = lines.next().ok_or_else(|| malformed("its header does not end"))??;
        Ok(String::from_utf8_lossy(&line).trim_end().to_owned())
    };
    let mut header = RadianceHeader { gain: Vec3::ONE, chromaticities: None, is_xyz: false };
    loop {
        match next_line()?.as_str() {
            "" => break,
            line => header.add(line)?,
        }
    }
    let Resolution { width, height, is_bottom_up, is_right_to_left } = Resolution::parse(&next_line()?)?;

    let mut map = SkyMap::black(width, height, file_bytes)?;
    let plain_header = format!("#?RADIANCE\n\n-Y {height} +X {width}\n");
    let decoder = HdrDecoder::new(plain_header.as_bytes().chain(data)).map_err(malformed)?;
    decoder.read_image(bytemuck::cast_slice_mut(&mut map.texels)).map_err(malformed)?;
    // Reversing all the texels turns both axes.
    if is_bottom_up {
        map.texels.reverse();
    }
    if is_bottom_up != is_right_to_left {
        map.texels.chunks_mut(width as usize).for_each(<[Vec3]>::reverse);
    }
    Ok((map, header.srgb_from_file()))
}

struct RadianceHeader {
    /// What the true radiance was multiplied by.
    gain: Vec3,
    chromaticities: Option<Chromaticities>,
    is_xyz: bool,
}

impl RadianceHeader {
    /// An indented line is history that the file inherits from its sources, and matches no name here.
    fn add(&mut self, line: &str) -> Result<(), SkyError> {
        let Some((name, value)) = line.split_once('=') else { return Ok(()) };
        let numbers: Result<Vec<f32>, _> = value.split_whitespace().map(str::parse).collect();
        // Some programs write 0 for an exposure that they do not know.
        let known = |gain: f32| if gain > 0.0 && gain.is_finite() { gain } else { 1.0 };
        match (name.trim_end(), numbers.as_deref()) {
            ("EXPOSURE", Ok(&[gain])) => self.gain *= known(gain),
            ("COLORCORR", Ok(&[r, g, b])) => self.gain *= Vec3::new(r, g, b).map(known),
            ("PRIMARIES", Ok(numbers)) if numbers.len() == 8 => {
                let point = |index: usize| DVec2::new(numbers[2 * index].into(), numbers[2 * index + 1].into());
                self.chromaticities = Some(Chromaticities { primaries: [0, 1, 2].map(point), white: point(3) });
            }
            ("FORMAT", _) if value.trim() == "32-bit_rle_rgbe" => self.is_xyz = false,
            ("FORMAT", _) if value.trim() == "32-bit_rle_xyze" => self.is_xyz = true,
            ("EXPOSURE" | "COLORCORR" | "PRIMARIES" | "FORMAT", _) => return Err(unsound(line)),
            _ => {}
        }
        Ok(())
    }

    fn srgb_from_file(&self) -> Mat3 {
        let srgb_from_rgb = match self.chromaticities {
            _ if self.is_xyz => Chromaticities::XYZ.srgb_from_rgb() / WHITE_EFFICACY,
            Some(chromaticities) => chromaticities.srgb_from_rgb(),
            None => Mat3::IDENTITY,
        };
        srgb_from_rgb * Mat3::from_diagonal(self.gain.recip())
    }
}

/// The line after the header, which is mostly `-Y height +X width`.
struct Resolution {
    width: u32,
    height: u32,
    is_bottom_up: bool,
    is_right_to_left: bool,
}

impl Resolution {
    fn parse(line: &str) -> Result<Self, SkyError> {
        let [y @ ("-Y" | "+Y"), height, x @ ("+X" | "-X"), width] = Vec::from_iter(line.split_whitespace())[..] else {
            return Err(unsound(line));
        };
        let (Ok(width), Ok(height)) = (width.parse(), height.parse()) else { return Err(unsound(line)) };
        Ok(Self { width, height, is_bottom_up: y == "+Y", is_right_to_left: x == "-X" })
    }
}

fn unsound(line: &str) -> SkyError {
    malformed(format!("its header's line {:?} is not understood", String::from_iter(line.chars().take(60))))
}
