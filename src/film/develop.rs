//! The display transform: exposure, tone map, background and the sRGB curve.
//!
//! Its twin is `shaders/display/develop.wgsl`; change both together.

use std::sync::LazyLock;

use glam::{Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::math::linear_from_srgb;
use crate::scene::{Scene, Tonemap};

/// Pixels that one thread develops at a time.
const BATCH: usize = 1 << 13;

/// Turns a film's pixels into 8-bit sRGB with straight alpha, as a scene asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Developer {
    pub(crate) gain: f32,
    pub(crate) tonemap: Tonemap,
    /// None keeps the alpha.
    pub(crate) background: Option<Vec3A>,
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
        let batches = out.par_chunks_mut(BATCH).zip(pixels.par_chunks(BATCH));
        // A loop for each tone map keeps the choice out of it.
        batches.for_each(|(out, pixels)| match self.tonemap {
            Tonemap::None => self.develop_batch(curve, pixels, out, |color| color),
            Tonemap::Neutral => self.develop_batch(curve, pixels, out, neutral),
        });
    }

    fn develop_batch<const N: usize>(
        self,
        curve: &SrgbCurve,
        pixels: &[[f32; 4]],
        out: &mut [[u8; N]],
        tonemap: impl Fn(Vec3A) -> Vec3A,
    ) {
        for (out, pixel) in out.iter_mut().zip(pixels) {
            let (color, alpha) = self.display_linear(*pixel, &tonemap);
            let [r, g, b] = curve.encode(color);
            out.copy_from_slice(&[r, g, b, alpha][..N]);
        }
    }

    /// Exposure alone, still linear and premultiplied.
    pub(crate) fn expose(&self, [r, g, b, alpha]: [f32; 4]) -> [f32; 4] {
        [r * self.gain, g * self.gain, b * self.gain, alpha]
    }

    /// The straight colour and its alpha.
    #[inline(always)]
    fn display_linear(&self, pixel: [f32; 4], tonemap: impl Fn(Vec3A) -> Vec3A) -> (Vec3A, u8) {
        let color = Vec3A::from_vec4(Vec4::from(pixel)) * self.gain;
        if pixel[3] >= 1.0 {
            return (tonemap(color), u8::MAX);
        }
        // A highlight on clear glass has light but next to no alpha, and would be cut off by the division.
        let coverage = pixel[3].max(0.0);
        let alpha = coverage.max(color.max_element()).min(1.0);
        let straight = if alpha > 0.0 { tonemap(color / alpha) } else { Vec3A::ZERO };
        match self.background {
            Some(background) => (straight * alpha + background * (1.0 - coverage), u8::MAX),
            None => (straight, (alpha * 255.0 + 0.5) as u8),
        }
    }
}

/// Khronos PBR Neutral: mid tones keep their colour, and only highlights are compressed and desaturated.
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

/// The sRGB curve, rounded exactly, by one look-up.
///
/// A float's upper 16 bits pick a bucket, and none spans more than two levels. Adding its entry to the float's bits
/// leaves the lower level in their place, and carries into it from the value at which the next level begins.
struct SrgbCurve([u32; Self::BUCKETS]);

impl SrgbCurve {
    const BUCKETS: usize = 2048;
    /// Still level 0. From here to 1, no two buckets share a place.
    const LEAST: f32 = 1.0 / 8192.0;

    fn new() -> Self {
        let ends: [u32; 255] = std::array::from_fn(|level| linear_from_srgb((level as f32 + 0.5) / 255.0).to_bits());
        let mut entries = [0; Self::BUCKETS];
        for start in (Self::LEAST.to_bits()..=1f32.to_bits()).step_by(1 << 16) {
            let level = ends.partition_point(|&end| end <= start);
            let carry = ends.get(level).map_or(0, |end| (start + (1 << 16)).saturating_sub(*end));
            entries[Self::bucket(start)] = (((level as u32) << 16) + carry).wrapping_sub(start);
        }
        Self(entries)
    }

    #[inline(always)]
    fn bucket(bits: u32) -> usize {
        (bits >> 16) as usize % Self::BUCKETS
    }

    #[inline(always)]
    fn encode(&self, color: Vec3A) -> [u8; 3] {
        let least = Vec3A::splat(Self::LEAST);
        let color = Vec3A::select(color.cmpgt(least), color, least).min(Vec3A::ONE);
        let level = |value: f32| (self.0[Self::bucket(value.to_bits())].wrapping_add(value.to_bits()) >> 16) as u8;
        [level(color.x), level(color.y), level(color.z)]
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
