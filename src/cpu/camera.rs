//! From a pixel to a ray.

use super::sampling::{LENS_DIMENSION, PIXEL_DIMENSION, Sampler};
use super::simd::*;
use super::types::Rays;
use crate::pack::layout::Frame;

#[inline(always)]
pub fn camera_ray<S: Simd>(frame: &Frame, x: Uint<S>, y: Uint<S>, sampler: &Sampler<S>) -> Rays<S> {
    let simd = x.simd;
    let (within_x, within_y) =
        if frame.jitter != 0 { sampler.square(PIXEL_DIMENSION) } else { (splat(simd, 0.5), splat(simd, 0.5)) };
    let across = (float(x) - frame.width as f32 * 0.5 + within_x) * frame.pixel_size;
    let downward = (float(y) - frame.height as f32 * 0.5 + within_y) * frame.pixel_size;

    let (mut origin, mut direction) = (Vector::splat(simd, frame.eye), Vector::splat(simd, frame.forward));
    if frame.orthographic != 0 {
        origin += in_picture_plane(frame, across, downward);
    } else {
        direction += in_picture_plane(frame, across, downward);
    }
    if frame.aperture > 0.0 {
        let (lens_x, lens_y) = sampler.disk(LENS_DIMENSION, 1).next_point();
        let lens = in_picture_plane(frame, lens_x, lens_y) * frame.aperture;
        origin += lens;
        direction = direction - lens * frame.focus_distance.recip();
    }
    if frame.near > 0.0 {
        // The direction still advances one unit along the camera's axis.
        origin += direction * frame.near;
    }
    Rays { origin, direction: direction.normalize() }
}

#[inline(always)]
pub fn is_beyond_far_plane<S: Simd>(frame: &Frame, rays: &Rays<S>, distance: Float<S>) -> Mask<S> {
    (rays.direction.mul_add(distance, rays.origin) - frame.eye).dot(frame.forward).simd_gt(frame.far)
}

#[inline(always)]
pub fn in_picture_plane<S: Simd>(frame: &Frame, across: Float<S>, downward: Float<S>) -> Vector<S> {
    Vector::gray(across).mul_add(frame.right, Vector::gray(downward) * frame.down)
}
