//! Filters textures by hand, so that both back ends read the same values.

use glam::{Vec2, Vec4};

use crate::import::mesh::{Filter, Image, Texture, Wrap};
use crate::scene::LINEAR_FROM_SRGB8;

/// How a texture's bytes stand for colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Linear,
    Srgb,
}

/// Linear RGBA at one of a vertex's two sets of coordinates; white where there is no texture.
#[inline(always)]
pub fn sample_texture(texture: &Option<Texture>, images: &[Image], uvs: &[Vec2; 2], encoding: Encoding) -> Vec4 {
    let Some(texture) = texture else { return Vec4::ONE };
    let image = &images[texture.image as usize];
    let uv = texture.image_from_uv.transform_point2(uvs[texture.uv_set as usize % 2]);
    let ([left, right], across) = taps(uv.x, image.width, texture.wrap[0], texture.filter);
    let ([top, bottom], down) = taps(uv.y, image.height, texture.wrap[1], texture.filter);
    let (top, bottom) = (&image.texels[top * image.width as usize..], &image.texels[bottom * image.width as usize..]);
    let curve = (encoding == Encoding::Srgb).then(|| &*LINEAR_FROM_SRGB8);
    let upper = decode(top[left], curve).lerp(decode(top[right], curve), across);
    upper.lerp(decode(bottom[left], curve).lerp(decode(bottom[right], curve), across), down)
}

/// The two texels around a coordinate along one axis, and the second one's weight.
#[inline(always)]
fn taps(coordinate: f32, size: u32, wrap: Wrap, filter: Filter) -> ([usize; 2], f32) {
    let within = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => (coordinate - 2.0 * (coordinate * 0.5 + 0.5).floor()).abs(),
        Wrap::Clamp => coordinate.clamp(0.0, 1.0),
    };
    let last = size as usize - 1;
    if filter == Filter::Nearest {
        return ([((within * size as f32) as usize).min(last); 2], 0.0);
    }
    let shifted = within * size as f32 + 0.5;
    let second = (shifted as u32).min(size) as usize;
    let (before_first, after_last) = if wrap == Wrap::Repeat { (last, 0) } else { (0, last) };
    (
        [second.checked_sub(1).unwrap_or(before_first), if second > last { after_last } else { second }],
        shifted - second as f32,
    )
}

#[inline(always)]
fn decode(texel: [u8; 4], curve: Option<&[f32; 256]>) -> Vec4 {
    let Some(curve) = curve else { return glam::U8Vec4::from(texel).as_vec4() * (1.0 / 255.0) };
    let [r, g, b, a] = texel;
    Vec4::new(curve[usize::from(r)], curve[usize::from(g)], curve[usize::from(b)], f32::from(a) * (1.0 / 255.0))
}
