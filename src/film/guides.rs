//! The channels that a denoised picture gathers beside its colour.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Only a picture's first samples trace guides, which converge much sooner than its light.
pub const GUIDED_SAMPLES: u32 = 32;

/// What the denoiser knows of a pixel beside its colour. `integrator/guides` says what each guide holds.
///
/// Every field is a mean over all the pixel's samples, so that it accumulates as colour does. A sample that traces no
/// guides counts as 0 in them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Guides {
    pub albedo: Vec3,
    pub depth: f32,
    pub normal: Vec3,
    /// Of each sample's brightness: the mean of its colour over a mid-grey background.
    pub mean_square: f32,
}
