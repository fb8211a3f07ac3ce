//! Images for textures.

use super::check;
use crate::error::{Error, InvalidData};

/// An RGBA image of 8 bits a channel. The texture slot that reads it says whether it is sRGB or linear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) texels: Vec<[u8; 4]>,
}

impl Image {
    /// The most texels along either side.
    pub const MAX_SIDE: u32 = 16_384;

    /// `texels` are RGBA with straight alpha, row by row from the top.
    pub fn new(width: u32, height: u32, texels: Vec<[u8; 4]>) -> Result<Self, Error> {
        if ![width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(InvalidData::Size { width, height, requirement: "each side must be from 1 to 16384" }.into());
        }
        check::length("texels", texels.len(), width as usize * height as usize)?;
        Ok(Self { width, height, texels })
    }

    /// Texels across, at least 1.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Texels down, at least 1.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// RGBA with straight alpha, row by row from the top.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.texels
    }
}
