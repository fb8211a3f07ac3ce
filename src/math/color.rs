//! Linear colours, their presets and the sRGB curve.

use std::sync::LazyLock;

use glam::Vec3;

use crate::error::{Invalid, check};

/// A linear RGB colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
}

impl Color {
    /// No light.
    pub const BLACK: Self = Self::new(0.0, 0.0, 0.0);
    /// The `white` preset.
    pub const WHITE: Self = Self::new(1.0, 1.0, 1.0);
    /// The `warm` preset.
    pub const WARM: Self = Self::new(1.0, 0.9, 0.7);
    /// The `cool` preset.
    pub const COOL: Self = Self::new(0.8, 0.9, 1.0);
    /// The `red` preset.
    pub const RED: Self = Self::new(1.0, 0.3, 0.3);
    /// The `green` preset.
    pub const GREEN: Self = Self::new(0.3, 1.0, 0.4);
    /// The `blue` preset.
    pub const BLUE: Self = Self::new(0.3, 0.5, 1.0);

    /// The colours that a scene file may name besides CSS's, over which they take precedence.
    pub const PRESETS: [(&str, Self); 6] = [
        ("white", Self::WHITE),
        ("warm", Self::WARM),
        ("cool", Self::COOL),
        ("red", Self::RED),
        ("green", Self::GREEN),
        ("blue", Self::BLUE),
    ];

    /// From linear channels.
    pub const fn new(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b }
    }

    /// From the bytes of `#rrggbb`.
    pub fn from_srgb8(bytes: [u8; 3]) -> Self {
        bytes.map(|byte| linear_from_srgb(f32::from(byte) / 255.0)).into()
    }

    /// The nearest `#rrggbb` bytes.
    pub fn to_srgb8(self) -> [u8; 3] {
        self.to_array().map(|channel| (srgb_from_linear(channel) * 255.0).round() as u8)
    }

    /// Red, green and blue.
    pub const fn to_array(self) -> [f32; 3] {
        [self.r, self.g, self.b]
    }

    pub(crate) fn validate(self, key: &str) -> Result<(), Invalid> {
        self.to_array().into_iter().try_for_each(|channel| check::not_negative(key, channel))
    }
}

/// Each sRGB byte as a linear value.
pub(crate) static LINEAR_FROM_SRGB8: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Color::from_srgb8([byte as u8; 3]).r));

impl From<[f32; 3]> for Color {
    fn from([r, g, b]: [f32; 3]) -> Self {
        Self { r, g, b }
    }
}

impl From<Vec3> for Color {
    fn from(channels: Vec3) -> Self {
        channels.to_array().into()
    }
}

impl From<Color> for Vec3 {
    fn from(color: Color) -> Self {
        color.to_array().into()
    }
}

/// The luminance of a linear colour, with the weights of Rec. 709.
pub(crate) fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

pub(crate) fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
