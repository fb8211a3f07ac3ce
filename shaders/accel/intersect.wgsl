// Ray intersection with the analytic shapes: spheres, planes, single triangles, boxes and cylinders.

// A triangle's coordinates count towards its rounding error up to this many times the hit's distance. So triangles that
// were meant to be coplanar still coincide, however their vertices were rounded.
const DISTANCE_WEIGHT = 4f;

// The part of the line that is inside a primitive. A flat one has no `far` crossing: it is negative.
struct Span {
    // False if the ray does not meet the primitive ahead of its origin. The rest then means nothing.
    met: bool,
    near: f32,
    far: f32,
    // The cosines of the angles to the normal, never negative.
    near_cos: f32,
    far_cos: f32,
    // The size of the primitive's coordinates, which sets their rounding error.
    magnitude: f32,
}

// Where a line crosses a solid's surface, which there is the plane `normal · (p − centre) = level`.
struct Crossing {
    distance: f32,
    normal: vec3f,
    level: f32,
}

struct Crossings {
    near: Crossing,
    far: Crossing,
}

// Hits well past `limit` may be left out.
fn intersect(primitive: u32, ray: Ray, limit: f32) -> Span {
    if is_sphere(primitive) {
        return intersect_sphere(sphere_of(primitive), ray);
    }
    let shape = shapes[primitive];
    if is_flat(shape) {
        return intersect_flat(shape, ray, limit);
    }
    let ends = cross_solid(shape, ray, 0.0);
    return Span(
        ends.near.distance < ends.far.distance && ends.far.distance > 0.0,
        ends.near.distance,
        ends.far.distance,
        abs(dot(ends.near.normal, ray.direction)),
        abs(dot(ends.far.normal, ray.direction)),
        shape.magnitude,
    );
}

// Measures from the line's nearest point to the centre, which stays exact far away (Ray Tracing Gems, chapter 7).
fn intersect_sphere(sphere: Sphere, ray: Ray) -> Span {
    let to_center = sphere.center - ray.origin;
    let middle = dot(to_center, ray.direction);
    let half_chord_squared = sphere.radius * sphere.radius - length_squared(to_center - ray.direction * middle);
    let behind = min(middle, 0.0);
    if half_chord_squared <= behind * behind {
        return Span();
    }
    let half_chord = sqrt(half_chord_squared);
    let cosine = half_chord / sphere.radius;
    let magnitude = max_element(abs(sphere.center)) + sphere.radius;
    return Span(true, middle - half_chord, middle + half_chord, cosine, cosine, magnitude);
}

// The unit normal of a plane or triangle.
fn flat_normal(shape: PackedShape) -> vec3f {
    return select(shape.b, shape.d, is_triangle(shape));
}

// How far `point` is above a plane, or a triangle's plane.
fn height_above(shape: PackedShape, point: vec3f) -> f32 {
    return dot(point, flat_normal(shape)) - shape.size_x;
}

fn intersect_flat(shape: PackedShape, ray: Ray, limit: f32) -> Span {
    let height = height_above(shape, ray.origin);
    let slope = dot(ray.direction, flat_normal(shape));
    let cosine = abs(slope);
    let within_reach = abs(height) - shape.magnitude * 1e-5 < cosine * limit;
    if !(height * slope < 0.0 && within_reach) {
        return Span();
    }
    if is_triangle(shape) && !hits_triangle(shape.a, shape.b, shape.c, ray) {
        return Span();
    }
    let distance = -height / slope;
    var magnitude = shape.magnitude;
    if is_triangle(shape) {
        magnitude = local_magnitude(magnitude, dot(abs(ray.origin), abs(shape.d)), distance);
    }
    return Span(true, distance, -1.0, cosine, cosine, magnitude);
}

// The size of coordinates that sets a triangle's error at a hit. A huge triangle's plane is no less exact there than
// the ray, whose origin has coordinates of size `origin_size`.
fn local_magnitude(magnitude: f32, origin_size: f32, distance: f32) -> f32 {
    return min(distance * DISTANCE_WEIGHT + origin_size, magnitude);
}

// Projects the vertices along the ray. Neighbours see the same projected edge, so nothing slips between them
// (Woop et al. 2013), and a ray exactly on it is given to just one of them.
fn hits_triangle(first: vec3f, second: vec3f, third: vec3f, ray: Ray) -> bool {
    let axes = tangents(ray.direction);
    let a = project(ray.origin - first, axes);
    let b = project(ray.origin - second, axes);
    let c = project(ray.origin - third, axes);
    let sides = vec3(edge_side(a, b), edge_side(b, c), edge_side(c, a));
    return min_element(sides) > 0.0 || max_element(sides) < 0.0;
}

// The fused operations are explicit, so that a vertex rounds the same way in every triangle that shares it.
fn project(offset: vec3f, axes: mat2x3f) -> vec2f {
    let rows = transpose(axes);
    return fma(offset.xx, rows[0], fma(offset.yy, rows[1], offset.z * rows[2]));
}

// The sign tells on which side of the edge the ray passes, and swapping the ends negates it exactly. The products are
// compared, not subtracted, because a fused subtraction would round only one of them.
fn edge_side(a: vec2f, b: vec2f) -> f32 {
    let forth = a.x * b.y;
    let back = a.y * b.x;
    let on_edge = select(a.y - b.y, b.x - a.x, a.y == b.y);
    return select(select(-1.0, 1.0, forth > back), on_edge, forth == back);
}

// Where the line enters and leaves a box or cylinder that is grown by `margin`. It misses if it leaves first.
fn cross_solid(shape: PackedShape, ray: Ray, margin: f32) -> Crossings {
    let local = Ray(ray.origin - shape.a, ray.direction);
    let is_cylinder = shape.kind == CYLINDER;
    let along = cross_slab(shape.b, margin + select(shape.d.x, shape.size_x, is_cylinder), local);
    if is_cylinder {
        return overlap(along, cross_tube(shape.b, margin + shape.size_y, local));
    }
    let across_x_and_y = overlap(along, cross_slab(shape.c, margin + shape.d.y, local));
    return overlap(across_x_and_y, cross_slab(cross(shape.b, shape.c), margin + shape.d.z, local));
}

fn overlap(a: Crossings, b: Crossings) -> Crossings {
    return Crossings(
        choose(a.near.distance > b.near.distance, a.near, b.near),
        choose(a.far.distance < b.far.distance, a.far, b.far),
    );
}

fn choose(condition: bool, if_set: Crossing, if_clear: Crossing) -> Crossing {
    return Crossing(
        select(if_clear.distance, if_set.distance, condition),
        select(if_clear.normal, if_set.normal, condition),
        select(if_clear.level, if_set.level, condition),
    );
}

// The space within `level` of the plane through the origin that is perpendicular to `axis`.
fn cross_slab(axis: vec3f, level: f32, ray: Ray) -> Crossings {
    let inverse = finite_recip(dot(ray.direction, axis));
    let side = sign_of(inverse);
    let height = dot(ray.origin, axis);
    return Crossings(
        Crossing(-(level * side + height) * inverse, -side * axis, level),
        Crossing((level * side - height) * inverse, side * axis, level),
    );
}

// The space within `level` of the line through the origin along `axis`.
fn cross_tube(axis: vec3f, level: f32, ray: Ray) -> Crossings {
    let origin = ray.origin - dot(ray.origin, axis) * axis;
    let direction = ray.direction - dot(ray.direction, axis) * axis;
    let inverse_speed = inverseSqrt(max(length_squared(direction), 1e-30));
    let heading = direction * inverse_speed;
    let middle = -dot(origin, heading);
    let rough = heading * middle + origin;
    // Rounding leaves a part along the axis, which would tilt the normal of a long, thin tube.
    let nearest = rough - axis * dot(rough, axis);
    // On a miss this is 0, so the line leaves as it enters.
    let half_chord = safe_sqrt(level * level - length_squared(nearest));
    return Crossings(
        Crossing((middle - half_chord) * inverse_speed, (nearest - heading * half_chord) / level, level),
        Crossing((middle + half_chord) * inverse_speed, (nearest + heading * half_chord) / level, level),
    );
}
