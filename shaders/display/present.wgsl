// Shows the developed picture in the window. Its texels are sRGB-encoded already, with straight alpha.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// The picture over the checkerboard that stands for transparency.
fn encoded_color(at: Corner) -> vec3f {
    let texel = textureSampleLevel(picture, smooth_sampler, at.uv, 0.0);
    let square = vec2u(at.position.xy) / 12u;
    return mix(vec3f(0.6 + 0.15 * f32((square.x ^ square.y) & 1u)), texel.rgb, texel.a);
}

@fragment
fn to_plain_surface(at: Corner) -> @location(0) vec4f {
    return vec4f(encoded_color(at), 1.0);
}

// An sRGB surface applies the curve itself, so it is undone first.
@fragment
fn to_srgb_surface(at: Corner) -> @location(0) vec4f {
    let color = encoded_color(at);
    return vec4f(select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045)), 1.0);
}
