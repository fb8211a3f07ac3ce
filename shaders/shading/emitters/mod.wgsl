// Light sampling: directions towards what gives light, with its radiance and their pdfs.
//
// Lights with a position and glowing surfaces are *emitters*, which `light_bvh` chooses among. Directional lights and
// the sky map are `distant`. The structs in bindings are documented in `src/pack/lighting/layout.rs`.

struct PathSettings {
    clamp: f32,
    min_alpha: f32,
    sky_probability: f32,
    has_distant_lights: u32,
}

struct LightChoice {
    probability: f32,
    emitter: u32,
    sends_photons: u32,
    padding: u32,
}

struct EmitterLayout {
    first_row: u32,
    first_slot_row: u32,
    slot_mask: u32,
    padding: u32,
}

struct LightingTables {
    settings: PathSettings,
    emitters: EmitterLayout,
    choices: array<LightChoice, MOST_LIGHTS>,
}

const EMITTER_SPHERE = 0u;
const EMITTER_TUBE = 1u;
const EMITTER_TRIANGLE = 2u;
const EMITTER_ELLIPSE = 4u;
const EMITTER_SHAPE_BITS = 7u;
const OF_LIGHT = 8u;
const TWO_SIDED = 16u;
const SENDS_PHOTONS = 32u;
const VARIES = 64u;
const NO_EMITTER = 0xffffffffu;
const EMITTER_ROWS = 6u;

struct Emitter {
    origin: vec3f,
    kind: u32,
    a: vec3f,
    radius: f32,
    b: vec3f,
    area: f32,
    normal: vec3f,
    source: u32,
    key: vec4u,
    instance: u32,
    triangle: u32,
    padding: vec2u,
}

// The point that light is sampled for.
struct Receiver {
    point: vec3f,
    // Only light from this side counts. It is zero where light from either side does.
    normal: vec3f,
}

struct LightSample {
    direction: vec3f,
    distance: f32,
    // For a delta light, the irradiance of a surface that faces it.
    radiance: vec3f,
    // Per solid angle, times the chance of choosing this light; for a delta light, only that chance. It is 0 if there is
    // no sample.
    pdf: f32,
    // A light of no size, which no path can hit.
    is_delta: bool,
    is_sky: bool,
    sends_photons: bool,
}

fn emitter_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(emitter_rows[row]);
}

fn emitter_at(index: u32) -> Emitter {
    let row = lighting.emitters.first_row + index * EMITTER_ROWS;
    let a = emitter_floats(row + 1u);
    let b = emitter_floats(row + 2u);
    let of_mesh = emitter_rows[row + 5u];
    return Emitter(
        emitter_floats(row).xyz, emitter_rows[row].w, a.xyz, a.w, b.xyz, b.w,
        emitter_floats(row + 3u).xyz, emitter_rows[row + 3u].w, emitter_rows[row + 4u], of_mesh.x, of_mesh.y, of_mesh.zw,
    );
}

// Chooses an emitter with `pick`, and a direction to it with `point`. There must be at least one.
fn sample_emitter(receiver: Receiver, pick: f32, point: vec2f) -> LightSample {
    let chosen = descend(receiver, pick, NO_EMITTER);
    let emitter = emitter_at(chosen.emitter);
    let sampled = sample_shape(emitter, receiver.point, point);
    let of_light = !HAS_GLOW || has(emitter.kind, OF_LIGHT);
    let is_delta = of_light && is_point_from(emitter, receiver.point);
    let of_direction = select(shape_pdf(emitter, receiver.point, sampled.direction, sampled.distance), 1.0, is_delta);

    var radiance: vec3f;
    if of_light {
        radiance = light_radiance(emitter, receiver.point, sampled.direction, sampled.distance);
    } else if HAS_MESHES && has(emitter.kind, VARIES) {
        radiance = varying_radiance(emitter, sampled.along);
    } else {
        radiance = appearances[emitter.source].material.emission * opacity_of(appearances[emitter.source].material);
    }
    return LightSample(
        sampled.direction, sampled.distance, radiance, chosen.chance * of_direction,
        is_delta, false, has(emitter.kind, SENDS_PHOTONS),
    );
}

// The pdf with which `sample_emitter` gives `direction`, which meets an emitter at `distance`.
fn emitter_pdf(receiver: Receiver, index: u32, direction: vec3f, distance: f32) -> f32 {
    return descend(receiver, 0.0, index).chance * shape_pdf(emitter_at(index), receiver.point, direction, distance);
}

// The radiance of a light as `seen_from` sees it, or the irradiance that it gives if it is a point from there.
//
// Any falloff holds over the distance to that point, so the inverse square that a light of fixed radiance has by nature
// is divided out.
fn light_radiance(emitter: Emitter, seen_from: vec3f, direction: vec3f, distance: f32) -> vec3f {
    let light = lights[emitter.source];
    if shape_of(emitter) != EMITTER_SPHERE {
        let to_point = LightDirection(direction, distance, 0.0);
        return light.color * (falloff(light, to_point) * PI * distance * distance / emitter.area);
    }
    let to_center = light_direction(light, seen_from);
    let sine = emitter.radius / to_center.distance;
    let of_size = select(1.0 / max(sine * sine, 1e-30), PI, sine >= 1.0 || sine == 0.0);
    return light.color * (falloff(light, to_center) * facing_share(light, to_center.direction) * of_size);
}

// The emission of a sampled triangle, with its textures and alpha.
fn varying_radiance(emitter: Emitter, along: vec2f) -> vec3f {
    let primitive = world.first_instance + emitter.instance;
    let barycentrics = vec3(1.0 - (along.x + along.y), along);
    let point = MeshPoint(
        instance_of(primitive), appearances[emitter.source], 0u, emitter.key.yzw, barycentrics, mat2x2f(), false,
    );
    let params = params_at(point, (1u << BASE_COLOR) | (1u << EMISSIVE));
    return params.emission * params.coverage;
}

// The emitter at a hit on a glowing primitive, whose `normal` points outwards; or `NO_EMITTER`.
fn find_emitter(hit: Hit, normal: vec3f) -> u32 {
    var key = vec4(info_of(hit.primitive).id, 0u, 0u, 0u);
    if is_instance(hit.primitive) {
        key = vec4(key.x, vertices_of(hit.triangle_hit.triangle));
    } else if !is_sphere(hit.primitive) {
        key.y = face_of(shapes[hit.primitive], normal);
    }

    // As in `src/pack/lighting/lookup.rs`.
    var slot = mix_word(mix_word(mix_word(mix_word(key.x) ^ key.y) ^ key.z) ^ key.w);
    var index = NO_EMITTER;
    var is_searching = true;
    while is_searching {
        slot &= lighting.emitters.slot_mask;
        index = emitter_rows[lighting.emitters.first_slot_row + slot / 4u][slot % 4u];
        is_searching = index != NO_EMITTER && any(emitter_at(index).key != key);
        slot++;
    }
    return index;
}

fn mix_word(word: u32) -> u32 {
    let mixed = word * 0x9e3779b1u;
    return mixed ^ (mixed >> 15u);
}

// A box has two faces on each of its axes in turn. A cylinder has its side, and then its two ends.
fn face_of(shape: PackedShape, normal: vec3f) -> u32 {
    let along = normal * mat3x3f(shape.b, shape.c, cross(shape.b, shape.c));
    let is_on = abs(along) > vec3(0.7);
    let backwards = vec3u(along < vec3(0.0));
    if shape.kind == BOX {
        return select(select(4u + backwards.z, 2u + backwards.y, is_on.y), backwards.x, is_on.x);
    }
    return select(0u, 1u + backwards.x, shape.kind == CYLINDER && is_on.x);
}
