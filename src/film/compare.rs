//! Whether two renders are the same picture.

use std::fmt;

use crate::math::LINEAR_FROM_SRGB8;

/// The blocks along each side of a picture with noise.
const BLOCKS: usize = 4;
const STANDARD_ERRORS: f64 = 4.0;
/// Below this, one level of 255 is a large share of the light, so a darker pixel counts as this bright.
const LEAST_LIGHT: f64 = 0.01;

/// How far two 8-bit RGBA pictures are apart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The share of pixels whose channels are all within [`Difference::CLOSE`] levels.
    pub close_share: f64,
    /// The mean difference of a colour channel, in levels of 255.
    pub mean: f64,
    /// The largest difference in any channel.
    pub largest: u8,
    /// For pictures with noise, the largest share by which their light differs beyond that noise.
    pub bias: Option<f64>,
}

impl Difference {
    /// The levels by which a pixel may differ and still be close.
    pub const CLOSE: u8 = 2;
    /// The share of pixels that must be close. The rest allows for rays that graze an edge.
    pub const LEAST_CLOSE_SHARE: f64 = 0.995;
    /// The mean difference must be below this.
    pub const MEAN_LIMIT: f64 = 0.25;

    /// The bias must be below this.
    pub const BIAS_LIMIT: f64 = 0.01;

    /// Compares two pictures with noise, whose rows have `width` pixels, by their light and not pixel by pixel.
    ///
    /// Each channel's mean is taken over the whole picture, and over each of 4×4 blocks. The bias is the most that any
    /// of those differs by, less four standard errors of its pixels' differences.
    pub fn within_noise(first: &[u8], second: &[u8], width: u32) -> Self {
        let pixels = || first.as_chunks::<4>().0.iter().zip(second.as_chunks::<4>().0);
        let width = (width as usize).max(1);
        let height = pixels().len().div_ceil(width);
        let mut blocks = [[ChannelSums::default(); 4]; BLOCKS * BLOCKS];
        let mut whole = [ChannelSums::default(); 4];
        for (index, (first, second)) in pixels().enumerate() {
            let block = &mut blocks[index / width * BLOCKS / height * BLOCKS + index % width * BLOCKS / width];
            for (channel, (first, second)) in premultiplied(first).into_iter().zip(premultiplied(second)).enumerate() {
                block[channel].add(first, second);
                whole[channel].add(first, second);
            }
        }
        let bias = blocks.as_flattened().iter().chain(&whole).map(ChannelSums::bias).fold(0.0, f64::max);
        Self { bias: (first.len() == second.len()).then_some(bias), ..Self::between(first, second) }
    }

    /// Compares two pictures. If their sizes differ, they are as far apart as can be.
    pub fn between(first: &[u8], second: &[u8]) -> Self {
        if first.len() != second.len() {
            return Self { close_share: 0.0, mean: 255.0, largest: 255, bias: None };
        }
        let mut far = 0u64;
        let mut sum = 0u64;
        let mut largest = 0;
        for (first, second) in first.as_chunks::<4>().0.iter().zip(second.as_chunks::<4>().0) {
            let [r, g, b, a] = std::array::from_fn(|channel| first[channel].abs_diff(second[channel]));
            let worst = r.max(g).max(b).max(a);
            far += u64::from(worst > Self::CLOSE);
            sum += u64::from(r) + u64::from(g) + u64::from(b);
            largest = largest.max(worst);
        }
        let pixels = (first.len() / 4).max(1) as f64;
        Self { close_share: 1.0 - far as f64 / pixels, mean: sum as f64 / (3.0 * pixels), largest, bias: None }
    }

    /// Whether the pictures count as the same.
    pub fn agrees(&self) -> bool {
        match self.bias {
            Some(bias) => bias < Self::BIAS_LIMIT,
            None => self.close_share >= Self::LEAST_CLOSE_SHARE && self.mean < Self::MEAN_LIMIT,
        }
    }
}

fn premultiplied(&[red, green, blue, alpha]: &[u8; 4]) -> [f64; 4] {
    let [red, green, blue] = [red, green, blue].map(|byte| f64::from(LINEAR_FROM_SRGB8[usize::from(byte)]));
    [red, green, blue, 1.0].map(|value| value * f64::from(alpha) / 255.0)
}

/// One channel of a region of both pictures.
#[derive(Clone, Copy, Default)]
struct ChannelSums {
    count: f64,
    light: f64,
    difference: f64,
    squared_difference: f64,
}

impl ChannelSums {
    fn add(&mut self, first: f64, second: f64) {
        self.count += 1.0;
        self.light += first.max(LEAST_LIGHT);
        self.difference += first - second;
        self.squared_difference += (first - second).powi(2);
    }

    fn bias(&self) -> f64 {
        let variance = self.squared_difference - self.difference.powi(2) / self.count.max(1.0);
        (self.difference.abs() - STANDARD_ERRORS * variance.max(0.0).sqrt()) / self.light.max(LEAST_LIGHT)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let close = Self::CLOSE;
        let percent = self.close_share * 100.0;
        write!(
            out,
            "{percent:.3}% of pixels within {close}/255, mean {:.4}/255, largest {}/255",
            self.mean, self.largest
        )?;
        self.bias.map_or(Ok(()), |bias| write!(out, ", bias beyond noise {:.2}%", bias * 100.0))
    }
}
