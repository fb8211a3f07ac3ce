//! Anisotropic mipmap filtering. It is done by hand, so that both back ends read the same values.

use crate::cpu::math::*;
use crate::data::{TextureFilter, Wrap};
use crate::pack::mipmap::{LEAST_WEIGHT, PackedTexture, TexelEncoding};

/// One mipmap level is used alone until the filter is this many of its texels wide. At two, the next level has taken
/// over.
const BLEND_START: f32 = 1.4;
/// The most texels between lookups along a footprint. The value avoids common scales, where rounding would decide the
/// count.
const LOOKUP_SPACING: f32 = 1.47;
/// A footprint that is longer than this many of its widths is widened.
const MOST_ANISOTROPY: f32 = 16.0;

/// What a ray covers of one set of texture coordinates.
pub struct Footprint<S: Simd> {
    /// How they change across the ray's width, in two directions.
    pub gradients: [[Float<S>; 2]; 2],
    /// As `ray_cone::sample_share` gives it.
    pub sample_share: f32,
}

/// Lookups in a row along a footprint's major axis, at the level that suits its minor axis.
struct Lookups<S: Simd> {
    /// The major axis from end to end, in the image's coordinates.
    span: [Float<S>; 2],
    count: Float<S>,
    /// The mipmap level. Its fraction is the weight of the next level.
    level: Float<S>,
    /// How far colours are weighted by their alpha.
    alpha_weighting: Option<Float<S>>,
}

/// Linear colour and alpha. Without a `footprint`, the full image is read.
#[simd]
#[inline(never)]
pub fn sample_texture<S: Simd>(
    lanes: Mask<S>,
    packed: &PackedTexture,
    encoding: TexelEncoding,
    uv: &[Float<S>; 2],
    footprint: Option<&Footprint<S>>,
) -> (Vector<S>, Float<S>) {
    let [x, y] = in_image(packed, uv);
    let shift = packed.texture.image_from_uv.translation;
    let [x, y] = [x + shift.x, y + shift.y];
    let lookups = match footprint {
        Some(footprint) => plan_lookups(lanes, packed, footprint),
        None => None,
    };
    let Some(Lookups { span, count, level, alpha_weighting }) = lookups else {
        return bilinear(lanes, packed, 0, [x, y], encoding, None);
    };

    let mut alpha = splat(lanes.token(), 0.0);
    let mut color = Vector::gray(alpha);
    let step = count.recip();
    let lowest = lanes.select(level, splat(level.simd, f32::MAX)).reduce_min() as usize;
    let highest = only(lanes, level).reduce_max().ceil() as usize;
    for number in lowest..=highest.min(packed.mipmap.last_level()) {
        let weight = (-(level - number as f32).abs() + 1.0) * step;
        let mut left = lanes & weight.simd_gt(0.0);
        let mut position = 0.5;
        while left.any_true() {
            let along = step.mul_sub(position, 0.5);
            let point = [span[0].mul_add(along, x), span[1].mul_add(along, y)];
            let texel = bilinear(left, packed, number, point, encoding, alpha_weighting);
            color.set(left, texel.0.mul_add(weight, color));
            alpha = left.select(texel.1.mul_add(weight, alpha), alpha);
            position += 1.0;
            left &= count.simd_gt(position);
        }
    }
    if let Some(weighting) = alpha_weighting {
        color = color * color_weight(alpha, weighting).recip();
    }
    (color, alpha)
}

/// Applies the linear part of the texture's transform.
#[inline(always)]
fn in_image<S: Simd>(packed: &PackedTexture, [u, v]: &[Float<S>; 2]) -> [Float<S>; 2] {
    let [of_u, of_v] = packed.texture.image_from_uv.matrix2.to_cols_array_2d();
    [u.mul_add(of_u[0], *v * of_v[0]), u.mul_add(of_u[1], *v * of_v[1])]
}

/// The footprint is the ellipse that two gradients span. `None` if one lookup in the full image serves every lane.
#[inline(always)]
fn plan_lookups<S: Simd>(lanes: Mask<S>, packed: &PackedTexture, footprint: &Footprint<S>) -> Option<Lookups<S>> {
    let mipmap = &packed.mipmap;
    let size = [mipmap.level(0).width as f32, mipmap.level(0).height as f32];
    let [ax, ay] = in_texels(in_image(packed, &footprint.gradients[0]), size);
    let [bx, by] = in_texels(in_image(packed, &footprint.gradients[1]), size);
    let squares = [ax.mul_add(ax, bx * bx), ay.mul_add(ay, by * by)];
    let mixed = ax.mul_add(ay, bx * by);
    let excess = (squares[0] - squares[1]) * 0.5;
    let root = excess.mul_add(excess, mixed * mixed).sqrt();
    let length = (squares[0] + squares[1]).mul_add(0.5, root).sqrt();
    let major = narrowed(length, footprint.sample_share);
    if !(lanes & major.simd_gt(BLEND_START)).any_true() {
        return None;
    }
    let minor = narrowed(ax.mul_sub(by, ay * bx).abs() * finite_recip(length), footprint.sample_share);
    let is_wide = excess.simd_gt(0.0);
    let axis = [is_wide.select(root + excess, mixed), is_wide.select(mixed, root - excess)];
    let stretch = major / axis[0].mul_add(axis[0], axis[1] * axis[1]).max(1e-37).sqrt();

    let width = minor.max(major * (1.0 / MOST_ANISOTROPY)).max(1.0);
    let exponent = width.to_bits() >> 23;
    let texel = Float::from_bits(exponent << 23);
    let next_share = saturate((width / texel - BLEND_START) * (1.0 / (2.0 - BLEND_START)));
    let alpha_weighting = saturate(major - BLEND_START) * (1.0 - LEAST_WEIGHT);
    Some(Lookups {
        span: [axis[0] * stretch * size[0].recip(), axis[1] * stretch * size[1].recip()],
        count: ((major / (texel.mul_add(next_share, texel) * LOOKUP_SPACING)).floor() + 1.0).min(MOST_ANISOTROPY),
        level: (float(exponent - 127) + next_share).min(mipmap.last_level() as f32),
        alpha_weighting: (mipmap.encoding == TexelEncoding::SrgbWithAlpha).then_some(alpha_weighting),
    })
}

/// The limit keeps fourth powers finite.
#[inline(always)]
fn in_texels<S: Simd>([x, y]: [Float<S>; 2], [width, height]: [f32; 2]) -> [Float<S>; 2] {
    [(x * width).max(-1e6).min(1e6), (y * height).max(-1e6).min(1e6)]
}

/// Narrows a footprint, because filtering over the whole cone would blur what many samples can resolve. The first two
/// texels always count in full, which prevents moiré.
#[inline(always)]
fn narrowed<S: Simd>(texels: Float<S>, sample_share: f32) -> Float<S> {
    texels.min(2.0).max(texels * sample_share)
}

#[inline(always)]
fn color_weight<S: Simd>(alpha: Float<S>, alpha_weighting: Float<S>) -> Float<S> {
    (alpha - 1.0).mul_add(alpha_weighting, 1.0)
}

/// A bilinear lookup in one level. With alpha weighting, the colour comes back multiplied by its weight.
#[simd]
fn bilinear<S: Simd>(
    lanes: Mask<S>,
    PackedTexture { texture, mipmap }: &PackedTexture,
    level: usize,
    [x, y]: [Float<S>; 2],
    encoding: TexelEncoding,
    alpha_weighting: Option<Float<S>>,
) -> (Vector<S>, Float<S>) {
    let image = mipmap.level(level);
    let filter = if level == 0 { texture.filter } else { TextureFilter::Linear };
    let ([left, right], across) = taps(x, image.width, texture.wrap[0], filter);
    let ([top, bottom], down) = taps(y, image.height, texture.wrap[1], filter);
    let top = top * image.width;
    let bottom = bottom * image.width;

    let mut corners = [top + left, top + right, bottom + left, bottom + right];
    for lane in ones(bits(lanes)) {
        for corner in &mut corners {
            corner[lane] = u32::from_le_bytes(image.texels[corner[lane] as usize]);
        }
    }
    let mut channels = [across; 4];
    for (channel, shift) in channels.iter_mut().zip([0, 8, 16, 24]) {
        let is_srgb = encoding != TexelEncoding::Linear && shift < 24;
        let weighting = if is_srgb { alpha_weighting } else { None };
        let [a, b, c, d] = corners;
        let upper = lerp(weighted(a, shift, is_srgb, weighting), weighted(b, shift, is_srgb, weighting), across);
        let lower = lerp(weighted(c, shift, is_srgb, weighting), weighted(d, shift, is_srgb, weighting), across);
        *channel = lerp(upper, lower, down);
    }
    let [x, y, z, alpha] = channels;
    (Vector { x, y, z }, alpha)
}

/// One channel of a texel.
#[inline(always)]
fn weighted<S: Simd>(texel: Uint<S>, shift: u32, is_srgb: bool, alpha_weighting: Option<Float<S>>) -> Float<S> {
    let value = decode(texel >> shift, is_srgb);
    match alpha_weighting {
        Some(weighting) => value * color_weight(decode(texel >> 24, false), weighting),
        None => value,
    }
}

/// The two texels around a coordinate along one axis, and the second one's weight.
#[inline(always)]
fn taps<S: Simd>(coordinate: Float<S>, size: u32, wrap: Wrap, filter: TextureFilter) -> ([Uint<S>; 2], Float<S>) {
    let within = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => (coordinate - coordinate.mul_add(0.5, 0.5).floor() * 2.0).abs(),
        Wrap::Clamp => saturate(coordinate),
    };
    let simd = coordinate.simd;
    let last = size - 1;
    if filter == TextureFilter::Nearest {
        return ([whole(within * size as f32).min(last); 2], splat(simd, 0.0));
    }
    let shifted = within * size as f32 + 0.5;
    let second = whole(shifted).min(size);
    let (before_first, after_last) = if wrap == Wrap::Repeat { (last, 0) } else { (0, last) };
    let first = second.simd_eq(0).select(Uint::splat(simd, before_first), second - 1);
    ([first, second.simd_eq(size).select(Uint::splat(simd, after_last), second)], shifted - float(second))
}

/// Decodes the low byte to a linear value.
#[inline(always)]
fn decode<S: Simd>(byte: Uint<S>, is_srgb: bool) -> Float<S> {
    let value = float(byte & 255) * (1.0 / 255.0);
    if !is_srgb {
        return value;
    }
    value.simd_le(0.040_45).select(value * (1.0 / 12.92), power((value + 0.055) * (1.0 / 1.055), splat(byte.simd, 2.4)))
}
