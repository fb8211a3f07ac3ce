// From a hit to the surface there: its place, normal, colour and material.

// A grid's lines take up this share of a square's side.
const GRID_LINE = 0.04f;
// The narrowest filter on a pattern, in periods. Narrower ones drown in rounding.
const SHARPEST_FILTER = 1e-3f;

struct Surface {
    point: vec3f,
    // A unit vector, turned to face the ray.
    normal: vec3f,
    // The normal without a mesh's normal texture.
    smooth_normal: vec3f,
    // Whether the ray came from outside.
    entering: bool,
    // From `point` to where reflected rays start.
    clearance: vec3f,
    shadow_origin: vec3f,
    finish: Finish,
    material: PackedMaterial,
    // The ray's, as it arrives.
    cone: RayCone,
    // Positive where the surface bulges towards the ray.
    curvature: f32,
}

// Where rays start that leave on the side that the ray came from (`side` 1), or on the other (−1).
fn spawn_point(surface: Surface, side: f32) -> vec3f {
    return surface.clearance * side + surface.point;
}

// Far along a ray the point is inexact, so it is put back on the surface.
fn surface_at(ray: Ray, ray_cone: RayCone, hit: Hit) -> Surface {
    let cone = advance_cone(ray_cone, hit.distance);
    if is_instance(hit.primitive) {
        return mesh_surface(ray, cone, hit);
    }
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
    let clearance = normal * (max(hit.magnitude, dot(abs(normal), abs(point))) * SPAWN_OFFSET);
    let finish = plain_finish(appearance.material, color);
    let shadow_origin = point + clearance;
    return Surface(point, normal, normal, entering, clearance, shadow_origin, finish, appearance.material, cone, curvature);
}

// Rounding tilts the normal of a thin tube along its axis, which over its length would put points inside it.
fn solid_normal(solid: PackedShape, rough: vec3f) -> vec3f {
    let tilt = dot(rough, solid.b);
    return unit(rough - select(0.0, tilt, abs(tilt) < 0.5) * solid.b);
}

fn has_pattern(primitive: u32) -> bool {
    return HAS_PLANES && !is_sphere(primitive) && shapes[primitive].kind > PLANE;
}

// A patterned plane's colour, averaged over where a ray `width` wide lands, so that the horizon does not shimmer.
fn pattern_color(primitive: u32, point: vec3f, direction: vec3f, width: f32) -> vec3f {
    let shape = shapes[primitive];
    let is_grid = shape.kind == GRID;
    let period = select(2.0, 1.0, is_grid);
    let duty = select(0.5, GRID_LINE, is_grid);
    let shift = select(0.5, GRID_LINE / 2.0, is_grid);

    let axes = mat2x3f(shape.c, shape.d);
    let frequency = 1.0 / (shape.size_y * period);
    let slant = direction * axes * finite_recip(dot(direction, shape.b));
    let blur = clamp(width * frequency * sqrt(slant * slant + 1.0), vec2(SHARPEST_FILTER), vec2(1e3));
    let covered = pulses((point - shape.a) * axes * frequency + shift, duty, blur);
    let share = saturate(covered.x + covered.y - covered.x * covered.y * period);
    let appearance = info_of(primitive).appearance;
    return mix(appearances[appearance].color, appearances[appearance + 1u].color, share);
}

// The mean, over `blur` around `x`, of a wave that is 1 for the first `duty` of each unit and 0 for the rest.
fn pulses(x: vec2f, duty: f32, blur: vec2f) -> vec2f {
    let low = fract(x) - blur * 0.5;
    let high = fract(x) + blur * 0.5;
    let ends = min(high - floor(high), vec2(duty)) - min(low - floor(low), vec2(duty));
    return ((floor(high) - floor(low)) * duty + ends) / (high - low);
}
