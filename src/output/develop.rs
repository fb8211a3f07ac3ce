//! From linear, premultiplied pixels to what a display shows: exposure, tone map, background and the sRGB curve.

use std::sync::LazyLock;

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::Scene;
use crate::scene::{Tonemap, linear_from_srgb};

/// Pixels that one thread develops at a time.
const BATCH: usize = 1 << 13;

/// Turns a film's pixels into 8-bit sRGB with straight alpha, as a scene asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Developer {
    gain: f32,
    tonemap: Tonemap,
    /// None keeps the alpha.
    background: Option<Vec3A>,
}

impl Developer {
    /// Takes the scene's exposure, tone map and background. `transparent` wins over a background.
    pub fn new(scene: &Scene) -> Self {
        let background = Vec3::from(scene.sky.background.unwrap_or_default()).into();
        Self {
            gain: scene.render.exposure.exp2(),
            tonemap: scene.render.tonemap,
            background: (!scene.render.transparent).then_some(background),
        }
    }

    /// Whether every pixel comes out with an alpha of 255.
    pub fn is_opaque(&self) -> bool {
        self.background.is_some()
    }

    /// Develops `pixels` into `out`, on the current thread pool. `N` is 4 for RGBA or 3 for RGB.
    pub fn develop<const N: usize>(&self, pixels: &[[f32; 4]], out: &mut [[u8; N]]) {
        const { assert!(N <= 4) };
        let curve = &*SRGB;
        out.par_chunks_mut(BATCH).zip(pixels.par_chunks(BATCH)).for_each(|(out, pixels)| {
            for (out, pixel) in out.iter_mut().zip(pixels) {
                let (color, alpha) = self.display_linear(*pixel);
                let [r, g, b] = curve.encode(color);
                let rgba = [r, g, b, (alpha * 255.0 + 0.5) as u8];
                *out = std::array::from_fn(|channel| rgba[channel]);
            }
        });
    }

    /// Exposure alone, still linear and premultiplied.
    pub(super) fn expose(&self, [r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
        [r * self.gain, g * self.gain, b * self.gain, alpha]
    }

    /// The straight colour and its alpha.
    #[inline(always)]
    fn display_linear(&self, pixel: [f32; 4]) -> (Vec3A, f32) {
        let color = Vec3A::from_vec4(Vec4::from(pixel)) * self.gain;
        let coverage = pixel[3].max(0.0);
        if coverage >= 1.0 {
            return (self.tonemapped(color), 1.0);
        }
        // A highlight on clear glass has light but next to no alpha, and would be cut off by the division.
        let alpha = coverage.max(color.max_element()).min(1.0);
        let straight = if alpha > 0.0 { self.tonemapped(color / alpha) } else { Vec3A::ZERO };
        match self.background {
            Some(background) => (straight * alpha + background * (1.0 - coverage), 1.0),
            None => (straight, alpha),
        }
    }

    #[inline(always)]
    fn tonemapped(&self, color: Vec3A) -> Vec3A {
        match self.tonemap {
            Tonemap::None => color,
            Tonemap::Neutral => neutral(color),
        }
    }
}

/// Khronos PBR Neutral: mid tones keep their colour, and only highlights are compressed and paled.
#[inline(always)]
fn neutral(color: Vec3A) -> Vec3A {
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    const DESATURATION: f32 = 0.15;
    let least = color.min_element().min(2.0 * FRESNEL);
    let color = color - (least - least * least / (4.0 * FRESNEL));
    let peak = color.max_element();
    if peak <= KNEE {
        return color;
    }
    let new_peak = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    let kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    color * (kept * new_peak / peak) + new_peak * (1.0 - kept)
}

static SRGB: LazyLock<SrgbCurve> = LazyLock::new(SrgbCurve::new);

/// The sRGB curve, rounded exactly, by two look-ups. No bucket is wide enough to span more than two levels.
struct SrgbCurve {
    /// The level at each bucket's lower end.
    levels: [u8; Self::BUCKETS],
    /// The linear value at which each level gives way to the next.
    ends: [f32; 256],
}

impl SrgbCurve {
    const BUCKETS: usize = 4096;
    /// Adding this to a number from 0 to 1 leaves it in the float's lowest bits, in 4096ths.
    const SHIFT: f32 = 2048.0;

    fn new() -> Self {
        let ends: [f32; 256] = std::array::from_fn(|level| linear_from_srgb((level as f32 + 0.5) / 255.0));
        let lower_end = |bucket: usize| (bucket as f32 - 0.5) / Self::BUCKETS as f32;
        let levels = std::array::from_fn(|bucket| ends.partition_point(|end| *end <= lower_end(bucket)) as u8);
        Self { levels, ends }
    }

    #[inline(always)]
    fn encode(&self, color: Vec3A) -> [u8; 3] {
        let color = color.max(Vec3A::ZERO).min(Vec3A::splat(1.0 - 1.0 / Self::BUCKETS as f32));
        let (linear, shifted) = (color.to_array(), (color + Self::SHIFT).to_array());
        std::array::from_fn(|channel| {
            let level = self.levels[shifted[channel].to_bits() as usize % Self::BUCKETS];
            level + u8::from(linear[channel] >= self.ends[usize::from(level)])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_rounds_as_the_curve_does() {
        for step in 0..=200_000 {
            let linear = step as f32 / 200_000.0;
            let wide = f64::from(linear);
            let exact = 255.0 * if wide <= 0.003_130_8 { 12.92 * wide } else { 1.055 * wide.powf(1.0 / 2.4) - 0.055 };
            let level = SRGB.encode(Vec3A::splat(linear))[0];
            assert!((f64::from(level) - exact).abs() < 0.5001, "{linear} gave {level}, not {exact}");
        }
        assert_eq!(SRGB.encode(Vec3A::new(f32::NAN, -1.0, f32::INFINITY)), [0, 0, 255]);
    }
}
