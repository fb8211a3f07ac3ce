// The environment emitter: a gradient, or an equirectangular map with importance sampling and a table of irradiance.

// The width of the texture that holds a map's slots.
const SLOTS_IN_ROW = 2048u;

struct SkySample {
    radiance: vec3f,
    // The pdf, per solid angle, with which `sample_sky_map` gives this direction. It is 0 without a map.
    pdf: f32,
}

fn eval_sky(direction: vec3f) -> SkySample {
    if !HAS_SKY_MAP {
        return SkySample(dot(direction, uniforms.sky_up) * uniforms.sky_rise + uniforms.sky_level, 0.0);
    }
    let position = map_coordinates(direction);
    let found = filter_panorama(sky_radiance, sky_map.size, position.x, position.y * f32(sky_map.size.y) - 0.5);
    let pdf = found.a / (max(position.z, 1e-6) * (2.0 * PI * PI));
    return SkySample(found.rgb * uniforms.sky_intensity, pdf);
}

// Where a direction is in a map, from 0 to 1 across and down, and the sine of its angle from the zenith.
fn map_coordinates(direction: vec3f) -> vec3f {
    let turned = direction * mat3x3f(cross(uniforms.sky_up, uniforms.sky_front), uniforms.sky_up, uniforms.sky_front);
    let level = length(turned.xz);
    return vec3(arc_tangent(turned.x, -turned.z) * (0.5 / PI) + 0.5, arc_tangent(level, turned.y) * (1.0 / PI), level);
}

// The angle of `(x, y)`, to 1e-7 (Abramowitz and Stegun 4.4.49). The built-in function promises only eleven bits.
fn arc_tangent(y: f32, x: f32) -> f32 {
    let ratio = min(abs(y), abs(x)) / max(max(abs(y), abs(x)), 1e-30);
    let z = ratio * ratio;
    let tail = (((0.0028662257 * z - 0.016165737) * z + 0.042909615) * z - 0.07528964) * z + 0.10656264;
    var angle = ratio * ((((tail * z - 0.142089) * z + 0.19993551) * z - 0.33333145) * z + 1.0);
    angle = select(angle, PI / 2.0 - angle, abs(y) > abs(x));
    return select(angle, PI - angle, x < 0.0) * sign_of(y);
}

// The colour and the fourth channel between the four texels around `u` and a fractional `row`.
fn filter_panorama(image: texture_2d<f32>, size: vec2u, u: f32, row: f32) -> vec4f {
    let position = vec2(max(u * f32(size.x) + 0.5, 0.0), clamp(row, 0.0, f32(size.y - 1u)));
    let within = position - floor(position);
    let second = min(u32(position.x), size.x);
    let left = select(second, size.x, second == 0u) - 1u;
    let right = select(second, 0u, second == size.x);
    let top = min(u32(position.y), size.y - 1u);
    let bottom = min(top + 1u, size.y - 1u);
    let upper = lerp(textureLoad(image, vec2(left, top), 0), textureLoad(image, vec2(right, top), 0), within.x);
    let lower = lerp(textureLoad(image, vec2(left, bottom), 0), textureLoad(image, vec2(right, bottom), 0), within.x);
    return lerp(upper, lower, within.y);
}

// The cosine-weighted mean of the map around a normal, which is the irradiance over π.
fn irradiance(normal: vec3f) -> vec3f {
    let position = map_coordinates(normal);
    let size = sky_map.irradiance_size;
    let found = filter_panorama(sky_irradiance, size, position.x, position.y * f32(size.y - 1u));
    return found.rgb * uniforms.sky_intensity;
}

// Importance-samples the map: gives direction `index` of `count`, stratified over its slots. Each slot names a cell of
// the map, and brighter cells have more slots.
fn sample_sky_map(start: vec2f, index: u32, count: u32) -> vec3f {
    let slot = min(u32((start.x + f32(index)) * (f32(sky_map.slot_count) / f32(count))), sky_map.slot_count - 1u);
    let cell = textureLoad(sky_slots, vec2(slot % SLOTS_IN_ROW, slot / SLOTS_IN_ROW), 0).x;
    let within = fract(vec2(start.y + f32(index) * 0.618034, start.y * 4096.0));
    let in_cell = spread_as_filtered(within, f32(sky_map.size.x / sky_map.cells.x));
    let position = (vec2f(vec2(cell & 0xffffu, cell >> 16u)) + in_cell) / vec2f(sky_map.cells);
    let around = cos_sin(fract(position.x));
    let down = cos_sin(abs(position.y) * 0.5);
    let horizontal = around.x * uniforms.sky_front - around.y * cross(uniforms.sky_up, uniforms.sky_front);
    return unit(horizontal * down.y + down.x * uniforms.sky_up);
}

// A position in a cell of `block` texels a side, drawn from the tent filters that spread their radiance. All samples of
// a sun then have the same weight. Otherwise the ratio estimator would be biased.
fn spread_as_filtered(even: vec2f, block: f32) -> vec2f {
    let texel = floor(even * block);
    let side = (even * block - texel) * 2.0 - 1.0;
    return (texel + 0.5 + (1.0 - sqrt(max(1.0 - abs(side), vec2(0.0)))) * sign(side)) / block;
}
