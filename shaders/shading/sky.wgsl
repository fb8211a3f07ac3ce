// The sky in a direction, and the light that a point gets from all of it.

// The width of the texture that holds a map's slots.
const SLOTS_IN_ROW = 2048u;

struct SkySample {
    color: vec3f,
    // The density, over directions, with which a map's bright places are sampled.
    density: f32,
}

fn sky(direction: vec3f) -> SkySample {
    if !HAS_SKY_MAP {
        return SkySample(dot(direction, uniforms.sky_up) * uniforms.sky_rise + uniforms.sky_level, 0.0);
    }
    let place = panorama_place(direction);
    let found = filter_panorama(sky_radiance, sky_map.size, place.x, place.y * f32(sky_map.size.y) - 0.5);
    return SkySample(found.rgb * uniforms.sky_intensity, found.a / (max(place.z, 1e-6) * (2.0 * PI * PI)));
}

// Where a direction is in a map, from 0 to 1 across and down, and the sine of its angle from the zenith.
fn panorama_place(direction: vec3f) -> vec3f {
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
    let place = vec2(max(u * f32(size.x) + 0.5, 0.0), clamp(row, 0.0, f32(size.y - 1u)));
    let within = place - floor(place);
    let second = min(u32(place.x), size.x);
    let left = select(second, size.x, second == 0u) - 1u;
    let right = select(second, 0u, second == size.x);
    let top = min(u32(place.y), size.y - 1u);
    let bottom = min(top + 1u, size.y - 1u);
    let upper = lerp(textureLoad(image, vec2(left, top), 0), textureLoad(image, vec2(right, top), 0), within.x);
    let lower = lerp(textureLoad(image, vec2(left, bottom), 0), textureLoad(image, vec2(right, bottom), 0), within.x);
    return lerp(upper, lower, within.y);
}

// What a point gets from around it, as means over cosine-weighted directions.
// Each is this batch's part.
struct Surroundings {
    // What shadow rays carry.
    openness: vec3f,
    // That times the sky.
    skylight: vec3f,
    // The sky alone.
    unblocked: vec3f,
    // The part of a glossy reflection of the sky that its bright places' rays account for.
    gloss: vec3f,
}

// Sends `count` cosine-weighted rays and, under a sky map, as many to its bright places.
//
// Under a map the light is a ratio, whose divisor needs every direction but no ray. So each batch that has rays of its
// own looks at the sky in all directions, and traces only those.
fn surroundings(hit: Shaded, count: u32) -> Surroundings {
    let normal = hit.surface.smooth_normal;
    let axes = tangents(normal);
    let mapped = HAS_SKY_MAP && uniforms.sky_light > 0.0;
    let own = own_rays(0u, count);
    let turns = select(own, vec2(0u, select(count, 2u * count, sky_map.slot_count > 0u)), mapped && own.x < own.y);
    var points = disk(hit.draw, AO_DIMENSION, turns.x, count);
    let start = square(hit.draw, SKY_DIMENSION);
    var sum = Surroundings();
    for (var turn = turns.x; turn < turns.y; turn++) {
        let to_bright_place = HAS_SKY_MAP && turn >= count;
        let index = select(turn, turn - count, to_bright_place);
        var direction: vec3f;
        var cosine: f32;
        if to_bright_place {
            direction = bright_place(start, index, count);
            cosine = dot(direction, normal);
            if cosine <= 0.0 {
                continue;
            }
        } else {
            let point = next_point(&points);
            cosine = safe_sqrt(1.0 - dot(point, point));
            direction = axes * point + normal * cosine;
        }
        var carried = vec3(0.0);
        if !HAS_SKY_MAP || (index >= own.x && index < own.y) {
            carried = transmittance(Ray(hit.surface.shadow_origin, direction), uniforms.ao_distance, UNLISTED);
        }
        sum.openness += select(carried, vec3(0.0), to_bright_place);
        let seen = sky(direction);
        add_sky(&sum, seen, cosine, carried);
        // What is seen through glass is left to the reflected ray, which bends there.
        if HAS_PBR && to_bright_place && hit.gloss.shares_sky && min_element(carried) == 1.0 {
            sum.gloss += mirrored_sky(hit.gloss, direction, seen, count);
        }
    }
    let share = 1.0 / f32(count);
    sum.openness *= share;
    if !mapped {
        return Surroundings(sum.openness, sum.skylight * share, sum.unblocked * share, sum.gloss);
    }

    // The rays only say what share gets through; the table says of how much. So open ground has no noise
    // (Heitz et al. 2018).
    let place = panorama_place(hit.surface.normal);
    let size = sky_map.irradiance_size;
    let table = filter_panorama(sky_irradiance, size, place.x, place.y * f32(size.y - 1u));
    let unblocked = table.rgb * uniforms.sky_intensity;
    let tiny = 1e-20;
    let through = (sum.openness * tiny + sum.skylight) / (sum.unblocked + tiny);
    return Surroundings(sum.openness, unblocked * through, unblocked * base_share(), sum.gloss);
}

// Weighs a ray by the balance heuristic, since either kind of sampling could have chosen it.
fn add_sky(sum: ptr<function, Surroundings>, seen: SkySample, cosine: f32, carried: vec3f) {
    var weighted = seen.color;
    if HAS_SKY_MAP {
        weighted *= max(cosine, 1e-6) / (seen.density * PI + max(cosine, 1e-6));
    }
    (*sum).skylight += weighted * carried;
    (*sum).unblocked += weighted;
}

// One of `count` directions that are spread evenly over the map's slots.
fn bright_place(start: vec2f, index: u32, count: u32) -> vec3f {
    let slot = min(u32((start.x + f32(index)) * (f32(sky_map.slot_count) / f32(count))), sky_map.slot_count - 1u);
    let cell = textureLoad(sky_slots, vec2(slot % SLOTS_IN_ROW, slot / SLOTS_IN_ROW), 0).x;
    let within = fract(vec2(start.y + f32(index) * 0.618034, start.y * 4096.0));
    let place = (vec2f(vec2(cell & 0xffffu, cell >> 16u)) + spread_as_filtered(within, f32(sky_map.size.x / sky_map.cells.x))) / vec2f(sky_map.cells);
    let around = cos_sin(fract(place.x));
    let down = cos_sin(abs(place.y) * 0.5);
    return unit((around.x * uniforms.sky_front - around.y * cross(uniforms.sky_up, uniforms.sky_front)) * down.y + down.x * uniforms.sky_up);
}

// A place in a cell of `block` texels a side, drawn from the tents over which filtering spreads their light. All rays
// to a sun then weigh the same, without which the share that gets through would be biased.
fn spread_as_filtered(even: vec2f, block: f32) -> vec2f {
    let texel = floor(even * block);
    let side = (even * block - texel) * 2.0 - 1.0;
    return (texel + 0.5 + (1.0 - sqrt(max(1.0 - abs(side), vec2(0.0)))) * sign(side)) / block;
}
