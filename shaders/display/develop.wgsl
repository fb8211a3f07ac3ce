// The display transform: exposure, tone map, background and the sRGB curve. Its twin is src/film/develop.rs.
//
// Settings are chosen with `select`. With an `if` on a uniform, Mesa 22's software driver leaks memory at each draw.

const TONEMAP_NEUTRAL = 1u;

struct Developer {
    // With an alpha of 0 there is no background, and the picture keeps its own alpha.
    background: vec4f,
    gain: f32,
    tonemap: u32,
    // 0 for a target that holds linear values, or applies the curve itself.
    encodes_srgb: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> developer: Developer;
// Linear, and premultiplied by alpha.
@group(0) @binding(1) var film: texture_2d<f32>;

// One triangle that covers the target.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn develop(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let shown = saturate(display_linear(textureLoad(film, vec2u(position.xy), 0)));
    return vec4(select(shown.rgb, srgb_from_linear(shown.rgb), developer.encodes_srgb != 0u), shown.a);
}

// The straight colour and its alpha.
fn display_linear(pixel: vec4f) -> vec4f {
    let color = pixel.rgb * developer.gain;
    if pixel.a >= 1.0 {
        return vec4(tonemap(color), 1.0);
    }
    // A highlight on clear glass has light but next to no alpha, and would be cut off by the division.
    let coverage = max(pixel.a, 0.0);
    let alpha = min(max(coverage, max_element(color)), 1.0);
    var straight = vec3(0.0);
    if alpha > 0.0 {
        straight = tonemap(color / alpha);
    }
    let over_background = vec4(straight * alpha + developer.background.rgb * (1.0 - coverage), 1.0);
    return select(over_background, vec4(straight, alpha), developer.background.a == 0.0);
}

fn tonemap(color: vec3f) -> vec3f {
    return select(color, neutral(color), developer.tonemap == TONEMAP_NEUTRAL);
}

// Khronos PBR Neutral: mid tones keep their colour, and only highlights are compressed and desaturated.
fn neutral(exposed: vec3f) -> vec3f {
    const FRESNEL = 0.04;
    const KNEE = 0.8 - FRESNEL;
    const DESATURATION = 0.15;
    let least = min(min(min(exposed.r, exposed.g), exposed.b), 2.0 * FRESNEL);
    let color = exposed - (least - least * least / (4.0 * FRESNEL));
    let peak = max_element(color);
    if peak <= KNEE {
        return color;
    }
    let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    let kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    return color * (kept * new_peak / peak) + new_peak * (1.0 - kept);
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3(0.0031308));
}

fn max_element(color: vec3f) -> f32 {
    return max(max(color.r, color.g), color.b);
}
