// The shading frame at a hit on a mesh: its exact position, and its geometric, interpolated and shading normals.

// A reflected ray leaves a triangle at no less than this sine, however the shading normal leans.
const MIN_RISE = 0.01f;

fn mesh_surface(ray: Ray, cone: RayCone, hit: Hit) -> Surface {
    let point = mesh_point(hit.primitive, hit.triangle_hit);
    let instance = point.instance;
    let params = filtered_params(point, ray.direction, cone.width);

    let corners = corners_of(point.triangle);
    let local = corners[0] + (corners[1] - corners[0]) * point.barycentrics.y
        + (corners[2] - corners[0]) * point.barycentrics.z;
    let near_point = vec4(onto_ray(vec4(local, 1.0) * instance.packed_from_mesh, ray, hit.distance), 1.0);

    // The height is measured just as the next ray's test will measure it. Its error is bounded axis by axis, and
    // projected on the normal (pbrt-v4, section 6.8).
    let plane = plane_of(point.triangle);
    let to_mesh = instance.mesh_from_packed;
    let gradient = normal_to_packed(instance, plane.xyz);
    let outward = unit_or(gradient, -ray.direction);
    let packed_per_own = finite_recip(dot(gradient, outward));
    let height = (dot(near_point * to_mesh, plane.xyz) - plane.w) * packed_per_own;
    let position = near_point.xyz - outward * height;
    let sizes = abs(near_point) * mat3x4f(abs(to_mesh[0]), abs(to_mesh[1]), abs(to_mesh[2]));
    let magnitude = dot(sizes, abs(plane.xyz)) * packed_per_own;

    let entering = dot(outward, ray.direction) < 0.0;
    let geometric_normal = select(-outward, outward, entering);
    let spawn_offset = geometric_normal * (max(hit.magnitude, magnitude) * SPAWN_OFFSET);
    let material = point.appearance.material;
    let shadow_origin = position + spawn_offset;
    var surface = Surface(
        position, geometric_normal, geometric_normal, entering, spawn_offset, shadow_origin, params, material, cone,
        0.0,
    );
    if instance.normals == ABSENT {
        surface.params.clearcoat_normal = geometric_normal;
        surface.params.tangent = upright_axes(outward) * params.tangent.xy;
        return surface;
    }

    // Some files' normals disagree with their winding, so the side is taken from the triangle.
    let normals = at_corners(point, instance.normals);
    surface.curvature = triangle_curvature(corners, normals, instance, ray.direction);
    let to_second = (normals[1] - normals[0]).xyz;
    let to_third = (normals[2] - normals[0]).xyz;
    let turn = to_second * point.barycentrics.y + to_third * point.barycentrics.z;
    let blended = normals[0].xyz + turn;
    let smooth_normal = unit_or(normal_to_packed(instance, blended), geometric_normal);
    let side = sign_of(dot(smooth_normal, geometric_normal));
    surface.smooth_normal = smooth_normal * side;
    // Shadow rays start above each vertex's tangent plane, which hides the facets at the shadow terminator (Hanika
    // 2021). Only the differences between the normals count, so a flat triangle has no bulge, however large it is.
    let lifts = vec3(
        dot(corners[0] - local, -turn),
        dot(corners[1] - local, to_second - turn),
        dot(corners[2] - local, to_third - turn),
    );
    let bulge = (normals * (max(lifts * side, vec3(0.0)) * point.barycentrics)).xyz * side;
    surface.shadow_origin += vec4(bulge, 0.0) * instance.packed_from_mesh;

    var normal = surface.smooth_normal;
    var coat_normal = normal;
    var axes = upright_axes(select(-normal, normal, entering));
    if (HAS_TEXTURES || HAS_ANISOTROPY) && instance.tangents != ABSENT && has(material.flags, OWN) {
        axes = tangent_axes(point, blended) * side;
        coat_normal = mapped_normal(params.clearcoat_normal, axes, normal);
        normal = mapped_normal(params.tangent_space_normal, axes, normal);
    }
    surface.shading_normal = ensure_valid_reflection(normal, geometric_normal, ray.direction);
    if has_layers(material) {
        surface.params.clearcoat_normal = ensure_valid_reflection(coat_normal, geometric_normal, ray.direction);
        surface.params.tangent = axes * params.tangent.xy;
    }
    return surface;
}

// The right and up of a picture that hangs upright on a surface. On a floor, right is +X.
fn upright_axes(outward: vec3f) -> mat2x3f {
    let level = vec3(outward.z, 0.0, -outward.x);
    let right = select(vec3(1.0, 0.0, 0.0), unit(level), length_squared(level) > 1e-8);
    return mat2x3f(right, cross(outward, right));
}

// Clamps a point that was interpolated from a triangle's vertices to within rounding error of the point on the ray.
// Interpolation is better in a small triangle, since it never leaves it, but is inexact in a long one.
fn onto_ray(blended: vec3f, ray: Ray, distance: f32) -> vec3f {
    let on_ray = ray.direction * distance + ray.origin;
    let error = (abs(ray.origin) + distance) * SPAWN_OFFSET;
    return clamp(blended, on_ray - error, on_ray + error);
}

// The cosine between the smooth normal and a direction in the mesh's space.
fn cos_to_smooth_normal(point: MeshPoint, direction: vec3f) -> f32 {
    var normal = plane_of(point.triangle).xyz;
    if point.instance.normals != ABSENT {
        normal = unit_or(interpolate(point, point.instance.normals).xyz, normal);
    }
    return min(abs(dot(normal, direction)), 1.0);
}

fn normal_to_packed(instance: Instance, normal: vec3f) -> vec3f {
    return (instance.mesh_from_packed * normal).xyz;
}

// A normal map's right and up, in packed space. `blended` is the interpolated normal in the mesh's space.
fn tangent_axes(point: MeshPoint, blended: vec3f) -> mat2x3f {
    let tangent = interpolate(point, point.instance.tangents);
    let packed_tangent = vec4(tangent.xyz, 0.0) * point.instance.packed_from_mesh;
    let bitangent = vec4(cross(blended, tangent.xyz) * sign_of(tangent.w), 0.0) * point.instance.packed_from_mesh;
    return mat2x3f(unit_or(packed_tangent, vec3(0.0)), unit_or(bitangent, vec3(0.0)));
}

fn mapped_normal(texel: vec3f, axes: mat2x3f, smooth_normal: vec3f) -> vec3f {
    return unit_or(axes * texel.xy + smooth_normal * texel.z, smooth_normal);
}

// Normalises a vector, or returns `otherwise` if it is zero. It scales by the largest coordinate first, so that a tiny
// triangle's normal does not underflow.
fn unit_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let largest = max_element(abs(vector));
    return select(otherwise, unit(vector / max(largest, 1e-36)), largest > 1e-36);
}

// Turns the shading normal just enough that a ray reflected in it leaves the triangle (Keller et al. 2017, A.3).
fn ensure_valid_reflection(normal: vec3f, geometric_normal: vec3f, direction: vec3f) -> vec3f {
    let mirrored = reflect(direction, normal);
    let rise = dot(mirrored, geometric_normal);
    if rise >= MIN_RISE && dot(normal, direction) < 0.0 {
        return normal;
    }
    let lifted = unit_or(mirrored + geometric_normal * max(MIN_RISE - rise, 0.0), geometric_normal);
    return unit_or(lifted - direction, geometric_normal);
}
