// Point, spot and directional lights: their direction, falloff and area, before any shadow.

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

// Samples an area light: a disk that faces the point from which it is seen.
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
