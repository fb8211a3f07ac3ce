//! Environment maps.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::check;
use crate::error::{Error, InvalidData};

/// An environment map: the radiance from every direction, as an equirectangular image whose up is +Y.
///
/// The top edge is straight up. The middle of the image is towards −Z, and +X lies a quarter of the width to its right.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyMap {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) texels: Vec<Vec3>,
}

impl SkyMap {
    /// The most texels that a map may have.
    pub const MAX_TEXELS: u64 = 16_384 * 8_192;
    /// The greatest value of a channel: several times the sun's in physical units.
    pub const MAX_RADIANCE: f32 = 1e10;

    /// `texels` are linear RGB with the primaries of sRGB, row by row from the top. The map must be about twice as wide
    /// as it is tall.
    pub fn new(width: u32, height: u32, texels: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self, Error> {
        let refuse = |requirement| Err(InvalidData::Size { width, height, requirement }.into());
        if Self::is_too_large(width, height) {
            return refuse("a sky map may have at most 16384x8192 texels");
        }
        if !Self::is_equirectangular(width, height) {
            return refuse("a sky map must be about twice as wide as it is tall");
        }
        // Adding zero turns −0 into 0.
        let texels: Vec<Vec3> = texels.into_iter().map(|texel| texel.into() + 0.0).collect();
        check::length("texels", texels.len(), width as usize * height as usize)?;
        let is_radiance =
            |texel: &Vec3| texel.to_array().iter().all(|value| (0.0..=Self::MAX_RADIANCE).contains(value));
        check::each("texel", &texels, "from 0 to 1e10 in each channel", is_radiance)?;
        Ok(Self { width, height, texels })
    }

    pub(crate) fn is_too_large(width: u32, height: u32) -> bool {
        u64::from(width) * u64::from(height) > Self::MAX_TEXELS
    }

    pub(crate) fn is_equirectangular(width: u32, height: u32) -> bool {
        (1.5..=2.5).contains(&(f64::from(width) / f64::from(height)))
    }

    /// Texels across, at least 1.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Texels down, at least 1.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Linear RGB from 0 to [`SkyMap::MAX_RADIANCE`], row by row from the top.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }

    /// The unit direction of a point of the image, where (0, 0) is the top left corner and (1, 1) the bottom right.
    pub fn direction(uv: Vec2) -> Vec3 {
        let (sin_phi, cos_phi) = ((uv.x - 0.5) * TAU).sin_cos();
        let (sin_theta, cos_theta) = (uv.y * PI).sin_cos();
        Vec3::new(sin_theta * sin_phi, cos_theta, -sin_theta * cos_phi)
    }
}
