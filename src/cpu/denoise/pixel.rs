//! From a traced pixel to what the passes read, and from their result back to a pixel.

use glam::{Vec3, Vec4};

use super::rows::*;
use crate::film::Guides;
use crate::film::denoiser::Denoising;

/// Added to the albedo, so that the colour of a black surface can be divided by it.
const ALBEDO_FLOOR: f32 = 0.008;
/// Differences among signals below this matter little.
pub const TONE_FLOOR: f32 = 1.0 / 64.0;
/// Weighted sums of such values stay finite.
const LARGEST: f32 = 1e15;
/// Filtered alphas are stretched from here on, so that next to a clear pixel an opaque one stays opaque.
const NEARLY_OPAQUE: f32 = 0.98;

/// One pixel that is not a number must not spoil all those around it.
fn finite(value: Vec4) -> Vec4 {
    Vec4::select(value.is_finite_mask(), value, Vec4::ZERO).clamp(Vec4::splat(-LARGEST), Vec4::splat(LARGEST))
}

pub fn prepare(
    settings: &Denoising,
    pixels: &[[f32; 4]],
    guides: &[Guides],
    fixed: &mut FixedRow,
    state: &mut StateRow,
) {
    for (x, (&pixel, guides)) in pixels.iter().zip(guides).enumerate() {
        let pixel = finite(pixel.into()).max(Vec4::ZERO);
        let [albedo_and_depth, normal_and_square] =
            bytemuck::cast::<_, [[f32; 4]; 2]>(*guides).map(Vec4::from).map(finite);
        let albedo = (albedo_and_depth.truncate() * settings.guide_scale).max(Vec3::ZERO) + ALBEDO_FLOOR;
        let root_albedo = albedo.map(f32::sqrt);
        let geometry = normal_and_square.with_w(albedo_and_depth.w) * settings.guide_scale;

        let color = (pixel.truncate() * settings.gain / albedo).min(Vec3::splat(LARGEST));
        let signal = color.extend(pixel.w).to_array();
        let tone = (color + TONE_FLOOR).map(f32::log2).extend(2.0 * pixel.w);

        // The variance of the pixel's mean, relative to its brightness.
        let brightness = pixel.truncate().element_sum() / 3.0 + 0.5 * (1.0 - pixel.w);
        let variance = (normal_and_square.w - brightness * brightness).max(0.0) * settings.variance_scale;
        let scale = brightness + albedo.element_sum() / 3.0 * TONE_FLOOR / settings.gain;
        let variance = (variance / (scale * scale).max(1e-30)).min(1.0) + settings.least_variance;

        fixed.set(ROOT_ALBEDO, x, root_albedo.to_array());
        fixed.set(GEOMETRY, x, geometry.to_array());
        fixed.set(NOISY, x, signal);
        fixed.set(NOISY_TONE, x, [tone.truncate().element_sum() - tone.w]);
        fixed.set(INVERSE_NOISE, x, [0.125 / variance.sqrt()]);
        state.set(SIGNAL, x, signal);
        state.set(TONE, x, tone.to_array());
        let noise = variance.log2() / 8.0 + 1.0;
        state.set(MEMORIES, x, [noise, settings.sample_input, root_albedo.element_sum() / 3.0, 0.0]);
        state.set(MEMORIES + 4, x, geometry.to_array());
    }
    fixed.fill_margins();
    state.fill_margins();
}

pub fn finish(settings: &Denoising, fixed: &FixedRow, state: &StateRow, out: &mut [[f32; 4]]) {
    for (x, out) in out.iter_mut().enumerate() {
        let noisy = Vec4::from_array(fixed.get(NOISY, x));
        let filtered = Vec4::from_array(state.get(SIGNAL, x));
        let filtered = filtered.with_w(filtered.w.max(2.0 * filtered.w - NEARLY_OPAQUE).min(1.0));
        // Where no ray met anything, a clear pixel stays clear.
        let is_empty = noisy.w == 0.0 && fixed.get(GEOMETRY, x) == [0.0; 3];
        let signal = noisy.lerp(filtered, if is_empty { 0.0 } else { settings.strength });
        let root_albedo = Vec3::from_array(fixed.get(ROOT_ALBEDO, x));
        *out = (signal * (root_albedo * root_albedo / settings.gain).extend(1.0)).to_array();
    }
}
