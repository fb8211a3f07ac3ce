//! Filters textures by hand, so that both back ends read the same values.

use super::simd::*;
use crate::import::mesh::{Filter, Image, Texture, Wrap};

/// How a texture's bytes stand for colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Linear,
    Srgb,
}

/// Linear colour and alpha at one of two sets of coordinates.
#[simd]
pub fn sample_texture<S: Simd>(
    lanes: Mask<S>,
    texture: &Texture,
    images: &[Image],
    uvs: &[[Float<S>; 2]; 2],
    encoding: Encoding,
) -> (Vector<S>, Float<S>) {
    let (image, [u, v]) = (&images[texture.image as usize], uvs[texture.uv_set as usize % 2]);
    let [of_u, of_v, shift] = texture.image_from_uv.to_cols_array_2d();
    let (x, y) = (u.mul_add(of_u[0], v.mul_add(of_v[0], shift[0])), u.mul_add(of_u[1], v.mul_add(of_v[1], shift[1])));
    let ([left, right], across) = taps(x, image.width, texture.wrap[0], texture.filter);
    let ([top, bottom], down) = taps(y, image.height, texture.wrap[1], texture.filter);
    let (top, bottom) = (top * image.width, bottom * image.width);

    let mut corners = [top + left, top + right, bottom + left, bottom + right];
    for lane in ones(bits(lanes)) {
        for corner in &mut corners {
            corner[lane] = u32::from_le_bytes(image.texels[corner[lane] as usize]);
        }
    }
    let mut channels = [across; 4];
    for (channel, shift) in channels.iter_mut().zip([0, 8, 16, 24]) {
        let [a, b, c, d] = &corners;
        let is_srgb = encoding == Encoding::Srgb && shift < 24;
        let upper = lerp(decode(*a >> shift, is_srgb), decode(*b >> shift, is_srgb), across);
        *channel = lerp(upper, lerp(decode(*c >> shift, is_srgb), decode(*d >> shift, is_srgb), across), down);
    }
    let [x, y, z, alpha] = channels;
    (Vector { x, y, z }, alpha)
}

/// The two texels around a coordinate along one axis, and the second one's weight.
#[inline(always)]
fn taps<S: Simd>(coordinate: Float<S>, size: u32, wrap: Wrap, filter: Filter) -> ([Uint<S>; 2], Float<S>) {
    let within = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => (coordinate - coordinate.mul_add(0.5, 0.5).floor() * 2.0).abs(),
        Wrap::Clamp => saturate(coordinate),
    };
    let (simd, last) = (coordinate.simd, size - 1);
    if filter == Filter::Nearest {
        return ([whole(within * size as f32).min(last); 2], splat(simd, 0.0));
    }
    let shifted = within * size as f32 + 0.5;
    let second = whole(shifted).min(size);
    let (before_first, after_last) = if wrap == Wrap::Repeat { (last, 0) } else { (0, last) };
    let first = second.simd_eq(0).select(Uint::splat(simd, before_first), second - 1);
    ([first, second.simd_eq(size).select(Uint::splat(simd, after_last), second)], shifted - float(second))
}

/// Of the low byte.
#[inline(always)]
fn decode<S: Simd>(byte: Uint<S>, is_srgb: bool) -> Float<S> {
    let value = float(byte & 255) * (1.0 / 255.0);
    if !is_srgb {
        return value;
    }
    value.simd_le(0.040_45).select(value * (1.0 / 12.92), power((value + 0.055) * (1.0 / 1.055), splat(byte.simd, 2.4)))
}

#[inline(always)]
fn lerp<S: Simd>(from: Float<S>, to: Float<S>, share: Float<S>) -> Float<S> {
    (to - from).mul_add(share, from)
}
