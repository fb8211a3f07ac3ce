// Tests whether a primitive can lie between a point and any part of an area light. Most cannot, and need no shadow
// rays.

// The cone from a point to the light's disk.
struct Cone {
    axis: Ray,
    length: f32,
    // The tangent, cosine and sine of its half angle.
    spread: f32,
    cos: f32,
    sin: f32,
}

// A primitive is clear of a cone, may touch it, or surely blocks all of it if it is opaque.
const CLEAR = 0u;
const TOUCHES = 1u;
const COVERS = 2u;

fn new_cone(axis: Ray, length: f32, spread: f32) -> Cone {
    let cosine = inverseSqrt(spread * spread + 1.0);
    return Cone(axis, length, spread, cosine, spread * cosine);
}

fn cone_overlap(cone: Cone, primitive: u32) -> u32 {
    var bounds: Sphere;
    if is_sphere(primitive) {
        bounds = sphere_of(primitive);
    } else {
        let shape = shapes[primitive];
        if is_flat(shape) {
            if stays_clear(cone, height_above(shape, cone.axis.origin), flat_normal(shape)) {
                return CLEAR;
            }
            if !is_triangle(shape) {
                return TOUCHES;
            }
        }
        bounds = bounding_sphere(shape);
    }

    // Find the bounding sphere's centre in the plane through the axis, then measure it along and across the cone's two
    // edges in that plane.
    let to_center = bounds.center - cone.axis.origin;
    let along = dot(to_center, cone.axis.direction);
    let aside = length(to_center - cone.axis.direction * along);
    let outside = length_squared(to_center) > bounds.radius * bounds.radius;
    let ahead = along * cone.cos + aside * cone.sin > 0.0;
    let within_edge = aside * cone.cos - along * cone.sin < bounds.radius;
    if !((ahead || !outside) && within_edge && along - bounds.radius < cone.length) {
        return CLEAR;
    }

    if is_sphere(primitive) {
        let meets_far_edge = aside * cone.cos + along * cone.sin < bounds.radius && along * cone.cos > aside * cone.sin;
        return select(TOUCHES, COVERS, outside && meets_far_edge && length(to_center) < cone.length);
    }
    let shape = shapes[primitive];
    let farthest = min(along + bounds.radius, cone.length);
    return select(CLEAR, TOUCHES, is_flat(shape) || touches_solid(cone, shape, farthest));
}

// A sphere that holds a bounded shape, with room for rounding.
fn bounding_sphere(shape: PackedShape) -> Sphere {
    let room = shape.magnitude * 1e-5;
    if is_flat(shape) {
        let low = min(min(shape.a, shape.b), shape.c);
        let high = max(max(shape.a, shape.b), shape.c);
        return Sphere((low + high) * 0.5, length(high - low) * 0.5 + room);
    }
    let corner = select(shape.d, vec3(shape.size_x, shape.size_y, 0.0), shape.kind == CYLINDER);
    return Sphere(shape.a, length(corner) + room);
}

// Tests the cone against the solid's flat faces, and its axis against the solid grown by its radius at `farthest`.
fn touches_solid(cone: Cone, solid: PackedShape, farthest: f32) -> bool {
    let tip = cone.axis.origin - solid.a;
    if misses_slab(cone, tip, solid.b, select(solid.size_x, solid.d.x, solid.kind == BOX)) {
        return false;
    }
    if solid.kind == BOX {
        if misses_slab(cone, tip, solid.c, solid.d.y) || misses_slab(cone, tip, cross(solid.b, solid.c), solid.d.z) {
            return false;
        }
    }
    let ends = cross_solid(solid, cone.axis, max(farthest, 0.0) * cone.spread);
    return ends.near.distance < ends.far.distance && ends.far.distance > 0.0 && ends.near.distance < cone.length;
}

fn misses_slab(cone: Cone, tip: vec3f, normal: vec3f, level: f32) -> bool {
    let height = dot(tip, normal);
    return abs(height) > level && stays_clear(cone, height - level * sign_of(height), normal);
}

// Whether all of the cone is on one side of a plane that its tip is `height` above.
fn stays_clear(cone: Cone, height: f32, normal: vec3f) -> bool {
    let slope = dot(cone.axis.direction, normal);
    let least = slope * sign_of(height) - cone.spread * safe_sqrt(1.0 - slope * slope);
    return least * cone.length + abs(height) > 0.0;
}
