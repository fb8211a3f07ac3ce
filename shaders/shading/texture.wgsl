// Anisotropic mipmap filtering. It is done by hand, so that both back ends read the same values.

// A texture takes two of `mesh_rows`: the matrix of its transform; and the shift, its settings and the row of its
// mipmap's first level. A level's row holds its corner in the atlas, its width and height in one word, and its page.
const TEXTURE_ROWS = 2u;

// The settings: two bits for the wrap along u, two for that along v, these, and the number of the last level.
const NEAREST = 16u;
const SECOND_UV_SET = 32u;
const SRGB = 64u;
const WEIGHTED_BY_ALPHA = 128u;
const LAST_LEVEL_SHIFT = 8u;

// One mipmap level is used alone until the filter is this many of its texels wide. At two, the next level has taken
// over.
const BLEND_START = 1.4f;
// The most texels between lookups along a footprint. The value avoids common scales, where rounding would decide the
// count.
const LOOKUP_SPACING = 1.47f;
// A footprint that is longer than this many of its widths is widened.
const MOST_ANISOTROPY = 16f;
// A texel with no alpha keeps this much weight, so that a wholly clear region still has a colour.
const LEAST_WEIGHT = 1e-3f;

const REPEAT = 0u;
const MIRROR = 1u;

// The two texels around a coordinate along one axis, and the second one's weight.
struct Taps {
    first: u32,
    second: u32,
    weight: f32,
}

// Where a point is in a mesh's two sets of coordinates.
struct TexturePoint {
    uvs: vec4f,
    // How they change across the ray's width, in two directions.
    gradients: mat2x4f,
    // Without a footprint, the full image is read.
    has_footprint: bool,
}

// Lookups in a row along a footprint's major axis, at the level that suits its minor axis.
struct Lookups {
    // The major axis from end to end, in the image's coordinates.
    span: vec2f,
    count: u32,
    // The mipmap level. Its fraction is the weight of the next level.
    level: f32,
    // How far colours are weighted by their alpha.
    alpha_weighting: f32,
}

// Linear RGBA.
fn sample_texture(row: u32, point: TexturePoint) -> vec4f {
    let matrix = mat2x2f(float_row(row).xy, float_row(row).zw);
    let settings = mesh_rows[row + 1u].z;
    let first_level = mesh_rows[row + 1u].w;
    let uv = in_image(point.uvs, matrix, settings) + float_row(row + 1u).xy;
    var lookups = Lookups(vec2(0.0), 1u, 0.0, 0.0);
    if point.has_footprint {
        let first = in_image(point.gradients[0], matrix, settings);
        let second = in_image(point.gradients[1], matrix, settings);
        lookups = plan_lookups(first, second, vec2f(level_size(mesh_rows[first_level])), settings);
    }

    let next_share = fract(lookups.level);
    var sum = vec4(0.0);
    for (var index = 0u; index < select(lookups.count, 2u * lookups.count, next_share > 0.0); index++) {
        let is_next = index >= lookups.count;
        let level = u32(lookups.level) + u32(is_next);
        let along = (f32(select(index, index - lookups.count, is_next)) + 0.5) / f32(lookups.count) - 0.5;
        let own_settings = select(settings, settings & ~NEAREST, level > 0u);
        let position = lookups.span * along + uv;
        let texel = bilinear(mesh_rows[first_level + level], position, own_settings, lookups.alpha_weighting);
        sum += texel * (select(1.0 - next_share, next_share, is_next) / f32(lookups.count));
    }
    return vec4(sum.rgb / color_weight(sum.a, lookups.alpha_weighting), sum.a);
}

fn in_image(uvs: vec4f, matrix: mat2x2f, settings: u32) -> vec2f {
    return matrix * select(uvs.xy, uvs.zw, has(settings, SECOND_UV_SET));
}

fn level_size(level: vec4u) -> vec2u {
    return vec2(level.z & 0xffffu, level.z >> 16u);
}

// The footprint is the ellipse that two gradients span, in an image of this `size`.
fn plan_lookups(first: vec2f, second: vec2f, size: vec2f, settings: u32) -> Lookups {
    // The limit keeps fourth powers finite.
    let a = clamp(first * size, vec2(-1e6), vec2(1e6));
    let b = clamp(second * size, vec2(-1e6), vec2(1e6));
    let squares = a * a + b * b;
    let mixed = a.x * a.y + b.x * b.y;
    let excess = (squares.x - squares.y) * 0.5;
    let root = sqrt(excess * excess + mixed * mixed);
    let length = sqrt((squares.x + squares.y) * 0.5 + root);
    let major = narrowed(length);
    let minor = narrowed(abs(a.x * b.y - a.y * b.x) * finite_recip(length));
    let axis = select(vec2(mixed, root - excess), vec2(root + excess, mixed), excess > 0.0);

    let width = max(max(minor, major * (1.0 / MOST_ANISOTROPY)), 1.0);
    let exponent = bitcast<u32>(width) >> 23u;
    let texel = bitcast<f32>(exponent << 23u);
    let next_share = saturate((width / texel - BLEND_START) * (1.0 / (2.0 - BLEND_START)));
    return Lookups(
        axis * (major * inverseSqrt(max(dot(axis, axis), 1e-37))) / size,
        min(u32(major / ((texel * next_share + texel) * LOOKUP_SPACING)) + 1u, u32(MOST_ANISOTROPY)),
        min(f32(exponent - 127u) + next_share, f32(settings >> LAST_LEVEL_SHIFT)),
        select(0.0, saturate(major - BLEND_START) * (1.0 - LEAST_WEIGHT), has(settings, WEIGHTED_BY_ALPHA)),
    );
}

// Narrows a footprint, because filtering over the whole cone would blur what many samples can resolve. The first two
// texels always count in full, which prevents moiré.
fn narrowed(texels: f32) -> f32 {
    return max(min(texels, 2.0), texels * sample_share());
}

fn color_weight(alpha: f32, alpha_weighting: f32) -> f32 {
    return (alpha - 1.0) * alpha_weighting + 1.0;
}

// A bilinear lookup in one level. With alpha weighting, the colour comes back multiplied by its weight.
fn bilinear(level: vec4u, uv: vec2f, settings: u32, alpha_weighting: f32) -> vec4f {
    let size = level_size(level);
    let across = taps(uv.x, size.x, settings & 3u, has(settings, NEAREST));
    let down = taps(uv.y, size.y, (settings >> 2u) & 3u, has(settings, NEAREST));
    let low = level.xy + vec2(across.first, down.first);
    let high = level.xy + vec2(across.second, down.second);
    let upper_left = decode(low, level.w, settings, alpha_weighting);
    let upper_right = decode(vec2(high.x, low.y), level.w, settings, alpha_weighting);
    let lower_left = decode(vec2(low.x, high.y), level.w, settings, alpha_weighting);
    let lower_right = decode(high, level.w, settings, alpha_weighting);
    let upper = lerp(upper_left, upper_right, across.weight);
    return lerp(upper, lerp(lower_left, lower_right, across.weight), down.weight);
}

fn taps(coordinate: f32, size: u32, wrap: u32, nearest: bool) -> Taps {
    let mirrored = abs(coordinate - 2.0 * floor(coordinate * 0.5 + 0.5));
    let unrepeated = select(saturate(coordinate), mirrored, wrap == MIRROR);
    let within = select(unrepeated, coordinate - floor(coordinate), wrap == REPEAT);
    let last = size - 1u;
    if nearest {
        let texel = min(u32(within * f32(size)), last);
        return Taps(texel, texel, 0.0);
    }
    let shifted = within * f32(size) + 0.5;
    let second = min(u32(shifted), size);
    let before_first = select(0u, last, wrap == REPEAT);
    let first = select(second - 1u, before_first, second == 0u);
    return Taps(first, select(second, last - before_first, second > last), shifted - f32(second));
}

fn decode(position: vec2u, page: u32, settings: u32, alpha_weighting: f32) -> vec4f {
    let texel = textureLoad(atlas, position, page, 0);
    if !has(settings, SRGB) {
        return texel;
    }
    let curve = pow((texel.rgb + 0.055) * (1.0 / 1.055), vec3(2.4));
    let color = select(curve, texel.rgb * (1.0 / 12.92), texel.rgb <= vec3(0.04045));
    return vec4(color * color_weight(texel.a, alpha_weighting), texel.a);
}
