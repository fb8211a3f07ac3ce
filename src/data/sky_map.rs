//! Environment maps.

use glam::Vec3;

/// The radiance from every direction, as an equirectangular image in a frame whose up is +Y.
///
/// The top edge is straight up. The middle of the image is towards −Z, and +X lies a quarter of the width to its right.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyMap {
    /// At least 1.
    pub width: u32,
    /// At least 1.
    pub height: u32,
    /// Linear RGB with the primaries of sRGB, from 0 to [`SkyMap::MAX_RADIANCE`], row by row from the top.
    pub texels: Vec<Vec3>,
}
