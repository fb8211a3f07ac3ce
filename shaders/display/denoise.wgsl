// The denoiser that src/film/denoiser.rs describes. Its twin is src/cpu/denoise, which has the reasons for each step.
//
// `prepare` runs first, then `filter_pass` once for each step, and then `finish`.

const ALBEDO_FLOOR = 0.008f;
const TONE_FLOOR = 0.015625f;
const LARGEST = 1e15f;
const NEARLY_OPAQUE = 0.98f;
// A tone's brightness is its sum with these signs, since a shadow on a catcher has more alpha.
const SIGNS = vec4f(1.0, 1.0, 1.0, -1.0);
// The inverses of the least squared distances that the network sees: in tone, albedo and geometry.
const DISTANCE_SCALES = vec3f(65536.0, 1024.0, 1024.0);
const TAPS = 8u;
const TAP_INPUTS = 12u;
const INPUTS = (TAPS + 1u) * TAP_INPUTS;
const UNITS = 16u;

struct Denoising {
    gain: f32,
    guide_scale: f32,
    variance_scale: f32,
    least_variance: f32,
    sample_input: f32,
    strength: f32,
}

// Each layer has a row for each of its inputs, and then one of biases. A matrix holds the sixteen units of a row.
struct Pass {
    first: array<mat4x4f, INPUTS + 1u>,
    second: array<mat4x4f, UNITS + 1u>,
    third: array<Outputs, UNITS + 1u>,
    // How many pixels apart the taps are.
    step: vec4i,
}

struct Outputs {
    // A logit for each neighbour in the first two columns, and the change of the memory in the others.
    most: mat4x4f,
    // Three falloffs, and a logit for the noisy pixel.
    rest: vec4f,
}

@group(0) @binding(0) var<uniform> settings: Denoising;
@group(0) @binding(1) var<uniform> network: Pass;
// The means of the samples: their colour, and the two halves of their `Guides`.
@group(0) @binding(2) var noisy_pixels: texture_2d<f32>;
@group(0) @binding(3) var albedos_and_depths: texture_2d<f32>;
@group(0) @binding(4) var normals_and_squares: texture_2d<f32>;
// What the last stage wrote. The signal is the exposed colour over the albedo, and alpha.
@group(0) @binding(5) var signals: texture_2d<f32>;
@group(0) @binding(6) var low_memories: texture_2d<f32>;
@group(0) @binding(7) var high_memories: texture_2d<f32>;
@group(0) @binding(8) var next_signals: texture_storage_2d<rgba32float, write>;
@group(0) @binding(9) var next_low_memories: texture_storage_2d<rgba32float, write>;
@group(0) @binding(10) var next_high_memories: texture_storage_2d<rgba32float, write>;
// A single clear texel where there are none.
@group(0) @binding(11) var annotations: texture_2d<f32>;

struct Guides {
    albedo: vec3f,
    // The normal and the depth.
    geometry: vec4f,
    mean_square: f32,
}

struct NoisyPixel {
    signal: vec4f,
    // Of the pixel's mean, relative to its brightness.
    variance: f32,
}

// It goes by the bits, since a shader may assume that no value is NaN.
fn finite(value: vec4f) -> vec4f {
    let is_finite = (bitcast<vec4u>(value) & vec4(0x7fffffffu)) < vec4(0x7f800000u);
    return clamp(select(vec4(0.0), value, is_finite), vec4(-LARGEST), vec4(LARGEST));
}

fn mean_of(color: vec3f) -> f32 {
    return (color.r + color.g + color.b) / 3.0;
}

fn tone_of(signal: vec4f) -> vec4f {
    return vec4(log2(signal.rgb + TONE_FLOOR), 2.0 * signal.a);
}

// The logarithm, with straight lines between the powers of 2.
fn rough_log2(value: vec3f) -> vec3f {
    return vec3f(bitcast<vec3i>(value) - 0x3f800000) / 8388608.0;
}

fn guides_at(pixel: vec2i) -> Guides {
    let albedo_and_depth = finite(textureLoad(albedos_and_depths, pixel, 0)) * settings.guide_scale;
    let normal_and_square = finite(textureLoad(normals_and_squares, pixel, 0));
    let geometry = vec4(normal_and_square.xyz * settings.guide_scale, albedo_and_depth.w);
    return Guides(max(albedo_and_depth.rgb, vec3(0.0)) + ALBEDO_FLOOR, geometry, normal_and_square.w);
}

fn noisy_at(pixel: vec2i, guides: Guides) -> NoisyPixel {
    let traced = max(finite(textureLoad(noisy_pixels, pixel, 0)), vec4(0.0));
    let signal = vec4(min(traced.rgb * settings.gain / guides.albedo, vec3(LARGEST)), traced.a);
    let brightness = mean_of(traced.rgb) + 0.5 * (1.0 - traced.a);
    let variance = max(guides.mean_square - brightness * brightness, 0.0) * settings.variance_scale;
    let scale = brightness + mean_of(guides.albedo) * TONE_FLOOR / settings.gain;
    return NoisyPixel(signal, min(variance / max(scale * scale, 1e-30), 1.0) + settings.least_variance);
}

fn is_outside(place: vec3u) -> bool {
    return any(place.xy >= textureDimensions(noisy_pixels));
}

// The picture continues as its mirror image beyond its edges.
fn neighbor(pixel: vec2i, tap: u32) -> vec2i {
    let place = i32(tap + tap / 4u);
    let moved = pixel + (vec2(place % 3, place / 3) - 1) * network.step.x;
    let period = 2 * vec2i(textureDimensions(noisy_pixels));
    let folded = max(moved, -1 - moved) % period;
    return min(folded, period - 1 - folded);
}

// What the four inputs from `row` on add to the first layer.
fn weigh(row: u32, inputs: vec4f) -> mat4x4f {
    return network.first[row] * inputs.x + network.first[row + 1u] * inputs.y
        + network.first[row + 2u] * inputs.z + network.first[row + 3u] * inputs.w;
}

fn weigh_memory(row: u32, pixel: vec2i) -> mat4x4f {
    return weigh(row, textureLoad(low_memories, pixel, 0)) + weigh(row + 4u, textureLoad(high_memories, pixel, 0));
}

fn later_layers(first: mat4x4f) -> Outputs {
    var second = network.second[UNITS];
    for (var unit = 0u; unit < UNITS; unit++) {
        second += network.second[unit] * max(first[unit / 4u][unit % 4u], 0.0);
    }
    var outputs = network.third[UNITS];
    for (var unit = 0u; unit < UNITS; unit++) {
        let activation = max(second[unit / 4u][unit % 4u], 0.0);
        outputs.most += network.third[unit].most * activation;
        outputs.rest += network.third[unit].rest * activation;
    }
    return outputs;
}

@compute @workgroup_size(8, 8)
fn prepare(@builtin(global_invocation_id) place: vec3u) {
    if is_outside(place) {
        return;
    }
    let pixel = vec2i(place.xy);
    let guides = guides_at(pixel);
    let noisy = noisy_at(pixel, guides);
    let noise = log2(noisy.variance) / 8.0 + 1.0;
    textureStore(next_signals, pixel, noisy.signal);
    textureStore(next_low_memories, pixel, vec4(noise, settings.sample_input, mean_of(sqrt(guides.albedo)), 0.0));
    textureStore(next_high_memories, pixel, guides.geometry);
}

@compute @workgroup_size(8, 8)
fn filter_pass(@builtin(global_invocation_id) place: vec3u) {
    if is_outside(place) {
        return;
    }
    let pixel = vec2i(place.xy);
    let guides = guides_at(pixel);
    let noisy = noisy_at(pixel, guides);
    let signal = textureLoad(signals, pixel, 0);
    let tone = tone_of(signal);

    // Each neighbour's rise in brightness, then its squared distances in tone, albedo and geometry.
    var differences: array<vec4f, TAPS>;
    var contrast = 1e-5;
    for (var tap = 0u; tap < TAPS; tap++) {
        let other = neighbor(pixel, tap);
        let other_guides = guides_at(other);
        let in_tone = tone_of(textureLoad(signals, other, 0)) - tone;
        let in_albedo = sqrt(other_guides.albedo) - sqrt(guides.albedo);
        let in_geometry = other_guides.geometry - guides.geometry;
        let distances = vec3(dot(in_tone, in_tone), dot(in_albedo, in_albedo), dot(in_geometry, in_geometry));
        differences[tap] = vec4(dot(in_tone, SIGNS), distances);
        contrast += distances.x * 0.125;
    }

    // The network.
    let brightness = dot(tone, SIGNS);
    let residual = (dot(tone_of(noisy.signal), SIGNS) - brightness) * 0.125 * inverseSqrt(noisy.variance);
    let level = rough_log2(vec3(contrast)).x * 0.125 + 1.0;
    let own = vec4(level, brightness * 0.0625, signal.a - 1.0, clamp(residual, -2.0, 2.0));
    var first = network.first[INPUTS] + weigh(TAPS * TAP_INPUTS, own) + weigh_memory(TAPS * TAP_INPUTS + 4u, pixel);
    for (var tap = 0u; tap < TAPS; tap++) {
        let rise = differences[tap].x * 0.5 * inverseSqrt(contrast);
        let inputs = vec4(rise, rough_log2(differences[tap].yzw * DISTANCE_SCALES + 1.0) * 0.125);
        first += weigh(tap * TAP_INPUTS, inputs) + weigh_memory(tap * TAP_INPUTS + 4u, neighbor(pixel, tap));
    }
    let outputs = later_layers(first);
    let low_memory = textureLoad(low_memories, pixel, 0) + outputs.most[2];
    textureStore(next_low_memories, pixel, low_memory);
    textureStore(next_high_memories, pixel, textureLoad(high_memories, pixel, 0) + outputs.most[3]);

    // The kernel.
    let falloffs = exp2(clamp(outputs.rest.xyz * 4.0 - vec3(low_memory.x * 8.0, 0.0, 0.0), vec3(-24.0), vec3(24.0)));
    let noisy_weight = exp2(clamp(outputs.rest.w * 4.0, -40.0, 16.0));
    var total = noisy_weight + 1.0;
    var sum = noisy.signal * noisy_weight + signal;
    for (var tap = 0u; tap < TAPS; tap++) {
        let logit = outputs.most[tap / 4u][tap % 4u] * 4.0 - dot(differences[tap].yzw, falloffs);
        let weight = exp2(clamp(logit, -40.0, 16.0));
        total += weight;
        sum += textureLoad(signals, neighbor(pixel, tap), 0) * weight;
    }
    textureStore(next_signals, pixel, sum / total);
}

// Writes the denoised pixel, under its annotations.
@compute @workgroup_size(8, 8)
fn finish(@builtin(global_invocation_id) place: vec3u) {
    if is_outside(place) {
        return;
    }
    let pixel = vec2i(place.xy);
    let guides = guides_at(pixel);
    let noisy = noisy_at(pixel, guides).signal;
    var filtered = textureLoad(signals, pixel, 0);
    filtered.a = min(max(filtered.a, 2.0 * filtered.a - NEARLY_OPAQUE), 1.0);
    let is_empty = noisy.a == 0.0 && all(guides.geometry.xyz == vec3(0.0));
    let signal = mix(noisy, filtered, select(settings.strength, 0.0, is_empty));
    let denoised = vec4(signal.rgb * guides.albedo / settings.gain, signal.a);
    let annotation = textureLoad(annotations, min(place.xy, textureDimensions(annotations) - 1u), 0);
    textureStore(next_signals, pixel, annotation + denoised * (1.0 - annotation.a));
}
