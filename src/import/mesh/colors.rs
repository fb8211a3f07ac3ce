//! The sRGB colours of vertices and faces, whose range a file does not state.

use glam::Vec4;
use rayon::prelude::*;

use super::BATCH;
use crate::math::LINEAR_FROM_SRGB8;

/// How a file stores a channel. It says little of the range: scanners put 0 to 255 in floats and in 16 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChannelType {
    /// Integers of one byte, which run to 255.
    Byte,
    /// Wider integers, which run to 255 or 65,535.
    Integer,
    /// Numbers that run to 1, 255 or 65,535.
    Real,
}

/// Turns a file's values into opaque, linear colours. One range is chosen for them all.
pub(super) fn decode(colors: &mut [Vec4], channel_type: ChannelType) {
    let to_byte = 255.0 / white(colors, channel_type);
    colors.par_iter_mut().with_min_len(BATCH).for_each(|color| {
        let [r, g, b, _] = (*color * to_byte + 0.5).to_array().map(|channel| channel as u8);
        *color = linear_from_texel([r, g, b, u8::MAX]);
    });
}

/// The value of a full channel. The values vote, since filtered colours overshoot their range here and there.
fn white(colors: &[Vec4], channel_type: ChannelType) -> f32 {
    // A text file may declare bytes and hold fractions.
    if channel_type == ChannelType::Byte
        && !colors.iter().take(BATCH).any(|color| (color.cmpgt(Vec4::ZERO) & color.cmplt(Vec4::ONE)).any())
    {
        return 255.0;
    }
    // These count the channels that are above 0, at least 1, at least 2, and past twice 255.
    let tally = |batch: &[Vec4]| {
        [f32::MIN_POSITIVE, 1.0, 2.0, 512.0].map(|level| {
            batch.iter().map(|color| (color.cmpge(Vec4::splat(level)).bitmask() & 7).count_ones() as usize).sum()
        })
    };
    let add = |a: [usize; 4], b: [usize; 4]| std::array::from_fn(|place| a[place] + b[place]);
    let [lit, from_one, from_two, past_byte] = colors.par_chunks(BATCH).map(tally).reduce(|| [0; 4], add);
    let fractions = lit - from_one;
    if past_byte > lit / 100 {
        65_535.0
    } else if channel_type == ChannelType::Integer || from_two > fractions {
        255.0
    } else {
        1.0
    }
}

/// Decodes sRGB colour and linear alpha.
pub(super) fn linear_from_texel(texel: [u8; 4]) -> Vec4 {
    let [r, g, b, _] = texel.map(|byte| LINEAR_FROM_SRGB8[usize::from(byte)]);
    Vec4::new(r, g, b, f32::from(texel[3]) / 255.0)
}
