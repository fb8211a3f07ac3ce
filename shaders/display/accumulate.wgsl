// Adds a traced band, under its annotations, to the running mean of a progressive picture.
// Its twin is `Accumulator::add` in src/render/progressive.rs.

struct Band {
    top: u32,
    rows: u32,
    // The place of the band's first pixel in `band_pixels`, which starts with a header.
    first_pixel: u32,
    // From one pixel's place to the next one's.
    stride: u32,
    // The band's share of all the samples so far.
    weight: f32,
}

@group(0) @binding(0) var<uniform> band: Band;
@group(0) @binding(1) var<storage> band_pixels: array<vec4f>;
// Each of these two is a single clear texel where there is none.
@group(0) @binding(2) var annotations: texture_2d<f32>;
@group(0) @binding(3) var earlier_mean: texture_2d<f32>;
@group(0) @binding(4) var mean: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn accumulate(@builtin(global_invocation_id) place: vec3u) {
    let width = textureDimensions(mean).x;
    if place.x >= width || place.y >= band.rows {
        return;
    }
    let pixel = place.xy + vec2(0u, band.top);
    let traced = band_pixels[band.first_pixel + (place.y * width + place.x) * band.stride];
    let annotation = textureLoad(annotations, min(pixel, textureDimensions(annotations) - 1u), 0);
    let annotated = annotation + traced * (1.0 - annotation.a);
    let earlier = textureLoad(earlier_mean, min(pixel, textureDimensions(earlier_mean) - 1u), 0);
    // In this form an alpha of exactly 0 or 1 stays so.
    textureStore(mean, pixel, earlier + (annotated - earlier) * band.weight);
}
