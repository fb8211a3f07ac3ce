// From a hit to the surface there: its position, normals, colour and material.

struct Surface {
    point: vec3f,
    // The unit normal that BSDFs use, turned to face the ray.
    shading_normal: vec3f,
    // The shading normal without a mesh's normal map.
    smooth_normal: vec3f,
    // Whether the ray came from outside.
    entering: bool,
    // From `point` to where reflected rays start, along the geometric normal.
    spawn_offset: vec3f,
    // Where shadow rays start.
    shadow_origin: vec3f,
    params: PbrParams,
    material: PackedMaterial,
    // The ray's cone at the hit.
    cone: RayCone,
    // Positive where the surface bulges towards the ray.
    curvature: f32,
}

// Where rays start that leave on the side that the ray came from (`side` 1), or on the other (−1).
fn spawn_point(surface: Surface, side: f32) -> vec3f {
    return surface.spawn_offset * side + surface.point;
}

fn surface_at(ray: Ray, ray_cone: RayCone, hit: Hit) -> Surface {
    let cone = advance_cone(ray_cone, hit.distance);
    var surface: Surface;
    if is_instance(hit.primitive) {
        surface = mesh_surface(ray, cone, hit);
    } else {
        surface = shape_surface(ray, cone, hit);
    }
    if HAS_SHAPE_TEXTURES && has(surface.material.flags, TEXTURED) {
        surface.params.color *= texture_color(ray, hit, surface);
    }
    return surface;
}

// Far along a ray the hit point is inexact, so it is projected back onto the surface.
fn shape_surface(ray: Ray, cone: RayCone, hit: Hit) -> Surface {
    let appearance = appearances[info_of(hit.primitive).appearance];
    var point = ray.direction * hit.distance + ray.origin;
    var normal: vec3f;
    var curvature = 0.0;
    var color = appearance.color;
    if is_sphere(hit.primitive) {
        let sphere = sphere_of(hit.primitive);
        normal = unit(point - sphere.center);
        point = normal * sphere.radius + sphere.center;
        curvature = finite_recip(sphere.radius);
    } else {
        let shape = shapes[hit.primitive];
        if is_flat(shape) {
            normal = flat_normal(shape);
            point -= normal * height_above(shape, point);
            if has_pattern(hit.primitive) {
                let spread = select(hit.distance + uniforms.near, 1.0, uniforms.orthographic != 0u);
                let width = spread * (uniforms.pixel_size * uniforms.sample_size);
                color = pattern_color(hit.primitive, point, ray.direction, width);
            }
        } else {
            let ends = cross_solid(shape, ray, 0.0);
            let crossing = choose(ends.near.distance > 0.0, ends.near, ends.far);
            let offset = point - shape.a;
            normal = solid_normal(shape, crossing.normal);
            point = normal * crossing.level + (offset - normal * dot(offset, normal)) + shape.a;
        }
    }
    let entering = dot(normal, ray.direction) < 0.0;
    normal = select(-normal, normal, entering);
    curvature = select(-curvature, curvature, entering);
    let spawn_offset = normal * (max(hit.magnitude, dot(abs(normal), abs(point))) * SPAWN_OFFSET);
    var params = untextured_params(appearance.material, color);
    params.clearcoat_normal = normal;
    params.tangent = upright_axes(select(-normal, normal, entering)) * params.tangent.xy;
    let shadow_origin = point + spawn_offset;
    let material = appearance.material;
    return Surface(point, normal, normal, entering, spawn_offset, shadow_origin, params, material, cone, curvature);
}

// Rounding tilts the normal of a thin tube along its axis, which over its length would put points inside it.
fn solid_normal(solid: PackedShape, rough: vec3f) -> vec3f {
    let tilt = dot(rough, solid.b);
    return unit(rough - select(0.0, tilt, abs(tilt) < 0.5) * solid.b);
}
