// Estimates the light of caustics at a vertex from the photons around it (Jensen 1996). The host has traced them.
//
// The cost is bounded. A crowded cell is read only in part, and the BSDF is evaluated once, for a photon that is chosen
// by its flux. Neither changes the mean.

const PHOTON_GRIDS = 5u;
const INDIRECT_GRID = 4u;
const CELL_FACTORS = vec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);

// The most photons of one cell that are read, for a caustic that is seen and for one that only lights something.
const MOST_SEEN = 64u;
const MOST_INDIRECT = 16u;
// A photon counts only on a surface that lies much like its own.
const LEAST_PHOTON_COS = 0.7f;
// On a curved surface, light reaches this share of the radius out of the photon's plane.
const PHOTON_THICKNESS = 0.25f;

struct PhotonGrid {
    low: vec3f,
    radius: f32,
    high: vec3f,
    first_bucket: u32,
    bucket_mask: u32,
    padding: array<u32, 3>,
}

struct Photons {
    grids: array<PhotonGrid, PHOTON_GRIDS>,
    // The rows start with each bucket's first photon, four to a row. Then come the places, and then the lights.
    first_place: u32,
    first_light: u32,
    rows: array<vec4u>,
}

// The photons' light, as if it all came from a delta light in the direction of one of them.
fn gather_photons(path: Path, surface: Surface, choice: f32) -> LightSample {
    let is_indirect = has(path.flags, AFTER_BROAD);
    // Photons that bounced more often would make the path too long.
    let most_depth = uniforms.max_depth - 1u - path.depth;
    var irradiance = vec3(0.0);
    // The sum of its channels, with the photons that a layer hides.
    var weights = 0.0;
    var packed_direction = 0u;
    var reservoir_choice = choice;
    let grids = select(vec2(0u, INDIRECT_GRID), vec2(INDIRECT_GRID, PHOTON_GRIDS), is_indirect);
    for (var index = grids.x; index < grids.y; index++) {
        let radius = photons.grids[index].radius;
        let part = photons_near(index, surface.point, select(MOST_SEEN, MOST_INDIRECT, is_indirect), choice);
        for (var photon = part.x; photon < part.y; photon++) {
            let place = photons.rows[photons.first_place + photon];
            // Epanechnikov's kernel.
            let offset = bitcast<vec3f>(place.xyz) - surface.point;
            let nearness = 1.0 - length_squared(offset) / (radius * radius);
            let is_in_plane = abs(dot(offset, surface.smooth_normal)) < PHOTON_THICKNESS * radius;
            let lies_alike = abs(dot(unpack_unit(place.w, 8u), surface.smooth_normal)) > LEAST_PHOTON_COS;
            if nearness > 0.0 && is_in_plane && lies_alike && place.w >> 24u <= most_depth {
                let light = photons.rows[photons.first_light + photon];
                let share = bitcast<vec3f>(light.xyz) * (nearness * 2.0 * f32(part.z) / (PI * radius * radius));
                let weight = abs(dot(share, vec3(1.0)));
                irradiance += max(share, vec3(0.0));
                weights += weight;
                reservoir_choice = fract(reservoir_choice * 37.0 + 0.618034);
                if weight > weights * reservoir_choice {
                    packed_direction = light.w;
                }
            }
        }
    }
    let direction = unit(unpack_unit(packed_direction, 10u));
    let facing = irradiance / max(abs(dot(direction, surface.smooth_normal)), 0.02);
    return LightSample(direction, 0.0, facing, f32(max_element(irradiance) > 0.0), true, false, false);
}

// One part of the bucket at a point: its first photon and its end, and how many parts there are.
fn photons_near(grid: u32, point: vec3f, most: u32, choice: f32) -> vec3u {
    if any(point <= photons.grids[grid].low) || any(point >= photons.grids[grid].high) {
        return vec3(0u);
    }
    let mixed = dot(bitcast<vec3u>(vec3i(floor(point * (0.5 / photons.grids[grid].radius)))), CELL_FACTORS);
    let bucket = ((mixed ^ (mixed >> 15u)) & photons.grids[grid].bucket_mask) + photons.grids[grid].first_bucket;
    let first = bucket_start(bucket);
    let count = bucket_start(bucket + 1u) - first;
    let parts = max((count + most - 1u) / most, 1u);
    let size = (count + parts - 1u) / parts;
    let start = first + min(u32(choice * f32(parts)), parts - 1u) * size;
    return vec3(start, min(start + size, first + count), parts);
}

fn bucket_start(bucket: u32) -> u32 {
    return photons.rows[bucket / 4u][bucket % 4u];
}

// A unit vector in the lowest `3 · bits` bits of a word.
fn unpack_unit(word: u32, bits: u32) -> vec3f {
    let most = (1u << bits) - 1u;
    return vec3f((vec3(word) >> (vec3(0u, 1u, 2u) * bits)) & vec3(most)) * (2.0 / f32(most)) - 1.0;
}
