// What reaches a point from a light, if nothing is in the way.

// The way to a light's centre.
struct Incoming {
    direction: vec3f,
    distance: f32,
    // The radius of the light's disk, scaled to distance 1.
    spread: f32,
}

fn incoming(light: PackedLight, point: vec3f) -> Incoming {
    if (light.flags & DIRECTIONAL) != 0u {
        return Incoming(light.position, FAR, light.radius);
    }
    let offset = light.position - point;
    let squared = max(length_squared(offset), 1e-36);
    let inverse = inverseSqrt(squared);
    return Incoming(offset * inverse, squared * inverse, inverse * light.radius);
}

// The falloff times the cone.
fn strength(light: PackedLight, way: Incoming) -> f32 {
    var product = 1.0;
    if (light.flags & FADES) != 0u {
        let share = min(way.distance * light.inverse_range, 1.0);
        let window = 1.0 - (share * share) * (share * share);
        let divisor = (light.attenuation.z * way.distance + light.attenuation.y) * way.distance + light.attenuation.x;
        product = window * window / max(divisor, 1e-30);
    }
    if (light.flags & SPOT) != 0u {
        let cone = saturate((-dot(way.direction, light.axis) - light.cos_outer) * light.cone_scale);
        product *= cone * cone;
    }
    return product;
}
