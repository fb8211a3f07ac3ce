//! The highlight of a light that has a size, in closed form.
//!
//! Over slopes, GGX is the kernel of a form factor, so its mean over a disk is known exactly (as for two parallel
//! disks). Each light is taken to be the disk of its solid angle, with directions scaled so that the edges agree.

use std::f32::consts::PI;

use super::ggx::{Ggx, MIN_ALPHA};
use crate::cpu::math::*;
use crate::cpu::shading::lights::LightExtent;

/// The mean of `D` over a light, over its value for `direction`. It is 1 without an extent.
#[inline(always)]
pub fn size_gain<S: Simd>(ggx: &Ggx<S>, direction: Vector<S>, extent: Option<&LightExtent<S>>) -> Float<S> {
    let Some(extent) = extent else { return splat(ggx.alpha.simd, 1.0) };
    let half = (direction + ggx.to_eye).normalize();
    let alpha = ggx.alpha.max(MIN_ALPHA);
    let alpha_squared = match &ggx.anisotropy {
        Some(anisotropy) => alpha * anisotropy.alpha.max(MIN_ALPHA),
        None => alpha * alpha,
    };
    // This is one more than the square of the facet's slope, in the space where alpha is 1.
    let point = (ggx.distribution(half) * alpha_squared * PI).sqrt().recip();

    // Versines are measured in widths of the lobe.
    let cos = half.dot(ggx.to_eye).max(ggx.cos_eye - alpha).min(ggx.cos_eye + alpha).max(1e-4);
    let per_width = (-alpha_squared + 1.0).max(0.0) / (alpha_squared * cos * 2.0);
    let mirrored = ggx.normal.mul_add(ggx.cos_eye * 2.0, -ggx.to_eye);
    let size = extent.versine * per_width;
    let edge = extent.versine_to_edge(mirrored) * per_width;
    let offset = (mirrored - extent.center).length_squared() * 0.5 * per_width;

    // The light's outline counts where the lobe is narrow and near it. Elsewhere the lobe's own shape does.
    let beyond = (offset - edge).max(0.0);
    let blur = beyond * beyond / offset.max(1e-12) + 1.0;
    let inverse = (edge + blur).recip();
    let by_outline = (offset * inverse).mul_add(size + blur, -size + 1.0);
    let outside = ((point - size.min(edge)) * blur + by_outline * edge) * inverse;
    let root = outside.mul_add(outside, size * 4.0).sqrt();
    let sum = outside.simd_gt(0.0).select(root + outside, size * 4.0 / (root - outside));
    point * point * 2.0 / (root * sum).max(1e-12)
}
