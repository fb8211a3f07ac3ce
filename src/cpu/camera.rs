//! Generates camera rays: a pinhole, thin-lens or orthographic camera, with clipping planes.

use super::math::*;
use super::sampling::{LENS_DIMENSION, PIXEL_DIMENSION, Sampler};
use super::types::Rays;
use crate::pack::layout::Uniforms;

#[inline(always)]
pub fn camera_ray<S: Simd>(uniforms: &Uniforms, x: Uint<S>, y: Uint<S>, sampler: &Sampler<S>) -> Rays<S> {
    let simd = x.simd;
    let (within_x, within_y) =
        if uniforms.jitter != 0 { sampler.sample_2d(PIXEL_DIMENSION) } else { (splat(simd, 0.5), splat(simd, 0.5)) };
    let across = (float(x) - uniforms.width as f32 * 0.5 + within_x) * uniforms.pixel_size;
    let downward = (float(y) - uniforms.height as f32 * 0.5 + within_y) * uniforms.pixel_size;

    let mut origin = Vector::splat(simd, uniforms.eye);
    let mut direction = Vector::splat(simd, uniforms.forward);
    if uniforms.orthographic != 0 {
        origin += in_picture_plane(uniforms, across, downward);
    } else {
        direction += in_picture_plane(uniforms, across, downward);
    }
    if uniforms.aperture > 0.0 {
        let (lens_x, lens_y) = sampler.disk(LENS_DIMENSION, 1).next_point();
        let lens = in_picture_plane(uniforms, lens_x, lens_y) * uniforms.aperture;
        origin += lens;
        direction = direction - lens * uniforms.focus_distance.recip();
    }
    if uniforms.near > 0.0 {
        // The direction still advances one unit along the camera's axis.
        origin += direction * uniforms.near;
    }
    Rays { origin, direction: direction.normalize() }
}

#[inline(always)]
pub fn is_beyond_far_plane<S: Simd>(uniforms: &Uniforms, rays: &Rays<S>, distance: Float<S>) -> Mask<S> {
    (rays.direction.mul_add(distance, rays.origin) - uniforms.eye).dot(uniforms.forward).simd_gt(uniforms.far)
}

#[inline(always)]
pub fn in_picture_plane<S: Simd>(uniforms: &Uniforms, across: Float<S>, downward: Float<S>) -> Vector<S> {
    Vector::gray(across).mul_add(uniforms.right, Vector::gray(downward) * uniforms.down)
}
