// The sampler. Each point is a pure function of the seed, pixel, sample number, path and dimension.

const PI = 3.14159265f;

const PIXEL_DIMENSION = 0u;
const LENS_DIMENSION = 1u;
const AO_DIMENSION = 2u;
const SKY_DIMENSION = 3u;
const BSDF_DIMENSION = 4u;
// A path's choice of a lobe and of a light; of going on and of photons; of meeting a surface and of a wavelength.
const CHOICE_DIMENSION = 8u;
const ROULETTE_DIMENSION = 9u;
const SURFACE_DIMENSION = 10u;
// A light's index is added to this.
const LIGHT_DIMENSION = 16u;

// The golden angle, 0.618034 of a turn: its cosine and sine, and the fraction in 32 bits.
const GOLDEN_TURN = vec2f(-0.7373689, -0.6754903);
const GOLDEN_FRACTION = 0x9e3779b9u;

// Identifies one ray in the tree of a pixel's sample.
struct Sampler {
    pixel: u32,
    // A leading 1, then a bit for each bounce: 1 for a refraction.
    path: u32,
}

fn new_sampler(pixel: vec2u) -> Sampler {
    return Sampler(hash((pixel.x | (pixel.y << 16u)) + uniforms.seed * 0x9e3779b9u) ^ uniforms.seed, 1u);
}

// A point in the unit square: shuffled, Owen-scrambled Sobol (Burley 2020), stratified over a pixel's samples.
fn sample_2d(rng: Sampler, dimension: u32) -> vec2f {
    let key = hash(rng.pixel ^ (rng.path * 0x85ebca6bu + dimension * 0xc2b2ae35u));
    let index = scramble(reverseBits(batch.sample), key);
    // Sobol's second dimension is Pascal's triangle modulo 2.
    var second = index;
    second ^= (second >> 1u) & 0x55555555u;
    second ^= (second >> 2u) & 0x33333333u;
    second ^= (second >> 4u) & 0x0f0f0f0fu;
    second ^= (second >> 8u) & 0x00ff00ffu;
    second ^= second >> 16u;
    return vec2(
        unit_interval(scramble(index, (key >> 11u) ^ (key * 0x2c1b3c6du))),
        unit_interval(scramble(second, (key >> 19u) ^ (key * 0x297a2d39u))),
    );
}

struct Disk {
    ring: f32,
    heading: vec2f,
    ring_area: f32,
}

// `count` points on the unit disk, one in each ring of equal area, a golden angle apart. It starts at point `first`.
fn disk(rng: Sampler, dimension: u32, first: u32, count: u32) -> Disk {
    let start = sample_2d(rng, dimension);
    let turn = fract(start.y + unit_interval(first * GOLDEN_FRACTION));
    return Disk(start.x + f32(first), cos_sin(turn), 1.0 / f32(count));
}

fn next_point(points: ptr<function, Disk>) -> vec2f {
    let heading = (*points).heading;
    let point = heading * sqrt((*points).ring * (*points).ring_area);
    (*points).heading = heading * GOLDEN_TURN.x + vec2(-heading.y, heading.x) * GOLDEN_TURN.y;
    (*points).ring += 1.0;
    return point;
}

// Spreads a point of the unit square evenly over the directions within `1 − cos θ = height` of `axis`.
fn sample_cone(axis: vec3f, height: f32, point: vec2f) -> vec3f {
    let drop = point.x * height;
    return unit(tangents(axis) * cos_sin(point.y) * safe_sqrt(drop * (2.0 - drop)) + axis * (1.0 - drop));
}

fn hash(key: u32) -> u32 {
    var value = (key ^ (key >> 16u)) * 0x7feb352du;
    value = (value ^ (value >> 15u)) * 0x846ca68bu;
    return value ^ (value >> 16u);
}

// Owen-scrambles a fraction (Laine and Karras 2011). It takes the bits reversed, and returns them in order.
fn scramble(reversed: u32, key: u32) -> u32 {
    var value = reversed + key;
    value ^= value * 0x6c50b47cu;
    value ^= value * 0xb82f1e52u;
    value ^= value * 0xc7afe638u;
    value ^= value * 0x8d22f6e6u;
    return reverseBits(value);
}

fn unit_interval(fraction: u32) -> f32 {
    return f32(fraction >> 8u) * (1.0 / 16777216.0);
}

// The cosine and sine of an angle from 0 to 1 turn, from the Taylor series of half its offset from a half turn. The
// built-in functions promise only eleven bits.
fn cos_sin(turn: f32) -> vec2f {
    let angle = (turn - 0.5) * PI;
    let x = angle * angle;
    let sine = angle * ((((x * (1.0 / 362880.0) - 1.0 / 5040.0) * x + 1.0 / 120.0) * x - 1.0 / 6.0) * x + 1.0);
    let cosine = ((((1.0 / 40320.0 - x * (1.0 / 3628800.0)) * x - 1.0 / 720.0) * x + 1.0 / 24.0) * x - 0.5) * x + 1.0;
    return vec2(sine * sine - cosine * cosine, -2.0 * sine * cosine);
}
