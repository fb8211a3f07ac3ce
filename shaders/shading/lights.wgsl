// Point, spot, area and directional lights: their direction, falloff and size, before any shadow.

// The direction and distance to a light's centre.
struct LightDirection {
    direction: vec3f,
    distance: f32,
    // The radius of the light's disk, scaled to distance 1.
    spread: f32,
}

fn light_direction(light: PackedLight, point: vec3f) -> LightDirection {
    if (light.flags & DIRECTIONAL) != 0u {
        return LightDirection(light.position, FAR, light.radius);
    }
    let offset = light.position - point;
    let squared = max(length_squared(offset), 1e-36);
    let inverse = inverseSqrt(squared);
    return LightDirection(offset * inverse, squared * inverse, inverse * light.radius);
}

// The attenuation with distance, times a spot light's angular falloff.
fn falloff(light: PackedLight, to_light: LightDirection) -> f32 {
    var product = 1.0;
    if (light.flags & FADES) != 0u {
        let share = min(to_light.distance * light.inverse_range, 1.0);
        let window = 1.0 - (share * share) * (share * share);
        let terms = light.attenuation;
        let divisor = (terms.z * to_light.distance + terms.y) * to_light.distance + terms.x;
        product = window * window / max(divisor, 1e-30);
    }
    if (light.flags & SPOT) != 0u {
        let cone = saturate((-dot(to_light.direction, light.axis) - light.cos_outer) * light.cone_scale);
        product *= cone * cone;
    }
    return product;
}

// An area light gives less the more it is turned away.
fn facing_share(light: PackedLight, to_light: vec3f) -> f32 {
    return select(1.0, max(-dot(to_light, light.axis), 0.0), has(light.flags, AREA));
}

// Samples a round light: a disk that faces the point from which it is seen.
struct LightDisk {
    to_center: vec3f,
    // The disk's axes, scaled to distance 1.
    axes: mat2x3f,
}

fn light_disk(to_light: LightDirection) -> LightDisk {
    return LightDisk(to_light.direction, tangents(to_light.direction) * to_light.spread);
}

// The unit direction to a `point` of the unit disk, and its distance as a multiple of the centre's.
fn sample_light_disk(light: LightDisk, point: vec2f) -> vec4f {
    let toward = light.axes * point + light.to_center;
    let stretch = length(toward);
    return vec4(toward / stretch, stretch);
}

fn is_area_light(light: PackedLight) -> bool {
    return HAS_AREA_LIGHTS && has(light.flags, AREA);
}

// Points that are spread evenly over an area light, and the side of a surface that sees them. An even number of them
// come in opposite pairs, which cancels most of the noise in their sum.
struct AreaPoints {
    start: vec2f,
    count: u32,
    origin: vec3f,
    normal: vec3f,
}

// One point of an area light, as seen from a surface.
struct AreaSample {
    direction: vec3f,
    distance: f32,
    // The falloff, times the cosine at the light. It is 0 behind the light or the surface.
    strength: f32,
}

fn sample_area(light: PackedLight, points: AreaPoints, index: u32) -> AreaSample {
    let in_group = 2u - points.count % 2u;
    let group = index / in_group;
    let along = (points.start.x + f32(group)) / f32(points.count / in_group);
    let turn = fract(points.start.y + unit_interval(group * GOLDEN_FRACTION));
    var point = vec2(select(along * 2.0 - 1.0, along, in_group == 2u), turn * 2.0 - 1.0);
    if has(light.flags, DISK) {
        point = cos_sin(turn) * sqrt(along);
    }
    let from_center = mat2x3f(light.half_width, light.half_height) * select(-point, point, index % in_group == 0u);

    let to_point = light_direction(light, points.origin - from_center);
    let strength = falloff(light, to_point) * facing_share(light, to_point.direction);
    let is_above = dot(to_point.direction, points.normal) > 0.0;
    return AreaSample(to_point.direction, to_point.distance, select(0.0, strength, is_above));
}

// How large a light looks. Angles are given as versines, `1 − cos θ`, which are solid angles over 2π.
struct LightExtent {
    // The direction to its centre.
    center: vec3f,
    // That of a cone with its solid angle.
    versine: f32,
    // An area light's half width and half height, scaled to distance 1.
    axes: mat2x3f,
    flags: u32,
}

// Of a ball, or of a directional light.
fn round_extent(light: PackedLight, to_light: LightDirection) -> LightExtent {
    let squared = to_light.spread * to_light.spread;
    let sin_squared = select(min(squared, 1.0), squared / (squared + 1.0), has(light.flags, DIRECTIONAL));
    return LightExtent(to_light.direction, sin_squared / (sqrt(1.0 - sin_squared) + 1.0), mat2x3f(), 0u);
}

// Of an area light whose samples have this mean `strength`.
fn flat_extent(light: PackedLight, to_light: LightDirection, strength: f32) -> LightExtent {
    let area = length(light.half_width) * length(light.half_height) * select(4.0, PI, has(light.flags, DISK));
    let inverse = 1.0 / to_light.distance;
    let mean_cos = strength / max(falloff(light, to_light), 1e-30);
    let versine = min(mean_cos * (area / (2.0 * PI)) * inverse * inverse, 1.0);
    return LightExtent(to_light.direction, versine, mat2x3f(light.half_width, light.half_height) * inverse, light.flags);
}

// From a light's centre to its edge, on the way to `direction`.
fn versine_to_edge(extent: LightExtent, direction: vec3f) -> f32 {
    if !(HAS_AREA_LIGHTS && has(extent.flags, AREA)) {
        return extent.versine;
    }
    let point = direction * mat2x3f(cross(extent.axes[1], extent.center), cross(extent.center, extent.axes[0]));
    let reach = select(max(abs(point.x), abs(point.y)), length(point), has(extent.flags, DISK));
    return length_squared(unit(extent.axes * point + extent.center * reach) - extent.center) * 0.5;
}
