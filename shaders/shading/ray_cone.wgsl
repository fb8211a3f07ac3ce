// Ray cones, which choose a texture's level of detail (Akenine-Möller et al. 2021).

// A camera ray's least width, in pixels. A narrower one would leave moiré in patterns of single texels.
const LEAST_WIDTH = 0.78f;

// The share of a cone's width that one sample must filter over. The pixel's other samples cover the rest.
fn sample_share() -> f32 {
    return min(uniforms.sample_size * 1.5, 1.0);
}

struct RayCone {
    // The width at the ray's origin. It is negative beyond a focus.
    width: f32,
    // What the width gains in a unit of distance.
    spread: f32,
}

fn camera_cone(direction: vec3f) -> RayCone {
    if !HAS_TEXTURES {
        return RayCone();
    }
    let size = uniforms.pixel_size * max(uniforms.sample_size, LEAST_WIDTH);
    if uniforms.orthographic != 0u {
        return RayCone(size, 0.0);
    }
    return RayCone(size * uniforms.near, dot(direction, uniforms.forward) * size);
}

fn advance_cone(cone: RayCone, distance: f32) -> RayCone {
    return RayCone(cone.spread * distance + cone.width, cone.spread);
}

// These two are measured across the plane of incidence, where a surface changes a cone least.
fn reflected_cone(surface: Surface, incoming: vec3f) -> RayCone {
    if !HAS_TEXTURES {
        return RayCone();
    }
    let cosine = saturate(-dot(surface.shading_normal, incoming));
    let spread = surface.curvature * surface.cone.width * (cosine * 2.0) + surface.cone.spread;
    return RayCone(surface.cone.width, clamp(spread, -1.0, 1.0));
}

fn refracted_cone(surface: Surface, incoming: vec3f) -> RayCone {
    if !HAS_TEXTURES {
        return RayCone();
    }
    let cosine = saturate(-dot(surface.shading_normal, incoming));
    let ior = select(1.0, surface.material.ior, is_solid(surface));
    let eta = select(ior, 1.0 / ior, surface.entering);
    let bend = eta * cosine - fresnel(cosine, eta).cos_refracted;
    let spread = surface.curvature * surface.cone.width * bend + surface.cone.spread * eta;
    return RayCone(surface.cone.width, clamp(spread, -1.0, 1.0));
}

// How the barycentrics of a triangle's second and third vertices change across a ray's `width`, in two directions that
// are perpendicular to the ray and to each other.
fn footprint(corners: mat3x3f, instance: Instance, direction: vec3f, width: f32) -> mat2x2f {
    let axes = tangents(direction);
    let second = vec4(corners[1] - corners[0], 0.0) * instance.packed_from_mesh * axes;
    let third = vec4(corners[2] - corners[0], 0.0) * instance.packed_from_mesh * axes;
    let scale = width * finite_recip(second.x * third.y - second.y * third.x);
    return mat2x2f(third.y, -second.y, -third.x, second.x) * scale;
}

// Estimates a triangle's curvature in packed space, from how fast its normals turn along its edges. Long edges count
// most.
fn triangle_curvature(corners: mat3x3f, normals: mat3x4f, instance: Instance, direction: vec3f) -> f32 {
    let first = corners[1] - corners[0];
    let second = corners[2] - corners[1];
    let third = corners[0] - corners[2];
    let turns = dot((normals[1] - normals[0]).xyz, first)
        + dot((normals[2] - normals[1]).xyz, second)
        + dot((normals[0] - normals[2]).xyz, third);
    let lengths = length_squared(first) + length_squared(second) + length_squared(third);
    let own_direction = vec4(direction, 0.0) * instance.mesh_from_packed;
    let side = sign_of(-dot(own_direction, (normals * vec3(1.0)).xyz));
    return turns * finite_recip(lengths) * length(own_direction) * side;
}
