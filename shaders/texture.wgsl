// Filters textures by hand, so that both back ends read the same values.

// A texture takes three of `mesh_rows`: the matrix of its transform; the shift, its settings and its page of the
// atlas; and its corner and size there.
const TEXTURE_ROWS = 3u;

// The settings: two bits for the wrap along u, two for that along v, and these.
const NEAREST = 16u;
const SECOND_UV_SET = 32u;

const REPEAT = 0u;
const MIRROR = 1u;

// The two texels around a coordinate along one axis, and the second one's weight.
struct Taps {
    first: u32,
    second: u32,
    weight: f32,
}

// Linear RGBA at one of a point's two sets of coordinates.
fn sample_texture(row: u32, uvs: vec4f, is_srgb: bool) -> vec4f {
    let matrix = float_row(row);
    let settings = mesh_rows[row + 1u].z;
    let page = mesh_rows[row + 1u].w;
    let area = mesh_rows[row + 2u];
    let own = select(uvs.xy, uvs.zw, has(settings, SECOND_UV_SET));
    let uv = mat2x2f(matrix.xy, matrix.zw) * own + float_row(row + 1u).xy;
    let across = taps(uv.x, area.z, settings & 3u, has(settings, NEAREST));
    let down = taps(uv.y, area.w, (settings >> 2u) & 3u, has(settings, NEAREST));
    let low = area.xy + vec2(across.first, down.first);
    let high = area.xy + vec2(across.second, down.second);
    let upper = lerp(decode(low, page, is_srgb), decode(vec2(high.x, low.y), page, is_srgb), across.weight);
    let lower = lerp(decode(vec2(low.x, high.y), page, is_srgb), decode(high, page, is_srgb), across.weight);
    return lerp(upper, lower, down.weight);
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

fn decode(place: vec2u, page: u32, is_srgb: bool) -> vec4f {
    let texel = textureLoad(atlas, place, page, 0);
    if !is_srgb {
        return texel;
    }
    let curve = pow((texel.rgb + 0.055) * (1.0 / 1.055), vec3(2.4));
    return vec4(select(curve, texel.rgb * (1.0 / 12.92), texel.rgb <= vec3(0.04045)), texel.a);
}
